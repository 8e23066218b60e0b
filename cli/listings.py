"""Printing the listing of `isadb decode`. This needs no Typer, whose import would be a fifth of a short one's time."""

import os
import sys
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from isa_db.api import Database
from isa_db.files import is_same_file, write_file

from .failures import reported
from .opening import open_api
from .output import count, progress_bar, takes_colour, warn

if TYPE_CHECKING:
    from isa_db.listing.code_object import CodeObject
    from isa_db.listing.listing import ListingPiece

_SECONDS_BEFORE_PROGRESS = 2


def list_if_plain(paths: Sequence[str]) -> bool:
    """Lists files that come with no option. Any other arguments, and what must be refused, are left to Typer."""
    if not paths or not all("." in path and not path.startswith("-") and os.path.isfile(path) for path in paths):  # noqa: PTH113
        return False
    with reported():
        database = open_api(os.environ.get("ISADB_DB") or None)
        if any(is_same_file(sys.stdout, each) for each in (database.path, *map(Path, paths))):
            return False
        list_files(database, database.code_objects(list(paths)), "listing", None, len(paths))
    return True


def list_files(database: Database, code: "Iterable[CodeObject]", format: str, output: str | None, files: int) -> None:
    print_listing(database.listing(code, format, colour=has_colour(output), names_files=files > 1, forks=True), output)


def print_listing(pieces: "Generator[ListingPiece, None, None]", output: str | None) -> None:
    invalid = invalid_bytes = 0

    def texts() -> Iterator[str]:
        nonlocal invalid, invalid_bytes
        # On a terminal the listing is its own sign of progress.
        shows_progress = sys.stderr.isatty() and (output or not sys.stdout.isatty())
        start = time.monotonic()
        for piece in pieces:
            yield piece.text
            invalid += piece.invalid
            invalid_bytes += piece.invalid_bytes
            if shows_progress and time.monotonic() > start + _SECONDS_BEFORE_PROGRESS:
                progress("", piece.progress)

    with progress_bar("Decoding") as progress, closing(pieces):
        write_texts(texts(), output)
    if invalid:
        warn(f"no valid instruction in {count(invalid, 'place')} ({count(invalid_bytes, 'byte')}); printed as data")


def has_colour(output: str | None) -> bool:
    return not output and takes_colour()


def write_texts(texts: Iterable[str], output: str | None) -> None:
    if output is None:
        sys.stdout.writelines(texts)
        sys.stdout.flush()
        return
    pieces = (text.encode(errors="surrogateescape") for text in texts)
    first = next(pieces, b"")  # so that a missing input is not taken for a failure to write
    write_file(output, chain([first], pieces))
