"""Which registers an instruction reads and writes."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from isa_db.codec.compiler import Template
from isa_db.codec.instruction import Accesses, RegisterFile, RegisterRange
from isa_db.codec.operands.graphics import ExportSource
from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.registers import SpeltRegister, register_text
from isa_db.isa.accesses import Access, AccessRule, corrected
from isa_db.isa.machine import RealEntry
from isa_db.isa.memo import Memo

_LANE_MASKS = ("vcc", "exec")
_VGPRS_IN_REACH = 256  # of an instruction's own bits
_MSB_VALUES = 4
_DPP_OLD = "old"  # the role of what stays in the lanes that DPP leaves out

_Touched = tuple[RegisterRange | None, RegisterRange | None]  # an operand's register, and the part that is written


class Use(NamedTuple):
    """What an instruction does with one of its register operands."""

    piece: RegisterOperand
    is_source: bool
    is_written: bool
    is_kept: bool
    written_words: int | None  # None: all
    is_indexed: bool
    msb_lsb: int | None

    def register(self, word: int, vgpr_msb: int, words: int | None = None) -> RegisterRange | None:
        """The true register, or its first `words`."""
        register = self.piece.register(word)
        if register is None or (isinstance(self.piece, ExportSource) and not word & self.piece.enabled):
            return None
        is_moved = self.msb_lsb is not None and register.bank == RegisterFile.VGPR
        block = (vgpr_msb >> (self.msb_lsb or 0)) % _MSB_VALUES if is_moved else 0
        return _range_of(register, block * _VGPRS_IN_REACH, words or register.words, self.is_indexed)

    def touched(self, vgpr_msb: int, word: int) -> _Touched:
        register = self.register(word, vgpr_msb)
        if register is None or register.text == "null":
            return None, None
        result = self.register(word, vgpr_msb, self.written_words) if self.written_words else register
        return register, result if self.is_written else None


@lru_cache(1 << 14)
def _range_of(register: SpeltRegister, offset: int, words: int, is_indexed: bool) -> RegisterRange:
    if not register.bank:
        return special_register(register.text)
    bank, first = register.bank, register.first + offset
    half = register.text.partition(".")[2] or None
    numbers = range(first, first + words)
    if is_indexed:
        text = f"{bank}[{':'.join(f'{end}+m0' for end in sorted({first, numbers[-1]}))}]"
        return RegisterRange(text, RegisterFile(bank), first, words, half, (), is_indexed=True)
    text = register_text(bank, first, words, f".{half}" if half else "")
    return RegisterRange(text, RegisterFile(bank), first, words, half, tuple(f"{bank}{n}" for n in numbers))


@cache
def special_register(text: str) -> RegisterRange:
    if text.startswith("["):  # SGPRs, and then VCC
        members = tuple(text.strip("[]").split(","))
        return RegisterRange(text, RegisterFile.SGPR, int(members[0][1:]), len(members), None, members)
    is_pair = text in (*_LANE_MASKS, "flat_scratch", "xnack_mask", "tba", "tma")
    parts = (f"{text}_lo", f"{text}_hi") if is_pair else () if text == "null" else (text.removeprefix("src_"),)
    return RegisterRange(text, RegisterFile.SPECIAL, int(text.endswith("_hi")), 1 + is_pair, None, parts)


class AccessPlan:
    """For one record, with the effects that its modifiers call for."""

    def __init__(
        self,
        template: Template,
        record: RealEntry,
        effects: Collection[AccessRule],
        implicit: Sequence[Sequence[str]],
    ) -> None:
        self._template = template
        self._record = record
        self._effects = {(each.subject, each.effect) for each in effects}
        self.uses = self._find_uses()
        uses, defs = implicit
        self.implicit_reads = self._implicit(uses, Access.READS_IMPLICITLY)
        self.implicit_writes = self._implicit(defs, Access.WRITES_IMPLICITLY)
        self._implicit_read = {each.text: each for each in self.implicit_reads}
        self._implicit_written = {each.text: each for each in self.implicit_writes}
        self._tables = Memo(self._tables_for)

    def accesses(self, word: int, vgpr_msb: int) -> Accesses:
        """Registers are told apart by their texts, which are far quicker to hash."""
        read, written, kept = {}, {}, {}
        for mask, table, is_source, is_kept in self._tables[vgpr_msb]:
            register, result = table[word & mask]
            if result:
                written[result.text] = result
            if register and is_source:
                read[register.text] = register
            elif register and is_kept and register.text not in read:
                kept[register.text] = register
        return Accesses(
            tuple((read | kept | self._implicit_read).values()),
            tuple((written | self._implicit_written).values()),
            tuple(kept.values()),
        )

    def _tables_for(self, vgpr_msb: int) -> list[tuple[int, Memo[int, _Touched], bool, bool]]:
        return [
            (use.piece.mask, Memo(partial(use.touched, vgpr_msb)), use.is_source, use.is_kept)
            for use in self.uses.values()
        ]

    def _find_uses(self) -> dict[str, Use]:
        """Sources come in the order of LLVM's operands, where a tied one stands for its destination."""
        subject, pieces = self._template.subject, self._template.registers
        defs = self._record.num_defs or 0
        sources: list[str] = []
        results: list[str] = []
        for index, operand in enumerate(subject.operands):
            tied = [each.name for each in subject.operands if each.tied_to == index]
            tied += [] if operand.tied_to is None else [subject.operands[operand.tied_to].name]
            if role := next((name for name in (operand.name, *tied) if name in pieces), None):
                (results if index < defs else sources).append(role)
        keeps_old = {subject.operands[each.tied_to or 0].name for each in subject.operands if each.name == _DPP_OLD}
        uses = {
            role: self._use(role, role in sources, role in results, role in keeps_old) for role in sources + results
        }
        return dict(sorted(uses.items(), key=lambda each: each[0] not in sources))

    def _use(self, role: str, is_source: bool, is_result: bool, keeps_old: bool) -> Use:
        subject, piece = self._template.subject, self._template.registers[role]
        effects = {effect for name, effect in self._effects if name == role or (name == "result" and is_result)}
        keeps_half = Access.KEEPS_HALF in effects and not piece.registers.has_halves and "SDWA" not in subject.flags
        is_kept = is_result and (keeps_half or keeps_old or Access.KEEPS in effects)
        # LLVM ties such a destination to a source, which is then no input of the operation.
        if not effects.isdisjoint((Access.WRITES, Access.KEEPS, Access.KEEPS_HALF)) or keeps_old:
            is_source = self._accumulates(role)
        if Access.WITHHELD in effects and Access.RETURNED not in effects:
            is_result = False
        moved_as = role.replace("1", "2") if Access.THIRD_SOURCE in effects else role
        return Use(
            piece,
            is_source=is_source or Access.ACCUMULATES in effects,
            is_written=is_result or not effects.isdisjoint((Access.WRITES, Access.UPDATES)),
            is_kept=is_kept,
            written_words=piece.registers.words // 2 if Access.RETURNS_FIRST_HALF in effects else None,
            is_indexed=Access.INDEXED_BY_M0 in effects,
            msb_lsb=None if Access.UNMOVED in effects else subject.gpu.vgpr_msb_fields.get((subject.format, moved_as)),
        )

    def _accumulates(self, role: str) -> bool:
        operands = self._template.subject.operands
        tied = (each for each in operands if each.tied_to is not None and operands[each.tied_to].name == role)
        return any(each.name.startswith("src") for each in tied)

    def _implicit(self, listed: Sequence[str], adding: Access) -> tuple[RegisterRange, ...]:
        touched = corrected(listed, self._effects, adding)
        return tuple(special_register(f"{name}_lo" if self._is_narrowed(name) else name) for name in touched)

    def _is_narrowed(self, name: str) -> bool:
        """LLVM lists the whole of vcc and exec, of which a wave of 32 lanes touches half."""
        if name not in _LANE_MASKS or (name, Access.BOTH_HALVES) in self._effects:
            return False
        return self._template.subject.gpu.wave == 32 or (name, Access.LOW_HALF_ONLY) in self._effects
