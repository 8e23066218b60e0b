"""The names by which findings are left out, on the command line and in comments."""

import re
from collections.abc import Collection, Iterable, Iterator

from isa_db.analysis.finding import CHECK_NAMES, RuleName
from isa_db.asm.source import SourceText
from isa_db.errors import IsadbError, did_you_mean, warn
from isa_db.isa.catalog import Catalog
from isa_db.isa.hazards import hazard_names
from isa_db.lines import strip_comments

_MARK = "isadb:"
_find_request = re.compile(rf"{_MARK}\s*ignore\b[ \t]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)?", re.IGNORECASE).search


def ignorable_names(catalog: Catalog) -> set[str]:
    return {*RuleName, *CHECK_NAMES, *hazard_names(catalog)}


def chosen_names(given: str | Iterable[str], catalog: Catalog) -> frozenset[str]:
    """Each may be a list with commas. Refuses an unknown one."""
    names = [name for each in ([given] if isinstance(given, str) else given) for name in _split(each)]
    known = ignorable_names(catalog) if names else set()
    for name in names:
        if name not in known:
            raise IsadbError(_unknown(name, known))
    return frozenset(names)


def ignored_by_comments(sources: Iterable[SourceText], catalog: Catalog) -> dict[tuple[str, int], list[str]]:
    """By file and line. It warns of a comment that can have no effect."""
    found = {}
    known: set[str] = set()
    for source in sources:
        for number, names, has_code in _requests(source):
            known = known or ignorable_names(catalog)
            complaints = [_unknown(name, known) for name in names if name not in known]
            if not names:
                complaints.append("`isadb: ignore` needs the name of a rule or hazard")
            elif not has_code:
                complaints.append("`isadb: ignore` holds only for its own line, and this one has no code")
            for complaint in complaints:
                warn(f"{source.name}:{number}: {complaint}")
            found[source.name, number] = names
    return found


def _requests(source: SourceText) -> Iterator[tuple[int, list[str], bool]]:
    if not any(_MARK in block.lower() for block in source.blocks):
        return
    for number, line in enumerate(source.lines(), 1):
        if request := _find_request(line):
            code, _ = strip_comments(line)
            if not _find_request(code):
                yield number, _split(request[1] or ""), bool(code)


def _split(names: str) -> list[str]:
    return names.lower().replace(",", " ").split()


def _unknown(name: str, known: Collection[str]) -> str:
    offer = did_you_mean(name, known) or f"; the rules are {', '.join(RuleName)}"
    return f"there is no rule or hazard {name!r} to ignore{offer}"
