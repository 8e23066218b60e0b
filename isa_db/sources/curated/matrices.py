"""The shapes, cycles and layouts of matrix instructions, from data/matrices."""

import re
from collections import defaultdict
from collections.abc import Iterator

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, first_in_each_mode
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

COPY = "copy"  # a bit of the lane number that repeats the matrix
_SPARSE_GROUP = 4  # of so many neighbours in a row of a sparse matrix, two are stored
REGISTER_BITS = 32
_INDEX = {"matrix": "index", "type": "index", "width": 4, "stride": 4}  # two positions in a group
_NAME = re.compile(
    r"v_(?P<family>[a-z]+)_(?:scale\d*_)?(?P<d>[a-z]+\d+)(?P<c>f32)?_(?P<m>\d+)x(?P<n>\d+)x(?P<k>\d+)"
    r"_?(?:\d+b_)?(?P<a>[a-z][a-z\d]+)(?:_(?P<b>[a-z][a-z\d]+))?(?:_1k)?"
)


def expand(scope: RuleScope) -> Expansion:
    instructions = [row | _shape(row["mnemonic"]) for row in scope.first_rules(read_table("matrices/cycles"))]
    rules = defaultdict(list)
    for rule in scope.every_rule(read_table("matrices/layouts")):
        rules[rule["mnemonic"]].append(rule)
    layouts = [row for each in instructions for row in _layouts(scope, each, rules[each["mnemonic"]])]
    return {"matrix_instruction": instructions, "matrix_layout": layouts}


def _shape(mnemonic: str) -> CuratedRow:
    """What the name says."""
    name = _NAME.fullmatch(mnemonic)
    if not name:
        raise ValueError(f"data/matrices/cycles.tsv covers {mnemonic}, whose name gives no shape")
    types = {row["spelling"]: row["types"] for row in read_table("matrices/types")}
    return {
        "family": name["family"].upper(),
        **{size: int(name[size]) for size in "mnk"},
        "is_sparse": name["family"].startswith("s"),
        "a_type": types[name["a"]],
        "b_type": types[name["b"] or name["a"]],
        "c_type": types[name["c"] or name["d"]],
        "d_type": types[name["d"]],
    }


def _layouts(scope: RuleScope, instruction: CuratedRow, rules: list[CuratedRow]) -> Iterator[CuratedRow]:
    for matrix, type_name, width in _operands(instruction):
        fitting = [
            rule | {"wave": wave, "modes": instruction["modes"] & rule["modes"] & scope.modes(f"wave{wave}")}
            for rule in rules
            if matrix in rule["matrices"] and (not rule["widths"] or str(width) in rule["widths"].split())
            for wave in (32, 64)
        ]
        own_index = next((rule for rule in rules if rule["matrices"] == "index"), None)
        for rule in first_in_each_mode(fitting, "mnemonic"):
            yield _row(instruction, matrix, type_name, width, rule)
            if instruction["is_sparse"] and matrix == "A":
                placed = rule | {cell: own_index[cell] for cell in ("run", "lanes")} if own_index else rule
                yield _row(instruction, matrix, type_name, width, placed) | _INDEX


def _operands(instruction: CuratedRow) -> Iterator[tuple[str, str, int]]:
    """Each matrix with each type that it may have, and that type's width."""
    widths = {row["types"]: row["widths"] for row in read_table("matrices/types")}
    for matrix in "ABCD":
        types = instruction[f"{matrix.lower()}_type"]
        for type_name, width in zip(types.split(), widths[types].split(), strict=True):
            yield matrix, type_name, int(width)


def _row(instruction: CuratedRow, matrix: str, type_name: str, width: int, rule: CuratedRow) -> CuratedRow:
    """A sparse matrix has a place for each group."""
    width *= 2 if instruction["is_sparse"] and matrix == "A" else 1
    stride = int(rule["stride"] or width)
    lane_bits, slot_bits = map(tuple, _deal(instruction, matrix, stride, rule)) if rule["run"] else (None, None)
    row = rule | {"lane_bits": lane_bits, "slot_bits": slot_bits}
    return row | {"matrix": matrix, "type": type_name, "width": width, "stride": stride}


def _deal(instruction: CuratedRow, matrix: str, stride: int, rule: CuratedRow) -> tuple[list[str], list[str]]:
    """Deals the bits of an element's coordinates out to its lane number and to its slot within the lane."""
    m, n, k, blocks = (int(instruction[size]) for size in ("m", "n", "k", "blocks"))
    wave = rule["wave"]
    along, across = {
        "A": (_bits("column", k), _bits("row", m)),
        "B": (_bits("row", k), _bits("column", n)),
    }.get(matrix, (_bits("row", m), _bits("column", n)))
    run = k * m * blocks // wave if rule["run"] == "share" else int(rule["run"])
    left = {"along": along[_log2(run) :], "across": across, "block": _bits("block", blocks)}
    group = _SPARSE_GROUP if instruction["is_sparse"] and matrix == "A" else 1
    slots = along[_log2(group) : _log2(run)]

    lanes: list[str] = []
    terms = rule["lanes"].split()
    for name, _, limit in (term.partition(":") for term in terms):
        room = _log2(int(limit)) if limit else _log2(wave) - len(lanes)
        if name in left:
            lanes += left[name][:room]
            del left[name][:room]
    slots += [bit for bits in left.values() for bit in bits]

    spare = _log2(wave) - len(lanes)
    if "copies" in terms:
        lanes += [COPY] * spare
    elif "upper" in terms and spare and (stride << len(slots)) > REGISTER_BITS:
        lanes.append(slots.pop())
    return lanes, slots


def _bits(coordinate: str, size: int) -> list[str]:
    return [f"{coordinate}.{bit}" for bit in range(_log2(size))]


def _log2(size: int) -> int:
    return size.bit_length() - 1
