"""What a run gives back."""

from typing import NamedTuple

from isa_db.analysis.finding import Finding, Position
from isa_db.errors import IsadbError


class ProfiledInstruction(NamedTuple):
    place: Position
    text: str
    count: int  # type: ignore[assignment]  # of the waves that ran it, each as often as it did
    matrix_cycles: int | None  # of them all; None unless it is a matrix instruction whose cycles are known
    bank_conflicts: int | None  # the cycles that they lose to conflicts; None unless it accessed LDS
    mnemonics: tuple[str, ...]  # two for a VOPD pair


class TracedInstruction(NamedTuple):
    place: Position
    text: str
    written: dict[str, int | list[int]]  # each register's bits; a vector register's for every lane


class RunReport(NamedTuple):
    kernel: str
    gpu: str
    instructions: int  # that the waves ran, all together
    approximate: list[str]  # the mnemonics that ran and are not exact
    findings: list[Finding]
    is_complete: bool  # every wave ended; what the sanitizer finds stops none
    profile: list[ProfiledInstruction] | None = None


class RunError(IsadbError):
    """A kernel's fault. Its arrays hold what it had stored until then."""

    def __init__(self, report: RunReport) -> None:
        first, more = report.findings[0], len(report.findings) - 1
        super().__init__(f"{first.place}: {first.message} [{first.rule}]" + (f", and {more} more" if more else ""))
        self.report = report
        self.findings = report.findings

    def __reduce__(self) -> tuple[object, ...]:
        return RunError, (self.report,)
