"""The page of a builtin or an intrinsic."""

from collections.abc import Callable, Iterator

from isa_db.reference.builtins import BuiltinTerm, code_text

from ..text import bold, heading, labelled, paragraph, some

_LISTED = 6


def print_builtin(term: BuiltinTerm, shorten_gpus: Callable[[list[str]], str]) -> None:
    paragraph(f"{bold(term.name)}, {'builtin of clang' if term.kind == 'builtin' else 'intrinsic of LLVM'}")
    if term.note:
        paragraph(term.note)
    print()
    labelled(_facts(term, shorten_gpus), hang=2)
    if term.outcomes:
        heading(f"A call gives, with {term.origin}")
    for outcome in term.outcomes:
        gpus = [] if outcome["gpus"] == term.gpus else [f"on {shorten_gpus(outcome['gpus'])}"]
        wave = [f"in wave{outcome['wave']}"] if outcome["wave"] else []
        conditions = [f"with {' or '.join(outcome['conditions'])}"] if outcome["conditions"] else []
        paragraph(", ".join([code_text(outcome), *conditions, *gpus, *wave]), indent=2, hang=4)


def _facts(term: BuiltinTerm, shorten_gpus: Callable[[list[str]], str]) -> Iterator[tuple[str, str]]:
    yield "Signature", term.signature
    numbers = list(map(str, term.constant_arguments))
    yield "Constants", f"argument{'s' * bool(numbers[1:])} {', '.join(numbers)}" if numbers else "none needed"
    if term.feature:
        yield "Feature", term.feature.replace(",", " and ")
    yield "GPUs", shorten_gpus(term.gpus) or "none on which a plain call compiles"
    for label, names in (("Intrinsic", term.intrinsics), ("Builtins", term.builtins)):
        if names:
            yield label, some(names, _LISTED)
