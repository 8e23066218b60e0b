"""`isadb diff`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .completion import completer
from .options import Db, Mattr, Source, Target, Wave, open_api
from .output import count
from .text import PageFormat, bold, heading, labelled, paragraph, print_json, some

if TYPE_CHECKING:
    from isa_db.isa.replacements import Replacement
    from isa_db.reference.compare.change import Change
    from isa_db.reference.compare.gpus import GpuDiff
    from isa_db.reference.compare.sources import SourceDiff, TableDiff

_LISTED_CHANGES = 30  # more are grouped by kind
_LISTED_KINDS = 25
_FIRST_TABLES = ("processors", "mnemonics")  # what most readers look for, before thousands of records
_LISTED_RECORDS = 60
_EXAMPLES = 3
_NUMBERS = {"opcodes": "opcode", "opcode": "opcode", "sched_class": "scheduling class"}
_POSITION = re.compile(r"^(?:operand|slot) \d+ ")


def _complete_side(ctx: typer.Context, incomplete: str) -> list[str]:
    return completer("sources" if ctx.params.get("sources") else "gpus")(ctx, incomplete)


def command(
    old: Annotated[
        str,
        typer.Argument(
            metavar="A", help="A GPU, generation or architecture; or a source.", autocompletion=_complete_side
        ),
    ],
    new: Annotated[str, typer.Argument(metavar="B", help="What to compare it with.", autocompletion=_complete_side)],
    sources: Annotated[bool, typer.Option("--sources", help="A and B are sources: compare their records.")] = False,
    format: Annotated[
        PageFormat, typer.Option("--format", case_sensitive=False, help="json lists every change.")
    ] = PageFormat.table,
    mattr: Mattr = None,
    wave: Wave = None,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Compare two GPUs by mnemonic: what B added, removed, renamed and changed. Or compare two sources by record.

    Examples:
      isadb diff gfx942 gfx950
      isadb diff rdna3 rdna4 --format json
      isadb diff --sources llvm-23 my-fork --db my.db
    """
    if sources and (source or mattr or wave):
        raise typer.BadParameter("it takes no --source, --mattr or --wave", param_hint="'--sources'")
    with open_api(db, source, None if sources else target) as database:
        if sources:
            _report_sources(database.diff_sources(old, new, target), f"{old} to {new}", format)
        else:
            diff = database.diff(old, new, mattr, wave)
            _report_gpus(diff, database.replacements(diff.removed, new), f"{old} to {new}", format)


def _changed_json(changed: Iterable[Any]) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in each._asdict().items() if key != "changes"}
        | {aspect: change._asdict() for aspect, change in each.changes.items()}
        for each in changed
    ]


def _gpus_json(diff: GpuDiff, replacements: Mapping[str, Replacement]) -> dict[str, Any]:
    return {
        "added": diff.added,
        "removed": diff.removed,
        "renamed": diff.renamed,
        "changed": _changed_json(diff.changed),
        "features": diff.features._asdict(),
        "replacements": {name: each._asdict() for name, each in replacements.items()},
    }


def _table_json(diff: TableDiff) -> dict[str, Any]:
    return {"added": diff.added, "removed": diff.removed, "changed": _changed_json(diff.changed)}


def _sources_json(diff: SourceDiff) -> dict[str, Any]:
    return _table_json(diff.records) | {
        "renamed": [],
        "renumbered": diff.renumbered,
        "tables": {name: _table_json(each) for name, each in diff.tables.items()},
        "not_compared": diff.not_compared,
    }


def _report_gpus(diff: GpuDiff, replacements: Mapping[str, Replacement], title: str, format: PageFormat) -> None:
    if format == PageFormat.json:
        print_json(_gpus_json(diff, replacements), indent=1)
        return
    counts = (f"{len(getattr(diff, verb)):,} {verb}" for verb in ("added", "removed", "renamed", "changed"))
    print(f"{bold(title)}: {', '.join(counts)}")
    if any(diff.features):
        heading("Features")
        labelled(((verb, ", ".join(names)) for verb, names in diff.features._asdict().items() if names), indent=2)
    for verb, names in ("Added", diff.added), ("Removed", diff.removed):
        if names:
            heading(f"{verb} ({len(names):,})")
            paragraph(", ".join(names), indent=2)
    if replacements:
        heading(f"What to use instead ({len(replacements):,})")
        _print_replacements(replacements)
    if diff.renamed:
        heading(f"Renamed ({len(diff.renamed):,})")
        width = max(len(name) for name, _ in diff.renamed)
        for name, new_name in diff.renamed:
            print(f"  {name:{width}} -> {new_name}")
    _print_changes("Changed", [(each.mnemonic, each.changes) for each in diff.changed])


def _print_replacements(replacements: Mapping[str, Replacement]) -> None:
    """Mnemonics with the same note go together, with the lines of the first."""
    alike = defaultdict(list)
    for name, replacement in replacements.items():
        alike[replacement.note].append(name)
    for names in alike.values():
        paragraph(some(names, _EXAMPLES), indent=2, hang=2)
        paragraph(replacements[names[0]].advice, indent=6)


def _report_sources(diff: SourceDiff, title: str, format: PageFormat) -> None:
    if format == PageFormat.json:
        print_json(_sources_json(diff), indent=1)
        return
    added, removed, changed = diff.records
    counts = [f"{len(names):,} {verb}" for verb, names in (("added", added), ("removed", removed)) if names is not None]
    counts.append(f"{len(changed):,} changed of {count(diff.shared, 'shared record')}")
    if diff.renumbered:
        counts.append(f"{diff.renumbered:,} renumbered")
    print(f"{bold(title)}: {', '.join(counts)}")
    tables = {name: diff.tables[name] for name in _FIRST_TABLES if name in diff.tables} | {"": diff.records}
    for name, table in (tables | diff.tables).items():
        _print_table(table, f" {name.replace('_', ' ')}".rstrip())


def _print_table(diff: TableDiff, noun: str) -> None:
    for verb, names in ("Added", diff.added), ("Removed", diff.removed):
        if names:
            heading(f"{verb}{noun} ({len(names):,})")
            paragraph(some(names, _LISTED_RECORDS), indent=2)
    _print_changes(f"Changed{noun}", diff.changed)


def _print_changes(title: str, changed: Iterable[tuple[str, dict[str, Change]]]) -> None:
    if not (changed := list(changed)):
        return
    heading(f"{title} ({len(changed):,})")
    if len(changed) <= _LISTED_CHANGES:
        texts = ((name, [each.describe(aspect) for aspect, each in changes.items()]) for name, changes in changed)
        labelled(((name, "; ".join(each)) for name, each in texts), indent=2)
        return
    kinds = defaultdict(list)
    for name, changes in changed:
        for aspect, change in changes.items():
            for kind in _kinds(aspect, change):
                kinds[kind].append(name)
    commonest = sorted(kinds.items(), key=lambda kind: -len(kind[1]))
    for text, names in commonest[:_LISTED_KINDS]:
        paragraph(text, indent=2, hang=2)
        paragraph(some(names, _EXAMPLES), indent=6)
    rarer = len(commonest[_LISTED_KINDS:])
    rest = f", and {count(rarer, 'rarer kind')} of change" if rarer else ""
    print(f"\n--format json lists them all{rest}.")


def _kinds(aspect: str, change: Change) -> Iterable[str]:
    """A change without its numbers, so that like ones fall together."""
    if aspect in _NUMBERS:
        return [f"a new {_NUMBERS[aspect]}"]
    places = [[_POSITION.subn("", text) for text in texts] for texts in change]
    if not all(places) or not all(is_placed for texts in places for _, is_placed in texts):
        return [change.describe(aspect)]
    return dict.fromkeys(f"operand {was} -> {now}" for (was, _), (now, _) in zip(*places, strict=True))
