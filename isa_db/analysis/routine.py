"""A kernel or function as the rules see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from isa_db.analysis.declaration import Declaration
from isa_db.analysis.finding import Action, Edit, Finding, Position, Quote, RuleName, Severity
from isa_db.analysis.flow import Graph, build_graph
from isa_db.analysis.register_sets import numbered
from isa_db.analysis.steps import Flow, Step
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import RegisterFile
from isa_db.isa.effects import Effect


@dataclass
class Routine:
    name: str | None  # None for code under no function's symbol
    codec: Codec
    steps: list[Step]
    offsets: list[int]  # of each step, in its section
    locate: Callable[[int], Position]  # from such an offset
    locate_source: Callable[[int], Position | None]  # likewise, in what it was compiled from
    declaration: Declaration | None  # of a kernel
    is_function: bool  # its symbol says so, so it keeps to the calling convention
    is_split: bool  # its workgroups may span compute units, so it has no LDS
    relocated: Mapping[int, int | None]  # where a linker will send the branch at an offset

    @cached_property
    def graph(self) -> Graph:
        preloads = self.declaration and self.declaration.descriptor.values.get("user_sgpr_kernarg_preload_length")
        skipped = self.codec.machine.limits.get("preload_skip_bytes", 0) if preloads else 0
        return build_graph(self.steps, self.offsets, self.relocated, skipped)

    @cached_property
    def live_steps(self) -> list[Step]:
        """Less the padding and data that no path reaches."""
        return [self.steps[index] for index in self.graph.live_indices()]

    @cached_property
    def distinct_steps(self) -> set[Step]:
        return set(self.live_steps)

    @cached_property
    def effects(self) -> set[Effect | None]:
        return {step.effect for step in self.distinct_steps}

    @cached_property
    def used_registers(self) -> int:
        return reduce(or_, (step.uses for step in self.distinct_steps), 0)

    def first_use(self, registers: int) -> int:
        """The index of the first live step that touches any of these `used_registers`."""
        return next(index for index in self.graph.live_indices() if self.steps[index].uses & registers)

    def returns_at(self, index: int) -> bool:
        step = self.steps[index]
        if not self.is_function or step.flow != Flow.INDIRECT or index not in self.graph.exits:
            return False
        return step.reads == numbered(RegisterFile.SGPR, self.codec.machine.limits["return_address_sgpr"], 2)

    def place(self, index: int) -> Position:
        return self.locate(self.offsets[index])

    def mention(self, index: int, seen_from: int) -> str:
        """As in `ds_read_b32 at line 3`, for a message about another step."""
        return f"{self.steps[index].mnemonic} at {self.place(index).seen_from(self.place(seen_from))}"

    def finding(
        self,
        rule: RuleName,
        index: int,
        message: str,
        fix: str | None = None,
        *,
        cause: int | None = None,
        severity: Severity = Severity.ERROR,
        hazard: str | None = None,
        action: Action | None = None,
    ) -> Finding:
        """About the step at `index`, and the earlier one at `cause`. With an action, `fix` is assembly, not advice."""
        quotes = tuple(Quote(self.place(each), self.steps[each].text) for each in (cause, index) if each is not None)
        edit = Edit(action, tuple((fix or "").splitlines())) if action else None
        finding = Finding(rule, severity, message, fix, self.name, self.codec.gpu, self.place(index), quotes)
        return finding._replace(hazard=hazard, edit=edit, source=self.locate_source(self.offsets[index]))
