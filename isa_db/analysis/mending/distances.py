"""Code whose distances are written as numbers, so that a new instruction in between would break it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from isa_db.analysis.hazards.clauses import clause_length
from isa_db.analysis.mending.text import Text
from isa_db.analysis.routine import Routine
from isa_db.analysis.source import SourceModule
from isa_db.analysis.steps import Step, Steps
from isa_db.codec.codec import Codec
from isa_db.isa.effects import Effect

_FROM_PC = re.compile(r"(@(?:rel32|gotpcrel32)@(?:lo|hi)\s*\+\s*)(\d+)$", re.IGNORECASE)
_PC_REACH = 12  # steps after reading the PC in which an address is made from it


class Distances:
    """The distances in the code that inserting a line would break. All keys are lines of the main file."""

    def __init__(self, module: SourceModule, steps: Mapping[Codec, Steps], text: Text) -> None:
        self.fixed: dict[int, str] = {}  # Nothing may be inserted before these lines, for the reason given.
        # For a line in a clause: the line of its s_clause, and the number of steps between them.
        self.clauses: dict[int, tuple[int, int]] = {}
        self.codecs: dict[str | None, Codec] = {}  # of each routine
        # For each line: the lines whose `@rel32` addend grows if bytes are inserted before it.
        self._addends: dict[int, list[int]] = defaultdict(list)
        self._module = module
        self._text = text
        for stretch in module.stretches:
            routine = module.routine(stretch, steps)
            self.codecs[routine.name] = routine.codec
            self.clauses.update(self._clauses(routine))
            symbolic = module.assembly.symbolic_offsets(stretch.section)
            for first, stop, reason in self._spans(routine, symbolic):
                lines = (self._line_of(routine, index) for index in range(first, stop))
                self.fixed |= dict.fromkeys(filter(None, lines), reason)

    def make_room(self, line: int, size: int) -> None:
        """Adjusts the `@rel32` addends that change when `size` bytes are inserted before the line."""
        for later in self._addends.get(line, ()):
            moved = _FROM_PC.sub(lambda found: f"{found[1]}{int(found[2]) + size}", self._text.code(later))
            self._text.replace(later, [moved])

    def _line_of(self, routine: Routine, index: int) -> int | None:
        place = routine.place(index)
        return place.line if place.file == self._module.code.file else None

    def _clauses(self, routine: Routine) -> Iterator[tuple[int, tuple[int, int]]]:
        for start, step in enumerate(routine.steps):
            if step.effect == Effect.STARTS_CLAUSE and (own_line := self._line_of(routine, start)):
                stop = min(start + 1 + clause_length(step, routine.codec), len(routine.steps))
                lines = (self._line_of(routine, index) for index in range(start + 1, stop))
                yield from ((line, (own_line, between)) for between, line in enumerate(lines) if line)

    def _spans(self, routine: Routine, symbolic: list[int]) -> Iterator[tuple[int, int, str]]:
        """Ranges of steps before which nothing may be inserted, each with the reason."""
        steps, offsets, line_of = routine.steps, routine.offsets, partial(self._line_of, routine)

        def names_symbol(index: int) -> bool:
            start, stop = offsets[index], offsets[index] + len(steps[index].instruction.data)
            return bisect_left(symbolic, start) < bisect_left(symbolic, stop)

        def code_of(index: int) -> str:
            return self._text[line].code if (line := line_of(index)) else ""

        for index, step in enumerate(steps):
            if step.distance is not None and not names_symbol(index):
                target = bisect_left(offsets, offsets[index] + step.distance)
                reason = f"the branch at {routine.place(index)} crosses it by a count of bytes, and not to a label"
                yield (index + 1, target, reason) if target > index else (target + 1, index + 1, reason)
            elif step.effect == Effect.READS_PC:
                following = range(index + 1, min(index + _PC_REACH, len(steps)))
                users = [each for each in following if names_symbol(each) and steps[each].reads & step.writes]
                users = [each for each in users if not any(map(_reads_pc, steps[index + 1 : each]))]
                if not users:
                    yield 0, len(steps), f"the code works out addresses from the PC at {routine.place(index)}"
                for user in users:
                    line = line_of(user)
                    if line and _FROM_PC.search(code_of(user)) and not routine.place(user).callers:
                        for between in filter(None, map(line_of, range(index + 1, user + 1))):
                            self._addends[between].append(line)
                    elif "@" in code_of(user) or not line:
                        yield index + 1, user + 1, f"the address at {routine.place(user)} counts the bytes before it"


def _reads_pc(step: Step) -> bool:
    return step.effect == Effect.READS_PC
