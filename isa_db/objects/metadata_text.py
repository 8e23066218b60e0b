"""Metadata as the YAML of `.amdgpu_metadata`.

LLVM types a scalar by its spelling alone, quoted or not, and only a tag such as `!str` says otherwise. So the library
parses and prints, and the types are settled here.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from isa_db.errors import IsadbError
from isa_db.objects.metadata_schema import KeyPath, find_fault

MAX_DEPTH = 64
"""How deep maps and lists may nest."""

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_TAGS = {"!str": str, "!int": int, "!bool": bool, "!float": float, "!nil": type(None)}
_WIDTH = 1 << 20  # so that no scalar is folded
_match_integer = re.compile(r"(?i)-?(?:0x[0-9a-f]{1,16}|0b[01]{1,64}|0o?[0-7]{1,22}|0|[1-9][0-9]{0,19})").fullmatch
_match_decimal = re.compile(r"(?ai)\s*[-+]?(?:(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)").fullmatch
_match_hex_float = re.compile(r"(?i)[-+]?0x[0-9a-f]++\.?[0-9a-f]*+(?:p[-+]?[0-9]{1,2})?").fullmatch
_find_assembler_syntax = re.compile(r"""[;#'"\\]|//|/\*|[^ -~]""").search


class MetadataError(IsadbError):
    """`line` counts from 0 in the YAML."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def parse_metadata(text: str) -> dict[Any, Any]:
    """Raises MetadataError, also for a document that LLVM would not take as HSA metadata."""
    lines: dict[KeyPath, int] = {}
    try:
        events: Iterator[Any] = (event for event in yaml.parse(text, _Loader) if not _is_frame(event))
        first = next(events, None)
        document = _read_node(first, events, (), lines) if first else {}
        if surplus := next(events, None):
            raise MetadataError("the metadata holds a second YAML document", surplus.start_mark.line)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise MetadataError(f"the metadata is not YAML: {error.problem}", line) from None
    except (yaml.YAMLError, UnicodeError):
        raise MetadataError("the metadata holds a control character, or bytes that are not UTF-8") from None
    if fault := find_fault(document):
        raise MetadataError(fault.message, lines.get(fault.path, 0))
    return dict(document)


def format_metadata(document: dict[Any, Any]) -> str:
    """YAML that both `parse_metadata` and llvm-mc read back as the same document."""
    node = _node_of(document, 0)
    return str(yaml.serialize(node, Dumper=_Dumper, explicit_start=True, explicit_end=True, width=_WIDTH))


def _is_frame(event: object) -> bool:
    return not isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)


def _read_node(event: Any, events: Iterator[Any], path: KeyPath, lines: dict[KeyPath, int]) -> Any:
    line = event.start_mark.line
    lines.setdefault(path, line)
    if isinstance(event, yaml.ScalarEvent):
        return _read_scalar(event)
    if isinstance(event, yaml.AliasEvent):
        raise MetadataError("the metadata cannot use YAML's aliases", line)
    if len(path) >= MAX_DEPTH:
        raise MetadataError(f"the metadata nests deeper than the limit of {MAX_DEPTH}", line)
    members: dict[Any, Any] = {}
    is_list = isinstance(event, yaml.SequenceStartEvent)
    while not isinstance(member := next(events), yaml.CollectionEndEvent):
        key = len(members) if is_list else _read_key(member, members)
        lines[(*path, key)] = member.start_mark.line
        members[key] = _read_node(member if is_list else next(events), events, (*path, key), lines)
    return list(members.values()) if is_list else members


def _read_key(event: Any, earlier: dict[Any, Any]) -> object:
    if not isinstance(event, yaml.ScalarEvent) or not event.value:
        raise MetadataError("a key of the metadata must be a name or a number", event.start_mark.line)
    if (key := _read_scalar(event)) in earlier:
        raise MetadataError(f"the key {event.value[:80]!a} is repeated", event.start_mark.line)  # type: ignore[union-attr]
    return key


def _read_scalar(event: Any) -> object:
    wanted = _TAGS.get(event.tag)
    if wanted is str or event.style in ("|", ">"):
        return event.value
    if event.tag == "!nil":
        return None
    if not event.value and not event.style:
        return []
    value = _by_spelling(event.value)
    if wanted is float and type(value) is int:
        return float(value)
    if wanted and type(value) is not wanted:
        raise MetadataError(f"{event.value[:80]!a} is no {event.tag}", event.start_mark.line)
    return value


def _by_spelling(text: str) -> object:
    if _match_integer(text):
        digits = text.removeprefix("-")
        number = int(text, 8 if digits.startswith("0") and digits.isdigit() else 0)
        if -(1 << 63) <= number < 1 << 64:
            return number
    if not text or _match_decimal(text):
        return float(text or 0)
    if _match_hex_float(text) and len(text) < 100:
        return float.fromhex(text)
    return {"true": True, "false": False}.get(text, text)


def _node_of(value: object, depth: int) -> yaml.Node:
    if depth > MAX_DEPTH:
        raise IsadbError(f"the metadata nests deeper than the limit of {MAX_DEPTH}")
    if isinstance(value, dict):
        pairs = [(_node_of(key, depth + 1), _node_of(member, depth + 1)) for key, member in value.items()]
        return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=False)
    if isinstance(value, list):
        members = [_node_of(member, depth + 1) for member in value]
        return yaml.SequenceNode("tag:yaml.org,2002:seq", members, flow_style=all(type(each) is int for each in value))
    if isinstance(value, str):
        tag = "tag:yaml.org,2002:str" if _by_spelling(value) == value else "!str"
        return yaml.ScalarNode(tag, value, style='"' if _find_assembler_syntax(value) or tag == "!str" else None)
    if isinstance(value, int):
        return yaml.ScalarNode(f"tag:yaml.org,2002:{type(value).__name__}", str(value).lower())
    if isinstance(value, float):
        return yaml.ScalarNode("!float", repr(value), style='"')
    if value is None:
        return yaml.ScalarNode("!nil", "", style='"')
    raise IsadbError("the metadata holds binary data, which its YAML cannot")
