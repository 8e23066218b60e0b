"""Makes data/nvptx/requirements.tsv again, by putting every record to NVIDIA's ptxas.

python -m isa_db.sources.llvm.ptxas PTXAS...

Name the newest ptxas first. A later one is asked only about the targets that those before it have dropped.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from isa_db.sources.curated.ptx import requirement_key
from isa_db.sources.parts import Slot
from isa_db.sources.ptx.assembler import Assemblers
from isa_db.sources.ptx.targets import every_target, targets_text
from isa_db.sources.records import Record
from isa_db.sources.snapshot import read_snapshot
from isa_db.tsv import DATA, write_table

_NUMBERS = ("1", "0f3F800000", "0d3FF0000000000000", "0", "16", "32", "128")
_TEXTS = {
    "rnd": ("", ".rn", ".rzi", ".rz", ".rna", ".rs"),
    "cmp": (".eq",),
    "type": ("u", "b"),
    "width": ("32", "16", "64"),
    "op": (".add",),
    "aligned": (".aligned", ""),
    "offset": ("0",),
    "imm": _NUMBERS,
    "value": ("B32", "B16", "B64", "a_label", "a_function", "a_global"),
}
_OPTIONAL = (
    "ftz",
    "sat",
    "relu",
    "sem",
    "scope",
    "space",
    "mode",
    "cta_group",
    "results",
    "parameters",
    "not",
    "multimem",
)


def _statements(record: Record) -> Iterator[str]:
    """Ways to write the record with no optional suffix, of which ptxas is to say which are valid."""
    slots = record.syntax or ()
    varied = list(dict.fromkeys(slot.assembler_class for slot in slots if slot.assembler_class in _TEXTS))
    for texts in product(*(_TEXTS[name or ""] for name in varied)):
        line = record.printed_name or ""
        for slot in slots:
            line += slot.prefix + _fill(slot, line + slot.prefix, dict(zip(varied, texts, strict=True)))
        yield line
        # LLVM gives a register class to some last operands that must be constants.
        yield from (re.sub(r", \w+;$", f", {number};", line) for number in ("0", "128"))


def _fill(slot: Slot, before: str, chosen: dict[str | None, str]) -> str:
    name = slot.assembler_class
    if name == "imm" and before.endswith("["):
        return "a_surface" if before.startswith("su") else "a_texture"
    if name == "imm" and re.search(r"^(tex|tld4).*\[\w+, $", before):
        return "a_sampler"
    if name == "value" and before.endswith("["):
        return "B64"
    return "" if name is None or name in _OPTIONAL else chosen.get(name, name)


def find_requirements(records: Sequence[Record], assemblers: Assemblers) -> dict[str, tuple[str, str]]:
    """The least version and the targets of each record that ptxas takes in some spelling, by `requirement_key`."""
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        spellings[requirement_key(record)] |= dict.fromkeys(_statements(record))
    answers = assemblers.requirements([line for lines in spellings.values() for line in lines])
    found = {}
    for key, lines in spellings.items():
        if taken := [answers[line] for line in lines if line in answers]:
            targets = [target for target in every_target() if any(target in each.targets for each in taken)]
            found[key] = "{}.{}".format(*min(each.version for each in taken)), targets_text(targets)
    return found


def main(programs: Sequence[str]) -> None:
    snapshots = map(read_snapshot, sorted((DATA / "snapshots").glob("llvm-*.nvptx.json.xz")))
    records = [record for tables in snapshots for record in tables.records if record.mnemonic]
    found = find_requirements(records, Assemblers(programs, every_target()))
    alike = defaultdict(list)
    for key, requirement in found.items():
        alike[requirement].append(key)
    rows = [("version", "targets", "records"), *((*requirement, " ".join(keys)) for requirement, keys in alike.items())]
    write_table("nvptx/requirements", rows)
    print(f"{len(found):,} of {len(set(map(requirement_key, records))):,} records that print an instruction are known")


if __name__ == "__main__":
    main(sys.argv[1:])
