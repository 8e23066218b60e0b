"""Turns a question into words. They come from the vocabulary, the fields, and the names in the database."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.spelling import name_key
from isa_db.query.english.patterns import Word
from isa_db.query.english.spelling import field_words, parts_of, singulars
from isa_db.query.english.vocabulary import Vocabulary
from isa_db.query.fields import FIELDS
from isa_db.query.fields.field import Field, ValueType, whole_number
from isa_db.query.names import find_name, is_glob, known_names
from isa_db.query.request import Request
from isa_db.query.search import Search
from isa_db.query.tree import EVERYTHING, RANGE, Comparison, Node, Operands, Operator, all_of, comparisons, equals
from isa_db.query.where import parse_where

_LONGEST_PHRASE = 7  # words
_NUMBER = re.compile(r"#?(\d+(?:\.\d+)?|0x[0-9a-f]+|0b[01]+)", re.ASCII)
_TOO_LONG = "it is too long for an opcode; `isadb decode` reads whole instructions"
_ADJECTIVE = re.compile(r".*(ble|ive|ent|ing|ed)|([Ii]s|[Hh]as|[Mm]ay)[A-Z].*")


class Head(NamedTuple):
    """A verb, noun or unit. It makes a condition of its object, with the first of its fields that takes that."""

    lexicon: "Lexicon"
    scales: dict[str, int]  # for each field, how many of its own unit this is

    def __call__(self, word: Word, of_operand: bool | None = None) -> Node | None:
        fields = [FIELDS[name] for name in self.scales if of_operand in (None, FIELDS[name].is_of_operand)]
        if word.has("AMOUNT"):
            operator, value = word.readings["AMOUNT"]
            numbers = [field for field in fields if field.type in (ValueType.NUMBER, ValueType.VERSION)]
            field = max(numbers, key=lambda each: each.is_of_operand, default=None)
            return field and Comparison(field.name, operator, _scaled(value, self.scales[field.name]))
        if isinstance(gpu := word.readings.get("GPU"), Comparison):
            found = ((field, field.find(self.lexicon.catalog, gpu.value)) for field in fields if field.is_single)
            return next((gpu._replace(field=field.name, value=value) for field, value in found if value), None)
        sides = [Comparison(field.name) for field in fields if field.type is ValueType.YES_NO]
        of_side = Operands(all_of([sides[0], word.readings["ASPECT"]])) if sides and word.has("ASPECT") else None
        return self.lexicon.value(word, fields)[1] or of_side

    def of(self, noun: "Head") -> "Head":
        return self._replace(scales={name: scale for name, scale in self.scales.items() if name in noun.scales})


class Lexicon:
    def __init__(self, catalog: Catalog, question: str) -> None:
        self.catalog = catalog
        self.vocabulary = Vocabulary(catalog, question)
        self._flags = set(map(name_key, known_names(catalog.curated.table_set, "flag")))
        fields = (each for each in FIELDS.values() if each.stands_alone or each.verbs)
        self._term_fields = [each for each in fields if self.vocabulary.is_classified or not each.is_classified]

    def lex(self, text: str) -> list[Word]:
        return self.words(text.split())

    def words(self, texts: list[str]) -> list[Word]:
        typed = self.as_typed(texts)
        return [
            each for word in typed for each in (self.lex(word.readings["REWRITE"]) if word.has("REWRITE") else [word])
        ]

    def as_typed(self, texts: list[str]) -> list[Word]:
        """Takes the longest phrase at each place. A word also has itself as a symbol, for patterns that spell it."""
        words = []
        while texts:
            lengths = range(min(len(texts), _LONGEST_PHRASE), 0, -1)
            starts = ((self._word(" ".join(texts[:length])), length) for length in lengths)
            word, length = next(((word, length) for word, length in starts if word.readings), (None, 1))
            if not word and len(parts := parts_of(texts[0])) > 1:
                texts = parts + texts[1:]
                continue
            word, texts = word or self._term(Word(texts[0], {"TERM": ""})), texts[length:]
            words.append(Word(word.text, word.readings | {word.text.lower().replace(" ", "_"): None}))
        return words

    def value(self, word: Word, fields: Iterable[Field]) -> tuple[Field, Node] | tuple[None, None]:
        """The first of the fields of which the word is a value, and the condition that it then stands for."""
        fields = list(fields)
        for text in singulars(word.text) if word.has("TERM") else ():
            if synonym := self._synonym(text, fields):
                return synonym
            for field in fields:
                may_be_value = not field.needs_synonyms and (field.name != "name" or text == word.text)
                if may_be_value and (found := field.find(self.catalog, text)):
                    return field, equals(field.name, found)
            if text.startswith(("is", "has")) and (synonym := self._synonym(re.sub("^is|^has", "", text), fields)):
                return synonym  # hasSideEffects
        return None, None

    def _synonym(self, text: str, fields: list[Field]) -> tuple[Field, Node] | None:
        """The field and condition that a synonym stands for.

        A field's own synonyms come first. It may also use another field's, with its own name put in place of the
        other's.
        """
        for synonym in self.vocabulary.synonyms[text]:
            for field in sorted(fields, key=lambda each: each.name != synonym.field):
                if synonym.field == field.name:
                    return field, parse_where(synonym.means)
                if synonym.field == field.synonyms_of and synonym.means.startswith(synonym.field):
                    return field, parse_where(synonym.means.replace(synonym.field, field.name))
        return None

    def _is_possible(self, *words: Word) -> bool:
        """Some record, of any GPU, passes the conditions of all these words."""
        return Search(self.catalog, Request(all_of(word.value for word in words))).finds_any()

    def _readings(self, text: str) -> dict[str, Any]:
        """What the text can mean, as a word of the grammar or as a field's noun, verb or unit."""
        readings: dict[str, Any] = self.vocabulary.readings(text)
        if "JOINER" in readings:
            readings["JOINER"] = self._is_possible
        uses = field_words(text)
        for symbol, field, scale in sorted(uses, key=lambda use: not self._is_favoured(use[1])):
            if symbol == "RELATION":
                readings[symbol] = field.name
                continue
            if field.type is ValueType.YES_NO and symbol != "VERB":
                symbols = ("ASPECT", "HEAD" if symbol == "NOUN" else "QUALITY") if field.is_of_operand else ("COND",)
                readings |= dict.fromkeys(symbols, Comparison(field.name))
                continue
            readings.setdefault(symbol, Head(self, {})).scales[field.name] = scale
            if symbol == "NOUN" and field.values and not field.is_of_operand:
                readings.setdefault("COLUMN", field.name)
                if field.is_optional:
                    readings["OPTIONAL"] = field.name
        return readings

    def _is_favoured(self, field: Field) -> bool:
        return bool(field.beside) and self.vocabulary.mentions(field.beside)

    def _gpu_readings(self, text: str) -> dict[str, Any]:
        """In a command, a product goes by its processor and a family by its own name."""
        typed, colon, settings = text.lower().partition(":")
        if " " in settings or "-" in typed.split() or not (known := self.catalog.gpu_names.find(typed)):
            return {}
        processors = self.catalog.gpu_names.processors[known]
        name = known.replace(" ", "").lower()
        is_family = len(processors) > 1 or name.startswith(("gfx", "rdna", "cdna", "gcn"))
        # A console keeps its name, so that the answer warns that its processor is only the nearest.
        is_console = self.catalog.rows("SELECT 1 FROM processor_name WHERE kind = 'console' AND name = ?", known)
        gpu = equals("gpu", (name if is_family or is_console else min(processors)) + colon + settings)
        return {"GPU": gpu, "AS_TYPED": gpu.value if colon else name, "PROCESSORS": processors}

    def _word(self, text: str) -> Word:
        """It has no readings if it is a plain term, or words that make no phrase."""
        lower = text.lower()
        readings = self._readings(lower) or self._readings(lower.replace("-", " "))
        if number := _NUMBER.fullmatch(lower):
            is_word = len(lower) > len("0x1234567") and lower.startswith("0x")
            readings |= {"REFUSE": _TOO_LONG} if is_word else {"NUMBER": number[1]}
        elif not readings and (of_gpu := self._gpu_readings(text)):
            readings = of_gpu
        elif text[0] in "+-" and " " not in text and find_name(self.catalog.curated.table_set, "feature", text[1:]):
            return Word(text, {"MATTR": lower, "TERM": ""})
        readings |= _implied_readings(lower, readings)
        is_listed = not lower.startswith("is ") and any(
            name_key(each) in self._flags or self.vocabulary.synonyms[each] for each in singulars(text)
        )
        if is_listed or (not readings and "-" in text and " " not in text):
            term = self._term(Word(text, readings | {"TERM": ""}))
            return term if is_listed or term.has("KNOWN") else Word(text, {})
        return Word(text, readings)

    def _term(self, word: Word) -> Word:
        """Adds what the word means as a value, both alone and when said of an operand."""
        field, node = self.value(word, self._term_fields)
        if not field or not node:
            return word
        is_instruction = field.name == "name" and isinstance(node, Comparison) and not is_glob(node.value)
        holding = {
            "ADJECTIVE": _ADJECTIVE.fullmatch(word.text),
            "PLURAL": word.text[-1] == "s",
            "INSTRUCTION": is_instruction,
            "GLOB": field.name == "name" and ("_" in word.text or is_glob(word.text)),
            "TYPE": field.name == "type",
            "FLOAT": field.name == "type" and word.text.lower().startswith(("f", "bf", "half", "double")),
            "MEMORY": self.vocabulary.is_classified and self.value(word, [FIELDS["reads_memory"]])[1],
            "NAME": field.name == "name",
        }
        traits = {name: node for name, holds in holding.items() if holds}
        kind = {"flag": "FLAG", "kind": "FLAG", "reads": "REGISTER_NAME"}.get(field.name, "KNOWN")
        readings = word.readings | traits | {"KNOWN": node, kind: node, "TRAITS": traits}
        if field.name == "flag" and self.value(word, [FIELDS["reads"]])[1]:
            readings["REGISTER_NAME"] = node
        if field.stands_alone and not field.is_of_operand:
            readings["VALUE"] = node
        if (
            field.is_of_operand
            or field.name == "operand"
            or (self.vocabulary.synonyms[word.text] and field.name not in ("encoding", "kind"))
        ):
            aspect = self.value(word, (each for each in FIELDS.values() if each.is_of_operand))[1]
            is_role = aspect and any(each.field == "role" for each in comparisons(aspect))
            readings |= dict.fromkeys(("ASPECT", "HEAD" if is_role else "QUALITY"), aspect) if aspect else {}
        return Word(word.text, readings)


def _implied_readings(text: str, readings: dict[str, Any]) -> dict[str, Any]:
    """The table's meanings as the rules take them, and the symbols that follow from others or from an ending."""
    implied: dict[str, Any] = {}
    if "NUMBER" in readings:
        implied["AMOUNT"] = Operator.EQUAL, readings["NUMBER"]
    for symbol in readings.keys() & {"PATTERN", "IN_NAME"}:
        implied[symbol] = partial(_name_like, readings[symbol])
    for symbol in readings.keys() & {"OPERAND", "OPTIONAL"}:
        implied[symbol] = parse_where(readings[symbol]) if readings[symbol] else EVERYTHING
    if "NEEDS" in readings:
        implied["NEEDS"] = readings.get("VERB")
    if readings and text.endswith("s"):
        implied["PLURAL"] = ""
    if "VERB" in readings and text.split()[0].endswith(("ed", "en")):
        implied["PARTICIPLE"] = ""
    return implied


def _scaled(value: str, scale: int) -> str:
    """A number or a range in the field's own unit. Other values, such as 7.0 and max, stay."""
    if scale == 1:
        return value
    ends = value.split(RANGE)
    return RANGE.join(str(whole_number(end) * scale) if end.isalnum() and end[0].isdigit() else end for end in ends)


def _name_like(pattern: str, part: Word) -> Node | None:
    """In "starting with ds_ and commutable", the last word is no part of a name."""
    is_other = part.has("AMOUNT", "ASPECT", "REGISTER_NAME") or (part.has("FLAG") and part.has("ADJECTIVE", "PLURAL"))
    return None if is_other else equals("name", pattern.format(part.text).replace("**", "*"))
