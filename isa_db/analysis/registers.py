"""The `registers` rule: a kernel uses more registers than its descriptor declares."""

from collections.abc import Iterator
from functools import reduce
from math import ceil
from operator import or_

from isa_db.analysis.declaration import Declaration
from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.register_sets import FLAT_SCRATCH, VCC, XNACK_MASK, extent, names_of, numbered, whole
from isa_db.analysis.routine import Routine
from isa_db.codec.instruction import RegisterFile
from isa_db.isa.effects import Effect
from isa_db.objects.descriptor import DIRECTIVE_PREFIX

_SHARED_VGPR_BLOCK = 8
_RESERVES = {"reserve_vcc": VCC, "reserve_flat_scratch": FLAT_SCRATCH, "reserve_xnack_mask": XNACK_MASK}
_ROUNDED = "it works only because registers are granted in blocks"


def check_registers(routine: Routine) -> Iterator[Finding]:
    if declaration := routine.declaration:
        if Effect.ALLOCATES_REGISTERS not in routine.effects:
            yield from _vector_findings(routine, declaration)
        yield from _scalar_findings(routine, declaration)


def _vector_findings(routine: Routine, declaration: Declaration) -> Iterator[Finding]:
    """From CDNA2 one file holds the VGPRs and, from `accum_offset` on, the AGPRs."""
    values, granted = declaration.descriptor.values, declaration.descriptor.vgprs
    stated = declaration.stated.get("next_free_vgpr", granted)
    shared = _SHARED_VGPR_BLOCK * values.get("shared_vgpr_count", 0)
    vgprs, agprs = (extent(routine.used_registers, file) for file in (RegisterFile.VGPR, RegisterFile.AGPR))
    start = needed_start = values.get("accum_offset", 0)
    fixes = {}
    if start and vgprs > start:
        step = declaration.layout.fields["accum_offset"].granule or 1
        needed_start = fixes["accum_offset"] = ceil(vgprs / step) * step
    needed = max(vgprs - shared, needed_start + agprs if agprs else 0)
    fix = _directives(**fixes, next_free_vgpr=max(needed, stated))
    cause = f"the descriptor declares {stated} VGPRs"
    if vgprs > granted + shared:
        yield _excess(routine, RegisterFile.VGPR, granted + shared, cause, fix)
    elif fixes:
        harmless = "" if agprs else "they are the same registers, and the code uses no AGPR"
        yield _excess(routine, RegisterFile.VGPR, start, f"the AGPRs start at v{start}", fix, harmless)
    elif agprs and start + agprs > stated:
        is_granted = start + agprs <= granted
        room = max((stated if is_granted else granted) - start, 0)
        cause = f"the descriptor declares {max(stated - start, 0)} AGPRs"
        yield _excess(routine, RegisterFile.AGPR, room, cause, fix, _ROUNDED if is_granted else "")
    elif vgprs > stated + shared:
        yield _excess(routine, RegisterFile.VGPR, stated + shared, cause, fix, _ROUNDED)


def _scalar_findings(routine: Routine, declaration: Declaration) -> Iterator[Finding]:
    """Up to GFX9, vcc and its like take the highest of a wave's scalar registers. Later, every wave gets them all."""
    used, granted = routine.used_registers, declaration.descriptor.sgprs
    if granted is None:
        return
    sgprs, stated = extent(used, RegisterFile.SGPR), declaration.stated.get("next_free_sgpr", granted)
    # Every flat instruction counts as reading flat_scratch, but only a kernel that sets it up needs it.
    used &= VCC | reduce(or_, [step.writes for step in routine.distinct_steps], 0)
    reserved = declaration.layout.reserved_sgprs(*(used & mask for mask in _RESERVES.values()))
    unreserved = {name: 1 for name, mask in _RESERVES.items() if used & mask and declaration.stated.get(name) == 0}
    fix = _directives(next_free_sgpr=sgprs, **unreserved)
    if sgprs + reserved > granted:
        cause = f"the descriptor grants {granted} SGPRs" + f", of which {reserved} are reserved" * bool(reserved)
        yield _excess(routine, RegisterFile.SGPR, granted - reserved, cause, fix)
    elif sgprs > stated:
        yield _excess(routine, RegisterFile.SGPR, stated, f"the descriptor declares {stated} SGPRs", fix, _ROUNDED)


def _excess(routine: Routine, file: RegisterFile, room: int, cause: str, fix: str, excuse: str = "") -> Finding:
    """A finding at the first instruction that uses more than `room` registers. An `excuse` makes it a warning."""
    beyond = whole(file) & ~numbered(file, 0, room)
    index = routine.first_use(beyond)
    step = routine.steps[index]
    touched = step.uses & beyond
    message = f"{step.mnemonic} uses {names_of(touched)}, but {cause}"
    if (highest := extent(routine.used_registers, file)) > extent(touched, file):
        message += f"; the code goes up to {file}{highest - 1}"
    if excuse:
        return routine.finding(RuleName.REGISTERS, index, f"{message}; {excuse}", fix, severity=Severity.WARNING)
    return routine.finding(RuleName.REGISTERS, index, message, fix)


def _directives(**values: int) -> str:
    return "\n".join(f"{DIRECTIVE_PREFIX}{name} {value}" for name, value in values.items())
