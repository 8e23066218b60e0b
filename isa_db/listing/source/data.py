"""Data as directives."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from isa_db.listing.source.code import LOST_RELOCATION
from isa_db.listing.source.places import Caveats, Places, plus
from isa_db.listing.spelling import DATA_PER_LINE, data_directive
from isa_db.objects.model import ObjectSection, Relocation, RelocationType

_find_zeros = re.compile(rb"(?:\0{16}){2,}").match
_FIELDS = {
    RelocationType.ABS64: (8, ".quad {}{}"),
    RelocationType.RELATIVE64: (8, ".quad {}{}"),
    RelocationType.REL64: (8, ".quad {}@rel64{}"),
    RelocationType.ABS32: (4, ".long {}{}"),
    RelocationType.REL32: (4, ".long {}{}-."),
    RelocationType.ABS32_LO: (4, ".long {}@abs32@lo{}"),
    RelocationType.ABS32_HI: (4, ".long {}@abs32@hi{}"),
    RelocationType.REL32_LO: (4, ".long {}@rel32@lo{}"),
    RelocationType.REL32_HI: (4, ".long {}@rel32@hi{}"),
}


def relocated_fields(
    relocations: Iterable[Relocation], places: Places, caveats: Caveats
) -> Iterator[tuple[int, int, str]]:
    """The offset, size and directive of each."""
    for relocation in relocations:
        if relocation.type in _FIELDS and (target := places.target_of(relocation)):
            size, directive = _FIELDS[relocation.type]
            yield relocation.offset, size, directive.format(target[0], plus(target[1]))
        else:
            caveats.note(LOST_RELOCATION)


def data_statements(section: ObjectSection, start: int, end: int, cuts: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Each with its offset. A new one starts at each of `cuts`."""
    for position, stop in pairwise([start, *cuts, end]):
        if section.reserved and position < stop:
            yield position, f".zero {stop - position}"
            continue
        while position < stop:
            zeros = _find_zeros(section.data, position, stop)
            after = zeros.end() if zeros else min(position + DATA_PER_LINE, stop)
            data = bytes(section.data[position:after])
            yield position, data_directive(data) if any(data) else f".zero {len(data)}"
            position = after
