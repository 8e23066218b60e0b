"""The instruction table of GenInstrInfo.inc."""

import re
from functools import lru_cache

from isa_db.sources.inc.document import Document, Span, pattern
from isa_db.sources.inc.facts import Description, Facts, ListPart, list_key
from isa_db.sources.records import Record

_TABLE = pattern(r"MCInstrDesc \w+Insts\[\] = \{|InstrTable \w+Descs = \{")
_ROW = pattern(r"\{ (\d++ ,[^{}]*+)\} ,?[\x20\t]*+// (?:Inst #(\d{1,9}+) = )?(?!Inst\b)([A-Za-z_]\w*+)(?!…|\.\.\.)")
_NEXT_ROW = re.compile(r"[ \t]*+\{")
_ENUM = pattern(r"enum \{ (?=PHI = 0)")
_ENUM_END = "INSTRUCTION_LIST_END"
_FLAG = pattern(r"MCID::(\w+)")

_HEAD = (
    r"(?P<number>\d{1,9}) , (?P<num_operands>\d{1,5}) , (?P<num_defs>\d{1,5}) ,"
    r" (?P<size>\d{1,5}) , (?P<sched>\d{1,9}) , "
)
_IMPLICIT_COUNTS = r"(?P<num_uses>\d{1,3}) , (?P<num_implicit_defs>\d{1,3}) , "
# Only 64-bit flags are admitted: the releases that wrote `1<<` had size and scheduling class the other way round.
_FLAGS = r"(?P<flags>0(?: \| \( 1ULL << MCID::\w++ \))*+) , 0x(?P<ts_flags>[0-9a-fA-F]{1,16})ULL "
_LIST = r"nullptr|ImplicitList\d{1,9}"
_OPERANDS = r"(?P<operands>nullptr|OperandInfo\d{1,9}) "
# Each layout has a shape of its own, so a row tells its column order without the table's header.
_LAYOUTS = [
    # LLVM 17 to 20
    pattern(rf"{_HEAD}{_IMPLICIT_COUNTS}\w+ImpOpBase \+ (?P<implicit>\d{{1,9}}) , (?P<operands>\d{{1,9}}) , {_FLAGS}"),
    # LLVM 21
    pattern(rf"{_HEAD}{_IMPLICIT_COUNTS}(?P<operands>\d{{1,9}}) , \w+ImpOpBase \+ (?P<implicit>\d{{1,9}}) , {_FLAGS}"),
    # LLVM 22
    pattern(rf"{_HEAD}{_IMPLICIT_COUNTS}\w+OpInfoBase \+ (?P<operands>\d{{1,9}}) , (?P<implicit>\d{{1,9}}) , {_FLAGS}"),
    # LLVM 16
    pattern(rf"{_HEAD}{_IMPLICIT_COUNTS}{_FLAGS}, (?P<implicit>{_LIST}) , {_OPERANDS}"),
    # LLVM 10 to 15; the two columns on deprecation went in LLVM 11
    pattern(rf"{_HEAD}{_FLAGS}, (?P<uses>{_LIST}) , (?P<defs>{_LIST}) , {_OPERANDS}(?:, (?:-1|\w++::\w++) , &?\w++ )?"),
]


def read(document: Document, facts: Facts) -> None:
    document.expect_rows(_TABLE)
    names = _read_enum(document, facts)
    for row in _ROW.finditer(document.text):
        if "ULL" not in row[1] or document.may_end_in_line_number(row, _NEXT_ROW):
            continue
        columns = next(filter(None, (layout.fullmatch(row[1]) for layout in _LAYOUTS)), None)
        if not columns:
            document.refuse(row.span(), "its columns are not those of any release from LLVM 10 to 22")
        elif row[2] and int(row[2]) != int(columns["number"]):
            document.refuse(row.span(), "its first column and its comment give different numbers")
        elif not row[2] and "OpInfoBase" not in row[1]:
            document.refuse(row.span(), "its comment does not give the record's number and name")
        else:
            # Where a target overrides one of LLVM's pseudos, the comment names the override and the enum the record.
            name = names.get(int(columns["number"]), row[3])
            keep_number(document, facts, name, int(columns["number"]), row.span())
            document.keep(facts.descriptions, name, _describe(name, columns.groupdict()), row.span())
            document.take(row.span(), "instruction row")


def _read_enum(document: Document, facts: Facts) -> dict[int, str]:
    enum = document.table(_ENUM) if document.is_whole else None
    numbers = dict(document.enum_entries(enum)) if enum else {}
    if _ENUM_END in numbers:
        facts.record_count = numbers.pop(_ENUM_END)
    return {number: name for name, number in numbers.items()}


def keep_number(document: Document, facts: Facts, name: str, number: int, span: Span) -> None:
    document.keep(facts.record_numbers, name, number, span)
    document.keep(facts.record_names, number, name, span)


def _describe(name: str, columns: dict[str, str]) -> Description:
    uses, defs = _implicit_lists(columns)
    operands = list_key(columns["operands"]) if int(columns["num_operands"]) else None
    record = Record(
        name,
        size=int(columns["size"]),
        num_operands=int(columns["num_operands"]),
        num_defs=int(columns["num_defs"]),
        sched_class=int(columns["sched"]),
        flags=_flag_names(columns["flags"]),
        ts_flags=int(columns["ts_flags"], 16),
        operands_label=operands if isinstance(operands, str) and operands != "nullptr" else None,
        implicit_uses_label=_label(uses),
        implicit_defs_label=_label(defs),
    )
    return Description(record, operands, uses, defs)


def _implicit_lists(columns: dict[str, str]) -> tuple[ListPart | None, ListPart | None]:
    if "implicit" not in columns:
        uses, defs = columns["uses"], columns["defs"]
        return None if uses == "nullptr" else ListPart(uses), None if defs == "nullptr" else ListPart(defs)
    # From LLVM 16 on, one list holds the uses and then the defs.
    key = list_key(columns["implicit"])
    middle = int(columns["num_uses"])
    length = middle + int(columns["num_implicit_defs"])
    return (
        ListPart(key, 0, middle, length) if middle else None,
        ListPart(key, middle, length, length) if length > middle else None,
    )


def _label(part: ListPart | None) -> str | None:
    """The label of the shared list, if the part is the whole of that list."""
    if part and isinstance(part.key, str) and part.key != "nullptr" and part.start == 0 and part.stop == part.length:
        return part.key
    return None


@lru_cache(maxsize=1024)
def _flag_names(column: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_FLAG.findall(column)))
