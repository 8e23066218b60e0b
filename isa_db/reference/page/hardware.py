"""The descriptors that an instruction reads, and what its modifiers do."""

from isa_db.isa.bit_fields import bit_fields
from isa_db.isa.catalog import Entry
from isa_db.isa.kinds import Memory, kinds_of, memory_access
from isa_db.isa.structures import structures
from isa_db.reference.hardware.modifiers import PAIRING, general_effects
from isa_db.reference.viewpoint import Viewpoint


def explained_modifiers(view: Viewpoint, mnemonic: str, entries: list[Entry]) -> tuple[tuple[str, str], ...]:
    """Those that have a bit to set in a form without DPP or SDWA, whose many modifiers have pages of their own."""
    catalog, configuration = view.catalog, view.configuration
    plain = {entry.syntax_id: entry for entry in entries if not entry.extension}.values()
    fields = (field for entry in plain for field in bit_fields(catalog, entry, configuration.mode_id))
    keywords = {PAIRING, *(field.name for field in fields if field.fixed != 0)}
    return tuple(sorted(general_effects(catalog, configuration, mnemonic, keywords).items()))


def descriptors_read(view: Viewpoint, entry: Entry) -> tuple[str, ...]:
    catalog, configuration = view.catalog, view.configuration
    access, kinds = memory_access(catalog, entry, configuration), kinds_of(catalog, entry.mnemonic or "", configuration)
    if not kinds or "ray_tracing" in kinds:
        return ()
    names = [access.memory.value] if access and access.memory in (Memory.BUFFER, Memory.IMAGE) else []
    names += ["sampler"] if "sample" in kinds else []
    return tuple(name for name in names if name in structures(catalog, configuration))
