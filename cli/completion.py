"""Shell completion of the names in the database."""

import sqlite3
from collections.abc import Callable

import typer

from isa_db.api import Database
from isa_db.errors import IsadbError


def completer(*kinds: str) -> Callable[[typer.Context, str], list[str]]:
    """`kinds` are as `Database.completions` takes them."""

    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        from isa_db.query.request import NOT

        typed = incomplete.removeprefix(NOT)
        try:
            with Database(ctx.params.get("db"), source=ctx.params.get("source"), target=ctx.params.get("target")) as db:
                names = [name for kind in kinds for name in db.completions(kind, typed)]
        except (IsadbError, OSError, sqlite3.Error):
            return []  # the command itself will report it
        # Typer offers only what starts exactly as typed, and names ignore letter case.
        return list(dict.fromkeys(incomplete + name[len(typed) :] for name in names))

    return complete
