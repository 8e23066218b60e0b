"""Macros: their parameters, the arguments of a call, and the text that results."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from isa_db.asm.source import SourceText
from isa_db.asm.statement import Arguments
from isa_db.codec.expression import NAME
from isa_db.errors import EncodeError, did_you_mean
from isa_db.lines import STRING

Calculator = Callable[[Arguments], int]
"""Reads an expression and gives its value. It is at hand in `.altmacro` mode, for `%expression`."""

_find_references = re.compile(r"\\([@+]|\(\)|[\w$.]*)", re.ASCII).finditer
_find_alternate_references = re.compile(r"\\([@+]|\(\))|\\([\w$.]*)&?|([\w$.]+)&?", re.ASCII).finditer
_match_keyword = re.compile(rf"({NAME})\s*=(?!=)").match
_match_plain_argument = re.compile(r"([\w.$:\[\]+*-]*)(?:,\s*|$)").match
_match_bracketed = re.compile(r"<((?:!.|[^!>])*+)>").match
_ANYWHERE = rf"(?P<string>{STRING})|(?P<parenthesis>[()])|'(?:\\.|[^\\])'"
_match_enclosed = re.compile(rf"""{_ANYWHERE}|[^()"']+|.""").match
_match_token = re.compile(
    rf"""{_ANYWHERE}|\s*+(?P<operator>[-+~/*=|^&!<>]|(?<![\w.$])\.(?![\w.$]))\s*
        |(?P<end>\s+|,)|[\w.$]+|.""",
    re.VERBOSE,
).match


class Parameter(NamedTuple):
    name: str
    default: str = ""
    is_required: bool = False
    takes_rest: bool = False


class Body:
    """The lines of a macro or a repetition, with a gap wherever they name a parameter."""

    def __init__(self, lines: list[str], names: Sequence[str], origin: tuple[SourceText, int]) -> None:
        self.line_count = len(lines)
        self.origin = origin
        self._text = "\n".join(lines)
        self.may_exit = ".exitm" in self._text.lower()
        self._gaps = {name: index for index, name in enumerate([*names, "@", "+"])}
        self._templates: dict[bool, tuple[str, int]] = {}
        self._uses = 0

    def most_characters(self, values: Sequence[str], is_alternate: bool) -> int:
        template, gaps = self._template(is_alternate)
        return len(template) + gaps * max(map(len, values), default=0)

    def expand(self, values: Sequence[str], calls: int | None, is_alternate: bool) -> list[str]:
        """The body's lines with the values filled in. `calls` replaces `\\@`, which stays as it is if that is None."""
        text = self._template(is_alternate)[0].format(*values, r"\@" if calls is None else calls, self._uses)
        self._uses += 1
        return text.split("\n")

    def _template(self, is_alternate: bool) -> tuple[str, int]:
        """For `str.format`, with the count of its gaps."""
        if is_alternate not in self._templates:
            text = self._text.replace("{", "{{").replace("}", "}}")
            parts, end = [], 0
            for found in (_find_alternate_references if is_alternate else _find_references)(text):
                name = found[found.lastindex or 0]
                if name in self._gaps or name == "()":
                    parts += [text[end : found.start()], "" if name == "()" else f"{{{self._gaps[name]}}}"]
                    end = found.end()
            self._templates[is_alternate] = "".join(parts) + text[end:], len(parts) // 2
        return self._templates[is_alternate]


class Macro(NamedTuple):
    name: str
    parameters: list[Parameter]
    body: Body

    def bind(self, arguments: Arguments, calculate: Calculator | None) -> list[str]:
        """The text for each parameter."""
        given: dict[int, str | None] = {}
        count, has_keywords = 0, False
        while not arguments.is_done:
            index = count
            if keyword := _match_keyword(arguments.text, arguments.position):
                index, has_keywords = self._index_of(keyword[1], arguments.column), True
                arguments.move(keyword.end())
            elif has_keywords:
                raise EncodeError("an argument without a name cannot follow one with a name", arguments.column)
            elif count >= len(self.parameters):
                takes = ", ".join(each.name for each in self.parameters) or "none"
                raise EncodeError(f"too many arguments: {self.name} takes {takes}", arguments.column)
            given[index] = read_argument(arguments, calculate, self.parameters[index].takes_rest)
            count += 1
        values = []
        for index, parameter in enumerate(self.parameters):
            value = given.get(index)
            if value is None and parameter.is_required:
                raise EncodeError(f"{self.name} needs a value for {parameter.name}", arguments.column)
            values.append(parameter.default if value is None else value)
        return values

    def _index_of(self, name: str, column: int) -> int:
        names = [parameter.name for parameter in self.parameters]
        if name not in names:
            raise EncodeError(f"{self.name} has no parameter {name}{did_you_mean(name, names)}", column)
        return names.index(name)


def read_parameters(arguments: Arguments) -> list[Parameter]:
    parameters: dict[str, Parameter] = {}
    while not arguments.is_done:
        column, name = arguments.column, arguments.expect(NAME, "a parameter's name")
        if name in parameters:
            raise EncodeError(f"there are two parameters named {name}", column)
        if parameters and next(reversed(parameters.values())).takes_rest:
            raise EncodeError("no parameter may follow one with :vararg", column)
        qualifier = arguments.expect(r"(?:req|vararg)\b", "req or vararg") if arguments.take(":") else None
        if arguments.take("="):
            default = read_argument(arguments, None) or ""
        else:
            default = ""
            arguments.take(",")
        parameters[name] = Parameter(name, default, qualifier == "req", qualifier == "vararg")
    return list(parameters.values())


def read_argument(arguments: Arguments, calculate: Calculator | None, takes_rest: bool = False) -> str | None:
    """Reads one, with the comma after it. None is for one that is left out, which differs from `""`."""
    if not takes_rest and (plain := _match_plain_argument(arguments.text, arguments.position)):
        arguments.position = plain.end()
        return plain[1] or None
    value: str | None
    if calculate and arguments.take("%"):
        value = str(calculate(arguments))
    elif calculate and (bracketed := _match_bracketed(arguments.text, arguments.position)):
        value = re.sub("!(.)", r"\1", bracketed[1])
        arguments.move(bracketed.end())
    else:
        value = (arguments.rest() or None) if takes_rest else _read_tokens(arguments)
    arguments.take(",")
    return value


def _read_tokens(arguments: Arguments) -> str | None:
    """Outside parentheses a blank ends an argument, unless it stands beside an operator. Strings lose their quotes."""
    parts: list[str] = []
    depth, position = 0, arguments.position
    while token := (_match_enclosed if depth else _match_token)(arguments.text, position):
        if token.lastgroup == "end":
            break
        if token.lastgroup == "string":
            parts.append(token[0][1:-1])
        elif token.lastgroup == "parenthesis":
            parts.append(token[0])
            depth = depth + 1 if token[0] == "(" else max(depth - 1, 0)
        else:
            parts.append(token[token.lastgroup or 0])
        position = token.end()
    if depth:
        raise EncodeError("a parenthesis in this argument is never closed", arguments.column)
    arguments.move(position)
    return "".join(parts) if parts else None
