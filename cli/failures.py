"""Turning errors and warnings into messages."""

import errno
import os
import sqlite3
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from isa_db.errors import IsadbError, IsadbWarning

from .output import tell, warn

_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended
_INTERRUPTED = 130


@contextmanager
def reported() -> Iterator[None]:
    with _errors_as_messages(), warnings.catch_warnings(action="always", category=IsadbWarning):
        warnings.showwarning = lambda message, *_: warn(str(message))
        yield


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        sys.exit(_CLOSED_PIPE)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except IsadbError as error:
        _refuse(str(error))
    except OSError as error:
        cause = "standard input or output is closed" if error.errno == errno.EBADF else error.strerror or str(error)
        _refuse(f"{error.filename}: {cause}" if error.filename else cause)
    except UnicodeDecodeError as error:
        _refuse(f"the input is not {error.encoding.upper()} text (byte {error.object[error.start]:#04x})")
    except UnicodeEncodeError as error:
        _refuse(f"{error.object[error.start : error.end]!a} is not {error.encoding.upper()} text")
    except MemoryError:
        _refuse("there is not enough memory for this input")
    except sqlite3.Error as error:
        _refuse(f"cannot read the database: {error}")


def _discard_output() -> None:
    """Stops Python from reporting the same failed write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _refuse(message: str) -> NoReturn:
    tell(f"error: {message}")
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    sys.exit(1)
