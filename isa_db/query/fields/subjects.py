"""The facts beyond LLVM's tables, which every source takes from the bundled one."""

import re
from collections.abc import Callable
from functools import cache

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.scope import Scope
from isa_db.query.tree import Comparison, Operator

_OF_RECORD = "(y.record_id IS NULL OR (SELECT name FROM record WHERE id = y.record_id) = r.name)"
# As the record is written without a modifier such as gds.
_IS_RAISED = (
    "(y.only_if = iif(r.num_defs, 'result', '!result') OR y.only_if NOT GLOB '*result' AND y.only_if NOT GLOB '[a-z]*')"
)
_SHAPE = "y.m || 'x' || y.n || 'x' || y.k"
_SHAPE_TEXT = re.compile(r"\d+(x\d+){1,2}", re.IGNORECASE | re.ASCII)
SPEAKS_OF_ACCESS = "load*,stor*,atomic*," + ",".join(
    f"{memory} {verb}*" for memory in ("lds", "ds", "global", "buffer", "flat", "memory") for verb in ("read", "writ")
)
# The types that each word stands for, as globs over the names of both targets.
_TYPE_FAMILIES = {
    "float": ("[fe]*", "[btx]f*", "ue*"),
    "integer": ("[isu][0-9]*",),
    "signed": ("[is][0-9]*",),
    "unsigned": ("u[0-9]*",),
}


def curated_values(table: str, value: str, where: str = "", *, of_absent: bool = False) -> Callable[[Scope], Values]:
    """For `Field.values`, from a table `y` with a mnemonic and a set of modes. `of_absent`: where GPUs lack it."""

    def values(scope: Scope) -> Values:
        is_own = f"y.mnemonic = {scope.mnemonic} AND {scope.own('y', scope.catalog.curated)}"
        clauses = [is_own, where, "" if of_absent else scope.holds_as_curated("y.mode_set_id")]
        return Values(value, f"{table} y WHERE " + "\nAND ".join(filter(None, clauses)))

    return values


@cache
def _names(table: str, column: str) -> Callable[[Catalog], tuple[str, ...]]:
    select = f"SELECT DISTINCT {column} FROM {table} WHERE table_set_id = ?"
    return lambda catalog: catalog.column(select, catalog.curated.table_set.id)


def _type_names(catalog: Catalog) -> list[str]:
    return [*_names("data_type", "type")(catalog), *_TYPE_FAMILIES]


def _type_field(name: str, side: str, help: str, nouns: str, verbs: str) -> Field:
    values = curated_values("data_type", "y.type", f"{side} AND {_OF_RECORD}" if side else _OF_RECORD)

    def of_family(scope: Scope, comparison: Comparison) -> Condition | None:
        globs = _TYPE_FAMILIES.get(comparison.value.lower()) if comparison.operator is Operator.EQUAL else None
        return Condition(values(scope).exists(any_of(f"y.type GLOB '{each}'" for each in globs))) if globs else None

    return Field(
        name,
        ValueType.NAME,
        help,
        values,
        of_family,
        is_of_half=True,
        names=_type_names,
        nouns=nouns,
        verbs=verbs,
        sole_field=name,
        synonyms_of="type",
    )


def _matrix_field(name: str, value: str, help: str, nouns: str, unit: str = "") -> Field:
    units = {unit: 1} if unit else {}
    values = curated_values("matrix_instruction", value)
    return Field(name, ValueType.NUMBER, help, values, is_of_half=True, is_single=True, nouns=nouns, units=units)


def _shape(scope: Scope, text: str) -> Condition:
    if not _SHAPE_TEXT.fullmatch(text):
        raise IsadbError(f"a shape is such as 16x16x32 or 16x16, not {text!r}")
    shapes = curated_values("matrix_instruction", _SHAPE)(scope)
    return Condition(shapes.exists(f"{_SHAPE} || 'x' GLOB '{text.lower()}x*'"))


def _hazards(value: str) -> Callable[[Scope], Values]:
    """Of the rules `z` in which some form of the mnemonic is the first or the second instruction."""

    def values(scope: Scope) -> Values:
        takes_part = "z.table_set_id = y.table_set_id AND y.kind IN (z.first, z.second)"
        rows = curated_values("hazard z, hazard_member", value, takes_part)(scope).rows
        return Values(value, f"{rows}\nAND {scope.holds_as_curated('z.mode_set_id')}")

    return values


def _ptx(column: str) -> Callable[[Scope], Values]:
    def values(scope: Scope) -> Values:
        value = f"(SELECT {column} FROM ptx_requirement WHERE record_id = r.id)"
        return Values(value, unknown=f"r.id NOT IN (SELECT record_id FROM ptx_requirement) AND {MAY_BE_REAL}")

    return values


FIELDS = [
    Field(
        "summary",
        ValueType.TEXT,
        "One sentence on what it does.",
        curated_values("summary", "y.text"),
        is_of_half=True,
        nouns="summary, description",
        is_optional=True,
    ),
    _type_field(
        "type",
        "",
        "A type of the data that it takes or gives: f16, bf16, fp8, i8; or float, integer, signed or unsigned.",
        "type, data type, datatype, data, value, element, element type, operand, number, precision, math, arithmetic",
        "operate, work, handle, process, act, compute",
    )._replace(stands_alone=True),
    _type_field(
        "input_type",
        "y.is_input",
        "A type of the data that it takes, an accumulator aside.",
        "input, source, input type, source type, src",
        "from, read, consume",
    ),
    _type_field(
        "result_type",
        "y.is_result",
        "A type of the data that it gives.",
        "result, output, destination, result type, output type, destination type, accumulator, accumulation, dst",
        "to, into, produce, return, output, write, yield, accumulate",
    ),
    Field(
        "data_bits",
        ValueType.NUMBER,
        "The width of one of its data types: 64 for f64 and b64.",
        curated_values("data_type", "CAST(ltrim(y.type, 'bfipsutx') AS INTEGER)", _OF_RECORD),
        is_of_half=True,
        units={"bit": 1, "bit data": 1, "bits of data": 1, "dword": 32},
        beside=SPEAKS_OF_ACCESS,
        remark='bits are read as the width of the data; for the length of the encoding, write as in "8-byte"',
    ),
    Field(
        "shape",
        ValueType.NAME,
        "Of a matrix instruction, MxNxK: 16x16x32. A test may leave out K.",
        curated_values("matrix_instruction", _SHAPE),
        when_equal(_shape),
        is_single=True,
        names=_names("matrix_instruction y", _SHAPE),
        finder=lambda _, word: word.lower() if _SHAPE_TEXT.fullmatch(word) else None,
        nouns="shape, matrix shape, tile, tile size, tile shape, dimension",
        stands_alone=True,
    ),
    *(
        _matrix_field(size, f"y.{size}", f"Of a matrix instruction, the {meaning}.", f"{size}, {size} dimension")
        for size, meaning in {"m": "rows of A", "n": "columns of B", "k": "columns of A and rows of B"}.items()
    ),
    _matrix_field("blocks", "y.blocks", "How many matrix products it computes at once.", "block count", "block"),
    _matrix_field(
        "cycles", "y.cycles", "How long a matrix instruction keeps the matrix unit busy.", "cycle count", "cycle"
    )._replace(beside="*mfma*,*wmma*,*swmmac*,matrix"),
    Field(
        "sparse",
        ValueType.YES_NO,
        "It is a matrix instruction with a sparse A.",
        curated_values("matrix_instruction", "y.is_sparse"),
        adjectives="sparse",
    ),
    Field(
        "formula",
        ValueType.TEXT,
        "What it computes, in the notation that `isadb eval` runs.",
        curated_values("formula", "y.text"),
        is_of_half=True,
        nouns="formula, pseudocode, semantics",
        is_optional=True,
    ),
    Field(
        "no_formula",
        ValueType.TEXT,
        "Why it has no formula.",
        curated_values("formula_gap", "y.reason"),
        is_of_half=True,
        is_optional=True,
    ),
    Field(
        "approximation",
        ValueType.TEXT,
        "How far the hardware may be from the formula.",
        curated_values("formula", "y.approximation"),
        is_of_half=True,
        nouns="approximation, accuracy, error bound",
        is_optional=True,
    ),
    Field(
        "counter",
        ValueType.NAME,
        "A wait counter that it raises: vmcnt, lgkmcnt, loadcnt.",
        curated_values("raised_counter", "y.counter", _IS_RAISED),
        is_of_half=True,
        names=_names("wait_counter", "name"),
        nouns="counter, wait counter, waitcnt counter",
        verbs="""raise, increment, decrement, increase, bump, count against, count toward, count towards, counted,
        track, affect""",
        stands_alone=True,
        is_optional=True,
    ),
    Field(
        "waits_for",
        ValueType.NAME,
        "A wait counter that it waits for.",
        curated_values("counter_wait", "y.counter"),
        is_of_half=True,
        names=_names("wait_counter", "name"),
        verbs="wait",
        remark='these do the waiting; for the instructions that are waited for, ask as in "what raises vmcnt"',
    ),
    Field(
        "hazard",
        ValueType.NAME,
        "A rule that keeps some form of it apart from another instruction: vgpr-dpp.",
        _hazards("z.name"),
        is_of_half=True,
        names=_names("hazard", "name"),
        nouns="hazard, hazard rule",
        is_optional=True,
    ),
    Field(
        "wait_states",
        ValueType.NUMBER,
        "The wait states that one of its hazards asks for.",
        _hazards("z.wait_states"),
        is_of_half=True,
        nouns="wait state",
        units={"wait state": 1},
        is_optional=True,
    ),
    Field(
        "min_sm",
        ValueType.NUMBER,
        "For NVPTX, the least target that has it: 80 for sm_80.",
        _ptx("min_sm"),
        is_single=True,
        finder=lambda _, word: word[3:] if re.fullmatch(r"sm_\d+", word) else None,
        nouns="sm, min sm, min_sm, minimum sm, least sm, lowest sm, sm version, minimum target, minimum sm version",
        verbs="need, require",
    ),
    Field(
        "min_ptx",
        ValueType.VERSION,
        "For NVPTX, the least version of PTX that has it: 7.0.",
        _ptx("min_ptx"),
        is_single=True,
        nouns="""ptx, ptx version, ptx isa, ptx isa version, min ptx, min_ptx, minimum ptx, minimum ptx version,
        least ptx version, introduced in ptx, new in ptx, added in ptx""",
    ),
    Field(
        "trap",
        ValueType.TEXT,
        "What its text does not tell, and breaks programs.",
        curated_values("trap", "y.text"),
        is_of_half=True,
        nouns="trap, known trap, pitfall, gotcha, caveat, quirk, known pitfall",
        is_optional=True,
    ),
    Field(
        "replacement",
        ValueType.TEXT,
        "What to write instead, on some GPU that lacks it.",
        curated_values("replacement", "y.instead", of_absent=True),
        is_of_half=True,
        nouns="replacement, substitute, workaround",
        is_optional=True,
    ),
]
