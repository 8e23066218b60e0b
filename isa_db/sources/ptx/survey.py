"""Makes data/ptx/spellings.tsv again, by putting every candidate to NVIDIA's ptxas.

python -m isa_db.sources.ptx.survey PTXAS...

Name the newest ptxas first. A later one is asked only about the targets that those before it have dropped.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from isa_db.sources.ptx.assembler import Assemblers
from isa_db.sources.ptx.candidates import Candidate, candidates_of
from isa_db.sources.ptx.patterns import Pattern, merged, pattern_text
from isa_db.sources.ptx.targets import every_target, targets_text
from isa_db.tsv import Row, read_table, write_table

_SCREENING_TARGET = "sm_100a"
_depends_on_target = re.compile(r"target|version|sm_|arch").search


def survey(rules: Mapping[int, Row], assemblers: Assemblers) -> Iterator[tuple[str, ...]]:
    """The rows of the table, for rules by their numbers. Spellings with equal answers are joined into patterns."""
    plausible = {number: list(_screened(rule, assemblers)) for number, rule in rules.items()}
    answers = assemblers.requirements([line for pairs in plausible.values() for _, line in pairs])
    for number, pairs in plausible.items():
        alike: dict[tuple[str, ...], list[Pattern]] = defaultdict(list)
        for candidate, line in pairs:
            if line in answers:
                version, targets = "{}.{}".format(*answers[line].version), targets_text(answers[line].targets)
                alike[candidate.opcode, candidate.operands, version, targets].append(candidate.pattern)
        if not alike:
            print(f"ptxas takes nothing of {rules[number]['opcodes']} {rules[number]['suffixes']}", file=sys.stderr)
        for (opcode, *rest), patterns in alike.items():
            yield from ((str(number), opcode, pattern_text(pattern), *rest) for pattern in merged(patterns))


def _screened(rule: Row, assemblers: Assemblers) -> Iterator[tuple[Candidate, str]]:
    """Drops what no target could take, which is most. Each candidate keeps its best statement."""
    candidates = list(candidates_of(rule))
    lines = [line for candidate in candidates for line in candidate.statements]
    judged = assemblers.newest.judge(lines, _SCREENING_TARGET)
    faults = {line: len(messages) for line, messages in judged if all(map(_depends_on_target, messages))}
    for candidate in candidates:
        if left := [line for line in candidate.statements if line in faults]:
            yield candidate, min(left, key=faults.__getitem__)


def main(programs: Sequence[str]) -> None:
    rows = list(survey(dict(enumerate(read_table("ptx/candidates"), 1)), Assemblers(programs, every_target())))
    write_table("ptx/spellings", [("form", "opcode", "suffixes", "operands", "version", "targets"), *rows])
    print(f"{len(rows):,} patterns")


if __name__ == "__main__":
    main(sys.argv[1:])
