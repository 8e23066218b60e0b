"""What modifiers do, and what they mean on the instructions where their names mislead."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.kinds import kinds_of


class ModifierEffect(NamedTuple):
    """See the view `modifier_effects`."""

    modifier: str
    topic: str
    symbol: str | None
    beside: str | None
    kinds: str
    effect: str
    origin: str

    @property
    def is_general(self) -> bool:
        return not (self.symbol or self.beside)


def modifier_effects(
    catalog: Catalog, configuration: Configuration, mnemonic: str | None = None
) -> list[ModifierEffect]:
    """All of a GPU's, or those for a mnemonic's kinds, whether or not it takes the modifier."""
    rows = catalog.curated_rows("modifier_effect", ", ".join(ModifierEffect._fields), configuration)
    effects = list(map(ModifierEffect._make, rows))
    if mnemonic is None:
        return effects
    kinds = set(kinds_of(catalog, mnemonic, configuration) or ())
    return [each for each in effects if kinds.issuperset(each.kinds.split())]


def special_meanings(catalog: Catalog, configuration: Configuration, modifier: str) -> list[tuple[str, str]]:
    """Each mnemonic on which the modifier means something of its own, with that meaning."""
    return catalog.curated_rows("modifier_meaning", "mnemonic, meaning", configuration, modifier=modifier)


def modifier_meanings(catalog: Catalog, mnemonic: str, configuration: Configuration) -> dict[str, str]:
    """By the modifier's keyword. Any other modifier means what its assembler class describes."""
    return dict(catalog.curated_rows("modifier_meaning", "modifier, meaning", configuration, mnemonic=mnemonic))
