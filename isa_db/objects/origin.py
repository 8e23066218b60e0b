"""Whether a file shows that it comes from an LLVM after the first bundled release, whose ways it then needs."""

import re

from isa_db.objects.model import ObjectFile
from isa_db.store.releases import RELEASES

_FIRST_RELEASE = int(RELEASES[0].rpartition("-")[2])
_VERSION = r"(?:clang version|LLVM version|LLD) (\d{1,3})\."
_NEW_TRIPLE = r"amdgpu[\w.]{0,20}-amd-"  # Releases up to 22 know only amdgcn.


def is_newer_object(value: ObjectFile) -> bool:
    """By the tools that its comments name, or by the target in its metadata."""
    comments = (str(each.data, "latin-1") for each in value.sections if each.name == ".comment")
    if any(_is_newer(number) for comment in comments for number in re.findall(_VERSION, comment)):
        return True
    return any(re.search(_NEW_TRIPLE.encode(), note.data) for note in value.notes)


def is_newer_source(text: str) -> bool:
    """By `.ident` or `.amdgcn_target`, in some whole lines of a source."""
    if ".ident" not in text and ".amdgcn_target" not in text:
        return False
    signs = rf'(?m)^[ \t]*\.(?:amdgcn_target[ \t]+"{_NEW_TRIPLE}|ident[ \t]+"[^"\n]{{0,200}}?{_VERSION})'
    return any(not number or _is_newer(number) for number in re.findall(signs, text))


def _is_newer(number: str) -> bool:
    return int(number) > _FIRST_RELEASE
