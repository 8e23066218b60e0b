"""The one list of rules."""

from collections.abc import Callable, Iterable

from isa_db.analysis.absent import AbsenceRule
from isa_db.analysis.descriptors import check_descriptor, unmatched_kernels
from isa_db.analysis.finding import Finding, Scrutiny
from isa_db.analysis.hazards.clauses import ClauseRule
from isa_db.analysis.hazards.rule import HazardRule
from isa_db.analysis.launch import check_launch
from isa_db.analysis.module import Module
from isa_db.analysis.registers import check_registers
from isa_db.analysis.routine import Routine
from isa_db.analysis.start import UnsetRule
from isa_db.analysis.tuning import TuningRule
from isa_db.analysis.undefined import check_undefined
from isa_db.analysis.unknowns import UnknownsRule
from isa_db.analysis.waits.rule import WaitRule
from isa_db.codec.codec import Codec

MODULE_RULES: list[Callable[[Module], Iterable[Finding]]] = [unmatched_kernels, check_launch, check_undefined]


def rules_for(codec: Codec, scrutiny: Scrutiny) -> list[Callable[[Routine], Iterable[Finding]]]:
    """Those that are classes keep what they learn of this GPU and mode."""
    return [
        WaitRule(codec, scrutiny).check,
        HazardRule(codec, scrutiny).check,
        ClauseRule(codec).check,
        TuningRule(codec, scrutiny).check,
        UnknownsRule(codec).check,
        check_registers,
        check_descriptor,
        UnsetRule(codec).check,
        AbsenceRule(codec).check,
    ]
