"""Which GPUs and modes have an instruction."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.condition import Condition, any_of, either, in_modes, is_in
from isa_db.isa.definitions import processors
from isa_db.isa.presence import Presence
from isa_db.query.fields.field import Field, Values, ValueType
from isa_db.query.lineage import Lineage
from isa_db.query.scope import Scope
from isa_db.query.tree import RANGE, Comparison, Node, Operator, all_of, equals, negation

_HAS_GENERATIONS = "SELECT 1 FROM processor WHERE table_set_id = ? AND generation NOT NULL"
_NO_WAVES = "r.mode_set_id IS NULL OR NOT EXISTS (SELECT 1 FROM mode WHERE table_set_id = r.table_set_id AND wave)"


_presence = per_catalog(Presence)  # so that a GPU which is named twice is one object


def presences(scope: Scope, comparison: Comparison) -> list[Presence]:
    """The GPUs that a comparison of a GPU field covers."""
    found = [_presence(scope.catalog, name, scope.mattr, scope.wave) for name in _names(scope, comparison)]
    scope.notes += (note for gpu in found for note in gpu.notes)
    return found


def _names(scope: Scope, comparison: Comparison) -> list[str]:
    if comparison.operator is Operator.EQUAL and RANGE not in comparison.value:
        return comparison.value.split(",") if comparison.field == "also_on" else [comparison.value]
    names = Lineage(scope.catalog).covered(comparison.operator, comparison.value)
    scope.notes.append(f"gpu {comparison.operator} {comparison.value} is any of {', '.join(names)}")
    return names


def _gpu(scope: Scope, comparison: Comparison) -> Condition:
    """Of a mnemonic, a second GPU can only ask whether it is there too."""
    gpus = presences(scope, comparison)
    if scope.by_mnemonic and not set(gpus) <= set(scope.gpus):
        return _also_on(scope, comparison)
    return either(gpu.condition() for gpu in gpus)


def _gpus_having(scope: Scope) -> Values:
    """Where a source has no modes, each processor is judged as --gpu judges it."""
    catalog = scope.catalog
    if catalog.has_modes:
        return Values("g.name", f"{scope.record_modes()} AND NOT g.is_generic")
    asked = [name for gpu in scope.gpus for name in gpu.choice.processors]
    chips = [name for name, each in processors(catalog.curated).items() if not each.is_generic]
    alike = defaultdict(list)
    for name in asked or [name for name in chips if name in processors(catalog)] or processors(catalog):
        with suppress(IsadbError):  # the processor lacks the wave size, or the source does not give its features
            alike[_presence(catalog, name, scope.mattr, scope.wave).condition().holds].append(name)
    having = any_of(f"{is_in('g.name', names)}\nAND {holds}" for holds, names in alike.items())
    return Values("g.name", f"(SELECT DISTINCT name FROM processor) g WHERE {having}", "r.predicate_set_id IS NULL")


def _also_on(scope: Scope, comparison: Comparison) -> Condition:
    others = presences(scope, comparison)
    there = either(gpu.condition() for gpu in others)
    if not scope.catalog.curated.rows(_HAS_GENERATIONS, scope.catalog.curated.table_set.id):
        return there  # the GPUs share their records, and a mnemonic such as PTX's `add` covers several instructions
    holds = f"{scope.mnemonic} IN {scope.mnemonics_where(there.holds)}"
    if renamed := _renamed(scope, others):
        names = " or ".join(gpu.name for gpu in others)
        scope.notes.append(f"{len(renamed)} mnemonics of {scope.gpu_names} count as on {names}, under another name")
        holds = any_of([holds, is_in(scope.mnemonic, sorted(renamed))])
    unknown = there.unknown and f"{scope.mnemonic} IN {scope.mnemonics_where(there.unknown)}"
    return Condition(holds, unknown, there.lacks)


def _renamed(scope: Scope, others: list[Presence]) -> set[str]:
    """The mnemonics of the GPUs asked for that the others have only under another name."""
    if not scope.gpus:
        return set()
    from isa_db.isa.renames import compare_repertoires, repertoire_of

    repertoire = per_catalog(repertoire_of)
    ours, theirs = ([repertoire(scope.catalog, gpu) for gpu in side] for side in (scope.gpus, others))
    renamed = {name for our in ours for their in theirs for name in compare_repertoires(our, their).renamed}
    return renamed.difference(*(their.mnemonics for their in theirs))


def _only_on(scope: Scope, comparison: Comparison) -> Node | None:
    if comparison.operator is not Operator.ONLY:
        return None
    others = Lineage(scope.catalog).others(comparison.value)
    scope.notes.append(f"only on {comparison.value} means on none of {', '.join(others)}")
    return all_of([equals("gpu", comparison.value), negation(equals("also_on", ",".join(others)))])


def _step(is_new: bool, scope: Scope, comparison: Comparison) -> Node:
    if comparison.operator is not Operator.EQUAL:
        raise IsadbError(f"cannot test {comparison}; {comparison.field} takes = and one GPU or family")
    gpu = comparison.value
    before = Lineage(scope.catalog).predecessor(gpu)
    scope.notes.append(f"{gpu} is compared with {before}, which came before it")
    having, lacking = (gpu, before) if is_new else (before, gpu)
    return all_of([equals("gpu", having), negation(equals("also_on", lacking))])


def _wave(scope: Scope, comparison: Comparison) -> Condition:
    if comparison.value not in ("32", "64") or comparison.operator not in (Operator.EQUAL, Operator.ONLY):
        raise IsadbError(f"the wave size is 32 or 64, not {comparison.value or 'nothing'}")
    asked = [name for gpu in scope.gpus for name in gpu.choice.processors]
    here = is_in("g.name", asked) if asked else "1"
    holds = in_modes(f"m.wave = {comparison.value} AND {here}")
    if comparison.operator is Operator.ONLY:  # a mnemonic often has a record for each size
        otherwise = scope.mnemonics_where(in_modes(f"m.wave != {comparison.value} AND {here}"))
        holds += f"\nAND {scope.mnemonic} NOT IN {otherwise}"
    return Condition(holds, _NO_WAVES, "wave sizes")


def all_names(catalog: Catalog) -> list[str]:
    return [name.replace(" ", "") for name in catalog.gpu_names.processors]


def _of_processors(name: str, value: str, help: str, nouns: str) -> Field:
    def values(scope: Scope) -> Values:
        return Values(value, f"{scope.record_modes()} AND NOT g.is_generic", "r.mode_set_id IS NULL")

    def names(catalog: Catalog) -> tuple[str, ...]:
        return catalog.column(f"SELECT DISTINCT {value} FROM processor g WHERE {value} NOT NULL")

    return Field(name, ValueType.NAME, help, values, is_of_half=True, names=names, nouns=nouns)


def _gpu_field(name: str, help: str) -> Field:
    return Field(name, ValueType.GPU, help, is_of_half=True, names=all_names, finder=lambda *_: None)


FIELDS = [
    _gpu_field("gpu", "A processor, product, generation or architecture has it. Takes ranges: gpu >= gfx10.")._replace(
        values=_gpus_having,
        test=_gpu,
        expansion=_only_on,
        sole_field="gpu",
        nouns="gpu",
    ),
    _gpu_field("also_on", "That GPU has its mnemonic, or has renamed it.")._replace(test=_also_on),
    _gpu_field("new_in", "That GPU has the mnemonic, and the one before it had it under no name.")._replace(
        expansion=partial(_step, True)
    ),
    _gpu_field("removed_in", "The GPU before that one had the mnemonic, and that one has it under no name.")._replace(
        expansion=partial(_step, False)
    ),
    _of_processors("generation", "g.generation", "Of a GPU that has it: GFX9.", "generation"),
    _of_processors("architecture", "g.architecture", "Of a GPU that has it: RDNA3.", "architecture, arch"),
    Field(
        "wave",
        ValueType.NUMBER,
        "A wave size in which it exists. `wave only 32` judges the whole mnemonic.",
        lambda scope: Values("m.wave", scope.record_modes()),
        _wave,
        is_of_half=True,
        nouns="wave size, wavefront size",
    ),
]
