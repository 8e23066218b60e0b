"""The spellings of data/ptx/candidates.tsv, each with statements that ptxas can judge."""

import re
from collections.abc import Iterator
from fnmatch import filter as matching
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from isa_db.sources.curated.scope import expand_braces
from isa_db.sources.ptx.patterns import Group, Pattern, is_type, spelling_of
from isa_db.tsv import Row, read_table

_OPERAND = re.compile(r"(?P<name>[^:@?]+)(?::(?P<kind>[^@?]+))?(?:@(?P<suffix>.+)|(?P<is_optional>\?))?")
_LENGTHS = (1, 2, 3, 4, 8, 16, 32, 64, 128)
_WARP, _WARPGROUP = 32, 128


class Candidate(NamedTuple):
    opcode: str
    pattern: Pattern  # Its groups hold spellings that are alike. The statements use the first of each.
    operands: str  # by their names
    statements: list[str]  # It is valid where one of them is.


def candidates_of(rule: Row) -> Iterator[Candidate]:
    places = [_choices(text) for text in rule["suffixes"].split()]
    operands = [found for text in rule["operands"].split() if (found := _OPERAND.fullmatch(text))]
    for opcode in (each for text in rule["opcodes"].split() for each in expand_braces(text)):
        for pattern in product(*places):
            spelling = spelling_of(opcode, (group[0] for group in pattern))
            words = spelling.split(".")
            given = [each for each in operands if not each["suffix"] or _has_suffix(words, each["suffix"])]
            for is_given in product(*((False, True) if each["is_optional"] else (True,) for each in given)):
                chosen = [each for each, is_there in zip(given, is_given, strict=True) if is_there]
                texts = product(*(_texts(each["name"], each["kind"], words) for each in chosen))
                names = ", ".join(each["name"].replace(",", ", ") for each in chosen)
                yield Candidate(opcode, pattern, names, [f"{spelling} {', '.join(each)};" for each in texts])


def _has_suffix(words: list[str], globs: str) -> bool:
    return any(matching(words, glob) for glob in expand_braces(globs))


def _choices(text: str) -> list[Group]:
    listed = [tuple(expand_braces(each)) for each in _with_lists(text.removesuffix("?"))]
    return [("",), *listed] if text.endswith("?") else listed


def _with_lists(text: str) -> Iterator[str]:
    lists = {row["name"]: row["choices"] for row in read_table("ptx/choices")}
    for choice in text.split("|"):
        if named := re.search(r"<(\w+)>", choice):
            for member in lists[named[1]].split("|"):
                yield from _with_lists(choice.replace(named[0], member, 1))
        else:
            yield choice


def _texts(name: str, kind: str | None, words: list[str]) -> list[str]:
    """What to try for an operand."""
    if kind is None and name.startswith("["):
        return ["[B64]"]
    if kind and kind.startswith("="):
        return re.findall(r"\[.*?\]|[^,]+", kind[1:])
    if kind and kind[0].isdigit():
        bits, is_vector, length = kind.partition("x")
        lengths = _LENGTHS if length == "*" else [int(length or 1)]
        return [_vector(int(bits), each) for each in lengths] if is_vector else [f"B{bits}"]
    if kind == "tensor":
        return [f"[B64, {_vector(32, length)}]" for length in range(1, 6)]
    if kind == "image":
        return [f"[B64, {_vector(32, 1 if '1d' in words else 2 if {'2d', 'a1d'}.intersection(words) else 4)}]"]
    types = list(filter(is_type, words))
    if kind in ("A", "B", "C", "D"):
        return [_fragment(kind, types, words)]
    bits_of_type = _bits(types[{"second": 1, "third": 2}.get(kind or "", 0)]) * (2 if kind == "double" else 1)
    vectors = [int(word[1]) for word in words if word in ("v2", "v4", "v8")]
    return [_vector(bits_of_type, vectors[0]) if vectors else f"B{bits_of_type}"]


def _vector(bits: int, length: int) -> str:
    return "{" + ", ".join([f"B{bits}"] * length) + "}"


@cache
def _bits(type_: str) -> int:
    if type_ == "pred":
        return 1
    element, _, count = type_.partition("x")
    bits = 4 if element == "e2m1" else 8 if re.match(r"u?e|s2f", element) else int(element.lstrip("bsuft"))
    return bits * int(count or 1)


def _fragment(matrix: str, types: list[str], words: list[str]) -> str:
    """A thread's share of a matrix."""
    m, n, k = next(map(int, shape.groups()) for word in words if (shape := re.fullmatch(r"m(\d+)n(\d+)k(\d+)", word)))
    if len(types) == 2:  # wmma.mma leaves out the type of A and B where that is f16.
        types = [types[0], "f16", "f16", types[1]]
    type_ = types[min("DABC".index(matrix), len(types) - 1)]
    bits = max(_bits(type_), 8) if matching(words, "kind::*f8f6f4") else _bits(type_)
    if words[0] == "wmma" and type_ == "f16" and matrix in "AB":
        return _vector(32, 8)
    is_half_stored = matrix == "A" and bool(matching(words, "sp*"))
    elements = prod({"A": (m, k), "B": (k, n)}.get(matrix, (m, n))) // (2 if is_half_stored else 1)
    is_quartered = (m, n, k) == (8, 8, 4) and type_ != "f64"  # Each quarter of the warp has a product of its own.
    threads = _WARPGROUP if words[0] == "wgmma" else _WARP // 4 if is_quartered else _WARP
    register = max(bits, 32)
    return _vector(register, max(elements * bits // threads // register, 1))
