"""The page of an instruction."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from isa_db.reference.page import Page
from isa_db.reference.page.usage import DETAILED_FORMS, Property
from isa_db.reference.viewpoint import mode_text

from ..bits import draw_bits
from ..output import count
from ..text import bold, glued, heading, labelled, page_width, paragraph, some

_LISTED_RECORDS = 2

_Rows = Iterator[tuple[str, str]]


def print_page(page: Page, target: str, source: str, is_gpu_given: bool) -> None:
    if page.configuration:
        mode, hint = mode_text(page.configuration), "" if is_gpu_given else "; --gpu chooses another"
        paragraph(f"{bold(page.name)} on {page.configuration.processor}{mode and f' ({mode})'}{hint}")
    else:
        paragraph(f"{bold(page.name)} ({'a pseudo' if page.is_pseudo else target}, {source})")
    if summary := page.explanation.summary:
        paragraph(f"{summary.text} (No manual describes it.)" if summary.is_documented is False else summary.text)
    if paragraphs := page.explanation.paragraphs():
        print()
        labelled((row for label, lines in paragraphs for row in _under_one_label(label, lines)), hang=2)
    is_numbered = len(page.usage.forms) > 1
    if any(form.syntax for form in page.usage.forms):
        heading("Forms" if is_numbered else "Form")
        labelled(_forms(page, is_numbered), indent=2, hang=2)
    if page.usage.operands:
        heading("Operands")
        labelled(_operands(page), indent=2, hang=2)
    if drawing := page.usage.forms[0].bits:
        heading("Bits of form 1" if is_numbered else "Bits")
        print(draw_bits((run[:4] for run in drawing.runs), page_width()))
        labelled(drawing.notes, indent=2, hang=2)
    print()
    labelled(_details(page, f"not in source {source}"))
    for role, rules in groupby(page.explanation.hazards, lambda line: line.role):
        heading(f"Hazards in which it comes {role}")
        labelled(((line.rule, line.text) for line in rules), indent=2, hang=2)
    if page.history:
        heading("Name and opcode by GPU")
        labelled(_history(page), indent=2, hang=2)
    if page.other_meanings:
        heading("The same name on other GPUs")
        labelled(page.other_meanings, indent=2)


def _under_one_label(label: str, lines: Sequence[str]) -> _Rows:
    return (("" if number else label, line) for number, line in enumerate(lines))


def _forms(page: Page, is_numbered: bool) -> _Rows:
    for number, form in enumerate(page.usage.forms[:DETAILED_FORMS], 1):
        yield f"{number if is_numbered else ''} {form.label}".strip(), form.syntax or form.records[0]
        yield from (("", f"({remark})") for remark in (form.variants, form.needs) if remark)
    if rest := len(page.usage.forms[DETAILED_FORMS:]):
        yield "", f"and {count(rest, 'more form')}, which --format json lists"


def _operands(page: Page) -> _Rows:
    for operand in page.usage.operands:
        lines = [each.mark + each.items[0] for each in operand.takes]
        if operand.meaning:
            lines = [*lines[:-1], f"{lines[-1]} ({operand.meaning})"] if lines else [operand.meaning]
        yield from _under_one_label(", ".join(operand.names), lines or [""])


def _details(page: Page, unknown: str) -> _Rows:
    if page.usage.example:
        yield "Example", glued(page.usage.example)
    if page.aliases:
        yield "Also spelt", ", ".join(page.aliases)
    yield from ((each.label, _property_text(each, unknown)) for each in page.usage.properties)
    if page.latencies:
        cycles = f"{' or '.join(map(str, page.latencies))} cycle{'s' * (page.latencies != (1,))}"
        yield "Latency", f"{cycles} in LLVM's scheduling model, which is not a measurement"
    if not page.is_pseudo:
        yield "GPUs", unknown if page.gpus is None else page.gpus or "none"
    if page.relatives:
        yield "Real records" if page.is_pseudo else "Pseudo", some(page.relatives, DETAILED_FORMS)
    if page.record_names != (page.name,):
        yield "Records", some(page.record_names, _LISTED_RECORDS)


def _property_text(fact: Property, unknown: str) -> str:
    if fact.groups is None:
        return unknown
    return "; ".join(group.mark + ", ".join(group.items) for group in fact.groups) or "none"


def _history(page: Page) -> _Rows:
    width = max(len(era.mnemonic) for era in page.history) + 1
    for era in page.history:
        remark = " (another operation)" if era.is_other_operation else ""
        yield era.gpus, f"{glued(era.mnemonic.ljust(width))} {era.opcodes}{remark}"
