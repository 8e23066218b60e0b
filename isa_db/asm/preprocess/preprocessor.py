"""Tells what each line is, and carries out includes, macros and repetitions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, repeat

from isa_db.asm.diagnostics import FatalError, Place, Report
from isa_db.asm.preprocess.conditions import Conditions, Handler, Surroundings
from isa_db.asm.preprocess.macros import Body, Calculator, Macro, read_argument, read_parameters
from isa_db.asm.preprocess.reading import Frame, InputStack, Line
from isa_db.asm.source import MAX_SOURCE, Folders, SourceText
from isa_db.asm.statement import SYMBOL, Arguments, Statement, StatementKind, unquote
from isa_db.codec.expression import NAME
from isa_db.errors import EncodeError, IsadbError

_TEXT_BLOCKS = (".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_amdgpu_hsa_metadata", ".amd_kernel_code_t")
"""Directives whose lines are not assembly. Each ends at `.end_` and its name."""

_MACRO_ENDS, _REPETITIONS = (".endm", ".endmacro"), (".rep", ".rept", ".irp", ".irpc")
_match_plain_instruction = re.compile(r"[ \t]*+([a-z]\w*+) [\w-][^;/]{0,1000}+", re.ASCII).fullmatch
_match_start = re.compile(rf"\s*+(?:({SYMBOL}|[0-9]+|\.[\w.$]*)(?:\s*+(:|=(?!=)))?)?").match


class Preprocessor:
    """Conditions depend on symbols, so each statement must be carried out before the next is asked for."""

    def __init__(self, source: SourceText, folders: Folders, report: Report, surroundings: Surroundings) -> None:
        self._macros: dict[str, Macro | None] = {}  # None for one whose definition was refused
        self._main = source
        self._folders = folders
        self._report = report
        self._surroundings = surroundings
        self._reading = InputStack(enumerate(source.lines(), 1), report)
        self._conditions = Conditions(self._reading, report, surroundings)
        self._included: set[SourceText] = set()
        self._calculate: Calculator | None = None  # set in .altmacro mode
        self._calls = 0
        self.handlers: dict[str, Handler] = {
            **self._conditions.handlers,
            ".include": self._include,
            ".macro": self._define,
            ".purgem": self._purge,
            ".exitm": self._exit,
            ".altmacro": partial(self._set_mode, True),
            ".noaltmacro": partial(self._set_mode, False),
            ".rep": self._repeat,
            ".rept": self._repeat,
            ".irp": partial(self._iterate, False),
            ".irpc": partial(self._iterate, True),
            ".end": self._end,
            **dict.fromkeys((*_MACRO_ENDS, ".endr"), _refuse_closer),
        }

    def lines(self) -> Iterator[Line]:
        """The lines to assemble. Pass each to `statements`, unless its text is known to be a plain instruction."""
        return self._reading.lines()

    def finish(self) -> None:
        self._conditions.finish()

    def statements(self, position: int, line: str) -> Iterable[Statement]:
        if (plain := _match_plain_instruction(line)) and plain[1] not in self._macros:
            self._report.position, self._report.text = position, line
            return (Statement(StatementKind.INSTRUCTION, position, line.rstrip(), plain.start(1)),)
        return self._take_apart(position, line)

    def _take_apart(self, position: int, line: str) -> Iterator[Statement]:
        position, text = self._reading.uncomment(position, line)
        if not text:
            yield Statement(StatementKind.COMMENT, position, line)
            return
        head = _match_start(text)
        while head and head[2] == ":":
            yield Statement(StatementKind.LABEL, position, text, head.start(1), unquote(head[1]))
            head = _match_start(text, head.end())
        assert head
        name, start, end = head[1], head.start(1), head.end()
        if head[2]:
            yield Statement(StatementKind.ASSIGNMENT, position, text, start, unquote(name), end)
        elif name in self._macros:
            self._run(partial(self._call, name), Arguments(text, end), start)
        elif not name:
            if text[end:] and text[end] != "#":
                yield Statement(StatementKind.INSTRUCTION, position, text, end)
        elif name[0] != ".":
            yield Statement(StatementKind.INSTRUCTION, position, text, start)
        elif handler := self.handlers.get(name := name.lower()):
            self._run(handler, Arguments(text, end), start)
        else:
            block: Sequence[str] = ()
            if name in _TEXT_BLOCKS:
                block = self._reading.read_block((), [f".end_{name[1:]}"], self._report.place(start + 1))
            yield Statement(StatementKind.DIRECTIVE, position, text, start, name, end, block)

    def _run(self, handler: Handler, arguments: Arguments, start: int) -> None:
        try:
            handler(arguments, self._report.place(start + 1))
        except EncodeError:
            self._report.has_gaps = True
            raise

    def _enter_rounds(
        self, body: Body, rounds: Iterable[Sequence[str]], calls: int | None, repeats: int, place: Place
    ) -> None:
        first = self._report.positions.for_expansion(body.origin, body.line_count, place.position, "repeated")
        is_alternate = self._calculate is not None
        lines = chain.from_iterable(enumerate(body.expand(values, calls, is_alternate), first) for values in rounds)
        self._enter(body, lines, repeats, place)

    def _enter(self, body: Body, lines: Iterator[Line], repeats: int, place: Place) -> None:
        if body.line_count:
            self._reading.enter(Frame(lines, len(self._conditions.open), repeats), place)

    def _spend_on(self, body: Body, count: int, values: Sequence[str], place: Place) -> int:
        """Counts `count` expansions against the limits, and returns how often the body is sure to be read."""
        characters, repeats = count * body.most_characters(values, self._calculate is not None), self._repeats()
        self._reading.spend(count * body.line_count, characters, sum(map(len, values)), repeats, place)
        return 1 if body.may_exit else count * repeats

    def _repeats(self) -> int:
        """How often the present line is sure to be read. Under a condition, that is once."""
        frame = self._reading.frames[-1]
        return frame.repeats if frame.conditions == len(self._conditions.open) else 1

    def _body(self, lines: list[str], names: Sequence[str], place: Place) -> Body:
        source, line = self._report.positions.origin(place.position)
        return Body(lines, names, (source, line + 1))

    def _include(self, arguments: Arguments, place: Place) -> None:
        column, name = arguments.column, arguments.words()
        arguments.finish()
        try:
            source = self._folders.text(name, MAX_SOURCE - self._main.size)
        except IsadbError as error:
            raise FatalError(str(error), column) from None
        if source in self._included:
            self._reading.spend(source.line_count, source.size, 0, self._repeats(), place)
        self._included.add(source)
        first = self._report.positions.for_include(source, place.position)
        self._reading.enter(Frame(enumerate(source.lines(), first)), place)

    def _define(self, arguments: Arguments, place: Place) -> None:
        lines = self._reading.read_block([".macro"], _MACRO_ENDS, place)
        column, name = arguments.column, arguments.expect(NAME, "the macro's name")
        if name in self._macros:
            raise EncodeError(f"macro {name} is already defined; .purgem removes it", column)
        self._macros[name] = None
        self._surroundings.known_lines.clear()  # one of them may now be a call
        arguments.take(",")
        parameters = read_parameters(arguments)
        self._macros[name] = Macro(name, parameters, self._body(lines, [each.name for each in parameters], place))

    def _purge(self, arguments: Arguments, place: Place) -> None:
        column, name = arguments.column, arguments.expect(NAME, "the macro's name")
        arguments.finish()
        if name not in self._macros:
            raise EncodeError(f"undefined macro {name}", column)
        del self._macros[name]

    def _call(self, name: str, arguments: Arguments, place: Place) -> None:
        if not (macro := self._macros[name]):
            return
        body, values, note = macro.body, macro.bind(arguments, self._calculate), f"in macro {name}, called"
        repeats = self._spend_on(body, 1, values, place)
        first = self._report.positions.for_expansion(body.origin, body.line_count, place.position, note)
        lines = body.expand(values, self._calls, self._calculate is not None)
        self._enter(body, enumerate(lines, first), repeats, place)
        self._calls += 1

    def _exit(self, arguments: Arguments, place: Place) -> None:
        arguments.finish()
        if all(frame.conditions is None for frame in self._reading.frames):
            raise EncodeError(".exitm is outside any macro", place.column)
        while (conditions := self._reading.frames.pop().conditions) is None:
            pass
        del self._conditions.open[conditions:]

    def _repeat(self, arguments: Arguments, place: Place) -> None:
        body = self._body(self._reading.read_block(_REPETITIONS, [".endr"], place), (), place)
        column, count = arguments.column, self._surroundings.number(arguments)
        arguments.finish()
        if count < 0:
            raise EncodeError(f"the count is negative ({count})", column)
        repeats = self._spend_on(body, count, (), place)
        self._enter_rounds(body, repeat((), count), None, repeats, place)

    def _iterate(self, by_character: bool, arguments: Arguments, place: Place) -> None:
        lines = self._reading.read_block(_REPETITIONS, [".endr"], place)
        body = self._body(lines, [arguments.expect(NAME, "a parameter's name")], place)
        arguments.expect(",", "a comma")
        given = []
        while not arguments.is_done:
            column = arguments.column
            given.append(read_argument(arguments, self._calculate))
            if by_character and len(given) > 1:
                raise EncodeError(".irpc takes one word or string", column)
        while given and given[-1] is None:
            given.pop()
        values = [value or "" for value in given]
        values = list("".join(values)) if by_character else values
        repeats = self._spend_on(body, len(values), values, place)
        self._enter_rounds(body, zip(values), self._calls, repeats, place)

    def _set_mode(self, is_alternate: bool, arguments: Arguments, place: Place) -> None:
        arguments.finish()
        self._calculate = self._surroundings.number if is_alternate else None

    def _end(self, arguments: Arguments, place: Place) -> None:
        arguments.finish()
        self._reading.frames.clear()
        self._conditions.open.clear()


def _refuse_closer(arguments: Arguments, place: Place) -> None:
    raise EncodeError("there is no open macro or repetition for this to close", place.column)
