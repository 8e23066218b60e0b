import io
import sys
from typing import NamedTuple

import pytest

from isa_db.cli.main import main


class Result(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
    stdout_bytes: bytes


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ISADB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("ISADB_DB", raising=False)
        yield


def _stream(content=b""):
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", write_through=True)


@pytest.fixture(scope="session")
def isadb():
    """Runs the command line in this process: `isadb("sql", "-", stdin="select 1")`. `stdin` may be bytes."""

    def run(*args, stdin=""):
        stdout, stderr = _stream(), _stream()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "stdin", _stream(stdin.encode() if isinstance(stdin, str) else stdin))
            patch.setattr(sys, "stdout", stdout)
            patch.setattr(sys, "stderr", stderr)
            main([str(arg) for arg in args])
        output = stdout.buffer.getvalue()
        return Result(
            ending.value.code or 0, output.decode(errors="replace"), stderr.buffer.getvalue().decode(), output
        )

    return run
