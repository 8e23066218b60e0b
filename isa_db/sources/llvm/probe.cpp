// Answers questions about one LLVM target: a line in, a line of JSON out. The logic lives in Python.
// An instruction is written as its record number and its operands, "r7" for a register and "i7" for a number.
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCParsedAsmOperand.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include <iostream>
#include <map>

using namespace llvm;
using json::Array;
using json::Value;
using Words = ArrayRef<StringRef>;

static Triple triple;
static const Target *target;
static MCTargetOptions options;
static const MCInstrInfo *instructions;
static const MCRegisterInfo *registers;
static const MCAsmInfo *asmInfo;
static MCSubtargetInfo *subtarget;
static MCContext *context;
static MCInstPrinter *printer;
static MCCodeEmitter *emitter;
static MCDisassembler *decoder;

static int64_t number(StringRef word) { return std::stoll(word.str()); }

#include "releases.h"

#include "amdgpu/facts.h"

static Array setBits(const FeatureBitset &bits) {
  Array found;
  for (unsigned bit = 0; bit < bits.size(); ++bit)
    if (bits[bit])
      found.push_back(bit);
  return found;
}

static Value listTargets(Words) {
  Array targets;
  for (const Target &each : TargetRegistry::targets())
    targets.push_back(each.getName());
  return targets;
}

static Value listRecords(Words) {
  Array records;
  for (unsigned record = 0; record < instructions->getNumOpcodes(); ++record) {
    const MCInstrDesc &desc = instructions->get(record);
    Array operands;
    for (auto [index, info] : enumerate(desc.operands()))
      operands.push_back(Array{info.RegClass, info.isLookupRegClassByHwMode(), info.OperandType,
                               desc.getOperandConstraint(index, MCOI::TIED_TO),
                               desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0});
    records.push_back(Array{instructions->getName(record), desc.getSize(), desc.getNumDefs(), desc.getSchedClass(),
                            desc.getFlags(), desc.TSFlags, Array(desc.implicit_uses()), Array(desc.implicit_defs()),
                            std::move(operands)});
  }
  return records;
}

static Value listRegisters(Words) {
  Array all, classes;
  for (unsigned each = 0; each < registers->getNumRegs(); ++each)
    all.push_back(Array{registers->getName(each), registers->getEncodingValue(each),
                        each ? Array(registers->subregs(each)) : Array()});
  for (const MCRegisterClass &each : registers->regclasses())
    classes.push_back(Array{registers->getRegClassName(&each), each.getSizeInBits(), Array(each)});
  return Array{std::move(all), std::move(classes)};
}

static Value listFeatures(Words) {
  Array features, processors;
  for (const SubtargetFeatureKV &each : subtarget->getAllProcessorFeatures())
    features.push_back(Array{nameOf(each), descriptionOf(each), each.Value, setBits(each.Implies.getAsBitset())});
  for (const SubtargetSubTypeKV &each : subtarget->getAllProcessorDescriptions())
    processors.push_back(nameOf(each));
  return Array{std::move(features), std::move(processors)};
}

static void renewContext() {
  context = newContext();
  context->setDiagnosticHandler([](auto &&...) {});
  context->setObjectFileInfo(target->createMCObjectFileInfo(*context, false));
  emitter = target->createMCCodeEmitter(*instructions, *context);
  decoder = nullptr;
}

// use PROCESSOR [FEATURES]: later questions are about this subtarget.
static Value use(Words words) {
  subtarget = target->createMCSubtargetInfo(triple, words.empty() ? "" : words[0], words.size() > 1 ? words[1] : "");
  printer = target->createMCInstPrinter(triple, asmInfo->getAssemblerDialect(), *asmInfo, *instructions, *registers);
  renewContext();
  return Array{setBits(subtarget->getFeatureBits()), subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo)};
}

// classes COUNT: what the first COUNT mode-dependent register classes stand for.
static Value listModeClasses(Words words) {
  unsigned mode = subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  return Array(ArrayRef(instructions->getRegClassByHwModeTable(mode), number(words[0])));
}

static Value countPointerBits(Words) { return 8 * asmInfo->getCodePointerSize(); }

static Value listLatencies(Words) {
  const MCSchedModel &model = subtarget->getSchedModel();
  Array cycles;
  for (unsigned index = 0; model.hasInstrSchedModel() && index < model.NumSchedClasses; ++index) {
    const MCSchedClassDesc &each = *model.getSchedClassDesc(index);
    bool known = each.isValid() && !each.isVariant();
    cycles.push_back(known ? MCSchedModel::computeInstrLatency(*subtarget, each) : -1);
  }
  return cycles;
}

struct InstructionCollector : MCStreamer {
  std::vector<MCInst> collected;
  InstructionCollector() : MCStreamer(*context) { target->createNullTargetStreamer(*this); }
  void emitInstruction(const MCInst &inst, const MCSubtargetInfo &) override { collected.push_back(inst); }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
};

struct Assembler {
  SourceMgr source;
  InstructionCollector streamer;
  std::unique_ptr<MCAsmParser> parser;
  std::unique_ptr<MCTargetAsmParser> targetParser;
  Assembler(std::string line = "") {
    source.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(line + "\n"), SMLoc());
    source.setDiagHandler([](const SMDiagnostic &, void *) {});
    parser.reset(createMCAsmParser(source, *context, streamer, *asmInfo));
    targetParser.reset(newTargetParser(*parser));
    parser->setTargetParser(*targetParser);
  }
};

// predicates [FEATURE...]: the assembler's predicates that hold, with exactly these features if any are given.
static Value listPredicates(Words words) {
  FeatureBitset features;
  for (StringRef word : words)
    features.set(number(word));
  if (!words.empty())
    subtarget->setFeatureBits(features);
  return setBits(Assembler().targetParser->getAvailableFeatures());
}

// rename MNEMONIC...: the first token that the assembler makes of each, which shows its aliases.
static Value applyAliases(Words words) {
  Assembler assembler;
  Array tokens;
  for (StringRef word : words) {
    assembler.parser->getLexer().setBuffer("\n");
    assembler.parser->getLexer().Lex();
    ParseInstructionInfo info;
    SmallVector<std::unique_ptr<MCParsedAsmOperand>> operands;
    assembler.targetParser->parseInstruction(info, word, SMLoc(), operands);
    std::string token;
    raw_string_ostream out(token);
    operands[0]->print(out, *asmInfo);
    tokens.push_back(token);
  }
  return tokens;
}

static MCOperand readOperand(StringRef word) {
  int64_t value = number(word.drop_front());
  return word[0] == 'r' ? MCOperand::createReg(value) : MCOperand::createImm(value);
}

static MCInst readInstruction(Words &words) {
  MCInst inst;
  inst.setOpcode(number(words.consume_front()));
  while (!words.empty() && words[0] != "/")
    inst.addOperand(readOperand(words.consume_front()));
  return inst;
}

static SmallString<32> emit(const MCInst &inst) {
  SmallString<32> bytes;
  SmallVector<MCFixup> fixups;
  emitter->encodeInstruction(inst, bytes, fixups, *subtarget);
  return bytes;
}

// encode INSTRUCTION [/ INDEX OPERAND...]...: its bytes, and the bits that move with each other value of an operand.
static Value encode(Words words) {
  MCInst inst = readInstruction(words);
  SmallString<32> bytes = emit(inst);
  std::string moved;
  while (!words.empty()) {
    MCInst varied = inst;
    MCOperand &operand = varied.getOperand(number(words[1]));
    for (words = words.drop_front(2); !words.empty() && words[0] != "/"; moved += ",") {
      operand = readOperand(words.consume_front());
      SmallString<32> other = emit(varied);
      for (unsigned bit = 0; bit < 8 * std::min(bytes.size(), other.size()); ++bit)
        if ((bytes[bit / 8] ^ other[bit / 8]) >> bit % 8 & 1)
          moved += utostr(bit) + " ";
    }
    moved += "/";
  }
  return Array{toHex(bytes), moved};
}

static std::string textOf(const MCInst &inst) {
  std::string text;
  raw_string_ostream out(text);
  printer->printInst(&inst, 0, "", *subtarget, out);
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

static Value print(Words words) { return textOf(readInstruction(words)); }

// assemble LINE: its text as LLVM prints it, its bytes, its record and the numbers among its operands.
// The answer is null for a line that is refused or needs a fixup.
static Value assemble(Words words) {
  if (context->hadError()) // a context never forgets an error
    renewContext();
  Assembler assembler(join(words, " "));
  if (assembler.parser->Run(false, true) || assembler.streamer.collected.size() != 1)
    return nullptr;
  const MCInst &inst = assembler.streamer.collected[0];
  SmallString<32> bytes;
  SmallVector<MCFixup> fixups;
  emitter->encodeInstruction(inst, bytes, fixups, *subtarget);
  if (!fixups.empty() || context->hadError())
    return nullptr;
  Array numbers;
  for (const MCOperand &operand : inst)
    numbers.push_back(operand.isImm() ? Value(operand.getImm()) : nullptr);
  return Array{textOf(inst), toHex(bytes), inst.getOpcode(), std::move(numbers)};
}

// register NUMBER: its text in assembly.
static Value printRegister(Words words) {
  std::string text;
  raw_string_ostream out(text);
  printer->printRegName(out, number(words[0]));
  return text;
}

static bool decodeInto(MCInst &inst, uint64_t &size, StringRef bytes) {
  if (!decoder)
    decoder = target->createMCDisassembler(*subtarget, *context);
  return decoder->getInstruction(inst, size, arrayRefFromStringRef(bytes), 0, nulls());
}

// disassemble HEX: its text, or null unless the bytes are exactly one instruction.
static Value disassemble(Words words) {
  MCInst inst;
  uint64_t size = 0;
  std::string bytes = fromHex(words[0]);
  return decodeInto(inst, size, bytes) && size == bytes.size() ? Value(textOf(inst)) : nullptr;
}

// The record, or -1, and its size.
static std::pair<int64_t, uint64_t> decodeRecord(std::string bytes) {
  MCInst inst;
  uint64_t size = 0;
  bytes.append(8, '\0'); // room for a literal
  int64_t record = -1;
  CrashRecoveryContext().RunSafely([&] {
    if (decodeInto(inst, size, bytes))
      record = inst.getOpcode();
  });
  return {record, size};
}

// decode HEX...: the record that each is read as, or -1.
static Value decode(Words words) {
  Array records;
  for (StringRef word : words)
    records.push_back(decodeRecord(fromHex(word)).first);
  return records;
}

// ignored HEX BIT...: which of these bits the decoder reads as the same record when they are flipped.
static Value listIgnoredBits(Words words) {
  std::string bytes = fromHex(words[0]);
  auto reading = decodeRecord(bytes);
  Array ignored;
  for (StringRef word : words.drop_front()) {
    std::string flipped = bytes;
    int64_t bit = number(word);
    flipped[bit / 8] ^= 1 << bit % 8;
    if (reading.first >= 0 && decodeRecord(flipped) == reading)
      ignored.push_back(bit);
  }
  return ignored;
}

int main(int, char **argv) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  InitializeAllDisassemblers();
  CrashRecoveryContext::Enable();
  install_fatal_error_handler([](void *, const char *, bool) { abort(); }); // unlike LLVM's exit, this is recovered from
  std::string error;
  target = TargetRegistry::lookupTarget(argv[1], triple, error);
  if (target) {
    instructions = target->createMCInstrInfo();
    registers = target->createMCRegInfo(triple);
    asmInfo = target->createMCAsmInfo(*registers, triple, options);
    use({});
  }
  const std::map<StringRef, Value (*)(Words)> questions = {
      {"targets", listTargets},       {"records", listRecords}, {"registers", listRegisters},
      {"features", listFeatures},     {"use", use},             {"classes", listModeClasses},
      {"latencies", listLatencies},   {"rename", applyAliases}, {"predicates", listPredicates},
      {"encode", encode},             {"print", print},         {"decode", decode},
      {"ignored", listIgnoredBits},   {"facts", listFacts},     {"dimensions", listDimensions},
      {"machine", findElfMachine},    {"register", printRegister}, {"pointer", countPointerBits},
      {"assemble", assemble},         {"disassemble", disassemble}};
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    SmallVector<StringRef> words;
    StringRef(line).split(words, ' ', -1, false);
    Value answer = nullptr; // stays null where LLVM crashes
    CrashRecoveryContext().RunSafely([&] { answer = questions.at(words[0])(Words(words).drop_front()); });
    outs() << answer << "\n";
  }
}
