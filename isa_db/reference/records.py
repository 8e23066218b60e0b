"""A record as the JSON of `show` and `export` gives it."""

from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from isa_db.isa.accesses import implicit_registers
from isa_db.isa.bit_fields import HardwareField, written_fields
from isa_db.isa.builtins import BUILTIN_PREFIX, builtins_giving
from isa_db.isa.catalog import Entry
from isa_db.isa.counters import wait_after
from isa_db.isa.formulas import formula_of
from isa_db.isa.gpus import Configuration
from isa_db.isa.kinds import kinds_of, memory_access
from isa_db.isa.matrices import MatrixInstruction
from isa_db.isa.memo import Memo
from isa_db.isa.ptx_requirements import ptx_requirement
from isa_db.isa.traps import traps_of
from isa_db.reference.explanation import explain_result
from isa_db.reference.syntax import syntax_text
from isa_db.reference.viewpoint import Viewpoint, Viewpoints
from isa_db.semantics.notation.tree import syntax_tree

Description = dict[str, Any]
_Value = TypeVar("_Value")


class _Subject(NamedTuple):
    """A record, with the modes in which it is described."""

    entry: Entry
    mnemonic: str | None
    views: tuple[Viewpoint, ...]
    wave: int | None
    hw_mode: int

    @property
    def configurations(self) -> list[Configuration]:
        return [view.configuration for view in self.views]


class _Part:
    """Some keys of a description. Subjects for which `key` gives the same result share their values."""

    def __init__(self, describe: Callable[[_Subject], Description], key: Callable[[_Subject], Hashable]) -> None:
        self._describe = describe
        self._key = key
        self._made: dict[Hashable, Description] = {}

    def __call__(self, subject: _Subject) -> Description:
        key = self._key(subject)
        if (part := self._made.get(key)) is None:
            part = self._made[key] = self._describe(subject)
        return part


class Describer:
    """The longest values that records share go through `pack`, which may turn them to JSON."""

    def __init__(self, views: Viewpoints, pack: Callable[[Any], Any] = lambda value: value) -> None:
        self._pack = pack
        self._catalog = views.catalog
        self._views = views
        self._fields = Memo(self._describe_fields)
        self._masks = Memo(self._describe_masks)
        self._bit_fields = Memo[HardwareField, Description](lambda field: pack(_describe_bit_field(field)))
        self._parts: list[Callable[[_Subject], Description]] = [
            _describe_names,
            _Part(self._describe_meaning, self._meaning_key),
            _Part(self._describe_builtins, lambda each: (each.mnemonic, each.entry.extension, each.views)),
            _describe_numbers,
            _Part(self._describe_lists, _lists_key),
            self._describe_syntax,
            _Part(self._describe_operands, _operands_key),
            self._describe_availability,
            self._describe_encoding,
            self._describe_ptx_requirement,
        ]
        if views.gpu:
            self._parts.append(_Part(self._describe_on_gpu, _on_gpu_key))
            self._parts.append(_Part(self._describe_mnemonic, lambda each: (each.mnemonic, each.views)))

    def describe(
        self, entries: Iterable[Entry], mnemonic_of: Callable[[Entry], str | None] = attrgetter("mnemonic")
    ) -> list[Description]:
        """`mnemonic_of` says which half of a pair the summary and the formula are about."""
        subjects = [self._subject(entry, mnemonic_of(entry)) for entry in entries]
        descriptions: list[Description] = [{} for _ in subjects]
        # One part for all records, and then the next, is quicker than record by record: less code runs at a time.
        for part in self._parts:
            for description, values in zip(descriptions, map(part, subjects), strict=True):
                description |= values
        return descriptions

    def _subject(self, entry: Entry, mnemonic: str | None) -> _Subject:
        views = self._views.every(entry)
        modes = (views[0].configuration,) if views else self._catalog.modes(entry.mode_set_id)
        wave, hw_mode = (modes[0].wave, modes[0].hw_mode) if modes else (None, 0)
        return _Subject(entry, mnemonic or entry.mnemonic, views, wave, hw_mode)

    def _first_view(self, subject: _Subject) -> Viewpoint | None:
        return subject.views[0] if subject.views else self._views.choose([subject.entry])

    def _meaning_key(self, subject: _Subject) -> Hashable:
        ptx_record = None if subject.entry.layout_id else subject.entry.id  # PTX has its types by record
        return subject.views or self._first_view(subject), subject.mnemonic, ptx_record

    def _describe_meaning(self, subject: _Subject) -> Description:
        explanation = explain_result(self._catalog, self._first_view(subject), subject.entry, subject.mnemonic)
        summary, formula, data_types, *_ = explanation
        others = (formula_of(self._catalog, subject.mnemonic or "", each) for each in subject.configurations[1:])
        formula = _agreed([formula, *others])
        return {
            "summary": summary and summary.text,
            "formula": formula and formula.text,
            "formula_tree": formula and self._pack(syntax_tree(formula.text)),
            "formula_types": formula and formula.operand_types,
            "formula_conventions": formula and sorted(explanation.conventions),
            "no_formula": explanation.no_formula,
            "approximation": formula and formula.approximation,
            "data_types": [each.name for each in data_types],
        }

    def _describe_builtins(self, subject: _Subject) -> Description:
        extensions = [subject.entry.extension]
        names = builtins_giving(self._catalog, subject.mnemonic or "", extensions, subject.configurations)
        builtins = [name for name in names if name.startswith(BUILTIN_PREFIX)]
        return {"builtins": builtins, "intrinsics": [name for name in names if name not in builtins]}

    def _describe_lists(self, subject: _Subject) -> Description:
        catalog, entry = self._catalog, subject.entry
        return {
            "flags": _listed(catalog.flags(entry.flag_set_id)),
            "pseudo_flags": _listed(catalog.flags(entry.pseudo_flag_set_id)),
            "ts_flags": entry.ts_flags and entry.ts_flags % (1 << 64),
            "target_flags": _listed(catalog.target_flags(entry.ts_flags)),
            "implicit_uses": _listed(catalog.registers(entry.implicit_uses_id)),
            "implicit_defs": _listed(catalog.registers(entry.implicit_defs_id)),
            "predicates": _listed(catalog.predicates(entry.predicate_set_id)),
        }

    def _describe_syntax(self, subject: _Subject) -> Description:
        refused = subject.views[0].refused_slots(subject.entry) if subject.views else ()
        return {"syntax": syntax_text(self._catalog, subject.entry, subject.wave, refused)}

    def _describe_operands(self, subject: _Subject) -> Description:
        catalog = self._catalog
        if (operands := catalog.operands_of(subject.entry)) is None:
            return {"operands": None}
        admitted = {slot.operand: slot.assembler_class for slot in catalog.line_slots(subject.entry) or ()}
        classes = [catalog.resolve_class(operand.register_class, subject.hw_mode) for operand in operands]
        described = [
            {
                "name": operand.name,
                "class": admitted.get(position) or classes[position],
                "register_class": classes[position],
                "type": operand.type,
                "tied_to": operand.tied_to,
            }
            for position, operand in enumerate(operands)
        ]
        return {"operands": self._pack(described)}

    def _describe_availability(self, subject: _Subject) -> Description:
        return {"pseudo": subject.entry.pseudo, "gpus": _listed(self._catalog.gpus(subject.entry.mode_set_id))}

    def _describe_ptx_requirement(self, subject: _Subject) -> Description:
        needs = None if subject.entry.layout_id else ptx_requirement(self._catalog, subject.entry)
        return {"min_sm": needs and needs.min_sm, "min_ptx": needs and needs.min_ptx}

    def _describe_on_gpu(self, subject: _Subject) -> Description:
        """A value on which the GPUs of a family differ is None."""
        catalog, entry, configurations = self._catalog, subject.entry, subject.configurations
        raised = [view.counters.of_record(entry) for view in subject.views]
        registers = _agreed(implicit_registers(catalog, entry, each) for each in configurations)
        access = _agreed(memory_access(catalog, entry, each) for each in configurations)
        return {
            "memory_access": access and access._asdict(),
            "implicit_reads": registers and _listed(registers.reads),
            "implicit_writes": registers and _listed(registers.writes),
            "latency": _agreed(catalog.latency(entry, each.processor) for each in configurations),
            "counters": _agreed(list(dict.fromkeys(each.counter.name for each in raises)) for raises in raised),
            "wait": _agreed(map(wait_after, raised)),
        }

    def _describe_mnemonic(self, subject: _Subject) -> Description:
        catalog, mnemonic, configurations = self._catalog, subject.mnemonic or "", subject.configurations
        modes = dict.fromkeys((each.wave, each.true16) for each in configurations)
        matrices = [view.matrices.get(mnemonic) for view in subject.views]
        traps = dict.fromkeys(trap for each in configurations for trap in traps_of(catalog, mnemonic, each))
        return {
            "kinds": _listed(_agreed(kinds_of(catalog, mnemonic, each) for each in configurations)),
            "modes": [{"wave": wave, "true16": true16} for wave, true16 in modes] or None,
            "cycles": _agreed(each and each.cycles for each in matrices),
            "matrix": _agreed(each and _describe_matrix(each) for each in matrices),
            "hazards": list(dict.fromkeys(line.rule for view in subject.views for line in view.hazards.of(mnemonic))),
            "traps": [{"kind": trap.kind.value, "text": trap.text} for trap in traps],
        }

    def _describe_encoding(self, subject: _Subject) -> Description:
        entry = subject.entry
        if (layout := self._catalog.layout(entry.layout_id)) is None:
            return {"encoding": None}
        hardware = written_fields(self._catalog, entry, subject.configurations)
        encoding = {
            "format": entry.format,
            "extension": entry.extension,
            "opcode": entry.opcode,
            "size": layout.size,
            **self._masks[entry.layout_id, entry.opcode],
            "fields": self._fields[entry.layout_id],
            "bit_fields": list(map(self._bit_fields.__getitem__, hardware)) or None,
        }
        return {"encoding": encoding}

    def _describe_fields(self, layout_id: int | None) -> Any:
        layout = self._catalog.layout(layout_id)
        return (
            None if layout is None or layout.fields is None else self._pack([each._asdict() for each in layout.fields])
        )

    def _describe_masks(self, key: tuple[int | None, int | None]) -> Description:
        layout = self._catalog.layout(key[0])
        if layout is None or layout.mask is None:
            return {"mask": None, "match": None}
        return {"mask": hex(layout.mask), "match": hex(layout.fixed_bits(key[1]) & layout.mask)}


def _describe_names(subject: _Subject) -> Description:
    entry = subject.entry
    return {"name": entry.name, "mnemonic": entry.mnemonic, "second_mnemonic": entry.second_mnemonic}


def _describe_numbers(subject: _Subject) -> Description:
    entry = subject.entry
    return {
        "number": entry.number,
        "num_operands": entry.num_operands,
        "num_defs": entry.num_defs,
        "size": entry.size,
        "sched_class": entry.sched_class,
    }


def _lists_key(subject: _Subject) -> Hashable:
    entry = subject.entry
    implicit = entry.implicit_uses_id, entry.implicit_defs_id
    return entry.flag_set_id, entry.pseudo_flag_set_id, entry.ts_flags, implicit, entry.predicate_set_id


def _operands_key(subject: _Subject) -> Hashable:
    entry = subject.entry
    return entry.operand_list_id, entry.pseudo_operand_list_id, entry.syntax_id or entry.match_slots_id, subject.hw_mode


def _on_gpu_key(subject: _Subject) -> Hashable:
    entry = subject.entry
    implicit = entry.behaviour_ids[2:]
    return subject.views, subject.mnemonic, entry.sched_class, bool(entry.num_defs), entry.extension, implicit


def _describe_bit_field(field: HardwareField) -> Description:
    return {key: getattr(field, key) for key in ("name", "lsb", "width", "fixed", "holds", "meaning")}


def _describe_matrix(matrix: MatrixInstruction) -> Description:
    shape = {key: value for key, value in matrix._asdict().items() if key not in ("mnemonic", "cycles", "origin")}
    return shape | {"operations_per_cycle": matrix.operations_per_cycle}


def _agreed(values: Iterable[_Value]) -> _Value | None:
    every = list(values)
    return every[0] if every and every.count(every[0]) == len(every) else None


def _listed(names: tuple[str, ...] | None) -> list[str] | None:
    return None if names is None else list(names)
