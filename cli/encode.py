"""isadb encode"""

import gc
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from isa_db.asm.emitted import Emitted
from isa_db.asm.single import encode_line
from isa_db.codec.codec import Codec
from isa_db.errors import EncodeError
from isa_db.files import write_file

from . import streams
from .encode_formats import EncodeFormat, line_encoder, render
from .options import Db, Gpu, Mattr, Source, Target, Wave, open_api
from .output import warn
from .source_options import Defsyms, IncludeFolders, defined_symbols, include_folders, print_diagnostics

if TYPE_CHECKING:
    from isa_db.asm.assembly import Assembly

_looks_like_file = re.compile(r"(?:[\w.~:-]*[/\\])+[\w.-]*|[\w-][\w.-]*\.(?:s|S|asm|txt|isa)").fullmatch


_ELF = (EncodeFormat.object, EncodeFormat.hsaco)
_BINARY = (EncodeFormat.raw, *_ELF)
_BY_SUFFIX = {".o": EncodeFormat.object, ".co": EncodeFormat.hsaco, ".hsaco": EncodeFormat.hsaco}


def command(
    words: Annotated[list[str] | None, typer.Argument(metavar="[TEXT|FILE]", show_default=False)] = None,
    gpu: Gpu = None,
    file: streams.File = None,
    format: Annotated[
        EncodeFormat, typer.Option("--format", help="What to write: one section's bytes, or an ELF object or hsaco.")
    ] = EncodeFormat.listing,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here; a failed run leaves it untouched.")
    ] = None,
    section: Annotated[str, typer.Option("--section", metavar="NAME", help="The section to write.")] = ".text",
    include: IncludeFolders = None,
    defsym: Defsyms = None,
    version: Annotated[
        int | None,
        typer.Option(
            "--amdhsa-code-object-version", metavar="N", help="4, 5 or 6 (the default), unless the file says."
        ),
    ] = None,
    each_line: streams.EachLine = False,
    explain: streams.Explain = False,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    target: Target = None,
    db: Db = None,
) -> None:
    """Turn assembly into bytes: one instruction, or a whole file with macros, up to a loadable code object.

    Examples:
      isadb encode --gpu gfx1030 "v_add_f32 v1, v2, v3"
      isadb encode kernel.s -I include --defsym N=4 --format hsaco -o kernel.co
    """
    text = " ".join(words or [])
    if words and len(words) > 1 and _looks_like_file(words[0]):
        raise typer.BadParameter("encode takes one file; -o names the output, and .include reads others")
    file = streams.choose_file(words or [], file, _looks_like_file)
    output = None if output == "-" else output
    _check_output(format, output, section, explain)
    database = open_api(db, source, target)
    streams.protect_inputs(output, [database.path, *filter(None, [file])])
    if each_line:
        if format in _BINARY or output or (explain and format != EncodeFormat.json):
            raise typer.BadParameter(
                "--each-line prints a line for each line, so not with a binary format, -o or --explain"
            )
        if gpu is None or include or defsym or section != ".text":
            raise typer.BadParameter("--each-line needs --gpu, and takes no -I, --defsym or --section")
        codec = database.codec(gpu, mattr, wave)
        streams.answer_each_line(file, text, line_encoder(codec, format, explain))
        return

    symbols = defined_symbols(defsym)
    is_one_line = file is None and "\n" not in text
    is_plain = is_one_line and format not in _ELF and section == ".text" and not symbols and version is None
    if is_plain and gpu and (piece := _lone_instruction(database.codec(gpu, mattr, wave), text)):
        _write(piece.data if format == EncodeFormat.raw else render([piece], format, explain), output)
        return

    from isa_db.asm.diagnostics import AssemblyError

    gc.disable()  # assembling makes no garbage cycles, and looking for them takes a quarter of its time
    try:
        with nullcontext(text) if file is None else streams.open_text(file) as stream:
            assembly = database.assembly(
                stream,
                gpu,
                mattr,
                wave,
                name="<text>" if file is None else streams.name_of(file),
                include=include_folders(include, file),
                confine=False,
                defsym=symbols,
                code_object_version=version,
            )
        result = _result(assembly, format, section, explain)
    except AssemblyError as error:
        _print_messages(error.printed, output)
        print_diagnostics(error.diagnostics, is_one_line)
        raise typer.Exit(1) from None
    finally:
        gc.enable()
    streams.protect_inputs(output, assembly.files_read)
    _print_messages(assembly.printed, output)
    print_diagnostics(assembly.warnings, is_one_line)
    _write(result, output)


def _check_output(format: EncodeFormat, output: str | None, section: str, explain: bool) -> None:
    if explain and format not in (EncodeFormat.listing, EncodeFormat.json):
        raise typer.BadParameter("--explain goes with --format listing or json")
    if format in _ELF and section != ".text":
        raise typer.BadParameter(f"--format {format} holds every section, so it takes no --section")
    if format in _BINARY and output is None and sys.stdout.isatty():
        raise typer.BadParameter("raw bytes would garble the terminal; give -o FILE, or a pipe")
    if output and format == EncodeFormat.listing and (meant := _BY_SUFFIX.get(Path(output).suffix.lower())):
        warn(f"{streams.printable(output)} gets a text listing; did you mean --format {meant}?")


def _lone_instruction(codec: Codec, text: str) -> Emitted | None:
    """None unless that is all there is to it. Loading the assembler would take a quarter of the time."""
    try:
        data, warnings = encode_line(codec, text)
    except EncodeError:
        return None
    return Emitted(0, data, 1, (), codec) if data and not warnings else None


def _print_messages(printed: Iterable[str], output: str | None) -> None:
    """What `.print` said goes to standard output, as with llvm-mc, unless the result does."""
    for line in printed:
        print(line, file=sys.stdout if output else sys.stderr)


def _result(assembly: "Assembly", format: EncodeFormat, section: str, explain: bool) -> bytes | Iterator[str]:
    if format in _ELF:
        return assembly.relocatable() if format == EncodeFormat.object else assembly.code_object()
    if format == EncodeFormat.raw:
        return assembly.section_data(section)
    return render(assembly.pieces(section), format, explain)


def _write(result: bytes | Iterator[str], output: str | None) -> None:
    if output:
        write_file(output, [result] if isinstance(result, bytes) else map(str.encode, _in_blocks(result)))
    elif isinstance(result, bytes):
        sys.stdout.buffer.write(result)
    else:
        sys.stdout.writelines(_in_blocks(result))


def _in_blocks(lines: Iterator[str]) -> Iterator[str]:
    while block := "".join(islice(lines, 4096)):
        yield block
