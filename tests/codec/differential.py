"""Compares the codec with llvm-mc. The long mode: python tests/codec/differential.py [ROUNDS [SEED]]"""

import sys
from collections import Counter
from multiprocessing import Pool
from random import Random
from typing import NamedTuple

import generate
import llvm_mc


class Difference(NamedTuple):
    kind: str
    config: tuple
    given: str
    theirs: object
    ours: object


def _hex(data):
    return data and data.hex(" ")


def compare(config, names, seed=0):
    """For random instructions of these records: the count of cases of each kind, and those that differ."""
    codec, random = generate.open_codec(config), Random(f"{config}{seed}")
    valid = [data for name in names if (data := generate.random_instruction(codec, name, random))]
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


def compare_all(names_by_config, seed=0):
    with Pool(2) as pool:
        results = pool.starmap(compare, [(config, names, seed) for config, names in names_by_config.items()], 1)
    return sum((each for each, _ in results), Counter()), [difference for _, each in results for difference in each]


def main(rounds=2, seed=1):
    names = {config: generate.record_names(generate.open_codec(config)) * rounds for config in generate.FAMILIES}
    counts, differences = compare_all(names, seed)
    for kind, config, given, theirs, ours in differences:
        print(f"{kind} {' '.join(config)}: {given}\n  llvm-mc {theirs}\n  isadb   {ours}")
    wrong = Counter(difference.kind for difference in differences)
    for kind, count in counts.items():
        print(f"{kind}: {100 * (1 - wrong[kind] / count):.3f}% agree ({wrong[kind]} of {count} differ)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
