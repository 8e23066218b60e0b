"""A record as the JSON of `show` and `export` gives it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from isa_db.isa.accesses import implicit_registers
from isa_db.isa.bit_fields import HardwareField, written_fields
from isa_db.isa.builtins import BUILTIN_PREFIX, builtins_giving
from isa_db.isa.catalog import Entry
from isa_db.isa.counters import wait_after
from isa_db.isa.formulas import formula_of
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
Views = tuple[Viewpoint, ...]
_Value = TypeVar("_Value")


class Describer:
    """Records that share a list share its description. The longest go through `pack`, which may turn them to JSON."""

    def __init__(self, views: Viewpoints, pack: Callable[[Any], Any] = lambda value: value) -> None:
        self._pack = pack
        self._catalog = views.catalog
        self._views = views
        self._operands: dict[tuple[int | None, ...], list[Description] | None] = {}
        self._fields: dict[int | None, list[Description] | None] = {}
        self._lists: dict[tuple[object, ...], Description] = {}
        self._masks = Memo(self._describe_masks)
        self._bit_fields = Memo[HardwareField, Description](lambda field: pack(_describe_bit_field(field)))
        self._builtins = Memo(self._describe_builtins)
        self._mnemonics = Memo(self._describe_mnemonic)
        self._on_gpu: dict[tuple[object, ...], Description] = {}
        self._meanings: dict[tuple[object, ...], Description] = {}

    def describe(self, entry: Entry, mnemonic: str | None = None) -> Description:
        """`mnemonic` says which half of a pair the summary and the formula are about."""
        catalog, mnemonic = self._catalog, mnemonic or entry.mnemonic
        views = self._views.every(entry)
        modes = [view.configuration for view in views] or catalog.modes(entry.mode_set_id)
        wave, hw_mode = (modes[0].wave, modes[0].hw_mode) if modes else (None, 0)
        description = {
            "name": entry.name,
            "mnemonic": entry.mnemonic,
            "second_mnemonic": entry.second_mnemonic,
            **self._describe_meaning(entry, views, mnemonic),
            **self._builtins[(mnemonic or "", entry.extension, views)],
            "number": entry.number,
            "num_operands": entry.num_operands,
            "num_defs": entry.num_defs,
            "size": entry.size,
            "sched_class": entry.sched_class,
            **self._describe_lists(entry),
            "syntax": syntax_text(catalog, entry, wave, views[0].refused_slots(entry) if views else ()),
            "operands": self._describe_operands(entry, hw_mode),
            "pseudo": entry.pseudo,
            "gpus": _listed(catalog.gpus(entry.mode_set_id)),
            "encoding": self._describe_encoding(entry, views),
        }
        needs = None if entry.layout_id else ptx_requirement(catalog, entry)
        description |= {"min_sm": needs and needs.min_sm, "min_ptx": needs and needs.min_ptx}
        if not self._views.gpu:
            return description
        key = *views, mnemonic, entry.sched_class, bool(entry.num_defs), entry.extension, entry.behaviour_ids[2:]
        if key not in self._on_gpu:
            self._on_gpu[key] = self._describe_on_gpu(entry, views, mnemonic or "")
        description |= self._on_gpu[key]
        return description

    def _describe_lists(self, entry: Entry) -> Description:
        catalog, implicit = self._catalog, (entry.implicit_uses_id, entry.implicit_defs_id)
        key = entry.flag_set_id, entry.pseudo_flag_set_id, entry.ts_flags, implicit, entry.predicate_set_id
        if key not in self._lists:
            self._lists[key] = {
                "flags": _listed(catalog.flags(entry.flag_set_id)),
                "pseudo_flags": _listed(catalog.flags(entry.pseudo_flag_set_id)),
                "ts_flags": entry.ts_flags and entry.ts_flags % (1 << 64),
                "target_flags": _listed(catalog.target_flags(entry.ts_flags)),
                "implicit_uses": _listed(catalog.registers(entry.implicit_uses_id)),
                "implicit_defs": _listed(catalog.registers(entry.implicit_defs_id)),
                "predicates": _listed(catalog.predicates(entry.predicate_set_id)),
            }
        return self._lists[key]

    def _describe_on_gpu(self, entry: Entry, views: Views, mnemonic: str) -> Description:
        """A value on which the GPUs of a family differ is None."""
        catalog, configurations = self._catalog, [view.configuration for view in views]
        raised = [view.counters.of_record(entry) for view in views]
        registers = _agreed(implicit_registers(catalog, entry, each) for each in configurations)
        access = _agreed(memory_access(catalog, entry, each) for each in configurations)
        return {
            "memory_access": access and access._asdict(),
            "implicit_reads": registers and _listed(registers.reads),
            "implicit_writes": registers and _listed(registers.writes),
            "latency": _agreed(catalog.latency(entry, each.processor) for each in configurations),
            "counters": _agreed(list(dict.fromkeys(each.counter.name for each in raises)) for raises in raised),
            "wait": _agreed(map(wait_after, raised)),
            **self._mnemonics[mnemonic, views],
        }

    def _describe_mnemonic(self, key: tuple[str, Views]) -> Description:
        mnemonic, views = key
        catalog, configurations = self._catalog, [view.configuration for view in views]
        modes = dict.fromkeys((each.wave, each.true16) for each in configurations)
        matrices = [view.matrices.get(mnemonic) for view in views]
        traps = dict.fromkeys(trap for each in configurations for trap in traps_of(catalog, mnemonic, each))
        return {
            "kinds": _listed(_agreed(kinds_of(catalog, mnemonic, each) for each in configurations)),
            "modes": [{"wave": wave, "true16": true16} for wave, true16 in modes] or None,
            "cycles": _agreed(each and each.cycles for each in matrices),
            "matrix": _agreed(each and _describe_matrix(each) for each in matrices),
            "hazards": list(dict.fromkeys(line.rule for view in views for line in view.hazards.of(mnemonic))),
            "traps": [{"kind": trap.kind.value, "text": trap.text} for trap in traps],
        }

    def _describe_builtins(self, key: tuple[str, str | None, Views]) -> Description:
        mnemonic, extension, views = key
        names = builtins_giving(self._catalog, mnemonic, [extension], [view.configuration for view in views])
        builtins = [name for name in names if name.startswith(BUILTIN_PREFIX)]
        return {"builtins": builtins, "intrinsics": [name for name in names if name not in builtins]}

    def _describe_meaning(self, entry: Entry, views: Views, mnemonic: str | None) -> Description:
        first = views[0] if views else self._views.choose([entry])
        key = first, *views, mnemonic, None if entry.layout_id else entry.id  # PTX has its types by record
        if key not in self._meanings:
            explanation = explain_result(self._catalog, first, entry, mnemonic)
            summary, formula, data_types, *_ = explanation
            others = (formula_of(self._catalog, mnemonic or "", view.configuration) for view in views[1:])
            formula = _agreed([formula, *others])
            self._meanings[key] = {
                "summary": summary and summary.text,
                "formula": formula and formula.text,
                "formula_tree": formula and syntax_tree(formula.text),
                "formula_types": formula and formula.operand_types,
                "formula_conventions": formula and sorted(explanation.conventions),
                "no_formula": explanation.no_formula,
                "approximation": formula and formula.approximation,
                "data_types": [each.name for each in data_types],
            }
        return self._meanings[key]

    def _describe_operands(self, entry: Entry, hw_mode: int) -> list[Description] | None:
        catalog = self._catalog
        key = entry.operand_list_id, entry.pseudo_operand_list_id, entry.syntax_id or entry.match_slots_id, hw_mode
        if key not in self._operands:
            operands = catalog.operands_of(entry)
            admitted = {slot.operand: slot.assembler_class for slot in catalog.line_slots(entry) or ()}
            classes = [catalog.resolve_class(operand.register_class, hw_mode) for operand in operands or ()]
            described = [
                {
                    "name": operand.name,
                    "class": admitted.get(position) or classes[position],
                    "register_class": classes[position],
                    "type": operand.type,
                    "tied_to": operand.tied_to,
                }
                for position, operand in enumerate(operands or ())
            ]
            self._operands[key] = None if operands is None else self._pack(described)
        return self._operands[key]

    def _describe_encoding(self, entry: Entry, views: Views) -> Description | None:
        layout = self._catalog.layout(entry.layout_id)
        if layout is None:
            return None
        if entry.layout_id not in self._fields:
            fields = [field._asdict() for field in layout.fields or ()]
            self._fields[entry.layout_id] = None if layout.fields is None else self._pack(fields)
        hardware = written_fields(self._catalog, entry, [view.configuration for view in views])
        return {
            "format": entry.format,
            "extension": entry.extension,
            "opcode": entry.opcode,
            "size": layout.size,
            **self._masks[entry.layout_id, entry.opcode],
            "fields": self._fields[entry.layout_id],
            "bit_fields": list(map(self._bit_fields.__getitem__, hardware)) or None,
        }

    def _describe_masks(self, key: tuple[int | None, int | None]) -> Description:
        layout = self._catalog.layout(key[0])
        if layout is None or layout.mask is None:
            return {"mask": None, "match": None}
        return {"mask": hex(layout.mask), "match": hex(layout.fixed_bits(key[1]) & layout.mask)}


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
