"""What the front page's script filters by, in a compact form."""

from collections import defaultdict
from typing import NamedTuple

from isa_db.site.instructions import Listing


class SearchRow(NamedTuple):
    listing: Listing
    facets: str  # "0 1 2:7 9;3:7 8": sets of GPU groups, each with the choices that hold there, all by number


class SearchIndex(NamedTuple):
    choices: dict[str, dict[str, int]]  # for each filter, its values with their numbers
    rows: list[SearchRow]


def search_index(listings: list[Listing]) -> SearchIndex:
    every = {facet for listing in listings for facets in listing.facets.values() for facet in facets}
    numbers = {facet: number for number, facet in enumerate(sorted(every, key=lambda each: each[1].lower()))}
    choices: dict[str, dict[str, int]] = {"format": {}, "type": {}, "flag": {}}
    for (kind, value), number in numbers.items():
        choices[kind][value] = number

    def packed(listing: Listing) -> str:
        groups = defaultdict(list)
        for group, facets in listing.facets.items():
            groups[" ".join(map(str, sorted(map(numbers.__getitem__, facets))))].append(str(group))
        return ";".join(f"{' '.join(each)}:{facets}" for facets, each in groups.items())

    return SearchIndex(choices, [SearchRow(listing, packed(listing)) for listing in listings])
