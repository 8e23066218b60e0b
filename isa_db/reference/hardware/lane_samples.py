"""Lane maps for a page, where no user gives an instruction: those of a DPP control, and those of a mnemonic."""

from collections.abc import Iterable
from contextlib import suppress

from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.kinds import mnemonics_of_kind
from isa_db.isa.lookup import with_mnemonics
from isa_db.isa.modifiers import modifier_effects
from isa_db.reference.hardware.lane_maps import LaneMap, lane_map
from isa_db.reference.page import Page
from isa_db.reference.viewpoint import Viewpoint

_DPP_TOPIC = "dpp"
_MOVING_KINDS = {"cross_lane", "transposing"}
# Each is tried, and the assembler keeps those that fit.
_CONTROL_VALUES = ("", *(f":{number}" for number in (1, 2, 4, 8, 15, 31)), ":[1,0,3,2]", ":[7,6,5,4,3,2,1,0]")
_SWIZZLES = ("SWAP,16", "REVERSE,8", "BROADCAST,8,0", "QUAD_PERM,1,0,3,2")


def control_maps(view: Viewpoint, keyword: str) -> tuple[LaneMap, ...]:
    """With a few of its values. Empty for a modifier that chooses no lanes by itself."""
    effects = [each for each in modifier_effects(view.catalog, view.configuration) if each.modifier == keyword]
    if not (view.codec and any(each.topic == _DPP_TOPIC for each in effects) and (move := _plain_move(view))):
        return ()
    return _maps(view.codec, (f"{move} v0, v1 {keyword}{value}" for value in _CONTROL_VALUES), tuple(effects))


def instruction_maps(view: Viewpoint, page: Page) -> tuple[LaneMap, ...]:
    """Empty where the values in registers choose the lanes."""
    kinds, example = page.explanation.kinds, page.usage.example
    if not (view.codec and example) or _MOVING_KINDS.isdisjoint(kinds):
        return ()
    meaning = page.explanation.formula and page.explanation.formula.text
    if "transposing" in kinds:
        return _maps(view.codec, [page.name], meaning)
    operands = view.codec.decode(view.codec.encode(example)).operands
    if sum(not each.is_written for each in operands) > 1:
        return ()
    swizzles = (f"{example} offset:swizzle({each})" for each in _SWIZZLES)
    return _maps(view.codec, swizzles, meaning) or _maps(view.codec, [example], meaning)


def _plain_move(view: Viewpoint) -> str | None:
    """The 32-bit move that has a DPP form."""
    moves = [name for name in mnemonics_of_kind(view.catalog, "move", view.configuration) if name.endswith("_b32")]
    names = {each.mnemonic or "" for each in with_mnemonics(view.catalog, moves) if each.extension and view.has(each)}
    return min(sorted(names), key=len, default=None)


def _maps(codec: Codec, texts: Iterable[str], meaning: object) -> tuple[LaneMap, ...]:
    """Running a wave is slow, so GPUs on which a line has the same meaning share its map."""
    known, found = _known_maps(codec.machine.catalog), []
    for text in texts:
        with suppress(IsadbError):
            if text.split()[1:]:
                codec.encode(text)
            if (key := (text, codec.wave, meaning)) not in known:
                known[key] = lane_map(codec, text, ())
            found.append(known[key])
    return tuple(found)


@per_catalog
def _known_maps(_: Catalog) -> dict[tuple[str, int, object], LaneMap]:
    return {}
