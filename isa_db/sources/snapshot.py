"""`Tables` as a file: xz-compressed JSON, a list per field, with each distinct tuple stored once.

The layout follows the type annotations of the records. A tuple is written as its index in the pool of its type.
"""

import dataclasses
import json
import lzma
from collections import defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from isa_db.errors import IsadbError
from isa_db.sources.records import Tables


def write_snapshot(tables: Tables, path: str | PathLike[str]) -> None:
    """Equal tables give equal content."""
    packer = _Packer()
    fields: dict[str, Any] = {}
    for name, kind in get_type_hints(Tables).items():
        value = getattr(tables, name)
        fields[name] = packer.pack(get_args(kind)[0], value) if get_origin(kind) is list else value
    content = json.dumps({"tables": fields, "pools": packer.pools}, separators=(",", ":"))
    Path(path).write_bytes(lzma.compress(content.encode()))


def snapshot_content(path: str | PathLike[str]) -> bytes:
    """The file decompressed. Compare this, since compressed bytes depend on the version of liblzma."""
    try:
        return lzma.decompress(Path(path).read_bytes())
    except lzma.LZMAError as error:
        raise IsadbError(f"{path} is not a snapshot, or is damaged: {error}") from error


def read_snapshot(path: str | PathLike[str]) -> Tables:
    """A field that the file predates gets its default."""
    content = json.loads(snapshot_content(path))
    unpacker = _Unpacker(content["pools"])
    kinds = get_type_hints(Tables)
    fields: dict[str, Any] = {}
    for field in dataclasses.fields(Tables):
        if field.name in content["tables"]:
            kind, value = kinds[field.name], content["tables"][field.name]
            fields[field.name] = unpacker.unpack(get_args(kind)[0], value) if get_origin(kind) is list else value
    return Tables(**fields)


def _without_none(kind: Any) -> Any:
    if isinstance(kind, UnionType):
        return next(member for member in get_args(kind) if member is not NoneType)
    return kind


def _is_sequence(kind: Any) -> bool:
    return get_args(kind)[-1:] == (...,)


def _is_tuple(kind: Any) -> bool:
    return issubclass(get_origin(kind) or kind, tuple)


def _members(kind: Any) -> dict[str, Any]:
    """The fields of a NamedTuple, or the positions of a plain tuple of fixed length."""
    if get_origin(kind):
        return {str(position): member for position, member in enumerate(get_args(kind))}
    return get_type_hints(kind)


def _pool_name(kind: Any) -> str:
    if _is_sequence(kind):
        return f"{_pool_name(get_args(kind)[0])}[]"
    return f"({','.join(map(_pool_name, get_args(kind)))})" if get_args(kind) else str(kind.__name__)


class _Packer:
    def __init__(self) -> None:
        self.pools: dict[str, dict[str, list[Any]]] = {}
        self._indexes: dict[str, dict[Any, int]] = defaultdict(dict)

    def pack(self, kind: Any, tuples: Sequence[Any]) -> dict[str, list[Any]]:
        if _is_sequence(kind):
            items = [item for sequence in tuples for item in sequence]
            return {"lengths": list(map(len, tuples)), "items": self._column(get_args(kind)[0], items)}
        return {
            name: self._column(member, [value[position] for value in tuples])
            for position, (name, member) in enumerate(_members(kind).items())
        }

    def _column(self, kind: Any, values: list[Any]) -> list[Any]:
        kind = _without_none(kind)
        if not _is_tuple(kind):
            return values
        name = _pool_name(kind)
        indexes = self._indexes[name]
        known = len(indexes)
        column = [None if value is None else indexes.setdefault(value, len(indexes)) for value in values]
        for key, added in self.pack(kind, list(indexes)[known:]).items():
            self.pools.setdefault(name, {}).setdefault(key, []).extend(added)
        return column


class _Unpacker:
    def __init__(self, pools: dict[str, dict[str, list[Any]]]) -> None:
        self._packed = pools
        self._pools: dict[str, list[Any]] = {}

    def unpack(self, kind: Any, packed: dict[str, list[Any]]) -> list[Any]:
        if _is_sequence(kind):
            items = tuple(self._column(get_args(kind)[0], packed["items"]))
            end = 0
            return [items[end : (end := end + length)] for length in packed["lengths"]]
        count = len(next(iter(packed.values())))
        columns = [
            self._column(member, packed[name]) if name in packed else [kind._field_defaults[name]] * count
            for name, member in _members(kind).items()
        ]
        return list(map(tuple if get_origin(kind) else kind._make, zip(*columns, strict=True)))

    def _column(self, kind: Any, values: list[Any]) -> list[Any]:
        kind = _without_none(kind)
        if not _is_tuple(kind):
            return values
        name = _pool_name(kind)
        if name not in self._pools:
            self._pools[name] = self.unpack(kind, self._packed[name])
        pool = self._pools[name]
        return [None if index is None else pool[index] for index in values]
