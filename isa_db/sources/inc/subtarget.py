"""The features and processors of GenSubtargetInfo.inc."""

import re
from contextlib import suppress

from isa_db.sources.definitions import Feature, Mode, Processor
from isa_db.sources.inc.document import Document, pattern
from isa_db.sources.inc.facts import Facts
from isa_db.sources.inc.formulas import holds, parse_formula, respell

_TABLES = pattern(r"(?:FeatureKV|SubTypeKV)\[\] = \{")
_ENUM = pattern(r"enum \{((?: \w++ = \d++ ,)*+) NumSubtargetFeatures = \d++ \} ;")
_MASK = r"\{ \{ \{((?: 0x[0-9a-fA-F]{1,16}ULL ,?){1,32}+) \} \} \}"
_WORD = pattern(r"0x([0-9a-fA-F]++)")
_FEATURE = pattern(rf'\{{ "([^"\s]++)" , "((?:[^"\\\n]|\\.){{0,2000}}+)" , \w++::(\w++) , {_MASK} \}}')
_PROCESSOR = pattern(rf'\{{ "([^"\s]++)" , {_MASK} ,(?: {_MASK} ,)? &(\w++) \}}')
_HW_MODE = re.compile(r"^[ \t]*+if (\(.*\)) Modes \|= \(1 << (\d{1,2})\);", re.MULTILINE)
_CLASS_MODES = pattern(r"case HwMode_RegInfo: Modes &= (\d{1,10});")
_WAVE_FEATURES = {"wavefrontsize32": 32, "wavefrontsize64": 64}


def read(document: Document, facts: Facts) -> None:
    document.expect_rows(_TABLES)
    bits = {}
    if enum := _ENUM.search(document.text):
        bits = dict(document.enum_entries(enum.span(1)))
        document.take(enum.span())
    rows = list(_FEATURE.finditer(document.text))
    rows_by_bit = {bits[row[3]]: row for row in rows if row[3] in bits}
    implied = {bit: _bits(row[4]) for bit, row in rows_by_bit.items()}
    # A whole file has no row for a feature that -mattr cannot name. An excerpt may have left any row out.
    unnamed = set(bits.values()) - set(rows_by_bit) if document.is_whole else set()

    def spell(features: set[int]) -> tuple[str, ...] | None:
        named = features - unnamed
        return tuple(sorted({rows_by_bit[bit][1] for bit in named})) if named <= rows_by_bit.keys() else None

    for row in rows:
        implies = spell(_bits(row[4]))
        if implies is None:
            document.refuse(row.span(), "what it implies cannot be told without the file's enum and other features")
        else:
            description = re.sub(r"\\(.)", r"\1", row[2])
            document.keep(facts.features, row[3], Feature(row[1], description, implies), row.span())
            document.take(row.span(), "feature")
    for row in _PROCESSOR.finditer(document.text):
        # The second mask holds the features for tuning, which LLVM turns on as well.
        features = spell(_closure(_bits(row[2]) | _bits(row[3] or ""), implied))
        document.keep(facts.processors, row[1], Processor(row[1], features, sched_model=row[4]), row.span())
        document.take(row.span(), "processor")
    if document.is_whole:
        _read_hw_modes(document, facts)


def list_modes(facts: Facts) -> list[Mode]:
    spellings = facts.feature_spellings()
    conditions = {hw_mode: respell(formula, spellings) for hw_mode, formula in sorted(facts.hw_modes.items())}
    modes = []
    for processor in facts.processors.values():
        features = set(processor.features or ())
        waves = [wave for feature, wave in _WAVE_FEATURES.items() if feature in features]
        hw_mode = next((hw_mode for hw_mode, formula in conditions.items() if formula and holds(formula, features)), 0)
        modes.append(Mode(processor.name, waves[0] if len(waves) == 1 else None, hw_mode=hw_mode))
    return modes


def _bits(mask: str) -> set[int]:
    words = [int(word, 16) for word in _WORD.findall(mask)]
    return {
        64 * index + bit for index, word in enumerate(words) for bit in range(word.bit_length()) if (word >> bit) & 1
    }


def _closure(features: set[int], implied: dict[int, set[int]]) -> set[int]:
    pending = list(features)
    while pending:
        new = implied.get(pending.pop(), set()) - features
        features |= new
        pending += new
    return features


def _read_hw_modes(document: Document, facts: Facts) -> None:
    """The modes that choose among the variants of a register class."""
    mask = _CLASS_MODES.search(document.text)
    if not mask:
        return
    for condition, bit in _HW_MODE.findall(document.text):
        if (int(mask[1]) >> int(bit)) & 1:
            # Each condition comes a second time as C++ on the subtarget, and before LLVM 22 only so.
            with suppress(ValueError):
                facts.hw_modes.setdefault(int(bit) + 1, parse_formula(condition))
