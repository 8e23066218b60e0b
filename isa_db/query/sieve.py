"""Many one-value filters over the same records."""

from collections.abc import Collection, Sequence

from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import is_in
from isa_db.isa.presence import Presence
from isa_db.query.conditions import condition_of
from isa_db.query.scope import Scope
from isa_db.query.tree import equals
from isa_db.store.inheritance import WITH_PSEUDO


class Sieve:
    """Finds the records that pass `field = value`, among those of some mnemonics or, with None, of all."""

    def __init__(self, catalog: Catalog, mnemonics: Collection[str] | None) -> None:
        self._catalog = catalog
        self._among = "+r.mnemonic NOT NULL"
        if mnemonics is not None:
            self._among = f"({is_in('r.mnemonic', mnemonics)} OR {is_in('r.second_mnemonic', mnemonics)})"

    def passing(self, field: str, value: str, gpu_lists: Sequence[Sequence[Presence]]) -> list[frozenset[int]]:
        """Their ids, as the filter is meant on each list of GPUs. Whether those GPUs have them is not asked."""
        found: dict[str, frozenset[int]] = {}
        results = []
        for gpus in gpu_lists:
            scope = Scope(self._catalog)
            scope.gpus = gpus
            holds = condition_of(scope, equals(field, value)).holds
            if holds not in found:
                select = f"SELECT r.id FROM record r {WITH_PSEUDO} WHERE {scope.own('r')} AND {self._among}"
                found[holds] = frozenset(self._catalog.column(f"{select} AND ({holds})"))
            results.append(found[holds])
        return results
