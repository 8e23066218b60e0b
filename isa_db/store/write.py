"""Adding a source to a user's file, all or nothing."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from isa_db.errors import IsadbError
from isa_db.files import replace_file
from isa_db.sources.records import Tables
from isa_db.store.build import file_content
from isa_db.store.bundled import is_bundled
from isa_db.store.database import StrPath, connect, database_path, is_outdated
from isa_db.store.file import open_file, open_memory, stored_format
from isa_db.store.load import finish_loading, load_tables
from isa_db.store.renew import renew_file
from isa_db.store.replace import replace_tables
from isa_db.store.shipped import Progress, no_progress


def check_destination(path: StrPath, source_name: str, new_targets: Sequence[str] = ()) -> None:
    """Refuses what `add_source` would, before the long work of reading. The source must lack `new_targets`."""
    file = database_path(path)
    _check_names(file, source_name)
    is_vacant = _is_vacant(file)
    if not is_vacant:
        stored_format(file)
    if new_targets:
        with closing(connect(None if is_vacant else file)) as connection:
            for target in new_targets:
                _find_replaced(connection, source_name, target, replace=False)


def _check_names(file: Path, source_name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.+@/-]{0,99}", source_name, re.ASCII):
        raise IsadbError(
            f"{source_name!r} cannot name a source: use up to 100 letters, digits and . _ + @ / -, as in rocm-6.4"
        )
    if is_bundled(file):
        raise IsadbError(f"{file} is the bundled database, which is never written to; name a file of your own")
    if not file.parent.is_dir():
        raise IsadbError(f"the folder {file.parent} does not exist")


def _find_replaced(connection: sqlite3.Connection, source_name: str, target: str, replace: bool) -> int | None:
    """The id of the tables that the source already has for the target."""
    find = "SELECT id, source FROM table_set WHERE source = ? AND target = ?"
    existing = connection.execute(find, (source_name, target)).fetchone()
    if existing and not replace:
        raise IsadbError(f"source {existing[1]} already has {target}; --replace overwrites it")
    return int(existing[0]) if existing else None


def add_source(
    path: StrPath,
    source_name: str,
    tables_list: Sequence[Tables],
    replace: bool = False,
    progress: Progress = no_progress,
) -> None:
    """A new file starts as the bundled database."""
    file = database_path(path)
    check_destination(file, source_name)
    try:
        if _is_vacant(file) and _create(file, source_name, tables_list, replace, progress):
            return
        if is_outdated(file) and not renew_file(file, progress):
            raise IsadbError(f"cannot write {file}: it is read-only")
        with closing(open_file(file, "rw")) as connection:
            _add(connection, source_name, tables_list, replace, progress)
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise IsadbError(f"cannot write {file}: {cause}; nothing was changed") from error


def _is_vacant(file: Path) -> bool:
    """An empty file, as mktemp makes, counts as none."""
    return not file.exists() or (file.is_file() and file.stat().st_size == 0)


def _create(file: Path, source_name: str, tables_list: Sequence[Tables], replace: bool, progress: Progress) -> bool:
    """False if another process has created the file in the meantime."""

    def content() -> Iterator[bytes]:
        yield from file_content(connection)
        if not _is_vacant(file):
            raise FileExistsError

    with closing(open_memory()) as connection:
        with closing(connect(None, progress)) as bundled:
            bundled.backup(connection)
        _add(connection, source_name, tables_list, replace, progress)
        try:
            replace_file(file, content())
        except FileExistsError:
            return False
    return True


def _add(
    connection: sqlite3.Connection, source_name: str, tables_list: Sequence[Tables], replace: bool, progress: Progress
) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # One spelling for each source, whatever letter case a later import uses.
        known = connection.execute("SELECT source FROM table_set WHERE source = ?", (source_name,)).fetchone()
        source_name = known[0] if known else source_name
        for number, tables in enumerate(tables_list):
            progress(f"storing {tables.target}", number / len(tables_list))
            if (replaced := _find_replaced(connection, source_name, tables.target, replace)) is None:
                load_tables(connection, source_name, tables)
            else:
                replace_tables(connection, replaced, source_name, tables)
        progress("saving", 1)
        finish_loading(connection)
