"""What the hardware does not check by itself: pairs of instructions, single ones and clauses."""

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration

ANY = "any"
"""The kind of every instruction, and the type of one that fits any clause."""
INTERNAL = "internal"
"""The type of an instruction that may be in any clause, but not first."""


class Role(StrEnum):
    FIRST = auto()
    SECOND = auto()


class RegisterRelation(StrEnum):
    """How the registers of the two instructions meet."""

    OVERLAP = auto()
    SAME = auto()
    PARTIAL = auto()  # they overlap, and are not the same
    OTHER_MNEMONIC = auto()  # they overlap, and the mnemonics differ


class Hazard(NamedTuple):
    """A row of `hazard`, whose columns say what each field holds."""

    name: str
    description: str
    requirement: str
    wait_states: int | None
    fix: str | None
    severity: str
    is_for_xnack: bool
    origin: str
    doubt: str | None
    first: str
    first_registers: str | None
    second: str
    second_registers: str | None
    relation: RegisterRelation
    needs: str
    replaced_by: str | None
    through: str | None
    bounded_by: str | None
    excused_by: str | None
    primed_by: str | None
    primed_registers: str | None
    unprimed_by: str | None

    @property
    def is_llvm_demand(self) -> bool:
        return _names_llvm(self.origin)

    @property
    def kinds(self) -> set[str]:
        """Those that it names."""
        counted = (term.partition(" ")[2].lstrip("!") for term in self.needs.split(", "))
        others = self.replaced_by, self.through, self.excused_by, self.primed_by, *(self.unprimed_by or "").split()
        return set(filter(None, (self.first, self.second, *others, *counted)))


class Restriction(NamedTuple):
    """A row of `restriction`."""

    name: str
    kind: str
    registers: str | None
    other_registers: str | None
    severity: str
    description: str
    origin: str
    doubt: str | None

    @property
    def is_llvm_demand(self) -> bool:
        return _names_llvm(self.origin)


def _names_llvm(origin: str) -> bool:
    return "LLVM" in origin.split(", ")


class Membership(NamedTuple):
    """With a condition, only some instructions of the mnemonic are of the kind."""

    kind: str
    condition: str | None


class Involvement(NamedTuple):
    role: Role
    hazard: Hazard
    only_as: str | None  # the kind's description, where only some forms of the instruction are of it


class Hazards:
    """Those of one GPU."""

    def __init__(self, catalog: Catalog, configuration: Configuration) -> None:
        self._catalog = catalog
        self._configuration = configuration
        rows = catalog.curated_rows("hazard", ", ".join(Hazard._fields), configuration)
        self.all = [
            each._replace(is_for_xnack=bool(each.is_for_xnack), relation=RegisterRelation(each.relation))
            for each in map(Hazard._make, rows)
        ]

    @cached_property
    def restrictions(self) -> list[Restriction]:
        rows = self._catalog.curated_rows("restriction", ", ".join(Restriction._fields), self._configuration)
        return list(map(Restriction._make, rows))

    @cached_property
    def clause_types(self) -> dict[str, str]:
        """By mnemonic. Empty where a clause has no such rule."""
        return dict(self._catalog.curated_rows("clause_member", "mnemonic, type", self._configuration))

    def memberships(self, mnemonic: str) -> list[Membership]:
        rows = self._catalog.curated_rows("hazard_member", "kind, condition", self._configuration, mnemonic=mnemonic)
        return list(map(Membership._make, rows))

    def involving(self, memberships: Iterable[Membership]) -> list[Involvement]:
        """Those in which an instruction of these kinds can be first, then those in which it can be second."""
        conditions: dict[str, str | None] = {}
        for kind, condition in memberships:
            is_conditional = condition and conditions.get(kind, kind)
            conditions[kind] = self._descriptions[kind] if is_conditional else None
        pairs = [(Role.FIRST, each, each.first) for each in self.all]
        pairs += [(Role.SECOND, each, each.second) for each in self.all]
        return [Involvement(role, hazard, conditions[kind]) for role, hazard, kind in pairs if kind in conditions]

    @cached_property
    def _descriptions(self) -> dict[str, str]:
        curated = self._catalog.curated
        return dict(
            curated.rows("SELECT name, description FROM hazard_kind WHERE table_set_id = ?", curated.table_set.id)
        )


def hazard_names(catalog: Catalog) -> set[str]:
    """Those of pairs and restrictions, on any GPU."""
    select = (
        "SELECT name FROM hazard WHERE table_set_id = ?1 UNION SELECT name FROM restriction WHERE table_set_id = ?1"
    )
    return {name for (name,) in catalog.curated.rows(select, catalog.curated.table_set.id)}
