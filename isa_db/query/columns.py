"""The shape of a result: its columns, its order, and whether a row is a record, a mnemonic or a group."""

from isa_db.errors import IsadbError
from isa_db.isa.condition import group
from isa_db.query.fields import field_named
from isa_db.query.fields.field import Values, ValueType
from isa_db.query.fields.search import rank
from isa_db.query.request import Request
from isa_db.query.scope import Scope
from isa_db.query.tree import comparisons

RECORD_COLUMNS = ("name", "mnemonic", "format", "extension", "opcode", "syntax")
MNEMONIC_COLUMNS = ("name", "mnemonic", "formats", "records")
_DESCENDING = "-"
_MOST_COLUMNS = 100


class Columns:
    def __init__(self, scope: Scope, request: Request) -> None:
        self._scope = scope
        self._request = request
        if len(request.columns + request.sort + request.group_by) > _MOST_COLUMNS:
            raise IsadbError(f"a query takes at most {_MOST_COLUMNS} columns")
        if request.group_by and request.columns:
            raise IsadbError("--group-by chooses the columns itself; leave out --columns")
        if request.group_by:
            self.names = (*request.group_by, "records", "mnemonics")
        else:
            self.names = request.columns or (MNEMONIC_COLUMNS if request.by_mnemonic else RECORD_COLUMNS)

    def statement(self, names: tuple[str, ...], tables: str, where: str) -> str:
        if self._request.group_by:
            return self._groups(names, tables, where)
        keys = [self._key(name) for name in self._request.sort]
        searches = [each for each in comparisons(self._request.where) if each.field == "about" and not each.is_negated]
        keys += [(self._extreme("min", rank(self._scope, each.value)), "") for each in searches]
        if self._request.by_mnemonic:
            return self._mnemonics(names, keys, f"{tables}\n{where}")
        order = [f"{key}{direction} NULLS LAST" for key, direction in keys]
        selected = _selected({name: self._of_record(name) for name in names})
        return f"SELECT {selected}\n{tables}\n{where}\nORDER BY {', '.join([*order, '+r.name'])}"

    def _mnemonics(self, names: tuple[str, ...], keys: list[tuple[str, str]], body: str) -> str:
        """A field's values are gathered from the records as lists in JSON, which an outer SELECT merges."""
        mnemonic, own = self._scope.mnemonic, self._mnemonic_columns()
        inner = {name: own.get(name) or f"json_group_array(DISTINCT {self._list(name)})" for name in names}
        if not keys and own.keys() >= set(names):
            return f"SELECT {_selected(inner)}\n{body}\nGROUP BY {mnemonic} ORDER BY {mnemonic}"
        keys = [*keys, (mnemonic, "")]
        inner |= {f"key{place}": key for place, (key, _) in enumerate(keys)}
        items = 'SELECT DISTINCT item.value FROM json_each(m."{}") list, json_each(list.value) item ORDER BY 1'
        outer = {name: f'm."{name}"' if name in own else _merged(items.format(name), name) for name in names}
        order = ", ".join(f"key{place}{direction} NULLS LAST" for place, (_, direction) in enumerate(keys))
        grouped = group(f"SELECT {_selected(inner)}\n{body}\nGROUP BY {mnemonic}")
        return f"SELECT {_selected(outer)}\nFROM {grouped} m\nORDER BY {order}"

    def _mnemonic_columns(self) -> dict[str, str]:
        formats = "replace(group_concat(DISTINCT r.format), ',', ', ')"
        return dict(zip(MNEMONIC_COLUMNS, (*[self._scope.mnemonic] * 2, formats, "count(*)"), strict=True))

    def _groups(self, names: tuple[str, ...], tables: str, where: str) -> str:
        """A record with several values of a field counts in the group of each."""
        known = {"records": "count(DISTINCT r.id)", "mnemonics": f"count(DISTINCT {self._scope.mnemonic})"}
        for place, name in enumerate(self._request.group_by):
            values = self._values(name)
            known[name] = f"each{place}.value" if values.rows else values.value
            tables += f"\nLEFT JOIN json_each({self._list(name)}) each{place}" if values.rows else ""
        most_first = _DESCENDING + ("mnemonics" if self._request.by_mnemonic else "records")
        order = []
        for name, direction in map(_split_key, (*self._request.sort, most_first, *self._request.group_by)):
            if name not in known:
                raise IsadbError(f"groups are sorted by {', '.join(known)}, and not by {name}")
            order.append(known[name] + direction)
        grouping = ", ".join(known[name] for name in self._request.group_by)
        selected = _selected({name: known[name] for name in names})
        return f"SELECT {selected}\n{tables}\n{where}\nGROUP BY {grouping} ORDER BY {', '.join(order)}"

    def _values(self, name: str) -> Values:
        field = field_named(name)
        if not field.values or field.is_of_operand:
            raise IsadbError(f"{name} can be tested, but it is no column; `isadb list fields` says which are")
        return field.values(self._scope)

    def _of_record(self, name: str) -> str:
        values = self._values(name)
        return _merged(values.each(), name) if values.rows else values.value

    def _list(self, name: str) -> str:
        return group(f"SELECT json_group_array(value) FROM {group(self._values(name).each())} WHERE value NOT NULL")

    def _key(self, key: str) -> tuple[str, str]:
        """What to sort by, and which way. Of several values, the one that would come first counts."""
        name, direction = _split_key(key)
        if self._request.by_mnemonic and name in MNEMONIC_COLUMNS:
            return self._mnemonic_columns()[name], direction
        extreme, values = "max" if direction else "min", self._values(name)
        value = group(f"SELECT {extreme}(value) FROM {group(values.each())}") if values.rows else values.value
        is_version = field_named(name).type is ValueType.VERSION
        return self._extreme(extreme, f"CAST({value} AS REAL)" if is_version else value), direction

    def _extreme(self, function: str, value: str) -> str:
        return f"{function}({value})" if self._request.by_mnemonic else value


def _split_key(key: str) -> tuple[str, str]:
    return key.removeprefix(_DESCENDING), " DESC" if key.startswith(_DESCENDING) else ""


def _selected(columns: dict[str, str]) -> str:
    return ",\n  ".join(f'{value} AS "{name}"' for name, value in columns.items())


def _merged(select: str, name: str) -> str:
    """A SELECT's one value as itself, or its several as text."""
    separator = " " if field_named(name).type is ValueType.TEXT else ", "
    return group(f"SELECT iif(count(value) > 1, group_concat(value, '{separator}'), min(value)) FROM {group(select)}")
