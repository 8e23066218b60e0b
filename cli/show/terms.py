"""The page of an operand class, a predicate, a feature, a register or a GPU."""

import shlex
from collections.abc import Callable
from typing import Any

from isa_db.reference.builtins import BuiltinTerm
from isa_db.reference.hardware.glossary import HardwareTerm
from isa_db.reference.terms import Definition

from ..text import bold, glued, labelled, some
from .builtin import print_builtin
from .hardware import print_hardware_term

_LISTED = 12
_LABELS = {"gpus": "GPUs", "num_records": "Records", "num_mnemonics": "Mnemonics", "text": "Spelt"}
_FILTERS = {"operand class": "--operand", "predicate": "--requires", "feature": "--requires"}
_INSTRUCTION_LISTS = {"instructions": None, "read_by": "--reads", "written_by": "--writes"}
_SAID_WHEN_UNKNOWN = ("formula", "gpus", "num_records", "instructions")


def print_term(term: Definition, shorten_gpus: Callable[[list[str]], str], source: str, gpu: str | None) -> None:
    if isinstance(term, BuiltinTerm):
        print_builtin(term, shorten_gpus)
        return
    if isinstance(term, HardwareTerm):
        print_hardware_term(term, shorten_gpus)
        return
    print(f"{bold(term.name)}, {term.kind.replace('gpu', 'GPU')}\n")
    rows = []
    for key, value in term._asdict().items():
        if key in ("kind", "name") or (key == "processors" and len(value) == 1):
            continue
        label = _LABELS.get(key) or key.replace("_", " ").capitalize()
        if key == "instructions":
            label = "Used by" if term.kind == "operand class" else "Required by"
        if value is None:
            if key in _SAID_WHEN_UNKNOWN:
                rows.append((label, f"not in source {source}"))
        elif key in _INSTRUCTION_LISTS:
            option = _INSTRUCTION_LISTS[key] or _FILTERS[term.kind]
            rows += _instruction_rows(label, value, f"{option} {term.name}", gpu)
        elif key == "initial_registers":
            rows += [("" if n else "A wave gets", f"{each['name']}: {each['place']}") for n, each in enumerate(value)]
        elif key == "gpus":
            rows.append((label, shorten_gpus(value) or "none"))
        elif value not in ([], {}):
            rows.append((label, _text(key, getattr(term, f"{key}_text", value))))
    labelled(rows)


def _instruction_rows(label: str, names: list[str], query_filter: str, gpu: str | None) -> list[tuple[str, str]]:
    listed = some(names, _LISTED) or "none"
    rows = [(label, f"{listed} (on {gpu})" if gpu else listed)]
    if names[_LISTED + 1 :]:
        options = f"{query_filter} --gpu {shlex.quote(gpu)}" if gpu else query_filter
        rows.append(("", f"`isadb query {options}` lists them"))
    return rows


def _text(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(glued(f"{name} {number}") for name, number in value.items())
    if isinstance(value, list):
        text = some(value, _LISTED // 2) if key == "classes" else ", ".join(map(glued, value))
        return f"{text} (not every GPU has them all)" if key == "registers" else text
    if isinstance(value, int):
        return hex(value) if key == "encoding" else f"{value:,}"
    return str(value)
