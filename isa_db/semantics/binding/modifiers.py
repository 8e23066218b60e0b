"""The modifiers that follow an instruction's operands."""

from fractions import Fraction

from isa_db.codec.instruction import Instruction, OperandKind
from isa_db.codec.settings import Selection

BIT_LISTS = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi")
LISTS = ("quad_perm", "dpp8", "neg")
# A formula may name these. One that the instruction lacks is 0.
NUMBERS = frozenset(
    (
        *("clamp", "bitop3", "scale_sel", "hwreg", "hwreg_offset", "hwreg_size", "message", "gpr_idx"),
        *("offset", "offset0", "offset1", "offen", "idxen", "addr64", "scale_offset"),
        *("row_mask", "bank_mask", "bound_ctrl", "fi", "cbsz", "abid", "blgp", "index_key"),
        *(
            "matrix_a_fmt",
            "matrix_a_scale",
            "matrix_a_scale_fmt",
            "matrix_b_fmt",
            "matrix_b_scale",
            "matrix_b_scale_fmt",
        ),
    )
)
# These steer caches, and change no result.
_HINTS = ("glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "th", "scope", "matrix_a_reuse", "matrix_b_reuse")


class Modifiers:
    """Each is taken by what it acts on. One that is left over has no known effect, and the instruction is refused."""

    def __init__(self, instruction: Instruction) -> None:
        self.settings = instruction.settings
        # The parts of an immediate, such as a wait's counters, are settings too, but no modifiers.
        has_modifiers = any(operand.kind is OperandKind.MODIFIER for operand in instruction.operands)
        given = [name for name in self.settings if has_modifiers and self.settings.is_given(name)]
        self.left_over = [entry for name in given if name not in _HINTS for entry in self._entries_of(name)]

    def take_number(self, name: str) -> int:
        self._take(name)
        return self.settings.number(name)

    def take_symbol(self, name: str) -> str | None:
        self._take(name)
        return self.settings.symbol(name)

    def take_list(self, name: str) -> list[int]:
        self._take(name)
        return list(self.settings[name].entries)

    def take_bit(self, name: str, index: int, default: int = 0) -> int:
        """Takes one entry of a list such as op_sel.

        Only the first caller gets a set bit. So a source that shares its entry with the result gets 0.
        """
        if not self.settings.is_given(name):
            return self.settings.entry(name, max(index, 0), default)
        return self._take(f"{name}[{index if index >= 0 else len(self.settings[name].entries) + index}]")

    def take_selection(self, name: str) -> Selection | None:
        self._take(name)
        return self.settings.selection(name)

    def take_byte(self, first_entry: int) -> int:
        """Which byte an 8-bit operand is: byte_sel says, or else two entries of op_sel."""
        by_op_sel = self.take_bit("op_sel", first_entry) + 2 * self.take_bit("op_sel", first_entry + 1)
        return self.settings.number("byte_sel") if self._take("byte_sel") else by_op_sel

    def take_factor(self) -> Fraction:
        """The output modifier."""
        return Fraction(self.take_number("mul") or 1, self.take_number("div") or 1)

    def _entries_of(self, name: str) -> list[str]:
        if name not in BIT_LISTS:
            return [name]
        return [f"{name}[{index}]" for index, bit in enumerate(self.settings[name].entries) if bit]

    def _take(self, entry: str) -> int:
        """Marks the entry as used. Returns 1 if it was still left over, and otherwise 0."""
        if entry not in self.left_over:
            return 0
        self.left_over.remove(entry)
        return 1
