"""Splits what follows a mnemonic into terms: registers, numbers, modifiers and macros."""

import re

from isa_db.codec.expression import NAME, Expression, parse_expression
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.registers import SpeltRegister, read_register, sees_register

_SOURCE_MODIFIERS = ("neg", "abs", "sext", "lit", "lit64")
_NO_MACRO = "|".join((*_SOURCE_MODIFIERS, "max", "or", "alignto"))
_MACRO = rf"(?!(?:{_NO_MACRO})\b){NAME}[ \t]*\("
_match_macro = re.compile(_MACRO).match
_match_next_macro = re.compile(rf"[ \t]*[&|,]?[ \t]*(?={_MACRO})").match
_match_dangling = re.compile(r"[ \t]*[&|,][ \t]*$").match
_match_key = re.compile(rf"({NAME})[ \t]*:(?!:)[ \t]*").match
_match_plain_argument = re.compile(r"(?:[0-9]D\w*|\w+(?=$|,| [a-z]))").match
_find_bracket = re.compile(r"[][(){}]").search
# Neighbours that make one operand between them, in any order.
_GROUPS = {
    **dict.fromkeys(("dfmt", "nfmt"), "format"),
    **dict.fromkeys(("th", "scope"), "cache"),
    **{no + name: "cache" for name in "glc slc dlc scc sc0 sc1 nt nv scale_offset".split() for no in ("", "no")},  # noqa: SIM905
}


class Term:
    """One operand as written. Its class is not known yet, so a modifier's argument and a macro stay text."""

    __slots__ = (
        "argument", "expression", "is_float", "is_symbolic", "key", "members", "modifiers", "register", "start", "text",
    )  # fmt: skip

    def __init__(self, text: str = "", start: int = 0) -> None:
        self.text = text
        self.start = start
        self.register: SpeltRegister | None = None
        self.expression: Expression | None = None
        self.is_float = False
        self.modifiers: frozenset[str] = frozenset()  # of a source: neg, abs, sext, lit, lit64
        self.key = ""  # the name before a colon or a parenthesis
        self.argument = 0  # where in `text` the value after a colon starts
        self.members: tuple[Term, ...] = ()
        self.is_symbolic = False  # a symbol's value went into `register`

    def read_argument(self, scope: SymbolScope) -> Reader:
        return Reader(self.text, scope, self.argument)


def read_terms(text: str, start: int, scope: SymbolScope, has_address_list: bool = False) -> list[Term]:
    """With `has_address_list`, brackets in second place hold an image's addresses rather than one tuple."""
    reader = Reader(text, scope, start)
    terms: list[Term] = []
    follows_comma = False
    while not reader.at_end():
        if has_address_list and len(terms) == 1 and reader.sees("["):
            terms += _read_addresses(reader)
        else:
            term = _read_term(reader)
            group = _group_of(term)
            if group and terms and group == _group_of(last := terms[-1]) and (group == "format" or not follows_comma):
                terms[-1] = joined = Term(text[last.start : reader.position], last.start)
                joined.members = (*(last.members or (last,)), term)
            else:
                terms.append(term)
        follows_comma = reader.take(",")
    return terms


def _group_of(term: Term) -> str | None:
    first = term.members[0] if term.members else term
    return _GROUPS.get(first.key or first.text)


def _read_addresses(reader: Reader) -> list[Term]:
    opening = Term("[", reader.position)
    reader.expect("[")
    addresses: list[Term] = []
    while not addresses or reader.take(","):
        if not sees_register(reader):
            reader.fail("expected a register")
        addresses.append(_read_term(reader))
    closing = Term("]", reader.skip_blanks())
    reader.expect("]")
    return [opening, *addresses, closing] if len(addresses) > 1 else addresses


def _read_term(reader: Reader) -> Term:
    text = reader.text
    term = Term(start=reader.skip_blanks())
    reader.scope.was_consulted = False
    if reader.take("::"):
        pass
    elif found := _match_key(text, term.start):
        term.key, term.argument = found[1], found.end() - term.start
        reader.position = found.end()
        _skip_argument(reader)
    elif reader.sees("{"):
        term.key = "{"
        _skip_brackets(reader)
    elif _match_macro(text, term.start):
        term.key = reader.peek_name()
        _skip_macros(reader)
    else:
        _read_source(reader, term)
    term.text = text[term.start : reader.position].rstrip()
    term.is_symbolic = reader.scope.was_consulted
    return term


def _skip_brackets(reader: Reader) -> None:
    start, depth = reader.position, 0
    while found := _find_bracket(reader.text, reader.position):
        reader.position = found.end()
        depth += 1 if found[0] in "([{" else -1
        if depth <= 0:
            return
    reader.fail("this bracket is never closed", start)


def _skip_macros(reader: Reader) -> None:
    """Counters and delays come in series, as in vmcnt(0) & lgkmcnt(0)."""
    _skip_brackets(reader)
    while found := _match_next_macro(reader.text, reader.position):
        reader.position = found.end()
        _skip_brackets(reader)
    if found := _match_dangling(reader.text, reader.position):
        reader.position = found.end()


def _skip_argument(reader: Reader) -> None:
    if found := _match_plain_argument(reader.text, reader.position):
        reader.position = found.end()
    elif reader.sees("[") or _match_macro(reader.text, reader.position):
        _skip_brackets(reader)
    else:
        _, reader.position = parse_expression(reader.text, reader.position)


def _read_source(reader: Reader, term: Term) -> None:
    """A register or a number, inside any of neg( abs( lit( | | ) ) ) in that order, or inside sext( )."""
    modifiers, closers = set(), []
    if reader.text[term.start] in "-|nasl":
        if reader.take("-"):
            # Before a number, a minus belongs to the number.
            if reader.sees("|") or reader.peek_name() == "abs" or sees_register(reader):
                modifiers.add("neg")
            else:
                reader.position = term.start
        for name in _SOURCE_MODIFIERS:
            if name not in modifiers and reader.take_call(name):
                modifiers.add(name)
                closers.append(")")
        if "abs" not in modifiers and reader.take("|"):
            modifiers.add("abs")
            closers.append("|")
            for name in ("lit", "lit64"):
                if reader.take_call(name):
                    modifiers.add(name)
                    closers.append(")")
    if {"lit", "lit64"} <= modifiers:
        reader.fail("lit() and lit64() exclude each other", term.start)
    if reader.peek_name() == "null" and "null" not in reader.scope.gpu.names["register"].values:
        reader.name()  # no register here, but it may be an export's target
    elif sees_register(reader):
        if modifiers & {"lit", "lit64"}:
            reader.fail("lit() takes a number")
        term.register = read_register(reader)
    else:
        _read_number(reader, term, is_between_bars=closers[-1:] == ["|"])
    for closer in reversed(closers):
        reader.expect(closer)
    term.modifiers = frozenset(modifiers)


def _read_number(reader: Reader, term: Term, is_between_bars: bool) -> None:
    start = reader.skip_blanks()
    expression, end = parse_expression(reader.text, start, primary_only=True)
    # A float stands alone, with at most a minus; it starts no expression.
    term.is_float = expression[0].kind == "float" and [step.text for step in expression[1:]] in ([], ["-"])
    term.is_float &= "(" not in reader.text[start:end]
    if not term.is_float and not is_between_bars and end < len(reader.text):
        expression, end = parse_expression(reader.text, start)
    term.expression, reader.position = expression, end
