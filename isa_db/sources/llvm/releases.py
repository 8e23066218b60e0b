"""What differs between releases of LLVM, besides the rows of data/amdgpu and the calls in releases.h."""

from typing import NamedTuple


class Release(NamedTuple):
    """Each layout is a format of Python's `struct`, for a structure that LLVM's headers do not declare."""

    number: int
    match_row: str  # its mnemonic, record, converter and predicate set; the classes follow
    image: str  # the words of data and of address in MIMGInfo
    image_operation: str  # the facts of MIMGBaseOpcodeInfo that amdgpu/facts.py names
    encoding_families: int  # the columns of the table from pseudos to real records
    has_exact_lit: bool  # in a 64-bit operand, lit() makes a 32-bit literal and is printed wherever it matters
    prints_i16_floats: bool  # an inline float in an i16 operand is printed as such, not as the bits of a half

    @property
    def source(self) -> str:
        """The name of its bundled tables."""
        return f"llvm-{self.number}"


RELEASES = {
    each.number: each
    for each in (
        Release(22, "<4H", "<5xBB", "<9x5BxBBB", 13, has_exact_lit=False, prints_i16_floats=False),
        Release(23, "<H2xI2H", "<9xBB", "<9x5BxBBB", 15, has_exact_lit=True, prints_i16_floats=True),
    )
}
