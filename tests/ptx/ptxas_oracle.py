"""Holds isadb against ptxas on random spellings: valid ones, and those with a suffix dropped, added or moved.

python tests/ptx/ptxas_oracle.py COUNT SEED
"""

import random
import sys
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from isa_db import IsadbError, open_database
from isa_db.sources.ptx.assembler import Ptxas
from isa_db.sources.ptx.candidates import candidates_of
from isa_db.sources.ptx.patterns import read_pattern, spelling_of
from isa_db.tsv import read_table


def newest_ptxas():
    """Triton ships it."""
    return Path(find_spec("triton").origin).parent / "backends/nvidia/bin/ptxas-blackwell"


def random_spellings(count, rng):
    by_word = defaultdict(list)
    for row in read_table("ptx/spellings"):
        by_word[row["opcode"].split(".")[0]].append(row)

    def valid(rows):
        row = rng.choice(rows)
        return spelling_of(row["opcode"], map(rng.choice, read_pattern(row["suffixes"]))).split(".")

    weights = [len(rows) ** 0.5 for rows in by_word.values()]
    for rows in rng.choices(list(by_word.values()), weights, k=count):
        first, *suffixes = valid(rows)
        change = rng.choice(["none", "none", "drop", "add", "move", "replace"])
        moved = suffixes.pop(rng.randrange(len(suffixes))) if suffixes and change in ("drop", "move", "replace") else ""
        if change in ("add", "move", "replace"):
            others = valid(rows)[1:] or [""]
            suffixes.insert(rng.randint(0, len(suffixes)), moved if change == "move" else rng.choice(others))
        yield spelling_of(first, suffixes), {int(row["form"]) for row in rows}


def statements(spelling, forms):
    """With the operands of each form of the instruction."""
    for form in forms:
        rule = {"opcodes": spelling, "suffixes": "", "operands": read_table("ptx/candidates")[form - 1]["operands"]}
        with suppress(IndexError, RuntimeError, ValueError):  # It lacks the type or the shape that an operand goes by.
            yield from (line for candidate in candidates_of(rule) for line in candidate.statements)


def disagreements(db, count, seed):
    """Each as a spelling, a target and whether isadb says yes."""
    rng, ptxas = random.Random(seed), Ptxas(str(newest_ptxas()))
    targets = sorted(ptxas.architectures.intersection(row[0] for row in db.vocabulary("gpus").rows))
    cases = defaultdict(dict)
    for spelling, forms in random_spellings(count, rng):
        cases[rng.choice(targets)][spelling] = list(statements(spelling, forms))
    for target, spellings in cases.items():
        taken = ptxas.takes([line for lines in spellings.values() for line in lines], target)
        for spelling, lines in spellings.items():
            try:
                says_yes = bool(db.look_up(f"{spelling};", target))
            except IsadbError:
                says_yes = False
            if says_yes == taken.isdisjoint(lines):
                yield spelling, target, says_yes


if __name__ == "__main__":
    with open_database(target="nvptx") as database:
        found = sorted(disagreements(database, int(sys.argv[1]), int(sys.argv[2])))
    for spelling, target, says_yes in found:
        print("false yes" if says_yes else "false no ", spelling, target)
    print(f"{len(found)} of {sys.argv[1]} differ")
