"""The ranked search of the summaries."""

import re
from itertools import pairwise

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import Condition, is_in, quote
from isa_db.isa.kinds import AccessKind, Memory, all_kinds
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.fields.subjects import curated_values
from isa_db.query.scope import Scope

_STOP_WORDS = {"a", "an", "the", "for", "with", "from", "to", "of", "in", "on", "is", "that", "values"}
_WEIGHTS = "2, 1, 4"  # of a summary's mnemonic, text and keywords
# Each is more than any score for the words alone.
_NEIGHBOURS_WORTH = 100
_OPERATION_WORTH = 100
_NO_ACCESS_WORTH = 50
_MEMORY_WORD = re.compile("|".join([*AccessKind, *Memory, "memory", "texture"]), re.IGNORECASE)


def _terms(text: str) -> list[str]:
    """As FTS5 takes them. A width, such as 64-bit, is one term."""
    if not (words := re.findall(r"\d+[- ]bits?\b|[^\W_]+", text)):
        raise IsadbError(f"a search by meaning needs some words, not {text!r}")
    return [f'"{word}"' for word in [word for word in words if word.lower() not in _STOP_WORDS] or words]


def _search(text: str, column: str = "") -> str:
    terms = " ".join(_terms(text))
    return f"summary_search_all_releases({quote(f'{column}: ({terms})' if column else terms)})"


def count_summaries_about(catalog: Catalog, text: str, column: str = "") -> int:
    """With a column, such as keywords, only that is searched."""
    if not any(map(str.isalnum, text)):
        return 0
    select = f"SELECT count(*) FROM {_search(text, column)} found JOIN summary y ON y.id = found.rowid"
    select += " WHERE +table_set_id = ?"
    return int(catalog.column(select, catalog.curated.table_set.id)[0])


def _matching(scope: Scope, text: str, score: str = "0") -> Values:
    found = f"SELECT rowid AS id, {score} AS score FROM {_search(text)} LIMIT -1"
    return curated_values(f"({found}) found JOIN summary", "found.score", "y.id = found.id")(scope)


def _about(scope: Scope, text: str) -> Condition:
    scope.notes.append(f'"{text}" is a ranked text search of the summaries, best first, and no exact filter')
    mnemonics = f"SELECT mnemonic FROM summary WHERE id IN (SELECT rowid FROM {_search(text)})"
    unemitted = "SELECT name FROM ptx_instruction WHERE table_set_id = :id AND NOT has_llvm_record"
    if names := [name for (name,) in scope.rows(f"{unemitted} AND name IN ({mnemonics})")]:
        scope.notes.append(f"these match too, but have no record of LLVM's; `isadb show` has them: {', '.join(names)}")
    return Condition(f"{scope.mnemonic} IN ({mnemonics})\nAND {_matching(scope, text).exists('1')}")


def rank(scope: Scope, text: str) -> str:
    """SQL that is lowest for the best match.

    Words that stand side by side, in either order, count for much, as does a word that names the operation.
    The many loads, stores and atomics come later, unless a word speaks of memory.
    """
    near = (f"summary_search_all_releases({quote(f'NEAR({one} {other}, 0)')})" for one, other in pairwise(_terms(text)))
    bonuses = [f"{_NEIGHBOURS_WORTH} * (rowid IN (SELECT rowid FROM {each}))" for each in near]
    if kinds := [kind for kind in all_kinds(scope.catalog) if re.search(rf"\b{kind}", text.lower())]:
        bonuses.append(
            f"{_OPERATION_WORTH} * (mnemonic IN (SELECT mnemonic FROM kind_member WHERE {is_in('kind', kinds)}))"
        )
    if not _MEMORY_WORD.search(text):
        bonuses.append(f"{_NO_ACCESS_WORTH} * (mnemonic NOT IN (SELECT mnemonic FROM memory_access))")
    score = " - ".join([f"bm25(summary_search_all_releases, {_WEIGHTS})", *bonuses])
    return f"(SELECT min(found.score) FROM {_matching(scope, text, score).rows})"


FIELDS = [
    Field(
        "about",
        ValueType.NAME,
        "Words that its summary or keywords all have, in any inflection. The rows come best first.",
        test=when_equal(_about),
        is_of_half=True,
    )
]
