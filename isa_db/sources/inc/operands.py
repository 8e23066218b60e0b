"""The lists of GenInstrInfo.inc that instruction rows share: operands, their names, and implicit registers."""

import re

from isa_db.sources.inc.document import Document, Span, pattern, unqualified_names
from isa_db.sources.inc.facts import Facts, list_key
from isa_db.sources.parts import Operand

_CELL = r"\{ (?:-1|\d++|\w++::\w++) ,[^{},]*+, \w++::\w++ ,[^{},]*+\} ,? "
_OPERAND_LISTS = [
    pattern(rf"MCOperandInfo (OperandInfo\d{{1,9}})\[\] = \{{ ((?:{_CELL})++)\}} ;"),
    pattern(rf"/\* (\d{{1,9}}) \*/ ((?:{_CELL})++)"),
]
_OPERAND = pattern(r"\{ (?:-1|\d++|\w++::(\w++)) ,[^{},]*+, \w++::(\w++) ,([^{},]*+)\}")
_TIE = pattern(r"MCOI_TIED_TO\((\d{1,3})\)|\( (\d{1,3}) << 16 \) \| \( 1 << MCOI::TIED_TO")
_REGISTER_LISTS = [
    pattern(r"MCPhysReg (ImplicitList\d{1,9})\[\] = \{ ((?:\w++::\w++ ,? )++)0? \} ;"),
    pattern(r"/\* (\d{1,9}) \*/ ((?:(?!MVT::)\w++::\w++ , )++)"),
]
_DECLARATION = "static const "

_NAME_ENUM = pattern(r"namespace (?:\w++::)*+OpName \{ enum \{|enum class OpName (?:: \w++ )?\{")
_POSITIONS = pattern(r"int\d++_t OperandMap \[\]\[\d++\] = \{")
_POSITIONS_ROW = pattern(r"\{[^{}]*+\}")
_ROW_BY_NUMBER = pattern(r"_t InstructionIndex\[\] = \{")
_ROW_BY_NAME = pattern(r"case \w++::(\w++):|return OperandMap\[(\d{1,9})\]|default:")

_VARIANTS = pattern(r"RegClassByHwModeTables\[\d++\]\[\d++\] = \{")
_VARIANT = pattern(r"\{|::(\w+)RegClassID, // (\w++)")


def read(document: Document, facts: Facts) -> None:
    for style in _OPERAND_LISTS:
        for row in style.finditer(document.text):
            operands = tuple(_operand(*cell) for cell in _OPERAND.findall(row[2]))
            document.keep(facts.operand_lists, list_key(row[1]), operands, row.span())
            document.take(_with_declaration(row), "operand list")
    for style in _REGISTER_LISTS:
        for row in style.finditer(document.text):
            document.keep(facts.register_lists, list_key(row[1]), unqualified_names(row[2]), row.span())
            document.take(_with_declaration(row), "implicit register list")
    if document.is_whole:
        _read_names(document, facts)
        _read_class_variants(document, facts)


def _with_declaration(row: re.Match[str]) -> Span:
    is_declared = row.string.endswith(_DECLARATION, 0, row.start())
    return (row.start() - len(_DECLARATION), row.end()) if is_declared else row.span()


def _operand(register_class: str, operand_type: str, constraints: str) -> Operand:
    tie = _TIE.search(constraints)
    return Operand(
        register_class=register_class.removesuffix("RegClassID") or None,
        type=operand_type,
        tied_to=int(tie[1] or tie[2]) if tie else None,
        is_early_clobber="EARLY_CLOBBER" in constraints,
    )


def _read_names(document: Document, facts: Facts) -> None:
    enum, positions = document.table(_NAME_ENUM), document.table(_POSITIONS)
    if not positions:
        return
    if not enum:
        document.refuse(positions, "the enum of operand names that this table goes with is missing")
        return
    names = {number: name for name, number in document.enum_entries(enum)}
    rows = [
        {
            position: names[column]
            for column, position in enumerate(document.integers(row.span()))
            if position >= 0 and column in names
        }
        for row in _POSITIONS_ROW.finditer(document.text, *positions)
    ]
    for record, row_number in _rows_of_records(document, facts, positions[1]).items():
        if 0 <= row_number < len(rows) and rows[row_number]:
            facts.operand_names[record] = rows[row_number]
    document.take(positions, "operand name", len({name for row in rows for name in row.values()}))


def _rows_of_records(document: Document, facts: Facts, switch_start: int) -> dict[str, int]:
    """Which row of the table of positions each record has: LLVM 22 lists them, older releases have a switch."""
    if index := document.table(_ROW_BY_NUMBER):
        listed = document.integers(index)
        if len(listed) != facts.record_count:
            document.refuse(index, "this table of operand names does not have an entry for each record")
            return {}
        return {name: listed[number] for number, name in facts.record_names.items() if number < len(listed)}
    rows: dict[str, int] = {}
    cases = []
    for step in _ROW_BY_NAME.finditer(document.text, switch_start):
        if step[1]:
            cases.append(step[1])
        elif step[2]:
            rows |= dict.fromkeys(cases, int(step[2]))
            cases = []
        else:
            break
    return rows


def _read_class_variants(document: Document, facts: Facts) -> None:
    if table := document.table(_VARIANTS):
        hw_mode = -1
        for entry in _VARIANT.finditer(document.text, *table):
            if not entry[1]:
                hw_mode += 1
            elif hw_mode >= 0:
                variants = facts.class_variants.setdefault(entry[2], [])
                if not variants or variants[-1][0] != hw_mode:
                    variants.append((hw_mode, entry[1]))
