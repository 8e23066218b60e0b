"""The tables that every LLVM target has: records, registers, features, processors and latencies."""

import re

from isa_db.sources.definitions import MCID_FLAGS, Feature, Mode, Processor, Register
from isa_db.sources.llvm.raw import RawOperand, RawTarget, use_mode
from isa_db.sources.parts import Operand
from isa_db.sources.records import Latency, Record, RegisterClass, Tables

COMMON_OPERAND_TYPES = {
    **dict(enumerate(f"OPERAND_{name}" for name in ("UNKNOWN", "IMMEDIATE", "REGISTER", "MEMORY", "PCREL"))),
    **{6 + index: f"OPERAND_GENERIC_{index}" for index in range(6)},
    12: "OPERAND_GENERIC_IMM_0",
}
_MOST_PARTS_IN_FULL = 8
_SPELLING = re.compile(r"[%$]?\w[\w.:()]*")


def read_common_tables(raw: RawTarget, target: str, modes: list[Mode], operand_types: dict[int, str]) -> Tables:
    """`modes` are the ways to run the processors that are wanted; their `hw_mode` is filled in here."""
    tables = Tables(target, f"LLVM {raw.llvm.version}, installed libraries", raw.llvm.version)
    tables.features = [Feature(name, text, raw.feature_names(implies)) for name, text, _, implies in raw.features]
    # A processor that LLVM stops on, since the architecture cannot have it, gets no answer and is left out.
    answers = zip(modes, raw.ask(map(use_mode, modes)), strict=True)
    tables.modes = [mode._replace(hw_mode=answer[1]) for mode, answer in answers if answer]
    tables.registers = _registers(raw)
    tables.register_classes = [
        RegisterClass(name, bits or None, raw.register_names(members)) for name, bits, members in raw.register_classes
    ]
    mode_classes = _mode_classes(raw, tables.modes)
    tables.register_classes += dict.fromkeys(filter(None, mode_classes))
    tables.records = _records(raw, mode_classes, operand_types)
    _add_processors(raw, tables)
    return tables


def _registers(raw: RawTarget) -> list[Register]:
    narrowest: dict[int, int] = {}
    for _, bits, members in raw.register_classes:
        for member in members if bits else ():
            narrowest[member] = min(bits, narrowest.get(member, bits))

    def is_single(register: int) -> bool:
        halves = raw.registers[register].parts
        return bool(halves) and not any(raw.registers[half].parts for half in halves)

    registers = []
    for number, (name, encoding, parts) in enumerate(raw.registers):
        if len(parts) > _MOST_PARTS_IN_FULL:
            singles = list(filter(is_single, parts))
            covered = {half for single in singles for half in raw.registers[single].parts}
            parts = singles + [part for part in parts if not raw.registers[part].parts and part not in covered]
        registers.append(Register(name, None, encoding, narrowest.get(number), raw.register_names(parts)))
    return registers[1:]  # number 0 means "no register"


def add_register_texts(raw: RawTarget, registers: list[Register]) -> list[Register]:
    numbers = range(1, len(raw.registers))
    texts = [text or "" for text in raw.ask(f"register {number}" for number in numbers)]
    if texts == [f"${number}" for number in numbers]:  # the printer takes them all for virtual registers
        return registers
    # For a register with no spelling, printers give a bare sigil, a remark, or the register's own name in capitals.
    return [
        register._replace(text=text) if _SPELLING.fullmatch(text) and text.lstrip("%$") != register.name else register
        for register, text in zip(registers, texts, strict=True)
    ]


def settle_pointer_classes(raw: RawTarget, tables: Tables) -> None:
    """Resolves each class that stands for the same class in all the modes that were seen.

    It becomes unknown unless that class is as wide as a pointer, since some targets choose their 64-bit mode only in
    the code generator.
    """
    (pointer_bits,) = raw.ask(["pointer"])
    bits = {each.name: each.bits for each in tables.register_classes}
    settled: dict[str | None, str | None] = {}
    for each in tables.register_classes:
        if len(names := {name for _, name in each.variants}) == 1:
            (name,) = names
            settled[each.name] = name if bits[name] == pointer_bits else None

    def settle(operand: Operand) -> Operand:
        return operand._replace(register_class=settled.get(operand.register_class, operand.register_class))

    tables.register_classes = [each for each in tables.register_classes if each.name not in settled]
    tables.records = [record._replace(operands=tuple(map(settle, record.operands or ()))) for record in tables.records]


def _mode_classes(raw: RawTarget, modes: list[Mode]) -> list[RegisterClass | None]:
    """The classes that stand for another in each hardware mode. The binary does not name them, so we do."""
    used = {each.register_class for record in raw.records for each in record.operands if each.is_by_hw_mode}
    examples = sorted({mode.hw_mode: mode for mode in modes}.items()) if used else []
    columns = raw.ask_in_modes((mode, f"classes {max(used) + 1}") for _, mode in examples)
    by_variants: dict[tuple[tuple[int, str], ...], RegisterClass] = {}
    classes: list[RegisterClass | None] = []
    for index, row in enumerate(zip(*columns, strict=True)):
        pairs = zip(examples, row, strict=True)
        variants = tuple((hw_mode, raw.register_classes[each].name) for (hw_mode, _), each in pairs if each >= 0)
        if index in used and variants and variants not in by_variants:
            name = "|".join(dict.fromkeys(name for _, name in variants))
            while "|" not in name or any(name == known.name for known in by_variants.values()):
                name += f"|{variants[-1][1]}"
            by_variants[variants] = RegisterClass(name, variants=variants, is_llvm_name=False)
        classes.append(by_variants.get(variants))
    return classes


def _records(raw: RawTarget, mode_classes: list[RegisterClass | None], types: dict[int, str]) -> list[Record]:
    def operand(each: RawOperand) -> Operand:
        classes = mode_classes if each.is_by_hw_mode else raw.register_classes
        # SPIR-V's operands have classes, but its library lists none.
        found = classes[each.register_class] if 0 <= each.register_class < len(classes) else None
        tied_to = each.tied_to if each.tied_to >= 0 else None
        return Operand(None, found.name if found else None, types.get(each.type), tied_to, each.is_early_clobber)

    return [
        Record(
            record.name,
            number,
            size=record.size,
            num_operands=len(record.operands),
            num_defs=record.num_defs,
            sched_class=record.sched_class,
            flags=tuple(flag for bit, flag in enumerate(MCID_FLAGS) if (record.flags >> bit) & 1),
            ts_flags=record.ts_flags,
            operands=tuple(map(operand, record.operands)),
            implicit_uses=raw.register_names(record.uses),
            implicit_defs=raw.register_names(record.defs),
        )
        for number, record in enumerate(raw.records)
    ]


def _add_processors(raw: RawTarget, tables: Tables) -> None:
    names = list(dict.fromkeys(mode.processor for mode in tables.modes))
    answers = raw.ask(line for name in names for line in (f"use {name}", "latencies"))
    models: dict[tuple[int, ...], str] = {}  # nameless in the binary, so each takes its first processor's name
    for name, (features, _), cycles in zip(names, answers[::2], answers[1::2], strict=True):
        model = models.setdefault(tuple(cycles), name) if cycles else None
        tables.processors.append(Processor(name, raw.feature_names(features), sched_model=model))
    tables.latencies = [
        Latency(model, sched_class, each)
        for cycles, model in models.items()
        for sched_class, each in enumerate(cycles)
        if each >= 0
    ]
