"""The page of a PTX instruction or spelling, from what ptxas takes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.presence import Presence
from isa_db.isa.ptx_requirements import PtxRequirement
from isa_db.isa.ptx_spellings import PtxInstruction, Spellings, WrittenPtx, requirement_of, targets_of
from isa_db.sources.ptx.patterns import Group, Pattern

_LISTED_CHOICES = 24


class PtxForm(NamedTuple):
    syntax: str  # {.a|.b} may be left out, and .(a|b) is a choice
    operands: tuple[str, ...]
    needs: PtxRequirement
    gpus: list[str]
    demanding: dict[PtxRequirement, list[str]]  # the suffixes that need more than the form does


class PtxPage(NamedTuple):
    name: str
    gpu: str | None
    is_whole: bool  # Otherwise it stands for every spelling with those suffixes.
    instructions: list[PtxInstruction]
    forms: list[PtxForm]
    needs: PtxRequirement
    gpus: list[str]

    def as_json(self, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The records that print it, each needing no less than the spelling does. Without one, an object of its own."""
        forms = [
            {"syntax": form.syntax, "operands": list(form.operands), "gpus": form.gpus}
            | {"min_sm": form.needs.min_sm, "min_ptx": form.needs.min_ptx}
            for form in self.forms
        ]
        ptx = {
            "spelling": self.name,
            "is_whole": self.is_whole,
            "instructions": [each.name for each in self.instructions],
            "has_llvm_record": any(each.has_llvm_record for each in self.instructions),
            "forms": forms,
        }
        return [self._narrowed(record) | {"ptx": ptx} for record in records or [self._without_record()]]

    def _without_record(self) -> dict[str, Any]:
        return {
            "name": None,
            "mnemonic": self.name,
            "summary": " ".join(each.summary for each in self.instructions),
            "syntax": self.forms[0].syntax,
            "operands": [{"name": name} for name in self.forms[0].operands],
            **dict.fromkeys(["gpus", "min_sm", "min_ptx", "encoding"]),
        }

    def _narrowed(self, record: dict[str, Any]) -> dict[str, Any]:
        if record["gpus"] is None and not (self.is_whole or record["name"] is None):
            return record
        return record | {
            "gpus": [gpu for gpu in record["gpus"] or self.gpus if gpu in self.gpus],
            "min_sm": max(record["min_sm"] or 0, self.needs.min_sm),
            "min_ptx": max(record["min_ptx"] or "0", self.needs.min_ptx, key=float),
        }


def ptx_page(catalog: Catalog, written: WrittenPtx, gpu: Presence | None = None) -> PtxPage:
    """Raises, with the cause, where ptxas would refuse it on that GPU."""
    if not written.spellings:
        raise IsadbError(written.why_unknown())
    needs, here = requirement_of(catalog, written.spellings), written.spellings
    if gpu:
        processors = set(gpu.choice.processors)
        if not (here := [each for each in here if processors.intersection(each.targets)]):
            name = gpu.name if gpu.name.lower() in processors else f"{gpu.name} ({', '.join(gpu.choice.processors)})"
            raise IsadbError(f"{written.text} is not on {name}: it needs {needs.text}")
        if written.lacks_suffixes:
            raise IsadbError(_lacks_suffixes(written, here))
    by_form = defaultdict(list)
    for each in here:
        by_form[each.form, each.opcode].append(each)
    forms = [_form(catalog, spellings) for spellings in by_form.values()]
    chosen = ", ".join(gpu.choice.processors) if gpu else None
    gpus = targets_of(catalog, written.spellings)
    return PtxPage(written.text, chosen, written.is_whole, written.instructions, forms, needs, gpus)


def ptx_caveats(written: WrittenPtx) -> Iterator[str]:
    if written.lacks_suffixes:
        yield _lacks_suffixes(written, written.spellings)
    elif not written.is_whole and len({each.targets for each in written.spellings}) > 1:
        yield f"{written.text} stands for every spelling that has it, and some of those need a newer target"
    elif written.has_unknown_operands:
        yield "ptxas was not asked about this number of operands, so whether it takes them is unknown"
    elif written.is_statement and written.spellings[0].operands:
        yield "operands are counted, but their types and special registers are not checked"


def _lacks_suffixes(written: WrittenPtx, spellings: Sequence[Spellings]) -> str:
    example = min((each.shortest for each in spellings), key=len)
    return f"ptxas does not take {written.text} as it stands; it takes {example}"


def _form(catalog: Catalog, spellings: list[Spellings]) -> PtxForm:
    needs = requirement_of(catalog, spellings)
    places = zip(*(each.pattern for each in spellings), strict=True)
    pattern: Pattern = tuple(tuple(dict.fromkeys(sum(groups, ()))) for groups in places)
    having = defaultdict(list)
    for each in spellings:
        for choice in filter(None, sum(each.pattern, ())):
            having[choice].append(each)
    demanding = defaultdict(list)
    for choice, some in having.items():
        if (own := requirement_of(catalog, some)) != needs:
            demanding[own].append(f".{choice}")
    operands = _every_operand(spellings)
    texts = [name if all(name in each.operands for each in spellings) else f"{{{name}}}" for name in operands]
    syntax = f"{spellings[0].opcode}{''.join(map(_group_text, pattern))} {', '.join(texts)}".strip() + ";"
    in_order = dict(sorted(demanding.items(), key=lambda item: (item[0].min_sm, float(item[0].min_ptx))))
    return PtxForm(syntax, operands, needs, targets_of(catalog, spellings), in_order)


def _every_operand(spellings: list[Spellings]) -> tuple[str, ...]:
    names: list[str] = []
    for operands in sorted({each.operands for each in spellings}, key=lambda each: (-len(each), each)):
        for before, name in zip((None, *operands), operands, strict=False):
            if name not in names:
                names.insert(names.index(before) + 1 if before else 0, name)
    return tuple(names)


def _group_text(group: Group) -> str:
    choices = sorted(filter(None, group), key=lambda choice: re.sub(r"\d+", lambda number: number[0].zfill(4), choice))
    if len(choices) > _LISTED_CHOICES:  # Such are the shapes of wgmma.
        choices = [*choices[:2], "...", choices[-1]]
    if "" in group:
        return "{" + "|".join(f".{each}" for each in choices) + "}" if choices else ""
    return f".{choices[0]}" if len(choices) == 1 else f".({'|'.join(choices)})"
