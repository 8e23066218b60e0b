// Look-ups that libLLVMAMDGPUUtils.a exports without a header. Python unpacks the structures' bytes.
namespace llvm {
struct AMDGPUTargetStreamer {
  static unsigned getElfMach(StringRef);
};
namespace AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(RecordNumber record, int16_t index);
int getMCOpcode(RecordNumber pseudo, unsigned family);
const char *getMIMGInfo(unsigned record);
const char *getMIMGBaseOpcode(unsigned record);
const char *getMIMGDimInfoByEncoding(uint8_t encoding);
bool getSMEMIsBuffer(unsigned record);
std::pair<unsigned, unsigned> getVOPDComponents(unsigned record);
bool isVOPD(unsigned record);
} // namespace AMDGPU
} // namespace llvm

static Value rawBytes(const char *start, size_t size) { return start ? Value(toHex(StringRef(start, size))) : nullptr; }

// facts FAMILIES: for each record, its roles, its real records, and what the side tables say about it.
static Value listFacts(Words words) {
  Array records;
  for (unsigned record = 0; record < instructions->getNumOpcodes(); ++record) {
    Array roles, reals, components;
    for (unsigned index = 0; index < instructions->get(record).getNumOperands(); ++index)
      roles.push_back(static_cast<int>(AMDGPU::getOperandIdxName(record, index)));
    for (int family = 0; family < number(words[0]); ++family)
      reals.push_back(AMDGPU::getMCOpcode(record, family));
    if (AMDGPU::isVOPD(record))
      components = Array{AMDGPU::getVOPDComponents(record).first, AMDGPU::getVOPDComponents(record).second};
    records.push_back(Array{std::move(roles), std::move(reals), std::move(components),
                            rawBytes(AMDGPU::getMIMGInfo(record), 12), rawBytes(AMDGPU::getMIMGBaseOpcode(record), 24),
                            AMDGPU::getSMEMIsBuffer(record)});
  }
  return records;
}

static Value listDimensions(Words) {
  Array dimensions;
  for (uint8_t encoding = 0; const char *info = AMDGPU::getMIMGDimInfoByEncoding(encoding); ++encoding)
    dimensions.push_back(rawBytes(info, 9));
  return dimensions;
}

static Value findElfMachine(Words words) { return AMDGPUTargetStreamer::getElfMach(words[0]); }
