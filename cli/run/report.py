"""A run's trace, profile and findings, as text and as JSON."""

import json
import sys
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from isa_db.analysis.finding import Position
from isa_db.execution.arguments import Given
from isa_db.execution.report import RunReport, TracedInstruction

from .. import streams
from ..output import count, tell, write_rows

_SHOWN_RUNS = 8  # of lanes with one value


def _place(place: Position) -> dict[str, object]:
    return {"file": place.file, "line": place.line, "address": place.address}


def _short(place: Position) -> str:
    return place.seen_from(place).removeprefix("line ")


def _bits(value: int | list[int]) -> str:
    if isinstance(value, int):
        return f"{value:#x}"
    runs = [(bits, len(list(lanes))) for bits, lanes in groupby(value)]
    shown = [f"{bits:#x}" + f"*{length}" * (length > 1) for bits, length in runs[:_SHOWN_RUNS]]
    return f"[{' '.join(shown)}{' ...' * (len(runs) > _SHOWN_RUNS)}]"


class TextReport:
    def trace(self, each: TracedInstruction) -> None:
        written = ", ".join(f"{name} = {_bits(value)}" for name, value in each.written.items())
        print(streams.printable(f"{_short(each.place):>6} | {each.text:<44} {written}".rstrip()))

    def finish(self, report: RunReport, shown: Sequence[Given]) -> None:
        if report.profile is not None:
            rows = (
                [_short(each.place), each.count, each.matrix_cycles, each.bank_conflicts, each.text]
                for each in report.profile
            )
            write_rows(["place", "count", "matrix_cycles", "bank_conflicts", "instruction"], rows)
        if report.findings:
            from ..check.report import write_text

            write_text(report.findings, with_repeats=True)
        for position, each in enumerate(shown if report.is_complete else ()):
            if isinstance(each, np.ndarray):
                values = np.array2string(each.ravel(), threshold=8, edgeitems=4, max_line_width=sys.maxsize)
                print(streams.printable(f"argument {position}: {values}"))
        sys.stdout.flush()
        errors = f", {count(len(report.findings), 'error')}" if report.findings else ""
        tell(f"{report.kernel} ran {count(report.instructions, 'instruction')} for {report.gpu}{errors}")
        if report.approximate:
            tell(f"a GPU may differ in the last bits of {', '.join(report.approximate)}")


class JsonReport:
    """A trace may be long, so it is written as it comes, before the other keys."""

    def __init__(self, is_traced: bool) -> None:
        self._is_traced = is_traced
        self._has_begun = False

    def trace(self, each: TracedInstruction) -> None:
        sys.stdout.write(",\n" if self._has_begun else '{"trace": [\n')
        sys.stdout.write(json.dumps(_place(each.place) | {"text": each.text, "written": each.written}))
        self._has_begun = True

    def finish(self, report: RunReport, shown: Sequence[Given]) -> None:
        document = {name: getattr(report, name) for name in ("kernel", "gpu", "instructions", "approximate")}
        document["findings"] = []
        if report.findings:
            from ..check.report import as_json

            document["findings"] = list(map(as_json, report.findings))
        if report.profile is not None:
            document["profile"] = [
                _place(each.place) | dict(list(each._asdict().items())[1:]) for each in report.profile
            ]
        if self._has_begun:
            print("\n], " + json.dumps(document).removeprefix("{"))
        else:
            print(json.dumps({"trace": []} | document if self._is_traced else document))
