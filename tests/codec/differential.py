"""Compares the codec with llvm-mc. The long mode: python -m tests.codec.differential [ROUNDS [SEED]]"""

import sys
from collections import Counter
from multiprocessing import Pool
from random import Random
from typing import NamedTuple

from tests.codec import generate, llvm_mc


class Difference(NamedTuple):
    kind: str
    config: tuple
    given: str
    theirs: object
    ours: object


def _hex(data):
    return data and data.hex(" ")


def compare(config, rounds=1, seed=0, every=1):
    """How many cases of each kind were judged, and those on which the two differ."""
    codec, random = generate.open_codec(config), Random(f"{config}{seed}")
    names = generate.record_names(codec)[random.randrange(every) :: every] * rounds
    valid = [generate.random_instruction(codec, name, random) for name in names]
    instructions = [codec.decode(data) for data in valid + [generate.flip_bits(codec, data, random) for data in valid]]
    counts, differences = Counter(), []

    def judge(kind, given, theirs, ours):
        counts[kind] += 1
        if theirs != ours:
            differences.append(Difference(kind, config, given, theirs, ours))

    if codec.generation not in ("GFX6", "GFX7"):  # LLVM cannot decode those
        texts = llvm_mc.disassemble(config, [each.data for each in instructions])
        pairs = [(each, text) for each, text in zip(instructions, texts, strict=True) if text and "/*" not in text]
        for (each, text), again in zip(pairs, llvm_mc.assemble(config, [text for _, text in pairs]), strict=True):
            if again == each.data:
                ours = each.error or each.warning or " ".join(each.text.split())
                judge("decode", _hex(each.data), text, ours)
                judge("encode", text, _hex(again), _hex(generate.encode_or_none(codec, text)))

    # What isadb calls clean must assemble in LLVM too, and a changed line must fare the same in both.
    clean = [each for each in instructions if not each.error and not each.warning]
    mutated = [generate.mutate_line(each.text, random) for each in clean]
    answers = llvm_mc.assemble(config, [each.text for each in clean] + mutated)
    for each, theirs in zip(clean, answers, strict=False):
        judge("clean", each.text, _hex(theirs), _hex(each.data))
    for line, theirs in zip(mutated, answers[len(clean) :], strict=True):
        judge("mutated", line, _hex(theirs), _hex(generate.encode_or_none(codec, line)))
    return counts, differences


def main(rounds=4, seed=1):
    generate.open_codec(generate.FAMILIES[0])  # builds the database once
    with Pool() as pool:
        results = pool.starmap(compare, [(config, rounds, seed) for config in generate.FAMILIES], 1)
    counts = sum((each for each, _ in results), Counter())
    differences = [difference for _, each in results for difference in each]
    for kind, config, given, theirs, ours in differences:
        print(f"{kind} {' '.join(config)}: {given}\n  llvm-mc {theirs}\n  isadb   {ours}")
    wrong = Counter(difference.kind for difference in differences)
    for kind, count in counts.items():
        print(f"{kind}: {100 * (1 - wrong[kind] / count):.3f}% agree ({wrong[kind]} of {count} differ)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
