"""Which lane and which bits hold each element of a matrix instruction's operands."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.matrices import LayoutRule, Matrix, MatrixInstruction, layout_rules
from isa_db.sources.curated.matrices import COPY, REGISTER_BITS


class ElementPlace(NamedTuple):
    """The four neighbours in a row of a sparse matrix share a place, which holds the two that are stored."""

    matrix: Matrix
    block: int
    row: int
    column: int
    lane: int
    register: int  # from 0 within the operand; the lowest, if the element spans two
    lsb: int
    width: int


class _Run(NamedTuple):
    """Neighbouring bits of a coordinate, and where they go in a lane number or slot."""

    coordinate: str
    lsb: int
    width: int
    shift: int


@dataclass(frozen=True)
class MatrixLayout:
    """One matrix of one instruction, in one wave size."""

    instruction: MatrixInstruction
    wave: int
    rule: LayoutRule

    @property
    def is_known(self) -> bool:
        return self.rule.lane_bits is not None

    def why_unknown(self) -> str:
        return f"the layout of {self.rule.matrix} in {self.instruction.mnemonic} is unknown: {self.rule.origin}"

    def description(self) -> str:
        rule = self.rule
        rows, columns = self.instruction.size_of(rule.matrix)
        registers = "1 register" if self.registers == 1 else f"{self.registers} registers"
        if rule.matrix is Matrix.INDEX:
            return f"index: two 2-bit positions for every four columns of A, in {registers}"
        notes = [f"{rule.matrix}: {rows}x{columns} {rule.type}, in {registers}"]
        if self.instruction.is_sparse and rule.matrix is Matrix.A:
            notes.append("a place holds the two stored elements of four columns")
        elif self.copies > 1:
            notes.append(f"{self.copies} copies, which must be equal")
        if rule.stride < REGISTER_BITS and REGISTER_BITS % rule.stride:
            notes.append("an element may run on into the next register")
        return "; ".join(notes)

    @property
    def registers(self) -> int:
        slots = 1 << len(self._bits(self.rule.slot_bits))
        return -(-slots * self.rule.stride // REGISTER_BITS)

    def places(self) -> Iterator[ElementPlace]:
        """By block, row and column. An element that is repeated in several lanes has a place in each."""
        lanes, slots = _runs(self._bits(self.rule.lane_bits)), _runs(self._bits(self.rule.slot_bits))
        for block, row, column, copy in product(*map(range, self._sizes.values())):
            values = {"block": block, "row": row, "column": column, COPY: copy}
            register, lsb = divmod(_gather(slots, values) * self.rule.stride, REGISTER_BITS)
            yield ElementPlace(
                self.rule.matrix, block, row, column, _gather(lanes, values), register, lsb, self.rule.width
            )

    def formulas(self) -> dict[str, str]:
        """`lane`, `register` and `lsb` as Python expressions of `block`, `row`, `column` and `copy`."""
        slots, stride = self._bits(self.rule.slot_bits), self.rule.stride
        lane = self._sum(self._bits(self.rule.lane_bits))
        if stride >= REGISTER_BITS:
            return {"lane": lane, "register": self._sum(slots, stride // REGISTER_BITS), "lsb": "0"}
        if REGISTER_BITS % stride:
            offset = f"({self._sum(slots, stride)})"
            return {"lane": lane, "register": f"{offset} // {REGISTER_BITS}", "lsb": f"{offset} % {REGISTER_BITS}"}
        within = (REGISTER_BITS // stride).bit_length() - 1
        return {"lane": lane, "register": self._sum(slots[within:]), "lsb": self._sum(slots[:within], stride)}

    @property
    def copies(self) -> int:
        """How many lanes hold each element."""
        return 1 << self._bits(self.rule.lane_bits).count(COPY)

    @property
    def _sizes(self) -> dict[str, int]:
        rows, columns = self.instruction.size_of(self.rule.matrix)
        return {"block": self.instruction.blocks, "row": rows, "column": columns, COPY: self.copies}

    def _bits(self, text: str | None) -> list[str]:
        if text is None:
            raise IsadbError(self.why_unknown())
        return text.split()

    def _sum(self, bits: list[str], unit: int = 1) -> str:
        terms = []
        for run in _runs(bits):
            term = run.coordinate
            if run.lsb:
                term += f" // {1 << run.lsb}"
            if 1 << (run.lsb + run.width) < self._sizes[run.coordinate]:
                term += f" % {1 << run.width}"
            if (factor := unit << run.shift) > 1:
                term = f"{factor} * {term}" if term == run.coordinate else f"{factor} * ({term})"
            terms.append(term)
        return " + ".join(terms) or "0"


def layouts_of(catalog: Catalog, configuration: Configuration, instruction: MatrixInstruction) -> list[MatrixLayout]:
    """Of each matrix with each type that it may have, the default first. Unknown layouts are listed too."""
    rules = layout_rules(catalog, configuration, instruction.mnemonic)
    return [MatrixLayout(instruction, configuration.wave or 0, rule) for rule in rules]


def _runs(bits: list[str]) -> list[_Run]:
    runs: list[_Run] = []
    for shift, bit in enumerate(bits):
        coordinate, _, number = bit.partition(".")
        last = runs[-1] if runs else None
        if last and last.coordinate == coordinate and (coordinate == COPY or int(number) == last.lsb + last.width):
            runs[-1] = last._replace(width=last.width + 1)
        else:
            runs.append(_Run(coordinate, int(number or 0), 1, shift))
    return runs


def _gather(runs: list[_Run], values: dict[str, int]) -> int:
    return sum(((values[run.coordinate] >> run.lsb) % (1 << run.width)) << run.shift for run in runs)
