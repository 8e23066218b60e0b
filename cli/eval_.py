"""`isadb eval`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from isa_db.errors import IsadbError
from isa_db.semantics.wave.evaluation import EvaluatedOperand, Evaluation

from .options import Db, Gpu, Mattr, Source, Wave, open_api
from .output import write_rows


class EvalFormat(StrEnum):
    table = "table"
    json = "json"


def command(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One ALU instruction, in quotes.")],
    gpu: Gpu,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REGISTER=VALUE]...",
            help="Bits as an integer (v1=0xff, s[2:3]=-1, scc=1), or a float of the operand's type (v1=1.5, v2=-inf). "
            "A packed operand takes one float for all elements, or one for each (v1=1.0,2.0). lane=N picks the lane.",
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
    """Run one ALU instruction, for one active lane, by the formula that `isadb show` prints.

    Floats round to nearest even, with denormals and IEEE mode on.

    Example:
      isadb eval "v_bfe_u32 v0, v1, 8, 4" --gpu gfx1100 v1=0xabcd
      isadb eval "v_fma_f32 v0, -v1, v2, 1.0 clamp" --gpu gfx942 v1=0.5 v2=1.5 --format json
    """
    assert gpu is not None
    with open_api(db, source) as database:
        evaluation = database.evaluate(text, gpu, map(_split, values or ()), mattr=mattr, wave=wave)
    if format is EvalFormat.json:
        print(json.dumps({operand.text: _hex(operand) for operand in evaluation.written}))
    else:
        _print_table(evaluation)


def _split(assignment: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise IsadbError(f"expected REGISTER=VALUE, not {assignment[:40]!r}; put the whole instruction in quotes")
    return name, value


def _hex(operand: EvaluatedOperand) -> str:
    return f"0x{operand.bits:0{-(-operand.width // 4)}x}"


def _print_table(evaluation: Evaluation) -> None:
    for formula in evaluation.formulas:
        print(formula.text.replace("; ", "\n"))
    print()
    rows = [
        (access, operand.name, operand.text, operand.type, _hex(operand), operand.values)
        for access, operands in (("read", evaluation.read), ("written", evaluation.written))
        for operand in operands
    ]
    write_rows(("access", "name", "operand", "type", "bits", "value"), rows)
