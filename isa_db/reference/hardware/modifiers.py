"""What modifiers do: on a page of their own, on an instruction's page, and in one line of assembly."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.modifiers import ModifierEffect, modifier_effects, modifier_meanings, special_meanings
from isa_db.reference.hardware.spread import with_gpus

if TYPE_CHECKING:
    from isa_db.codec.instruction import Instruction

PAIRING = "::"
_NUMBER = re.compile(r"\bN\b")
_ACCESSES = ("", "load", "store", "atomic", "cache_control")
_DPP_CONTROL = "dpp_ctrl"


class EffectLine(TypedDict):
    """See the view `modifier_effects`."""

    modifier: str
    symbol: str | None
    beside: str | None
    kinds: list[str]
    effect: str
    origin: str
    gpus: list[str]


class SpecialLine(TypedDict):
    meaning: str
    mnemonics: list[str]


class ModifierTerm(NamedTuple):
    kind: str  # modifier, or modifiers for all of a topic
    name: str
    description: str | None  # its assembler class's, where no effect is known
    gpus: list[str]
    effects: list[EffectLine]
    special_meanings: list[SpecialLine]

    def label(self, line: EffectLine) -> str:
        """What tells one of its effects from the others."""
        kinds = " ".join(line["kinds"]).replace("vmem", "vector").replace("smem", "scalar").replace("_", " ")
        if line["modifier"] == PAIRING:
            return "X :: Y"
        if line["symbol"]:
            written = f"{line['modifier']}:{line['symbol']}" if line["symbol"].isdigit() else line["symbol"]
            return f"{written}, scalar" if "smem" in line["kinds"] else written
        if line["modifier"] == self.name and kinds:
            return kinds
        return f"{line['modifier']}, {kinds}" if kinds else line["modifier"]


def modifier_term(catalog: Catalog, modes: Sequence[Configuration], name: str) -> ModifierTerm | None:
    """For a keyword, a topic, a symbol, or a modifier as it is written: row_ror:3, th:TH_LOAD_NT."""
    keyword, _, value = (name, "", "") if name == PAIRING else name.lower().partition(":")
    every = with_gpus(modes, lambda mode: modifier_effects(catalog, mode))
    own = [each for each in every if each.modifier == keyword]
    of_symbol = [each for each in own or every if (each.symbol or "").lower() == (value if own else keyword) != ""]
    chosen = of_symbol or own or [each for each in every if each.topic == keyword.replace("_", " ")]
    special = defaultdict(list)
    for mnemonic, meaning in with_gpus(modes, lambda mode: special_meanings(catalog, mode, keyword)):
        special[meaning].append(mnemonic)
    if not chosen and not special:
        return None
    keywords = list(dict.fromkeys(each.modifier for each in chosen))
    chosen.sort(key=lambda each: (keywords.index(each.modifier), bool(each.symbol), *_reading_order(each)))
    having = {gpu for each in chosen for gpu in every[each]}
    return ModifierTerm(
        kind="modifier" if own or of_symbol or special else "modifiers",
        name=keywords[0] if of_symbol else keyword,
        description=None if chosen else _class_description(catalog, keyword),
        gpus=[mode.processor for mode in modes if mode.processor in having],
        effects=[_effect_line(each, every[each]) for each in chosen],
        special_meanings=[SpecialLine(meaning=meaning, mnemonics=names) for meaning, names in special.items()],
    )


def general_effects(
    catalog: Catalog, configuration: Configuration, mnemonic: str, keywords: Collection[str]
) -> dict[str, str]:
    """What each of these modifiers does on the mnemonic, whatever its value."""
    found: dict[str, str] = {}
    for each in modifier_effects(catalog, configuration, mnemonic):
        if each.is_general and each.modifier in keywords:
            found.setdefault(each.modifier, each.effect)
    return found


def written_effects(catalog: Catalog, configuration: Configuration, instruction: "Instruction") -> dict[str, str]:
    """What the instruction's modifiers do as it has them, by the names of its settings."""
    settings, mnemonic = instruction.settings, instruction.mnemonic or ""
    found: dict[str, str] = {}
    for each in sorted(modifier_effects(catalog, configuration, mnemonic), key=lambda each: each.is_general):
        is_control = each.modifier == settings.symbol(_DPP_CONTROL)
        is_set = settings.has(f"{each.modifier}:{each.symbol}" if each.symbol else each.modifier)
        if (is_set or (is_control and not each.symbol)) and (not each.beside or settings.has(each.beside)):
            text = _NUMBER.sub(str(settings.number(each.modifier)), each.effect)
            found.setdefault(_DPP_CONTROL if is_control else each.modifier, text)
    if instruction.second_mnemonic:
        found |= general_effects(catalog, configuration, mnemonic, [PAIRING])
    for keyword, meaning in modifier_meanings(catalog, mnemonic, configuration).items():
        if settings.is_given(keyword):
            found[keyword] = f"{meaning[0].upper()}{meaning[1:]}."
    return found


def _reading_order(effect: ModifierEffect) -> tuple[bool, int, bool]:
    kinds = effect.kinds.split()
    access = max(place for place, name in enumerate(_ACCESSES) if not name or name in kinds)
    return "smem" in kinds, access, bool(effect.beside)


def _effect_line(effect: ModifierEffect, gpus: list[str]) -> EffectLine:
    return EffectLine(
        modifier=effect.modifier,
        symbol=effect.symbol,
        beside=effect.beside,
        kinds=effect.kinds.split(),
        effect=effect.effect,
        origin=effect.origin,
        gpus=gpus,
    )


def _class_description(catalog: Catalog, keyword: str) -> str | None:
    """Of the last such class, since a keyword's special uses come first."""
    descriptions = {each.keyword: each.description for each in catalog.assembler_classes.values()}
    return descriptions.get(keyword)
