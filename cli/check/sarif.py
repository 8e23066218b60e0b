"""Findings as SARIF 2.1.0, which code hosts and editors read."""

import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from isa_db.analysis.baseline import Fingerprint, fingerprint
from isa_db.analysis.finding import RULE_PURPOSES, Finding, Position, RuleName

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_Object = dict[str, object]


def write_sarif(findings: Iterable[Finding], failures: list[str]) -> None:
    """`failures` is read once the findings have run out."""
    seen = Counter[Fingerprint]()
    results = [_result(finding, seen) for finding in findings]
    rules = [{"id": rule, "shortDescription": {"text": RULE_PURPOSES[rule]}} for rule in RuleName]
    notices = [{"level": "error", "message": {"text": failure}} for failure in failures]
    run = {
        "tool": {"driver": {"name": "isadb", "version": version("isadb"), "rules": rules}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": notices}],
        "results": results,
    }
    json.dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, sys.stdout, indent=1)
    print()


def _result(finding: Finding, seen: Counter[Fingerprint]) -> _Object:
    mark = fingerprint(finding)
    seen[mark] += 1
    location = _location(finding.place)
    if finding.kernel:
        location["logicalLocations"] = [{"name": finding.kernel, "kind": "function"}]
    related = [(each.place, each.text) for each in finding.instructions[:-1]]
    related += [(finding.source, "The line that it was compiled from")] if finding.source else []
    fix = f". Fix: {'; '.join(finding.fix.splitlines())}" if finding.fix else ""
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RuleName).index(finding.rule),
        "level": finding.severity,
        "message": {"text": "\n".join([finding.message + fix, *finding.place.callers])},
        "locations": [location],
        "relatedLocations": [
            {"id": number, "message": {"text": text}, **_location(place)}
            for number, (place, text) in enumerate(related, 1)
        ],
        "partialFingerprints": {"isadb/v1": f"{hashlib.sha256(json.dumps(mark).encode()).hexdigest()}:{seen[mark]}"},
        "properties": {"gpu": finding.gpu, "hazard": finding.hazard},
    }


def _location(place: Position) -> _Object:
    physical: _Object = {"artifactLocation": {"uri": _uri(Path(place.file))}}
    if place.line:
        physical["region"] = {"startLine": place.line}
    elif place.address is not None:
        physical["address"] = {"absoluteAddress": place.address}
    return {"physicalLocation": physical}


def _uri(path: Path) -> str:
    """Relative to the working folder where it can be, since a code host knows files by their paths in the checkout."""
    if path.is_absolute() and not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(os.fsencode(path.absolute().relative_to(Path.cwd()).as_posix()))
