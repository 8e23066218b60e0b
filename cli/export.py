"""`isadb export`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from isa_db.api import Database
from isa_db.api.reference import export_lines

from .options import Db, Gpu, Mattr, Source, Target, Wave, open_api
from .text import print_json

_LINES_PER_WRITE = 16


class ExportFormat(StrEnum):
    json = "json"


def command(
    gpu: Gpu = None,
    self_contained: Annotated[
        bool, typer.Option("--self-contained", help="One object, with all that a decoder and a printer need.")
    ] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of that object.")] = False,
    mattr: Mattr = None,
    wave: Wave = None,
    format: Annotated[ExportFormat, typer.Option("--format", case_sensitive=False, hidden=True)] = ExportFormat.json,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Write every instruction of a GPU as JSON, with mask, match and fields. The first match in the array wins.

    Examples:
      isadb export --gpu gfx1030 > gfx1030.json
      isadb export --gpu gfx942 --self-contained > gfx942.json
    """
    if schema:
        print_json(Database.export_schema(), indent=1)
        return
    if gpu is None:
        raise typer.BadParameter("name the GPU to export, such as gfx1030", param_hint="'--gpu'")
    with open_api(db, source, target) as database:
        if self_contained:
            print_json(database.export_document(gpu, mattr, wave))
        else:
            _write_array(export_lines(database, gpu, mattr, wave))


def _write_array(lines: list[bytes]) -> None:
    write = sys.stdout.buffer.write
    write(b"[")
    for start in range(0, len(lines), _LINES_PER_WRITE):
        write((b",\n " if start else b"") + b",\n ".join(lines[start : start + _LINES_PER_WRITE]))
    write(b"]\n")
