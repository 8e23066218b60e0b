"""The bundled releases of LLVM, and which of them the views show.

A view shows the first release only, since SQL that names no source was written when there was no other. Its twin, with
`TWIN_SUFFIX`, shows them all.
"""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager

RELEASES = ("llvm-22", "llvm-23")
"""Their names as sources, oldest first."""

TWIN_SUFFIX = "_all_releases"

_TEXT = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_SOURCES_THAT_NAME = """SELECT source FROM table_set t WHERE
    EXISTS (SELECT 1 FROM processor WHERE name = ?1 AND table_set_id = t.id)
    OR EXISTS (SELECT 1 FROM record WHERE name = ?1 AND table_set_id = t.id)
    OR EXISTS (SELECT 1 FROM record WHERE mnemonic = ?1 AND table_set_id = t.id)"""


def shows_only(releases: Collection[str]) -> str:
    """SQL that hides the other bundled releases in `t`. A user's own source always shows, whatever its name."""
    hidden = ", ".join(f"'{each}'" for each in RELEASES if each not in releases)
    return (
        f"(t.source, t.target) NOT IN (SELECT source, target FROM table_set WHERE is_bundled AND source IN ({hidden}))"
    )


def releases_meant(connection: sqlite3.Connection, statement: str, values: Iterable[object], source: str) -> set[str]:
    """The releases that the views should show for this statement.

    Those that the statement names win, and then `source`. Failing both, it is the newest if the statement has a name
    that only that release knows, and otherwise the oldest.
    """
    texts = {"".join(found) for found in _TEXT.findall(statement)} | {each for each in values if isinstance(each, str)}
    if named := {text.lower() for text in texts}.intersection(RELEASES) or {source}.intersection(RELEASES):
        return named
    for text in texts:
        sources = {name for (name,) in connection.execute(_SOURCES_THAT_NAME, (text,))}
        if sources and sources.issubset(RELEASES[1:]):
            return {RELEASES[-1]}
    return {RELEASES[0]}


@contextmanager
def showing(connection: sqlite3.Connection, statement: str, releases: set[str]) -> Iterator[None]:
    """For the block, the views in the statement show these releases. A temporary view hides the file's of its name."""
    if releases == {RELEASES[0]}:
        yield
        return
    words = set(re.findall(r"\w+", statement.lower()))
    twins = connection.execute(f"SELECT name FROM sqlite_master WHERE type = 'view' AND name GLOB '*{TWIN_SUFFIX}'")
    names = [name for (twin,) in twins if (name := twin.removesuffix(TWIN_SUFFIX)) in words]
    select = f"SELECT * FROM {{0}}{TWIN_SUFFIX} t WHERE {shows_only(releases)}"
    _change_views(connection, f"CREATE TEMP VIEW IF NOT EXISTS {{0}} AS {select}", names)
    try:
        yield
    finally:
        _change_views(connection, "DROP VIEW IF EXISTS temp.{0}", names)


def _change_views(connection: sqlite3.Connection, template: str, names: list[str]) -> None:
    with closing(connection.execute("PRAGMA query_only")) as cursor:
        (was_read_only,) = cursor.fetchone()
    connection.execute("PRAGMA query_only = OFF")
    for name in names:
        connection.execute(template.format(name))
    connection.execute(f"PRAGMA query_only = {was_read_only}")
