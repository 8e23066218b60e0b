"""The order of GPUs: which come before or after one."""

from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MODE_AND_GPU
from isa_db.isa.gpus import resolve_gpu
from isa_db.isa.spelling import name_key
from isa_db.query.tree import ORDERINGS, RANGE, Operator


class _Chip(NamedTuple):
    name: str
    generation: str | None
    architecture: str | None

    @property
    def line(self) -> str:
        """RDNA for RDNA3.5. Architectures without numbers, such as Ampere, are all of one line."""
        name = self.architecture or ""
        return name.rstrip("0123456789.") if name[-1:].isdigit() else ""


class Lineage:
    """Processors go by their number. An architecture, or a product, is compared only within its line, such as CDNA."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        select = "SELECT name, generation, architecture FROM processor WHERE table_set_id = ? AND NOT is_generic"
        chips = map(_Chip._make, catalog.rows(select, catalog.curated.table_set.id))
        self._chips = sorted(chips, key=lambda chip: _number(chip.name))

    def covered(self, operator: Operator, value: str) -> list[str]:
        """The fewest names for the processors that pass a comparison, or lie in a range such as gfx9..gfx11."""
        if operator not in (Operator.EQUAL, Operator.ONLY, *ORDERINGS):
            raise IsadbError(f"a GPU is compared by =, <, <=, >, >= or only, and not by {operator or 'nothing'}")
        chips = self._passing(operator, value)
        if not chips:
            raise IsadbError(f"no GPU is {operator} {value}")
        return self._shortest(chips)

    def others(self, value: str) -> list[str]:
        """The fewest names for all processors but those of a name or range."""
        inside = self._passing(Operator.EQUAL, value)
        return self._shortest([chip for chip in self._chips if chip not in inside])

    def predecessor(self, name: str) -> str:
        """The generation or architecture before; or the processor before, where one added to its own architecture."""
        own = self._chips_of(name)
        first = own[0]
        if self._is_generation(own):
            earlier = [chip.generation for chip in self._chips[: self._chips.index(first)]]
        else:
            line = [chip for chip in self._chips[: self._chips.index(first)] if self._leads_to(chip, first)]
            line.sort(key=lambda chip: chip.line == first.line)
            earlier = [chip.architecture or chip.name for chip in line if chip.architecture != first.architecture]
            siblings = [chip for chip in line if chip.architecture == first.architecture]
            earlier += [chip.name for chip in siblings if self._adds(first, chip)]
        if not earlier or not earlier[-1]:
            raise IsadbError(f"no GPU came before {name}")
        return earlier[-1].lower()

    def _leads_to(self, earlier: _Chip, later: _Chip) -> bool:
        """The other lines branch from the oldest."""
        return earlier.line in (later.line, self._chips[0].line)

    def _is_generation(self, chips: list[_Chip]) -> bool:
        return len(chips) > 1 and chips == [chip for chip in self._chips if chip.generation == chips[0].generation]

    def _adds(self, chip: _Chip, earlier: _Chip) -> bool:
        sets = f"SELECT mode_set_id FROM mode_set_member {MODE_AND_GPU} WHERE g.name = ?"
        mnemonics = f"SELECT mnemonic FROM record WHERE mode_set_id IN ({sets})"
        return bool(self._catalog.rows(f"{mnemonics} EXCEPT {mnemonics} LIMIT 1", chip.name, earlier.name))

    def _passing(self, operator: Operator, value: str) -> list[_Chip]:
        if RANGE in value:
            low, _, high = value.partition(RANGE)
            above = self._passing(Operator.AT_LEAST, low) if low else self._chips
            below = self._passing(Operator.AT_MOST, high) if high else self._chips
            return [chip for chip in above if chip in below]
        own = self._chips_of(value)
        first, last = own[0], own[-1]
        before = self._chips[: self._chips.index(first)]
        after = [chip for chip in self._chips[self._chips.index(first) :] if chip not in own]
        if name_key(value) != name_key(first.name) and not self._is_generation(own):
            before = [chip for chip in before if self._leads_to(chip, first)]
            after = [chip for chip in after if last.line in (chip.line, self._chips[0].line)]
        return {
            Operator.BELOW: before,
            Operator.AT_MOST: before + own,
            Operator.ABOVE: after,
            Operator.AT_LEAST: own + after,
        }.get(operator, own)

    def _chips_of(self, name: str) -> list[_Chip]:
        processors = resolve_gpu(self._catalog.table_set, name).processors
        if chips := [chip for chip in self._chips if chip.name in processors]:
            return chips
        raise IsadbError(f"{name} stands for several chips, and so has no place in their order")

    def _shortest(self, chips: list[_Chip]) -> list[str]:
        def name_for(chip: _Chip) -> str:
            for kind in ("generation", "architecture"):
                family = getattr(chip, kind)
                if family and all(each in chips for each in self._chips if getattr(each, kind) == family):
                    return str(family).lower()
            return chip.name

        return list(dict.fromkeys(map(name_for, sorted(chips, key=self._chips.index))))


def _number(name: str) -> tuple[int, str]:
    """gfx90a is between gfx909 and gfx942, and sm_90a between sm_90 and sm_100."""
    return len(name.rstrip("af") if "_" in name else name), name
