"""The records that are another size of each other, and those that are each other with the sources swapped."""

from collections.abc import Iterable, Iterator

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.sources.records import Record
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_LONG_FORMAT = "VOP3"
_SHORT_FORMATS = ("VOP1", "VOP2", "VOPC", "VINTRP")

_Pairs = Iterator[tuple[Record, Record]]


def expand(scope: RuleScope) -> Expansion:
    return {"relation": [*_rows("other_sizes", _other_sizes(scope)), *_rows("commuted", _commuted(scope))]}


def _rows(relation: str, pairs: _Pairs) -> list[CuratedRow]:
    """Pseudos are related as their real records are."""
    names = (each for one, other in pairs for each in ((one.name, other.name), (one.pseudo, other.pseudo)))
    return [
        {"instruction": name, "relation": relation, "related": related}
        for name, related in dict.fromkeys(names)
        if name and related
    ]


def _other_sizes(scope: RuleScope) -> _Pairs:
    for records in scope.records.values():
        long = [each for each in records if each.format == _LONG_FORMAT]
        for short in (each for each in records if each.format in _SHORT_FORMATS):
            for other in _alike(short, long):
                yield from ((short, other), (other, short))


def _commuted(scope: RuleScope) -> _Pairs:
    """DPP moves only the first source between lanes, so no form with it has a twin."""
    rules = {rule["mnemonic"]: rule for rule in scope.first_rules(read_table("commuted"))}
    commutable = {record.name for record in scope.tables.records if "Commutable" in (record.flags or ())}
    for mnemonic, records in scope.records.items():
        plain = [each for each in records if not (each.extension or "").startswith("DPP")]
        if (rule := rules.get(mnemonic)) is None:
            yield from ((each, each) for each in plain if each.pseudo in commutable or each.name in commutable)
        elif rule["word"]:
            swaps = {rule["word"]: rule["other_word"], rule["other_word"]: rule["word"]}
            twins = scope.records.get("_".join(swaps.get(word, word) for word in mnemonic.split("_")), [])
            yield from ((each, twin) for each in plain for twin in _alike(each, twins) if twin.format == each.format)


def _alike(record: Record, others: Iterable[Record]) -> list[Record]:
    """Those of the same GPUs and extension. Where some take 16-bit halves of registers and some not, its own sort."""
    modes = set(record.modes or ())
    found = [each for each in others if each.extension == record.extension and not modes.isdisjoint(each.modes or ())]
    return [each for each in found if _has_halves(each) == _has_halves(record)] or found


def _has_halves(record: Record) -> bool:
    return any(name == "has_halves" for name, _ in record.facts)
