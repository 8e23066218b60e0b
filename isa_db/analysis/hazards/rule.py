"""Reporting the hazards of a routine, each with the least that mends it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.hazards.kinds import Classifier, HazardTraits
from isa_db.analysis.hazards.paths import Needs
from isa_db.analysis.hazards.scan import Breach, Pair, Scan
from isa_db.analysis.hazards.selection import RegisterChoice, StepOperands
from isa_db.analysis.register_sets import names_of
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.codec.codec import Codec
from isa_db.isa.hazards import Hazards
from isa_db.isa.memo import Memo


class HazardRule:
    def __init__(self, codec: Codec) -> None:
        machine = codec.machine
        hazards = Hazards(machine.catalog, machine.configuration)
        self._longest_nop = machine.limits["longest_nop"]
        self._classifier = Classifier(hazards, self._longest_nop)
        self._operands = StepOperands(machine)
        self._fix_traits = Memo[str, HazardTraits](
            lambda line: self._classifier.traits_of(codec.decode(codec.encode(line)))
        )
        selections = Memo[str | None, RegisterChoice | None](
            lambda cell: RegisterChoice(cell, self._operands) if cell else None
        )
        self._pairs = [
            Pair(each, Needs(each.needs), selections[each.first_registers], selections[each.second_registers])
            for each in hazards.all
        ]
        self._pairs.sort(key=_uncertainty)

    def check(self, routine: Routine) -> Iterator[Finding]:
        """What is certain comes first, so that the fix of a doubtful finding hides none of it."""
        scan = Scan(routine, list(map(self._classifier.traits.__getitem__, routine.steps)), self._operands)
        may_replay = _may_replay(routine)
        pairs = [pair for pair in self._pairs if may_replay or not pair.hazard.is_for_xnack]
        warnings = defaultdict(list)  # of which each rule gives only its first
        for _, equally_certain in groupby(pairs, key=_uncertainty):
            for breach, fix in self._mend(scan, equally_certain):
                if breach.pair.hazard.severity == Severity.ERROR:
                    yield _finding(routine, breach, fix)
                else:
                    warnings[breach.pair.hazard.name].append((breach, fix))
        for (breach, fix), *others in warnings.values():
            yield _finding(routine, breach, fix, len(others))

    def _mend(self, scan: Scan, pairs: Iterable[Pair]) -> Iterator[tuple[Breach, list[str]]]:
        """In the order of the code, as if each fix were made: so an s_nop that mends several pairs is one finding."""
        suspects = defaultdict(list)
        for pair in pairs:
            for index in set(scan.suspects(pair)):
                suspects[index].append(pair)
        for index, doubted in sorted(suspects.items()):
            while breaches := [breach for pair in doubted for breach in scan.breaches(pair, index)]:
                # Another instruction is a wait state too, so it goes in before any s_nop is counted out.
                breach = max(breaches, key=lambda each: (each.pair.hazard.fix is not None, each.missing))
                fix = self._fix(breach, scan.steps[index])
                scan.inserted.setdefault(index, []).extend(self._fix_traits[line] for line in fix)
                doubted.remove(breach.pair)
                yield breach, fix

    def _fix(self, breach: Breach, second: Step) -> list[str]:
        count = breach.missing[0]
        if template := breach.pair.hazard.fix:
            return [template.format_map({each.name: each.text for each in self._operands[second]})] * count
        return [f"s_nop {min(left, self._longest_nop) - 1}" for left in range(count, 0, -self._longest_nop)]


def _uncertainty(pair: Pair) -> tuple[bool, bool]:
    return pair.hazard.severity == Severity.WARNING, bool(pair.hazard.doubt)


def _may_replay(routine: Routine) -> bool:
    """XNACK is on, or the code is a kernel whose target leaves that open."""
    declared = routine.declaration.descriptor.values if routine.declaration else {}
    return routine.codec.machine.has("xnack") or bool(declared.get("reserve_xnack_mask"))


def _finding(routine: Routine, breach: Breach, fix: list[str], others: int = 0) -> Finding:
    hazard, needs, *selections = breach.pair
    first, second = routine.mention(breach.first, breach.second), routine.steps[breach.second].mnemonic
    message = f"{second} comes too soon after {first} ({hazard.name}): {hazard.description}"
    if any(each and not each.is_hardware for each in selections):
        message += f" ({names_of(breach.registers)})"
    message += f"; between them must be {hazard.requirement}"
    if present := needs.counts[0] - breach.missing[0]:
        message += f", and there {'is' if present == 1 else 'are'} {present}"
    if hazard.doubt:
        message += f"; {hazard.doubt}"
    if others:
        message += f" ({others:,} more like it)"
    return routine.finding(
        RuleName.HAZARD, breach.second, message, "\n".join(fix), cause=breach.first, severity=Severity(hazard.severity)
    )
