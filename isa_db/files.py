"""Writing a file so that a failure, or a kill, leaves what was there and nothing else."""

import errno
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from isa_db.errors import IsadbError

StrPath = str | os.PathLike[str]

_MOST_LINKS = 40


def write_file(path: StrPath, chunks: Iterable[bytes]) -> None:
    """As `replace_file`, for a name that a user gave, which may be that of a device, a pipe or an open stream."""
    try:
        target = _follow_links(Path(path))
        if _is_descriptor(target):  # Opening it again by name would erase a file that the shell appends to.
            with os.fdopen(os.dup(int(target.name)), "wb") as stream:
                stream.writelines(chunks)
        elif target.exists() and not target.is_file():
            with target.open("wb") as stream:
                stream.writelines(chunks)
        else:
            replace_file(target, chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise IsadbError(f"cannot write {path}: {error.strerror}") from error


def is_same_file(first: StrPath | IO[Any], second: StrPath | IO[Any]) -> bool:
    """Whether both are one regular file, whatever their names. A terminal or a pipe can be both read and written."""
    try:
        one, other = (
            os.stat(each if isinstance(each, str | os.PathLike) else each.fileno())  # noqa: PTH116
            for each in (first, second)
        )
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(one.st_mode) and os.path.samestat(one, other)


def _follow_links(path: Path) -> Path:
    """Stops at a name such as /dev/fd/1, which stands for an open stream."""
    for _ in range(_MOST_LINKS):
        if _is_descriptor(path) or not path.is_symlink():
            return path
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _is_descriptor(path: Path) -> bool:
    return path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd")


def replace_file(target: Path, chunks: Iterable[bytes]) -> None:
    """Replaces the file only once all of it is written."""
    draft = target.with_name(f".isadb-{os.getpid()}.tmp")
    try:
        _write_draft(draft, chunks)
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_draft(draft: Path, chunks: Iterable[bytes]) -> None:
    """On Linux the draft has no name until it is whole, so that even SIGKILL leaves nothing."""
    try:
        os.stat("/proc/self/fd")  # noqa: PTH116
        nameless = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        nameless = None
    with draft.open("wb") if nameless is None else os.fdopen(nameless, "wb") as stream:
        stream.writelines(chunks)
        stream.flush()
        if nameless is not None:
            draft.unlink(missing_ok=True)
            os.link(f"/proc/self/fd/{nameless}", draft, src_dir_fd=nameless)  # that argument has the link followed
