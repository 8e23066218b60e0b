"""The match rows, operand classes, conversions and mnemonic aliases of GenAsmMatcher.inc."""

from bisect import bisect
from functools import lru_cache

from isa_db.sources.inc.document import Document, Span, pattern
from isa_db.sources.inc.facts import Facts, Matcher, RawMatchRow
from isa_db.sources.parts import AssemblerClass
from isa_db.sources.records import Alias

_TABLE = pattern(r"MatchEntry MatchTable(\d{1,3})\[\] = \{")
_ROW = pattern(
    r"\{ \d++ /\* (\S{0,200}?) \*/ , \w++::(\w++) , (Convert\w*+) , AMFBS_(\w++) , \{((?: MCK_\w++ ,?)*+) \} ,? \}"
)
_CLASS_NAME = pattern(r"\bMCK_(\w++)")

_CLASS_ENUM = pattern(r"enum MatchClassKind \{")
_CLASS = pattern(r"\bMCK_(\w++),\x20//\x20(?:'([^\n]*)'|register class\x20'(\w++)')?")
_FIRST_CLASS_NUMBER = 2  # after InvalidMatchClass and OptionalMatchClass
_SUBCLASS_FUNCTION = "static bool isSubclass("
_SUPERCLASS_RANGES = pattern(r"\} Table\[\] = \{")
_SUPERCLASS_STEP = pattern(r"case MCK_(\w++):(?!\x20return true)|OptionalMatchClass")

_CONVERSION_TABLE = pattern(r"ConversionTable\[CVT_NUM_SIGNATURES\]\[\d++\] = \{")
_CONVERSION = pattern(r"//\x20(Convert\w*+) \{([^{}]*+)\}")
_STEP = pattern(r"\b(CVT_\w++) , (?:(\d{1,3})|Tie(\d{1,3})_(\d{1,3})_(\d{1,3}))\b")
_STEP_WIDTH = pattern(r"case (CVT_\w++):|NumMCOperands \+= (\d{1,3});|(\+\+NumMCOperands;)")
_CONSTANT_STEPS = ("CVT_imm_", "CVT_reg")
_NO_OPERAND = "255"

_BRACE = pattern(r"""[{}]|"[^"\n]{0,200}+"|'.'""")
_ALIAS_FUNCTION = "static void applyMnemonicAliases("
_ALIAS_STEP = pattern(r'Mnemonic = "([^"\n]*+)";(?:[\x20\t]*+// "([^"\n]*+)")?|// "([^"\n]*+)"')


def read(document: Document, facts: Facts) -> None:
    _read_rows(document, facts)
    if document.is_whole:
        _read_classes(document, facts)
        _read_conversions(document, facts)
        _read_aliases(document, facts)


def _read_rows(document: Document, facts: Facts) -> None:
    document.expect_rows(_TABLE)
    # An excerpt may have left out the header of the table that a row is from.
    headers = list(_TABLE.finditer(document.text)) if document.is_whole else []
    starts = [header.start() for header in headers]
    rows = []
    for row in _ROW.finditer(document.text):
        table = bisect(starts, row.start())
        variant = int(headers[table - 1][1]) if table else None
        rows.append((RawMatchRow(row[1], row[2], row[3], row[4], _class_names(row[5])), variant))
        document.take(row.span(), "match row")
    facts.matchers.append(Matcher(document.is_whole, rows))


@lru_cache(maxsize=1024)
def _class_names(column: str) -> tuple[str, ...]:
    return tuple(_CLASS_NAME.findall(column))


def _function(document: Document, start_text: str) -> Span:
    start = document.text.find(start_text)
    if start >= 0:
        depth = 0
        for brace in _BRACE.finditer(document.text, start):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if brace[0] == "}" and depth <= 0:
                return start, brace.end()
    return 0, 0


def _read_classes(document: Document, facts: Facts) -> None:
    start = _CLASS_ENUM.search(document.text)
    # The enum's comments quote tokens, `};` among them, so its last name marks its end.
    end = document.text.find("NumMatchClassKinds", start.end()) if start else -1
    if not start or end < 0:
        return
    rows = _CLASS.findall(document.text, start.end(), end)
    optional = _optional_classes(document, [name for name, _, _ in rows])
    classes = {
        name: AssemblerClass(
            name,
            kind="token" if token else None,
            keyword=token or None,
            register_class=register_class or name.partition("RegByHwMode_")[2] or None,
            is_optional=None if optional is None else name in optional,
        )
        for name, token, register_class in rows
    }
    facts.assembler_classes += classes.values()
    document.take((start.start(), end), "assembler class", len(classes))


def _optional_classes(document: Document, names: list[str]) -> set[str] | None:
    """The subclasses of OptionalMatchClass: a switch tells them in older releases, and a table in newer ones."""
    start, end = _function(document, _SUBCLASS_FUNCTION)
    if start == end:
        return None
    if header := _SUPERCLASS_RANGES.search(document.text, start, end):
        ranges = document.integers(document.table(_SUPERCLASS_RANGES) or header.span())
        first_superclasses = ranges[1::3][_FIRST_CLASS_NUMBER:]
        if len(first_superclasses) != len(names):
            return None
        return {name for name, first in zip(names, first_superclasses, strict=True) if first == 1}
    optional = set()
    current = ""
    for name in _SUPERCLASS_STEP.findall(document.text, start, end):
        if name:
            current = name
        else:
            optional.add(current)
    return optional


def _read_conversions(document: Document, facts: Facts) -> None:
    table = document.table(_CONVERSION_TABLE)
    if not table:
        return
    widths = {}
    step = ""
    for name, width, is_single in _STEP_WIDTH.findall(document.text, table[1]):
        if name:
            step = name
        else:
            widths[step] = 1 if is_single else int(width)
    # Where a line need not start with its mnemonic (Hexagon), the mnemonic is a slot like any other.
    first_slot = 0 if "StringRef Mnemonic;" in document.text else 1
    for name, steps in _CONVERSION.findall(document.text, *table):
        facts.conversions[name] = _operands_of_slots(steps, widths, first_slot)


def _operands_of_slots(steps: str, widths: dict[str, int], first_slot: int) -> dict[int, int]:
    operands: dict[int, int] = {}
    position = 0
    for step, slot, tied_to, tie_source, tie_repeat in _STEP.findall(steps):
        if step not in widths:  # a converter written in C++
            return {}
        if tied_to == _NO_OPERAND:
            continue
        if tie_source != tie_repeat:
            operands.setdefault(int(tie_repeat) - first_slot, position)
        elif slot and not step.startswith(_CONSTANT_STEPS):
            operands.setdefault(int(slot) - first_slot, position)
        position += widths[step]
    return operands


def _read_aliases(document: Document, facts: Facts) -> None:
    span = _function(document, _ALIAS_FUNCTION)
    aliases: dict[Alias, None] = {}
    name = ""
    # A comment gives each alias, on the line of its first mnemonic or of that one's condition.
    for mnemonic, comment, condition_comment in _ALIAS_STEP.findall(document.text, *span):
        name = comment or condition_comment or name
        if name and mnemonic:
            aliases[Alias(name, mnemonic)] = None
    facts.aliases += aliases
    document.take(span, "mnemonic alias", len(aliases))
