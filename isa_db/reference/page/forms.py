"""The ways in which an instruction is written and encoded."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.facts import Fact
from isa_db.reference.finding import Found
from isa_db.reference.syntax import form_name, syntax_text
from isa_db.reference.viewpoint import Viewpoint

_NUMBERED_FACTS = {Fact.DATA_WORDS: "data", Fact.ADDRESS_WORDS: "address"}


class Family(NamedTuple):
    """Records that are written and encoded alike, but for their registers or the other half of their pair."""

    entries: list[Entry]  # the one that the assembler prefers comes first
    syntax: str | None
    is_second_half: bool

    @property
    def entry(self) -> Entry:
        return self.entries[0]

    @property
    def label(self) -> str:
        if self.entry.second_mnemonic:
            return f"{self.entry.format} {'second' if self.is_second_half else 'first'}"
        return form_name(self.entry) if self.entry.syntax_id else self.entry.name


class InForms(NamedTuple):
    """Names or texts that hold for some of a page's forms."""

    forms: tuple[int, ...]  # their numbers, from 1; empty for all that the page details
    items: tuple[str, ...]

    @property
    def mark(self) -> str:
        return f"({','.join(map(str, self.forms))}) " if self.forms else ""


class _Likeness(NamedTuple):
    """What the records of a family share."""

    is_second_half: bool
    format: str | None
    extension: str | None
    gpus: tuple[int | None, int | None] | None  # the sets of modes and predicates, where no one GPU is meant
    syntax: str | None  # None where it varies within the family


def families(catalog: Catalog, view: Viewpoint | None, found: Found) -> list[Family]:
    """Plain forms first."""
    groups: dict[_Likeness, list[Entry]] = {}
    for entry in sorted(found.entries, key=lambda entry: _rank(catalog, entry)):
        syntax = None if is_varied(catalog, entry) else _syntax(catalog, view, entry) or entry.name
        gpus = None if entry.layout_id and view else (entry.mode_set_id, entry.predicate_set_id)
        for is_second in _halves(found, entry):
            groups.setdefault(_Likeness(is_second, entry.format, entry.extension, gpus, syntax), []).append(entry)
    merged: dict[_Likeness, Family] = {}
    for likeness in sorted(groups, key=lambda each: each.is_second_half):
        entries = groups[likeness]
        syntax = _syntax(catalog, view, entries[0])
        start, _, last_word = (syntax or "").rpartition(" ")
        shorter = likeness._replace(syntax=start)
        if start.endswith("]") and shorter in merged:  # a last word such as tfe makes a record, but hardly a form
            merged[shorter] = Family(
                merged[shorter].entries + entries, f"{merged[shorter].syntax} [{last_word}]", False
            )
        else:
            merged[likeness] = Family(entries, syntax, likeness.is_second_half)
    return list(merged.values())


def is_varied(catalog: Catalog, entry: Entry) -> bool:
    """Whether its form has a record for each size of its registers, or for each other half."""
    return Fact.IMAGE in catalog.facts(entry) or entry.second_mnemonic is not None


def variants(catalog: Catalog, family: Family) -> str | None:
    """How its records differ."""
    entries = family.entries
    if len(entries) == 1:
        return None
    if family.entry.second_mnemonic:
        partners = {entry.mnemonic if family.is_second_half else entry.second_mnemonic for entry in entries}
        return f"{'after' if family.is_second_half else 'before'} any of {', '.join(sorted(filter(None, partners)))}"
    sizes = [
        f"{_ranges(words)} {what}"
        for fact, what in _NUMBERED_FACTS.items()
        if (words := {catalog.facts(entry).get(fact, 0) for entry in entries} - {0})
    ]
    return f"{len(entries)} variants, with {' and '.join(sizes)} registers" if sizes else None


def by_form(numbered: dict[int, Entry], read: Callable[[Entry], Sequence[str] | None]) -> tuple[InForms, ...] | None:
    """What all the forms share, then what only some have. None where the source does not say."""
    known = {number: names for number, entry in numbered.items() if (names := read(entry)) is not None}
    groups: dict[tuple[int, ...], list[str]] = {(): []}
    for name in dict.fromkeys(name for names in known.values() for name in names):
        having = tuple(number for number, names in known.items() if name in names)
        groups.setdefault(() if len(having) == len(known) else having, []).append(name)
    return tuple(InForms(forms, tuple(names)) for forms, names in groups.items() if names) if known else None


def _halves(found: Found, entry: Entry) -> Iterable[bool]:
    """Whether the instruction is the record's second half. A pair of one mnemonic has it in both."""
    if found.name != entry.second_mnemonic:
        return [False]
    return [False, True] if found.name == entry.mnemonic else [True]


def _rank(catalog: Catalog, entry: Entry) -> tuple[object, ...]:
    layout = catalog.layout(entry.layout_id)
    return (
        entry.extension is not None,
        (layout and layout.size) or 0,
        entry.extension or "",
        entry.match_slots_id is None,
        -(entry.num_defs or 0) if layout else 0,
        len(catalog.line_slots(entry) or ()) if layout else 0,
    )


def _syntax(catalog: Catalog, view: Viewpoint | None, entry: Entry) -> str | None:
    wave, refused = (view.configuration.wave, view.refused_slots(entry)) if view else (None, ())
    return syntax_text(catalog, entry, wave, refused) or _match_text(catalog, entry)


def _match_text(catalog: Catalog, entry: Entry) -> str | None:
    """For a source without syntax: the classes of the record's match row."""
    slots = catalog.slots(entry.match_slots_id)
    if slots is None or entry.mnemonic is None:
        return None
    return f"{entry.mnemonic} {', '.join(slot.assembler_class or '?' for slot in slots)}".strip()


def _ranges(numbers: set[int]) -> str:
    ordered = sorted(numbers)
    starts = [number for number in ordered if number - 1 not in numbers]
    ends = [number for number in ordered if number + 1 not in numbers]
    return "/".join(str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True))
