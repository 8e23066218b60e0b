"""The page of a PTX instruction."""

import re
from collections.abc import Iterator, Sequence

from isa_db.reference.ptx import PtxPage

from ..output import count
from ..text import BREAK, bold, heading, labelled, paragraph, some

_LISTED_FORMS = 10
_LISTED_RECORDS = 2
_LISTED_SUFFIXES = 12


def print_ptx(page: PtxPage, records: Sequence[str], gpus: str) -> None:
    paragraph(f"{bold(page.name)} on {page.gpu}" if page.gpu else f"{bold(page.name)} (PTX)")
    if len(page.instructions) == 1:
        paragraph(page.instructions[0].summary)
    else:
        print()
        labelled(((each.name, each.summary) for each in page.instructions), indent=2)
    heading("Forms" if len(page.forms) > 1 else "Form")
    labelled(_forms(page), indent=2, hang=2)
    print()
    labelled([("GPUs", gpus), ("Records", _records(page, records))])


def _forms(page: PtxPage) -> Iterator[tuple[str, str]]:
    for number, form in enumerate(page.forms[:_LISTED_FORMS], 1):
        yield str(number) if len(page.forms) > 1 else "", re.sub(r"(?<=[|})])(?=[.{\w])", BREAK, form.syntax)
        yield "", f"({form.needs.text})"
        for needs, suffixes in form.demanding.items():
            yield "", f"({some(suffixes, _LISTED_SUFFIXES)}: {needs.text})"
    if rest := len(page.forms[_LISTED_FORMS:]):
        yield "", f"and {count(rest, 'more form')}, which --format json lists"


def _records(page: PtxPage, records: Sequence[str]) -> str:
    if records:
        return some(records, _LISTED_RECORDS)
    if any(each.has_llvm_record for each in page.instructions):
        return "no LLVM record prints just this spelling"
    return "none: LLVM has no record of it, and emits it only from inline assembly"
