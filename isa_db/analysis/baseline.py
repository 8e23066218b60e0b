"""A record of known findings, which outlives edits elsewhere in the code because it holds no lines or addresses."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path, PurePath
from typing import NamedTuple

from isa_db.analysis.finding import Finding
from isa_db.errors import IsadbError
from isa_db.files import write_file

_KEY, _VERSION = "isadb_baseline", 1
# Distances of branches, and of data from the PC, change with any edit.
_blank_numbers = re.compile(r"(?<= )-?(?:0x[0-9a-f]+|\d+)(?=,| |$)").sub


class Fingerprint(NamedTuple):
    """What stays the same in a finding when other code moves."""

    routine: str  # the name of its file, where the code has none
    gpu: str
    rule: str
    hazard: str
    severity: str
    subject: str  # its instructions or, without any, its message


def fingerprint(finding: Finding) -> Fingerprint:
    subject = " | ".join(_blank_numbers("N", quote.text) for quote in finding.instructions) or finding.message
    routine = finding.kernel or PurePath(finding.place.file).name
    return Fingerprint(routine, finding.gpu, finding.rule, finding.hazard or "", finding.severity, subject)


def write_baseline(findings: Iterable[Finding], path: str | os.PathLike[str]) -> int:
    """Writes the findings and returns their number. They are sorted, one to a line, so that diffs read well."""
    if Path(path).is_file() and Path(path).stat().st_size and _KEY.encode() not in _start_of(Path(path)):
        raise IsadbError(f"{path} exists and is no baseline, so it is not overwritten")
    entries = sorted((fingerprint(each), _span(each)) for each in findings)
    lines = ",".join(f"\n{json.dumps({**mark._asdict(), 'span': span})}" for mark, span in entries)
    write_file(path, [f'{{"{_KEY}": {_VERSION}, "findings": [{lines}\n]}}\n'.encode()])
    return len(entries)


class Baseline:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            document = json.loads(Path(path).read_bytes())
            if document[_KEY] > _VERSION:
                raise IsadbError(f"{path} is a baseline of a later isadb")
            self._entries = [
                (Fingerprint._make(str(entry[field]) for field in Fingerprint._fields), int(entry["span"]))
                for entry in document["findings"]
            ]
        except OSError as error:
            raise IsadbError(f"cannot read the baseline {path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            where = f" (see its line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
            raise IsadbError(f"{path} is no baseline{where}; --write-baseline makes one") from None

    def others(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """The findings that the baseline does not list.

        Each entry excuses one finding. If several findings look alike, those whose span is unchanged are excused first.
        """
        spans: dict[Fingerprint, Counter[int]] = defaultdict(Counter)
        for mark, span in self._entries:
            spans[mark][span] += 1
        for _, of_routine in groupby(findings, lambda finding: finding.kernel):
            changed = [each for each in of_routine if not _take(spans[fingerprint(each)], _span(each))]
            yield from (each for each in changed if not _take(spans[fingerprint(each)], None))


def _take(spans: Counter[int], span: int | None) -> bool:
    """Uses up one entry with this span, or any entry if `span` is None. False if none is left."""
    span = next(spans.elements(), None) if span is None else span
    if span is None or not spans[span]:
        return False
    spans[span] -= 1
    return True


def _span(finding: Finding) -> int:
    """The lines or bytes from its first instruction to its last."""
    numbers = [quote.place.line or quote.place.address or 0 for quote in finding.instructions] or [0]
    return numbers[-1] - numbers[0]


def _start_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(4096)
