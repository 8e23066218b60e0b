"""What to use where a GPU lacks an instruction."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration


class Replacement(NamedTuple):
    example: str | None  # a line that uses the missing mnemonic
    lines: tuple[str, ...]  # those that do the example's work; empty where nothing does
    note: str
    origin: str

    @property
    def advice(self) -> str:
        """As a clause that follows "G lacks M; "."""
        if not self.lines:
            return self.note
        lines = " then ".join(f"`{line}`" for line in self.lines)
        subject = f"for `{self.example}` " if " " in (self.example or "") else ""  # only if it has operands
        return f"{subject}write {lines}: {self.note}"


def replacement_of(catalog: Catalog, mnemonic: str, configuration: Configuration) -> Replacement | None:
    rows = catalog.curated_rows("replacement", "example, instead, note, origin", configuration, mnemonic=mnemonic)
    if not rows:
        return None
    ((example, instead, note, origin),) = rows
    return Replacement(example, tuple((instead or "").splitlines()), note, origin)


def is_exactly_replaced(catalog: Catalog, mnemonic: str, configuration: Configuration) -> bool:
    return any(row[0] for row in catalog.curated_rows("replacement", "is_exact", configuration, mnemonic=mnemonic))
