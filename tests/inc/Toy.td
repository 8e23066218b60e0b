// A small target that holds one of everything that `isadb import` reads.
// Define LLVM_N for each release N that the TableGen in use has reached.
include "llvm/Target/Target.td"

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplies">;
def FeatureFloat : SubtargetFeature<"float-ops", "HasFloat", "true", "Floats, {with} odd // text", [FeatureMul]>;
def FeatureWide : SubtargetFeature<"wide", "HasWide", "true", "64-bit pairs", [FeatureFloat]>;
def FeatureTiny : SubtargetFeature<"tiny", "IsTiny", "true", "Leaves things out">;
// Enough to reach the second word of a feature mask.
foreach i = 10...79 in
  def FeatureFiller#i : SubtargetFeature<"filler"#i, "Filler"#i, "true", "Filler">;

def HasMul : Predicate<"true">, AssemblerPredicate<(all_of FeatureMul)>;
def Has_Float : Predicate<"true">, AssemblerPredicate<(all_of FeatureFloat, (not FeatureTiny))>;
def IsWideOrBig : Predicate<"true">, AssemblerPredicate<(any_of FeatureWide, (not FeatureTiny))>;
#ifdef LLVM_16
def IsMixed : Predicate<"true">, AssemblerPredicate<(any_of FeatureTiny, (all_of FeatureMul, FeatureWide))>;
#else
def IsMixed : Predicate<"true">, AssemblerPredicate<(any_of FeatureTiny, FeatureWide)>;
#endif

#ifdef LLVM_22
def WideMode : HwMode<[IsWideOrBig]>;
#endif

def ToyModel : SchedMachineModel { let CompleteModel = 0; }
def : ProcessorModel<"toy1", NoSchedModel, [FeatureTiny]>;
def : ProcessorModel<"toy2", ToyModel, [FeatureWide, FeatureFiller79]>;

let Namespace = "Toy" in {
  def lo : SubRegIndex<32>;
  def hi : SubRegIndex<32, 32>;
  foreach i = 0...3 in
    def R#i : Register<"r"#i> { let HWEncoding = !add(i, 8); }
  let SubRegIndices = [lo, hi], CoveredBySubRegs = 1 in {
    def D0 : RegisterWithSubRegs<"d0", [R0, R1]> { let HWEncoding = 16; }
    def D1 : RegisterWithSubRegs<"d1", [R2, R3]> { let HWEncoding = 17; }
  }
  def FLAGS : Register<"flags"> { let HWEncoding = 30; }
  def MODE : Register<"mode"> { let HWEncoding = 31; }
}
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 3)>;
def Pair_64 : RegisterClass<"Toy", [i64], 64, (add D1, D0)>;

#ifdef LLVM_22
def AnyPointer : RegClassByHwMode<[DefaultMode, WideMode], [GPR, Pair_64]>;
defm : RemapAllTargetPseudoPointerOperands<AnyPointer>;
#endif

def ShiftClass : AsmOperandClass { let Name = "Shift"; let IsOptional = 1; }
def shift : Operand<i32> {
  let ParserMatchClass = ShiftClass;
  let OperandNamespace = "Toy";
  let OperandType = "OPERAND_SHIFT";
}

class ToyInst<bits<8> opcode, dag outs, dag ins, string text> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = text;
  let Size = 4;
  let hasSideEffects = 0;
  let mayLoad = 0;
  let mayStore = 0;
  let UseNamedOperandTable = 1;
  field bits<32> Inst = 0;
  let Inst{31...24} = opcode;
}

def ADD : ToyInst<0x11, (outs GPR:$dst), (ins GPR:$a, GPR:$b), "add $dst, $a, $b"> {
  bits<5> dst;
  let Inst{4...0} = dst;
  let isCommutable = 1;
  let Defs = [FLAGS];
  let TSFlags{0} = 1;
  let TSFlags{63} = 1;
}
def ADD_imm : ToyInst<0x12, (outs GPR:$dst), (ins GPR:$a, i32imm:$b), "add $dst, $a, $b">;
def MAC : ToyInst<0x13, (outs GPR:$dst), (ins GPR:$acc, GPR:$a, GPR:$b), "mac $dst, $a, $b"> {
  let Constraints = "$dst = $acc";
  let Predicates = [HasMul];
}
def FMUL_wide : ToyInst<0x14, (outs Pair_64:$dst), (ins Pair_64:$a, shift:$shift), "fmul.w $dst, $a, $shift"> {
  let Constraints = "@earlyclobber $dst";
  let Uses = [MODE, FLAGS];
  let Defs = [FLAGS];
  let Predicates = [Has_Float, IsWideOrBig];
}
def LOAD : ToyInst<0x15, (outs GPR:$dst), (ins GPR:$a), "load $dst, [ $a ]"> {
  let mayLoad = 1;
  let Predicates = [IsMixed];
}
def SWAP : ToyInst<0x16, (outs GPR:$dst), (ins GPR:$a), "swap $a, $dst">;
def CUSTOM : ToyInst<0x17, (outs GPR:$dst), (ins GPR:$a), "custom $dst, $a"> { let AsmMatchConverter = "cvtCustom"; }
def HALT : ToyInst<0xff, (outs), (ins), "halt"> { let hasSideEffects = 1; let UseNamedOperandTable = 0; }
def CLEAR : ToyInst<0, (outs GPR:$dst), (ins), ""> { let isPseudo = 1; let isCodeGenOnly = 1; let Size = 0; }

def : InstAlias<"double $dst, $a", (ADD GPR:$dst, GPR:$a, GPR:$a)>;
def : MnemonicAlias<"plus", "add">;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
