"""A question while it is read."""

from typing import Any

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.query.english.grammar import apply_stage
from isa_db.query.english.lexicon import Lexicon
from isa_db.query.english.patterns import Sentence, Word
from isa_db.query.english.rules import Rules
from isa_db.query.request import Request
from isa_db.query.tree import RANGE, Comparison, Node, Operator, all_of

# Words that may be left over, since they only hold a sentence together.
GLUE = "START|END|THINGS|THAT|BE|HAVE|USE|ON|OF|AS|TO|FROM|THEIR|EVERY|AND|BOTH|NAMED|ASKS_IF"
SETTINGS = "GPU|WAVE|MATTR"


class Question:
    """`given` is what the options beside it ask. With `wants_rows`, a question that a query can answer is one."""

    def __init__(self, catalog: Catalog, texts: list[str], given: Request, wants_rows: bool) -> None:
        self.catalog, self.texts, self.given, self.wants_rows = catalog, texts, given, wants_rows
        self.lexicon = Lexicon(catalog, " ".join([*texts, "by mnemonic" * given.by_mnemonic]))
        self.notes: list[str] = []
        self.words = framed(self.lexicon.words(texts))

    @property
    def words(self) -> list[Word]:
        return self._sentence.words

    @words.setter
    def words(self, words: list[Word]) -> None:
        self._sentence = Sentence(words)

    def apply(self, stage: tuple[Rules, ...]) -> None:
        self._sentence = apply_stage(stage, self._sentence, self.lexicon.lex)

    def says(self, *patterns: str) -> bool:
        return self._sentence.says(*patterns)

    def has_only(self, item: str) -> bool:
        return all(word.fits(item) for word in self.words)

    def leave_out(self, *symbols: str) -> None:
        self.words = [word for word in self.words if not word.has(*symbols)]

    def meanings(self, symbol: str) -> list[Any]:
        return [word.readings[symbol] for word in self.words if word.has(symbol)]

    def request(self, *nodes: Node) -> Request:
        """With the options, and with the modes that the question names."""
        waves = set(map(int, filter(None, [self.given.wave, *self.meanings("WAVE")])))
        if len(waves) > 1:
            raise IsadbError("wave32 contradicts wave64")
        mattr = ",".join(filter(None, [self.given.mattr, *self.meanings("MATTR")])) or None
        where = all_of([self.given.where, *nodes])
        return self.given._replace(where=where, wave=min(waves, default=self.given.wave), mattr=mattr)


def framed(words: list[Word]) -> list[Word]:
    return [Word("", {"START": ""}), *words, Word("", {"END": ""})]


def is_one_gpu(node: Node) -> bool:
    return isinstance(node, Comparison) and node.operator is Operator.EQUAL and RANGE not in node.value
