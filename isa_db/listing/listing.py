"""Machine code as text. Code repeats itself, so each distinct instruction is laid out once."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import chain, compress, count, islice
from operator import iadd, itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from isa_db.codec.branch_padding import is_hazard
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction
from isa_db.codec.scanner import PlainConversion, Scanner
from isa_db.errors import IsadbError
from isa_db.listing.code_object import CodeObject
from isa_db.listing.colours import Painter
from isa_db.listing.parallel import LEAST_SHARE, map_in_order
from isa_db.listing.parts import CodePart, cut_by_guess
from isa_db.listing.plan import Job, ListingFormat, NamedRelocation, Planner
from isa_db.listing.spelling import (
    DATA_PER_LINE,
    data_directive,
    data_rows,
    describe,
    quote,
    statement,
    with_note,
    with_target,
    words,
)
from isa_db.objects.stretches import StretchKind

_REMEMBERED_LINES, _REMEMBERED_OBJECTS = 400_000, 30_000
_JSON_WEIGHT = 10  # how much longer a line of JSON is
_FEW_JOBS = 3
_PARTS_PER_SHARE = 5  # so that a process with easier code takes more
_TEXT_WIDTH = 58
_LOW_RANGE = 0x1000
_Value = TypeVar("_Value")


class _Unusual(NamedTuple):
    """What placing a line needs to know of a branch or a fault."""

    distance: int | None  # of a branch that may take a label
    text: str
    invalid_bytes: int


_Line = tuple[str, str, _Unusual | str, str]
"""The text before the address, room for its high and its low digits, and the text after it.

Until it is placed, an unusual line says so where the low digits go.
"""
_PIECES, _HIGH, _LOW = 4, 1, 2


class _Laid(NamedTuple):
    """Lines that have their addresses, but no names yet."""

    pieces: list[str]
    per_line: int
    starts: list[int]  # of each line and then of what follows, in words
    unusual: dict[int, _Unusual]  # by line


class ListingPiece(NamedTuple):
    text: str
    invalid: int  # places whose bytes are no instruction
    invalid_bytes: int
    progress: float  # how far into the input it ends


def list_code(
    code_objects: Iterable[CodeObject], format: ListingFormat, colour: bool, names_files: bool, processes: int
) -> Generator[ListingPiece, None, None]:
    paint = Painter(colour and format == ListingFormat.listing)
    jobs = Planner(format, paint, names_files).jobs(code_objects)
    if format == ListingFormat.json:
        return map_in_order(_JsonLister().piece, jobs, lambda job: _JSON_WEIGHT * len(job.part.data), processes)
    return _list_text(jobs, format, paint, processes)


def _list_text(
    jobs: Iterator[Job], format: ListingFormat, paint: Painter, processes: int
) -> Generator[ListingPiece, None, None]:
    """Lists the jobs on several processes. If there are only a few jobs, the processes share each one instead."""
    first: list[Job] = []
    try:
        first.extend(islice(jobs, _FEW_JOBS + 1))
    except (IsadbError, OSError):  # List the code that was read before raising the error.
        yield from map(_TextLister(format, paint, processes).piece, first)
        raise
    has_few = len(first) <= _FEW_JOBS
    lister = _TextLister(format, paint, processes if has_few else 1)
    try:
        yield from map_in_order(
            lister.piece,
            chain(first, jobs),
            lambda job: len(job.part.data),
            1 if has_few else processes,
            lister.scanners.save_tables,
        )
    finally:
        lister.scanners.save_tables()


class _Scanners(Generic[_Value]):
    """One for each codec. Together they remember at most so many instructions."""

    def __init__(
        self, convert: Callable[[Instruction], _Value], most: int, convert_plain: PlainConversion[_Value] | None = None
    ) -> None:
        self._conversions = convert, convert_plain
        self._most = most
        self._made: dict[Codec, Scanner[_Value]] = {}

    def scan(self, codec: Codec, part: CodePart) -> tuple[list[_Value], list[int]]:
        """What is kept of each instruction, and the word at which each starts, with the end."""
        if codec not in self._made:
            self._made[codec] = codec.scanner(*self._conversions)
        scanner = self._made[codec]
        scanner.most_remembered = self._most // len(self._made)
        return scanner.scan(part.data, part.vgpr_msb)[:2]

    def save_tables(self) -> None:
        for scanner in self._made.values():
            scanner.save_tables()


class _JsonLister:
    def __init__(self) -> None:
        import json

        self._encode = json.JSONEncoder(check_circular=False).encode
        self._scanners = _Scanners(lambda instruction: (instruction, describe(instruction)), _REMEMBERED_OBJECTS)

    def piece(self, job: Job) -> ListingPiece:
        described, starts = self._scanners.scan(job.codec, job.part) if job.kind != StretchKind.DATA else ([], [])
        relocations = _relocations_by_index(job, starts)
        lines = []
        for index, (_, description) in enumerate(described):
            place = {"offset": job.offset + 4 * starts[index], "address": job.address + 4 * starts[index]}
            own = [each._asdict() for each in relocations.get(index, ())]
            lines.append(self._encode({**place, **description, **job.owner, "relocations": own}) + "\n")
        return _piece(job, lines, (len(instruction.data) for instruction, _ in described if instruction.error))


class _TextLister:
    def __init__(self, format: ListingFormat, paint: Painter, processes: int) -> None:
        self._processes = processes
        self._format = format
        self._paint = paint
        self._has_labels = format.has_labels
        self._has_addresses = format == ListingFormat.listing
        self._indent = "\t" if format.has_labels else ""
        self._before_address, _, self._after_words = paint.dim("// \0").partition("\0")
        is_usual = self._has_addresses and not paint.is_on
        self.scanners = _Scanners(self._line, _REMEMBERED_LINES, _unpainted_lines if is_usual else self._plain_lines)

    def piece(self, job: Job) -> ListingPiece:
        if job.kind == StretchKind.PADDING and self._has_labels:
            return _piece(job, [f"\t.zero {len(job.part.data)}{self._paint.dim(' ; padding')}\n"], ())
        if job.kind == StretchKind.DATA:
            laid = self._place(job.address, *self._data_lines(job))
        else:
            laid = self._lay_out_shared(job) or self._lay_out(job.codec, job.part, job.address)
        if self._has_labels:
            self._add_names(job, laid)
        return _piece(job, laid.pieces, filter(None, (each.invalid_bytes for each in laid.unusual.values())))

    def _lay_out(self, codec: Codec, part: CodePart, address: int) -> _Laid:
        return self._place(address, *self.scanners.scan(codec, part))

    def _place(self, address: int, lines: list[_Line], starts: list[int]) -> _Laid:
        # No string is made for a line: the pieces of all lines go into one list, which is changed in slices.
        pieces: list[Any] = reduce(iadd, lines, [])
        unusual = pieces[_LOW::_PIECES]
        if self._has_addresses:
            pieces[_HIGH::_PIECES], pieces[_LOW::_PIECES] = _address_digits(address, starts)
        else:
            pieces[_LOW::_PIECES] = pieces[_HIGH::_PIECES]
        return _Laid(pieces, _PIECES, starts, {index: unusual[index] for index in compress(count(), unusual)})

    def _lay_out_shared(self, job: Job) -> _Laid | None:
        """Lays one job out on several cores. None if that would not pay, or did not work."""
        data, codec = job.part.data, job.codec
        shares = min(self._processes, len(data) // LEAST_SHARE)
        # Code with s_set_vgpr_msb cannot be cut into parts without decoding it first.
        if shares < 2 or codec.machine.vgpr_msb_fields:
            return None

        def work(part: CodePart) -> tuple[str, list[int], dict[int, _Unusual]]:
            pieces, _, starts, unusual = self._lay_out(codec, part, job.address + part.distance)
            # A single string is the quickest to send between processes.
            return "".join(pieces), [start + part.distance // 4 for start in starts], unusual

        parts = cut_by_guess(data, codec, len(data) // (_PARTS_PER_SHARE * shares))
        results = map_in_order(work, parts, lambda _: LEAST_SHARE, shares, self.scanners.save_tables)
        whole = _Laid([], 1, [0], {})
        for text, starts, unusual in list(results):
            if (last := whole.unusual.get(len(whole.pieces) - 1)) and last.invalid_bytes:
                return None  # The cut may lie within an instruction.
            whole.unusual.update((len(whole.pieces) + index, each) for index, each in unusual.items())
            whole.pieces.extend(text.splitlines(keepends=True))
            whole.starts[-1:] = starts
        return whole

    def _line(self, instruction: Instruction) -> _Line:
        text, is_sound = instruction.text or "", not (instruction.error or instruction.warning)
        unusual: _Unusual | str = ""
        if instruction.error:
            unusual = _Unusual(None, text, len(instruction.data))
        elif is_sound and instruction.branch is not None:
            unusual = _Unusual(instruction.branch, text, 0)
        text, note = statement(instruction, is_exact=self._format == ListingFormat.asm)
        return self._head(text), "", unusual, self._tail(instruction.data, note)

    def _plain_lines(self, code: bytes) -> Callable[[str, int, int, int | None], _Line]:
        def line(text: str, first: int, last: int, branch: int | None) -> _Line:
            unusual = "" if branch is None else _Unusual(branch, text, 0)
            return self._head(text), "", unusual, self._tail(code[4 * first : 4 * last + 4])

        return line

    def _head(self, text: str) -> str:
        if not self._has_addresses:
            return self._indent + text
        return f"\t{self._paint.statement(text)}{' ' * (_TEXT_WIDTH - len(text))} {self._before_address}"

    def _tail(self, data: bytes, note: str = "") -> str:
        note = note and self._paint.fault(with_note("", note))
        return f": {words(data)}{self._after_words}{note}\n" if self._has_addresses else f"{note}\n"

    def _add_names(self, job: Job, laid: _Laid) -> None:
        """Relocations, labels, and the labels in branches."""
        pieces, per_line, starts, unusual = laid
        relocations = _relocations_by_index(job, starts)
        for index, own in relocations.items():
            tail = per_line * (index + 1) - 1
            pieces[tail] = with_note(pieces[tail][:-1], ", ".join(map(str, own))) + "\n"
        places = ((_index_at(starts, address - job.address), name) for address, name in job.labels.items())
        labels = {index: quote(name) for index, name in places if index is not None}
        for index, (distance, text, _) in unusual.items():
            may_take_label = distance is not None and index not in relocations
            if may_take_label and (label := self._label(job, distance or 0, index, starts, labels)):
                rest = pieces[per_line * index].removeprefix(self._head(text))
                pieces[per_line * index] = self._head(with_target(text, label)) + rest
        for index, label in labels.items():
            pieces[per_line * index] = f"{self._paint.label(f'{label}:')}\n{pieces[per_line * index]}"

    def _label(self, job: Job, distance: int, index: int, starts: list[int], labels: dict[int, str]) -> str | None:
        """The name of the branch's target, which is added to `labels`. None where it must keep its number."""
        target = _index_at(starts, 4 * starts[index] + distance)
        if target is None:
            return None
        if not self._has_addresses and is_hazard(job.codec, distance):
            return None  # given a label, the assembler would add an s_nop
        if target not in labels:
            labels[target] = f"{job.label_prefix}{job.address + 4 * starts[target]:x}"
        label = labels[target]
        return label if label.startswith((".L", '"')) or not job.codec.looks_like_register(label) else None

    def _data_lines(self, job: Job) -> tuple[list[_Line], list[int]]:
        data = job.part.data
        lines: list[_Line] = [(self._head(data_directive(row)), "", "", self._tail(row)) for row in data_rows(data)]
        return lines, [offset // 4 for offset in (*range(0, len(data), DATA_PER_LINE), len(data) + 3)]


def _unpainted_lines(code: bytes) -> Callable[[str, int, int, int | None], _Line]:
    """As `_plain_lines` for the commonest listing, but quicker: all the code is turned into hex at once."""
    shown = words(code[: len(code) & ~3])

    def line(text: str, first: int, last: int, branch: int | None) -> _Line:
        unusual = "" if branch is None else _Unusual(branch, text, 0)
        return f"\t{text.ljust(_TEXT_WIDTH)} // ", "", unusual, f": {shown[9 * first : 9 * last + 8]}\n"

    return line


def _piece(job: Job, lines: list[str], faults: Iterable[int]) -> ListingPiece:
    """`faults` has the size of each place whose bytes are no instruction."""
    invalid = list(faults)
    return ListingPiece("".join([job.heading, *lines]), len(invalid), sum(invalid), job.progress)


def _address_digits(first: int, starts: list[int]) -> tuple[Sequence[str], Sequence[str]]:
    """The high and the low digits of each instruction's address. They are looked up, which beats formatting each."""
    low = _low_digits(first % 4)
    skipped = first % _LOW_RANGE // 4
    highs: list[str] = []
    for high in range(first // _LOW_RANGE, (first + 4 * starts[-1]) // _LOW_RANGE + 1):
        highs += [f"{high:09X}"] * len(low)
    lows = low * (len(highs) // len(low))
    pick = itemgetter(*starts, 0)  # with a single index it would give no tuple
    return pick(highs[skipped:])[:-2], pick(lows[skipped:])[:-2]


@cache
def _low_digits(remainder: int) -> list[str]:
    return [f"{low:03X}" for low in range(remainder, _LOW_RANGE, 4)]


def _index_at(starts: list[int], distance: int) -> int | None:
    """Of the instruction that starts so many bytes into the part."""
    index = bisect_left(starts, distance // 4)
    return index if index < len(starts) - 1 and 4 * starts[index] == distance else None


def _relocations_by_index(job: Job, starts: list[int]) -> dict[int, list[NamedRelocation]]:
    found = defaultdict(list)
    for relocation in job.relocations:
        found[bisect_right(starts, (relocation.offset - job.offset) // 4) - 1].append(relocation)
    return found
