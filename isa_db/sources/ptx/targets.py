"""Lists of NVIDIA's targets as the tables write them: `sm_80+`, or every name."""

from collections.abc import Sequence

from isa_db.tsv import read_table


def every_target() -> list[str]:
    return [row["name"] for row in read_table("nvptx/processors")]


def targets_text(targets: Sequence[str]) -> str:
    every = every_target()
    return f"{targets[0]}+" if list(targets) == every[every.index(targets[0]) :] else " ".join(targets)


def read_targets(text: str) -> list[str]:
    every = every_target()
    return every[every.index(text[:-1]) :] if text.endswith("+") else text.split()
