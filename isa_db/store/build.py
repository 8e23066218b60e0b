"""Making a new database, and saving it so that no failure leaves half of a file behind."""

import gc
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from isa_db.files import replace_file
from isa_db.sources.snapshot import read_snapshot
from isa_db.store.file import open_file, open_memory
from isa_db.store.load import finish_loading, load_tables
from isa_db.store.migrate import migration
from isa_db.store.shipped import Progress, no_progress, source_and_target

_CHUNK = 1 << 20


def build_database(file: Path, snapshots: Sequence[Path], progress: Progress = no_progress) -> None:
    """Writes a new database with every snapshot, each named SOURCE.TARGET.json.xz."""
    total = sum(snapshot.stat().st_size for snapshot in snapshots)
    done = 0
    with _without_collecting(), closing(open_memory()) as connection:
        progress("schema", 0.1)
        with migration(connection):
            with _indexes_last(connection):
                for snapshot in snapshots:
                    source, target = source_and_target(snapshot)
                    progress(f"{source} {target}", 0.2 + 0.7 * done / total)
                    load_tables(connection, source, read_snapshot(snapshot), is_bundled=True)
                    done += snapshot.stat().st_size
                progress("saving", 0.9)
            finish_loading(connection)
        replace_file(file, file_content(connection))


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A build makes millions of objects and almost no cycles, so looking for garbage only slows it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _indexes_last(connection: sqlite3.Connection) -> Iterator[None]:
    """Sorting a full table once is quicker than keeping its indexes up to date."""
    indexes = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL").fetchall()
    for name, _ in indexes:
        connection.execute(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        connection.execute(definition)


def file_content(connection: sqlite3.Connection) -> Iterator[bytes]:
    """What `serialize` gives, which SQLite has only from 3.36 on."""
    with TemporaryDirectory(prefix="isadb-") as folder:
        file = Path(folder, "copy").absolute()
        try:
            with closing(open_file(file, "rwc")) as copy:
                connection.backup(copy)
        except sqlite3.Error as error:
            raise OSError(None, str(error)) from error
        with file.open("rb") as stream:
            yield from iter(partial(stream.read, _CHUNK), b"")
