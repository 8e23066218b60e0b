"""What instructions do to registers beyond what LLVM's operand lists say."""

from collections.abc import Collection, Iterable
from enum import StrEnum, auto
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.gpus import Configuration


class Access(StrEnum):
    # On an operand
    ACCUMULATES = auto()  # a destination that is a source too
    UPDATES = auto()  # a source that is a destination too
    WRITES = auto()  # a destination that LLVM lists as a source
    KEEPS = auto()  # a destination that is written in part, or only if a condition holds
    KEEPS_HALF = auto()  # the same, unless the text names the half or SDWA says what becomes of the other
    WITHHELD = auto()  # not written, unless a modifier has it RETURNED
    RETURNED = auto()
    RETURNS_FIRST_HALF = auto()
    INDEXED_BY_M0 = auto()
    SETS_VGPR_MSB = auto()
    THIRD_SOURCE = auto()  # s_set_vgpr_msb moves it as it does a third source
    UNMOVED = auto()
    # On a register that the text does not name
    READS_IMPLICITLY = auto()
    WRITES_IMPLICITLY = auto()
    LEAVES_ALONE = auto()
    LOW_HALF_ONLY = auto()
    BOTH_HALVES = auto()


class AccessRule(NamedTuple):
    subject: str  # a role, an implicit register, or "result"
    effect: Access
    modifier: str | None  # what the text must have for it to apply


class ImplicitRegisters(NamedTuple):
    """Those that the hardware touches without their being named, by LLVM's names. None: the source does not say."""

    reads: tuple[str, ...] | None
    writes: tuple[str, ...] | None


def access_rules(catalog: Catalog, entry: Entry, configuration: Configuration) -> list[AccessRule]:
    """Those of a pair are on the roles of its halves."""
    halves = {"X": entry.mnemonic, "Y": entry.second_mnemonic} if entry.second_mnemonic else {"": entry.mnemonic}
    return [
        AccessRule(subject + half, Access(effect), modifier)
        for half, mnemonic in halves.items()
        for subject, effect, modifier, extension in catalog.curated_rows(
            "access_rule", "subject, effect, modifier, extension", configuration, mnemonic=mnemonic
        )
        if extension in (None, entry.extension)
    ]


def corrected(listed: Iterable[str], effects: Collection[tuple[str, Access]], adding: Access) -> list[str]:
    """One of LLVM's lists of implicit registers, in lower case, as the effects on each register change it."""
    names = dict.fromkeys([*listed, *sorted(name for name, effect in effects if effect == adding)])
    return [name for name in names if (name, Access.LEAVES_ALONE) not in effects]


def implicit_registers(catalog: Catalog, entry: Entry, configuration: Configuration | None) -> ImplicitRegisters:
    """As it is written with no modifier. A pseudo, which has no configuration, keeps LLVM's lists."""
    rules = access_rules(catalog, entry, configuration) if configuration else []
    effects = [(rule.subject, rule.effect) for rule in rules if not rule.modifier]

    def of_list(list_id: int | None, adding: Access) -> tuple[str, ...] | None:
        if (listed := catalog.registers(list_id)) is None or not effects:
            return listed
        return tuple(map(str.upper, corrected(map(str.lower, listed), effects, adding)))

    uses_id, defs_id = entry.behaviour_ids[2:]
    return ImplicitRegisters(of_list(uses_id, Access.READS_IMPLICITLY), of_list(defs_id, Access.WRITES_IMPLICITLY))


def vgpr_msb_fields(catalog: Catalog, configuration: Configuration) -> dict[tuple[str, str], int]:
    """For a format and a role, the lower of the two bits of the setting that move its VGPR."""
    rows = catalog.curated_rows("vgpr_msb_field", "format, role, lsb", configuration)
    return {(format_name, role): lsb for format_name, role, lsb in rows}
