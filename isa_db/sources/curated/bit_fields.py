"""The hardware's fields of each record, from data/bit_fields.tsv and the places of LLVM's operands."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from isa_db.sources.curated.operand_bits import OWN_NAME, OpenBit, OperandBits, Shape
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_WORD = 32
_PREFIXED, _AFTER_PREFIX, _PREFIX_BITS = "VOP3PX2", "VOP3P", 64


class _Rule(NamedTuple):
    name: str
    lsb: int
    width: int
    modes: frozenset[int]
    only: str = ""
    always: int | None = None
    meaning: str | None = None

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.lsb


class _Field(NamedTuple):
    name: str
    lsb: int
    width: int
    fixed_mask: int
    fixed_bits: int
    opcode_lsb: int | None
    holds: str | None
    coding: str | None
    meaning: str | None


def expand(scope: RuleScope) -> Expansion:
    """Records differ in few ways that matter here, so each way is drawn once."""
    drawer = _Drawer(scope)
    operand_bits = OperandBits(scope.tables, drawer.conditions)
    drawings: dict[Shape, int] = {}
    mode_sets: dict[int, set[tuple[int, ...]]] = defaultdict(set)
    by_identity: dict[int, int] = {}
    links: list[CuratedRow] = []
    for record in scope.tables.records:
        if (layout := record.layout) and layout.mask and record.modes:
            shape = operand_bits.shape(record)
            if (number := by_identity.get(id(shape))) is None:
                number = by_identity[id(shape)] = drawings.setdefault(shape, len(drawings))
            mode_sets[number].add(record.modes)
            match = hex(layout.fixed_bits(record.opcode) & layout.mask)
            links.append({"record": record.name, "match": match, "drawing": number})
    numbers: dict[_Field, int] = {}
    members = [
        {"drawing": number, "modes": modes, "field": numbers.setdefault(field, len(numbers))}
        for shape, number in drawings.items()
        for field, modes in drawer.draw(shape, frozenset[int]().union(*mode_sets[number])).items()
    ]
    fields = [field._asdict() | {"number": number} for field, number in numbers.items()]
    rules = scope.every_rule(read_table("ignored_fields"))
    ignored = [rule | {"field": name} for rule in rules for name in rule["fields"].split()]
    return {"record_bits": links, "drawing_member": members, "bit_field": fields, "ignored_field": ignored}


class _Drawer:
    def __init__(self, scope: RuleScope) -> None:
        self._formats = scope.tables.formats
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        for row in read_table("bit_fields"):
            high, _, low = row["bits"].partition(":")
            lsb, always = int(low or high), int(row["always"]) if row["always"] else None
            place = lsb, int(high) + 1 - lsb, scope.modes(row["gpus"])
            for name in row["formats"].split():
                self._rules[name].append(_Rule(row["name"], *place, row["only"], always, row["meaning"] or None))
        self.conditions = frozenset(rule.only for rules in self._rules.values() for rule in rules)
        self._divide = cache(self._divided)
        self._field = cache(_field)

    def draw(self, shape: Shape, modes: frozenset[int]) -> dict[_Field, frozenset[int]]:
        """Each field with the modes that have it."""
        opcode = tuple((each.lsb, each.width) for each in shape.opcode)
        fields: dict[_Field, frozenset[int]] = {}
        for rule in self._divide(shape.format, shape.extension, len(shape.bits), shape.conditions, opcode, modes):
            opcode_lsb = next(
                (rule.lsb - f.lsb + f.value_lsb for f in shape.opcode if 0 <= rule.lsb - f.lsb < f.width), None
            )
            base = (shape.base & rule.mask) >> rule.lsb
            field = self._field(
                rule[:3], rule.always, rule.meaning, shape.bits[rule.lsb : rule.lsb + rule.width], base, opcode_lsb
            )
            fields[field] = fields[field] | rule.modes if field in fields else rule.modes
        return fields

    def _divided(
        self,
        format_name: str,
        extension: str | None,
        bits: int,
        conditions: frozenset[tuple[str, int | None]],
        opcode: tuple[tuple[int, int], ...],
        modes: frozenset[int],
    ) -> list[_Rule]:
        """The rules that win, each with the modes in which it does, and then what is left over."""
        rules = [
            rule
            for rule in self._candidates(format_name, extension, bits)
            if rule.lsb < bits and (not rule.only or {(rule.only, None), (rule.only, rule.lsb)} & conditions)
        ]
        rules += [_Rule("op", lsb, width, modes) for lsb, width in opcode]
        taken, won = {0: modes}, []
        for rule in rules:
            for mask, group in list(taken.items()):
                if not mask & rule.mask and (here := group & rule.modes):
                    won.append(rule._replace(modes=here))
                    taken[mask] -= here
                    taken[mask | rule.mask] = taken.get(mask | rule.mask, frozenset()) | here
            taken = {mask: group for mask, group in taken.items() if group}
        for mask, group in taken.items():
            won += self._left_over(format_name, bits, mask, group)
        return won

    def _candidates(self, format_name: str, extension: str | None, bits: int) -> Iterator[_Rule]:
        if extension in self._rules:
            yield from (rule._replace(lsb=rule.lsb + bits - 2 * _WORD) for rule in self._rules[extension])
        yield from self._rules[format_name]
        if format_name == _PREFIXED:
            yield from (rule._replace(lsb=rule.lsb + _PREFIX_BITS) for rule in self._rules[_AFTER_PREFIX])

    def _left_over(self, format_name: str, bits: int, taken: int, modes: frozenset[int]) -> Iterator[_Rule]:
        name, shift = (_AFTER_PREFIX, _PREFIX_BITS) if format_name == _PREFIXED else (format_name, 0)
        for each in self._formats:
            if each.name == name and (here := modes.intersection(each.modes)):
                encoding, lsb = each.mask << shift, 0
                kinds = (((taken >> bit) & 1, (encoding >> bit) & 1, bit // _WORD) for bit in range(bits))
                for (is_taken, is_encoding, _), run in groupby(kinds):
                    width = len(list(run))
                    if not is_taken:
                        yield _Rule("encoding" if is_encoding else "reserved", lsb, width, here, always=0)
                    lsb += width


def _field(
    place: tuple[str, int, int],
    always: int | None,
    meaning: str | None,
    bits: tuple[OpenBit | None, ...],
    base: int,
    opcode_lsb: int | None,
) -> _Field:
    open_mask = sum(1 << index for index, bit in enumerate(bits) if bit)
    whole = (1 << len(bits)) - 1
    if always is not None or not open_mask:
        return _Field(*place, whole, base | ((always or 0) & open_mask), opcode_lsb, None, None, meaning)
    if len(bits) == 1 and bits[0] and bits[0].coding:  # The top bit of a register's code has a field of its own.
        bits = (OpenBit(bits[0].label),)
    coding = next((bit.coding for bit in bits if bit and bit.coding), None)
    meanings = [max((bit.remark for bit in bits if bit), key=len), meaning]
    words = _words(bits, base)
    words = [place[0]] if words == [OWN_NAME] else words
    return _Field(*place, whole & ~open_mask, base, None, " ".join(words), coding, "; ".join(filter(None, meanings)))


def _words(bits: tuple[OpenBit | None, ...], base: int) -> list[str]:
    """From the highest bit down. A register's code is one word, although some of its bits may be fixed."""
    if (first := bits[0]) and first.coding:
        return [f"{first.label}/{1 << first.position}" if first.position else first.label]
    words = []
    for label, run in groupby(enumerate(bits), lambda each: each[1] and each[1].label):
        places = list(run)
        owners = [bit for _, bit in places if bit]
        if not label:
            words.append("".join(str((base >> index) & 1) for index, _ in reversed(places)))
        elif label == OWN_NAME and len(owners) < len(bits):
            words.append(label * len(owners))
        elif len(owners) >= owners[0].of:
            words.append(label)
        else:
            ends = dict.fromkeys((owners[-1].position, owners[0].position))
            words.append(f"{label}[{':'.join(map(str, ends))}]")
    return words[::-1]
