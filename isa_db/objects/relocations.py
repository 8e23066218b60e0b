"""What a relocation puts into the bytes that it covers."""

from enum import Enum, auto

from isa_db.errors import IsadbError
from isa_db.objects.model import RelocationType

_BRANCH_ORIGIN = 4  # a branch counts words from the end of its own


class Origin(Enum):
    """What a relocation's value is measured from."""

    ZERO = auto()
    PLACE = auto()  # its own address
    TABLE = auto()  # The distance from its own address to the symbol's slot in the global offset table.


def origin_of(kind: RelocationType) -> Origin:
    if kind.name.startswith("GOTPCREL"):
        return Origin.TABLE
    return Origin.PLACE if kind.name.startswith("REL") else Origin.ZERO


def field_bytes(kind: RelocationType, value: int) -> bytes:
    if kind == RelocationType.REL16:
        return branch_words(value).to_bytes(2, "little", signed=True)
    whole = (value % (1 << 64)).to_bytes(8, "little")
    if kind.name.endswith("64"):
        return whole
    return whole[4:] if kind.name.endswith("_HI") else whole[:4]


def branch_words(distance: int) -> int:
    """`distance` is in bytes from the start of the branch."""
    words, rest = divmod(distance - _BRANCH_ORIGIN, 4)
    if rest:
        raise IsadbError(f"the target is {distance} bytes away, which is not a whole number of words")
    if not -0x8000 <= words < 0x8000:
        raise IsadbError(f"the target is {words} words away, and a branch reaches from -32768 to 32767")
    return words
