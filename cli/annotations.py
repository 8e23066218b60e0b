"""`kernels --annotate`."""

from collections.abc import Iterable, Iterator

from isa_db.analysis.liveness import AnnotatedKernel, LiveInstruction

from . import streams
from .output import RowFormat, warn, write_json_array, write_rows

_CSV = "name", "gpu", "file", "line", "address", "text", "vgprs", "agprs", "sgprs", "live", "free", "is_peak"
_WIDEST_TEXT = 64


def write_annotations(kernels: Iterable[AnnotatedKernel], format: RowFormat) -> None:
    if format == RowFormat.json:
        write_json_array(map(_as_json, kernels))
    elif format == RowFormat.csv:
        write_rows(_CSV, (row for kernel in kernels for row in _rows(kernel)), format)
    else:
        for number, kernel in enumerate(kernels):
            print("\n" * bool(number) + "\n".join(map(streams.printable, _listing(kernel))))


def _cells(instruction: LiveInstruction) -> dict[str, object]:
    cells = instruction._asdict() | instruction.place._asdict() | instruction.counts._asdict()
    return {name: cells[name] for name in _CSV if name in cells}


def _as_json(kernel: AnnotatedKernel) -> dict[str, object]:
    return {
        **{"name": kernel.name, "gpu": kernel.gpu, "file": kernel.place.file, "peak": kernel.peak._asdict()},
        **{"start": kernel.start, "never_used": kernel.never_used, "caveats": kernel.caveats},
        "instructions": list(map(_cells, kernel.instructions)),
    }


def _rows(kernel: AnnotatedKernel) -> Iterator[list[object]]:
    for caveat in kernel.caveats:
        warn(f"{kernel.name or kernel.place}: {caveat}")
    return ([kernel.name, kernel.gpu, *_cells(each).values()] for each in kernel.instructions)


def _listing(kernel: AnnotatedKernel) -> Iterator[str]:
    files = [
        (column, name) for column, name in enumerate(("VGPRs", "AGPRs", "SGPRs")) if kernel.peak[column] or column != 1
    ]
    places = [each.place.seen_from(kernel.place).removeprefix("line ") for each in kernel.instructions]
    left = max(map(len, ["at", *places]))
    middle = min(max(len(each.text) for each in kernel.instructions), _WIDEST_TEXT)
    yield f"{kernel.name or '(no name)'}: {kernel.gpu}, at {kernel.place}"
    for number, (name, where) in enumerate(kernel.start.items()):
        yield f"  {'' if number else 'starts with':<12}  {name} in {where}"
    yield f"  {'at':>{left}} {' '.join(name for _, name in files)}      {'instruction':<{middle}}  live"
    for place, each in zip(places, kernel.instructions, strict=True):
        counts = " ".join(f"{each.counts[column]:>5}" for column, _ in files)
        yield f"  {place:>{left}} {counts} {'peak' * each.is_peak:<4} {each.text:<{middle}}  {each.live}".rstrip()
    yield f"  peak          {', '.join(f'{kernel.peak[column]} {name}' for column, name in files)}"
    if peak := next((each for each in kernel.instructions if each.is_peak), None):
        yield f"  free at peak  {peak.free or 'none'} (at {peak.place.seen_from(kernel.place)})"
    yield f"  never used    {kernel.never_used or 'none'}"
    for caveat in kernel.caveats:
        yield f"  caveat        {caveat}"
