"""The facts of a record that the codec is keyed on. data/amdgpu/traits.tsv says what most of them mean."""

from enum import StrEnum, auto

NEEDS = "needs "  # before a feature that the assembler asks for, although no predicate does


class Fact(StrEnum):
    A16 = auto()
    ADDRESS_WORDS = auto()
    ASSEMBLER_ONLY = auto()
    BVH = auto()
    COORDINATES = auto()
    DATA_WORDS = auto()
    EVEN_DATA = auto()
    EXTRA_WORDS = auto()
    FREE_M0_LANE = auto()
    G16 = auto()
    GRADIENTS = auto()
    HAS_HALVES = auto()
    HINTS_AS_STORE = auto()
    IMAGE = auto()
    INDEPENDENT_SOURCES = auto()
    LOD = auto()
    MSAA = auto()
    NAMES_VERSION = auto()
    NEGATES_BY_BLGP = auto()
    NO_ABSOLUTE_VALUE = auto()
    NULL_REGISTER = auto()
    ONE_SCALAR_SOURCE = auto()
    PACKED_SINGLES = auto()
    PERMUTES_LANES = auto()
    PREFERS_VOPD3 = auto()
    REVERSED_SOURCES = auto()
    SCALAR_BUFFER = auto()
    SCALED_BY_FORMAT = auto()
    SELECTS_BYTE = auto()
    SIZED_BY_FORMAT = auto()
    STORES_WITH_TFE = auto()
    UNALIGNED_RESULT = auto()
    VGPR_SOURCE = auto()
    WHOLE_DESTINATION = auto()
    WIDE_DPP = auto()
    WRITES_AGPR = auto()
