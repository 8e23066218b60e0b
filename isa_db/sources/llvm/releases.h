// The calls that differ between releases of LLVM. releases.py has the layouts that differ.
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR == 22
using RecordNumber = uint16_t;
template <typename Row> static StringRef nameOf(const Row &row) { return row.Key; }
static StringRef descriptionOf(const SubtargetFeatureKV &row) { return row.Desc; }
static MCContext *newContext() { return new MCContext(triple, asmInfo, registers, subtarget, new SourceMgr, &options); }
static MCTargetAsmParser *newTargetParser(MCAsmParser &parser) {
  return target->createMCAsmParser(*subtarget, parser, *instructions, options);
}
#else
using RecordNumber = uint32_t;
template <typename Row> static StringRef nameOf(const Row &row) { return row.key(); }
static StringRef descriptionOf(const SubtargetFeatureKV &row) { return row.desc(); }
static MCContext *newContext() { return new MCContext(triple, *asmInfo, *registers, *subtarget, new SourceMgr); }
static MCTargetAsmParser *newTargetParser(MCAsmParser &parser) {
  return target->createMCAsmParser(*subtarget, parser, *instructions);
}
#endif
