"""What the statements of one pass build."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from isa_db.asm.diagnostics import Place, Report
from isa_db.asm.predefined import NEXT_FREE, Predefined
from isa_db.asm.processor import ChosenGpu
from isa_db.asm.sections import Address, Sections
from isa_db.asm.source import Folders
from isa_db.asm.statement import Arguments
from isa_db.asm.symbols import BoundExpression, SymbolTable, Value
from isa_db.codec.codecs import Codecs
from isa_db.codec.encoded import FixupKind
from isa_db.codec.expression import evaluate
from isa_db.errors import EncodeError

if TYPE_CHECKING:
    from isa_db.objects.descriptor import DescriptorLayout


class Foresight(NamedTuple):
    """Facts that a line needs from later lines. Each pass uses those of the pass before, until nothing changes."""

    kernel_waves: Mapping[str, int]
    padded_branches: frozenset[int] = frozenset()  # by their place among the holes
    sizes: tuple[int, ...] = ()  # the values of `Program.size`, in order


class Hole(NamedTuple):
    """Bytes that wait for an expression's value."""

    kind: FixupKind | None  # None for data
    formula: BoundExpression
    address: Address
    size: int
    place: Place


class KernelBlock(NamedTuple):
    """What stands between `.amdhsa_kernel` and `.end_amdhsa_kernel`."""

    name: str
    place: Place
    start: Address
    layout: "DescriptorLayout"
    fields: dict[str, tuple[BoundExpression, Place]]


class TextBlock(NamedTuple):
    place: Place
    lines: list[str]


class DebugLine(NamedTuple):
    """A `.loc`."""

    address: Address
    file: int
    line: int
    column: int
    options: Mapping[str, int]


class DebugFile(NamedTuple):
    folder: bytes
    name: bytes
    checksum: bytes | None
    source: bytes | None


class CallFrame(NamedTuple):
    start: Address
    end: Address
    rules: list[tuple[int, bytes]]  # each in DWARF's encoding, with the offset in the section from which it holds


class DebugInfo:
    """What `.file`, `.loc` and `.cfi_` directives have said."""

    def __init__(self) -> None:
        self.files: dict[int, DebugFile] = {}
        self.lines: list[DebugLine] = []
        self.frames: list[CallFrame] = []
        self.open_frame: CallFrame | None = None
        self.wants_frames = False
        self.frame_rule: Place | None = None  # the first that isadb cannot write


class Program:
    def __init__(self, codecs: Codecs, folders: Folders, report: Report, foresight: Foresight) -> None:
        self.folders = folders
        self.report = report
        self.foresight = foresight
        self.gpu = ChosenGpu(codecs, foresight.kernel_waves)
        self.predefined = Predefined(self.gpu)
        self.symbols = SymbolTable(self.predefined)
        self.sections = Sections()
        self.known_lines: dict[str, bytes] = {}  # those that are one instruction, whatever the symbols
        self.holes: list[Hole] = []
        self.open_sizes: list[tuple[BoundExpression, Place]] = []
        self.kernels: list[KernelBlock] = []
        self.open_kernel: KernelBlock | None = None
        self.metadata: list[TextBlock] = []
        self.debug = DebugInfo()
        self.version: int | None = None  # of the code object
        self.target_ids: dict[str, Place] = {}  # of each `.amdgcn_target`
        self.printed: list[str] = []
        self.not_for_objects: list[tuple[str, Place]] = []  # what is passed over, unless an object is asked for

    @property
    def here(self) -> Address:
        return self.sections.current.here

    def warn(self, message: str, column: int) -> None:
        self.report.warn(message, self.report.place(column))

    def refuse_for_objects(self, message: str, column: int) -> None:
        self.not_for_objects.append((message, self.report.place(column)))

    def refuse_open_kernel(self) -> None:
        if self.open_kernel:
            self.report.error(".amdhsa_kernel has no .end_amdhsa_kernel", self.open_kernel.place)

    def is_defined(self, name: str) -> bool:
        """As `.ifdef` sees it: one that is set to an undefined symbol is not."""
        if self.symbols.is_defined(name):
            return not self.symbols.value_of(self.symbols.definition(name)).undefined
        return self.predefined.defines(name) or any(name == each.header.name for each in self.sections.all)

    def formula(self, arguments: Arguments) -> BoundExpression:
        return self.symbols.bind(arguments.expression(), self.here)

    def number(self, arguments: Arguments) -> int:
        """Reads an expression whose value is known by now."""
        column, expression = arguments.column, arguments.expression()
        if (number := evaluate(expression, self.symbols.numbers)) is not None:
            return number
        return require_number(self.symbols.evaluate(self.symbols.bind(expression, self.here)), column, " by this line")

    def optional_number(self, arguments: Arguments) -> int | None:
        """One that follows a comma. It may be left out between two."""
        return self.number(arguments) if arguments.take(",") and not arguments.sees(",") else None

    def size(self, arguments: Arguments) -> int:
        """Reads an expression that decides how many bytes follow, and may yet depend on later lines."""
        column, formula = arguments.column, self.formula(arguments)
        if (value := self.symbols.evaluate(formula)).is_number:
            return value.number
        index = len(self.open_sizes)
        self.open_sizes.append((formula, self.report.place(column)))
        return self.foresight.sizes[index] if index < len(self.foresight.sizes) else 0

    def assign(self, name: str, arguments: Arguments, column: int) -> None:
        if name in NEXT_FREE:
            self.predefined.restart_count(name, self.number(arguments))
            self.known_lines.clear()  # so that they count again
        else:
            self.symbols.assign(name, arguments.expression(), self.here, column)

    def define_label(self, name: str, column: int) -> None:
        section = self.sections.current
        self.symbols.define_label(name, section.here, column)
        section.labels.setdefault(len(section.ends), []).append(name)

    def add_data(self, data: bytes) -> None:
        self.sections.current.add_data(data, self.report.position)

    def add_hole(
        self, kind: FixupKind | None, formula: BoundExpression, address: Address, size: int, column: int
    ) -> None:
        if address.section.is_empty_in_file:
            raise EncodeError(address.section.only_zeros_message, column)
        self.holes.append(Hole(kind, formula, address, size, self.report.place(column)))

    def pad(self, pattern: bytes, count: int, column: int) -> None:
        if count < 0:
            raise EncodeError(f"the count is negative ({count})", column)
        if not self.sections.current.is_empty_in_file:
            self.sections.spend(len(pattern) * count, column)
        self.sections.current.add_data(pattern, self.report.position, count)


def require_number(value: Value, column: int, when: str = "") -> int:
    if value.is_number:
        return value.number
    if value.undefined:
        raise EncodeError(f"undefined symbol {value.undefined[0].name!r}: its value must be known{when}", column)
    raise EncodeError("this must be a number, not an address that only a linker knows", column)
