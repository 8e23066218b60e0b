"""Arrays in C and its kin, as `xxd -i` writes them and drivers hold them."""

import re

from isa_db.errors import IsadbError, warn
from isa_db.listing.dumps.numbers import excerpt

_find_comments = re.compile(r"/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*", re.DOTALL).sub
_find_arrays = re.compile(
    r"^[ \t]*+(?P<declaration>[A-Za-z_][^={}\n]*+)(?:=\s*+&?[{\[]|\s*+\{)(?P<body>\s*+[\d#][^\]}]*+)(?P<end>[\]}]?)",
    re.MULTILINE,
).finditer
_match_condition = re.compile(r"#\s*(?:if(?:n?def)?|elif|else|include)\b").match
_CONDITION = "#if"
_find_elements = re.compile(r"[^\s,]+").finditer
_SIZES = {
    r"char|byte|[a-z_]*8(?:_t)?": 1,
    r"short|word|[a-z_]*16(?:_t)?": 2,
    r"long long|qword|[a-z_]*64(?:_t)?": 8,
    r"int|unsigned|uint|dword|[a-z_]*32(?:_t)?": 4,
}


def read_arrays(text: str, name: str) -> bytes | None:
    """None if the text declares no array."""
    code = _find_comments(_blank, text)
    arrays = [_read_array(array, name) for array in _find_arrays(code)]
    if len(arrays) > 1:
        warn(f"{name} holds {len(arrays)} arrays, which are read as one")
    return b"".join(arrays) if arrays else None


def _blank(comment: re.Match[str]) -> str:
    """What replaces a comment. A preprocessor condition leaves a mark, since it can decide an array's elements."""
    if _match_condition(comment[0]):
        return f" {_CONDITION} "
    return "\n" * comment[0].count("\n") or " "


def _read_array(array: re.Match[str], name: str) -> bytes:
    def refusal(position: int, cause: str) -> IsadbError:
        line = array.string.count("\n", 0, position) + 1
        return IsadbError(f"{name}:{line}: {cause}")

    if not array["end"]:
        raise refusal(array.start(), "the array has no end")
    size, values = _element_size(array["declaration"]), []
    for element in _find_elements(array.string, *array.span("body")):
        if element[0] == _CONDITION:
            raise refusal(element.start(), "the array needs the C preprocessor; run that first, as in `cpp -P FILE`")
        try:
            values.append(int(element[0].rstrip("uUlL"), 0))
        except ValueError:
            raise refusal(element.start(), f"{excerpt(element[0])} is not a hex or decimal number") from None
        if values[-1] >> (8 * (size or 4)):
            raise refusal(element.start(), f"{excerpt(element[0])} does not fit in {8 * (size or 4)} bits")
    size = size or (1 if max(values) < 256 else 4)
    return b"".join(value.to_bytes(size, "little") for value in values)


def _element_size(declaration: str) -> int | None:
    """None where it names no type."""
    without_name = re.sub(r"\b\w++\s*+(?=\[|:[^:]|$)", "", declaration).lower()
    return next((size for types, size in _SIZES.items() if re.search(rf"\b(?:{types})\b", without_name)), None)
