"""An export that is enough to write a decoder and a printer. schema.json describes it."""

import json
from pathlib import Path
from typing import Any, cast

from isa_db.codec.constants import LITERAL, LITERAL64, inline_constants
from isa_db.isa.definitions import class_members, counter_kinds, symbol_kinds
from isa_db.isa.formulas import lane_controls
from isa_db.isa.machine import Machine, RealEntry
from isa_db.isa.modifiers import modifier_effects
from isa_db.isa.structures import structures
from isa_db.reference.export import ordered_entries
from isa_db.reference.export.printing import Printing
from isa_db.reference.hardware.structures import structure_term
from isa_db.reference.records import Describer
from isa_db.reference.terms import register_ranges
from isa_db.reference.viewpoint import Viewpoint, Viewpoints
from isa_db.semantics.notation.tree import syntax_tree

VERSION = 1
_FIRST_VECTOR_CODE = 256


def schema() -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads(Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))
    return loaded


def export_document(views: Viewpoints) -> dict[str, Any]:
    """For one mode: the default, or the one that was asked for."""
    view = views.only()
    machine, catalog = view.make_codec().machine, views.catalog
    printing, entries = Printing(machine), list(filter(view.has, ordered_entries(views)[0]))
    instructions = [
        description | printing.describe(cast(RealEntry, entry))
        for entry, description in zip(entries, Describer(views).describe(entries), strict=True)
    ]
    operands = [operand for each in instructions for operand in each["operands"]]
    named = {each["class"] for each in [*printing.pieces.items, *operands]}
    classes = {
        name: _describe_class(view, name) for name in sorted(filter(None, named & catalog.assembler_classes.keys()))
    }
    held = {each["register_class"] for each in [*classes.values(), *operands]}
    return {
        "version": VERSION,
        "source": catalog.table_set.source,
        "gpu": machine.name,
        "wave": machine.wave,
        "true16": view.configuration.true16,
        "instructions": instructions,
        "pieces": printing.pieces.items,
        "tables": list(map(list, printing.tables.items)),
        "classes": classes,
        "register_classes": {name: _describe_registers(view, name) for name in sorted(filter(None, held))},
        "lane_controls": {
            name: {"formula": text, "formula_tree": syntax_tree(text)}
            for name, text in lane_controls(catalog, view.configuration).items()
        },
        "source_codes": _source_codes(machine),
        "symbols": {
            kind: [
                {"name": name, "value": value, "is_printed": name in names.printed.get(value, ())}
                for name, value in names.values.items()
            ]
            for kind in symbol_kinds(catalog)
            if (names := machine.names[kind]).values
        },
        "structures": [
            structure_term(catalog, [view.configuration], name)._asdict()
            for name in structures(catalog, view.configuration)
        ],
        "modifier_effects": [each._asdict() for each in modifier_effects(catalog, view.configuration)],
        "limits": dict(machine.limits),
        "parts": {
            kind: {name: bits.mask for name, bits in parts.items()}
            for kind in counter_kinds(catalog)
            if (parts := machine.counters[kind])
        },
    }


def _describe_class(view: Viewpoint, name: str) -> dict[str, Any]:
    admitted = view.catalog.assembler_classes[name]
    held = view.catalog.resolve_class(admitted.register_class, view.configuration.hw_mode)
    fields = admitted._replace(register_class=held, is_optional=bool(admitted.is_optional))._asdict()
    return {key: value for key, value in fields.items() if key not in ("name", "is_llvm_name")}


def _describe_registers(view: Viewpoint, name: str) -> dict[str, Any]:
    bits, registers = class_members(view.catalog, name)
    return {"bits": bits, "registers": register_ranges(registers or ())}


def _source_codes(machine: Machine) -> list[str | None]:
    """What each value of a 9-bit source field stands for in a 32-bit operand."""
    texts = {
        code: min(names, key=lambda name: not name.endswith("_lo"))
        for code, names in machine.names["register"].printed.items()
    }
    texts |= inline_constants("f32", machine.has("inv-2pi-inline-imm"), False).texts
    texts |= {LITERAL: "<literal>"} | ({LITERAL64: "<literal64>"} if machine.has("64-bit-literals") else {})
    return [*map(texts.get, range(_FIRST_VECTOR_CODE)), *(f"v{number}" for number in range(_FIRST_VECTOR_CODE))]
