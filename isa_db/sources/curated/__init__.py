"""Facts beyond LLVM's tables. Each subject's module expands its rules in data/ into rows as the database is built."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from isa_db.sources.curated.manuals import confined_to_manuals
from isa_db.sources.curated.scope import CuratedRow, RuleScope
from isa_db.sources.records import Tables

# Without these a GPU could not be asked about or assembled for, and they seldom change between generations.
_INFERRED = {
    "accesses",
    "bit_fields",
    "data_types",
    "descriptor",
    "effects",
    "kinds",
    "limits",
    "relations",
    "summaries",
}


def curated_rows(tables: Tables) -> Iterator[tuple[str, list[CuratedRow]]]:
    """Each table's name with its rows. A subject is a module here with `TARGETS` and `expand(scope)`.

    Its rows leave out the processors that no manual covers, unless it is one of `_INFERRED`.
    A source that does not say which GPUs have its records gets no rows. It borrows those of the bundled source.
    """
    if all(record.modes is None for record in tables.records):
        return
    scope = RuleScope(tables)
    for found in iter_modules(__path__):
        subject = import_module(f"{__name__}.{found.name}")
        if tables.target in getattr(subject, "TARGETS", ()):
            infers = found.name in _INFERRED
            for table, rows in subject.expand(scope).items():
                yield table, list(confined_to_manuals(scope, rows, infers)) if scope.without_manual else rows
