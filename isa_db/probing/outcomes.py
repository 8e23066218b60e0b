"""From a kernel's code to the instructions that its one call gave."""

import re
from collections import Counter
from typing import NamedTuple

from isa_db.codec.codec import Codec
from isa_db.isa.kinds import kinds_of
from isa_db.isa.memo import Memo
from isa_db.objects.elf import read_section_headers
from isa_db.probing.calls import setting
from isa_db.probing.harness import END_MARK

_EXECUTABLE = 4
# Any call may need these around it, to place its operands or to keep clear of a hazard.
_SCAFFOLDING = frozenset({"move", "wait", "nop", "schedule"})
# In a sequence, these prepare the operands of the instruction that matters, or finish its result.
_GLUE = _SCAFFOLDING | {
    "add",
    "subtract",
    "logic",
    "shift",
    "select",
    "compare",
    "bit_field",
    "convert",
    "branch",
    "state",
}
_WORD_BYTES = 4
_LEAST_PADDING = 8  # words


class Step(NamedTuple):
    text: str  # the mnemonic, with its extension after a slash: v_mov_b32/DPP16
    kinds: frozenset[str]


_INVALID = Step("", frozenset())
Outcome = tuple[Step, ...]
"""Each distinct instruction, in order."""


class CodeReader:
    def __init__(self, codec: Codec, empty_kernel: bytes) -> None:
        self._codec = codec
        self._steps = Memo(self._step)
        self._prologue = Counter(self._all_steps(empty_kernel))

    def outcome(self, object_file: bytes, result_type: str | None) -> Outcome | None:
        """None where llc wrote an instruction that the GPU lacks, as it does for images on gfx942."""
        every = self._all_steps(object_file)
        if _INVALID in every:
            return None
        if result_type and re.search(r"\bi1\b", result_type):
            selects = [place for place, step in enumerate(every) if "select" in step.kinds]
            every = [step for place, step in enumerate(every) if place not in selects[-1:]]
        steps = list(Counter(every) - self._prologue)
        own = [
            step for step in steps if "/" in step.text or "cross_lane" in step.kinds or not step.kinds & _SCAFFOLDING
        ]
        # A call that has no result and gives only scaffolding, as that of s_nop does, is there for that.
        return tuple(own if own or result_type else steps)

    def _all_steps(self, object_file: bytes) -> list[Step]:
        (text,) = (each for each in read_section_headers(memoryview(object_file)) if each.flags & _EXECUTABLE)
        code = object_file[text.offset : text.offset + text.size]
        if code.endswith((last := code[-_WORD_BYTES:]) * _LEAST_PADDING):
            while code.endswith(last):
                code = code[:-_WORD_BYTES]
        code = code.replace(END_MARK.to_bytes(_WORD_BYTES, "little"), b"")
        return [
            self._steps[None if each.error else each.mnemonic, each.extension] for each in self._codec.decode_all(code)
        ]

    def _step(self, key: tuple[str | None, str | None]) -> Step:
        (mnemonic, extension), machine = key, self._codec.machine
        if not mnemonic:
            return _INVALID
        text = f"{mnemonic}/{extension}" if extension and extension.startswith("DPP") else mnemonic
        return Step(text, frozenset(kinds_of(machine.catalog, mnemonic, machine.configuration) or ()))


def simplest(variants: dict[str, Outcome]) -> dict[str, Outcome]:
    """Of one call's outcomes, those that add something. One that only makes its operands uniform first does not."""
    kept: dict[str, Outcome] = {}
    for condition, outcome in variants.items():
        others = [set(each) for each in variants.values() if each]
        if outcome not in kept.values() and (
            not others or (outcome and not any(each < set(outcome) for each in others))
        ):
            kept[condition] = outcome
    return kept


def main_steps(name: str, outcome: Outcome) -> Outcome:
    """Those that the call is there for: the only one, those nearest to it in name, or the one that is no glue."""
    if setting(name, "main") == "none":
        return ()
    words = [word for word in re.split(r"[._]", name.partition("amdgcn")[2]) if len(word) > 2]
    likeness = {step: sum(word[: max(len(word) - 1, 3)] in step.text for word in words) for step in outcome}
    if len(outcome) < 2 or any(likeness.values()):
        return tuple(step for step in outcome if likeness[step] == max(likeness.values()))
    main = tuple(step for step in outcome if not step.kinds & _GLUE)
    return main if len(main) == 1 else ()
