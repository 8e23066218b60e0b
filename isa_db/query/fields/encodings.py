"""How an instruction is encoded, and how long it takes."""

from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of, group, in_modes, is_in, quote
from isa_db.query.fields.behaviour import flag_condition
from isa_db.query.fields.field import Field, Values, ValueType, column, when_equal
from isa_db.query.names import EXTENSIONS, finder_of, names_of
from isa_db.query.scope import Scope
from isa_db.query.tree import Comparison, Operator

_UNENCODED = f"r.mode_set_id IS NULL AND {MAY_BE_REAL}"  # a source with modes knows every encoding that a GPU has
_NO_FORMAT = f"r.format IS NULL AND {_UNENCODED}"
_names = names_of("encoding")


def _encoding(scope: Scope, value: str) -> Condition:
    names = scope.spellings("encoding", value)
    holds = is_in("r.extension", names) if names[0] in EXTENSIONS else _format(scope, names[0])
    return Condition(holds, _NO_FORMAT, "formats")


def _format(scope: Scope, name: str) -> str:
    """On a GPU that lacks the format, those that hold the same instructions there."""
    exact = is_in("r.format", [name])
    select = "SELECT other_format, target_flag FROM format_successor WHERE format = ? AND table_set_id = ? ORDER BY id"
    others = scope.catalog.rows(select, name, scope.catalog.curated.table_set.id)
    if not others:
        return exact
    other_names = " and ".join(other for other, _ in others)
    if not scope.gpus:
        scope.notes.append(f"GPUs without {name} have {other_names} in its place; with --gpu, {name} finds those")
        return exact
    having = f"SELECT mode_id FROM format JOIN mode_set_member USING (mode_set_id) WHERE format.name = {quote(name)}"
    modes = "SELECT 1 FROM mode m JOIN processor g ON g.id = processor_id WHERE m.table_set_id = :id"
    if not scope.rows(f"{modes} AND {scope.modes} AND m.id NOT IN ({having})"):
        return exact
    scope.notes.append(f"on {scope.gpu_names}, the instructions of {name} have the format {other_names}")
    stand_ins = [
        is_in("r.format", [other]) + (f" AND {flag_condition(scope, flag).holds}" if flag else "")
        for other, flag in others
    ]
    return any_of([exact, *stand_ins])


def _form(scope: Scope, comparison: Comparison) -> Condition | None:
    if comparison.operator not in (Operator.EQUAL, Operator.ONLY):
        return None
    is_encoded = _encoding(scope, comparison.value).holds
    holds = _has_form(scope, is_encoded)
    if comparison.operator is Operator.ONLY:
        holds += f"\nAND NOT {_has_form(scope, f'({is_encoded}) IS NOT TRUE')}"
    return Condition(holds, f"r.mnemonic IS NULL OR {_NO_FORMAT}", "forms")


def _has_form(scope: Scope, is_encoded: str) -> str:
    """v_dual_add_f32 counts as a form of v_add_f32."""
    mnemonics = scope.mnemonics_where(f"{scope.on_gpus}\nAND {is_encoded}")
    return f"{_unpaired(scope.mnemonic)} IN " + group(f"SELECT {_unpaired('mnemonic')} FROM {mnemonics}")


def _unpaired(mnemonic: str) -> str:
    return f"replace({mnemonic}, '_dual_', '_')"


def _forms(scope: Scope) -> Values:
    names = f"({scope.mnemonic}, 'v_dual' || substr({scope.mnemonic}, 2))"
    is_same = f"(f.mnemonic IN {names} OR f.second_mnemonic IN {names}) AND +f.table_set_id = r.table_set_id"
    is_here = in_modes(scope.modes, "+f.mode_set_id") if scope.gpus else "1"
    return Values("coalesce(f.extension, f.format)", f"record f WHERE {is_same}\nAND {is_here}")


def _latency(scope: Scope) -> Values:
    models = group(f"SELECT g.sched_model FROM {scope.record_modes()}")
    rows = "latency l WHERE +l.table_set_id = r.table_set_id AND l.sched_class = r.sched_class"
    return Values("l.cycles", f"{rows}\nAND l.sched_model IN {models}", _UNENCODED)


FIELDS = [
    Field(
        "encoding",
        ValueType.NAME,
        "The record's format (VOP2, MUBUF) or extension (SDWA, DPP16, DPP8, DPP, NSA).",
        column("r.format || coalesce('+' || r.extension, '')"),
        when_equal(_encoding),
        is_of_half=True,
        names=_names,
        finder=finder_of("encoding"),
        nouns="encoding, format, extension, encoding format, encoding family, instruction format, microcode format",
        verbs="encode, encoded as",
        sole_field="form",
        stands_alone=True,
    ),
    Field(
        "format",
        ValueType.NAME,
        "Exactly this format.",
        column("r.format", _NO_FORMAT),
        is_of_half=True,
        is_single=True,
        names=lambda catalog: [name for name in _names(catalog) if name not in EXTENSIONS],
    ),
    Field(
        "extension",
        ValueType.NAME,
        "Exactly this extension.",
        column("r.extension", _NO_FORMAT),
        is_of_half=True,
        is_single=True,
        names=lambda _: EXTENSIONS,
    ),
    Field(
        "form",
        ValueType.NAME,
        "A format or extension that some record of the mnemonic has on the GPUs asked for.",
        _forms,
        _form,
        is_of_half=True,
        names=_names,
        finder=finder_of("encoding"),
        nouns="form, variant, version, flavor, flavour, counterpart, equivalent, support, twin",
        verbs="""have, has, with, support, offer, allow, capable, compatible, eligible, be encoded, encodable, promote,
        promotable, available as, exist as, be used with, be used as, be used in, come in, be issued,
        take, accept, shrink, shrunk""",
        sole_field="form",
    ),
    Field(
        "opcode",
        ValueType.NUMBER,
        "The hardware's opcode.",
        column("r.opcode", f"r.opcode IS NULL AND {_UNENCODED}"),
        is_single=True,
        nouns="opcode, op code, opcode number, opc, hardware opcode, opcode value, opcode range",
    ),
    Field(
        "size",
        ValueType.NUMBER,
        "Its bytes, without an optional literal.",
        column("max(r.size, coalesce((SELECT size FROM layout WHERE id = r.layout_id), 0))", "r.size IS NULL"),
        is_single=True,
        nouns="size, length, encoding size, instruction size, encoded size, instruction length, encoding length",
        units=dict.fromkeys(["byte", "byte long", "bytes long", "bytes in size", "byte encoding", "bytes to encode"], 1)
        | dict.fromkeys(
            ["dword", "dword long", "dwords long", "dword instruction", "dword encoding", "dwords to encode"], 4
        ),
        stands_alone=True,
    ),
    Field(
        "latency",
        ValueType.NUMBER,
        "The cycles that LLVM's scheduling model gives it. Not a measurement.",
        _latency,
        nouns="latency, cycle count, cost",
        units={"cycle": 1, "clock": 1, "clock cycle": 1},
    ),
]
