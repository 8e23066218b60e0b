"""What the hardware registers other than MODE hold, on a GPU of one compute unit that raises no exceptions."""

from functools import reduce

from isa_db.errors import IsadbError
from isa_db.execution.arrays import integers
from isa_db.execution.arrays.graph import call
from isa_db.execution.arrays.integers import DOUBLE, WORD, Whole
from isa_db.execution.compiler.registers import RegisterNodes
from isa_db.execution.regions import PRIVATE_APERTURE, SHARED_APERTURE
from isa_db.execution.waves import Waves
from isa_db.isa.machine import Machine
from isa_db.isa.structures import hardware_register, structure_fields

_KEPT_AS = {
    "flat_scr_lo": "flat_scratch_lo",
    "flat_scr_hi": "flat_scratch_hi",
    "scratch_base_lo": "flat_scratch_lo",
    "scratch_base_hi": "flat_scratch_hi",
    "sched_mode": "sched_mode",
}
_PLACES = ("hw_id", "hw_id1", "hw_id2", "xcc_id", "ib_sts2")  # They say where a wave runs, and in which cluster.
_CLOCKS = {"shader_cycles": 0, "shader_cycles_lo": 0, "shader_cycles_hi": WORD}
_APERTURE_LSB = 48


def name_of(machine: Machine, number: int) -> str:
    if (found := hardware_register(machine.catalog, machine.configuration, number)) is None:
        raise IsadbError(f"{machine.name} has no known hardware register {number}")
    return found.name


def clock(nodes: RegisterNodes) -> Whole:
    return integers.of_bits(call(Waves.clock, nodes.waves), DOUBLE)


def read(machine: Machine, nodes: RegisterNodes, name: str) -> Whole:
    if name in _KEPT_AS:
        return nodes.named(_KEPT_AS[name])[0]
    if name in _PLACES:
        return 0
    if name in _CLOCKS:
        return integers.field(clock(nodes), _CLOCKS[name], WORD)
    if name == "sh_mem_bases":
        return SHARED_APERTURE >> _APERTURE_LSB << 16 | PRIVATE_APERTURE >> _APERTURE_LSB
    if name not in ("status", "state_priv"):
        raise IsadbError(f"isadb does not know what the hardware register {name} holds")
    fields = structure_fields(machine.catalog, machine.configuration, name)
    bits = {each: nodes.named(each)[0] for each in ("scc", "vccz", "execz")} | {
        "valid": 1,
        "wave64": machine.wave // 64,
    }
    return reduce(
        integers.bit_or, (integers.shift_left(bits[each], fields[each].lsb) for each in bits if each in fields)
    )


def write(nodes: RegisterNodes, name: str, bits: Whole) -> None:
    if name not in _KEPT_AS:
        raise IsadbError(f"isadb does not know what writing the hardware register {name} does")
    nodes.write_named(_KEPT_AS[name], bits)
