"""Compares the codec with LLVM. The long mode: python tests/codec/differential.py [ROUNDS [SEED [RELEASE]]]"""

import sys
from collections import Counter
from multiprocessing import Pool
from random import Random

import generate
import llvm_mc
from known_differences import Difference, kind_of

from isa_db import EncodeError


def _hex(data):
    return data and data.hex(" ")


def try_encoding(codec, line):
    """The bytes as hex or None, and the cause of a refusal."""
    try:
        return _hex(codec.encode(line)), ""
    except EncodeError as error:
        return None, error.message


def cases(config, names, seed=0):
    """Random instructions of these records, as `Difference`s whose two sides should be equal."""
    codec, random = generate.open_codec(config), Random(f"{config}{seed}")
    valid = [data for name in names if (data := generate.random_instruction(codec, name, random))]
    instructions = [codec.decode(data) for data in valid + [generate.flip_bits(codec, data, random) for data in valid]]

    if codec.generation not in ("GFX6", "GFX7"):  # LLVM cannot decode those
        texts = llvm_mc.disassemble(config, [each.data for each in instructions])
        pairs = [(each, text) for each, text in zip(instructions, texts, strict=True) if text and "/*" not in text]
        for (each, text), again in zip(pairs, llvm_mc.assemble(config, [text for _, text in pairs]), strict=True):
            if again == each.data:
                fault = each.error or each.warning
                yield Difference(
                    "decode", config, text, text, None if fault else " ".join(each.text.split()), fault or ""
                )
                yield Difference("encode", config, text, _hex(again), *try_encoding(codec, text))

    # What isadb calls clean must assemble in LLVM too, and a changed line must fare the same in both.
    clean = [each for each in instructions if not (each.error or each.warning or each.unused_bits)]
    mutated = [generate.mutate_line(each.text, random) for each in clean]
    answers = llvm_mc.assemble(config, [each.text for each in clean] + mutated)
    for each, theirs in zip(clean, answers, strict=False):
        yield Difference("clean", config, each.text, _hex(theirs), _hex(each.data), "")
    for line, theirs in zip(mutated, answers[len(clean) :], strict=True):
        yield Difference("mutated", config, line, _hex(theirs), *try_encoding(codec, line))


def compare(config, names, seed=0):
    """The count of cases of each check, and those that differ."""
    every = list(cases(config, names, seed))
    return Counter(each.check for each in every), [each for each in every if each.theirs != each.ours]


def compare_all(names_by_config, seed=0):
    with Pool(2) as pool:
        results = pool.starmap(compare, [(config, names, seed) for config, names in names_by_config.items()], 1)
    return sum((each for each, _ in results), Counter()), [difference for _, each in results for difference in each]


def main(rounds=2, seed=1, release=22):
    families = generate.FAMILIES if release == 22 else generate.NEWER_FAMILIES
    names = {config: generate.record_names(generate.open_codec(config)) * rounds for config in families}
    counts, differences = compare_all(names, seed)
    unknown = [each for each in differences if not kind_of(each)]
    for check, config, line, theirs, ours, cause in unknown:
        print(f"{check} {' '.join(config)}: {line}\n  llvm-mc {theirs}\n  isadb   {ours or cause}")
    for name, count in Counter(map(kind_of, differences)).most_common():
        print(f"{count:6} {name or 'OF NO KNOWN KIND'}")
    wrong = Counter(difference.check for difference in differences)
    for check, count in counts.items():
        print(f"{check}: {100 * (1 - wrong[check] / count):.3f}% agree ({wrong[check]} of {count} differ)")
    sys.exit(bool(unknown))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
