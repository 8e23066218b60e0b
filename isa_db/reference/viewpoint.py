"""The GPU, in one mode, from which an instruction is described."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.counters import Counters
from isa_db.isa.definitions import processors
from isa_db.isa.gpus import Configuration
from isa_db.isa.hazards import Hazards
from isa_db.isa.manuals import missing_manual
from isa_db.isa.matrices import MatrixInstruction, matrix_instructions
from isa_db.isa.memo import Memo
from isa_db.isa.presence import Presence, Verdicts
from isa_db.isa.traps import TrapKind, traps_anywhere
from isa_db.reference.hazards import HazardLines
from isa_db.sources.definitions import Mode
from isa_db.sources.parts import Slot

if TYPE_CHECKING:
    from isa_db.codec.codec import Codec
    from isa_db.codec.encoded import Admitted
    from isa_db.isa.machine import RealEntry, Traits


class Viewpoint:
    def __init__(self, catalog: Catalog, configuration: Configuration, mattr: str | None) -> None:
        self.catalog = catalog
        self.configuration = configuration
        self.counters = Counters(catalog, configuration)
        self._mattr = mattr
        self._verdicts = Verdicts(catalog, configuration)
        self._optional = Memo(self._optional_slots)
        self._facts = Memo[int, frozenset[str]](lambda number: frozenset(catalog.fact_set(number) or ()))
        self._refused: dict[tuple[object, ...], set[str]] = {}
        self._admitted: dict[Traits, list[Admitted]] = {}

    def has(self, entry: Entry) -> bool:
        return bool(self._verdicts.has(entry))

    @cached_property
    def hazards(self) -> HazardLines:
        return HazardLines(Hazards(self.catalog, self.configuration))

    @cached_property
    def matrices(self) -> dict[str, MatrixInstruction]:
        return matrix_instructions(self.catalog, self.configuration)

    @cached_property
    def codec(self) -> "Codec | None":
        """None where the source has too little for one."""
        try:
            return self.make_codec()
        except IsadbError:
            return None

    def make_codec(self) -> "Codec":
        from isa_db.codec.codec import Codec

        true16 = {None: "", True: "+real-true16", False: "-real-true16"}[self.configuration.true16]
        mattr = ",".join(filter(None, (self._mattr, true16))) or None
        return Codec(self.catalog, self.configuration.processor, mattr, self.configuration.wave, newer=True)

    def admits(self, entry: Entry) -> "list[Admitted] | None":
        """What each operand and modifier takes here. None where no codec can tell."""
        if entry.layout_id is None or self.codec is None:
            return None
        key = self.codec.machine.traits[cast("RealEntry", entry)]
        if key not in self._admitted:
            self._admitted[key] = self.codec.admits(entry.name)
        return self._admitted[key]

    def refused_slots(self, entry: Entry) -> tuple[Slot, ...]:
        """The modifiers that the record has and this GPU refuses, as gfx942 does gds."""
        optional, asked = self._optional[entry.syntax_id]
        if not optional or entry.layout_id is None or self.codec is None:
            return ()
        key = asked, entry.format, entry.layout_id, entry.flag_set_id, entry.ts_flags, self._facts[entry.fact_set_id]
        if key not in self._refused:
            self._refused[key] = self.codec.compiler.refused_modifiers(cast("RealEntry", entry))
        refused = self._refused[key]
        return tuple(slot for slot in optional if slot.assembler_class in refused) if refused else ()

    def lacking_modifiers(self, entries: Sequence[Entry]) -> set[str]:
        """The keywords that other instructions may have, and that none of these records takes here."""
        classes = self.catalog.assembler_classes
        taken = set()
        for entry in {each.syntax_id: each for each in entries}.values():
            slots = set(self.catalog.slots(entry.syntax_id) or ()).difference(self.refused_slots(entry))
            taken |= {classes[slot.assembler_class].keyword for slot in slots}
            taken |= {word for slot in slots for word in slot.prefix.split()}
        return self._flag_keywords - taken

    @cached_property
    def _flag_keywords(self) -> set[str]:
        classes = self.catalog.assembler_classes.values()
        return {each.keyword for each in classes if each.keyword and each.kind in ("flag", "token")}

    def _optional_slots(self, syntax_id: int | None) -> tuple[list[Slot], tuple[str | None, ...]]:
        """With their classes."""
        classes = self.catalog.assembler_classes
        slots = [slot for slot in self.catalog.slots(syntax_id) or () if classes[slot.assembler_class].is_optional]
        return slots, tuple(slot.assembler_class for slot in slots)


class Viewpoints:
    """Chooses among the modes of the GPU that was asked for or, if none was, among all GPUs."""

    def __init__(self, catalog: Catalog, gpu: str | None, mattr: str | None = None, wave: int | None = None) -> None:
        if gpu is None and (mattr or wave):
            raise IsadbError("mattr and wave choose a mode of a GPU; name one")
        self.catalog = catalog
        self.gpu = None if gpu is None else Presence(catalog, gpu, mattr, wave)
        self._mattr = mattr
        self._having: dict[int | Entry, tuple[Viewpoint, ...]] = {}
        self._presences = Memo[str, Presence](lambda name: Presence(catalog, name))
        self._made = Memo[Configuration, Viewpoint](lambda each: Viewpoint(catalog, each, mattr))

    def choose(self, entries: Sequence[Entry]) -> Viewpoint | None:
        """The mode nearest to the default that has one of the records."""
        usual = None if self.gpu else usual_gpu(self.catalog, entries)
        gpu = self._presences[usual] if usual else self.gpu
        views = (self._made[each] for each in gpu.configurations) if gpu else ()
        return next((view for view in views if any(map(view.has, entries))), None)

    def only(self) -> Viewpoint:
        """Refuses a name that covers several processors."""
        assert self.gpu
        return self._made[self.gpu.choice.configuration()]

    def every(self, entry: Entry) -> tuple[Viewpoint, ...]:
        """Each mode that was asked for and has the record."""
        # Unless features were changed, the set of modes decides, and thousands of records share one.
        key = entry.mode_set_id if entry.mode_set_id and not self._mattr else entry
        if self.gpu and key not in self._having:
            self._having[key] = tuple(self._made[each] for each in self.gpu.having(entry) or ())
        return self._having.get(key, ())


def usual_gpu(catalog: Catalog, entries: Sequence[Entry]) -> str | None:
    """Of the chips that share the most widespread record, the first of the newest architecture.

    None for records without bits, as PTX's are, which read alike on all.
    """
    mode_sets = dict.fromkeys(entry.mode_set_id for entry in entries if entry.layout_id)
    groups = [set(catalog.gpus(each) or ()) for each in mode_sets]
    names = set[str]().union(*groups)
    traps = traps_anywhere(catalog, entries[0].mnemonic) if names else ()
    lacking = {gpu for trap, gpus in traps if trap.kind is TrapKind.ABSENT for gpu in gpus}
    undocumented = {name for name in names if missing_manual(catalog, name)}
    names = max((group - lacking - undocumented for group in groups), key=len, default=names) or names
    firsts: dict[tuple[bool, str | None], str] = {}
    for processor in processors(catalog).values():
        if processor.name in names:
            firsts.setdefault((processor.is_generic, processor.architecture), processor.name)
    best = min(reversed(firsts), key=lambda kind: (kind[0], kind[1] is None), default=None)
    return None if best is None else firsts[best]


def mode_text(mode: Configuration | Mode) -> str:
    true16 = {None: "", True: " true16", False: " fake16"}[mode.true16]
    return f"wave{mode.wave}{true16}" if mode.wave else true16.strip()


def gpu_notes(catalog: Catalog, gpu: Presence, left_out: int = 0) -> list[str]:
    """How its name was read, and how many records were left out as unknown."""
    notes = [gpu.choice.note] if gpu.choice.note else []
    notes += gpu.missing_manuals
    if left_out:
        notes.append(
            f"left out {left_out:,} records: source {catalog.table_set.source} does not say which GPUs have them"
        )
    return notes
