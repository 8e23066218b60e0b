"""The entry point. It comes before every other import, since most commands spend most of their time importing."""

import gc
import io
import os
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def start() -> None:
    # Nearly all that isadb allocates is tables that live to the end, so looking for cycles is mostly wasted.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    _stand_in_for_closed_streams()
    _prepare_output()
    try:
        _run(sys.argv[1:])
    finally:
        gc.freeze()  # spares Python a last collection as it exits


def _run(arguments: list[str]) -> None:
    if arguments[:1] == ["query"]:
        from .answers import answer_if_plain

        if answer_if_plain(arguments[1:]):
            return
    elif arguments[:1] == ["decode"]:
        from .listings import list_if_plain

        if list_if_plain(arguments[1:]):
            return
    from .main import main

    main()


def _stand_in_for_closed_streams() -> None:
    """Python makes a closed stream None. Reading the stand-in, or printing a result to it, is an ordinary OSError."""
    for name, mode, access in ("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def _prepare_output() -> None:
    # With PYTHONUNBUFFERED, Python ignores a write that a full disk cuts short. A buffer writes the rest, or fails.
    if isinstance(sys.stdout.buffer, io.FileIO):
        encoding, errors = sys.stdout.encoding, sys.stdout.errors
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1, encoding, errors=errors, closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper) and (sys.stdout.encoding != "utf-8" or sys.stdout.errors == "strict"):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name that the terminal cannot show is no failure.
