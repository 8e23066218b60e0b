"""What a field is: one declaration, which serves --where, --columns, --sort, --group-by, completion and English."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.condition import Condition, group, quote
from isa_db.isa.spelling import name_key
from isa_db.query.scope import Scope
from isa_db.query.tree import ORDERINGS, RANGE, Comparison, Node, Operator

Names = Callable[[Catalog], Iterable[str]]
Finder = Callable[[Catalog, str], str | None]


class ValueType(StrEnum):
    NAME = "name"
    NUMBER = "number"
    VERSION = "version"  # 7.0, which sorts as a number
    TEXT = "text"
    YES_NO = "yes/no"
    GPU = "GPU"


_OPERATORS = {
    ValueType.NAME: (Operator.EQUAL, Operator.ONLY, Operator.ANY),
    ValueType.NUMBER: (Operator.EQUAL, *ORDERINGS, Operator.ONLY, Operator.ANY),
    ValueType.VERSION: (Operator.EQUAL, *ORDERINGS, Operator.ANY),
    ValueType.TEXT: (Operator.CONTAINS, Operator.ANY),
    ValueType.YES_NO: (Operator.ANY,),
    ValueType.GPU: (Operator.EQUAL, *ORDERINGS, Operator.ONLY),
}


class Values(NamedTuple):
    """The SQL for a record's values of a field."""

    value: str
    rows: str = ""  # "table WHERE ...", if a record may have several values or none
    unknown: str | None = None  # true where the source does not say
    lacks: str = ""  # what it then lacks, if that is not the field's name

    def exists(self, test: str) -> str:
        return "EXISTS " + group(f"SELECT 1 FROM {self.rows}\nAND {test}") if self.rows else test

    def each(self) -> str:
        """A SELECT of them, in order, as `value`."""
        return f"SELECT DISTINCT {self.value} AS value{self.rows and ' FROM '}{self.rows} ORDER BY 1"


class Field(NamedTuple):
    name: str
    type: ValueType
    help: str
    # Its SQL. `values` alone makes every comparison work; `test` is for a field with a meaning of its own.
    values: Callable[[Scope], Values] | None = None
    test: Callable[[Scope, Comparison], Condition | None] | None = None
    expansion: Callable[[Scope, Comparison], Node | None] | None = None  # the same, said with other fields
    is_of_operand: bool = False  # its SQL is over the operand `o`
    is_of_half: bool = False  # it can judge the second half of a pair
    is_single: bool = False  # a record has one value, so "A and B" can only mean either
    # Its values, for completion; and their spelling of a word, where that takes more than ignoring letter case.
    names: Names | None = None
    finder: Finder | None = None
    # Its English. A noun or unit also counts in the plural, and a verb with -s, -ed, -ing and -er.
    nouns: str = ""  # "the VOP2 format", "latency above 20"
    verbs: str = ""  # "writes EXEC"
    adjectives: str = ""  # of a yes/no field: "tied"
    relations: str = ""  # nouns for the record that is its value: "the pseudo of V_ADD_F32_e32_gfx10"
    units: Mapping[str, int] = {}  # "4 bytes", with how many of the field's own unit each is
    stands_alone: bool = False  # a value with no noun or verb means this field
    is_optional: bool = False  # the noun alone asks for those that have one
    synonyms_of: str = ""  # a field whose rows in data/synonyms.tsv serve this one too
    sole_field: str = ""  # the field that "only" before a value tests, if that makes sense
    beside: str = ""  # as in data/english.tsv: in such a question, this field takes the words that others share
    is_classified: bool = False  # its words count only where the kinds are known
    needs_synonyms: bool = False  # its values are common words, which mean it only where data/synonyms.tsv says so
    has_pages: bool = False  # `show` describes its values, so "what is X" goes there
    remark: str = ""  # for a reader who may expect something else of those words

    def find(self, catalog: Catalog, word: str) -> str | None:
        """The value that a word names."""
        if self.finder:
            return _found(catalog, self.finder, word)
        return _by_key(catalog, self.names).get(name_key(word))

    def condition(self, scope: Scope, comparison: Comparison) -> Condition:
        """It is the caller's to negate."""
        if self.test and (condition := self.test(scope, comparison)):
            return condition
        operator = comparison.operator
        if not self.values or operator not in _OPERATORS[self.type]:
            raise IsadbError(f"cannot test {comparison}; `isadb list fields` says what {self.name} takes")
        values = self.values(scope)
        test = self._test(scope, values.value, operator, comparison.value)
        holds = values.exists(test)
        if operator is Operator.ONLY:
            holds += f"\nAND NOT {values.exists(f'NOT ({test})')}"
        plural = f"{self.name.removesuffix('s')}s" if self.name.isalpha() else self.name
        return Condition(holds, values.unknown, values.lacks or plural)

    def _test(self, scope: Scope, value: str, operator: Operator, wanted: str) -> str:
        if operator is Operator.ANY:
            return value if self.type is ValueType.YES_NO else f"{value} IS NOT NULL"
        if operator is Operator.CONTAINS:
            return f"instr(lower({value}), {quote(wanted.lower())})"
        if self.type is ValueType.NAME:
            return f"{value} = {quote(self.spelling(scope.catalog, wanted))}"
        if self.type is ValueType.VERSION:
            return compared(f"CAST({value} AS REAL)", operator, wanted, self.name, float)
        return compared(value, operator, wanted, self.name)

    def spelling(self, catalog: Catalog, word: str) -> str:
        if found := self.find(catalog, word):
            return found
        known = list(_by_key(catalog, self.names).values())
        offer = did_you_mean(word, known) or f"; {catalog.table_set.target} has {', '.join(known[:40]) or 'none'}"
        raise IsadbError(f"unknown {self.name} {word!r}{offer}")


@per_catalog
def _found(catalog: Catalog, finder: Finder, word: str) -> str | None:
    return finder(catalog, word)


@per_catalog
def _by_key(catalog: Catalog, names: Names | None) -> dict[str, str]:
    return {name_key(name): name for name in names(catalog)} if names else {}


def whole_number(text: str) -> int:
    return int(text, 10 if text.isdigit() else 0)


def compared(
    value: str, operator: Operator, wanted: str, noun: str, read: Callable[[str], float] = whole_number
) -> str:
    """SQL that compares with a number, or with a range such as 16..31."""
    try:
        numbers = [read(end) for end in wanted.split(RANGE, 1 if operator is Operator.EQUAL else 0)]
    except ValueError:
        numbers = [-1]
    if not all(0 <= number < 1 << 63 for number in numbers) or numbers != sorted(numbers):
        article = "an" if noun[0] in "aeiou" else "a"
        raise IsadbError(
            f"{article} {noun} is a number such as 865 or 0x361, or a range such as 16..31, not {wanted!r}"
        )
    if len(numbers) == 2:
        return f"{value} BETWEEN {numbers[0]} AND {numbers[1]}"
    return f"{value} {Operator.EQUAL if operator is Operator.ONLY else operator} {numbers[0]}"


def when_equal(test: Callable[[Scope, str], Condition]) -> Callable[[Scope, Comparison], Condition | None]:
    """For `Field.test`, where only = has a meaning of its own."""
    return lambda scope, each: test(scope, each.value) if each.operator is Operator.EQUAL else None


def column(value: str, unknown: str | None = None) -> Callable[[Scope], Values]:
    """For `Field.values`, where a record has one, and NULL means unknown."""
    return lambda _: Values(value, unknown=unknown)
