"""Which records pass each filter of the front page. `query` decides, so that both give the same answers."""

from collections import defaultdict
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.query.sieve import Sieve
from isa_db.site.lineup import GpuGroup, Lineup

Groups = tuple[int, ...]


class Choice(NamedTuple):
    field: str
    value: str


class Passing(NamedTuple):
    """A choice can mean other records on other GPUs: MUBUF finds those of VBUFFER on GFX12."""

    choice: Choice
    records: dict[Groups, frozenset[int]]


class Use(NamedTuple):
    mnemonic: str
    groups: Groups
    records: int


class Filters:
    def __init__(self, catalog: Catalog, lineup: Lineup, instructions: dict[str, list[Entry]], is_all: bool) -> None:
        self._lineup = lineup
        self._sieve = Sieve(catalog, None if is_all else instructions)
        self._firsts = {each.id: each for name, own in instructions.items() for each in own if each.mnemonic == name}

    def passing(self, choice: Choice) -> Passing:
        alike = self._alike(choice.field)
        found = self._sieve.passing(*choice, [[], *([group.gpu for group in each] for each in alike)])
        numbers = [[self._lineup.no_gpu], *([group.number for group in each] for each in alike)]
        places = defaultdict[frozenset[int], list[int]](list)
        for records, own in zip(found, numbers, strict=True):
            places[records] += own
        return Passing(choice, {tuple(sorted(own)): records for records, own in places.items() if records})

    def uses(self, passing: Passing) -> list[Use]:
        """Each record counts once, with all the groups on which it passes."""
        places = defaultdict[int, set[int]](set)
        for groups, records in passing.records.items():
            for each in records & self._firsts.keys():
                places[each].update({*self._lineup.having(self._firsts[each]), self._lineup.no_gpu} & set(groups))
        counts = defaultdict[tuple[str, Groups], int](int)
        for each, own in places.items():
            counts[self._firsts[each].mnemonic or "", tuple(sorted(own))] += 1
        return [Use(name, groups, count) for (name, groups), count in sorted(counts.items()) if groups]

    def _alike(self, field: str) -> list[list[GpuGroup]]:
        """The groups that can be asked together. An operand class differs only by LLVM's hardware mode."""
        found = defaultdict(list)
        for group in self._lineup.groups:
            key = {"flag": None, "operand": frozenset(group.gpu.hw_modes)}.get(field, group.number)
            found[key].append(group)
        return list(found.values())
