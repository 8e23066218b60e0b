"""Which of a record's bits a line of assembly can change, and what in the line changes each."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from isa_db.sources.parts import AssemblerClass, Field
from isa_db.sources.records import Record, Tables

# The bits of a register's value above its number, and those of a source's companion operand.
_VECTOR, _ACCUMULATOR, _HIGH_HALF = 8, 9, 10
_NEG, _ABS, _OP_SEL, _OP_SEL_HI, _SEXT = range(5)
_LISTS = {_NEG: "neg_lo", _ABS: "neg_hi", _OP_SEL: "op_sel", _OP_SEL_HI: "op_sel_hi"}
_BANKS = {"VGPR": "v", "AGPR": "a"}
OWN_NAME = "x"
"""The label of a bit that is written under the name of its field, as those of a cache policy are."""
_COMPANION = "_modifiers"


class OpenBit(NamedTuple):
    label: str  # the operand or modifier, or for a bit of a list the source that it is for
    position: int = 0  # in that operand's value
    of: int = 1  # how many bits the value has
    coding: str | None = None
    remark: str = ""


class Shape(NamedTuple):
    """All that a record's drawing depends on."""

    format: str
    extension: str | None
    opcode: tuple[Field, ...]
    bits: tuple[OpenBit | None, ...]  # None for one that never changes
    base: int  # the value of those
    conditions: frozenset[tuple[str, int | None]]  # target flags, and operands with each of their bits


class _Slot(NamedTuple):
    kind: str | None
    keyword: str | None
    modifiers: str | None
    banks: str  # of v, a and s, where s stands for constants too


class OperandBits:
    def __init__(self, tables: Tables, conditions: frozenset[str]) -> None:
        self._conditions = conditions
        self._classes = {each.name: each for each in tables.assembler_classes}
        self._flags = {each.name: 1 << each.bit for each in tables.target_flags if each.name in conditions}
        self._flag_mask = sum(self._flags.values())
        self._register_classes = {each.name: each for each in tables.register_classes}
        self._banks = cache(self._find_banks)
        self._slot = cache(self._describe_slot)
        self._known: dict[tuple[int, ...], Shape] = {}
        self._shapes: dict[tuple[object, ...], Shape] = {}

    def shape(self, record: Record) -> Shape:
        """Equal lists are mostly one object, and hashing them is slow, so they are first looked up by identity."""
        flags = (record.ts_flags or 0) & self._flag_mask
        key = id(record.layout), id(record.syntax), id(record.operands), flags
        if key not in self._known:
            slots = dict(self._slots(record))
            likeness = id(record.layout), flags, *slots.items()
            if likeness not in self._shapes:
                self._shapes[likeness] = self._make_shape(record, slots, flags)
            self._known[key] = self._shapes[likeness]
        return self._known[key]

    def _slots(self, record: Record) -> Iterator[tuple[str, _Slot]]:
        operands = record.operands or ()
        for slot in (operands and record.syntax) or ():
            if slot.operand is not None:
                operand = operands[slot.operand]
                described = self._slot(slot.assembler_class, operand.register_class)
                yield operand.name or f"operand{slot.operand}", described
                if operand.tied_to is not None:
                    yield operands[operand.tied_to].name or "", described
            elif (described := self._slot(slot.assembler_class, None)).kind == "bit_list":
                yield described.keyword or "", described

    def _describe_slot(self, assembler_class: str | None, register_class: str | None) -> _Slot:
        name = assembler_class or ""
        admitted = self._classes.get(name) or AssemblerClass(name)  # A source may use a class that it does not list.
        banks = self._banks(admitted.register_class or register_class)
        banks = banks | {"s"} if admitted.constants and admitted.kind != "constant" else banks
        return _Slot(admitted.kind, admitted.keyword, admitted.modifiers, "".join(sorted(banks)))

    def _find_banks(self, name: str | None) -> set[str]:
        if (held := self._register_classes.get(name or "")) is None:
            return set()
        own = {_BANKS.get(start, "s") for start in {register[:4] for register in held.registers or ()}}
        return own.union(*(self._banks(variant) for _, variant in held.variants))

    def _make_shape(self, record: Record, slots: dict[str, _Slot], flags: int) -> Shape:
        layout = record.layout
        assert layout and layout.size and record.format
        fields = [each for each in layout.fields or () if each.name != "opcode"]
        widths = Counter[str]()
        for field in fields:
            widths[field.name] = max(widths[field.name], field.value_lsb + field.width)
        bits: list[OpenBit | None] = [None] * (8 * layout.size)
        base = layout.base
        for field in fields:
            for place, index in enumerate(range(field.value_lsb, field.value_lsb + field.width), field.lsb):
                found = _describe(field, index, widths[field.name], slots, record.format)
                if isinstance(found, int):
                    base |= (found ^ field.is_inverted) << place
                elif (other := bits[place]) and index == _HIGH_HALF and other.coding:
                    bits[place] = other._replace(remark=f"{other.remark}, and 128 more for a high half")
                elif other is None or (found.coding and not field.is_inverted):
                    bits[place] = found
        base &= ~sum(1 << place for place, bit in enumerate(bits) if bit)
        conditions = {(name, None) for name, bit in self._flags.items() if flags & bit}
        placed = {(f.name, f.lsb + bit) for f in fields if f.name in self._conditions for bit in range(f.width)}
        opcode = tuple(each for each in layout.fields or () if each.name == "opcode")
        return Shape(record.format, record.extension, opcode, tuple(bits), base, frozenset(conditions | placed))


def _describe(field: Field, index: int, width: int, slots: dict[str, _Slot], format_name: str) -> OpenBit | int:
    """A bit of an operand's value, or the value that it always has."""
    role, run = field.name, field.width
    if role.endswith(_COMPANION):
        return _describe_modifier(role.removesuffix(_COMPANION), index, slots, format_name)
    if role == "en":  # An export's sources set it.
        return OpenBit(role, index, width)
    if role == "imm" and role not in slots:  # The first half of a pair may be the one with the constant.
        role = "immX"
    if (slot := slots.get(role)) is None:
        return 0
    if slot.kind == "cache_policy":
        return OpenBit(OWN_NAME)
    if not slot.banks:
        is_named = slot.keyword and slot.kind not in ("dpp_control", "output_scale")
        return OpenBit(slot.keyword or role if is_named else role, index, width)
    has_vectors, has_scalars = slot.banks != "s", "s" in slot.banks
    if index == _VECTOR and has_vectors != has_scalars:
        return int(has_vectors)
    if index == _ACCUMULATOR and not {"a", "v"} <= set(slot.banks):
        return int("a" in slot.banks)
    if index >= _VECTOR:
        return OpenBit(role)
    vectors = "256 + n for vn" if run > _VECTOR else "n for vn"
    remark = ", ".join(["n for sn"] * has_scalars + [vectors] * has_vectors)
    return OpenBit(role, index, width, "code" if has_scalars else "number", remark)


def _describe_modifier(source: str, index: int, slots: dict[str, _Slot], format_name: str) -> OpenBit | int:
    modifiers = slots[source].modifiers if source in slots else None
    if index == _OP_SEL_HI and not format_name.startswith("VOP3P"):
        return OpenBit("vdst") if "op_sel" in slots else 0
    # An SDWA source that is typed as an integer still takes neg and abs, if it has bits for them.
    has_sign = modifiers == "float" or (modifiers and "src0_sel" in slots)
    is_on_source = has_sign if index in (_NEG, _ABS) else index == _SEXT and modifiers == "int"
    return OpenBit(source) if is_on_source or _LISTS.get(index) in slots else 0
