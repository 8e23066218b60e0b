"""The database itself: SQL, its schema and its sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isa_db.api.opened import Opened, warn
from isa_db.store.database import StrPath
from isa_db.store.shipped import Progress, no_progress

if TYPE_CHECKING:
    from isa_db.sources.inc import Imported
    from isa_db.sources.records import Tables
    from isa_db.store.describe import Relation

Parameters = Sequence[object] | Mapping[str, object]

_READING_SHARE = 0.75  # of the work of adding a source
_EXTRACTION_STEPS = 6


class Storage(Opened):
    def sql(self, statement: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        """The rows of one statement that only reads. It sees every target, and every source of your own.

        Of the bundled releases it sees llvm-22, unless it names another or the database was opened with one.
        """
        with self.stream_sql(statement, parameters) as (_, rows):
            return list(rows)

    @contextmanager
    def stream_sql(
        self, statement: str, parameters: Parameters = ()
    ) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """As `sql`, for a `with` block: the names of the columns, and the rows one by one."""
        from isa_db.store.user_sql import run_sql

        with run_sql(self._connection, statement, parameters, (self._chosen[0] or "").lower()) as cursor:
            yield [column[0] for column in cursor.description], cursor

    def schema(self, name: str | None = None) -> list[Relation]:
        """The views and tables with their columns, or only the one that is named."""
        from isa_db.store.describe import relations

        return relations(self._connection, name)


def import_source(
    paths: Iterable[StrPath],
    db: StrPath,
    source: str,
    *,
    target: str | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> Imported:
    """Adds the tables of TableGen's .inc files, or of excerpts, to a file of your own. Gives what was read."""
    from isa_db.sources.inc import import_files
    from isa_db.store.write import add_source, check_destination

    check_destination(db, source)
    imported = import_files(list(map(Path, paths)), target, _part(progress, 0, _READING_SHARE))
    add_source(db, source, imported.tables, replace, _part(progress, _READING_SHARE, 1))
    warn(imported.notes)
    return imported


def extract_source(
    target: str,
    db: StrPath,
    source: str,
    *,
    llvm_config: str | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> Tables:
    """Adds one target of an LLVM, installed or in its build folder, to a file of your own. Gives what was read."""
    from tempfile import TemporaryDirectory

    from isa_db.sources.llvm.extract import extract_tables, target_name
    from isa_db.sources.llvm.probe import Llvm
    from isa_db.store.write import add_source, check_destination

    steps = count(1)
    check_destination(db, source, [] if replace else [target_name(target)])
    reading = _part(progress, 0, _READING_SHARE)
    reading("building the probe", 0)
    with TemporaryDirectory(prefix="isadb-") as folder:
        llvm = Llvm(Path(folder), llvm_config)
        tables = extract_tables(llvm, target, lambda step: reading(step, next(steps) / _EXTRACTION_STEPS))
    add_source(db, source, [tables], replace, _part(progress, _READING_SHARE, 1))
    return tables


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda step, done: progress(step, start + done * (end - start))
