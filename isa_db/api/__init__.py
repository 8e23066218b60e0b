"""The one door, for commands and for Python programs. `isa_db` re-exports its names.

Each method imports what it needs when it is called, since every command pays for what is imported here.
"""

import os

from isa_db.api.asking import Asking
from isa_db.api.assembling import Assembling
from isa_db.api.checking import Checking
from isa_db.api.coding import Coding
from isa_db.api.disassembling import Disassembling
from isa_db.api.evaluating import Evaluating
from isa_db.api.hardware import Hardware
from isa_db.api.matrices import Matrices
from isa_db.api.reference import LookingUp
from isa_db.api.running import Running
from isa_db.api.storage import Storage


class Database(
    Asking, LookingUp, Storage, Coding, Assembling, Disassembling, Evaluating, Matrices, Hardware, Checking, Running
):
    """One target of one source. Use it, and the codecs that it makes, in the thread that opened it."""


def open_database(
    path: str | os.PathLike[str] | None = None, *, source: str | None = None, target: str | None = None
) -> Database:
    """Opens a file of your own, or the bundled database, for reading. The defaults are llvm-23 and amdgpu."""
    return Database(path, source=source, target=target)
