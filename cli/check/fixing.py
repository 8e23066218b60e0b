"""`check --fix` and `check --diff`."""

import os
import sys
from collections.abc import Iterable, Iterator
from difflib import diff_bytes, unified_diff

from isa_db.analysis.finding import Finding, Severity
from isa_db.analysis.mending.mender import Mended
from isa_db.files import write_file

from ..output import count, tell
from ..programs import refusing
from ..streams import name_of
from .report import title_of

_Results = Iterable[tuple[str, Mended]]


def fix_files(results: _Results) -> Iterator[Finding]:
    """Gives what remains."""
    for name, mended in results:
        if mended.text != mended.original:
            write_file(name, [mended.text])
            tell(f"{name}: fixed {count(len(mended.fixed), 'finding')}")
        yield from mended.remaining


def print_diffs(results: _Results) -> int:
    """Gives the exit status, which is 1 if a file has an error as it stands."""
    has_error = False
    with refusing():
        for name, mended in results:
            sys.stdout.buffer.writelines(_diff(os.fsencode(name_of(name)), mended))
            sys.stdout.flush()
            tell(f"{name_of(name)}: --fix would fix {count(len(mended.fixed), 'finding')}")
            for each in mended.remaining:
                tell(f"after that, {each.place}: {each.severity}: {each.message} [{title_of(each)}]")
            has_error |= any(each.severity == Severity.ERROR for each in mended.fixed + mended.remaining)
    return int(has_error)


def _diff(name: bytes, mended: Mended) -> Iterator[bytes]:
    """As `patch -p0` takes it."""
    before, after = (text.splitlines(keepends=True) for text in (mended.original, mended.text))
    for line in diff_bytes(unified_diff, before, after, name, name):
        yield line if line.endswith((b"\n", b"\r")) else line + b"\n\\ No newline at end of file\n"
