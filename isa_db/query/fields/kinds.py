"""What the hardware does: an instruction's kinds, and its access to memory."""

from collections.abc import Callable

from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import Condition
from isa_db.isa.kinds import AccessKind, Aspect, Memory, all_kinds
from isa_db.query.fields.field import Field, Values, ValueType
from isa_db.query.fields.subjects import SPEAKS_OF_ACCESS, curated_values
from isa_db.query.scope import Scope
from isa_db.query.tree import Comparison

_OF_RECORD = "y.returns = (r.num_defs > 0)"
_SIDES = "(SELECT 0 AS is_lds UNION ALL SELECT 1) side, memory_access"  # a copy touches LDS and one other memory
_NOTES_OF_KINDS = {
    "cross_lane": "any instruction in a DPP form reads another lane too; --encoding DPP finds those",
    "barrier": "these synchronize waves; --flag Barrier is LLVM's flag for what control never falls through",
}
_OTHER_WAYS_IN = {
    Memory.LDS: "a flat instruction reaches LDS too, if its address lies there",
    Memory.SCRATCH: "flat and buffer instructions can reach scratch too",
}


def _classified(table: str, value: str, where: str = "") -> Callable[[Scope], Values]:
    """A pseudo is unknown, as is a mnemonic whose operation no rule gives."""

    def values(scope: Scope) -> Values:
        operations = f"SELECT name FROM kind WHERE aspect = '{Aspect.OPERATION}'"
        is_known = f"y.mnemonic = {scope.mnemonic} AND {scope.own('y', scope.catalog.curated)}"
        unknown = f"NOT EXISTS (SELECT 1 FROM kind_member y WHERE {is_known}\n  AND y.kind IN ({operations}))"
        return curated_values(table, value, where)(scope)._replace(unknown=unknown, lacks="kinds")

    return values


def _touched(name: str, verb: str, verbs: str, own: AccessKind, opposite: AccessKind) -> Field:
    """A load reads the memory that it addresses, and if it is a copy it writes LDS. A store does the reverse."""
    where = f"{_OF_RECORD} AND iif(side.is_lds, y.is_lds_copy AND y.access != '{own}', y.access != '{opposite}')"
    values = _classified(_SIDES, f"iif(side.is_lds, '{Memory.LDS}', y.memory)", where)
    help = f"A memory that it {verb}. An atomic does both, and a load into LDS writes LDS."
    field = Field(name, ValueType.NAME, help, values, _note_other_ways, is_of_half=True, names=_memories)
    return field._replace(verbs=verbs, synonyms_of="reads_memory", is_classified=True)


def _note_other_ways(scope: Scope, comparison: Comparison) -> Condition | None:
    scope.notes += (note for memory, note in _OTHER_WAYS_IN.items() if memory == comparison.value.lower())
    return None


def _note_of_kind(scope: Scope, comparison: Comparison) -> Condition | None:
    scope.notes += (note for kind, note in _NOTES_OF_KINDS.items() if kind == comparison.value.lower())
    return None


def _memories(_: Catalog) -> list[str]:
    return [each.value for each in Memory]


FIELDS = [
    Field(
        "kind",
        ValueType.NAME,
        "Its unit, an operation or a trait: valu, transcendental, packed. `isadb list kinds` has them.",
        _classified("kind_member", "y.kind"),
        _note_of_kind,
        is_of_half=True,
        names=all_kinds,
        nouns="instruction kind, instruction class, classification",
        stands_alone=True,
        is_classified=True,
        needs_synonyms=True,
    ),
    Field(
        "access",
        ValueType.NAME,
        "What it does to memory: load, store, atomic, or update (in several steps).",
        _classified("memory_access", "y.access", _OF_RECORD),
        is_of_half=True,
        is_single=True,
        names=lambda _: [each.value for each in AccessKind],
    ),
    Field(
        "memory",
        ValueType.NAME,
        "The memory that it addresses: global, flat, scratch, buffer, image, lds or gds.",
        _classified("memory_access", "y.memory", _OF_RECORD),
        is_of_half=True,
        names=_memories,
        nouns="address space, memory space",
    ),
    _touched("reads_memory", "reads", "read, fetch, from", AccessKind.LOAD, AccessKind.STORE),
    _touched(
        "writes_memory", "writes", "write, written, modify, update, change, to, into", AccessKind.STORE, AccessKind.LOAD
    ),
    Field(
        "returns",
        ValueType.YES_NO,
        "It accesses memory, and puts what it finds there in a register.",
        _classified("memory_access", "y.returns", _OF_RECORD),
        is_of_half=True,
    ),
    Field(
        "lds_copy",
        ValueType.YES_NO,
        "It is a load into LDS or a store from LDS, whose data passes through no register.",
        _classified("memory_access", "y.is_lds_copy", _OF_RECORD),
        is_of_half=True,
    ),
    Field(
        "addresses",
        ValueType.NUMBER,
        "How many places in memory a lane accesses: 2 for ds_read2_b32.",
        _classified("memory_access", "y.addresses", _OF_RECORD),
        is_of_half=True,
        is_single=True,
    ),
    Field(
        "bytes",
        ValueType.NUMBER,
        "The bytes of memory that a lane accesses. It has none if a format, a mask or a descriptor decides.",
        _classified("memory_access", "y.bytes", _OF_RECORD),
        is_of_half=True,
        is_single=True,
        nouns="access size, access width, transfer size",
        units={"byte": 1, "byte per lane": 1, "bytes per lane": 1, "bytes a lane": 1, "byte wide": 1, "bytes wide": 1},
        beside=SPEAKS_OF_ACCESS,
        remark='bytes are read as the size of the access; for the length of the encoding, write "8 bytes long"',
    ),
]
