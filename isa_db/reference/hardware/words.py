"""Real words of a descriptor or of a hardware register, taken apart."""

from collections.abc import Sequence
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.bits import spans
from isa_db.isa.catalog import Catalog
from isa_db.isa.presence import Presence
from isa_db.isa.structures import FieldValue, Structure, StructureField, field_values, structure_fields, structures
from isa_db.reference.hardware.glossary import HardwareGlossary
from isa_db.reference.hardware.structures import is_named
from isa_db.reference.viewpoint import gpu_notes

_WORD = 32


class DecodedField(NamedTuple):
    name: str
    pieces: list[tuple[int, int]]  # each as its lowest bit and its width, the low piece first
    value: int
    reading: str | None  # what this value means, where that says more than its number
    meaning: str


class DecodedWords(NamedTuple):
    name: str
    gpu: str
    fields: list[DecodedField]
    notes: list[str]

    @property
    def values(self) -> dict[str, int]:
        return {field.name: field.value for field in self.fields}


def decode_words(catalog: Catalog, gpu: Presence, name: str, words: Sequence[int]) -> DecodedWords:
    mode = gpu.choice.configuration()
    structure = next((each for each in structures(catalog, mode).values() if is_named(each, name)), None)
    if structure is None:
        raise _unknown(catalog, gpu, name)
    if not (fields := structure_fields(catalog, mode, structure.name)):
        raise IsadbError(f"the fields of {structure.name} on {mode.processor} are unknown: no manual gives them")
    bits = _joined(structure, words)
    given = [field for field in fields.values() if not field.mask >> _WORD * len(words)]
    decoded = [
        DecodedField(
            each.name, each.pieces, value, _reading(each, value, field_values(catalog, mode, each)), each.meaning
        )
        for each in given
        for value in [each.read(bits)]
    ]
    notes = gpu_notes(catalog, gpu)
    if stray := bits & ~sum(field.mask for field in given):
        places = ", ".join(f"{lsb + width - 1}:{lsb}" if width > 1 else str(lsb) for lsb, width in spans(stray))
        notes.append(f"set bits lie in no known field of {structure.name} on {mode.processor}: {places}")
    return DecodedWords(structure.name, mode.processor, decoded, notes)


def _unknown(catalog: Catalog, gpu: Presence, name: str) -> IsadbError:
    here = HardwareGlossary(catalog, gpu)
    if elsewhere := HardwareGlossary(catalog).structures(name):
        return here.absent(name, elsewhere[0])
    known = here.structure_names()
    offer = did_you_mean(name, known) or f"; {gpu.name} has {', '.join(known) or 'none'}"
    return IsadbError(f"unknown descriptor or hardware register {name!r}{offer}")


def _joined(structure: Structure, words: Sequence[int]) -> int:
    counts = [bits // _WORD for bits in (structure.short_bits, structure.bits) if bits]
    if len(words) not in counts:
        size = "1 word" if counts == [1] else f"{' or '.join(map(str, counts))} words"
        raise IsadbError(f"{structure.name} has {size} of 32 bits, not {len(words)}")
    for word in words:
        if not 0 <= word < 1 << _WORD:
            raise IsadbError(f"{word:#x} is no word of 32 bits")
    return sum(int(word) << _WORD * place for place, word in enumerate(words))


def _reading(field: StructureField, value: int, meanings: list[FieldValue]) -> str | None:
    if meanings:
        is_set_of_flags = all(each.mask == each.value for each in meanings)
        otherwise = "none" if is_set_of_flags and not value else "no known meaning"
        return ", ".join(each.meaning for each in meanings if each.holds_for(value)) or otherwise
    number = value - (1 << field.width) if field.is_signed and value >> field.width - 1 else value
    quantity = (number + field.addend) * 2**field.exponent
    if field.unit == "address":
        return f"at {quantity:#x}"
    return f"{quantity:,} {field.unit or ''}".rstrip() if field.unit or field.exponent else None
