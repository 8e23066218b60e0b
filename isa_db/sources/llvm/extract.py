"""Extracts one target's tables from an installed LLVM."""

from collections.abc import Callable

from isa_db.errors import IsadbError, did_you_mean
from isa_db.sources.definitions import Mode
from isa_db.sources.llvm.amdgpu.tables import read_amdgpu
from isa_db.sources.llvm.nvptx import add_ptx_syntax
from isa_db.sources.llvm.nvptx_targets import add_ptx_targets
from isa_db.sources.llvm.probe import Llvm
from isa_db.sources.llvm.raw import read_raw_target
from isa_db.sources.llvm.tables import (
    COMMON_OPERAND_TYPES,
    add_register_texts,
    read_common_tables,
    settle_pointer_classes,
)
from isa_db.sources.records import Tables

# LLVM's architecture for each name that triples or the generated files give to a target instead.
_ARCHITECTURES = {
    "amdgpu": "amdgcn",
    "loongarch": "loongarch64",
    "nvptx": "nvptx64",
    "ppc": "ppc64",
    "riscv": "riscv64",
    "webassembly": "wasm32",
    "x86_64": "x86-64",
}
_SPELLINGS = {"amdgcn": "amdgpu", "nvptx64": "nvptx", "x86-64": "x86_64"}


def target_name(target: str) -> str:
    """The name that a target's tables are stored under."""
    return _SPELLINGS.get(target.lower(), target.lower())


def extract_tables(llvm: Llvm, target: str, progress: Callable[[str], None] = lambda _: None) -> Tables:
    target = target_name(target)
    arch = _ARCHITECTURES.get(target, target)
    (architectures,) = llvm.ask("", ["targets"])
    if arch not in architectures:
        aliases = (name for name, each in _ARCHITECTURES.items() if each in architectures)
        known = sorted({*map(target_name, architectures), *aliases})
        offer = did_you_mean(target, known) or f"; it has {', '.join(known)}"
        raise IsadbError(f"LLVM {llvm.version} has no target {target!r}{offer}")
    raw = read_raw_target(llvm, arch)
    if target == "amdgpu":
        return read_amdgpu(raw, progress)
    progress("records and registers")
    tables = read_common_tables(raw, target, [Mode(name) for name in raw.processors], COMMON_OPERAND_TYPES)
    tables.registers = add_register_texts(raw, tables.registers)
    settle_pointer_classes(raw, tables)
    if target == "nvptx":
        progress("syntax")
        add_ptx_syntax(raw, tables)
        add_ptx_targets(tables)
    return tables
