"""LLVM's GPU instruction tables as a SQLite database, with an exact encoder and decoder."""

import os

# A checkout keeps cli/, migrations/ and data/ beside this package; a wheel keeps them inside it.
if not os.path.isdir(os.path.join(__path__[0], "data")):  # noqa: PTH112, PTH118
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120

__all__ = [
    "AssemblyError",
    "Codec",
    "Database",
    "EncodeError",
    "GpuDiff",
    "Instruction",
    "IsadbError",
    "IsadbWarning",
    "Match",
    "PlacedInstruction",
    "models",
    "open_database",
]

# Each name is imported when it is first used, since every command pays for what this module imports.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from isa_db.api import (
        AssemblyError,
        Codec,
        Database,
        EncodeError,
        GpuDiff,
        Instruction,
        IsadbError,
        IsadbWarning,
        Match,
        PlacedInstruction,
        open_database,
    )
    from isa_db.store import models
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module("isa_db.store.models") if name == "models" else getattr(import_module("isa_db.api"), name)

    def __dir__() -> list[str]:
        return __all__
