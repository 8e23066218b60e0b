"""LLVM's GPU instruction tables as a SQLite database, with an exact encoder and decoder."""

import os

# A checkout keeps cli/, migrations/ and data/ beside this package; a wheel keeps them inside it.
if not os.path.isdir(os.path.join(__path__[0], "data")):  # noqa: PTH112, PTH118
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120

__all__ = [
    "AnnotatedKernel",
    "AssemblyError",
    "Codec",
    "Database",
    "EncodeError",
    "Evaluation",
    "Finding",
    "GpuDiff",
    "Instruction",
    "IsadbError",
    "IsadbWarning",
    "KernelSummary",
    "Match",
    "Mended",
    "OperandKind",
    "PlacedInstruction",
    "RegisterFile",
    "RegisterRange",
    "RunError",
    "RunReport",
    "Severity",
    "extract_source",
    "import_source",
    "models",
    "open_database",
]

# Each name is imported when it is first used, since every command pays for what this module imports.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from isa_db.analysis.finding import Finding, Severity
    from isa_db.analysis.liveness import AnnotatedKernel
    from isa_db.analysis.mending.mender import Mended
    from isa_db.analysis.summary import KernelSummary
    from isa_db.api import Database, open_database
    from isa_db.api.asking import Match
    from isa_db.api.storage import extract_source, import_source
    from isa_db.asm.diagnostics import AssemblyError
    from isa_db.codec.codec import Codec
    from isa_db.codec.instruction import Instruction, OperandKind, RegisterFile, RegisterRange
    from isa_db.errors import EncodeError, IsadbError, IsadbWarning
    from isa_db.execution.report import RunError, RunReport
    from isa_db.listing.parts import PlacedInstruction
    from isa_db.reference.compare.gpus import GpuDiff
    from isa_db.semantics.wave.evaluation import Evaluation
    from isa_db.store import models
else:
    _HOMES = {
        "AnnotatedKernel": "analysis.liveness",
        "AssemblyError": "asm.diagnostics",
        "Codec": "codec.codec",
        "Database": "api",
        "EncodeError": "errors",
        "Evaluation": "semantics.wave.evaluation",
        "Finding": "analysis.finding",
        "GpuDiff": "reference.compare.gpus",
        "Instruction": "codec.instruction",
        "IsadbError": "errors",
        "IsadbWarning": "errors",
        "KernelSummary": "analysis.summary",
        "Match": "api.asking",
        "Mended": "analysis.mending.mender",
        "OperandKind": "codec.instruction",
        "PlacedInstruction": "listing.parts",
        "RegisterFile": "codec.instruction",
        "RegisterRange": "codec.instruction",
        "RunError": "execution.report",
        "RunReport": "execution.report",
        "Severity": "analysis.finding",
        "extract_source": "api.storage",
        "import_source": "api.storage",
        "open_database": "api",
        "models": "store.models",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"isa_db.{_HOMES[name]}")
        return module if name == "models" else getattr(module, name)

    def __dir__() -> list[str]:
        return __all__
