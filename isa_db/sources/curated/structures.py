"""Descriptors and hardware registers with their fields, from data/structures."""

import re
from collections import defaultdict
from collections.abc import Iterator

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, first_in_each_mode
from isa_db.tsv import Row, read_table

TARGETS = ("amdgpu",)

# Fields are known only on GPUs that some document describes, whatever a rule's own cell covers.
_DOCUMENTED = "GFX6-GFX9 RDNA1 RDNA2 RDNA3 RDNA3.5 RDNA4 CDNA5"
_USUAL_ORIGIN = "AMD's manuals"
_REGISTER_PREFIX = re.compile(r"HW_REG_(WAVE_|SQ_)?")
_SYMBOL_PREFIX = re.compile(r"BUF_(FMT|DATA_FORMAT|NUM_FORMAT)_")
_READING = re.compile(r"(?P<value>n|signed)?(?:\+(?P<addend>\d+))?(?:(?P<sign>[*/])(?P<factor>\d+))? ?(?P<unit>.*)")
# The lists of values that take in a kind of LLVM's symbols.
_SYMBOL_LISTS = {
    "buffer_format": ("buffer_format", "image_format"),
    "data_format": ("data_format", "image_data_format"),
    "number_format": ("number_format", "image_number_format"),
}


def expand(scope: RuleScope) -> Expansion:
    descriptors = scope.named_rules(read_table("structures/descriptors"))
    structures = [row | {"kind": "descriptor", "number": None, "writer": None} for row in descriptors]
    structures += _registers(scope)
    fields = _fields(scope, structures)
    return {"structure": structures, "structure_field": fields, "field_value": _values(scope)}


def _registers(scope: RuleScope) -> Iterator[CuratedRow]:
    symbols = defaultdict(list)
    for symbol in scope.tables.symbols:
        if symbol.kind == "hwreg" and symbol.is_printed:
            symbols[_REGISTER_PREFIX.sub("", symbol.name).lower()].append(symbol)
    for row in scope.named_rules(read_table("structures/registers")):
        for symbol in symbols[row["name"]]:
            if modes := row["modes"].intersection(symbol.modes):
                named = {"other_name": symbol.name, "number": symbol.value, "modes": modes}
                yield row | named | {"kind": "register", "bits": 32, "short_bits": None}


def _fields(scope: RuleScope, structures: list[CuratedRow]) -> list[CuratedRow]:
    documented: dict[str, frozenset[int]] = defaultdict(frozenset)
    for structure in structures:
        documented[structure["name"]] |= structure["modes"] & scope.modes(_DOCUMENTED)
    first: dict[str, Row] = {}
    rows = []
    for rule in read_table("structures/fields"):
        key = f"{rule['structure']}.{rule['name']}"
        first.setdefault(key, rule)
        rows.append(
            {
                **rule,
                **_place(rule["bits"]),
                **_reading(rule["reading"]),
                "key": key,
                "modes": scope.modes(rule["gpus"]) & documented[rule["structure"]],
                "value_list": rule["values"],
                "meaning": rule["meaning"] or first[key]["meaning"],
                "origin": rule["origin"] or first[key]["origin"] or _USUAL_ORIGIN,
            }
        )
    return first_in_each_mode(rows, "key")


def _place(bits: str) -> CuratedRow:
    """The cell is a bit, a range such as 7:4, or two ranges with the higher first."""
    ranges = [[int(end) for end in piece.split(":")] for piece in bits.split()]
    *high, (lsb, width) = [(ends[-1], ends[0] - ends[-1] + 1) for ends in ranges]
    high_lsb, high_width = high[0] if high else (None, None)
    return {"lsb": lsb, "width": width, "high_lsb": high_lsb, "high_width": high_width}


def _reading(cell: str) -> CuratedRow:
    parts = _READING.fullmatch(cell)
    assert parts  # every part is optional
    exponent = int(parts["factor"] or 1).bit_length() - 1
    return {
        "is_signed": parts["value"] == "signed",
        "addend": int(parts["addend"] or 0),
        "exponent": -exponent if parts["sign"] == "/" else exponent,
        "unit": parts["unit"],
    }


def _values(scope: RuleScope) -> list[CuratedRow]:
    symbols = [
        {
            "key": f"{name} {symbol.value}",
            "value_list": name,
            "mask": None,
            "value": symbol.value,
            "meaning": _SYMBOL_PREFIX.sub("", symbol.name),
            "modes": frozenset(symbol.modes),
        }
        for symbol in sorted(scope.tables.symbols, key=lambda symbol: not symbol.is_printed)
        for name in _SYMBOL_LISTS.get(symbol.kind, ())
    ]
    rules = [
        {**rule, "value_list": rule["list"], "modes": modes}
        for rule in read_table("structures/values")
        if (modes := scope.modes(rule["gpus"]))
    ]
    return [*first_in_each_mode(symbols, "key"), *rules]
