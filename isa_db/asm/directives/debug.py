"""Source lines and call frames, for a debugger."""

from collections.abc import Callable

from isa_db.asm.numbers import leb128
from isa_db.asm.program import CallFrame, DebugFile, DebugLine, Program
from isa_db.asm.statement import Arguments
from isa_db.errors import EncodeError

_SWITCHES = r"(?:basic_block|prologue_end|epilogue_begin)\b"
_SETTINGS = r"(?:is_stmt|isa|discriminator)\b"
_MOST_FILES = 1 << 20
_UNDEFINED = b"\x07"


def _count(arguments: Arguments, what: str) -> int:
    """Numbers here are parted by blanks alone, so they cannot be expressions."""
    digits = arguments.expect(r"0x[0-9a-fA-F]{1,8}\b|[0-9]{1,10}\b", what)
    return int(digits, 16 if digits.startswith("0x") else 10)


def _file(program: Program, arguments: Arguments) -> None:
    if arguments.sees('"'):
        arguments.string()  # a name alone leaves nothing in an object for a GPU
        return
    column, number = arguments.column, _count(arguments, "a file's number or name")
    folder, name = b"", arguments.string()
    if arguments.sees('"'):
        folder, name = name, arguments.string()
    checksum = arguments.expect("0x[0-9a-fA-F]{1,32}", "an MD5 sum") if arguments.take(r"md5\b") else None
    source = arguments.string() if arguments.take(r"source\b") else None
    file = DebugFile(folder, name, int(checksum, 16).to_bytes(16, "big") if checksum else None, source)
    if number >= _MOST_FILES or program.debug.files.setdefault(number, file) != file:
        program.refuse_for_objects(f"file number {number} is taken, or too high", column)


def _locate(program: Program, arguments: Arguments) -> None:
    start = arguments.column
    numbers = [_count(arguments, "a file's number")]
    while len(numbers) < 3 and arguments.text[arguments.position :][:1].isdigit():
        numbers.append(_count(arguments, "a number"))
    file, line, column = [*numbers, 0, 0][:3]
    options = {}
    while name := (switch := arguments.take(_SWITCHES)) or arguments.take(_SETTINGS):
        options[name] = 1 if switch else _count(arguments, "a number")
    if file not in program.debug.files:
        program.refuse_for_objects(f"no .file has the number {file}", start)
    program.debug.lines.append(DebugLine(program.here, file, line, column, options))


def _choose_frame_sections(program: Program, arguments: Arguments) -> None:
    program.debug.wants_frames = ".debug_frame" in [arguments.name() for _ in arguments.each()]


def _begin_frame(program: Program, arguments: Arguments) -> None:
    arguments.take(r"simple\b")
    program.debug.open_frame = CallFrame(program.here, program.here, [])
    if not program.debug.wants_frames:  # .eh_frame is for exceptions, which kernels do not have
        pass_over_frame_rule(program, arguments)


def _end_frame(program: Program, arguments: Arguments) -> None:
    frame, program.debug.open_frame = program.debug.open_frame, None
    if not frame or frame.start.section is not program.here.section:
        raise EncodeError("there is no .cfi_startproc in this section for this to close")
    program.debug.frames.append(frame._replace(end=program.here))


def _add_frame_rule(program: Program, rule: bytes) -> None:
    frame = program.debug.open_frame
    if not frame or frame.start.section is not program.here.section:
        raise EncodeError("this belongs between .cfi_startproc and .cfi_endproc")
    frame.rules.append((program.here.offset, rule))


def _escape(program: Program, arguments: Arguments) -> None:
    _add_frame_rule(program, bytes(program.number(arguments) & 0xFF for _ in arguments.each()))


def _undefine(program: Program, arguments: Arguments) -> None:
    if not (register := arguments.take(r"[1-9][0-9]{0,9}$|0$")):  # DWARF's numbers of named registers are not known
        pass_over_frame_rule(program, arguments)
    else:
        _add_frame_rule(program, _UNDEFINED + leb128(int(register)))


def pass_over_frame_rule(program: Program, arguments: Arguments) -> None:
    program.debug.frame_rule = program.debug.frame_rule or program.report.place()
    arguments.rest()


HANDLERS: dict[str, Callable[[Program, Arguments], None]] = {
    ".file": _file,
    ".loc": _locate,
    ".cfi_sections": _choose_frame_sections,
    ".cfi_startproc": _begin_frame,
    ".cfi_escape": _escape,
    ".cfi_undefined": _undefine,
    ".cfi_endproc": _end_frame,
}
