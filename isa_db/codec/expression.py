"""Integer expressions as LLVM's assembler reads them: GNU precedence, 64 bits, wrapping around."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from isa_db.codec.constants import double_bits
from isa_db.errors import EncodeError, did_you_mean

MAX_NESTING = 64
"""How deep parentheses, calls and unary operators may nest."""

NAME = r"(?:[A-Za-z_]|\.(?![0-9]+(?![\w.$?])|[0-9]+[eE])|\$(?=[\w.$]))[A-Za-z0-9_.$?]*"
"""The pattern of a symbol's name without quotes. A lone `.` is the current address."""


class StackOperation(NamedTuple):
    """One step of a stack machine: it pops `value` arguments (a leaf pops none) and pushes a result."""

    kind: str  # the leaves "number", "float" and "symbol"; "specifier" and "operator"
    text: str  # a name or an operator as written
    value: int  # a number's value, a float's bits, or the count of arguments
    column: int


Expression = tuple[StackOperation, ...]
"""Steps in postfix order, so that evaluating a long expression needs no recursion."""

_PRECEDENCE = {
    symbol: level
    for level, symbols in enumerate(("||", "&&", "== != <> < <= > >=", "+ -", "| ! ^ &", "* / % << >>"), 1)
    for symbol in symbols.split()
}
_SPECIFIERS = "abs32@hi abs32@lo abs64 gotpcrel gotpcrel32@hi gotpcrel32@lo rel32@hi rel32@lo rel64"
_CLOSERS = {"(": ")", "[": "]"}
_CHARACTER_ESCAPES = {"t": "\t", "n": "\n", "b": "\b", "f": "\f", "r": "\r"}
_MASK = (1 << 64) - 1

_match_operator = re.compile(r"[ \t]*(\|\||&&|[=!<>]=|<>|<<|>>|[-+|!^&*/%<>])").match
_match_specifier = re.compile(r"[ \t]*@([\w@]*)").match
_match_blanks = re.compile(r"[ \t]*").match
_match_term = re.compile(
    rf"""[ \t]*(?:
        (?P<float>0[xX](?:[0-9a-fA-F]++\.?[0-9a-fA-F]*+|\.[0-9a-fA-F]+)[pP][-+]?[0-9]+
            |(?:(?:0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+|[1-9][0-9]*(?=[eE]))(?:[eE][-+]?[0-9]*)?(?![\w.$?]))
        |(?P<label>[0-9]+[bf])(?!\w)
        |(?P<number>[0-9][\w.]*)
        |(?P<name>{NAME})
        |(?P<quoted>"(?:[^"\\]|\\.)+")
        |(?P<character>'(?:\\.|[^\\])')
        |(?P<sign>[-+~!])
        |(?P<open>[(\[])
    )""",
    re.VERBOSE | re.ASCII,
).match
_match_integer = re.compile(r"(?:0x([0-9a-f]+)|0b([01]+)|(0[0-7]*)|([1-9][0-9]*))u?l{0,2}", re.IGNORECASE).fullmatch


def _quotient(left: int, right: int) -> int:
    """Division that rounds towards zero, as C's does."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv, "!": operator.not_}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda left, right: bool(left or right),
    "&&": lambda left, right: bool(left and right),
    # A true comparison is all ones.
    "==": lambda left, right: -(left == right),
    "!=": lambda left, right: -(left != right),
    "<>": lambda left, right: -(left != right),
    "<": lambda left, right: -(left < right),
    "<=": lambda left, right: -(left <= right),
    ">": lambda left, right: -(left > right),
    ">=": lambda left, right: -(left >= right),
    "+": operator.add,
    "-": operator.sub,
    "|": operator.or_,
    "!": lambda left, right: left | ~right,
    "^": operator.xor,
    "&": operator.and_,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - _quotient(left, right) * right,
    "<<": lambda left, right: left << (right & 63),
    ">>": lambda left, right: (left & _MASK) >> (right & 63),
}
# Each function's count of arguments (None for any) and its meaning. Those without one describe a kernel's
# resources on some GPU: compilers write them into kernel descriptors, never into code.
_FUNCTIONS: dict[str, tuple[int | None, Callable[[int, int], int] | None]] = {
    "max": (None, max),
    "or": (None, operator.or_),
    "alignto": (2, lambda value, step: -(-(value & _MASK) // (step & _MASK)) * step),
    "extrasgprs": (3, None),
    "totalnumvgprs": (2, None),
    "instprefsize": (1, None),
    "occupancy": (7, None),
}


def parse_expression(text: str, start: int = 0, *, primary_only: bool = False) -> tuple[Expression, int]:
    """Read from `start` up to the first thing that cannot continue the expression; give it and where it ends.

    With `primary_only`, read one term with its unary operators, as between the bars of `|-1|`.
    """
    steps: list[StackOperation] = []
    end = _read_term(text, start, steps, 0) if primary_only else _read_operations(text, start, steps, 0)
    return tuple(steps), end


def evaluate(expression: Expression, symbols: Mapping[str, int]) -> int | None:
    """The signed 64-bit value, or None if it needs a symbol that is not in `symbols` or has a specifier.

    Dividing by zero raises EncodeError.
    """
    stack: list[int] = []
    for step in expression:
        kind = step.kind
        if kind == "symbol":
            value = symbols.get(step.text)
        elif kind == "operator":
            value = apply_operator(step, stack[-step.value :])
            del stack[-step.value :]
        else:
            value = None if kind == "specifier" else step.value
        if value is None:
            return None
        stack.append(value)
    return _signed(stack[0])


def symbol_names(expression: Expression) -> list[str]:
    """The symbols that an expression names, in the order written, each once."""
    return list(dict.fromkeys(step.text for step in expression if step.kind == "symbol"))


def apply_operator(step: StackOperation, arguments: list[int]) -> int | None:
    """The result of an operator or function; None for a function whose value depends on the GPU."""
    if len(arguments) == 1 and step.text in _UNARY:
        return _signed(_UNARY[step.text](arguments[0]))
    if step.text == "+":  # by far the commonest
        return _signed(arguments[0] + arguments[1])
    combine = _BINARY.get(step.text) or _FUNCTIONS[step.text][1]
    try:
        return None if combine is None else _signed(reduce(combine, map(_signed, arguments)))
    except ZeroDivisionError:
        raise EncodeError("division by zero", step.column) from None


def _signed(value: int) -> int:
    return ((value + (1 << 63)) & _MASK) - (1 << 63)


def skip_blanks(text: str, position: int) -> int:
    blanks = _match_blanks(text, position)
    return blanks.end() if blanks else position


def _read_operations(text: str, position: int, steps: list[StackOperation], depth: int) -> int:
    position = _read_term(text, position, steps, depth)
    waiting: list[StackOperation] = []
    while found := _match_operator(text, position):
        level = _PRECEDENCE[found[1]]
        while waiting and _PRECEDENCE[waiting[-1].text] >= level:
            steps.append(waiting.pop())
        waiting.append(StackOperation("operator", found[1], 2, found.start(1) + 1))
        position = _read_term(text, found.end(), steps, depth)
    steps += reversed(waiting)
    return position


def _read_term(text: str, position: int, steps: list[StackOperation], depth: int) -> int:
    found = _match_term(text, position)
    if not found or not (kind := found.lastgroup):
        position = skip_blanks(text, position)
        what = f", not {text[position]!r}" if position < len(text) else ""
        raise EncodeError(f"expected a number or a symbol{what}", position + 1)
    token, column, end = found[kind], found.start(kind) + 1, found.end()
    if depth > MAX_NESTING:
        raise EncodeError(f"the expression nests deeper than the limit of {MAX_NESTING}", column)
    if kind == "number":
        steps.append(StackOperation("number", token, _integer(token, column), column))
    elif kind == "float":
        steps.append(StackOperation("float", token, _float_bits(token), column))
    elif kind == "character":
        character = _CHARACTER_ESCAPES.get(token[2], token[2]) if token[1] == "\\" else token[1]
        if not character.isascii():
            raise EncodeError(f"{token} is not an ASCII character", column)
        steps.append(StackOperation("number", token, ord(character), column))
    elif kind == "sign":
        end = _read_term(text, end, steps, depth + 1)
        steps.append(StackOperation("operator", token, 1, column))
    elif kind == "open":
        end = _close(text, _read_operations(text, end, steps, depth + 1), _CLOSERS[token])
        end = _read_specifier(text, end, steps)
    elif token in _FUNCTIONS and text.startswith("(", opening := skip_blanks(text, end)):
        end = _read_call(text, opening, StackOperation("operator", token, 0, column), steps, depth + 1)
    else:
        steps.append(StackOperation("symbol", token[1:-1] if kind == "quoted" else token, 0, column))
        end = _read_specifier(text, end, steps)
    return end


def _read_call(text: str, position: int, call: StackOperation, steps: list[StackOperation], depth: int) -> int:
    count = 0
    while not count or text.startswith(",", position):
        position = skip_blanks(text, _read_operations(text, position + 1, steps, depth))
        count += 1
    end = _close(text, position, ")")
    wanted = _FUNCTIONS[call.text][0]
    if wanted not in (None, count):
        raise EncodeError(f"{call.text}() takes {wanted} arguments, not {count}", call.column)
    steps.append(call._replace(value=count))
    return end


def _read_specifier(text: str, position: int, steps: list[StackOperation]) -> int:
    found = _match_specifier(text, position)
    if not found:
        return position
    name, known = found[1].lower(), _SPECIFIERS.split()
    if name not in known:
        raise EncodeError(f"unknown relocation specifier @{found[1]}{did_you_mean(name, known)}", found.start(1))
    steps.append(StackOperation("specifier", name, 1, found.start(1)))
    return found.end()


def _close(text: str, position: int, closer: str) -> int:
    position = skip_blanks(text, position)
    if not text.startswith(closer, position):
        raise EncodeError(f"expected {closer!r}", position + 1)
    return position + 1


def _integer(token: str, column: int) -> int:
    found = _match_integer(token)
    if not found or not found.lastindex:
        hint = ""
        if token.isdigit():
            hint = ": a leading 0 makes it octal"
        elif re.fullmatch("[0-9a-f]+h", token, re.IGNORECASE):
            hint = f": write 0x{token[:-1]}"
        raise EncodeError(f"{token[:40]} is not a number{hint}", column)
    digits = found[found.lastindex].lstrip("0") or "0"
    if len(digits) > 64 or (value := int(digits, (16, 2, 8, 10)[found.lastindex - 1])) > _MASK:
        raise EncodeError("the number does not fit in 64 bits", column)
    return _signed(value)


def _float_bits(token: str) -> int:
    try:
        # LLVM reads an exponent without digits, as in `1e`, as none.
        value = float.fromhex(token) if token[:2] in ("0x", "0X") else float(token.rstrip("+-").rstrip("eE"))
    except OverflowError:
        value = float("inf")
    return double_bits(value)
