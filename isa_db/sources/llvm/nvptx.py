"""Finds the PTX syntax of NVPTX's records, by watching what LLVM's printer makes of their operands."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from isa_db.errors import warn
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.parts import AssemblerClass, Slot
from isa_db.sources.records import Record, Tables


class _Choice(NamedTuple):
    """Text that an immediate operand selects. `witness` matches what one of the trial values prints."""

    name: str
    placeholder: str  # in braces where it may print nothing
    witness: str
    description: str


_CHOICES = (
    _Choice("rnd", "{.rnd}", r"\.rzi\b", "a rounding mode, such as .rn or .rzi"),
    _Choice("ftz", "{.ftz}", r"\.ftz\b", "flushes subnormal numbers to zero"),
    _Choice("sat", "{.sat}", r"\.sat\b", "clamps the result"),
    _Choice("relu", "{.relu}", r"\.relu\b", "clamps a negative result to zero"),
    _Choice("cmp", ".<cmp>", r"\.lt\b", "a comparison, such as .eq or .lt"),
    _Choice("type", "<type>", r"(?<=\.)[sf](?=\d+\s)", "the letter of a type, such as b, s or u"),
    _Choice("sem", "{.sem}", r"\.relaxed\b", "a memory ordering, such as .relaxed or .volatile"),
    _Choice("scope", "{.scope}", r"\.cluster\b", "a scope, such as .cta or .sys"),
    _Choice("space", "{.space}", r"\.global\b", "a state space, such as .global or .shared"),
    _Choice("mode", "{.mode}", r"\.b4e\b", "a way to pick bytes, such as .f4e or .rc8"),
    _Choice("op", ".<op>", r"\.max\b", "a reduction, such as .add or .max"),
    _Choice("cta_group", "{.cta_group}", r"\.cta_group::2", ".cta_group::1 or .cta_group::2"),
    _Choice("aligned", "{.aligned}", r"\.aligned\b", "printed from PTX 6.3 on"),
    _Choice("not", "{!}", r"(?<=@)!", "branches where the predicate is false"),
    _Choice("multimem", "{multimem.}", r"multimem\.(?=st\.async)", "stores to every GPU of a multicast address"),
    _Choice("results", "{(results), }", r"\(retval0\), ", "the results of a call"),
    _Choice("parameters", "{parameters}", r"param0, param1", "the parameters of a call"),
)
_UNKNOWN = _Choice("", "", "", "")
_VALUES = {
    "imm": "a constant or a symbol",
    "value": "an address, a label, a register or a constant: LLVM's table does not say which",
    "offset": "a constant added to an address; zero is left out",
}
_WIDTH = AssemblerClass("width", "suffix", "<width>", description="the bits of a type", is_llvm_name=False)

# A value past an operand's last choice is undefined behaviour in the printer, so the first trial that shows ends them.
_EVERY_FLAG = 0x72  # .rzi, .ftz, .sat and .relu in a conversion's mode; also a PTX version that prints .aligned
_TRIALS = (2, 1, _EVERY_FLAG)
_VIRTUAL_REGISTER = 3 << 28  # prints as %r and the number that is added to it
_MARK = 7_654_000  # plus its index, stands for an operand
_MARKED = re.compile(r"%r(7654\d{3})|(7654\d{3})|(0x74c[a-e][0-9a-f]{2})U?")
_PLACE = re.compile(r"<(\w+) (\d+)>")
_HINT = re.compile(r'\.pragma "used_bytes_mask \w+";')  # printed only before a load of which some bytes are unused
_PARTIAL_SUFFIX = r"\.[a-z](?=<width)|\.(?=<)"  # the fixed start of a suffix that an operand completes
_OPCODE = re.compile(r"(?:^|[;{]) ?(?:@(?:<[^>]*>)+ |<multimem \d+>)?([a-z][\w.:]*)(?=[ ;<])")
_HELPER = re.compile(r"mov\..*|cvt\.u\d+\.u\d+")  # what a block of several statements packs its operands with


def add_ptx_syntax(raw: RawTarget, tables: Tables) -> None:
    real = [record for record in tables.records if not record.is_pseudo]
    printed = _print(raw, [(record, {}) for record in real])
    plain = {record: text for record, text in zip(real, printed, strict=True) if text}
    values, choices = _try_immediates(raw, plain)
    texts = _print(raw, [(record, values[record]) for record in plain])
    readable = [(record, text) for record, text in zip(plain, texts, strict=True) if _is_known(text, choices[record])]
    described = {
        record.name: _describe(record, _mark_places(record, text, choices[record])) for record, text in readable
    }
    if unknown := [record.name for record in plain if record.name not in described]:
        warn(f"the syntax of {', '.join(unknown)} is unknown: an operand selects text that has no name")
    tables.records = [described.get(record.name, record) for record in tables.records]

    classes = [
        *(AssemblerClass(each.name, "register", register_class=each.name) for each in tables.register_classes),
        *(AssemblerClass(name, "value", description=text, is_llvm_name=False) for name, text in _VALUES.items()),
        *(
            AssemblerClass(each.name, "suffix", each.placeholder, description=each.description, is_llvm_name=False)
            for each in _CHOICES
        ),
        _WIDTH,
    ]
    used = {slot.assembler_class for record in tables.records for slot in record.syntax or ()}
    tables.assembler_classes = [each for each in classes if each.name in used]


def _print(raw: RawTarget, samples: list[tuple[Record, Mapping[int, int]]]) -> list[str]:
    """Each record on one line, with the given immediates and the others zero. Empty where the printer crashes."""

    def question(record: Record, values: Mapping[int, int]) -> str:
        words = (
            f"r{_VIRTUAL_REGISTER + _MARK + index}" if operand.register_class else f"i{values.get(index, 0)}"
            for index, operand in enumerate(record.operands or ())
        )
        return f"print {record.number} {' '.join(words)}"

    return [" ".join((text or "").split()) for text in raw.ask(question(*sample) for sample in samples)]


def _try_immediates(
    raw: RawTarget, plain: Mapping[Record, str]
) -> tuple[dict[Record, dict[int, int]], dict[Record, list[tuple[int, _Choice]]]]:
    """For each record, values that make all its immediates show, and the choices that they select."""
    values: dict[Record, dict[int, int]] = {record: {} for record in plain}
    choices: dict[Record, list[tuple[int, _Choice]]] = {record: [] for record in plain}
    for trial in _TRIALS:
        unseen = [
            (record, index, _EVERY_FLAG if record.name.startswith("CVT_") else trial)
            for record in plain
            for index, operand in enumerate(record.operands or ())
            if not operand.register_class and index not in values[record]
        ]
        texts = _print(raw, [(record, {index: value}) for record, index, value in unseen])
        for (record, index, value), text in zip(unseen, texts, strict=True):
            before = plain[record]
            if text in ("", before):
                continue
            shown = [each for each in _CHOICES if _count(each, text) > _count(each, before)]
            if not shown and re.sub(r"\+?\d+", "", text) != re.sub(r"\+?\d+", "", before):
                shown = [_UNKNOWN]
            values[record][index] = value if shown else _MARK + index
            choices[record] += [(index, each) for each in shown]
    return values, choices


def _count(choice: _Choice, text: str) -> int:
    return len(re.findall(choice.witness, text))


def _is_known(text: str, choices: list[tuple[int, _Choice]]) -> bool:
    return all(choice is not _UNKNOWN and _count(choice, text) == 1 for _, choice in choices)


def _mark_places(record: Record, text: str, choices: list[tuple[int, _Choice]]) -> str:
    """The text with `<class operand>` in place of all that an operand prints."""
    for index, choice in choices:
        text = re.sub(choice.witness, f"<{choice.name} {index}>", text)

    def place(found: re.Match[str]) -> str:
        index = int(found[found.lastindex or 0], 0) - _MARK
        operand, before = (record.operands or ())[index], found.string[: found.start()]
        if operand.register_class:
            name = operand.register_class
        elif re.search(r"(\.[a-z]|<type \d+>)$", before):
            name = _WIDTH.name
        elif before.endswith("+"):
            name = "offset"
        else:
            name = "imm" if operand.type == "OPERAND_IMMEDIATE" else "value"
        return f"<{name} {index}>"

    return _MARKED.sub(place, _HINT.sub("", text).strip())


def _describe(record: Record, text: str) -> Record:
    name = re.split(f"{_PARTIAL_SUFFIX}|[< ;]", text)[0]
    *parts, trailing = _PLACE.split(text.removeprefix(name))
    places = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    slots = [Slot(kind, int(index), prefix) for prefix, kind, index in places]
    if trailing:
        slots.append(Slot(None, None, trailing))
    opcodes = set(_OPCODE.findall(re.sub(_PARTIAL_SUFFIX, "", text)))
    main = {opcode for opcode in opcodes if not _HELPER.fullmatch(opcode)} or opcodes
    return record._replace(mnemonic=main.pop() if len(main) == 1 else None, printed_name=name, syntax=tuple(slots))
