"""Where a routine may run with a field of a hardware register set to some value, as in expert scheduling mode."""

from isa_db.analysis.dataflow import Change, possible_facts
from isa_db.analysis.hazards.conditions import HardwareRegisters, named_bits
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.isa.counters import ModeSetting
from isa_db.isa.effects import Effect
from isa_db.isa.machine import Machine

_EVERY_FACT = -1


class Modes:
    """For one GPU. A wave starts with these fields at 0."""

    def __init__(self, machine: Machine) -> None:
        self._registers = HardwareRegisters(machine)

    def writes(self, routine: Routine, setting: ModeSetting) -> dict[Step, int | None]:
        """The steps that write its field, each with the value. That is None where it comes from a register."""
        field = self._registers.fields[setting.register].get(setting.field)
        if not field or Effect.SETS_HARDWARE_REGISTER not in routine.effects:
            return {}
        values = {}
        for step in routine.distinct_steps:
            if step.effect != Effect.SETS_HARDWARE_REGISTER:
                continue
            settings = step.instruction.settings
            if self._registers.name(settings) == setting.register and field.mask & named_bits(settings):
                bits = settings.number("imm") << settings.number("hwreg_offset") & named_bits(settings)
                values[step] = field.read(bits) if "imm" in settings else None
        return values

    def where(self, routine: Routine, setting: ModeSetting) -> list[int]:
        """For each step, whether the setting may hold there. Empty if the routine never makes it."""
        writes = self.writes(routine, setting)
        if setting.value not in writes.values():
            return []
        changes = {
            step: Change(_EVERY_FACT if value is None else 0, value == setting.value) for step, value in writes.items()
        }
        return possible_facts(routine.graph, routine.steps, changes)
