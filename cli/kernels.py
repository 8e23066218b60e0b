"""`isadb kernels`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Annotated

import typer

from isa_db.analysis.summary import KernelSummary, Unit

from . import streams
from .options import Db, Gpu, Mattr, Source, Wave, open_api
from .output import RowFormat, write_rows
from .programs import Files, Kernel, inputs, reading
from .source_options import Defsyms, IncludeFolders, defined_symbols, include_folders

_JSON = "name", "gpu", "target", "wave", "file", *KernelSummary._fields[KernelSummary._fields.index("vgprs") :]
_DECLARED = "declared_vgprs", "declared_agprs", "declared_sgprs"
_CSV = (
    *("name", "gpu", "target", "wave", "file", "vgprs", "agprs", "sgprs", *_DECLARED, "lds", "scratch"),
    *("occupancy", "limited_by", "arguments", "instructions", *(f"{unit}_instructions" for unit in Unit), "loops"),
)
_TABLE = "gpu", "wave", "vgprs", "agprs", "sgprs", "lds", "scratch", "occupancy", "limited_by", "instructions", "name"
_DEEPEST_INDENT = 12


def command(
    files: Files,
    gpu: Gpu = None,
    kernel: Kernel = None,
    format: Annotated[
        RowFormat, typer.Option("--format", case_sensitive=False, help="How to write.")
    ] = RowFormat.table,
    details: Annotated[
        bool, typer.Option("--details", help="Describe each kernel in full, as is done when there is only one.")
    ] = False,
    annotate: Annotated[
        bool, typer.Option("--annotate", help="List the code with the live registers at each instruction.")
    ] = False,
    include: IncludeFolders = None,
    defsym: Defsyms = None,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    db: Db = None,
) -> None:
    """Summarize kernels: arguments, registers used and declared, LDS, scratch, occupancy and instruction mix.

    Examples:
      isadb kernels librocrand.so.1 --gpu gfx90a
      isadb kernels first.s second.hsaco --kernel 'gemm*' --details
      isadb kernels gemm.s --annotate
    """
    folders, symbols = include_folders(include, None), defined_symbols(defsym)
    with open_api(db, source) as database:
        if annotate:
            from .annotations import write_annotations

            annotated = database.annotate(
                inputs(files), gpu, mattr, wave, kernel=kernel, include=folders, confine=False, defsym=symbols
            )
            with reading(annotated) as listings:
                write_annotations(listings, format)
            return
        found = database.kernels(
            inputs(files), gpu, mattr, wave, kernel=kernel, include=folders, confine=False, defsym=symbols
        )
        with reading(found) as kernels:
            first = list(islice(kernels, 2))
            if format == RowFormat.table and (details or len(first) == 1):
                for number, each in enumerate(chain(first, kernels)):
                    print("\n" * bool(number) + "\n".join(map(streams.printable, _description(each))))
            else:
                _write(chain(first, kernels), format)


def _write(kernels: Iterable[KernelSummary], format: RowFormat) -> None:
    columns, cells_of = {
        RowFormat.table: (_TABLE, _table_cells),
        RowFormat.csv: (_CSV, _flat_cells),
        RowFormat.json: (_JSON, _json_cells),
    }[format]
    write_rows(columns, ([cells[name] for name in columns] for cells in map(cells_of, kernels)), format)


def _json_cells(kernel: KernelSummary) -> dict[str, object]:
    loops = [
        {"line": place.line, "address": place.address, "depth": depth, "instructions": instructions, "mix": mix}
        for place, depth, instructions, mix in kernel.loops
    ]
    return kernel._asdict() | {
        "file": kernel.place.file,
        "declared": kernel.declared and kernel.declared._asdict(),
        "arguments": [argument._asdict() for argument in kernel.arguments],
        "loops": loops,
    }


def _flat_cells(kernel: KernelSummary) -> dict[str, object]:
    return {
        **kernel._asdict(),
        **dict(zip(_DECLARED, kernel.declared or (None, None, None), strict=True)),
        **{f"{unit}_instructions": kernel.mix.get(unit, 0) for unit in Unit},
        "file": kernel.place.file,
        "arguments": len(kernel.arguments),
        "loops": len(kernel.loops),
    }


def _table_cells(kernel: KernelSummary) -> dict[str, object]:
    cells = _flat_cells(kernel) | {"gpu": kernel.target}
    for file in "vgprs", "agprs", "sgprs":
        if declared := cells[f"declared_{file}"]:
            cells[file] = f"{cells[file]}/{declared}"
    return cells


def _description(kernel: KernelSummary) -> Iterator[str]:
    yield f"{kernel.name or '(no name)'}: {kernel.target}, wave{kernel.wave}, at {kernel.place}"
    uses = zip(("VGPRs", "AGPRs", "SGPRs"), (kernel.vgprs, kernel.agprs, kernel.sgprs), strict=True)
    registers = [
        f"{used} {file}" + f" of {declared}" * bool(declared)
        for (file, used), declared in zip(uses, kernel.declared or (None, None, None), strict=True)
        if used or file != "AGPRs"
    ]
    yield f"  registers     {', '.join(registers)}"
    if kernel.declared:
        yield f"  memory        {kernel.lds:,} bytes of LDS, {kernel.scratch:,} of scratch for each lane"
        yield f"  occupancy     {kernel.occupancy} waves per SIMD, limited by {' and '.join(kernel.limited_by)}"
    for number, argument in enumerate(kernel.arguments):
        words = " ".join(filter(None, (argument.type, argument.name)))
        kind = f"{words} ({argument.kind})" if words else argument.kind
        yield f"  {'' if number else 'arguments':<12}  {argument.size} bytes at {argument.offset}: {kind}"
    yield f"  instructions  {_mix(kernel.instructions, kernel.mix)}"
    for number, loop in enumerate(kernel.loops):
        where = "  " * (min(loop.depth, _DEEPEST_INDENT) - 1) + loop.place.seen_from(kernel.place)
        where += f" (depth {loop.depth:,})" * (loop.depth > _DEEPEST_INDENT)
        yield f"  {'' if number else 'loops':<12}  {where}, {_mix(loop.instructions, loop.mix)}"


def _mix(instructions: int, mix: Mapping[Unit, int]) -> str:
    return f"{instructions:,}: {', '.join(f'{count:,} {unit}' for unit, count in mix.items())}"
