"""Which registers an instruction reads and writes, as rows of one table that has the vector registers first."""

from typing import NamedTuple

from isa_db.codec.instruction import RegisterFile, RegisterRange
from isa_db.execution.batch import VectorFile
from isa_db.execution.program import Step
from isa_db.execution.waves import SCALAR_NAMES, SCALAR_ROWS, is_vector


class Footprint(NamedTuple):
    reads: list[int]  # without a destination that is read only because a part of it stays
    writes: list[int]


class Footprints(dict[Step, Footprint]):
    def __init__(self, file: VectorFile) -> None:
        self._file = file
        self.vector_rows = file.rows
        self.rows = file.rows + len(SCALAR_NAMES)

    def __missing__(self, step: Step) -> Footprint:
        read, written, kept = step.instruction.accesses
        sources = (register for register in read if register not in kept)
        self[step] = Footprint(*([row for each in part for row in self.rows_of(each)] for part in (sources, written)))
        return self[step]

    def rows_of(self, register: RegisterRange) -> list[int]:
        if register.file is RegisterFile.SPECIAL:
            return [self.vector_rows + SCALAR_ROWS[part] for part in register.parts if part in SCALAR_ROWS]
        first = self._file.row_of(register) + (0 if is_vector(register) else self.vector_rows)
        return list(range(first, first + register.count))

    def name_of(self, row: int) -> str:
        return self._file.name_of(row) if row < self.vector_rows else SCALAR_NAMES[row - self.vector_rows]
