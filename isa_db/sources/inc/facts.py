"""What the files of one target have said so far, before references between tables are followed."""

from dataclasses import dataclass, field
from typing import NamedTuple

from isa_db.sources.definitions import Clause, Feature, Processor
from isa_db.sources.parts import AssemblerClass, Operand
from isa_db.sources.records import Alias, Record

ListKey = str | int
"""How a row refers to a shared list: by label up to LLVM 16, by offset from LLVM 17 on."""


def list_key(text: str) -> ListKey:
    return int(text) if text.isdigit() else text


class ListPart(NamedTuple):
    """Registers `start` to `stop` of a shared list that has `length` of them. None reaches to its end."""

    key: ListKey
    start: int = 0
    stop: int | None = None
    length: int | None = None


class Description(NamedTuple):
    """A row of the instruction table. None in place of a list is an empty list."""

    record: Record
    operands: ListKey | None
    uses: ListPart | None
    defs: ListPart | None


class RawMatchRow(NamedTuple):
    mnemonic: str
    record: str
    converter: str
    predicate_set: str
    classes: tuple[str, ...]


class Matcher(NamedTuple):
    """The match rows of one file, each with its variant."""

    is_whole: bool
    rows: list[tuple[RawMatchRow, int | None]]


@dataclass
class Facts:
    whole_files: dict[str, str] = field(default_factory=dict)  # by kind
    has_excerpts: bool = False
    record_count: int | None = None
    record_names: dict[int, str] = field(default_factory=dict)
    record_numbers: dict[str, int] = field(default_factory=dict)
    descriptions: dict[str, Description] = field(default_factory=dict)
    operand_lists: dict[ListKey, tuple[Operand, ...]] = field(default_factory=dict)
    register_lists: dict[ListKey, tuple[str, ...]] = field(default_factory=dict)
    operand_names: dict[str, dict[int, str]] = field(default_factory=dict)  # by record, then position
    base_encodings: dict[str, int] = field(default_factory=dict)

    required_sets: dict[str, str] = field(default_factory=dict)  # by record: "HasDPP_isGFX9Plus"
    predicate_sets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    predicates: set[str] = field(default_factory=set)
    formulas: dict[str, tuple[Clause, ...]] = field(default_factory=dict)  # over C++ names: "FeatureDPP"

    matchers: list[Matcher] = field(default_factory=list)
    conversions: dict[str, dict[int, int]] = field(default_factory=dict)  # by converter: slot to operand
    assembler_classes: list[AssemblerClass] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)

    register_names: dict[int, str] = field(default_factory=dict)
    register_encodings: list[int] = field(default_factory=list)
    subregisters: list[list[int]] = field(default_factory=list)
    class_bits: dict[str, int | None] = field(default_factory=dict)
    class_members: dict[str, tuple[str, ...]] = field(default_factory=dict)
    class_variants: dict[str, list[tuple[int, str]]] = field(default_factory=dict)

    features: dict[str, Feature] = field(default_factory=dict)  # by C++ name
    processors: dict[str, Processor] = field(default_factory=dict)
    hw_modes: dict[int, tuple[Clause, ...]] = field(default_factory=dict)  # when each selects its register classes

    def feature_spellings(self) -> dict[str, str]:
        """The name that -mattr takes for each C++ name."""
        return {name: feature.name for name, feature in self.features.items()}
