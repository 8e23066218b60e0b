"""PTX as a program writes it, held against the spellings that ptxas takes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from isa_db.errors import did_you_mean
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.ptx_requirements import PtxRequirement
from isa_db.sources.ptx.patterns import Pattern, instruction_of, is_type, read_pattern, spelling_of

# Every question imports this module and few are about PTX, so these patterns are compiled only when they are used.
_STATEMENT = r"""(?x)[\s{]*+(?:[\w$%]++:(?!:)\s*+)?(?:@!?[\w$%]++\s++)?  # a label and a predicate
    (?P<spelling>[A-Za-z]\w*+(?:\.[\w:]++)*+)
    (?P<operands>(?:[\s{\[(%][^;]*+)?)(?P<end>;?)[\s}]*+"""
_COMMENT = r"//.*|/\*.*?\*/"
_INNERMOST_BRACKETS = r"[\[{(][^\[\]{}()]*[\]})]"
_LONGEST_STATEMENT = 20_000
_MOST_WORDS = 32

Words = tuple[str, ...]


class PtxInstruction(NamedTuple):
    name: str
    summary: str
    keywords: str | None
    has_llvm_record: bool


class Spellings(NamedTuple):
    """An opcode with one choice from each group of the pattern. ptxas takes them all on the same targets."""

    form: int
    opcode: str
    pattern: Pattern
    operands: tuple[str, ...]
    min_ptx: str
    targets: tuple[str, ...]

    @property
    def shortest(self) -> str:
        return spelling_of(self.opcode, (min(group, key=len) for group in self.pattern))

    @property
    def words(self) -> set[str]:
        return {word for text in (self.opcode, *sum(self.pattern, ())) for word in text.split(".") if word}


class WrittenPtx:
    """A whole spelling, a pasted statement, or some of a spelling's suffixes, which stand for all that have them."""

    def __init__(self, catalog: Catalog, spelling: str, operand_count: int | None) -> None:
        self._catalog = catalog
        self._words = tuple(spelling.lower().split("."))
        self._every = _spellings(catalog, self._words[0])
        self._operand_count = operand_count
        cased = {word.lower(): word for each in self._every for word in each.words}
        self.text = ".".join(cased.get(word, word) for word in self._words)  # in the letter case that ptxas wants

    @cached_property
    def is_whole(self) -> bool:
        """A first word alone stands for its family, unless it was written as a statement."""
        return bool(self._whole) and (len(self._words) > 1 or self.is_statement)

    @cached_property
    def spellings(self) -> list[Spellings]:
        """Narrowed to the suffixes that were written, and to as many operands."""
        if not self.is_whole:
            return self._matching(is_whole=False)
        return [each for each in self._whole if len(each.operands) == self._operand_count] or self._whole

    @cached_property
    def lacks_suffixes(self) -> bool:
        """Whether it looks finished, having operands or all its types, and yet ptxas wants more."""
        if self.is_whole or not self.spellings:
            return False
        types = _count_types(self.text)
        has_all_types = types and any(_count_types(each.shortest) == types for each in self.spellings)
        return bool(has_all_types) or self._operand_count is not None

    @property
    def has_unknown_operands(self) -> bool:
        counts = {len(each.operands) for each in self.spellings}
        return self.is_whole and self._operand_count is not None and self._operand_count not in counts

    @property
    def is_statement(self) -> bool:
        return self._operand_count is not None

    @cached_property
    def instructions(self) -> list[PtxInstruction]:
        """The one that it is a spelling of or, for a name such as `wgmma`, those of its family."""
        every = {each.name: each for each in ptx_instructions(self._catalog)}
        if name := instruction_of(self._words, every):
            return [every[name]]
        names = {instruction_of(each.shortest.split("."), every) for each in self.spellings}
        return [each for name, each in every.items() if name in names]

    def is_on(self, targets: Iterable[str]) -> bool:
        return any(not set(each.targets).isdisjoint(targets) for each in self.spellings)

    def why_unknown(self) -> str:
        """For one without `spellings`."""
        first, *suffixes = self.text.split(".")
        known = {word for each in self._every for word in each.words}
        if strangers := [word for word in suffixes if word not in known]:
            offer = did_you_mean(f".{strangers[0]}", (f".{word}" for word in known))
            return f"isadb knows no suffix .{strangers[0]} that ptxas takes for {first}{offer}"
        shorter = (".".join([first, *suffixes[:index], *suffixes[index + 1 :]]) for index in range(len(suffixes)))
        valid = [each for each in shorter if WrittenPtx(self._catalog, each, None).is_whole]
        return f"isadb knows no target on which ptxas takes {self.text}" + (f"; it takes {valid[0]}" if valid else "")

    @cached_property
    def _whole(self) -> list[Spellings]:
        return self._matching(is_whole=True)

    def _matching(self, is_whole: bool) -> list[Spellings]:
        matcher = _Matcher(_ordered_kinds(self._catalog), is_whole)
        narrowed = ((each, matcher.narrowed(each, self._words)) for each in self._every)
        return [each._replace(pattern=pattern) for each, pattern in narrowed if pattern is not None]


def read_ptx(catalog: Catalog, text: str) -> WrittenPtx | None:
    """None unless the target is PTX and the text starts as one of its instructions."""
    if len(text) > _LONGEST_STATEMENT or not ptx_instructions(catalog):
        return None
    if not (found := re.fullmatch(_STATEMENT, re.sub(_COMMENT, "", text).strip())):
        return None
    spelling, operands = found["spelling"], found["operands"].strip()
    if spelling.count(".") > _MOST_WORDS or not _spellings(catalog, spelling.partition(".")[0].lower()):
        return None
    is_statement = operands or found["end"]
    while (flat := re.sub(_INNERMOST_BRACKETS, "x", operands)) != operands:
        operands = flat
    return WrittenPtx(catalog, spelling, (operands.count(",") + bool(operands)) if is_statement else None)


@per_catalog
def ptx_instructions(catalog: Catalog) -> list[PtxInstruction]:
    select = "SELECT name, summary, keywords, has_llvm_record FROM ptx_instruction WHERE table_set_id = ? ORDER BY id"
    rows = catalog.rows(select, catalog.curated.table_set.id)
    return [PtxInstruction(name, summary, keywords, bool(has)) for name, summary, keywords, has in rows]


def targets_of(catalog: Catalog, spellings: Iterable[Spellings]) -> list[str]:
    """Those that take any of them, oldest first."""
    having = {target for each in spellings for target in each.targets}
    return [target for target in _every_target(catalog) if target in having]


def requirement_of(catalog: Catalog, spellings: Sequence[Spellings]) -> PtxRequirement:
    """The least that takes any of them."""
    targets, every = targets_of(catalog, spellings), _every_target(catalog)
    only_targets = None if targets == every[every.index(targets[0]) :] else ", ".join(targets)
    version = min((each.min_ptx for each in spellings), key=float)
    return PtxRequirement(int(re.sub(r"\D", "", targets[0])), version, only_targets)


@per_catalog
def _every_target(catalog: Catalog) -> list[str]:
    select = "SELECT targets FROM ptx_spelling WHERE table_set_id = ? ORDER BY length(targets) DESC LIMIT 1"
    return str(catalog.column(select, catalog.curated.table_set.id)[0]).split(", ")


@per_catalog
def _spellings(catalog: Catalog, first_word: str) -> list[Spellings]:
    rows = catalog.rows(
        """SELECT form, opcode, coalesce(suffixes, ''), coalesce(operands, ''), min_ptx, targets FROM ptx_spelling
        WHERE first_word = ? AND table_set_id = ? ORDER BY id""",
        first_word,
        catalog.curated.table_set.id,
    )
    return [
        Spellings(form, opcode, read_pattern(suffixes), _operand_names(operands), version, tuple(targets.split(", ")))
        for form, opcode, suffixes, operands, version, targets in rows
    ]


@per_catalog
def _ordered_kinds(catalog: Catalog) -> dict[str, str]:
    select = "SELECT lower(suffix), kind FROM ptx_ordered_suffix WHERE table_set_id = ?"
    return dict(catalog.rows(select, catalog.curated.table_set.id))


def _operand_names(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\[.*?\]|[^, ]+", text))


def _count_types(spelling: str) -> int:
    return sum(1 for word in spelling.split(".") if is_type(word))


class _Matcher:
    """Deals the written words out to the groups of a pattern. Unless `is_whole`, a pattern may have more."""

    def __init__(self, ordered_kinds: dict[str, str], is_whole: bool) -> None:
        self._ordered_kinds = ordered_kinds
        self._is_whole = is_whole

    def narrowed(self, spellings: Spellings, words: Words) -> Pattern | None:
        opcode = tuple(spellings.opcode.lower().split("."))
        if self._is_whole and words[: len(opcode)] != opcode:
            return None
        if self._is_whole and not {word.lower() for word in spellings.words}.issuperset(words):
            return None
        left = self._without(spellings.opcode, words)
        return None if left is None else next(self._deal(spellings.pattern, left), None)

    def _deal(self, pattern: Pattern, words: Words) -> Iterator[Pattern]:
        if not pattern:
            yield from () if words else [()]
            return
        choices: dict[Words, list[str]] = {}
        for choice in pattern[0]:
            if (left := self._without(choice, words)) is not None:
                choices.setdefault(left, []).append(choice)
        for left in sorted(choices, key=len):
            yield from ((tuple(choices[left]), *rest) for rest in self._deal(pattern[1:], left))

    def _without(self, choice: str, words: Words) -> Words | None:
        """What is left once the choice has taken its words. None if one is missing from a whole spelling."""
        for wanted in filter(None, choice.lower().split(".")):
            index = next((index for index, word in enumerate(words) if self._is_same(word, wanted)), None)
            if index is not None and not self._comes_too_late(words, index):
                words = words[:index] + words[index + 1 :]
            elif self._is_whole:
                return None
        return words

    def _is_same(self, written: str, wanted: str) -> bool:
        return written == wanted or (not self._is_whole and wanted.startswith(f"{written}::"))

    def _comes_too_late(self, words: Words, index: int) -> bool:
        kind = self._kind(words[index])
        return kind is not None and any(self._kind(word) == kind for word in words[:index])

    def _kind(self, word: str) -> str | None:
        return "type" if is_type(word) else self._ordered_kinds.get(word)
