"""A function's statements, with a name for every address in them."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from isa_db.codec.branch_padding import is_hazard
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import OperandKind, OperandValue
from isa_db.isa.effects import Effect
from isa_db.listing.source.places import GOT, Caveats, Places, SectionOffset, is_written, plus
from isa_db.listing.spelling import statement, unused_note, with_note, with_target
from isa_db.objects.model import SPECIFIERS, Relocation, RelocationType
from isa_db.objects.stretches import Stretch

_FURTHEST_ADDITION = 16  # instructions after the one that reads the program counter
_LITERAL_OFFSET = 4  # in a scalar instruction
_SPECIFIER_OF = {kind: f"@{name}" for name, kind in SPECIFIERS.items()} | {RelocationType.REL32: ""}
_FIXED_BRANCH = "a branch keeps its number, so an edit that moves its target makes it wrong"
_FIXED_ADDRESS = "an address made from the program counter is not named, so an edit or a new layout may make it wrong"
LOST_RELOCATION = "a relocation that source cannot write is left out"


class _Term(NamedTuple):
    """How each part of a distance is written."""

    direct: str
    through_got: str
    difference: str


_LOW = _Term("@rel32@lo", "@gotpcrel32@lo", "({})&0xffffffff")
_HIGH = _Term("@rel32@hi", "@gotpcrel32@hi", "({})>>32")
_WHOLE = _Term("@rel64", "@gotpcrel", "{}")


class FunctionWriter:
    def __init__(
        self, stretch: Stretch, codec: Codec, effects: dict[str, Effect], places: Places, caveats: Caveats
    ) -> None:
        self._section = stretch.section
        self._codec = codec
        self._effects = effects
        self._places = places
        self._caveats = caveats
        self._code = list(codec.decode_all(stretch.data))
        self._offsets = list(accumulate((len(each.data) for each in self._code), initial=stretch.offset))
        self._texts = [with_note(*statement(each, is_exact=True)) for each in self._code]
        self._origins: dict[int, str] = {}
        self._relocations: dict[int, list[Relocation]] = {}
        for relocation in stretch.relocations:
            self._relocations.setdefault(bisect_right(self._offsets, relocation.offset) - 1, []).append(relocation)

    def statements(self) -> Iterator[tuple[int, str]]:
        """Each with its offset in the section."""
        for index, instruction in enumerate(self._code):
            if instruction.error:
                continue
            if instruction.unused_bits:
                self._caveats.note("unused bits are kept in a comment, which only isadb reads, outside macros")
            effect = self._effects.get(instruction.mnemonic or "")
            if instruction.branch is not None and index not in self._relocations:
                self._name_branch(index, instruction.branch)
            elif effect == Effect.READS_PC and not self._name_address(index, self._find_additions(index)):
                self._remark(index, _FIXED_ADDRESS)
            elif effect == Effect.JUMPS_BY_OFFSET and not self._name_address(index, {_WHOLE: index}):
                self._remark(index, _FIXED_BRANCH)
        for index, (relocation, *others) in self._relocations.items():
            if others or not self._name_relocation(index, relocation):
                self._remark(index, LOST_RELOCATION)
        for index, label in self._origins.items():  # on its line, so that nothing can be put between them
            self._texts[index] = f"{label}: {self._texts[index]}"
        return zip(self._offsets, self._texts, strict=False)

    def _name_branch(self, index: int, distance: int) -> None:
        instruction, target = self._code[index], self._offsets[index] + distance
        is_inside = 0 <= target <= self._places.value.sections[self._section].size
        # Given a label, the assembler would put an s_nop after a hazardous branch.
        if not is_inside or target % 4 or instruction.warning or is_hazard(self._codec, distance):
            self._remark(index, _FIXED_BRANCH)
        else:
            self._texts[index] = with_target(
                instruction.text or "", self._places.label(SectionOffset(self._section, target))
            )

    def _name_relocation(self, index: int, relocation: Relocation, origin: int | None = None) -> bool:
        """Writes the relocation into the instruction's text, as a symbol. False if it cannot.

        With `origin`, the distance counts from the end of that instruction instead of from the relocation.
        """
        instruction, inside = self._code[index], relocation.offset - self._offsets[index]
        skew = 0 if origin is None else relocation.offset - self._offsets[origin + 1]
        if not (target := self._places.target_of(relocation, skew)):
            return False
        name, addend = target
        if relocation.type == RelocationType.REL16 and instruction.branch is not None:
            self._texts[index] = with_target(instruction.text or "", name + plus(addend))
            return True
        if relocation.type not in _SPECIFIER_OF or not inside:
            return False
        rest = plus(addend) if origin is None else self._from_origin(origin, addend)
        return self._set_literal(index, name + _SPECIFIER_OF[relocation.type] + rest)

    def _find_additions(self, start: int) -> dict[_Term, int]:
        """The instructions that add a distance to the program counter that the one at `start` reads."""
        parts = self._code[start].written_registers[0].parts if self._code[start].written_registers else ()
        found: dict[_Term, int] = {}
        for index, instruction in enumerate(self._code[start + 1 : start + 1 + _FURTHEST_ADDITION], start + 1):
            if len(parts) != 2 or instruction.error or not instruction.flags.isdisjoint(("Branch", "Barrier", "Call")):
                break
            low, high = parts
            read = {part for register in instruction.read_registers for part in register.parts}
            written = {part for register in instruction.written_registers for part in register.parts}
            if found and {high, "scc"} <= read and "scc" in written:
                return found | {_HIGH: index}
            if not found and low in read and self._effects.get(instruction.mnemonic or "") == Effect.ADDS:
                if high in read:
                    return {_WHOLE: index}
                found[_LOW] = index
            elif ("scc" if found else low) in written:
                break
        return {}

    def _name_address(self, start: int, additions: dict[_Term, int]) -> bool:
        if not additions:
            return False
        if all(len(self._relocations.get(index, ())) == 1 for index in additions.values()):
            for index in additions.values():
                if self._name_relocation(index, self._relocations[index][0], start):
                    del self._relocations[index]
            return True
        is_relocated = any(index in self._relocations for index in additions.values())
        distance = None if is_relocated else self._distance(additions)
        target = None if distance is None else self._target(self._offsets[start + 1] + distance)
        if target is None:
            return False
        # A small constant as the high part can stay, as long as the target stays on its side.
        needed = [term for term in additions if term != _HIGH or target.section != self._section]
        if not all(self._literal(additions[term], term) for term in needed):
            return False
        if not (expressions := self._expressions(target, start, additions)):
            return False
        for term, index in additions.items():
            self._set_literal(index, expressions[term])
        return True

    def _distance(self, additions: dict[_Term, int]) -> int | None:
        numbers = {}
        for term, index in additions.items():
            bits = [operand.bits for operand in self._code[index].operands if operand.bits is not None]
            if len(bits) != 1:
                return None
            numbers[term] = bits[0]
        distance = numbers[_WHOLE] if _WHOLE in numbers else numbers[_LOW] + (numbers[_HIGH] << 32)
        return distance - (1 << 64) if distance >> 63 else distance

    def _target(self, offset: int) -> SectionOffset | None:
        section = self._places.value.sections[self._section]
        if 0 <= offset <= section.size:
            return SectionOffset(self._section, offset)
        return self._places.at_address(section.address + offset)

    def _expressions(self, target: SectionOffset, origin: int, additions: dict[_Term, int]) -> dict[_Term, str]:
        section = self._places.value.sections[target.section]
        if target.section == self._section:
            difference = f"{self._places.label(target)}-{self._origin_label(origin)}-{len(self._code[origin].data)}"
            return {term: term.difference.format(difference) for term in additions}
        if is_written(section):
            name, addend = self._places.expression(target)
            return {term: name + term.direct + self._from_origin(origin, addend) for term in additions}
        entries = (each for each in section.relocations if section.name == GOT and each.offset == target.offset)
        name, addend = next(map(self._places.target_of, entries), None) or ("", 0)
        if not name or addend:
            return {}
        return {term: name + term.through_got + self._from_origin(origin, 0) for term in additions}

    def _from_origin(self, origin: int, addend: int) -> str:
        """A relocation counts from its own place. This makes it count from the end of `origin`, however far that is."""
        return f"{plus(addend + _LITERAL_OFFSET - len(self._code[origin].data))}+(.-{self._origin_label(origin)})"

    def _origin_label(self, origin: int) -> str:
        if origin not in self._origins:
            self._origins[origin] = self._places.new_label(".Lpc", SectionOffset(self._section, self._offsets[origin]))
        return self._origins[origin]

    def _literal(self, index: int, term: _Term | None = None) -> OperandValue | None:
        instruction = self._code[index]
        literals = [operand for operand in instruction.operands if operand.kind == OperandKind.LITERAL]
        is_too_short = term == _WHOLE and len(instruction.data) != _LITERAL_OFFSET + 8
        return literals[0] if len(literals) == 1 and not literals[0].modifiers and not is_too_short else None

    def _set_literal(self, index: int, expression: str) -> bool:
        if not (literal := self._literal(index)):
            return False
        words = (self._code[index].marked_text or "").split(" ")
        position = [word.removesuffix(",") for word in words].index(literal.text)
        words[position] = words[position].replace(literal.text, expression)
        self._texts[index] = with_note(" ".join(words), unused_note(self._code[index]))
        return True

    def _remark(self, index: int, caveat: str) -> None:
        self._texts[index] = with_note(self._texts[index], f"caution: {self._caveats.note(caveat)}")
