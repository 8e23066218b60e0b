"""Templates, whose parts in braces are filled in from a mnemonic by the rules of data/name_parts."""

import re
from collections import defaultdict
from functools import cache

from isa_db.sources.curated.scope import CuratedRow
from isa_db.tsv import Row, read_table

_PART = re.compile(r"\{(\w+)\}")


class _PartMissingError(Exception):
    pass


def fill(row: CuratedRow, *columns: str) -> CuratedRow | None:
    """The row with those cells filled in, and its parts' keywords added. None if its mnemonic lacks a part."""
    keywords = [row.get("keywords", "")]
    try:
        cells = {column: _filled(row[column], row["mnemonic"], keywords) for column in columns}
    except _PartMissingError:
        return None
    return row | cells | {"keywords": " ".join(filter(None, dict.fromkeys(keywords)))}


def _filled(template: str, mnemonic: str, keywords: list[str]) -> str:
    pieces = _PART.split(template)
    pieces[1::2] = [_part(name, mnemonic, keywords) for name in pieces[1::2]]
    return "".join(pieces)


def _part(name: str, mnemonic: str, keywords: list[str]) -> str:
    """By the first rule whose pattern is in the mnemonic. Its text may use the pattern's groups, and other parts."""
    for pattern, rule in _rules()[name]:
        if found := pattern.search(mnemonic):
            keywords.append(rule["keywords"])
            text = rule["text"]
            return _filled(found.expand(text) if "\\" in text else text, mnemonic, keywords)
    raise _PartMissingError


@cache
def _rules() -> dict[str, list[tuple[re.Pattern[str], Row]]]:
    rules = defaultdict(list)
    for rule in read_table("name_parts"):
        rules[rule["part"]].append((re.compile(rule["pattern"]), rule))
    return dict(rules)
