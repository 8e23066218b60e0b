"""Reads a question's words, left to right, into filters. A word that has no place in one is refused."""

import re
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.query.english_terms import Term, Terms
from isa_db.query.english_words import Role, Word
from isa_db.query.filters import NOT, OR, Filter
from isa_db.query.names import is_glob

_OPTIONS = {
    "class": "operand",
    "predicate": "requires",
    "feature": "requires",
    "instruction": "name",
    "prefix": "name",
}
_USUAL_KINDS = (
    "mattr",
    "name",
    "encoding",
    "flag",
    "register",
    "class",
    "predicate",
    "instruction",
    "record",
    "feature",
    "prefix",
)
_FIRST_KINDS = {  # what a verb's object most likely is
    "requires": ("mattr", "predicate", "feature", "register"),
    "uses": ("register",),
    "reads": ("register",),
    "writes": ("register",),
    "keeps": ("register",),
    "ignores": ("register",),
    "touches": ("register",),
}
_HINTED_KINDS = {
    "flag": ("flag", "register"),
    "encoding": ("encoding",),
    "class": ("class",),
    "source": ("class",),
    "register": ("register", "class"),
    "predicate": ("predicate", "feature"),
    "feature": ("mattr", "feature", "predicate"),
    "opcode": ("opcode",),
}
_REGISTER_VERBS = ("reads", "writes", "keeps", "ignores", "touches")
_NEGATIVE_VERBS = ("keeps", "ignores")
_MEMORY_FLAGS = {
    "reads": ("MayLoad",),
    "writes": ("MayStore",),
    "keeps": ("MayStore",),
    "ignores": ("MayLoad", "MayStore"),
    "touches": ("MayLoad", "MayStore"),
}
_NAME_KINDS = ("name", "instruction", "prefix")
_ADJECTIVE_ENDINGS = ("ble", "ive", "ent", "ing", "ed")
_NEGATIONS = (Role.NOT, Role.NON, Role.EXCEPT)
_QUIET = (Role.FILLER, Role.ARTICLE)


class Atom(NamedTuple):
    """A filter, with what the grammar needs to know of the words that made it."""

    filter: Filter  # the option is "register" until a verb says what is done with it
    kind: str
    text: str
    place: int
    negation: Word | None = None


class _Verb(NamedTuple):
    word: Word
    place: int
    negation: Word | None


class Clauses:
    """After construction, `atoms` has the filters, and `unplaced` the words that only `show` or `diff` can answer."""

    def __init__(self, words: list[Word], terms: Terms) -> None:
        self.words = words
        self.atoms: list[Atom] = []
        self.unplaced: list[Word] = []
        self._terms = terms
        self._placed: set[int] = set()  # of the words that say what a term is
        self._negation: Word | None = None
        self._verbs: list[_Verb] = []  # those that the next term is the object of
        self._verbs_have_object = False
        self._pattern: Word | None = None
        self._joiner: Word | None = None  # the "and" or "or" since the last term
        self._is_adjacent = False  # nothing but joiners and articles since the last term
        self._last: list[Atom] = []  # what the last term made
        for place, word in enumerate(words):
            self._read(place, word)
        self._finish()

    def _read(self, place: int, word: Word) -> None:
        match word.role:
            case Role.TERM if self._pattern and self._is_name_part(word):
                pattern = self._pattern.meaning if self._pattern else "{}"
                self._add(place, word, Term("name", pattern.format(word.text).replace("**", "*")))
            case Role.TERM:
                self._add(place, word, self._look_up(place, word))
            case Role.GPU:
                self._add(place, word, Term("gpu", self._terms.gpu(word.text)[0]))
            case Role.WAVE if self._awaits_requirement():
                self._add(place, word, Term("predicate", f"isWave{word.meaning}"))
            case Role.WAVE:
                self._add(place, word, Term("wave", word.meaning))
            case Role.IT:
                registers = [atom for atom in self.atoms if atom.kind == "register"]
                if registers and self._verbs and not self._verbs_have_object:
                    self._add(place, word, Term("register", registers[-1].filter.values[0]))
            case Role.NOT | Role.NON | Role.EXCEPT:
                self._negate(word)
            case Role.AND | Role.OR:
                self._join(word)
            case Role.VERB:
                self._verb(place, word)
            case Role.NAMED:
                if not self._pattern or word.meaning != "{}":
                    self._pattern = word
            case Role.CLAUSE | Role.NOUN if self._negation and self._negation.role is not Role.EXCEPT:
                if word.role is Role.CLAUSE or self._negation.lower == "no":
                    self._drop_negation()
        if word.role in (Role.FILLER, Role.CLAUSE, Role.VERB, Role.BOTH):
            self._is_adjacent = False

    def _neighbour(self, place: int, step: int, skipping: tuple[Role, ...] = _QUIET) -> tuple[int, Word | None]:
        place += step
        while 0 <= place < len(self.words) and self.words[place].role in skipping:
            place += step
        return place, self.words[place] if 0 <= place < len(self.words) else None

    def _awaits_requirement(self) -> bool:
        return bool(self._verbs) and self._verbs[-1].word.meaning == "requires" and not self._verbs_have_object

    def _is_name_part(self, word: Word) -> bool:
        """After "containing", any word is; after "named", one that is not something else."""
        if self._pattern and self._pattern.meaning != "{}":
            return True
        return is_glob(word.text)

    def _look_up(self, place: int, word: Word) -> Term:
        verb = self._neighbour(place, 1)[1]  # "what does +dpp enable"
        if word.text[0] == "+" and (self._awaits_requirement() or (verb and verb.lower in ("enable", "unlock"))):
            word = word._replace(text=word.text[1:] or word.text)  # a feature that is needed, not one to turn on
        for step in (1, -1):
            hint_place, hint = self._neighbour(place, step)
            if hint and hint.role is Role.KIND and hint_place not in self._placed:
                term = self._terms.find(word.text, _HINTED_KINDS.get(hint.meaning, ()))
                if term and (hint.meaning != "source" or "src" in term.value.lower()):
                    self._placed.add(hint_place)
                    self._placed.update(self._repeated_hint(place, hint))
                    return term
        follows = self._last[0].kind if self._last and self._is_adjacent else None
        before = self._neighbour(place, -1)[1]
        is_number = follows in ("opcode", "encoding") or (before and before.lower in ("op", "instruction"))
        kinds = ["opcode"] if is_number or word.lower.startswith("0x") else []
        kinds += ["instruction"] if "_" in word.text else []  # s_waitcnt, and not the class SWaitCnt
        kinds += ["instruction", "record", "prefix"] if self._pattern else []
        if self._asks_for_gpus():
            kinds += ["instruction", "predicate", "feature"]
        after = self._neighbour(place, 1, (*_QUIET, Role.NOT, Role.IMPLICIT))[1]
        if self._verbs and (not self._verbs_have_object or self._is_adjacent):
            kinds += _FIRST_KINDS.get(self._verbs[-1].word.meaning, ())
        elif after and after.role is Role.VERB and after.lower.endswith(("ed", "en", "ers")):
            kinds += _FIRST_KINDS.get(after.meaning, ())
        if term := self._terms.find(word.text, list(dict.fromkeys([*kinds, *_USUAL_KINDS]))):
            if term.kind == "opcode" and re.fullmatch("0x.{8,}", word.lower):
                raise IsadbError(f'"{word.text}" is too long for an opcode; `isadb decode` reads whole instructions')
            if term.kind not in _NAME_KINDS and self._is_given_as_name(place):
                raise IsadbError(
                    f'no instruction is named "{word.text}"; for the names that contain it, write *{word.lower}*'
                )
            return term
        if word.text.isdigit():
            raise IsadbError(f'cannot read "{word.text}"; a number needs the word opcode before it')
        raise self._terms.unknown(word.text)

    def _is_given_as_name(self, place: int) -> bool:
        """True in "instructions named branch", but not in "a flag named Branch"."""
        before = [word for word in self.words[:place] if word.lower not in ("is", "are", "not")]
        if len(before) < 2:
            return False
        owner, cue = before[-2:]
        if cue.lower in ("name", "mnemonic"):  # not "name branches" or "the mnemonic for VOP3 opcode 7"
            return owner.lower in ("whose", "with")
        return cue.lower in ("named", "called", "spelt", "spelled") and owner.role is not Role.KIND

    def _repeated_hint(self, place: int, hint: Word) -> list[int]:
        """The other half of "encoded in the VOP2 format"."""
        other_place, other = self._neighbour(place, -1)
        return [other_place] if other and (other.role, other.meaning) == (hint.role, hint.meaning) else []

    def _asks_for_gpus(self) -> bool:
        return any(self._is_question_word(place) for place, word in enumerate(self.words) if word.meaning == "gpu")

    def _is_question_word(self, place: int) -> bool:
        """Whether "GPUs" there is asked for, and not part of "RDNA3 GPUs" or "any GPU"."""
        near = self.words[max(0, place - 1) : place] + self.words[place + 1 : place + 2]
        before = self.words[place - 1] if place else None
        if before and (before.role is Role.GPU or before.lower == "any" or before.meaning == "gpu"):
            return False
        return not any(word.role in (Role.GPU, Role.NOUN) for word in near)

    def _negate(self, word: Word) -> None:
        if self._negation and Role.NON not in (word.role, self._negation.role):
            raise IsadbError(f'cannot read the double negation "{self._negation.text} ... {word.text}"')
        self._negation = None if self._negation else word

    def _drop_negation(self) -> None:
        """A negation with nothing after it belongs to the GPU before it: "that gfx900 lacks"."""
        if self._negation is None:
            return
        last = self._last[0] if self._last else None
        after = last and self._neighbour(last.place, 1)[1]
        if last and last.kind == "gpu" and not last.filter.is_negated and after is self._negation:
            self._replace(last, last._replace(filter=last.filter._replace(is_negated=True), negation=self._negation))
        else:
            self.unplaced.append(self._negation)
        self._negation = None

    def _join(self, word: Word) -> None:
        is_between_verbs = bool(self._verbs) and not self._verbs_have_object  # "read and write EXEC"
        if not is_between_verbs and not self._joiner:
            self._drop_negation()
        if word.lower == "nor" and not is_between_verbs and not (self._last and self._last[0].negation):
            self._negation = word
        if not self._joiner or self._joiner.role is not Role.OR:
            self._joiner = word

    def _verb(self, place: int, word: Word) -> None:
        negation, previous = self._negation, self._verbs[-1] if self._verbs else None
        is_open = previous is not None and not self._verbs_have_object
        is_or = self._joiner is not None and self._joiner.role is Role.OR
        if is_or and not negation:
            negation = previous.negation if previous and is_open else self._last[0].negation if self._last else None
            if not negation and previous and not is_open and previous.word.meaning == word.meaning:
                return  # "write VCC or write SCC" is one list
            if not negation:
                raise _cannot_honour_or()
        if previous and is_open and not negation and not self._joiner:
            negation = previous.negation  # "doesn't have an implicit def of"
        if word.meaning != "has" and any(atom.filter.option == "register" for atom in self.atoms):
            self._give_verb_to_registers(_Verb(word, place, negation))
            return
        after = self._neighbour(place, 1, (*_QUIET, Role.IMPLICIT))[1]
        was_passive = (
            previous and self._last and self._last[0].kind == "register" and self._last[0].place < previous.place
        )
        if was_passive and self._joiner and not is_open and (after is None or after.role in (Role.AND, Role.GPU)):
            self._give_verb_to_registers(_Verb(word, place, negation), again=True)
            return
        if word.meaning == "has":
            if not is_open:
                self._verbs, self._verbs_have_object = [_Verb(word, place, None)], False
            self._negation = negation
            self._joiner = None if is_or else self._joiner
            return
        kept = [verb for verb in self._verbs if is_open and verb.word.meaning != "has"]
        if kept and not self._joiner:
            self.unplaced += [verb.word for verb in kept if verb.word.meaning in _REGISTER_VERBS and verb.word != word]
            kept = []
        self._verbs, self._verbs_have_object = [*kept, _Verb(word, place, negation)], False
        self._negation = self._joiner = None

    def _give_verb_to_registers(self, verb: _Verb, again: bool = False) -> None:
        """For "SCC is clobbered", "EXEC writers" and, `again`, "SCC is read and written"."""
        waiting = list(self._last) if again else [atom for atom in self.atoms if atom.filter.option == "register"]
        made = []
        for atom in waiting:
            if not again:
                self.atoms.remove(atom)
            was_negated = atom.filter.is_negated and not again
            made.append(self._with_verb(atom, verb, was_negated != bool(verb.negation)))
        self.atoms += made
        self._last, self._verbs, self._verbs_have_object = made, [verb], True
        self._negation = self._joiner = None

    def _with_verb(self, atom: Atom, verb: _Verb, is_negated: bool) -> Atom:
        meaning = verb.word.meaning
        if meaning == "touches":
            if not is_negated:
                raise IsadbError(
                    f'cannot read "{verb.word.text}"; ask which instructions read {atom.text}, or write it'
                )
            self.atoms.append(atom._replace(filter=Filter("reads", atom.filter.values, True)))
        option = "writes" if meaning in ("writes", "keeps", "touches") else "reads"
        filter = Filter(option, atom.filter.values, is_negated != (meaning in _NEGATIVE_VERBS))
        return atom._replace(filter=filter, negation=atom.negation or verb.negation)

    def _add(self, place: int, word: Word, term: Term) -> None:
        is_inverse = term.value.startswith(NOT)
        values = tuple(term.value.removeprefix(NOT).split(OR))
        option = _OPTIONS.get(term.kind, term.kind)
        previous, joiner = self._last[0] if self._last else None, self._joiner
        is_object = bool(self._verbs) and not self._verbs_have_object
        is_alike = previous is not None and _OPTIONS.get(previous.kind, previous.kind) == option
        is_or = joiner is not None and joiner.role is Role.OR
        if term.kind in ("gpu", "wave") and is_object and self._has_more_to_come(place):
            self.atoms.append(Atom(Filter(option, values), term.kind, word.text, place))
            return  # "write, on gfx900, SCC"

        negation = self._negation
        if negation is None and previous and previous.negation and not is_object:
            negation = self._carried_negation(previous, word, option, is_alike)
        atom = Atom(Filter(option, values, bool(negation) != is_inverse), term.kind, word.text, place, negation)
        made = self._as_object(atom, is_object, is_alike)
        if is_or and not negation and not any(each.negation for each in made):
            made = self._merge(made)
        else:
            if is_or and not (previous and previous.negation):
                raise _cannot_honour_or()
            self._refuse_union(previous, made[0], joiner)
            self.atoms += made
        self._last, self._is_adjacent, self._verbs_have_object = made, True, True
        self._negation = self._joiner = None
        after = self._neighbour(place, 1)[1]
        if not (term.kind == "name" and after and after.role is Role.OR):
            self._pattern = None if term.kind not in ("gpu", "wave") else self._pattern

    def _has_more_to_come(self, place: int) -> bool:
        after = self._neighbour(place, 1, (*_QUIET, Role.AND))[1]
        needs_object = self._verbs[-1].word.meaning in _REGISTER_VERBS
        return needs_object and not self._negation and after is not None and after.role is Role.TERM

    def _carried_negation(self, previous: Atom, word: Word, option: str, is_alike: bool) -> Word | None:
        """Whether the negation of the last term covers this one too."""
        negation, joiner = previous.negation, self._joiner
        if joiner and joiner.role is Role.OR:
            return None if negation and negation.role is Role.NON else negation
        if negation is None or negation.role is Role.NON or not self._is_adjacent or (joiner and joiner.lower == "but"):
            return None
        if joiner is None:
            is_one_phrase = self.words[previous.place + 1] is word and "gpu" not in (option, previous.kind)
            is_predicative = previous.place > 1 and previous.kind in ("flag", "encoding")  # "are not scalar loads"
            if is_one_phrase and (negation.role is Role.EXCEPT or is_predicative):
                raise IsadbError(f'cannot leave out "{previous.text} {word.text}": a negation covers one property')
            return None
        if negation.role is Role.EXCEPT and (is_alike or option != "gpu"):
            return negation
        if is_alike and option != "flag":
            return negation
        if is_alike and joiner.meaning != ",":
            raise IsadbError(f'"{negation.text}" may or may not cover "{word.text}"; use "neither ... nor" or "non-"')
        return None

    def _as_object(self, atom: Atom, is_object: bool, is_alike: bool) -> list[Atom]:
        """The atom under each verb that governs it."""
        verbs = [verb for verb in self._verbs if verb.word.meaning != "has"]
        continues = (
            is_alike
            and self._joiner is not None
            and (self._is_adjacent or bool(self._negation) or self._joiner.role is Role.OR)
        )
        if atom.kind == "register" and verbs and (is_object or continues):
            after = self._neighbour(atom.place, 1, (Role.ARTICLE, Role.IMPLICIT))[1]
            if is_object or not (after and after.lower in ("is", "are", "being")):
                if is_object:
                    return [
                        self._with_verb(atom, verb, atom.filter.is_negated != bool(verb.negation)) for verb in verbs
                    ]
                return [self._with_verb(atom, verb, atom.filter.is_negated) for verb in verbs]
        if not is_object or not verbs:
            return [atom]
        if atom.filter.values == _MEMORY_FLAGS["touches"]:
            return [
                atom._replace(
                    filter=Filter(
                        "flag",
                        _MEMORY_FLAGS.get(verb.word.meaning, atom.filter.values),
                        atom.filter.is_negated ^ bool(verb.negation) ^ (verb.word.meaning in _NEGATIVE_VERBS),
                    ),
                    negation=atom.negation or verb.negation,
                )
                for verb in verbs
            ]
        self.unplaced += [verb.word for verb in verbs if verb.word.meaning in _REGISTER_VERBS]
        if negation := verbs[-1].negation:
            atom = atom._replace(filter=atom.filter._replace(is_negated=not atom.filter.is_negated), negation=negation)
        return [atom]

    def _merge(self, made: list[Atom]) -> list[Atom]:
        """Joins "A or B" into one filter, and "A, B or C" too."""
        atom = made[0]
        if len(made) > 1 or len(self._last) != 1:
            raise _cannot_honour_or()
        previous = self._last[0]
        if previous.filter.option != atom.filter.option or previous.filter.is_negated or atom.filter.is_negated:
            raise _cannot_honour_or()
        values = tuple(dict.fromkeys(previous.filter.values + atom.filter.values))
        merged = previous._replace(filter=previous.filter._replace(values=values), place=atom.place)
        self._replace(previous, merged)
        return [merged]

    def _refuse_union(self, previous: Atom | None, atom: Atom, joiner: Word | None) -> None:
        """In "loads and stores", "and" asks for two lists, where two filters would give what both have."""
        if not previous or not joiner or previous.filter.is_negated or atom.filter.is_negated:
            return
        if {previous.kind, atom.kind} != {"flag"} or not self._is_adjacent or joiner.lower == "but":
            return
        before, after = self._neighbour(previous.place, -1, ())[1], self._neighbour(atom.place, 1, ())[1]
        if before and (before.role in (Role.BOTH, Role.CLAUSE, Role.NOUN) or before.lower in ("may", "can")):
            return
        texts = previous.text.lower(), atom.text.lower()
        is_attribute = (
            after and after.role is Role.NOUN and not any(text.endswith(_ADJECTIVE_ENDINGS) for text in texts)
        )
        if is_attribute or all(text.endswith("s") for text in texts):
            raise IsadbError(
                f'"{previous.text} and {atom.text}" can be read two ways; '
                f'write "{previous.text} or {atom.text}", or "both {previous.text} and {atom.text}"'
            )

    def _replace(self, old: Atom, new: Atom) -> None:
        self.atoms[self.atoms.index(old)] = new
        self._last = [new]

    def _finish(self) -> None:
        if self._verbs and not self._verbs_have_object:
            last = self._verbs[-1]
            if last.negation and self._last and self._last[0].kind != "gpu" and self._last[0].kind != "instruction":
                atom = self._last[0]  # "where VSrc_b32 is not used"
                self._replace(atom, atom._replace(filter=atom.filter._replace(is_negated=not atom.filter.is_negated)))
            else:
                self._negation = self._negation or last.negation
            is_flag_set = last.word.lower == "set" and self._last and self._last[0].kind == "flag"
            if last.word.meaning == "requires" and all(atom.kind in ("gpu", "wave") for atom in self.atoms):
                self.unplaced.append(last.word)
            self.unplaced += [v.word for v in self._verbs if v.word.meaning in _REGISTER_VERBS and not is_flag_set]
        self._drop_negation()
        if self._joiner and self._joiner.role is Role.OR:
            raise _cannot_honour_or()
        if self._pattern and self._pattern.meaning != "{}":
            self.unplaced.append(self._pattern)
        kinds = {atom.kind for atom in self.atoms}
        gpus = sum(atom.kind == "gpu" for atom in self.atoms)
        for place, word in enumerate(self.words):
            is_loose_kind = word.role is Role.KIND and place not in self._placed and not self._is_harmless(place, kinds)
            is_aspect = word.role is Role.DESCRIBE and not (
                "opcode" in kinds and word.lower.startswith(("mean", "stand"))
            )
            is_relation = word.role in (Role.BASELINE, Role.VERSUS, Role.SHARED, Role.IN_NAME) and gpus != 2
            if is_loose_kind or is_aspect or is_relation or (word.role is Role.IMPLICIT and "register" not in kinds):
                self.unplaced.append(word)

    def _is_harmless(self, place: int, kinds: set[str]) -> bool:
        """Whether a word such as "opcodes" asks for nothing that a query's rows do not give."""
        word = self.words[place]
        if word.meaning == "gpu":
            return not self._is_question_word(place)
        if place and self.words[place - 1].lower in ("by", "each"):
            return word.meaning in kinds
        before = self._neighbour(place, -1)[1]
        if before and (before.role is Role.VERB or before.role in _NEGATIONS):
            return word.meaning in kinds or (word.meaning == "predicate" and "feature" in kinds)
        if word.meaning == "encoding":
            return bool(kinds & {"encoding", "opcode", "name", "prefix"})
        return word.meaning in ("opcode", "syntax")


def _cannot_honour_or() -> IsadbError:
    return IsadbError('cannot read this "or"; it joins things of one kind, as in "VOP1 or VOP2". Ask two questions')
