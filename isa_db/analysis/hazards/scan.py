"""Searching one routine for pairs of instructions that are too near."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

from isa_db.analysis.dataflow import Change, possible_facts
from isa_db.analysis.hazards.kinds import HazardTraits
from isa_db.analysis.hazards.paths import Counts, Needs, PathSearch, directions
from isa_db.analysis.hazards.selection import EVERY_REGISTER, RegisterChoice, StepOperands
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.isa.hazards import ANY, Hazard, RegisterRelation
from isa_db.isa.memo import Memo


class Pair(NamedTuple):
    """A hazard with its cells parsed. If both `first` and `second` choose registers, those must overlap."""

    hazard: Hazard
    needs: Needs
    first: RegisterChoice | None
    second: RegisterChoice | None
    primer: RegisterChoice | None


class Breach(NamedTuple):
    pair: Pair
    first: int
    second: int
    missing: Counts
    registers: int


class Scan:
    def __init__(self, routine: Routine, traits: Mapping[Step, HazardTraits], operands: StepOperands) -> None:
        self.steps = routine.steps
        self.traits = list(map(traits.__getitem__, routine.steps))
        self.inserted: dict[int, list[HazardTraits]] = {}  # the fixes so far, by the step that they stand before
        self.suspects = Memo[Pair, set[int]](lambda pair: set(self._suspects(pair)))
        self._graph = routine.graph
        self._operands = operands
        self._forward, self._backward = directions(routine.graph)
        self._primed = Memo(self._find_primed)
        alike = defaultdict(list)
        for index in routine.graph.live_indices():
            alike[self.traits[index]].append(index)
        self._groups: dict[str, list[list[int]]] = defaultdict(list)
        for each, indices in alike.items():
            for kind in each.kinds:
                self._groups[kind].append(indices)

    def of_kind(self, kind: str) -> Iterator[int]:
        return chain.from_iterable(self._groups.get(kind, ()))

    def following(self, index: int) -> Iterable[int]:
        return self._forward.links.get(index, (index + 1,))

    def _suspects(self, pair: Pair) -> Iterator[int]:
        """The steps that may be the pair's second instruction. The search starts from the rarer kind, for speed."""
        hazard, steps, traits = pair.hazard, self.steps, self.traits
        needed = hazard.first, hazard.second, hazard.through, hazard.primed_by
        if not all(kind in self._groups for kind in filter(None, needed)):
            return
        sides = [(hazard.first, pair.first), (hazard.second, pair.second)]
        is_forward = bool(pair.primer) or self._count(hazard.first) < self._count(hazard.second)
        (own_kind, own), (other_kind, other) = sides if is_forward else reversed(sides)
        search = PathSearch(traits, self._forward if is_forward else self._backward, pair.needs, hazard.through, {})
        for start in self.of_kind(own_kind):
            registers = own.at_most(steps[start]) if own else EVERY_REGISTER
            if not (registers := registers and registers & self._primed_at(pair, start)):
                continue
            for index, _ in search.near(start, pair.needs.counts):
                if other_kind in traits[index].kinds and (not other or other.at_most(steps[index]) & registers):
                    yield index if is_forward else start

    def _primed_at(self, pair: Pair, index: int) -> int:
        """The registers for which the hazard can arise at this first instruction."""
        if not pair.primer:
            return EVERY_REGISTER
        after = self._primed[pair.hazard.primed_by, pair.primer, pair.hazard.unprimed_by]
        return reduce(or_, (after[each] for each in self._backward.links.get(index, (index - 1,))), after[index])

    def _find_primed(self, key: tuple[str | None, RegisterChoice, str | None]) -> list[int]:
        primed_by, primer, unprimed_by = key
        undoing = (unprimed_by or "").split()
        changes = {
            step: Change(
                EVERY_REGISTER if kinds.isdisjoint(undoing) else 0, primer.all_of(step) if primed_by in kinds else 0
            )
            for step, (kinds, _) in dict(zip(self.steps, self.traits, strict=True)).items()
        }
        return possible_facts(self._graph, self.steps, changes)

    def breaches(self, pair: Pair, index: int) -> Iterator[Breach]:
        """The breaches of this pair whose second instruction is the step at `index`."""
        second, counts = self.steps[index], pair.needs.counts
        if pair.hazard.second == ANY and not self.traits[index].kinds.isdisjoint(pair.needs.kinds):
            return
        if role := pair.hazard.bounded_by:
            bound = next(each.value for each in self._operands[second] if each.name == role)
            counts = (*counts[:-1], min(counts[-1], bound)) if bound else ()
        for operand in pair.second.by_operand[second] if pair.second else [EVERY_REGISTER]:
            yield from self._breaches_on(pair, index, operand, counts)

    def _breaches_on(self, pair: Pair, index: int, operand: int, counts: Counts) -> Iterator[Breach]:
        hazard = pair.hazard

        def registers_of(other: int) -> int:
            return pair.first.all_of(self.steps[other]) if pair.first else EVERY_REGISTER

        def takes_over(other: int) -> bool:
            return hazard.replaced_by in self.traits[other].kinds and bool(registers_of(other) & operand)

        search = PathSearch(self.traits, self._backward, pair.needs, hazard.through, self.inserted)
        for other, missing in search.near(index, counts, takes_over):
            if hazard.first not in self.traits[other].kinds:
                continue
            if (registers := registers_of(other) & self._primed_at(pair, other)) & operand:
                holds = {
                    RegisterRelation.OVERLAP: True,
                    RegisterRelation.SAME: registers == operand,
                    RegisterRelation.PARTIAL: registers != operand,
                    RegisterRelation.OTHER_MNEMONIC: self.steps[other].mnemonic != self.steps[index].mnemonic,
                }
                if holds[hazard.relation]:
                    yield Breach(pair, other, index, missing, registers & operand)

    def _count(self, kind: str) -> int:
        return sum(map(len, self._groups[kind]))
