"""Two ways in which the hardware keeps a pair apart although the count of wait states falls short. LLVM knows neither.

The matrix unit takes one instruction at a time, so the next one waits for all the passes of the one before. And a
register that the scalar ALU has written again no longer holds the VALU's result.
"""

from isa_db.analysis.hazards.kinds import NARROW, XDL
from isa_db.analysis.hazards.scan import Breach, Scan
from isa_db.isa.machine import Machine
from isa_db.isa.matrices import matrix_instructions


class Excuses:
    def __init__(self, machine: Machine) -> None:
        self._cycles_of_state = machine.limits.get("wait_state_cycles")
        self._matrices = matrix_instructions(machine.catalog, machine.configuration) if self._cycles_of_state else {}

    def cover(self, scan: Scan, breach: Breach) -> bool:
        """Whether the hardware keeps the pair apart on every path, so that the breach is harmless.

        Times are counted in wait states since the first instruction was issued.
        """
        hazard = breach.pair.hazard
        if not hazard.wait_states or not (hazard.excused_by or self._matrices):
            return False
        unseen = [(breach.first, 0, self._passes(scan, breach.first), breach.registers)]
        seen = set(unseen)
        while unseen:
            earlier, time, unit_free_at, registers = unseen.pop()
            for index in scan.following(earlier):
                passes, traits = self._passes(scan, index), scan.traits[index]
                start = time + 1 + sum(fix.wait_states for fix in scan.inserted.get(index, ()))
                start = max(start, unit_free_at) if passes else start
                if start > hazard.wait_states:
                    continue
                if index == breach.second:
                    return False
                left = registers & ~scan.steps[index].writes if hazard.excused_by in traits.kinds else registers
                state = index, start + traits.wait_states - 1, start + passes if passes else unit_free_at, left
                if left and state not in seen:
                    seen.add(state)
                    unseen.append(state)
        return True

    def _passes(self, scan: Scan, index: int) -> int:
        kinds = scan.traits[index].kinds
        if not self._cycles_of_state or XDL not in kinds:
            return 0
        matrix = self._matrices[scan.steps[index].mnemonic]
        return ((matrix.narrow_cycles if NARROW in kinds else matrix.cycles) or 0) // self._cycles_of_state
