"""Assembling a source: a pass carries out its statements, and is repeated if a line guessed wrong of later ones."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from isa_db.asm.assembly import Assembly
from isa_db.asm.diagnostics import AssemblyError, FatalError, Report
from isa_db.asm.instructions import Instructions
from isa_db.asm.layout import fill_holes, settled_distance
from isa_db.asm.locations import Positions
from isa_db.asm.preprocess.preprocessor import Preprocessor
from isa_db.asm.program import Foresight, Program, require_number
from isa_db.asm.source import Folders, SourceText
from isa_db.asm.statement import SYMBOL, Statement, StatementKind, unquote
from isa_db.asm.unused_bits import MARK, with_unused_bits
from isa_db.codec.branch_padding import is_hazard
from isa_db.codec.codecs import Codecs
from isa_db.errors import EncodeError, IsadbError
from isa_db.objects.origin import is_newer_source
from isa_db.objects.target import VERSIONS
from isa_db.store.releases import RELEASES

if TYPE_CHECKING:
    from isa_db.asm.descriptors import WrittenKernel

MAX_PASSES = 50
"""Padding one branch moves code, which may put another at the offset that needs padding."""

_WAVE_COMMENT = r"\s*; isadb: wave(32|64)\s*"
_RELEASE_COMMENTS = {f"; {MARK} {source}" for source in RELEASES[1:]}
_KERNEL_OR_WAVE = rf"\.amdhsa_(?:kernel[ \t]+({SYMBOL})|wavefront_size32[ \t]+([01])\b)"


def assemble(
    source: SourceText,
    codecs: Codecs,
    folders: Folders,
    symbols: Mapping[str, int],
    version: int | None,
) -> Assembly:
    """`symbols` are set before the first line. `version` is the code object's, unless the source states one.

    Raises AssemblyError with every error in it.
    """
    if version not in (None, *VERSIONS):
        raise IsadbError(f"isadb writes code objects of versions {VERSIONS[0]} to {VERSIONS[-1]}, not {version}")
    for symbol, value in symbols.items():
        if not isinstance(value, int) or not -(1 << 63) <= value < 1 << 64:
            raise IsadbError(f"defsym needs a whole number of 64 bits for {symbol!r}")
    codecs = codecs.newer if any(map(is_newer_source, source.blocks)) else codecs
    foresight = Foresight(_guess_kernel_waves(source))
    for _ in range(MAX_PASSES):
        attempt = _Pass(source, codecs, folders, foresight)
        attempt.program.symbols.numbers.update(symbols)
        attempt.run()
        if (learnt := attempt.learn()) == foresight:
            return attempt.finish(version or VERSIONS[-1])
        foresight = learnt
    raise IsadbError(f"{source.name}: sizes and branches still change after the limit of {MAX_PASSES} passes")


class _Pass:
    def __init__(self, source: SourceText, codecs: Codecs, folders: Folders, foresight: Foresight) -> None:
        self._report = Report(Positions(source))
        self.program = Program(codecs, folders, self._report, foresight)
        self._preprocessor = Preprocessor(source, folders, self._report, self.program)
        self._instructions = Instructions(self.program)
        self._kernels: list[WrittenKernel] = []
        self._codec = self.program.gpu.current
        self._note_codec()

    def run(self) -> None:
        known, sections = self.program.known_lines.get, self.program.sections
        section = sections.current
        for position, line in self._preprocessor.lines():
            # Most lines need no more than this, so Draft.add is inlined. Comments often differ where instructions do
            # not.
            if data := known(line) or (";" in line and MARK not in line and known(line.partition(";")[0].rstrip())):
                section.data += data
                section.ends.append(len(section.data))
                section.positions.append(position)
                continue
            try:
                self._read(position, line)
            except EncodeError as error:
                self._report.error(error.message, self._report.place(error.column))
                if isinstance(error, FatalError):
                    raise self._refusal() from None
            if self._report.errors and self._report.is_hopeless:
                raise self._refusal()
            section = sections.current
        self._preprocessor.finish()
        for section in sections.all:
            self.program.symbols.name_section(section.header.name, section.here._replace(offset=0))
        self._close_kernels()

    def learn(self) -> Foresight:
        """What this pass found out for the next one. It equals this pass's foresight if that was right."""
        program, guessed = self.program, self.program.foresight
        waves = {kernel.block.name: wave for kernel in self._kernels if (wave := kernel.wave)}
        if not any(map(program.gpu.would_change_mode, {*waves.values(), *guessed.kernel_waves.values()})):
            waves = dict(guessed.kernel_waves)
        sizes = []
        for formula, place in program.open_sizes:
            try:
                sizes.append(require_number(program.symbols.evaluate(formula), place.column))
            except EncodeError as error:
                self._report.error(error.message, place)
                return guessed
        return Foresight(waves, guessed.padded_branches | self._find_hazards(), tuple(sizes))

    def finish(self, version: int) -> Assembly:
        program = self.program
        references = fill_holes(program)
        for section in program.sections.all:
            if section.is_empty_in_file and section.data:
                self._report.error(section.only_zeros_message, self._report.place_of(section.positions[0]))
        if self._report.errors:
            raise self._refusal()
        references += [kernel.entry for kernel in self._kernels]
        return Assembly(program, references, self._kernels, version)

    def _read(self, position: int, line: str) -> None:
        known, is_alone = self.program.known_lines, True
        for statement in self._preprocessor.statements(position, line):
            if statement.kind is not StatementKind.INSTRUCTION:
                is_alone = False
                self._carry_out(statement)
                self._note_codec()
            elif MARK in line:
                self._add_marked(statement, line)
            elif data := known.get(statement.text):
                self.program.sections.current.add(data, statement.position)
            elif (data := self._instructions.add(statement)) and is_alone:
                known[statement.text] = data

    def _add_marked(self, statement: Statement, line: str) -> None:
        section = self.program.sections.current
        start = len(section.data)
        self._instructions.add(statement)
        section.data[start:], warnings = with_unused_bits(self.program.gpu.codec, bytes(section.data[start:]), line)
        for warning in warnings:
            self.program.warn(warning, statement.column)

    def _carry_out(self, statement: Statement) -> None:
        program = self.program
        if statement.kind is StatementKind.LABEL:
            program.define_label(statement.name, statement.column)
            program.gpu.pass_label(statement.name)
        elif statement.kind is StatementKind.COMMENT:
            if "isadb" in statement.text and (stated := re.fullmatch(_WAVE_COMMENT, statement.text)):
                program.gpu.state_wave(int(stated[1]))
            elif statement.text.strip() in _RELEASE_COMMENTS:
                program.gpu.follow_newer_release()
        else:
            self._run_directive(program, statement, self._preprocessor.handlers)

    @cached_property
    def _run_directive(self) -> Callable[[Program, Statement, Iterable[str]], None]:
        """Imported late, since one instruction alone needs none of it."""
        from isa_db.asm.directives import run_directive

        return run_directive

    def _note_codec(self) -> None:
        codec, section = self.program.gpu.current, self.program.sections.current
        if codec is not self._codec:
            self._codec = codec
            self.program.known_lines.clear()
        if codec and codec is not section.codec:
            section.codecs[len(section.ends)] = section.codec = codec

    def _close_kernels(self) -> None:
        if self.program.kernels or self.program.open_kernel:
            from isa_db.asm.descriptors import write_descriptor

            self.program.refuse_open_kernel()
            self._kernels = [write_descriptor(self.program, block) for block in self.program.kernels]

    def _find_hazards(self) -> set[int]:
        """The branches that need an s_nop. Those whose distance only a linker knows get one to be safe."""
        found = set()
        for index, codec in self._instructions.paddable_branches.items():
            hole = self.program.holes[index]
            with suppress(EncodeError):  # `finish` reports it
                goal = self.program.symbols.evaluate(hole.formula)
                distance = settled_distance(self.program, hole, goal)
                if goal.address and (distance is None or is_hazard(codec, distance)):
                    found.add(index)
        return found

    def _refusal(self) -> AssemblyError:
        return AssemblyError(self._report.diagnostics, tuple(self.program.printed))


def _guess_kernel_waves(source: SourceText) -> dict[str, int]:
    """Compilers write a kernel's descriptor after its code. A look ahead for its wave size saves a pass."""
    waves, kernel = {}, ""
    for block in source.blocks:
        if ".amdhsa_" not in block:
            continue
        for name, is_wave32 in re.findall(_KERNEL_OR_WAVE, block):
            if name:
                kernel = unquote(name)
            else:
                waves[kernel] = 32 if is_wave32 == "1" else 64
    return waves
