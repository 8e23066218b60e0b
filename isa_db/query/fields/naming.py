"""What an instruction is called."""

import re

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of, group, is_in, quote
from isa_db.isa.ptx import records_written_as
from isa_db.isa.ptx_spellings import WrittenPtx, read_ptx, requirement_of
from isa_db.query.fields.field import Field, Values, ValueType, column, when_equal
from isa_db.query.names import is_glob, mnemonics
from isa_db.query.scope import Scope, of_table_set
from isa_db.query.tree import Comparison, Operator


def name_condition(scope: Scope, value: str) -> Condition:
    is_record = f"r.name = {quote(value)}"
    # No GPU has a pseudo, so with a GPU, S_ADD_U32 is the mnemonic as AMD's manuals spell it.
    if _any_record(scope, f"{is_record} AND {MAY_BE_REAL if scope.gpus else 1}"):
        return Condition(is_record)
    if (written := read_ptx(scope.catalog, value)) and written.spellings:
        return _ptx_condition(scope, written)
    if printing := records_written_as(scope.catalog, value):
        return Condition(is_in("r.name", printing))
    pattern = quote(value.lower().replace("[!", "[^"))
    test = f"lower({{}}) GLOB {pattern}" if is_glob(value) else f"{{}} = {pattern} COLLATE NOCASE"

    def matches(*columns: str) -> list[str]:
        return [test.replace("{}", each, 1) for each in columns]

    others = matches("r.name", "r.printed_name") if scope.gpus and not is_glob(value) else matches("r.name")
    (is_alias,) = matches("a.name")
    has_alias = bool(scope.rows(f"SELECT 1 FROM alias a WHERE table_set_id = :id AND {is_alias} LIMIT 1"))
    if has_alias:  # which counts only in the modes that accept it
        alias = "SELECT 1 FROM alias a WHERE a.mnemonic = r.mnemonic AND a.table_set_id = r.table_set_id"
        others.append("EXISTS " + group(f"{alias}\nAND {is_alias} AND {scope.holds_here('a.mode_set_id')}"))
    respelt = f"SELECT record_id FROM match_row WHERE mnemonic = {pattern}"  # v_cmp_eq_f32_e32 has rows of its own
    if _any_record(scope, f"id IN ({respelt}) AND mnemonic != {pattern}"):
        others.append(f"r.id IN ({respelt})")
    of_either_half = any_of([*matches("r.mnemonic", "r.second_mnemonic"), *others])
    is_mnemonic = f"r.mnemonic = {pattern}"
    is_usual = not has_alias and not is_glob(value) and not scope.by_mnemonic and _any_record(scope, is_mnemonic)
    if is_usual and not _any_record(scope, f"{of_either_half} AND ({is_mnemonic}) IS NOT TRUE"):
        return Condition(is_mnemonic)  # which an index finds, where the whole test reads every record
    if not has_alias and not _any_record(scope, of_either_half):
        _report_unknown(scope, value)
    if not scope.by_mnemonic:
        return Condition(of_either_half)
    if is_glob(value):  # a pair's record is named after both halves, and a row stands for one
        others[0] = f"r.second_mnemonic IS NULL AND {others[0]}"
    return Condition(any_of([*matches(scope.mnemonic), *others]))


def _ptx_condition(scope: Scope, written: WrittenPtx) -> Condition:
    """A record may be on a GPU that lacks one of its suffixes."""
    if scope.gpus and not written.is_on([each for gpu in scope.gpus for each in gpu.choice.processors]):
        scope.notes.append(f"{written.text} needs {requirement_of(scope.catalog, written.spellings).text}")
        return Condition("0")
    if not (records := records_written_as(scope.catalog, written.text)):
        scope.notes.append(f"{written.text} is PTX, but no record of LLVM's prints it; see `isadb show {written.text}`")
    return Condition(is_in("r.name", records))


def _any_record(scope: Scope, clause: str) -> bool:
    return _has_record(scope.catalog, clause)


@per_catalog
def _has_record(catalog: Catalog, clause: str) -> bool:
    return bool(
        catalog.rows(f"SELECT 1 FROM record r WHERE +table_set_id = {catalog.table_set.id} AND {clause} LIMIT 1")
    )


def _report_unknown(scope: Scope, value: str) -> None:
    source = scope.table_set.source
    if is_glob(value):
        scope.notes.append(f"no name in {source} matches {value}")
        return
    if written := read_ptx(scope.catalog, value):
        offer = f": {written.why_unknown()}"
    elif _any_record(scope, f"instr(lower(name || ' ' || coalesce(mnemonic, '')), {quote(value.lower())})"):
        offer = f"; for the names that contain it, write '*{value}*'"
    else:
        known = scope.rows("SELECT DISTINCT coalesce(mnemonic, name) FROM record WHERE table_set_id = :id")
        offer = did_you_mean(value, (name for (name,) in known))
    sample = "" if scope.table_set.is_complete else ", which is a sample,"
    raise IsadbError(f"source {source}{sample} has no instruction named {value!r}{offer}")


def find_instruction(catalog: Catalog, word: str) -> str | None:
    """A pattern, a record, a mnemonic, or the start of some mnemonics, such as v_mfma."""

    def exists(table: str, where: str, *values: str) -> bool:
        select = f"SELECT 1 FROM {table} WHERE {where} AND +table_set_id = ? LIMIT 1"
        return bool(catalog.rows(select, *values, catalog.table_set.id))

    lower = word.lower()
    if is_glob(word):
        return None if re.fullmatch(r"\w+\[\d+:\d+\]", word) else word
    if ("_" in word and exists("record", "name = ?", word)) or records_written_as(catalog, word):
        return word
    if (written := read_ptx(catalog, word)) and (written.spellings or "." in word):
        return word
    if (
        exists("record", "(mnemonic = ?1 OR second_mnemonic = ?1)", lower)
        or exists("record", "mnemonic = ? AND printed_name = ?", lower.rpartition("_")[0], lower)
        or exists("alias", "name = ?", lower)
        or exists("match_row", "mnemonic = ?", lower)
    ):
        return lower
    if "_" not in word:
        return None
    if exists("record", "mnemonic BETWEEN ?1 AND ?1 || '~'", lower):
        return f"{lower}*"
    return word if exists("record", "name = ? COLLATE NOCASE", word) else None


def _mnemonic_like(scope: Scope, comparison: Comparison) -> Condition | None:
    is_pattern = comparison.operator is Operator.EQUAL and is_glob(comparison.value)
    return Condition(f"{scope.mnemonic} GLOB {quote(comparison.value.lower())}") if is_pattern else None


def _syntax(scope: Scope) -> Values:
    return Values(
        f"(SELECT syntax FROM instructions_all_releases WHERE name = r.name AND {of_table_set(scope.catalog)})"
    )


FIELDS = [
    Field(
        "name",
        ValueType.NAME,
        "A glob over mnemonics, aliases and record names, or PTX as it is written. As a column, the record's name.",
        column("r.name"),
        when_equal(name_condition),
        is_of_half=True,
        names=mnemonics,
        finder=find_instruction,
        stands_alone=True,
    ),
    Field(
        "mnemonic",
        ValueType.NAME,
        "Exactly this mnemonic, which has no suffix such as _e32, or a glob over mnemonics alone.",
        lambda scope: Values(scope.mnemonic),
        _mnemonic_like,
        is_of_half=True,
        is_single=True,
        names=mnemonics,
    ),
    Field(
        "syntax",
        ValueType.TEXT,
        "The printed name and the operands' roles.",
        _syntax,
        nouns="syntax, assembly syntax, signature",
    ),
]
