"""Finds where each operand lies, by encoding a record with one operand varied and seeing which bits move.

A register's value is its number in bits 0 to 7, with bit 8 for a vector register, bit 9 for an AGPR and bit 10 for
a high half.
"""

from collections.abc import Iterator
from functools import cache

from isa_db.sources.curated.scope import RuleScope
from isa_db.sources.definitions import Mode
from isa_db.sources.llvm.amdgpu.availability import ask_at_home, has_decoder, home_mode
from isa_db.sources.llvm.amdgpu.curated import note_gap, read_curated
from isa_db.sources.llvm.amdgpu.samples import DPP8_MARK, Samples
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.parts import Field, Layout, Operand, opcode_fields
from isa_db.sources.records import Format, Record, Tables

_REGISTER_BITS = (*(f"VGPR{1 << bit}" for bit in range(8)), "SGPR0", "AGPR0")
_HIGH_HALF = "VGPR0_HI16"
_WHOLE, _HALVES = "whole", "halves"
_VECTOR_BIT = 8
_AGPR_BIT = 9
_HALF_BIT = 10
_SDWA_EXPLICIT_BIT = 7  # an SDWA compare leaves it clear for vcc


def list_formats(raw: RawTarget, tables: Tables) -> list[Format]:
    scope = RuleScope(tables)
    formats = []
    for row in read_curated(raw, "formats"):
        modes = tuple(sorted(scope.modes(row["gpus"])))
        ranges = [tuple(map(int, each.split("-"))) for each in row["opcode_bits"].split()]
        opcode_mask = sum((2 << high) - (1 << low) for low, high in ranges)
        if modes:
            mask, match = int(row["mask"], 16), int(row["match"], 16)
            formats.append(Format(row["name"], mask, match, int(row["size"]), opcode_mask, modes))
    return formats


def _variations(operand: Operand) -> list[str]:
    if operand.register_class:
        halves = [_HIGH_HALF] if operand.register_class == _HALVES else []
        return [*_REGISTER_BITS, *halves, *(["VCC"] if operand.type == "OPERAND_SDWA_VOPC_DST" else [])]
    return [f"i{1 << bit if bit < 63 else -(1 << 63)}" for bit in range(64 if operand.type == "OPERAND_KIMM64" else 32)]


def _is_inline_number(operand: Operand) -> bool:
    """An operand that LLVM encodes as an inline constant, although it has no register class."""
    return operand.type == "OPERAND_INLINE_SPLIT_BARRIER_INT32"


def _runs(name: str, bits: list[tuple[int, int, bool]]) -> Iterator[Field]:
    """Joins (instruction bit, value bit, is inverted) into fields."""
    run = None
    for bit, value_bit, is_inverted in sorted(set(bits), key=lambda each: (each[0] - each[1], each)):
        if run and (bit - run.lsb, value_bit - run.value_lsb, is_inverted) == (run.width, run.width, run.is_inverted):
            run = run._replace(width=run.width + 1)
        else:
            if run:
                yield run
            run = Field(name, bit, 1, value_bit, is_inverted)
    if run:
        yield run


@cache
def _read_fields(operands: tuple[Operand, ...], moved: str, set_bits: frozenset[int]) -> tuple[Field, ...]:
    """`set_bits` are the moving bits that are set when every register is v0 and every number is 0."""
    found: dict[str, list[tuple[int, int, bool]]] = {}
    is_dpp8 = any(operand.name == "dpp8" for operand in operands)
    for index, (operand, groups) in enumerate(zip(operands, moved.split("/")[:-1], strict=True)):
        owner = index if operand.tied_to is None else operand.tied_to
        bits = found.setdefault(operands[owner].name or f"operand{owner}", [])
        moves = [[int(bit) for bit in group.split()] for group in groups.split(",")[:-1]]
        if is_dpp8 and operand.name == "fi":
            bits += [(moves[1][0], 0, False), (moves[0][0], 0, True)]
            continue
        if operand.type == "OPERAND_SDWA_VOPC_DST" and (explicit := moves.pop()):
            bits.append((explicit[0], _SDWA_EXPLICIT_BIT, False))
        if operand.register_class and moves[_AGPR_BIT] == moves[_VECTOR_BIT]:
            moves[_AGPR_BIT] = []  # an operand that takes no AGPR encodes one as it would an SGPR
        for value_bit, positions in enumerate(moves):
            starts_set = bool(operand.register_class) and value_bit == _VECTOR_BIT
            bits += [(bit, value_bit, (bit in set_bits) != starts_set) for bit in positions]
    for operand in operands:
        if operand.register_class == _HALVES and operand.name in found:
            # Where the encoder does not, the assembler puts the choice of half into op_sel.
            role, op_sel = ("src0_modifiers", 3) if operand.name == "vdst" else (f"{operand.name}_modifiers", 2)
            if all(value_bit != _HALF_BIT for _, value_bit, _ in found[operand.name]):
                found[operand.name] += [
                    (bit, _HALF_BIT, False) for bit, each, _ in found.get(role, ()) if each == op_sel
                ]
    if "vdstY" in found and not any(value_bit == 0 for _, value_bit, _ in found["vdstY"]):
        # A pair's second destination has no lowest bit of its own: it is odd when the first is even.
        found["vdstY"] += [(bit, 0, True) for bit, value_bit, _ in found["vdstX"] if value_bit == 0]
    return tuple(sorted((field for name, bits in found.items() for field in _runs(name, bits)), key=lambda f: f[1:]))


def _mask(fields: tuple[Field, ...]) -> int:
    return sum({1 << bit for field in fields for bit in range(field.lsb, field.lsb + field.width)})


class LayoutFinder:
    def __init__(self, raw: RawTarget, tables: Tables, samples: Samples) -> None:
        self._raw, self._tables, self._samples = raw, tables, samples
        self._classes_with_halves = {
            each.name for each in tables.register_classes if _HIGH_HALF in (each.registers or ())
        }
        self._probed = cache(self._probed_operands)
        self._question_tail = cache(self._operand_questions)

    def add_layouts(self, sample_bytes: dict[str, str]) -> list[Record]:
        tables = self._tables
        present = [record for record in tables.records if record.name in sample_bytes and record.modes]
        answers = ask_at_home(self._raw, tables, present, self._encode_question)
        attempts = (self._place(record, *answers[record.name]) for record in present if answers[record.name])
        placed = {record.name: record for record in attempts if record}
        unplaced = (record.name for record in present if record.name not in placed)
        note_gap("amdgpu/formats.tsv", "has no format that fits these records, so they cannot be encoded", unplaced)
        decodable = [record for record in placed.values() if has_decoder(home_mode(tables, record))]

        def ignored_question(record: Record, _: Mode) -> str:
            mask = (record.layout and record.layout.mask) or 0
            bits = (str(bit) for bit in range(mask.bit_length()) if (mask >> bit) & 1)
            return f"ignored {sample_bytes[record.name]} {' '.join(bits)}"

        for name, ignored in ask_at_home(self._raw, tables, decodable, ignored_question).items():
            if (layout := placed[name].layout) and layout.mask:
                identifying = _mask(tuple(field for field in layout.fields or () if field.name == "opcode"))
                mask = (layout.mask & ~sum(1 << bit for bit in ignored)) | identifying
                placed[name] = placed[name]._replace(layout=layout._replace(mask=mask))
        return [placed.get(record.name, record) for record in tables.records]

    def _encode_question(self, record: Record, _: Mode) -> str:
        return f"encode {record.number} {self._question_tail(self._probed(record.operands or ()))}"

    def _probed_operands(self, operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
        """The operands with their classes reduced to what probing needs, so that more records share a probe."""

        def kind(operand: Operand) -> str | None:
            if operand.register_class in self._classes_with_halves:
                return _HALVES
            return _WHOLE if operand.register_class or _is_inline_number(operand) else None

        return tuple(operand._replace(register_class=kind(operand)) for operand in operands)

    def _operand_questions(self, operands: tuple[Operand, ...]) -> str:
        def spell(word: str) -> str:
            return f"r{self._samples.numbers[word]}" if word in self._samples.numbers else word

        start = [spell("VGPR0") if operand.register_class else "i0" for operand in operands]
        varied = [f"/ {index} {' '.join(map(spell, _variations(each)))}" for index, each in enumerate(operands)]
        return " ".join(start + varied)

    def _place(self, record: Record, encoded: str, moved: str) -> Record | None:
        data = bytes.fromhex(encoded)
        word = int.from_bytes(data, "little")
        operands = self._probed(record.operands or ())
        moving = _mask(_read_fields(operands, moved, frozenset()))
        set_bits = frozenset(bit for bit in range(8 * len(data)) if ((word & moving) >> bit) & 1)
        fields = _read_fields(operands, moved, set_bits)
        roles = {operand.name for operand in operands}
        if "dpp8" in roles:
            word |= DPP8_MARK << min(field.lsb for field in fields if field.name == "fi")

        home = self._tables.modes.index(home_mode(self._tables, record))
        fitting = [each for each in self._tables.formats if word & each.mask == each.match and home in each.modes]
        fitting = [each for each in fitting if each.size <= len(data)]
        form = max(fitting, key=lambda each: each.mask.bit_count(), default=None)
        if form is None or form.opcode_mask & moving:
            return None
        opcode = opcode_fields(form.opcode_mask)
        mask = ((1 << (8 * len(data))) - 1) & ~moving
        extensions = {"dpp8": "DPP8", "dpp_ctrl": "DPP16"}
        extension = next((name for role, name in extensions.items() if role in roles), None)
        if "_sdwa" in record.name:
            extension = "SDWA"
        elif form.name == "MIMG" and len(data) > form.size:
            extension = "NSA"
        return record._replace(
            format=form.name,
            extension=extension,
            opcode=sum(((word >> each.lsb) & ((1 << each.width) - 1)) << each.value_lsb for each in opcode),
            layout=Layout(len(data), word & mask & ~form.opcode_mask, mask, opcode + fields),
        )
