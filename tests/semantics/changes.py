"""Finds what changes when code moves to another GPU, by running an instruction on both.

As a script it prints each change that neither a trap nor a replacement's note tells of.
"""

import math
import random
import re
import sys
import warnings
from collections import defaultdict
from itertools import permutations

from host_floats import SMALLEST_NORMAL, WIDTHS, nearest
from modelled import at_address_zero

from isa_db import EncodeError, IsadbWarning, open_database
from isa_db.isa.presence import Presence
from isa_db.isa.renames import compare_repertoires, repertoire_of
from isa_db.isa.replacements import is_exactly_replaced, replacement_of
from isa_db.isa.traps import meaning_changes

GPUS = ("gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250")
# Each kind of value that is tried, with the words that tell of a change which such values show.
KINDS = {
    "plain": ".",
    "equal": "equal",
    "other half": "half",
    "inexact": "round|last bit",
    "denormal": "[Dd]enormal",
    "nan": "NaN",
}
_PLACES = ("memory", "lds")
_RETURNING = (" glc", " sc0", " th:TH_ATOMIC_RETURN")
_OF_ONE_LANE = """SELECT mnemonic, formula, types FROM formulas WHERE source = 'llvm-22' AND gpu = ?
    AND (types GLOB '*dst*' OR types GLOB '*scc*' OR types GLOB '*exec*' OR formula GLOB '*atomic(*')"""
_BEYOND_ONE_LANE = re.compile(r"_lane\(|matmul|load\(|store\(|register|clock|\bpc\b|barrier")
_LIKE_LESS_THAN = re.compile("v_cmps?x?_(?!lt_|class_|f_|t_|tru_)")  # one rule covers these with it
_HALVES = """SELECT mnemonic, effect FROM access_rules
    WHERE source = 'llvm-22' AND gpu = ?1 AND effect = 'keeps_half'
    UNION SELECT mnemonic, convention FROM formula_conventions
    WHERE source = 'llvm-22' AND gpu = ?1 AND convention = 'zeroes_high_half'"""
_DATA = re.compile(r"src\d|[vs]?data\d?|[vs]dst")
_REGISTER = re.compile(r"\b[vsa](?:\d+\b|\[\d+:\d+\])")


class Gpu:
    """In the mode that spells most lines as the older GPUs do."""

    def __init__(self, database, name):
        self.database, self.name = database, name
        features = {"-real-true16": "gfx1[12]..", "+wavefrontsize64": "gfx1(0..|1..|20.)"}
        self.mattr = ",".join(feature for feature, names in features.items() if re.fullmatch(names, name)) or None
        self.codec = database.codec(name, self.mattr)
        self.catalog, self.configuration = self.codec.machine.catalog, self.codec.machine.configuration
        self.usual = database.codec(name).machine.configuration  # which has VOPD
        self.repertoire = repertoire_of(self.catalog, Presence(self.catalog, name))
        replaced = database.sql("SELECT mnemonic FROM replacements WHERE source = 'llvm-22' AND gpu = ?", [name])
        found = {mnemonic: replacement_of(self.catalog, mnemonic, self.configuration) for (mnemonic,) in replaced}
        self.replacements = {mnemonic: each for mnemonic, each in found.items() if each}
        self.returning = _RETURNING[2 if name.startswith("gfx12") else name in ("gfx942", "gfx950")]
        halves = defaultdict(frozenset)
        for mnemonic, effect in database.sql(_HALVES, [name]):
            halves[mnemonic] |= {effect}
        self.meanings = {
            mnemonic: (*_apart_from_the_address(formula, types), halves[mnemonic])
            for mnemonic, formula, types in database.sql(_OF_ONE_LANE, [name])
            if not _BEYOND_ONE_LANE.search(formula) and not _LIKE_LESS_THAN.match(mnemonic)
        }

    def evaluate(self, line, given):
        return self.database.evaluate(line, self.name, given, mattr=self.mattr)

    def run(self, lines, given):
        """The words and places that the lines leave."""
        written = {}
        for line in lines:
            registers = {part: bits for part, bits in written.items() if "[" not in part}
            for each in self.evaluate(line, given | registers).written:
                written |= words_of(each.text, each.bits)
        return written


def _apart_from_the_address(formula, types):
    if found := re.search(r"lambda old: .*?(?=, where|\)$|\), )", formula):
        return found[0], re.search(r"address, (\w+)", formula)[1]
    return formula, types


def words_of(text, bits):
    if found := re.fullmatch(r"([vsa])\[(\d+):(\d+)\]", text):
        numbers = range(int(found[2]), int(found[3]) + 1)
        return {f"{found[1]}{number}": (bits >> (32 * index)) % 2**32 for index, number in enumerate(numbers)}
    return {f"{text}_lo": bits % 2**32} if text in ("vcc", "exec") else {text: bits}


def draw(generator, type_name, kind, small):
    """Bits for an operand that would hold `small`, if it were of the plain kind."""
    count, _, name = type_name.rpartition("x")
    width = 1 if name == "bit" else WIDTHS.get(name) or int(name[1:])
    small = -small if kind == "negated" else small
    bits = nearest(name, small) if name in WIDTHS else small % 2**width
    if name in SMALLEST_NORMAL:
        odd = {
            "inexact": bits + generator.getrandbits(width // 2),
            "denormal": nearest(name, SMALLEST_NORMAL[name] / 2),
            "zero": 0,
            "nan": nearest(name, math.inf) + 1,
        }
        bits = odd.get(kind, bits)
    return sum(bits << (index * width) for index in range(int(count or 1)))


def kinds_of_operands(kind, count):
    """What each operand is in each round: a NaN or a denormal goes to each in turn."""
    if kind == "plain":
        return [[kind] * count, ["negated"] * count]
    if kind not in ("nan", "denormal"):
        return [[kind] * count] * (6 if kind == "inexact" else 1)
    rests = ["plain"] if kind == "nan" else ["zero", "plain"]
    rounds = [[kind if index == odd else rest for index in range(count)] for rest in rests for odd in range(count)]
    return rounds + [[kind, "plain", *["zero"] * count][:count], [kind] * count] * (kind == "denormal")


def kinds_that_differ(old, line, new, lines, fixed):
    """A register that only the new lines write is a spare one, and does not count."""
    zeros = {"vcc_lo": 0, "vcc_hi": 0, "scc": 0, "exec_lo": 1, "exec_hi": 0, "m0": 0xFFFF0000, "lane": 0}
    for text, bits in (dict.fromkeys(_REGISTER.findall(" ".join([line, *lines])), 0) | fixed).items():
        zeros |= words_of(text, bits) if text[0] in "vsam" else {}
    generator, sample = random.Random(line), old.evaluate(line, zeros)
    data = [each for each in sample.read if each.name in _PLACES or _DATA.fullmatch(each.name.rstrip("XY"))]
    halves = [each.text for each in sample.written if re.fullmatch(r"[a-z]+16", each.type)]

    def differs(kind, kinds):
        given = zeros | dict.fromkeys(halves, 0x12340000 * (kind == "other half"))
        for each, own_kind, small in zip(
            data, kinds, [3] * 6 if kind == "equal" else [3, -2, 6, 4, 1, 2], strict=False
        ):
            bits = draw(generator, each.type, own_kind, small)
            if each.name in _PLACES:
                given[f"{each.name}[0]"] = bits.to_bytes(each.width // 8, "little")
            elif _REGISTER.fullmatch(each.text):
                given |= words_of(each.text, bits | (given[each.text] if each.text in halves else 0))
        before, after = old.run([line], given), new.run(lines, given)
        pairs = ((bits, after.get(part, given.get(part))) for part, bits in before.items())
        return any(one != other and not (_is_nan(one) and _is_nan(other)) for one, other in pairs)

    has_floats = any("f" in each.type for each in data)
    tried = list(KINDS) if has_floats else list(KINDS)[:3]
    found = {kind for kind in tried if any(differs(kind, each) for each in kinds_of_operands(kind, len(data)))}
    return {"plain"} if "plain" in found else found


def _is_nan(word):
    """No manual says which of several NaNs an f32 sum keeps."""
    return word is not None and 0x7F800000 < word % 2**31 <= word < 2**32


class Sweep:
    def __init__(self):
        self.results = {}  # by the two meanings, each of which is run once
        self.untold = defaultdict(list)

    def compare(self, old, new):
        renamed = compare_repertoires(old.repertoire, new.repertoire).renamed
        for mnemonic in old.meanings:
            if mnemonic in new.replacements:
                self._replaced(old, mnemonic, new, new.replacements[mnemonic])
            else:
                self._renamed(old, mnemonic, new, renamed.get(mnemonic, mnemonic))

    def _replaced(self, old, mnemonic, new, replacement):
        meanings = [new.meanings.get(line.split()[0]) for line in replacement.lines]
        if meanings and all(meanings):
            key = old.meanings[mnemonic], replacement.lines, *meanings
            kinds = self._run(key, lambda: (old, replacement.example, new, replacement.lines, {}))
            # An exact one is made without a word, and some notes say outright that nothing changes.
            is_silent = is_exactly_replaced(new.catalog, mnemonic, new.configuration) or "the same" in replacement.note
            self._note(kinds, "" if is_silent else replacement.note, old, mnemonic, new, "; ".join(replacement.lines))

    def _renamed(self, old, mnemonic, new, name):
        def case():
            line, _, fixed = at_address_zero(old.codec, mnemonic)
            operands = re.sub("|".join(_RETURNING), new.returning, line[line.index(" ") :])
            new.codec.encode(name + operands)
            return old, line, new, [name + operands], fixed

        if new.meanings.get(name, old.meanings[mnemonic]) != old.meanings[mnemonic]:
            kinds = self._run(frozenset((old.meanings[mnemonic], new.meanings[name])), case)
            told = meaning_changes(old.catalog, mnemonic, old.usual, new.usual, name) if kinds else ()
            self._note(
                kinds, " ".join(trap.text for each in told for trap in each[1:] if trap), old, mnemonic, new, name
            )

    def _run(self, key, case):
        if key not in self.results:
            try:
                self.results[key] = kinds_that_differ(*case())
            except EncodeError:  # the operands differ, and the assembler tells of that
                return set()
        return self.results[key]

    def _note(self, kinds, told, old, mnemonic, new, instead):
        for kind in kinds:
            if not re.search(KINDS[kind], told):
                self.untold[mnemonic, instead, kind].append((old.name, new.name))


def sweep(database, pairs):
    gpus, found = {name: Gpu(database, name) for name in {name for pair in pairs for name in pair}}, Sweep()
    with warnings.catch_warnings(action="ignore", category=IsadbWarning):
        for old, new in pairs:
            found.compare(gpus[old], gpus[new])
    return found


if __name__ == "__main__":
    with open_database() as opened:
        done = sweep(opened, list(permutations(GPUS, 2)))
    for change, pairs in sorted(done.untold.items()):
        print(*change, "from", *sorted({old for old, _ in pairs}), "to", *sorted({new for _, new in pairs}))
    print(f"{len(done.results)} pairs of meanings were run, and {sum(map(bool, done.results.values()))} differ")
    sys.exit(bool(done.untold))
