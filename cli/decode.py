"""isadb decode"""

import io
import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import redirect_stdout
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from isa_db.api import Database
from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError
from isa_db.listing.code_object import CodeObject
from isa_db.listing.inputs import File, InputKind
from isa_db.listing.listing import ListingPiece
from isa_db.listing.parts import place_instructions
from isa_db.listing.plan import owner_of
from isa_db.listing.single import decode_line, read_typed
from isa_db.listing.spelling import describe, refusal, text_line
from isa_db.objects.stretches import StretchKind

from . import streams
from .listings import has_colour, list_files, print_listing, write_texts
from .options import Db, Gpu, Mattr, Source, Target, Wave, open_api
from .output import tell, write_rows

_LIST_KEYS = "code_object", "gpu", "kind", "wave", "address", "size", "name", "file"
_LIST_LINE = "{:<6}  {:<13}  {:<8}  {:<4}  {:>8}  {:>7}  {}"
_looks_like_file = re.compile(r"[^\s,;\[]*[./\\][^\s,;]*").fullmatch


class DecodeFormat(StrEnum):
    listing = "listing"
    text = "text"
    asm = "asm"
    source = "source"
    json = "json"


def command(
    words: Annotated[list[str] | None, typer.Argument(metavar="[HEX...|FILE...]", show_default=False)] = None,
    gpu: Gpu = None,
    file: streams.File = None,
    format: Annotated[
        DecodeFormat, typer.Option("--format", help="How to write the instructions.")
    ] = DecodeFormat.listing,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, once all has gone well.")
    ] = None,
    input: Annotated[
        InputKind, typer.Option("--input", help="Read the file as hex, or as bare bytes.")
    ] = InputKind.auto,
    list_: Annotated[bool, typer.Option("--list", help="List the code objects and their kernels.")] = False,
    kernel: Annotated[
        str | None, typer.Option("--kernel", metavar="GLOB", help="Only these kernels or functions.")
    ] = None,
    number: Annotated[
        int | None, typer.Option("--object", metavar="N", help="Only this code object, as --list numbers them.")
    ] = None,
    structure: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="Take words apart as a buffer, image or sampler, or as a register."),
    ] = None,
    each_line: streams.EachLine = False,
    explain: streams.Explain = False,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    target: Target = None,
    db: Db = None,
) -> None:
    """Turn bytes into assembly: hex, a pasted dump, a bare binary, code objects, offload bundles or ROCm libraries.

    Two hex digits are a byte in memory order, and eight are a 32-bit word.

    Examples:
      isadb decode --gpu gfx1030 02 07 02 06
      isadb decode librocrand.so.1 --gpu gfx90a --kernel '*philox*'
      isadb decode kernel.hsaco --format source -o kernel.s
      isadb decode --as buffer --gpu gfx942 00001000 00007f00 00000400 00020000
    """
    output = None if output == "-" else output
    if structure is not None:
        from .decode_as import print_fields, read_words

        is_plain = format in (DecodeFormat.listing, DecodeFormat.text, DecodeFormat.json) and input != InputKind.raw
        if not is_plain or each_line or list_ or kernel is not None or number is not None:
            raise typer.BadParameter("--as takes words in hex, and prints text or json")
        if gpu is None:
            raise typer.BadParameter("each GPU has its own fields; name one with --gpu")
        database, path = open_api(db, source, target), streams.choose_file(words or [], file, lambda _: False)
        streams.protect_inputs(output, [database.path, *filter(None, [path])])
        decoded = database.decode_as(structure, read_words(words or [], path), gpu, mattr, wave)
        _print_to(output, lambda: print_fields(decoded, format == DecodeFormat.json))
        return
    paths = streams.choose_files(words or [], file, _looks_like_file)
    text = " ".join(words or [])
    _refuse_clashes(format, input, explain, each_line, len(paths), gpu, list_ or number is not None, kernel is not None)
    files: list[File] | bytes = [sys.stdin.buffer if path == "-" else path for path in paths]
    if not paths and not each_line:
        files, input = _argument_bytes(text), InputKind.raw
        if gpu is None:
            raise typer.BadParameter("hex does not name its GPU; give one with --gpu")

    database = open_api(db, source, target)
    streams.protect_inputs(output, [database.path, *paths])
    if format in (DecodeFormat.asm, DecodeFormat.source) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # That is what `encode` reads, whatever the terminal shows.
    if each_line and gpu:
        answer = _line_decoder(database.codec(gpu, mattr, wave), format, explain)
        _print_to(output, lambda: streams.answer_each_line(paths[0] if paths else None, text, answer))
        return
    code_objects = database.code_objects(files, gpu, mattr, wave, kernel=kernel, number=number, input=input)
    if list_:
        _print_to(output, lambda: _list(code_objects, format, names_files=len(paths) > 1))
    elif format == DecodeFormat.source:
        write_texts([database.write_source(_only(code_objects))], output)
    elif paths and explain:
        print_listing(_explained(code_objects, format), output)
    elif paths:
        list_files(database, code_objects, format, output, len(paths))
    else:
        _decode_arguments(database, _only(code_objects), format, explain, output)


def _refuse_clashes(
    format: DecodeFormat,
    input: InputKind,
    explain: bool,
    each_line: bool,
    files: int,
    gpu: str | None,
    chooses_object: bool,
    chooses_kernel: bool,
) -> None:
    is_assembly = format in (DecodeFormat.asm, DecodeFormat.source)
    draws = explain and format != DecodeFormat.json
    if explain and is_assembly:
        raise typer.BadParameter(f"--explain does not go with --format {format}")
    if each_line and (is_assembly or input == InputKind.raw or draws):
        raise typer.BadParameter("--each-line prints one line for each, so not with asm, source, raw or --explain")
    if (each_line or not files) and (chooses_object or chooses_kernel):
        raise typer.BadParameter("--list, --kernel and --object choose from a code object, not from hex")
    if input == InputKind.raw and not files:
        raise typer.BadParameter("--input raw needs a file")
    if each_line and gpu is None:
        raise typer.BadParameter("--each-line needs --gpu")
    if files > 1 and (each_line or format == DecodeFormat.source):
        raise typer.BadParameter("--each-line and --format source take one file")
    if chooses_kernel and format == DecodeFormat.source:
        raise typer.BadParameter("--format source writes a whole code object, so not with --kernel")


def _argument_bytes(text: str) -> bytes:
    data = read_typed(text)
    if text.strip() and not data:
        raise IsadbError("the arguments hold no hex")
    return data


def _only(code_objects: Iterator[CodeObject]) -> CodeObject:
    first, *others = islice(code_objects, 2)
    if others:
        raise IsadbError(f"{first.file} holds several code objects; choose one with --gpu or --object (see --list)")
    return first


def _line_decoder(codec: Codec, format: DecodeFormat, explain: bool) -> Callable[[str], str]:
    import json

    from .explain import explanation

    def answer(line: str) -> str:
        instruction = decode_line(codec, line)
        if instruction is None:
            return ""
        if format != DecodeFormat.json:
            return text_line(instruction)
        return json.dumps(describe(instruction) | (explanation(instruction, codec) if explain else {}))

    return answer


def _decode_arguments(
    database: Database, code: CodeObject, format: DecodeFormat, explain: bool, output: str | None
) -> None:
    (stretch,) = code.stretches
    invalid = [placed for placed in place_instructions(code, stretch) if placed.instruction.error]
    if not (invalid and output):
        pieces = _explained([code], format) if explain else database.listing([code], format, colour=has_colour(output))
        write_texts((piece.text for piece in pieces), output)
    for placed in invalid:
        place = f"at byte {placed.offset}: " if len(placed.instruction.data) < len(stretch.data) else ""
        tell(f"error: {place}{refusal(placed.instruction)}")
    if invalid:
        raise typer.Exit(1)


def _print_to(output: str | None, print_all: Callable[[], None]) -> None:
    if output is None:
        print_all()
        return
    with redirect_stdout(io.StringIO()) as text:
        print_all()
    write_texts([text.getvalue()], output)


def _explained(code_objects: Iterable[CodeObject], format: DecodeFormat) -> Generator[ListingPiece, None, None]:
    import json

    from .explain import explain, explanation

    gap = ""
    stretches = ((code, stretch) for code in code_objects for stretch in code.stretches)
    for code, stretch in stretches:
        codec = code.codec(stretch)
        for placed in place_instructions(code, stretch):
            instruction = placed.instruction
            if format == DecodeFormat.json:
                place = {"offset": placed.offset, "address": placed.address, **owner_of(code, stretch)}
                text = json.dumps(place | describe(instruction) | explanation(instruction, codec)) + "\n"
            else:
                title = f"; {streams.printable(placed.symbol or '')} at {placed.address:#x}\n" if code.number else ""
                text, gap = gap + title + explain(instruction, codec), "\n"
            invalid_bytes = len(instruction.data) if instruction.error else 0
            yield ListingPiece(text, bool(invalid_bytes), invalid_bytes, code.progress[0])


def _list(code_objects: Iterable[CodeObject], format: DecodeFormat, names_files: bool) -> None:
    rows = (row for code in code_objects for row in _list_rows(code))
    if format == DecodeFormat.json:
        write_rows(_LIST_KEYS, rows, "json")
        return
    # A line each, however narrow the terminal: mangled names fit no table.
    heading, previous = _LIST_LINE.format("object", *_LIST_KEYS[1:-1]) + "\n", None
    for number, gpu, kind, wave, address, size, name, file in rows:
        if names_files and file != previous:
            heading += streams.printable(f"{file}:") + "\n"
        line = _LIST_LINE.format(number, gpu, kind, wave or "", f"{address:#x}", size, name or "")
        sys.stdout.write(heading + streams.printable(line.rstrip()) + "\n")
        heading, previous = "", file


def _list_rows(code: CodeObject) -> Iterator[tuple[object, ...]]:
    if code.number is None:
        raise IsadbError(f"{code.file} is bare machine code, with no kernels or code objects to list")
    for each in code.stretches:
        if each.kind != StretchKind.PADDING:
            for name in each.names or [None]:
                yield code.number, code.gpu, each.kind, each.wave, each.address, len(each.data), name, code.file
