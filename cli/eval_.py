"""`isadb eval`."""

import json
import re
from collections import defaultdict
from enum import StrEnum
from typing import Annotated

import typer

from isa_db.semantics.wave.evaluation import EvaluatedOperand, Evaluation

from .options import Db, Gpu, Mattr, Source, Wave, assignment, open_api
from .output import write_rows


class EvalFormat(StrEnum):
    table = "table"
    json = "json"


def command(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One instruction, in quotes.")],
    gpu: Gpu,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REGISTER=VALUE]...",
            help="Bits as an integer (v1=0xff, s[2:3]=-1, scc=1), or a float of the operand's type (v1=1.5, v2=-inf). "
            "A packed operand takes one float for all elements, or one for each (v1=1.0,2.0). lane=N picks the lane. "
            "A VGPR takes a value for each lane too (v1=7,3,... or v1=4*lane), and memory takes words (lds[16]=1,2).",
        ),
    ] = None,
    format: Annotated[EvalFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")] = (
        EvalFormat.table
    ),
    mattr: Mattr = None,
    wave: Wave = None,
    db: Db = None,
    source: Source = None,
) -> None:
    """Run one instruction by the formula that `isadb show` prints.

    It runs in one lane, or in the whole wave if lanes read each other or have values of their own.
    Floats round to nearest even, with denormals and IEEE mode on unless mode=BITS says otherwise.

    Example:
      isadb eval "v_bfe_u32 v0, v1, 8, 4" --gpu gfx1100 v1=0xabcd
      isadb eval "v_fma_f32 v0, -v1, v2, 1.0 clamp" --gpu gfx942 v1=0.5 v2=1.5 --format json
      isadb eval "v_add_u32 v0, v1, v1 row_shr:1" --gpu gfx942 v1=lane
    """
    assert gpu is not None
    with open_api(db, source) as database:
        evaluation = database.evaluate(text, gpu, map(assignment, values or ()), mattr=mattr, wave=wave)
        lanes = database.codec(gpu, mattr, wave).wave
    if format is EvalFormat.json:
        print(json.dumps(_as_json(evaluation, lanes)))
    else:
        _print_tables(evaluation)


def _hex(operand: EvaluatedOperand) -> str:
    return f"0x{operand.bits:0{-(-operand.width // 4)}x}"


def _as_json(evaluation: Evaluation, wave: int) -> dict[str, str | list[str | None]]:
    """A VGPR has an entry for each lane, which is null where the lane does not write it."""
    found: dict[str, str | list[str | None]] = {}
    for operand in evaluation.written:
        if operand.lane is None or _is_memory(operand):
            found[operand.text] = _hex(operand)
        elif isinstance(lanes := found.setdefault(operand.text, [None] * wave), list):
            lanes[operand.lane] = _hex(operand)
    return found


def _is_memory(operand: EvaluatedOperand) -> bool:
    return operand.text.startswith(f"{operand.name}[")


def _print_tables(evaluation: Evaluation) -> None:
    for formula in evaluation.formulas:
        print(formula.text.replace("; ", "\n"))
    passed = [("read", each) for each in evaluation.read] + [("written", each) for each in evaluation.written]
    shared = [
        (access, operand.name, operand.text, operand.type, _hex(operand), operand.values)
        for access, operand in passed
        if operand.lane is None
    ]
    if shared:
        print()
        write_rows(("access", "name", "operand", "type", "bits", "value"), shared)
    if len(shared) < len(passed):
        print()
        _print_lanes([(access, operand) for access, operand in passed if operand.lane is not None])


def _print_lanes(passed: list[tuple[str, EvaluatedOperand]]) -> None:
    """A row for each lane, and a column for each operand and each memory."""
    cells: dict[int | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    columns: dict[str, None] = {}
    for access, operand in passed:
        values = ", ".join(hex(int(each)) if _is_bits(operand) else str(each) for each in operand.values)
        if _is_memory(operand):
            column, values = f"{operand.name} {access}", f"{operand.text.removeprefix(operand.name)}={values}"
        else:
            column = f"{operand.name} ({operand.text}) {access}"
        columns[column] = None
        cells[operand.lane][column].append(values)
    rows = (
        [lane, *(" ".join(cells[lane][column]) for column in columns)]
        for lane in sorted(cells, key=lambda lane: lane or 0)
    )
    write_rows(("lane", *columns), rows)


def _is_bits(operand: EvaluatedOperand) -> bool:
    return re.fullmatch(r"(\d+x)?b\d+", operand.type) is not None
