"""The layouts that differ between releases of LLVM. releases.h has the calls that differ."""

from typing import NamedTuple


class Release(NamedTuple):
    """Each layout is a format of Python's `struct`, for a structure that LLVM's headers do not declare."""

    number: int
    match_row: str  # its mnemonic, record, converter and predicate set; the classes follow
    image: str  # the words of data and of address in MIMGInfo
    image_operation: str  # the facts of MIMGBaseOpcodeInfo that amdgpu/facts.py names
    encoding_families: int  # the columns of the table from pseudos to real records

    @property
    def source(self) -> str:
        """The name of its bundled tables."""
        return f"llvm-{self.number}"


RELEASES = {
    each.number: each
    for each in (
        Release(22, "<4H", "<5xBB", "<9x5BxBBB", 13),
        Release(23, "<H2xI2H", "<9xBB", "<9x5BxBBB", 15),
    )
}
