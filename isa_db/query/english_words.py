"""A question's words: those of the grammar, and those to be looked up in the database."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from isa_db.errors import IsadbError

LONGEST_QUESTION = 500
_LONGEST_PHRASE = 6  # words


class Role(Enum):
    TERM = auto()  # not a word of the grammar
    GPU = auto()
    FILLER = auto()  # says nothing
    ARTICLE = auto()  # says nothing, and does not part its neighbours
    CLAUSE = auto()  # begins a clause
    NOUN = auto()  # "instructions"
    NOT = auto()
    NON = auto()  # negates the next word alone
    EXCEPT = auto()  # negates a whole list
    AND = auto()
    OR = auto()
    BOTH = auto()
    VERB = auto()  # with what it means: reads, writes, keeps, uses, has, requires, touches
    NAMED = auto()  # with the pattern of a glob
    IN_NAME = auto()
    SHARED = auto()  # by two GPUs
    KIND = auto()  # says what a term is, or asks for that of an instruction: "flag", "opcode"
    IT = auto()
    IMPLICIT = auto()
    COUNT = auto()
    BY_MNEMONIC = auto()
    WAVE = auto()
    DESCRIBE = auto()
    CHANGE = auto()  # asks for a comparison; with which part: added, removed, changed, or any
    BASELINE = auto()  # the GPU that follows is the one compared with
    VERSUS = auto()


class Word(NamedTuple):
    text: str  # as typed
    role: Role
    meaning: str = ""

    @property
    def lower(self) -> str:
        return self.text.lower()


_GRAMMAR: dict[tuple[Role, str], str] = {
    (Role.ARTICLE, ""): "a, an, the, also, any, its, their, llvm, llvm's, amd, amd's",
    (Role.FILLER, ""): """all, as, at, be, been, being, belong, belongs, by, can, could, did, do, does, each, else,
        ever, every, exist, exists, existing, available, find, for, get, give, got, i, in, into, is, are, was, were,
        list, me, my, may, might, of, on, out, please, print, display, enumerate, search, look up, lookup, show, tell,
        there, to, under, want, we, you, will, would, run, runs, running, work, works, valid, legal, present, marked,
        tagged, flagged, considered, classified, classed, isa, kind, kinds, family, known, at all, total, in total,
        altogether, across, among, within, via, through, thanks, hey, possibly, potentially, able, i'd like, i need,
        i want, see, know, looking, i'm, am, come, comes, found, targeting, supported, implemented, provided, offered,
        allowed, when, here, still, actually, equal to, equals, tables, table, database, go, goes, if, whether, get me,
        about, correspond, corresponds, map, maps, decode, decodes, live, lives, fall, falls, part of, defined as,
        defined on, defined in, defined for, capable, candidate, candidates, eligible, assemble, assembles, compile,
        compiles, quick question, writing an emulator, writing a compiler, writing a kernel, writing an assembler,
        writing a disassembler, for my emulator, for my compiler, dump, grab, pull up, bring up, identify, locate,
        look for, filter, select all, sit, sits, appear, appears, appearing, occur, occurs, show up, shows up, turn up,
        reside, resides, assigned, listed, labelled, labeled, declared, described as, treated as, full, complete,
        entire, whole, some, now, currently, today, really, anyone, anybody, hi, hello, thank you, kindly, ok, okay, so,
        let me, us, our, your, wondering, curious, should, must, usable, inside, overview, summary, set of, accessible,
        exposed, recognised, recognized, understood, execute, executes, executed, upon, perform, performs, performing,
        cause, causes, belonging, corresponding, residing, falling, any idea, along with their, together with their,
        act as, acts as, count as, counts as, qualify as, qualifies as, happen to, wonder, trying, try, figure out,
        work out""",
    (Role.CLAUSE, ""): "which, what, that, who, where, whose, while, these, this",
    (Role.NOUN, ""): """instruction, instructions, instr, instrs, inst, insts, insn, insns, op, ops, operation,
        operations, record, records, everything, anything, something, things, stuff, one, ones, those, them, they,
        instruction set, instruction list, variant, variants, form, forms, version, versions, entries,
        machine instructions, opcode table, flavors, flavours""",
    (Role.NOT, ""): "not, no, never, neither, cannot, no longer",
    (Role.NON, ""): "non",
    (Role.EXCEPT, ""): """except, except for, excluding, exclude, without, other than, apart from, aside from, besides,
        minus, ignoring, sans, lacking, lack, lacks, missing, absent, unavailable, unsupported, all but, everything but,
        anything but, w/o, missing from, absent from, skip, skipping, omit, omitting, leave out, leaving out,
        filter out, not counting, not including, free of, unless""",
    (Role.AND, ""): "and, but, plus, yet, as well as, &, &&, +, ;, though, although, whereas",
    (Role.OR, ""): "or, nor, and/or, |, ||",
    (Role.BOTH, ""): "both, either",
    (Role.VERB, "reads"): """read, reads, reading, reader, readers, consume, consumes, consuming, consumed, consumer,
        consumers, read from, reads from, reading from, look at, looks at, as input, as an input, as an implicit input,
        implicit input, test, tests, testing, tested, check, checks, checking, checked, inspect, inspects, observe,
        observes, sensitive to, affected by, controlled by, masked by, respect, respects, honor, honors, honour,
        honours, obey, obeys""",
    (Role.VERB, "writes"): """write, writes, writing, written, writer, writers, clobber, clobbers, clobbering,
        clobbered, clobberers, modify, modifies, modifying, modified, define, defines, defining, defined, def, defs,
        definition, definitions, set, sets, setting, update, updates, updating, updated, overwrite, overwrites,
        overwriting, overwritten, alter, alters, altering, altered, affect, affects, affecting, affected, produce,
        produces, producing, produced, producers, trash, trashes, destroy, destroys, mutate, mutates, kill, kills,
        change, changes, changing, changed, as output, as an output, as an implicit output, implicit output, stomp,
        stomps, stomp on, stomps on, smash, smashes, corrupt, corrupts, invalidate, invalidates, trashed, trashing,
        destroyed, killed, mutated, mutating, redefine, redefines, outputs, mess with, messes with""",
    (Role.VERB, "keeps"): "preserve, preserves, preserving, preserved, untouched, unchanged, unmodified, intact, alone",
    (Role.VERB, "ignores"): "ignore, ignores, ignored, independent of",
    (Role.VERB, "touches"): """touch, touches, touching, touched, access, accesses, accessing, accessed, involve,
        involves""",
    (Role.VERB, "uses"): """use, uses, using, used, user, users, take, takes, taking, taken, accept, accepts, accepting,
        accepted, allow, allows, allowing, admit, admits, expect, expects, make use of, makes use of, usage, usages,
        reference, references, referencing, referenced, refer to, refers to, utilize, utilizes, utilise, utilises,
        permit, permits, permitting, expecting, operate on, operates on, operating on, whose operands include,
        operands include""",
    (Role.VERB, "has"): """have, has, having, had, with, support, supports, supporting, implement, implements, provide,
        provides, offer, offers, carry, carries, include, includes, leave, leaves, leaving, keep, keeps, featuring,
        expose, exposes""",
    (Role.VERB, "requires"): """require, requires, requiring, required, need, needs, needing, needed, depend, depends,
        depending, dependent on, dependency, rely, relies, relying, gated, guarded by, predicated on, predicated by,
        behind, enabled, enable, enables, conditional on, unlocked, unlock, unlocks, guarded, guards, gates, hinge on,
        hinges on""",
    (Role.NAMED, "{}"): """named, called, name, names, mnemonic, matching, match, matches, like, spelt, spelled, glob,
        pattern, equivalent, you call, they call, equivalent of, known as, alias, aliases, counterpart, new name""",
    (Role.NAMED, "{}*"): """starting with, start with, starts with, beginning with, begin with, begins with, prefix,
        prefixed, prefixed with""",
    (Role.NAMED, "*{}"): "ending with, end with, ends with, ending in, end in, ends in, suffix, suffixed with",
    (Role.NAMED, "*{}*"): "containing, contain, contains, mention, mentions, mentioning, grep, grep for",
    (Role.KIND, "flag"): """flag, flags, flag set, target flag, target flags, tsflag, tsflags, mcid flag, property, bit,
        bit set""",
    (Role.IN_NAME, ""): """in the name, in its name, in their name, in their names, in the mnemonic, in their mnemonic,
        in them""",
    (Role.SHARED, ""): "common, shared, share, shares, in common",
    (Role.KIND, "encoding"): "encoding, encodings, format, formats, encoded, encode, encodes, extension",
    (Role.KIND, "class"): """operand, operands, class, classes, operand class, operand classes, operand type,
        operand types, register class, register classes, regclass, assembler class, match class, argument, arguments,
        modifier, modifiers, type, register operand, register operands""",
    (Role.KIND, "source"): "source, sources, source operand, source operands, input, inputs, src",
    (Role.KIND, "register"): "register, registers, reg, regs",
    (Role.KIND, "predicate"): "predicate, predicates, subtargetpredicate, assemblerpredicate, subtarget predicate",
    (Role.KIND, "feature"): "feature, features, subtarget feature, subtarget features, target feature, feature flag",
    (Role.KIND, "opcode"): "opcode, opcodes, op code, opcode number, opc, hardware opcode, opcode value",
    (Role.KIND, "gpu"): """gpu, gpus, chip, chips, card, cards, processor, processors, hardware, device, devices,
        architecture, architectures, arch, archs, generation, generations, subtarget, subtargets, series, targets""",
    (Role.KIND, "syntax"): "syntax, assembly syntax, signature",
    (Role.DESCRIBE, ""): """describe, description, explain, tell me about, mean, means, meaning, details, detail, info,
        information, documentation, docs, latency, cycles, layout, bit layout, bits, fields, bitfields, size, bytes,
        how long, how big, how, example, stand for, stands for, look like, looks like, why, replace, replaced, replaces,
        replacement, happened, become, became, help, manual, reference for, man page, machine code, binary encoding,
        bit pattern, offset range, range, ranges, limits, pass, how wide, width, length, semantics, specs""",
    (Role.IT, ""): "it",
    (Role.IMPLICIT, ""): "implicit, implicitly, as a side effect",
    (Role.COUNT, ""): "how many, how many different, count, number of, # of, tally",
    (Role.BY_MNEMONIC, ""): """mnemonics, by mnemonic, per mnemonic, grouped by mnemonic, group by mnemonic,
        distinct mnemonics, unique mnemonics, different mnemonics, distinct, unique instructions""",
    (Role.CHANGE, "added"): """new, added, adds, introduce, introduced, introduces, gain, gained, gains, additions,
        bring, brings, brought, extra""",
    (Role.CHANGE, "removed"): """drop, dropped, drops, remove, removed, removes, lose, lost, loses, gone, went away,
        removals, deleted, delete, disappeared, get rid of, got rid of""",
    (Role.CHANGE, "changed"): "renamed, rename, renames",
    (Role.CHANGE, "any"): """diff, differ, differs, different, difference, differences, delta, contrast, distinguish,
        distinguishes, separates""",
    (Role.BASELINE, ""): "from, since, than, over, after, beyond, on top of",
    (Role.VERSUS, ""): """vs, versus, compared to, compared with, compared against, relative to, against,
        in comparison to, in comparison with, between, ->, →, going, moving, porting, upgrading, migrating,
        switching""",
}
PHRASES = {
    " ".join(phrase.split()): (role, meaning)
    for (role, meaning), phrases in _GRAMMAR.items()
    for phrase in phrases.split(",")
}
PHRASES[","] = Role.AND, ","
for _size in ("32", "64"):
    for _form in ("wave{}", "wave {}", "w{}", "wavefront {}", "wave size {}", "wavefront size {}", "wavesize {}"):
        PHRASES[_form.format(_size)] = PHRASES[f"{_form.format(_size)} mode"] = Role.WAVE, _size

_CONTRACTIONS = [
    (r"\b(?:can'?t|won'?t)\b", "can not"),
    (r"\b(do|does|did|is|are|was|were|has|have|could|would|need)n'?t\b", r"\1 not"),
    (r"'re\b", " are"),
    (r"\b(what|that|who|which|there|where|how)'?s\b", r"\1 is"),
    (r"(?<=\w)'s\b", ""),
    (r"\bnon-?(?=[a-z]{2})(?!e\b)", "non "),
    (r"(?<![\w\[!])!(?=\w)", "non "),
]
_ASSIGNMENTS = [  # as TableGen has them
    (r"\b((?:is|has|may)\w+) *==? *(?:1|true)\b", r"\1"),
    (r"\b((?:is|has|may)\w+) *==? *(?:0|false)\b", r"non \1"),
    (r"\b(uses|defs) *= *\[([\w, ]+)\]", r"\1 \2"),
]
_MAY_CONTRACT = r"['!]|nt\b|non|(?:at|ho|ow|re|ch)s\b"  # spares most questions the compiling of those
# A word runs to the next space or punctuation; brackets, as in v[0:1] and v_[fi]*, keep what they hold.
_WORD = re.compile(r"->|[,;]|(?:\[[^\]\s]*\]|[^\s,;()\"`=](?<!-(?=>)))+")


def split_words(question: str) -> list[str]:
    if len(question) > LONGEST_QUESTION:
        raise IsadbError(f"a question may have at most {LONGEST_QUESTION} characters")
    if not "".join(question.removeprefix("\ufeff").split()).isprintable():
        raise IsadbError(f"the question has a character that cannot be printed: {question!a}")
    text = question.translate(str.maketrans("\u2018\u2019\u201c\u201d\u2011\u2013\u2014\ufeff", "''\"\"-   "))
    for pattern, replacement in _CONTRACTIONS if re.search(_MAY_CONTRACT, text.lower()) else ():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    if "=" in text:
        for pattern, replacement in _ASSIGNMENTS:
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    words = (word.rstrip("?!.:'").lstrip("'$") for word in _WORD.findall(text))
    return [word for word in words if word not in ("", "-", "--")]


def segment(words: list[str], gpu: Callable[[str], bool], term: Callable[[str], bool]) -> list[Word]:
    """Takes the longest phrase at each place. `gpu` and `term` say whether the database knows a phrase."""
    found = []
    words = list(words)
    while words:
        for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            if word := _phrase(" ".join(words[:length]), gpu, term):
                found.append(word)
                del words[:length]
                break
        else:
            text = words.pop(0)
            parts = re.sub(r"(?<=\w)/(?=\w)", " or ", re.sub(r"(?<=\w)-(?=\w)", " ", text)).split()
            if len(parts) > 1 and not re.search(r"[*?\[]|^\d\w*-\d", text) and text[0] not in "+-":
                words[:0] = parts  # EXEC-writing, VOP1/VOP2
            else:
                found.append(Word(text, Role.TERM))
    return _with_plain_lists(_with_name_parts(_without_ambiguity(found)))


def _without_ambiguity(words: list[Word]) -> list[Word]:
    """Some words ask for a comparison only beside GPUs: "compare", "add", "change"."""
    gpus = sum(word.role is Role.GPU for word in words)
    has_opcode = any(word.meaning == "opcode" for word in words)
    settled = []
    for place, word in enumerate(words):
        is_property = any(after.role is Role.NOUN or after.meaning == "flag" for after in words[place + 1 : place + 2])
        if word.lower in ("compare", "comparing", "comparison") and gpus > 1 and not (is_property and place):
            word = Word(word.text, Role.CHANGE, "any")
        elif word.lower == "call" and place and words[place - 1].role is Role.GPU and words[0].lower == "what":
            word = Word(word.text, Role.NAMED, "{}") if words[1].lower in ("do", "does", "did") else word
        elif word.text == "add" and gpus and not is_property:
            word = Word(word.text, Role.CHANGE, "added")
        elif word.role is Role.VERB and word.lower[:5] == "chang" and all(w.role is not Role.TERM for w in words):
            word = Word(word.text, Role.CHANGE, "changed")
        elif word.lower in ("under", "to") and any(after.text[0].isdigit() for after in words[place + 1 : place + 2]):
            word = Word(word.text, Role.BASELINE) if has_opcode else word  # a range
        elif word.lower == "carry" and not any(after.role is Role.TERM for after in words[place + 1 : place + 3]):
            word = Word(word.text, Role.TERM)  # the noun
        elif word.role is Role.SHARED and gpus > 1:
            word = Word(word.text, Role.FILLER, "shared")
        elif word.lower == "from" and gpus < 2 and not has_opcode:
            word = Word(word.text, Role.FILLER)
        settled.append(word)
    return settled


def _with_name_parts(words: list[Word]) -> list[Word]:
    """Any word can be part of a name: "containing write", "with read in the name"."""
    words = list(words)
    for place, word in enumerate(words):
        if word.role is Role.IN_NAME and place:
            words[place - 1 : place + 1] = Word(word.text, Role.NAMED, "*{}*"), Word(words[place - 1].text, Role.TERM)
        elif word.role is Role.NAMED and word.meaning != "{}" and place + 1 < len(words):
            words[place + 1] = Word(words[place + 1].text, Role.TERM)
    return words


def _with_plain_lists(words: list[Word]) -> list[Word]:
    """Makes "A or B or C" of "A, B, or C"."""
    plain: list[Word] = []  # from the last word to the first
    for word in reversed(words):
        if word.meaning == "," and plain and plain[-1].role in (Role.AND, Role.OR):
            continue
        is_item = word.role in (Role.TERM, Role.GPU) and len(plain) > 3 and plain[-1].meaning == ","
        if is_item and plain[-2].role is word.role and plain[-3].role is Role.OR:
            plain[-1] = plain[-3]
        plain.append(word)
    return plain[::-1]


def _phrase(text: str, gpu: Callable[[str], bool], term: Callable[[str], bool]) -> Word | None:
    if text.lower() in PHRASES:
        return Word(text, *PHRASES[text.lower()])
    if gpu(text):
        return Word(text, Role.GPU)
    return Word(text, Role.TERM) if (" " in text or "-" in text or "/" in text) and term(text) else None
