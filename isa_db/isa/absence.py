"""Why a GPU lacks an instruction: what it would need, which GPUs have it, and what to write there instead."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.definitions import predicate_terms, processors, short_gpu_list
from isa_db.isa.gpus import Configuration, GpuMode
from isa_db.isa.lookup import aliases_named, with_mnemonics
from isa_db.isa.renames import Kin
from isa_db.isa.replacements import Replacement, replacement_of
from isa_db.isa.traps import changed_by_rename
from isa_db.sources.definitions import Clause


class Absence(NamedTuple):
    names_here: tuple[str, ...]  # the mnemonics of the same operation on this GPU
    replacement: Replacement | None
    message: str


def why_absent(
    catalog: Catalog,
    configuration: Configuration,
    name: str,
    records: Sequence[Entry] = (),
    gpu_name: str | None = None,
) -> Absence:
    """`name` is a mnemonic or an alias, or any name for `records`. `gpu_name` is how the message calls the GPU."""
    mnemonics = {entry.mnemonic for entry in records if entry.mnemonic} if records else {name}
    mnemonic = mnemonics.pop() if len(mnemonics) == 1 else ""
    entries, modes = (records, _modes(catalog, records)) if records else _spelt(catalog, name)
    gpus = tuple(dict.fromkeys(mode.processor for mode in modes))
    others = [gpu for gpu in gpus if gpu != configuration.processor]
    here = gpu_name or configuration.processor
    names_here = tuple(each for each in Kin(catalog, mnemonic).names_on(configuration) if each != name)
    if records and not records[0].layout_id:  # in PTX, the mnemonic's other records are other operations
        names_here = tuple(each for each in names_here if each != mnemonic)
    replacement = replacement_of(catalog, mnemonic, configuration)

    if changes := _least_change_of_mode(configuration, modes):
        clauses = [f"{name} needs {' and '.join(changes)} on {here}"]
    else:
        terms = _failing_terms(catalog, configuration, entries, gpus)
        clauses = [f"{name} is not on {here}" + (f", which {_lack_text(terms)}" if terms else "")]
        clauses += [f"it is on {short_gpu_list(catalog, others)}"] if others else []
        if len(others) > 1 and not names_here:
            clauses[-1] += f" (nearest: {nearest_gpu(catalog, configuration, others)})"
    if replacement:
        clauses.append(replacement.advice)
    elif names_here:
        clauses.append(f"on {here} {'see' if records else 'it is called'} {' or '.join(names_here)}")
        if topics := changed_by_rename(catalog, mnemonic, names_here[0], configuration):
            clauses[-1] += f", which may differ ({', '.join(topics)})"
    return Absence(names_here, replacement, "; ".join(clauses))


def nearest_gpu(catalog: Catalog, configuration: Configuration, candidates: Collection[str]) -> str:
    """The chip whose features differ least and, of equals, the nearest in age."""
    known = processors(catalog)
    age = {name: position for position, name in enumerate(known)}

    def distance(name: str) -> tuple[int, ...]:
        differing = configuration.features.symmetric_difference(known[name].features or ())
        return known[name].is_generic, len(differing), abs(age[name] - age.get(configuration.processor, 0))

    return min(candidates, key=distance)


def _modes(catalog: Catalog, entries: Sequence[Entry]) -> list[GpuMode]:
    return sorted({mode for each in {entry.mode_set_id for entry in entries} for mode in catalog.modes(each) or ()})


def _spelt(catalog: Catalog, name: str) -> tuple[list[Entry], list[GpuMode]]:
    """The records of a mnemonic or an alias, and the modes that take that spelling."""
    if entries := with_mnemonics(catalog, [name]):
        return entries, _modes(catalog, entries)
    aliases = aliases_named(catalog, name)
    entries = with_mnemonics(catalog, {alias.mnemonic for alias in aliases})
    accepted = {mode for alias in aliases for mode in catalog.modes(alias.mode_set_id) or ()}
    return entries, [mode for mode in _modes(catalog, entries) if mode in accepted]


def _least_change_of_mode(configuration: Configuration, modes: list[GpuMode]) -> list[str]:
    """What would have to change for another mode of this processor to have the instruction."""
    own = [mode for mode in modes if mode.processor == configuration.processor and not configuration.is_custom]
    return min((_changes_to(mode, configuration) for mode in own), key=len, default=[])


def _changes_to(mode: GpuMode, configuration: Configuration) -> list[str]:
    changes = []
    if mode.wave != configuration.wave:
        changes.append(f"wave{mode.wave} (--wave {mode.wave})")
    if mode.true16 != configuration.true16:
        changes.append("true16 mode (--mattr=+real-true16)" if mode.true16 else "fake16 mode (--mattr=-real-true16)")
    return changes


def _failing_terms(
    catalog: Catalog, configuration: Configuration, entries: Sequence[Entry], gpus: tuple[str, ...]
) -> list[Clause]:
    """The terms of predicates that keep the instruction off this GPU, from the record that comes nearest.

    It prefers terms that hold on all of `gpus`, which have the instruction, since only those can be the cause.
    """
    formulas, known = predicate_terms(catalog), processors(catalog)
    failing = []
    for predicate_set_id in sorted({entry.predicate_set_id or 0 for entry in entries} - {0}):
        terms = (term for name in catalog.predicates(predicate_set_id) or () for term in formulas.get(name, ()))
        failing.append([term for term in dict.fromkeys(terms) if not term.holds(configuration.features)])
    causes = {term for terms in failing for term in terms if all(term.holds(known[gpu].features or ()) for gpu in gpus)}
    nearest = min(filter(None, failing), key=lambda terms: (causes.isdisjoint(terms), len(terms)), default=[])
    return [term for term in nearest if term in causes] or nearest


def _lack_text(terms: list[Clause]) -> str:
    simple = [term for term in terms if len(term.present + term.absent) == 1]
    kinds = {
        "lacks": [name for term in simple for name in term.present],
        "has": [name for term in simple for name in term.absent],
        "fails": [f"({term.text})" for term in terms if term not in simple],
    }
    return " and ".join(f"{verb} {' and '.join(names)}" for verb, names in kinds.items() if names)
