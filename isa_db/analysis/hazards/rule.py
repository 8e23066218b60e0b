"""Reporting the hazards of a routine, each with the least that mends it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isa_db.analysis.finding import Action, Finding, RuleName, Scrutiny, Severity
from isa_db.analysis.hazards.excuses import Excuses
from isa_db.analysis.hazards.kinds import Classifier, HazardTraits
from isa_db.analysis.hazards.paths import Needs
from isa_db.analysis.hazards.scan import Breach, Pair, Scan
from isa_db.analysis.hazards.selection import EVERY_REGISTER, RegisterChoice, StepOperands
from isa_db.analysis.hazards.slack import Slack, find_slack
from isa_db.analysis.register_sets import names_of
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.codec.codec import Codec
from isa_db.isa.hazards import Hazard, Hazards, Restriction
from isa_db.isa.memo import Memo

_EXCUSED = "the hardware keeps these two apart by itself, and only LLVM asks for this"


class _Round(NamedTuple):
    """Hazards that are equally certain, and are therefore mended together."""

    pairs: list[Pair]
    is_for_llvm: bool = False  # it finds what was excused in the rounds before


class HazardRule:
    def __init__(self, codec: Codec, scrutiny: Scrutiny) -> None:
        machine = codec.machine
        hazards = Hazards(machine.catalog, machine.configuration)
        self._scrutiny = scrutiny
        self._limits = machine.limits
        wanted = [each for each in hazards.all if self._wants(each)]
        self._restrictions = [each for each in hazards.restrictions if self._wants(each)]
        named = {kind for each in wanted for kind in each.kinds} | {each.kind for each in self._restrictions}
        self._classifier = Classifier(machine, hazards, named)
        self._excuses = Excuses(machine)
        self._operands = StepOperands(lambda step: step.instruction.operands)
        self._fix_traits = Memo[str, HazardTraits](
            lambda line: self._classifier.traits_of(codec.decode(codec.encode(line)))
        )
        self._choices = Memo[str | None, RegisterChoice | None](
            lambda cell: RegisterChoice(cell, self._operands) if cell else None
        )
        self._rounds = self._in_rounds([self._pair(each) for each in wanted])

    def check(self, routine: Routine) -> Iterator[Finding]:
        scan = Scan(routine, self._classifier.traits, self._operands)
        may_replay = _may_replay(routine)
        for pairs, is_for_llvm in self._rounds:
            possible = [pair for pair in pairs if may_replay or not pair.hazard.is_for_xnack]
            for breach, fix in self._mend(scan, possible, is_for_llvm):
                hazard = breach.pair.hazard
                if is_for_llvm:
                    yield _finding(routine, breach, fix, self._scrutiny.llvm_severity, _EXCUSED)
                else:
                    yield _finding(routine, breach, fix, self._severity(hazard), hazard.doubt)
        for restriction in self._restrictions:
            yield from self._broken(routine, scan, restriction)

    def slack(self, routine: Routine, idle: Iterable[int]) -> dict[int, Slack]:
        """Finds how much of each s_nop is needless, and the same for the `idle` steps, which only add wait states."""
        scan, may_replay = Scan(routine, self._classifier.traits, self._operands), _may_replay(routine)
        pairs = {pair for each in self._rounds for pair in each.pairs if may_replay or not pair.hazard.is_for_xnack}
        return find_slack(routine, scan, pairs, idle)

    def _severity(self, rule: Hazard | Restriction) -> Severity:
        return Severity.ERROR if self._scrutiny.strict and rule.is_llvm_demand else Severity(rule.severity)

    def _wants(self, rule: Hazard | Restriction) -> bool:
        return self._scrutiny.wants(self._severity(rule), RuleName.HAZARD, rule.name)

    def _pair(self, hazard: Hazard) -> Pair:
        cells = hazard.first_registers, hazard.second_registers, hazard.primed_registers
        return Pair(hazard, Needs(hazard.needs), *(self._choices[cell] for cell in cells))

    def _in_rounds(self, pairs: list[Pair]) -> list[_Round]:
        """Orders the hazards by certainty, so that the fix of a doubtful finding cannot hide a certain one."""
        rounds = [_Round([pair for pair in pairs if pair.hazard.severity == severity]) for severity in Severity]
        if self._scrutiny.wants(self._scrutiny.llvm_severity):
            excusable = [pair for pair in pairs if pair.hazard.is_llvm_demand and pair.hazard.wait_states]
            rounds.append(_Round(excusable, is_for_llvm=True))
        if not self._scrutiny.strict:
            return rounds
        last = [pair for pair in pairs if self._severity(pair.hazard) != Severity.ERROR]
        return [
            *(each._replace(pairs=[pair for pair in each.pairs if pair not in last]) for each in rounds),
            _Round(last),
        ]

    def _mend(self, scan: Scan, pairs: Iterable[Pair], is_for_llvm: bool) -> Iterator[tuple[Breach, list[str]]]:
        """Yields each breach with its fix, in the order of the code.

        It goes on as if each fix had been made, so an s_nop that mends several pairs gives one finding.
        """
        suspects = defaultdict(list)
        for pair in pairs:
            for index in scan.suspects[pair]:
                suspects[index].append(pair)
        for index, doubted in sorted(suspects.items()):
            while breaches := [
                breach
                for pair in doubted
                for breach in scan.breaches(pair, index)
                if is_for_llvm or not self._excuses.cover(scan, breach)
            ]:
                # A fix other than s_nop also counts as a wait state, so make it first and count the s_nops afterwards.
                breach = max(breaches, key=lambda each: (each.pair.hazard.fix is not None, each.missing))
                fix = self._fix(breach, scan.steps[index])
                scan.inserted.setdefault(index, []).extend(self._fix_traits[line] for line in fix)
                doubted.remove(breach.pair)
                yield breach, fix

    def _fix(self, breach: Breach, second: Step) -> list[str]:
        """The lines that mend the breach. There are none if adding instructions cannot help."""
        hazard, count = breach.pair.hazard, breach.missing[0]
        if hazard.fix:
            return [hazard.fix.format_map({each.name: each.text for each in self._operands[second]})] * count
        if not hazard.wait_states:
            return []
        longest = self._limits["longest_nop"]
        return [f"s_nop {min(left, longest) - 1}" for left in range(count, 0, -longest)]

    def _broken(self, routine: Routine, scan: Scan, restriction: Restriction) -> Iterator[Finding]:
        choices = list(filter(None, (self._choices[restriction.registers], self._choices[restriction.other_registers])))
        for index in scan.of_kind(restriction.kind):
            step, registers = routine.steps[index], EVERY_REGISTER
            for choice in choices:
                registers &= choice.at_most(step) and choice.all_of(step)
            if registers:
                message = f"{step.mnemonic} ({restriction.name}): {restriction.description}"
                message += f" ({names_of(registers)})" if choices else ""
                message += f"; {restriction.doubt}" if restriction.doubt else ""
                severity = self._severity(restriction)
                yield routine.finding(RuleName.HAZARD, index, message, severity=severity, hazard=restriction.name)


def _may_replay(routine: Routine) -> bool:
    """XNACK is on, or the code is a kernel whose target leaves that open."""
    declared = routine.declaration.descriptor.values if routine.declaration else {}
    return routine.codec.machine.has("xnack") or bool(declared.get("reserve_xnack_mask"))


def _finding(routine: Routine, breach: Breach, fix: list[str], severity: Severity, doubt: str | None) -> Finding:
    hazard, needs, *choices = breach.pair
    first, second = routine.mention(breach.first, breach.second), routine.steps[breach.second].mnemonic
    message = f"{second} comes too soon after {first} ({hazard.name}): {hazard.description}"
    if any(each and not each.is_hardware for each in choices):
        message += f" ({names_of(breach.registers)})"
    if fix:
        message += f"; between them must be {hazard.requirement}"
    if present := needs.counts[0] - breach.missing[0]:
        message += f", and there {'is' if present == 1 else 'are'} {present}"
    if doubt:
        message += f"; {doubt}"
    return routine.finding(
        RuleName.HAZARD,
        breach.second,
        message,
        "\n".join(fix) or None,
        cause=breach.first,
        severity=severity,
        hazard=hazard.name,
        action=Action.INSERT_BEFORE if fix else None,
    )
