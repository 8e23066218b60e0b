"""Makes the generated tables of data/builtins again. It needs clang, libLLVM and the headers of both.

python -m isa_db.probing /usr/lib/llvm-22
"""

import csv
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from isa_db.isa.catalog import Catalog
from isa_db.probing.calls import constant_parameters
from isa_db.probing.outcomes import Outcome, main_steps
from isa_db.probing.prober import Findings, Prober, stand_in
from isa_db.store.database import connect
from isa_db.store.table_sets import open_tables
from isa_db.tsv import DATA


def main(llvm: Path) -> None:
    version = subprocess.check_output([llvm / "bin/llvm-config", "--version"], text=True).strip()
    prober = Prober(llvm, Catalog(open_tables(connect(None, None), f"llvm-{version.partition('.')[0]}", "amdgpu")))
    findings: dict[str, Findings] = {}
    for found in prober.every_mode():
        findings[f"{found.gpus[0]}/{found.wave}"] = found
        print(f"{found.gpus[0]}, wave{found.wave}: {len(found.survey):,} compile", file=sys.stderr)
    modes = [(mode, " ".join(found.gpus), f"clang {version}") for mode, found in findings.items()]
    _write("modes", ("mode", "gpus", "compiler"), modes)
    columns = "name", "signature", "constants", "feature", "intrinsics", "modes_with_feature"
    _write("names", columns, _name_rows(prober, findings))
    _write("links", ("name", "modes", "condition", "instructions"), _link_rows(prober.declarations, findings))


def _name_rows(prober: Prober, findings: dict[str, Findings]) -> Iterator[tuple[str, ...]]:
    for name, declared in prober.declarations.items():
        granting = [mode for mode, found in findings.items() if declared.feature in found.features]
        yield (
            name,
            declared.signature.replace(f" {name}(", " ("),
            " ".join(str(place + 1) for place in constant_parameters(declared)),
            declared.feature,
            " ".join(prober.intrinsics_of[name]),
            _ranges(granting, findings),
        )


def _link_rows(names: Iterable[str], findings: dict[str, Findings]) -> Iterator[tuple[str, ...]]:
    for name in names:
        modes = defaultdict(list)
        for mode, found in findings.items():
            for condition, outcome in found.survey.get(stand_in(name), {}).items():
                modes[condition, _marked(name, outcome)].append(mode)
        for (condition, instructions), having in modes.items():
            yield name, _ranges(having, findings), condition, instructions


def _marked(name: str, outcome: Outcome) -> str:
    """Brackets mark the instructions that only serve the others."""
    main = main_steps(name, outcome)
    return " ".join(step.text if step in main else f"({step.text})" for step in outcome)


def _ranges(having: list[str], every: Iterable[str]) -> str:
    runs = (list(run) for is_in, run in groupby(every, having.__contains__) if is_in)
    return " ".join(f"{run[0]}..{run[-1]}" if run[1:] else run[0] for run in runs)


def _write(table: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with (DATA / "builtins" / f"{table}.tsv").open("w", encoding="utf-8", newline="") as file:
        file.write("# Made by `python -m isa_db.probing`.\n")
        writer = csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_NONE, quotechar=None)
        writer.writerows([columns, *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
