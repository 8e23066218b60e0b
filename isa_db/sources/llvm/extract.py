"""Extracts one target's tables from an installed LLVM."""

from collections.abc import Callable

from isa_db.errors import IsadbError, did_you_mean
from isa_db.sources.llvm.amdgpu.tables import read_amdgpu
from isa_db.sources.llvm.probe import Llvm
from isa_db.sources.llvm.tables import COMMON_OPERAND_TYPES, read_common_tables, read_raw_target
from isa_db.sources.records import Mode, Tables

# The names that users and triples give to LLVM's architectures.
_ARCHITECTURES = {"amdgpu": "amdgcn", "nvptx": "nvptx64", "x86_64": "x86-64"}


def extract_tables(llvm: Llvm, target: str, progress: Callable[[str], None] = lambda _: None) -> Tables:
    target = target.lower()
    arch = _ARCHITECTURES.get(target, target)
    (known,) = llvm.ask("", ["targets"])
    if arch not in known:
        offer = did_you_mean(target, [*known, *_ARCHITECTURES]) or f"; it has {', '.join(sorted(known))}"
        raise IsadbError(f"LLVM {llvm.version} has no target {target!r}{offer}")
    raw = read_raw_target(llvm, arch)
    if arch == "amdgcn":
        return read_amdgpu(raw, progress)
    progress("records and registers")
    return read_common_tables(raw, target, [Mode(name) for name in raw.processors], COMMON_OPERAND_TYPES)
