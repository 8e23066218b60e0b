"""`isadb layout`."""

from collections import defaultdict
from itertools import chain
from shutil import get_terminal_size
from typing import Annotated

import typer

from isa_db.api import Database
from isa_db.errors import IsadbError
from isa_db.isa.matrices import Matrix, MatrixInstruction
from isa_db.semantics.layouts import ElementPlace, MatrixLayout

from .options import Db, Gpu, Mattr, Source, Wave, assignment, open_api
from .output import RowFormat, warn, write_rows

_GAP = "  "


def command(
    mnemonic: Annotated[
        str,
        typer.Argument(
            metavar="MNEMONIC|TEXT",
            help="A matrix instruction or a transposing load, or in quotes a whole instruction that reads other lanes.",
        ),
    ],
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REGISTER=VALUE]...", help="For exec and what chooses the lanes, as `eval` takes them."
        ),
    ] = None,
    gpu: Gpu = None,
    matrix: Annotated[
        Matrix | None,
        typer.Option("--matrix", case_sensitive=False, help="Only this one. index is that of a sparse A."),
    ] = None,
    type: Annotated[
        str | None,
        typer.Option("--type", metavar="TYPE", help="For f8f6f4, that of A and B: fp8 (default), bf8, fp6, bf6, fp4."),
    ] = None,
    format: Annotated[
        RowFormat, typer.Option("--format", case_sensitive=False, help="json and csv have a row for each place.")
    ] = RowFormat.table,
    mattr: Mattr = None,
    wave: Wave = None,
    db: Db = None,
    source: Source = None,
) -> None:
    """Show which lane, register and bits hold each element of a matrix instruction's A, B, C and D.

    For DPP, a swizzle or a permute, show which lane reads which; for a transposing load, where each element goes.

    Examples:
      isadb layout v_wmma_f32_16x16x16_f16 --gpu gfx1201 --matrix D
      isadb layout v_mfma_f32_32x32x64_f8f6f4 --gpu MI355X --type fp4 --format csv
      isadb layout "v_mov_b32_dpp v0, v1 row_ror:3" --gpu gfx1100
      isadb layout "ds_bpermute_b32 v0, v1, v2" --gpu gfx942 "v1=4*(lane^1)"
      isadb layout ds_read_b64_tr_b16 --gpu gfx950
    """
    if gpu is None:
        raise typer.BadParameter("layouts differ between GPUs, so name one", param_hint="'--gpu'")
    with open_api(db, source) as database:
        text = mnemonic  # The argument keeps its released name, though it may be a whole instruction.
        mnemonic, *operands = text.split() or [""]
        kinds = _kinds(database, mnemonic, gpu, mattr, wave)
        if "matrix" not in kinds and (operands or not kinds.isdisjoint({"cross_lane", "transposing"})):
            from .lane_map import print_lane_map

            if matrix or type:
                raise typer.BadParameter("--matrix and --type are for matrix instructions")
            print_lane_map(database.lane_map(text, gpu, map(assignment, values or ()), mattr=mattr, wave=wave), format)
            return
        if values:
            raise typer.BadParameter("put the whole instruction in quotes; a matrix's layout takes no values")
        if operands:
            warn("this is the layout without modifiers, in registers that are counted from 0")
        layouts = database.layout(mnemonic, gpu, matrix, type=type, mattr=mattr, wave=wave)
    if format != RowFormat.table:
        write_rows(ElementPlace._fields, chain.from_iterable(layout.places() for layout in layouts), format)
        return
    print(_title(layouts[0].instruction, layouts[0].wave))
    for before, layout in zip([None, *layouts], layouts, strict=False):
        print(f"\n{layout.description()}")
        if before and before.rule.matrix is Matrix.C and before.rule[1:] == layout.rule[1:]:
            print("  laid out as C is")
            continue
        for name, formula in layout.formulas().items():
            print(f"  {name} = {formula}")
        _draw(layout)


def _kinds(database: Database, mnemonic: str, gpu: str, mattr: str | None, wave: int | None) -> set[str]:
    """None for a name that is wrong, which the call after this one explains."""
    try:
        return set(database.show(mnemonic, gpu, mattr, wave)[0].get("kinds") or ())
    except IsadbError:
        return set()


def _title(instruction: MatrixInstruction, wave: int) -> str:
    parts = [f"{instruction.m}x{instruction.n}x{instruction.k}"]
    parts += [f"{instruction.blocks} blocks"] * (instruction.blocks > 1)
    parts += [f"wave{wave}"]
    if instruction.cycles:
        narrow = f" ({instruction.narrow_cycles} if neither input has 8 bits)" if instruction.narrow_cycles else ""
        parts += [f"{instruction.cycles} cycles{narrow}", f"{instruction.operations_per_cycle} operations per cycle"]
    return f"{instruction.mnemonic}: {', '.join(parts)}"


def _draw(layout: MatrixLayout) -> None:
    """A line for each lane and a column for each slot, in as many panels as the terminal's width needs."""
    places: defaultdict[tuple[int, int, int], list[ElementPlace]] = defaultdict(list)
    for place in layout.places():
        places[place.lane, place.register, place.lsb].append(place)
    lanes = sorted({key[0] for key in places})
    slots = sorted({key[1:] for key in places})
    has_blocks = layout.instruction.blocks > 1
    columns = [
        [_slot_name(*slot, layout.rule.width), *(_element(places[(lane, *slot)], has_blocks) for lane in lanes)]
        for slot in slots
    ]
    width = max(map(len, chain.from_iterable(columns)))
    labels = ["lane", *(f"{lane:4}" for lane in lanes)]
    per_panel = max(1, (get_terminal_size().columns - len(_GAP + labels[0])) // (width + len(_GAP)))
    per_panel = 1 << (per_panel.bit_length() - 1)
    legend = "block:row,column" if has_blocks else "row,column"
    print(f"  cells are {legend}" + ("; v1.16 is register 1 from bit 16" if layout.rule.width < 32 else ""))
    for start in range(0, len(columns), per_panel):
        print()
        for label, *cells in zip(labels, *columns[start : start + per_panel], strict=True):
            print(_GAP.join(["", label, *(cell.rjust(width) for cell in cells)]))


def _slot_name(register: int, lsb: int, width: int) -> str:
    if width == 64:
        return f"v[{register}:{register + 1}]"
    return f"v{register}" if width == 32 else f"v{register}.{lsb}"


def _element(places: list[ElementPlace], has_blocks: bool) -> str:
    first, last = places[0], places[-1]
    columns = str(first.column) if first is last else f"{first.column}-{last.column}"
    return f"{first.block}:{first.row},{columns}" if has_blocks else f"{first.row},{columns}"
