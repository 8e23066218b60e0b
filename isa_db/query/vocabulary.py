"""The names that filters take, as `isadb list` gives them."""

from typing import Any, NamedTuple

from isa_db.errors import IsadbError
from isa_db.store.table_sets import TableSet, default_source

_OF_SET = "source = :source AND target = :target"
_OTHER_NAMES = """(SELECT group_concat(name, ', ') FROM
    (SELECT name FROM processor_name WHERE processor_id = g.id ORDER BY position))"""
_STATEMENTS = {
    "gpus": f"""SELECT name, generation, architecture, {_OTHER_NAMES} AS other_names
        FROM processor g WHERE table_set_id = :id
        ORDER BY is_generic, length(generation), generation, length(name), name""",
    "operands": """SELECT c.name, 'assembler' AS kind, coalesce(c.description, 'the word ' || c.keyword) AS description
            FROM assembler_class c WHERE c.table_set_id = :id AND (:all OR c.kind IS NOT 'token')
        UNION ALL SELECT name, 'register',
            CASE WHEN has_registers THEN printf('%d registers of %d bits',
                (SELECT count(*) FROM register_class_member WHERE register_class_id = c.id), bits) END
            FROM register_class c WHERE table_set_id = :id AND (:all OR
                id NOT IN (SELECT register_class_id FROM register_class_variant)
                AND id IN (SELECT register_class_id FROM operand UNION SELECT variant_id FROM register_class_variant))
        ORDER BY 1 COLLATE NOCASE, 2""",
    "flags": """SELECT name, 'MCID' AS kind, NULL AS bit FROM flag WHERE table_set_id = :id
        UNION ALL SELECT name, 'target', bit FROM target_flag WHERE table_set_id = :id ORDER BY 2, 1 COLLATE NOCASE""",
    "predicates": f"""SELECT predicate AS name, formula FROM predicates_all_releases WHERE {_OF_SET}
        ORDER BY 1 COLLATE NOCASE""",
    "features": "SELECT name, description FROM feature WHERE table_set_id = :id ORDER BY 1 COLLATE NOCASE",
    "registers": """SELECT name, text, bits,
            iif(id IN (SELECT register_id FROM register_list_member), 'yes', 'no') AS implicit
        FROM register WHERE table_set_id = :id
            AND (:all OR implicit = 'yes' OR name NOT GLOB '*[0-9]_*' AND name NOT GLOB '*[0-9][0-9]')
        ORDER BY implicit DESC, id""",
    "encodings": """SELECT format AS name, 'format' AS kind, count(*) AS records FROM record
            WHERE table_set_id = :id AND format NOT NULL GROUP BY 1
        UNION ALL SELECT extension, 'extension', count(*) FROM record
            WHERE table_set_id = :id AND extension NOT NULL GROUP BY 1""",
    "kinds": "SELECT name, aspect, description FROM kind WHERE table_set_id = :id ORDER BY id",
    "sources": "SELECT source AS name, target, instructions AS records, origin FROM sources",
}
KINDS = (*_STATEMENTS, "fields")


class Vocabulary(NamedTuple):
    columns: list[str]  # the first is "name"
    rows: list[tuple[Any, ...]]
    note: str | None = None


def list_vocabulary(table_set: TableSet, kind: str, everything: bool = False) -> Vocabulary:
    """Without `everything`, leaves out most numbered registers, and the classes that no operand has."""
    if kind not in KINDS:
        raise IsadbError(f"there is no list of {kind!r}; choose from: {', '.join(KINDS)}")
    if kind == "fields":
        return _fields()
    keys = {"id": table_set.id, "source": table_set.source, "target": table_set.target, "all": everything}
    cursor = table_set.connection.execute(_STATEMENTS[kind], keys)
    if rows := cursor.fetchall():
        is_cut = kind == "registers" and not everything and rows != list_vocabulary(table_set, kind, True).rows
        note = "most numbered registers and tuples are left out; --all lists them" if is_cut else None
        return Vocabulary([column[0] for column in cursor.description], rows, note)
    if kind == "gpus" and (lender := default_source(table_set)):
        note = f"source {table_set.source} lacks processors; using those of {lender.source}"
        return list_vocabulary(lender, kind)._replace(note=note)
    raise IsadbError(f"source {table_set.source} lists no {kind} of {table_set.target}")


def _fields() -> Vocabulary:
    from isa_db.query.fields import FIELDS

    rows = [
        (name, field.type.value, "yes" if field.values and not field.is_of_operand else "no", field.help)
        for name, field in FIELDS.items()
    ]
    return Vocabulary(["name", "type", "column", "description"], rows)
