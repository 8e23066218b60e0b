"""What is worked out about a decoded instruction only when it is asked for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from isa_db.codec.compiler import Template
from isa_db.codec.instruction import Accesses, BitField, Identity, Instruction, OperandValue
from isa_db.codec.operands.piece import Piece
from isa_db.codec.settings import Setting, Settings
from isa_db.codec.unused_bits import UnusedFields
from isa_db.isa.accesses import Access, AccessRule, access_rules
from isa_db.isa.bits import ones
from isa_db.isa.machine import RealEntry
from isa_db.isa.memo import Memo

if TYPE_CHECKING:
    from isa_db.codec.accesses import AccessPlan

_MSB_BITS = 8  # those above repeat the former setting, for debuggers
_PRESERVING_SDWA = AccessRule("vdst", Access.KEEPS, "dst_unused:UNUSED_PRESERVE")
_WHOLE_SDWA = "dst_sel:DWORD"


def _settings_table(piece: Piece) -> Memo[int, dict[str, Setting]]:
    piece.settings(0)  # Printing skips defaults, so this reads their names while the database is open.
    return Memo(piece.settings)


class RecordDetails:
    """Reads all that it needs of the database at once, so that instructions outlive it."""

    def __init__(
        self, template: Template, record: RealEntry, texts_of: Callable[[int], list[str]], unused: UnusedFields
    ) -> None:
        gpu = template.subject.gpu
        behaviour = gpu.catalog.behaviour(record)
        flags = frozenset((*(behaviour.flags or ()), *(behaviour.target_flags or ())))
        self.identity = Identity(
            record.mnemonic, record.second_mnemonic, record.format, record.extension, record.opcode, flags
        )
        self._template = template
        self._record = record
        self._texts_of = texts_of
        self._unused = unused
        self._implicit = [gpu.register_lists[list_id] for list_id in record.behaviour_ids[2:]]
        self._effects = access_rules(gpu.catalog, record, gpu.configuration)
        self._effects += [_PRESERVING_SDWA] if record.extension == "SDWA" else []
        self._modifiers = frozenset(each.modifier for each in self._effects if each.modifier)
        self._msb_setting = next((each.subject for each in self._effects if each.effect == Access.SETS_VGPR_MSB), None)
        others = (piece for _, piece in template.printed if template.registers.get(piece.role) is not piece)
        self._settings_tables = [(template.subject.shared(_settings_table, piece), piece.mask) for piece in others]
        self._plans: dict[frozenset[str], AccessPlan] = {}

    def accesses(self, instruction: Instruction) -> Accesses:
        return self._plan(instruction).accesses(_word(instruction), instruction.vgpr_msb)

    def operands(self, instruction: Instruction) -> list[OperandValue]:
        from isa_db.codec.operand_values import list_operands

        word = _word(instruction)
        return list_operands(self._template, self._plan(instruction), self._texts_of(word), word, instruction.vgpr_msb)

    def settings(self, instruction: Instruction) -> Settings:
        word, found = _word(instruction), Settings()
        for table, mask in self._settings_tables:
            found.update(table[word & mask])
        return found

    def fields(self, instruction: Instruction) -> list[BitField]:
        from isa_db.codec.bit_fields import list_fields

        texts = self._texts_of(_word(instruction))
        return list_fields(self._template, self._record, texts, instruction.data, self._unused.mask)

    def marked_text(self, instruction: Instruction) -> str:
        word, uses = _word(instruction), self._plan(instruction).uses
        line = self._record.printed_name
        for (slot, piece), text in zip(self._template.printed, self._texts_of(word), strict=True):
            use = uses.get(piece.role)
            written = use and use.piece.register(word)
            true = use and use._replace(is_indexed=False).register(word, instruction.vgpr_msb)
            if written and true and written.text != true.text:
                text = text.replace(written.text, f"{written.text} /*{true.text}*/")
            line += slot.prefix + text if text else ""
        return line

    def next_vgpr_msb(self, instruction: Instruction) -> int:
        """The setting of s_set_vgpr_msb for the next instruction in memory.

        It is 0 after a jump or an end. That code is reached from elsewhere, and compilers clear the setting before they
        jump.
        """
        if self._msb_setting:
            return self._template.subject.bits(self._msb_setting).get(_word(instruction)) & ones(_MSB_BITS)
        return 0 if "Barrier" in self.identity.flags else instruction.vgpr_msb

    def with_unused_bits(self, instruction: Instruction, settings: str) -> tuple[bytes, list[str]]:
        word, warnings = self._unused.apply(_word(instruction), settings)
        return word.to_bytes(len(instruction.data), "little"), warnings

    def _plan(self, instruction: Instruction) -> "AccessPlan":
        present = self._modifiers
        if present:
            settings = self.settings(instruction)
            present = frozenset(() if settings.has(_WHOLE_SDWA) else filter(settings.has, present))
        if present not in self._plans:
            from isa_db.codec.accesses import AccessPlan

            effects = [each for each in self._effects if each.modifier is None or each.modifier in present]
            self._plans[present] = AccessPlan(self._template, self._record, effects, self._implicit)
        return self._plans[present]


def _word(instruction: Instruction) -> int:
    return int.from_bytes(instruction.data, "little")
