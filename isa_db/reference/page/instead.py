"""What stands for a mnemonic on the GPUs that lack it."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.lookup import aliases_named
from isa_db.isa.renames import Kin
from isa_db.isa.replacements import Replacement, replacement_of
from isa_db.reference.viewpoint import Viewpoint


class Instead(NamedTuple):
    alias_for: tuple[str, ...]  # The name assembles there, as these mnemonics.
    called: tuple[str, ...]  # It does not, but these do the same.
    replacement: Replacement | None


class StandIns:
    """Those of one mnemonic. GPUs that have the same of its kin share the work."""

    def __init__(self, catalog: Catalog, mnemonic: str) -> None:
        self._catalog = catalog
        self._mnemonic = mnemonic
        self._aliases = [each for each in aliases_named(catalog, mnemonic) if not each.is_retired]
        self._kin = Kin(catalog, mnemonic)
        self._samples = {(each.mode_set_id, each.predicate_set_id): each for each in self._kin.entries}.values()
        self._names: dict[tuple[bool, ...], tuple[str, ...]] = {}

    def on(self, view: Viewpoint) -> Instead:
        here = self._catalog.mode_sets(view.configuration.mode_id)
        present = {each.mnemonic for each in self._kin.entries if view.has(each)} if self._aliases else set()
        meant = (each.mnemonic for each in self._aliases if each.mode_set_id in here and each.mnemonic in present)
        if alias_for := tuple(dict.fromkeys(meant)):
            return Instead(alias_for, (), None)
        if (key := tuple(map(view.has, self._samples))) not in self._names:
            names = self._kin.names_on(view.configuration) if any(key) else []
            self._names[key] = tuple(name for name in names if name != self._mnemonic)
        return Instead((), self._names[key], replacement_of(self._catalog, self._mnemonic, view.configuration))
