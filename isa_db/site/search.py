"""What the front page's script searches and filters, in a compact form."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.data_types import data_types_of
from isa_db.query.fields import field_named
from isa_db.site.filters import Choice, Groups, Passing
from isa_db.site.lineup import Lineup


class Meaning(NamedTuple):
    summary: str
    aliases: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()


class Listing(NamedTuple):
    """A mnemonic, or an instruction of PTX, on the front page."""

    name: str
    keywords: str
    meanings: dict[int, Meaning]  # on each group that has it
    is_ptx: bool = False


class Topic(NamedTuple):
    """Any other page that a search finds."""

    folder: str
    name: str
    kind: str
    text: str = ""
    other_names: tuple[str, ...] = ()
    groups: Groups = ()  # where it is known


class _Numbering(dict[Hashable, int]):
    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self))


class SearchIndex:
    """Filters must all hold for one record, so a row has a *variant* for each set of its records that are alike.

    A *facet* is a choice with the groups on which it holds. Sets of groups and of facets are written once, and
    referred to by number.
    """

    def __init__(self, catalog: Catalog, lineup: Lineup, passings: Iterable[Passing]) -> None:
        self._catalog = catalog
        self._lineup = lineup
        self._groups, self._facets, self._facet_sets = _Numbering(), _Numbering(), _Numbering()
        self._choices: dict[str, set[str]] = defaultdict(set)
        self._rows: list[object] = []
        self._of_first, self._of_second = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for choice, places in passings:
            for groups, records in places.items():
                facet = self._facet(choice, groups)
                for half in (self._of_first, self._of_second)[: 1 + field_named(choice.field).is_of_half]:
                    for each in records:
                        half[each].append(facet)

    def add(self, listing: Listing, link: str, entries: Sequence[Entry]) -> None:
        meanings, kinds = defaultdict(list), defaultdict(list)
        for group, meaning in sorted(listing.meanings.items(), reverse=True):
            meanings[meaning].append(group)
            for kind in meaning.kinds:
                kinds[kind].append(group)
        shared = [self._facet(Choice("kind", kind), (self._lineup.no_gpu, *groups)) for kind, groups in kinds.items()]
        opcodes = defaultdict[tuple[int, int], set[int]](set)
        for groups, facets, opcode in self._records(listing, entries):
            variant = self._numbered(groups), self._facet_sets[tuple(sorted(shared + facets))]
            opcodes[variant].update(() if opcode is None else [opcode])
        self._rows.append(
            [
                listing.name,
                link,
                listing.keywords,
                listing.is_ptx,
                [[self._numbered(groups), *meaning] for meaning, groups in meanings.items()],
                [[*variant, sorted(own)] for variant, own in opcodes.items()],
            ]
        )

    def choices(self, field: str) -> list[str]:
        return sorted(self._choices[field], key=str.lower)

    def as_json(self) -> dict[str, object]:
        tables = {"groups": self._groups, "facets": self._facets, "facetSets": self._facet_sets}
        return {"rows": self._rows} | {name: list(each) for name, each in tables.items()}

    def _records(self, listing: Listing, entries: Sequence[Entry]) -> Iterator[tuple[Groups, list[int], int | None]]:
        """As in `query`, a pair stands for its second half only where that is never the first."""
        everywhere = tuple(range(self._lineup.no_gpu + 1))
        as_first = {entry.mode_set_id for entry in entries if entry.mnemonic == listing.name}
        types: list[int] | None = None
        for entry in entries:
            is_first = entry.mnemonic == listing.name
            if not is_first and entry.mode_set_id in as_first:
                continue
            if types is None or not entry.layout_id:  # PTX has its types by record.
                found = data_types_of(self._catalog, entry._replace(mnemonic=listing.name, second_mnemonic=None))
                types = [self._facet(Choice("type", each.name), everywhere) for each in found]
            facets = types + (self._of_first if is_first else self._of_second)[entry.id]
            yield (*self._lineup.having(entry), self._lineup.no_gpu), facets, entry.opcode if is_first else None
        if listing.is_ptx:
            yield tuple(listing.meanings), [], None

    def _facet(self, choice: Choice, groups: Iterable[int]) -> int:
        self._choices[choice.field].add(choice.value)
        return self._facets[*choice, self._numbered(groups)]

    def _numbered(self, groups: Iterable[int]) -> int:
        return self._groups[tuple(sorted(set(groups)))]
