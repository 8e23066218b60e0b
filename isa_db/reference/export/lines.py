"""An export as lines of JSON, made in jobs that several processes can share."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from msgspec import Raw
from msgspec.json import Encoder

from isa_db.isa.catalog import Entry
from isa_db.reference.records import Describer
from isa_db.reference.viewpoint import Viewpoints

_JOBS = 40

Runner = Callable[[list[Callable[[], list[bytes]]]], Iterable[list[bytes]]]
"""Calls the jobs, and gives their results in order."""


def json_lines(views: Viewpoints, entries: list[Entry], run: Runner) -> list[bytes]:
    """In the order of `entries`. Most of the work is for a mnemonic, so the jobs keep its records together."""
    encode = Encoder().encode
    describe = Describer(views, pack=lambda value: Raw(encode(value))).describe

    def lines(chosen: list[Entry]) -> list[bytes]:
        return list(map(encode, describe(chosen)))

    grouped, size = sorted(entries, key=lambda entry: entry.mnemonic or ""), len(entries) // _JOBS + 1
    made = run([partial(lines, grouped[start : start + size]) for start in range(0, len(grouped), size)])
    by_id = {entry.id: line for entry, line in zip(grouped, chain.from_iterable(made), strict=True)}
    return [by_id[entry.id] for entry in entries]
