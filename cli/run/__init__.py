"""`isadb run`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from isa_db.api.running import MAX_STEPS

from ..options import Db, Gpu, Mattr, Source, Wave, open_api
from ..output import progress_bar
from ..programs import inputs, refusing
from ..source_options import Defsyms, IncludeFolders, defined_symbols, include_folders


class RunFormat(StrEnum):
    text = "text"
    json = "json"


def command(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A source file, code object or library; - is standard input.")
    ],
    groups: Annotated[str, typer.Option("--groups", metavar="X[,Y[,Z]]", help="How many workgroups.")],
    threads: Annotated[str, typer.Option("--threads", metavar="X[,Y[,Z]]", help="The size of one workgroup.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ARGUMENT]...",
            help="x.npy is a buffer, f32[64,64] one of zeros, i32=5 a value, and null a null pointer.",
        ),
    ] = None,
    lds: Annotated[int, typer.Option("--lds", metavar="BYTES", min=0, help="LDS to add to the kernel's own.")] = 0,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FOLDER", help="Write argument N's buffer to FOLDER/N.npy.")
    ] = None,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="Also find races, reads of what was never written, and missing waits.")
    ] = False,
    max_steps: Annotated[
        int, typer.Option("--max-steps", metavar="N", min=1, help="Stop a wave that has run so many instructions.")
    ] = MAX_STEPS,
    trace: Annotated[
        bool, typer.Option("--trace", help="Print one wave's instructions, with what they write.")
    ] = False,
    trace_wave: Annotated[
        int | None, typer.Option("--trace-wave", metavar="N", min=0, help="Trace this wave of the grid, not the first.")
    ] = None,
    profile: Annotated[
        bool, typer.Option("--profile", help="Print each instruction's count, matrix cycles and LDS bank conflicts.")
    ] = False,
    kernel: Annotated[
        str | None, typer.Option("--kernel", metavar="GLOB", help="The kernel, if there are several.")
    ] = None,
    gpu: Gpu = None,
    format: Annotated[RunFormat, typer.Option("--format", case_sensitive=False, help="How to write.")] = RunFormat.text,
    include: IncludeFolders = None,
    defsym: Defsyms = None,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    db: Db = None,
) -> None:
    """Run a kernel on the CPU, from the formulas of its instructions.

    Exits with 1 if the kernel has a fault.

    Examples:
      isadb run add.s x.npy y.npy 'f32[1000]' i32=1000 --groups 4 --threads 256 -o out
      isadb run matmul.hsaco a.npy b.npy 'f32[64,64]' null null --groups 1 --threads 256 --lds 8192 --sanitize
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are small, and starting threads takes time.
    from isa_db.execution.report import RunError

    from .arguments import check_outputs, read_argument, read_size, write_buffers
    from .report import JsonReport, TextReport

    sizes, texts = (read_size("--groups", groups), read_size("--threads", threads)), arguments or []
    given = [read_argument(text) for text in texts]
    if output is not None:
        check_outputs(output, given, [file, *texts])
    is_traced = trace or trace_wave is not None
    writer = JsonReport(is_traced) if format == RunFormat.json else TextReport()
    with open_api(db, source) as database, refusing(), progress_bar("Running") as progress:
        try:
            report = database.run(
                inputs([file])[0],
                given,
                groups=sizes[0],
                threads=sizes[1],
                lds=lds,
                kernel=kernel,
                gpu=gpu,
                sanitize=sanitize,
                max_steps=max_steps,
                profile=profile,
                trace=writer.trace if is_traced else None,
                traced_wave=trace_wave or 0,
                mattr=mattr,
                wave=wave,
                include=include_folders(include, None),
                confine=False,
                defsym=defined_symbols(defsym),
                progress=None if is_traced else progress,
            )
        except RunError as error:
            report = error.report
    if output is not None and report.is_complete:
        write_buffers(output, given)
    writer.finish(report, given if output is None else [])
    if report.findings:
        raise typer.Exit(1)
