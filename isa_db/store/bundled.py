"""Finding the bundled database in the user's cache, and building it when it is not there.

Each build has a folder, named for the installation and for the files that it is made from.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from isa_db.errors import IsadbError
from isa_db.store.shipped import CODE, Progress, fingerprint, no_progress, snapshot_files

_DATABASE = "isadb.sqlite"
_OWNER = "built-for"  # a file that holds the installation's path
_SEAL = "built"  # an empty file that is made last
_BUILD_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{8}")


def bundled_path(progress: Progress = no_progress) -> Path:
    name = f"{crc32(bytes(CODE)):08x}-{fingerprint():08x}"
    failures = []
    for cache in _caches():
        file = cache / name / _DATABASE
        try:
            if not _is_intact(file):
                _build(file, progress)
            return file
        except OSError as error:
            failures.append(f"{cache} ({error.strerror or error})")
    raise IsadbError(f"cannot build the database in {' or '.join(failures)}; set ISADB_CACHE to a writable folder")


def is_bundled(file: Path) -> bool:
    """Whether the file is this installation's build, or another's."""
    return file.name == _DATABASE and file.with_name(_OWNER).exists()


def _is_intact(file: Path) -> bool:
    """Whether it is there, and nothing has written to it since it was built."""
    try:
        return file.stat().st_mtime_ns <= file.with_name(_SEAL).stat().st_mtime_ns
    except OSError:
        return False


def _caches() -> Iterator[Path]:
    """The user's cache folder, then a private temporary one for a home that cannot be written."""
    # Not platformdirs, whose import alone takes longer than a query.
    if chosen := os.environ.get("ISADB_CACHE"):
        yield Path(chosen).expanduser().absolute()
    elif base := os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"):
        yield Path(base, "isadb").absolute()
    else:
        with suppress(RuntimeError):  # a user without a home
            yield Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "isadb"

    from tempfile import gettempdir

    user = os.getuid() if hasattr(os, "getuid") else None
    folder = Path(gettempdir(), f"isadb-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode & 0o077):
        raise IsadbError(f"{folder} is not private to you; set ISADB_CACHE to a writable folder")
    yield folder


def _build(file: Path, progress: Progress) -> None:
    folder = file.parent
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _OWNER).touch()
    progress("starting", 0)

    from filelock import FileLock

    with FileLock(folder / "lock"):
        if _is_intact(file):  # another command built it while this one waited
            return

        from isa_db.store.prebuilt import unpack_prebuilt

        (folder / _OWNER).write_bytes(bytes(CODE))
        _remove_old_builds(folder)
        file.unlink(missing_ok=True)
        if not unpack_prebuilt(file):
            from isa_db.store.build import build_database

            build_database(file, list(snapshot_files().values()), progress)
        if os.name == "posix":  # Windows could not delete a read-only file
            file.chmod(0o444)
        (folder / _SEAL).touch()


def _remove_old_builds(current: Path) -> None:
    """Removes this installation's other builds, and those of installations that are gone."""
    from shutil import rmtree

    for folder in current.parent.iterdir():
        if folder != current and _BUILD_NAME.fullmatch(folder.name):
            with suppress(OSError):
                owner = Path(os.fsdecode((folder / _OWNER).read_bytes()))
                if owner == CODE or not owner.exists():
                    rmtree(folder)
