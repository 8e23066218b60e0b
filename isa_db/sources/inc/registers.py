"""The registers and register classes of GenRegisterInfo.inc."""

from isa_db.sources.definitions import Register
from isa_db.sources.inc.document import Document, pattern, unqualified_names
from isa_db.sources.inc.facts import Facts
from isa_db.sources.records import RegisterClass

_ENUM = pattern(r"enum (?:: \w++ )?\{ NoRegister ,")
_ENCODINGS = pattern(r"RegEncodingTable\[\] = \{")
_DIFFERENCES = pattern(r"RegDiffLists\[\] = \{")
_DESCRIPTORS = pattern(r"RegDesc\[\] = \{")
_SUBREGISTER_COLUMN = pattern(r"\{ \d++ , (\d{1,9}) ,")
_MEMBERS = pattern(r"Register Class\.\.\. (?:static )?const MCPhysReg (\w++)\[\] = \{([\w\s:,]*+)\} ;")
_CLASS_TABLE = pattern(r"MCRegisterClasses\[\] = \{")
_CLASS = pattern(
    r"\{ \w++ , \w++ , \d++ , (\d++) , (?:sizeof\(\w++\)|0) , \w++::(\w+)RegClassID ,"
    r"(?: (\d{1,9}) ,)? (?:-?\d++|uint8_t\(-?\d++\)) (?:, (?:true|false) )++\}"
)
_SIZE_TABLE = pattern(r"RegClassInfos\[\] = \{")
_SIZE = pattern(r"\{ (\d{1,9}) ,[^{}]*+\} , // (\w++)")
_REGISTER_NUMBERS = 1 << 16
MAX_SUBREGISTERS = 10_000_000  # of all registers together


def read(document: Document, facts: Facts) -> None:
    if enum := document.table(_ENUM):
        names = document.enum_entries(enum)
        for name, number in names:
            document.keep(facts.register_names, number, name, enum)
        document.take(enum, "register", len(names))
    _read_classes(document, facts)
    if document.is_whole:
        if encodings := document.table(_ENCODINGS):
            facts.register_encodings = document.integers(encodings)
        _read_subregisters(document, facts)


def list_registers(facts: Facts) -> list[Register]:
    names = facts.register_names
    count = len(names) + 1  # with NoRegister
    # These two tables are read by position, so they hold only if they are as long as the enum.
    encodings = dict(enumerate(facts.register_encodings)) if len(facts.register_encodings) == count else {}
    subregisters = dict(enumerate(facts.subregisters)) if len(facts.subregisters) == count else {}
    registers = {}
    for number, name in sorted(names.items()):
        parts = dict.fromkeys(names[part] for part in subregisters.get(number, ()) if part in names)
        members = dict.fromkeys(name.split("_"))
        is_tuple = len(members) > 1 and all(member in parts for member in members)
        registers[name] = Register(name, encoding=encodings.get(number), parts=tuple(members if is_tuple else parts))
    return list(registers.values())


def list_classes(facts: Facts) -> list[RegisterClass]:
    return [
        RegisterClass(
            name, facts.class_bits.get(name), facts.class_members.get(name), tuple(facts.class_variants.get(name, ()))
        )
        for name in {**facts.class_bits, **facts.class_members, **facts.class_variants}
    ]


def _read_classes(document: Document, facts: Facts) -> None:
    document.expect_rows(_CLASS_TABLE)
    sizes: dict[str, set[int]] = {}
    if document.is_whole and (table := document.table(_SIZE_TABLE)):
        for bits, name in _SIZE.findall(document.text, *table):
            sizes.setdefault(name, set()).add(int(bits))
    rows = document.table(_CLASS_TABLE) if document.is_whole else (0, len(document.text))
    for row in _CLASS.finditer(document.text, *rows) if rows else ():
        name = row[2]
        # Older releases have the size only in a table for each hardware mode. Zero is a size that varies.
        size = {int(row[3])} if row[3] else sizes.get(name, set())
        document.keep(facts.class_bits, name, (min(size) or None) if len(size) == 1 else None, row.span())
        if row[1] == "0":
            facts.class_members[name] = ()
        document.take(row.span(), "register class")
    for row in _MEMBERS.finditer(document.text):
        document.keep(facts.class_members, row[1], tuple(dict.fromkeys(unqualified_names(row[2]))), row.span())
        document.take(row.span(), None if document.is_whole else "register list")


def _read_subregisters(document: Document, facts: Facts) -> None:
    """Each register points into a table of differences, which lead from it to its sub-registers and end in 0."""
    table, descriptors = document.table(_DIFFERENCES), document.table(_DESCRIPTORS)
    if not table or not descriptors:
        return
    differences = document.integers(table)
    subregisters = []
    allowance = MAX_SUBREGISTERS
    for number, column in enumerate(_SUBREGISTER_COLUMN.findall(document.text, *descriptors)):
        start = int(column)
        try:
            stop = differences.index(0, start, start + allowance) if number else start
        except ValueError:
            document.refuse(descriptors, "the lists of sub-registers have no end")
            return
        allowance -= stop - start
        parts = []
        part = number
        for difference in differences[start:stop]:
            part = (part + difference) % _REGISTER_NUMBERS
            parts.append(part)
        subregisters.append(parts)
    facts.subregisters = subregisters
