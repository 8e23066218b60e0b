"""Where an instruction does not do what its text suggests."""

from enum import StrEnum
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration

_COLUMNS = "kind, topic, text, origin"
_OF_THE_NAME = "carry"  # a topic that tells which instruction a name stands for, so that a rename settles it


class TrapKind(StrEnum):
    MEANING = "meaning"  # the same text does something else on other GPUs
    ABSENT = "absent"  # LLVM accepts it, and the hardware lacks it
    UNLISTED = "unlisted"  # LLVM accepts it, and the GPU's manual omits it
    CAUTION = "caution"  # it surprises on any GPU


class Trap(NamedTuple):
    kind: TrapKind
    topic: str
    text: str
    origin: str


class MeaningChange(NamedTuple):
    """What holds on each of two GPUs. One may be None, where that GPU does what the text suggests."""

    topic: str
    before: Trap | None
    after: Trap | None


def traps_of(catalog: Catalog, mnemonic: str | None, configuration: Configuration) -> list[Trap]:
    return [_trap(*row) for row in catalog.curated_rows("trap", _COLUMNS, configuration, mnemonic=mnemonic)]


def traps_anywhere(catalog: Catalog, mnemonic: str | None) -> list[tuple[Trap, tuple[str, ...]]]:
    """Each with its GPUs."""
    curated = catalog.curated
    select = f"SELECT mode_set_id, {_COLUMNS} FROM trap WHERE table_set_id = ? AND mnemonic = ? ORDER BY id"
    rows = curated.rows(select, curated.table_set.id, mnemonic)
    return [(_trap(*row), curated.gpus(mode_set_id) or ()) for mode_set_id, *row in rows]


def meaning_changes(
    catalog: Catalog, mnemonic: str, before: Configuration, after: Configuration, new_name: str | None = None
) -> list[MeaningChange]:
    """How an instruction does something else on the second GPU, which has it under the same name or `new_name`."""
    old, new = (
        {trap.topic: trap for trap in traps_of(catalog, name, each) if trap.kind is TrapKind.MEANING}
        for name, each in ((mnemonic, before), (new_name or mnemonic, after))
    )
    topics = [topic for topic in old | new if topic != _OF_THE_NAME or new_name in (None, mnemonic)]
    return [
        MeaningChange(topic, old.get(topic), new.get(topic)) for topic in topics if old.get(topic) != new.get(topic)
    ]


def changed_by_rename(catalog: Catalog, mnemonic: str, new_name: str, configuration: Configuration) -> list[str]:
    """The topics in which `new_name` here differs from `mnemonic` on some GPU that has it."""
    old = {trap for trap, _ in traps_anywhere(catalog, mnemonic)}
    differing = old.symmetric_difference(traps_of(catalog, new_name, configuration))
    return sorted({trap.topic for trap in differing if trap.kind is TrapKind.MEANING} - {_OF_THE_NAME})


def _trap(kind: str, topic: str, text: str, origin: str) -> Trap:
    return Trap(TrapKind(kind), topic, text, origin)
