"""A question in English, as the command that means the same. No word is ignored unless the grammar calls it filler."""

import shlex
from itertools import combinations
from sqlite3 import Connection
from typing import Literal, NamedTuple

from isa_db.errors import IsadbError
from isa_db.query.english_clauses import Atom, Clauses
from isa_db.query.english_terms import Terms
from isa_db.query.english_words import Role, Word, segment, split_words
from isa_db.query.filters import Filter, Filters
from isa_db.store.database import DEFAULT_SOURCE, DEFAULT_TARGET, TableSet, open_tables

_TARGET_NAMES = {"ptx": "nvptx", "nvidia": "nvptx", "cuda": "nvptx", "amdgcn": "amdgpu"}
_LISTS = {
    **{kind: f"{kind}s" for kind in ("gpu", "flag", "predicate", "feature", "register", "encoding", "source")},
    "class": "operands",
}
_SHOWN_KINDS = ("class", "predicate", "feature", "register", "gpu")
_SETTINGS = ("gpu", "wave", "mattr")
_EXCLUSIVE = ("encoding", "opcode", "name")  # nothing has two of one of these, so "and" between them means "or"
_EVERY = ("all", "every", "each")
_MEMORY_FLAGS = {"MayLoad", "MayStore", "IsAtomicRet", "IsAtomicNoRet", "FPAtomic"}
_CAVEATS = {
    "barrier": "LLVM's flag Barrier means that control never falls through; for s_barrier, ask for *barrier*",
    "add": "LLVM's flag Add marks only some integer additions; for every addition, ask for *add*",
}


class Reading(NamedTuple):
    table_set: TableSet
    command: Literal["query", "show", "diff", "list"]
    subjects: tuple[str, ...] = ()  # the arguments of show, diff or list
    filters: Filters = Filters()
    is_count: bool = False
    by_mnemonic: bool = False
    notes: tuple[str, ...] = ()

    def command_line(self) -> str:
        """As a shell takes it, but without --db."""
        words = ["isadb", self.command, *self.subjects]
        words += ["--source", self.table_set.source] if self.table_set.source != DEFAULT_SOURCE else []
        words += ["--target", self.table_set.target] if self.table_set.target != DEFAULT_TARGET else []
        words += self.filters.arguments()
        return shlex.join(words + ["--by", "mnemonic"] * self.by_mnemonic + ["--count"] * self.is_count)


def read_question(
    connection: Connection,
    question: str,
    source: str | None = None,
    target: str | None = None,
    given: Filters = Filters(),  # noqa: B008 (immutable)
    wants_rows: bool = False,
) -> Reading:
    """`given` are the filters beside the question. With `wants_rows`, a question that a query can answer is one."""
    texts, table_set = _choose_tables(connection, split_words(question), source, target)
    terms = Terms(table_set)
    words = segment(texts, terms.is_gpu, terms.is_phrase)
    if not words and table_set.target == DEFAULT_TARGET:
        raise IsadbError('the question is empty; try "which GFX10 instructions use VSrcB32"')
    return _Question(table_set, terms, Clauses(words, terms), given, wants_rows).reading()


def _choose_tables(
    connection: Connection, texts: list[str], source: str | None, target: str | None
) -> tuple[list[str], TableSet]:
    """Takes the names of a source and a target out of the question."""
    known = connection.execute("SELECT lower(source), lower(target) FROM table_set").fetchall()
    chosen = {"source": source, "target": target}
    # A source of the user's may have any name, even "new"; only a flag chooses it.
    names = {"source": {DEFAULT_SOURCE, "excerpts"}, "target": {row[1] for row in known}}
    rest = []
    was_name = False
    for text in texts:
        name = _TARGET_NAMES.get(text.lower(), text.lower())
        if what := next((what for what in names if name in names[what]), None):
            if (chosen[what] or name).lower() != name:
                raise IsadbError(f'"{text}" contradicts the {what} {chosen[what]}')
            chosen[what] = name
        elif not (was_name and name in ("target", "backend", "source")):
            rest.append(text)
        was_name = what is not None
    return rest, open_tables(connection, chosen["source"], chosen["target"])


def _are_of_one_sort(values: list[str]) -> bool:
    """False where formats and extensions mix, since a record can have one of each."""
    return len({value.upper().startswith(("SDWA", "DPP", "NSA")) for value in values}) == 1


class _Question:
    def __init__(self, table_set: TableSet, terms: Terms, clauses: Clauses, given: Filters, wants_rows: bool) -> None:
        self._table_set = table_set
        self._terms = terms
        self._words = clauses.words
        self._unplaced = clauses.unplaced
        self._given = given
        self._atoms = self._without_repeated_gpus(clauses.atoms)
        self._gpus = [atom for atom in self._atoms if atom.kind == "gpu"]
        self._subjects = [atom for atom in self._atoms if atom.kind not in _SETTINGS]
        self._roles = {word.role for word in self._words}
        self._has_filters = given._replace(gpu=(), wave=None, mattr=None) != Filters()
        self._wants_rows = wants_rows or self._has_filters

    def reading(self) -> Reading:
        return self._show() or self._comparison() or self._list() or self._query(self._atoms)

    def _without_repeated_gpus(self, atoms: list[Atom]) -> list[Atom]:
        """Takes "MI300X (gfx942)" or "RDNA3 gfx1100" as one GPU."""
        kept: list[Atom] = []
        for atom in atoms:
            last = kept[-1] if kept else None
            if last and last.kind == atom.kind == "gpu" and last.place + 1 == atom.place and not last.filter.is_negated:
                first, second = (self._terms.gpu(each.filter.values[-1])[1] for each in (last, atom))
                if first >= second or first < second:
                    kept[-1] = atom if first >= second else last
                    continue
            kept.append(atom)
        return kept

    def _show(self) -> Reading | None:
        subjects = self._subjects or self._gpus
        if len(subjects) != 1 or len(subjects[0].filter.values) > 1 or self._has_filters:
            return None
        subject = subjects[0]
        gpus = [atom for atom in self._gpus if atom is not subject]
        if subject.kind == "instruction":
            asks_for_rows = Role.NOUN in self._roles and Role.NAMED in self._roles and self._is_plural()
            asks_for_rows |= self._wants_rows or bool({Role.COUNT, Role.BY_MNEMONIC} & self._roles)
            asks_for_rows |= subject.filter.is_negated and Role.NOUN in self._roles  # not "does gfx1010 lack it"
            if asks_for_rows and not self._unplaced:
                return None
        elif subject.kind not in _SHOWN_KINDS or not self._asks_about(subject):
            return None
        if len(gpus) > 1:  # the page without a GPU covers them all, unless the question is for a name on one
            named = [place for place, word in enumerate(self._words) if word.role is Role.NAMED]
            gpus = [atom for atom in gpus if named and atom.place > named[-1]][-1:]
        names = [value for atom in gpus for value in atom.filter.values]
        filters = self._filters([atom for atom in self._atoms if atom.kind in ("wave", "mattr")])
        if len(names) == 1:
            filters = filters.adding(Filter("gpu", (names[0],)))
        if len(filters.gpu) > 1:
            raise IsadbError(f"the question names {names[0]}, and --gpu names {self._given.gpu[0]}; show takes one GPU")
        return Reading(self._table_set, "show", subject.filter.values, filters)

    def _is_plural(self) -> bool:
        return any(word.role is Role.NOUN and word.lower.endswith(("s", "ing")) for word in self._words)

    def _asks_about(self, subject: Atom) -> bool:
        """Whether the question is about a class, feature, register or GPU itself, and not about instructions."""
        if {Role.NOUN, Role.CHANGE, Role.BY_MNEMONIC} & self._roles or subject.filter.option in ("reads", "writes"):
            return False
        if subject.kind == "gpu":
            asked = {word.meaning for word in self._unplaced}
            if asked - {"", "feature", "gpu"} or Role.COUNT in self._roles:
                return False
        if any(word.role in (Role.DESCRIBE, Role.KIND) for word in self._unplaced):
            return not any(word.meaning in ("reads", "writes") for word in self._unplaced)
        if self._wants_rows or Role.COUNT in self._roles or subject.filter.is_negated:
            return False
        before = [word.lower for word in self._words[: subject.place] if word.role not in (Role.ARTICLE, Role.KIND)]
        after = self._words[subject.place + 1 :]
        if before[:1] in (["does"], ["is"]) and self._gpus and subject.kind in ("feature", "predicate"):
            return True
        if before == ["what", "does"] and subject.kind == "class":
            return True
        is_last = all(word.role in (Role.KIND, Role.GPU, Role.FILLER) for word in after)
        is_bare = not before and len(self._atoms) == 1 and subject.kind == "register"
        return is_last and (is_bare or before in (["what", "is"], ["show"]))

    def _comparison(self) -> Reading | None:
        changes = [word for word in self._words if word.role is Role.CHANGE]
        cues = changes + [word for word in self._words if word.role is Role.VERSUS and word.lower != "between"]
        gpus = self._gpus
        cues += [word for word in self._words if word.role is Role.BASELINE and len(gpus) == 2]
        is_pair = len(gpus) == 2 and all(len(atom.filter.values) == 1 for atom in gpus)
        is_narrowed = bool(self._subjects) or self._wants_rows or bool({Role.COUNT, Role.BY_MNEMONIC} & self._roles)
        if not cues:
            if not is_pair or is_narrowed or gpus[0].filter.is_negated == gpus[1].filter.is_negated:
                return None
            old, new = sorted(gpus, key=lambda atom: not atom.filter.is_negated)
        elif not is_pair:
            raise IsadbError(f'"{cues[0].text}" needs two GPUs to compare, as in "what is new in gfx950 vs gfx942"')
        else:
            old, new = self._old_and_new(bool(changes) and changes[0].meaning != "any")
        if not is_narrowed:
            self._refuse_unplaced([word for word in self._unplaced if word.lower != "how" and word.meaning != "gpu"])
            if self._given.gpu:
                raise IsadbError("the question compares two GPUs, so --gpu has no place")
            filters = self._filters([atom for atom in self._atoms if atom.kind != "gpu"])
            return Reading(self._table_set, "diff", old.filter.values + new.filter.values, filters)
        parts = {word.meaning for word in changes}
        if parts not in ({"added"}, {"removed"}):
            raise IsadbError(
                f'"{cues[0].text}" compares whole GPUs; with a filter, a count or rows, ask what was added or removed'
            )
        having, lacking = (new, old) if parts == {"added"} else (old, new)
        pair = [atom._replace(filter=atom.filter._replace(is_negated=atom is lacking)) for atom in (having, lacking)]
        return self._query(pair + [atom for atom in self._atoms if atom.kind != "gpu"])

    def _old_and_new(self, is_directed: bool) -> tuple[Atom, Atom]:
        first, second = self._gpus

        def marker(atom: Atom) -> Word | None:
            earlier = (word for word in reversed(self._words[: atom.place]) if word.role is not Role.ARTICLE)
            word = next(earlier, None)
            return next(earlier, None) if word and word.lower in ("on", "in") and atom is second else word

        before_first, before_second = marker(first), marker(second)
        if before_first and (before_first.role is Role.BASELINE or before_first.lower.startswith(("compared", "rel"))):
            return first, second
        if before_second and before_second.role is Role.BASELINE:
            return second, first
        if first.filter.is_negated != second.filter.is_negated:  # "what does A lack compared to B"
            return second, first
        is_versus = before_second and before_second.role is Role.VERSUS and before_second.lower not in ("->", "→")
        is_subject = before_first is None or before_first.lower in (
            "in",
            "on",
            "did",
            "does",
            "has",
            "with",
            "for",
            "by",
        )
        if is_versus and is_subject and (is_directed or (before_first and before_first.lower != "with")):
            return second, first
        if is_directed and before_second and before_second.lower == "to":  # "what did B add to A"
            return (second, first) if before_first and before_first.lower in ("did", "does") else (first, second)
        return first, second

    def _list(self) -> Reading | None:
        kinds = [word for word in self._words if word.role is Role.KIND]
        if self._atoms or self._wants_rows or len(kinds) != 1 or kinds[0].meaning not in _LISTS:
            return None
        if self._roles - {Role.KIND, Role.FILLER, Role.ARTICLE, Role.CLAUSE} or self._given != Filters():
            return None
        return Reading(self._table_set, "list", (_LISTS[kinds[0].meaning],))

    def _query(self, atoms: list[Atom]) -> Reading:
        self._refuse_unplaced(self._unplaced)
        for atom in atoms:
            if atom.filter.option == "register":
                raise IsadbError(f'cannot place "{atom.text}"; ask which instructions read it, or write it')
        joined = self._on_every_processor(self._joined(atoms))
        self._refuse_misleading(joined)
        filters = self._filters(self._as_memory_kinds(joined))
        notes = tuple(_CAVEATS[key] for atom in atoms if (key := atom.text.removesuffix("s")) in _CAVEATS)
        by_mnemonic = Role.BY_MNEMONIC in self._roles or sum(atom.kind == "gpu" for atom in joined) > 1
        return Reading(self._table_set, "query", (), filters, Role.COUNT in self._roles, by_mnemonic, notes)

    def _on_every_processor(self, atoms: list[Atom]) -> list[Atom]:
        """A family means any of its processors, but not in "on every RDNA3 GPU"."""
        spelt_out = []
        for atom in atoms:
            before = [word.lower for word in self._words[: atom.place] if word.role is not Role.ARTICLE][-2:]
            is_every = len(before) == 2 and before[0] in ("on", "in", "by", "to", "across") and before[1] in _EVERY
            is_of_instructions = any(word.role is Role.NOUN for word in self._words[atom.place + 1 : atom.place + 2])
            if atom.kind != "gpu" or not is_every or is_of_instructions:
                spelt_out.append(atom)
            elif atom.filter.is_negated or len(atom.filter.values) > 1:
                raise IsadbError(f'"{before[1]} {atom.text}" cannot be negated or joined by "or"')
            else:
                processors = sorted(self._terms.gpu(atom.filter.values[0])[1])
                spelt_out += (atom._replace(filter=Filter("gpu", (name,))) for name in processors)
        return spelt_out

    def _refuse_misleading(self, atoms: list[Atom]) -> None:
        """Some words make good filters one by one, which together answer another question."""
        is_shared = any(word.meaning == "shared" for word in self._words) or Role.CHANGE in self._roles
        if not is_shared and any(word.lower == "between" for word in self._words):
            raise IsadbError('cannot place "between"; there are no ranges. Ask what two GPUs share, or how they differ')
        for first, second in combinations((atom for atom in atoms if not atom.filter.is_negated), 2):
            if first.kind != second.kind:
                continue
            if first.kind == "name" and [word.lower for word in self._words[first.place + 1 : second.place]] == ["to"]:
                raise IsadbError(f'cannot read "{first.text} to {second.text}"; write a pattern such as *cvt_f16_f32*')
            values = [*first.filter.values, *second.filter.values]
            if first.kind in ("encoding", "opcode") and len(set(values)) == len(values) and _are_of_one_sort(values):
                raise IsadbError(f'no record is both "{first.text}" and "{second.text}"; for either, write "or"')

    def _joined(self, atoms: list[Atom]) -> list[Atom]:
        """Makes one filter of "VOP1 and VOP2"."""
        joined: list[Atom] = []
        for atom in reversed(atoms):
            later = joined[0] if joined else None
            if later and self._are_alternatives(atom, later):
                values = tuple(dict.fromkeys(atom.filter.values + later.filter.values))
                joined[0] = atom._replace(filter=atom.filter._replace(values=values))
            else:
                joined.insert(0, atom)
        return joined

    def _are_alternatives(self, atom: Atom, later: Atom) -> bool:
        if atom.filter.option != later.filter.option or atom.filter.is_negated or later.filter.is_negated:
            return False
        following = [word for word in self._words[atom.place + 1 :] if word.role is not Role.ARTICLE]
        if (
            len(following) < 2
            or following[0].role is not Role.AND
            or following[1].text != later.text
            or following[0].lower == "but"
        ):
            return False
        values = [*atom.filter.values, *later.filter.values]
        is_pattern = any(value.startswith("*") for value in values)
        is_both = Role.BOTH in self._roles
        return atom.filter.option in _EXCLUSIVE and _are_of_one_sort(values) and not is_pattern and not is_both

    def _as_memory_kinds(self, atoms: list[Atom]) -> list[Atom]:
        """A "scalar load" is a scalar memory instruction, and no SALU one."""
        if not any(_MEMORY_FLAGS & set(atom.filter.values) and not atom.filter.is_negated for atom in atoms):
            return atoms
        changed = []
        for atom in atoms:
            term = atom.text.lower() in ("scalar", "vector") and self._terms.find(f"{atom.text} memory", ["flag"])
            changed.append(atom._replace(filter=atom.filter._replace(values=(term.value,))) if term else atom)
        return changed

    def _filters(self, atoms: list[Atom]) -> Filters:
        filters = self._given
        for atom in atoms:
            (value, *others), option = atom.filter.values, atom.filter.option
            if option not in ("wave", "mattr"):
                filters = filters.adding(atom.filter)
            elif others or atom.filter.is_negated:
                raise IsadbError(f'"{atom.text}" chooses a mode, which cannot be negated or joined by "or"')
            elif option == "mattr":
                filters = filters._replace(mattr=",".join(filter(None, [filters.mattr, value])))
            elif filters.wave in (None, int(value)):
                filters = filters._replace(wave=int(value))
            else:
                raise IsadbError(f'"{atom.text}" contradicts wave{filters.wave}')
        return filters

    def _refuse_unplaced(self, words: list[Word]) -> None:
        if not words:
            return
        word = words[0]
        if word.meaning == "requires":
            cause = "it takes a predicate or a feature"
        elif word.role is Role.VERB:
            cause = "it takes a register that is used implicitly, such as EXEC, VCC, SCC or M0"
        elif word.role in (Role.NOT, Role.NON, Role.EXCEPT):
            cause = "it negates nothing here"
        elif word.meaning == "gpu":
            cause = 'ask it of one instruction or feature, as in "which GPUs have v_dot2_f32_f16"'
        elif word.role in (Role.BASELINE, Role.VERSUS, Role.SHARED):
            cause = "it needs two GPUs, and there are no ranges"
        elif word.role is Role.KIND:
            cause = "name one beside it, or ask it of one instruction"
        elif word.role is Role.IMPLICIT:
            cause = "name a register, such as EXEC, VCC, SCC or M0"
        else:
            cause = "ask it of one instruction"
        raise IsadbError(f'cannot place "{word.text}"; {cause}')
