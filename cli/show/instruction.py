"""The page of an instruction: what fits on one screen, or all of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from isa_db.reference.explanation import LEADING
from isa_db.reference.page import Page
from isa_db.reference.page.usage import DETAILED_FORMS, Property
from isa_db.reference.viewpoint import mode_text

from ..bits import draw_bits
from ..output import count
from ..text import PIPED_WIDTH, bold, glued, labelled_lines, page_width, paragraph_lines, print_lines, some

_MOST_LINES = 70
_LISTED_RECORDS = 2
_FEWEST_FORMS = 4
_FEWEST_STEPS = 12
# What a page gives up, in this order, until it fits.
_CUTS = ["bit codes", "modifiers", "bits", "hazards", "forms", "other meanings", "formula", "operands"]

_Rows = Iterator[tuple[str, str]]


def print_page(page: Page, target: str, source: str, is_gpu_given: bool, is_full: bool) -> None:
    layout = partial(_Layout, page, target, source, is_gpu_given, is_full)

    def fits(cuts: Sequence[str]) -> bool:
        return is_full or len(list(layout(cuts).lines(max(page_width(), PIPED_WIDTH)))) <= _MOST_LINES

    cuts = next((_CUTS[:number] for number in range(len(_CUTS)) if fits(_CUTS[:number])), _CUTS)
    for cut in reversed(cuts[:-1]):  # The last cut may have made room for an earlier one.
        if fits(fewer := [each for each in cuts if each != cut]):
            cuts = fewer
    print_lines(layout(cuts).lines(page_width()))


class _Layout:
    def __init__(
        self, page: Page, target: str, source: str, is_gpu_given: bool, is_full: bool, cuts: Sequence[str]
    ) -> None:
        self._page = page
        self._target = target
        self._source = source
        self._is_gpu_given = is_gpu_given
        self._is_full = is_full
        self._cuts = cuts
        self._is_numbered = len(page.usage.forms) > 1
        # Whoever names a record, or has a source without a GPU's facts, has come for LLVM's.
        self._has_internals = is_full or page.record_names == (page.name,) or page.configuration is None

    def lines(self, width: int) -> Iterator[str]:
        page = self._page

        def section(title: str, rows: _Rows) -> Iterator[str]:
            if lines := list(labelled_lines(rows, width, indent=2 if title else 0, hang=2)):
                yield from ("", *([bold(title)] if title else []), *lines)

        yield from paragraph_lines(self._title(), width)
        if summary := page.explanation.summary:
            caveat = " (No manual describes it.)" if summary.is_documented is False else ""
            yield from paragraph_lines(summary.text + caveat, width)
        yield from section("", self._paragraphs(are_leading=True))
        yield from section("Forms" if self._is_numbered else "Form", self._forms())
        yield from section("Operands", self._operands())
        yield from section("", self._details())
        for role, lines in groupby(page.explanation.hazards if self._is_full else (), lambda line: line.role):
            yield from section(f"Hazards in which it comes {role}", ((line.rule, line.text) for line in lines))
        yield from section("Hazards", self._brief_hazards())
        if (drawing := page.usage.forms[0].bits) and "bits" not in self._cuts:
            yield from ("", bold("Bits of form 1" if self._is_numbered else "Bits"))
            yield from draw_bits((run[:4] for run in drawing.runs), width).splitlines()
            notes = [note for note in drawing.notes if note[0] != "other codes" or "bit codes" not in self._cuts]
            yield from labelled_lines(notes, width, indent=2, hang=2)
        yield from section("Name and opcode by GPU", self._history())
        if "other meanings" not in self._cuts:
            yield from section("The same name on other GPUs", iter(page.other_meanings))
        if not self._is_full and page.configuration:
            lists = ", ".join(dict.fromkeys([*self._cuts, "hazards"]))
            yield from ("", *paragraph_lines(f"--full has LLVM's flags and records, and in whole: {lists}.", width))

    def _title(self) -> str:
        page = self._page
        if not page.configuration:
            return f"{bold(page.name)} ({'a pseudo' if page.is_pseudo else self._target}, {self._source})"
        mode = mode_text(page.configuration)
        hint = "" if self._is_gpu_given else f"; --gpu chooses another of {page.gpus}"
        return f"{bold(page.name)} on {page.configuration.processor}{mode and f' ({mode})'}{hint}"

    def _paragraphs(self, are_leading: bool) -> _Rows:
        for label, lines in self._page.explanation.paragraphs():
            if (label in LEADING) != are_leading:
                continue
            if label == "Modifiers" and "modifiers" in self._cuts:
                names = [line.partition(":")[0] for line in lines]
                lines = (f"{', '.join(names)}; `isadb show {names[0]}` explains one",)
            if label == "Formula" and "formula" in self._cuts and len(lines) > _FEWEST_STEPS + 1:
                lines = (*lines[:_FEWEST_STEPS], f"(and {len(lines) - _FEWEST_STEPS} more lines)")
            yield from _under_one_label(label, lines)

    def _forms(self) -> _Rows:
        forms = self._page.usage.forms
        if not any(form.syntax for form in forms):
            return
        listed = _FEWEST_FORMS if "forms" in self._cuts else DETAILED_FORMS
        for number, form in enumerate(forms[:listed], 1):
            yield f"{number if self._is_numbered else ''} {form.label}".strip(), form.syntax or form.records[0]
            yield from (("", f"({remark})") for remark in (form.variants, form.needs) if remark)
        if rest := len(forms[listed:]):
            yield "", f"and {count(rest, 'more form')}, which --format json lists"

    def _operands(self) -> _Rows:
        for operand in () if "operands" in self._cuts else self._page.usage.operands:
            lines = [each.mark + each.items[0] for each in operand.takes]
            if operand.meaning:
                lines = [*lines[:-1], f"{lines[-1]} ({operand.meaning})"] if lines else [operand.meaning]
            yield from _under_one_label(", ".join(operand.names), lines or [""])

    def _details(self) -> _Rows:
        page, unknown = self._page, f"not in source {self._source}"
        if page.usage.example:
            yield "Example", glued(page.usage.example)
        if page.aliases:
            yield "Also spelt", ", ".join(page.aliases)
        yield from self._paragraphs(are_leading=False)
        for each in page.usage.properties:
            if self._has_internals or (each.label.startswith("Implicit") and each.groups != ()):
                yield each.label, _property_text(each, unknown)
        if page.latencies:
            cycles = f"{' or '.join(map(str, page.latencies))} cycle{'s' * (page.latencies != (1,))}"
            yield "Latency", f"{cycles} in LLVM's scheduling model, which is not a measurement"
        if not page.is_pseudo:
            yield "GPUs", unknown if page.gpus is None else page.gpus or "none"
        if not self._is_full and (names := _other_names(page)):
            yield "Elsewhere", names
        if page.relatives:
            yield "Real records" if page.is_pseudo else "Pseudo", some(page.relatives, DETAILED_FORMS)
        if self._has_internals and page.record_names != (page.name,):
            yield "Records", some(page.record_names, _LISTED_RECORDS)

    def _brief_hazards(self) -> _Rows:
        """Only those in which the hardware can go wrong."""
        briefs = {line.rule: line.brief for line in self._page.explanation.hazards if line.brief and not self._is_full}
        if briefs and "hazards" in self._cuts:
            yield count(len(briefs), "rule"), ", ".join(briefs)
        else:
            yield from briefs.items()

    def _history(self) -> _Rows:
        eras = self._page.history if self._is_full else ()
        width = max((len(era.mnemonic) for era in eras), default=0) + 1
        for era in eras:
            remark = " (another operation)" if era.is_other_operation else ""
            yield era.gpus, f"{glued(era.mnemonic.ljust(width))} {era.opcodes}{remark}"


def _other_names(page: Page) -> str:
    gpus = defaultdict(list)
    for era in page.history:
        if era.mnemonic != page.name and not era.is_other_operation:
            gpus[era.mnemonic].append(era.gpus)
    return "; ".join(f"{name} on {', '.join(each)}" for name, each in gpus.items())


def _under_one_label(label: str, lines: Sequence[str]) -> _Rows:
    return (("" if number else label, line) for number, line in enumerate(lines))


def _property_text(fact: Property, unknown: str) -> str:
    if fact.groups is None:
        return unknown
    return "; ".join(group.mark + ", ".join(group.items) for group in fact.groups) or "none"
