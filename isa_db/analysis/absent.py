"""Instructions that LLVM assembles for a GPU whose hardware lacks them."""

from collections.abc import Iterator

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.routine import Routine
from isa_db.codec.codec import Codec
from isa_db.isa.memo import Memo
from isa_db.isa.traps import TrapKind, traps_of


class AbsenceRule:
    def __init__(self, codec: Codec) -> None:
        self._machine = codec.machine
        self._remarks = Memo(self._remarks_on)

    def check(self, routine: Routine) -> Iterator[Finding]:
        """Reports each mnemonic once, however often it is used."""
        for mnemonic in sorted({step.mnemonic for step in routine.distinct_steps}):
            for remark in self._remarks[mnemonic]:
                index = next(index for index, step in enumerate(routine.steps) if step.mnemonic == mnemonic)
                yield routine.finding(RuleName.PORT, index, f"{mnemonic}: {remark}", severity=Severity.WARNING)

    def _remarks_on(self, mnemonic: str) -> list[str]:
        traps = traps_of(self._machine.catalog, mnemonic, self._machine.configuration)
        return [trap.text for trap in traps if trap.kind == TrapKind.ABSENT]
