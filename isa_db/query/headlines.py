"""The answer in one line, for a question that is that narrow."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from isa_db.isa.absence import why_absent
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.presence import Presence
from isa_db.isa.ptx_spellings import WrittenPtx, read_ptx, requirement_of
from isa_db.query.fields import FIELDS
from isa_db.query.names import is_glob
from isa_db.query.reading import Command, Reading
from isa_db.query.request import WHETHER, Request
from isa_db.query.search import Search
from isa_db.query.tree import Comparison, Node, all_of, comparisons, conjuncts, equals

_MOST_VALUES_IN_A_LINE = 4
_COMMUTABLE = equals("flag", "Commutable")

_Rows = list[tuple[Any, ...]]


def headline(reading: Reading) -> str | None:
    if reading.command is Command.QUERY:
        return _yes_or_no(reading) if reading.asked == WHETHER else _gpus_with_any(reading)
    if not reading.asked or not FIELDS["name"].find(reading.catalog, reading.subjects[0]):
        return None
    if written := read_ptx(reading.catalog, reading.subjects[0]):
        return _of_ptx(reading, written)
    return _of_instruction(reading, reading.subjects[0], reading.asked)


def _gpu(reading: Reading) -> str | None:
    return next((each.value for each in comparisons(reading.request.where) if each.field == "gpu"), None)


def _rows(reading: Reading, where: Node, *columns: str) -> _Rows:
    request = Request(where, reading.request.wave, reading.request.mattr, columns=columns)
    return list(Search(reading.catalog, request).rows())


def _gpus_with_any(reading: Reading) -> str:
    processors = _processors(row[0] for row in _rows(reading, reading.request.where, "gpu"))
    return short_gpu_list(reading.catalog, processors) or "no GPU"


def _yes_or_no(reading: Reading) -> str | None:
    """A search of the summaries settles nothing, and nor does an empty result with records that were not judged."""
    where, search = reading.request.where, Search(reading.catalog, reading.request)
    records, mnemonics = search.counts()
    if any(each.field == "about" for each in comparisons(where)):
        return None
    tests = [part for part in conjuncts(where) if isinstance(part, Comparison) and not part.is_negated]
    names = [each for each in tests if each.field == "name" and not is_glob(each.value)]
    if len(names) == 1:
        return _of_forms(reading, names[0].value, all_of([*names, *(each for each in tests if each.field == "gpu")]))
    if not records:
        return None if search.has_unjudged_reals() else "no, nothing matches"
    if 0 < mnemonics <= _MOST_VALUES_IN_A_LINE:
        return "yes: " + ", ".join(sorted({row[0] for row in _rows(reading, where, "mnemonic") if row[0]}))
    count, unit = (mnemonics, "mnemonic") if mnemonics else (records, "record")
    return f"yes, {count:,} {unit}{' matches' if count == 1 else 's match'}"


def _of_forms(reading: Reading, name: str, named: Node) -> str:
    """The records of one mnemonic may differ by their encoding, or by their GPUs."""
    columns = "name", "encoding", "gpu"
    every, passing = (_rows(reading, where, *columns) for where in (named, reading.request.where))
    if not every:
        return f"no, {name} is not on {_gpu(reading)}"
    passing, every = (
        [row for row in rows if row[1]] if any(row[1] for row in every) else rows for rows in (passing, every)
    )
    failing = [row for row in every if row not in passing]
    if passing and _COMMUTABLE in conjuncts(reading.request.where) and (exception := _how_it_commutes(reading, named)):
        return exception
    if not passing or not failing:
        return "yes" if passing else "no"
    forms, other_forms = ({row[1] for row in rows} for rows in (passing, failing))
    gpus, other_gpus = (_processors(row[2] for row in rows) for rows in (passing, failing))
    limits = [f"on {short_gpu_list(reading.catalog, gpus)}"] if set(other_gpus) - set(gpus) else []
    if any(
        each.field == "encoding" for each in comparisons(reading.request.where)
    ):  # then other forms are no exception
        return ", ".join(["yes", *limits])
    limits += (
        [f"as {', '.join(sorted(forms))} but not as {', '.join(sorted(other_forms - forms))}"]
        if other_forms - forms
        else []
    )
    return f"yes, {', '.join(limits) or f'in {len(passing)} of its {len(every)} records'}"


def _how_it_commutes(reading: Reading, named: Node) -> str | None:
    """LLVM's flag does not say that the sources can simply be swapped. None where they can."""
    request = Request(named, reading.request.wave, reading.request.mattr, by_mnemonic=True)
    rows = list(Search(reading.catalog, request).rows(("mnemonic", "commuted")))
    if not rows or any(mnemonic == twin for mnemonic, twin in rows):
        return None
    if twins := sorted({twin for _, twin in rows if twin}):
        return f"yes, but only by a change of opcode, to {' or '.join(twins)}"
    return "no: LLVM has the flag, but nothing computes the same with the sources swapped"


def _processors(cells: Iterable[str | None]) -> list[str]:
    return list(filter(None, chain.from_iterable((cell or "").split(", ") for cell in cells)))


def _of_instruction(reading: Reading, name: str, asked: str) -> str | None:
    gpu, field = _gpu(reading), "gpu" if asked == WHETHER else asked
    where = all_of([reading.request.where, equals("name", name)])
    columns = "mnemonic", "format", *{field} - {"name", "mnemonic", "format"}
    if not (rows := [row for row in _rows(reading, where, *columns) if row[0]]):
        return gpu and _absence(reading, name, gpu)
    if field == "name":
        names_here = " or ".join(sorted({row[0] for row in rows}))
        return f"{name} is called {names_here} on {gpu}" if gpu and names_here != name else None
    if field == "gpu" and gpu and len(Presence(reading.catalog, gpu).choice.processors) == 1:
        return f"{'yes, ' * (asked == WHETHER)}{gpu} has {name}"
    if field == "gpu":
        processors = _processors(row[-1] for row in rows)
        line = f"{name} is on {short_gpu_list(reading.catalog, processors) or 'no GPU that is known'}"
        return f"{'yes, ' * (asked == WHETHER)}{line}"
    return _values_line(f"{name}{f' on {gpu}' if gpu else ''}, {field}", field, rows)


def _of_ptx(reading: Reading, written: WrittenPtx) -> str | None:
    """Its suffixes decide where it exists, which its records cannot tell."""
    if reading.asked not in (WHETHER, "gpu", "min_sm", "min_ptx") or not written.spellings:
        return None
    needs, gpu = f"needs {requirement_of(reading.catalog, written.spellings).text}", _gpu(reading)
    if gpu is None or reading.asked != WHETHER:
        return f"{written.text} {needs}"
    processors = Presence(reading.catalog, gpu).choice.processors
    having = [each for each in processors if written.is_on([each])]
    if not having:
        return f"no, {written.text} is not on {gpu}: it {needs}"
    if written.lacks_suffixes:
        return None
    return f"yes, {gpu} has {written.text}" + ("" if len(having) == len(processors) else f" as {', '.join(having)}")


def _absence(reading: Reading, name: str, gpu: str) -> str:
    configuration = Presence(reading.catalog, gpu, reading.request.mattr, reading.request.wave).configurations[0]
    names_here = " or ".join(why_absent(reading.catalog, configuration, name, gpu_name=gpu).names_here)
    if reading.asked == "name" and names_here:
        return f"{name} is called {names_here} on {gpu}"
    return f"{'no, ' * (reading.asked == WHETHER)}{name} is not on {gpu}"


def _values_line(lead: str, asked: str, rows: _Rows) -> str | None:
    """Each value, with the formats that have it. None where there are too many for a line."""
    formats: dict[object, set[str]] = defaultdict(set)
    for row in rows:
        formats[row[-1]].update(filter(None, [row[1]]))
    if any(value is not None and names >= formats.get(None, set()) for value, names in formats.items()):
        formats.pop(None, None)  # the same forms, on a GPU that no manual covers
    if len(formats) > _MOST_VALUES_IN_A_LINE or list(formats) == [None]:
        return None
    texts = []
    for value, names in sorted(formats.items(), key=lambda item: sorted(item[1])):
        has_formats = names and (len(formats) > 1 or asked == "opcode")
        texts.append(_value_text(asked, value) + (f" ({', '.join(sorted(names))})" if has_formats else ""))
    return f"{lead}: {'; '.join(texts)}"


def _value_text(field: str, value: object) -> str:
    if value is None:
        return "none"
    return f"{value:#x} = {value}" if field == "opcode" else str(value)
