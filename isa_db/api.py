"""The Python API. `isa_db` re-exports its names; every other module may change."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction
from isa_db.errors import EncodeError, IsadbError
from isa_db.program.assembler import AssemblyError, assemble
from isa_db.program.binary import PlacedInstruction, read_instructions
from isa_db.program.codecs import Codecs
from isa_db.query.compare import GpuDiff, compare_gpus
from isa_db.query.describe import Describer, find_instruction
from isa_db.query.describe_catalog import Catalog, OnGpu
from isa_db.query.describe_names import describe_name
from isa_db.query.english import Reading, read_question
from isa_db.query.filters import Filters
from isa_db.query.search import Search
from isa_db.store.database import TableSet, connect, database_path, open_tables
from isa_db.store.user_sql import run_sql

__all__ = [
    "AssemblyError",
    "Codec",
    "Database",
    "EncodeError",
    "GpuDiff",
    "Instruction",
    "IsadbError",
    "IsadbWarning",
    "Match",
    "PlacedInstruction",
    "open_database",
]

Values = str | Iterable[str]


class IsadbWarning(UserWarning):
    """What the command line prints as a warning, such as the number of records that a query could not judge."""


class Match(NamedTuple):
    """A record that a query found. None means that the source does not say."""

    name: str
    mnemonic: str | None
    format: str | None
    extension: str | None
    opcode: int | None
    syntax: str | None


def open_database(
    path: str | os.PathLike[str] | None = None, *, source: str | None = None, target: str | None = None
) -> "Database":
    """Opens a file of your own, or the bundled database, for reading. The defaults are llvm-22 and amdgpu."""
    return Database(path, source=source, target=target)


class Database:
    """One target of one source. Use it, and the codecs that it makes, in the thread that opened it."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, source: str | None = None, target: str | None = None
    ) -> None:
        self._connection = connect(path)
        self._chosen = source, target
        try:
            self._tables: TableSet = open_tables(self._connection, source, target)
        except IsadbError:
            self._connection.close()
            raise
        self.path: Path = database_path(path)
        self.source: str = self._tables.source
        self.target: str = self._tables.target

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def query(
        self,
        question: str | None = None,
        *,
        gpu: Values = (),
        operand: Values = (),
        flag: Values = (),
        reads: Values = (),
        writes: Values = (),
        requires: Values = (),
        name: Values = (),
        encoding: Values = (),
        opcode: int | Values = (),
        mattr: str | None = None,
        wave: int | None = None,
    ) -> list[Match]:
        """The records that `isadb query` finds, by name. A filter is one value, or several that must all hold.

        A question for a count or for mnemonics gives the records behind the answer.
        """
        opcodes = str(opcode) if isinstance(opcode, int) else opcode
        repeated = gpu, encoding, opcodes, name, operand, flag, reads, writes, requires
        values = [(each,) if isinstance(each, str) else tuple(map(str, each)) for each in repeated]
        reading = Reading(self._tables, "query", (), Filters._make([*values, wave, mattr]))
        if question is not None:
            reading = read_question(self._connection, question, *self._chosen, reading.filters, wants_rows=True)
        if reading.command != "query":
            raise IsadbError(f"the question means `{reading.command_line()}`, which is no query")
        search = Search(reading.table_set, reading.filters, reading.by_mnemonic)
        _warn(search.omissions())
        return list(map(Match._make, search.rows("records")))

    def sql(self, statement: str, parameters: Sequence[object] | Mapping[str, object] = ()) -> list[tuple[Any, ...]]:
        """The rows of one statement that only reads. It sees every source and target."""
        with run_sql(self._connection, statement, parameters) as rows:
            return rows.fetchall()

    def show(
        self, name: str, gpu: str | None = None, mattr: str | None = None, wave: int | None = None
    ) -> list[dict[str, Any]]:
        """What `isadb show --format json` gives. Raises IsadbError, with the cause, where the GPU lacks it."""
        if gpu is None and (mattr or wave):
            raise IsadbError("mattr and wave choose a mode of a GPU; name one")
        catalog = Catalog(self._tables)
        on_gpu = None if gpu is None else OnGpu(catalog, gpu, mattr, wave)
        if found := find_instruction(catalog, name, on_gpu):
            return list(map(Describer(catalog, on_gpu).describe, found.entries))
        return describe_name(catalog, name.strip(), on_gpu)[0]

    def diff(self, old: str, new: str, mattr: str | None = None, wave: int | None = None) -> GpuDiff:
        """The mnemonics that GPU `new` added, removed, renamed and changed."""
        diff = compare_gpus(self._tables, old, new, mattr, wave)
        _warn(diff.notes)
        return diff

    def codec(self, gpu: str, mattr: str | None = None, wave: int | None = None) -> Codec:
        """An encoder and decoder of single instructions. Keep it, since it gets quicker with use."""
        return Codec(self._tables, gpu, mattr, wave)

    def assemble(self, text: str, gpu: str | None = None, mattr: str | None = None, wave: int | None = None) -> bytes:
        """The .text section of a source file's text. Raises AssemblyError with every error in it."""
        assembly = assemble(text, Codecs(self._tables, gpu, mattr, wave))
        _warn(map(str, assembly.warnings))
        return assembly.data

    def disassemble(
        self,
        file: str | os.PathLike[str] | bytes,
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        kernel: str | None = None,
    ) -> Iterator[PlacedInstruction]:
        """The instructions of a code object, bundle, host library or bare binary. `kernel` is a glob."""
        return read_instructions(file, Codecs(self._tables, gpu, mattr, wave), kernel)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, IsadbWarning, stacklevel=3)
