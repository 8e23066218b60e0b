"""clang's builtins and LLVM's intrinsics, and the instructions that they give."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import WhereItHolds, in_each_mode
from isa_db.store.view import GPU, MODE, described, rows_of, view


class Builtin(Entity):
    """A `__builtin_amdgcn_` function of clang, or an `llvm.amdgcn.` intrinsic. Its modes are those with its feature."""

    __tablename__ = "builtin"
    __table_args__ = (index_by("name"),)
    name: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    kind: Mapped[str] = doc("builtin or intrinsic.")
    signature: Mapped[str] = doc("With vectors as OpenCL writes them, and as3 for an address space; or in LLVM's IR.")
    constant_arguments: Mapped[str] = doc("Those that must be constants, counted from 1, between spaces.")
    feature: Mapped[str | None] = doc("What clang demands of the GPU. A comma means and.")
    intrinsics: Mapped[str] = doc("The intrinsics that a builtin calls, between spaces.")
    note: Mapped[str | None] = doc("What compiling it cannot tell. Model-written.")
    origin: Mapped[str] = doc("The compiler that was asked.")


class BuiltinLink(Entity):
    """An instruction that a call compiles to. The rows of one `condition` are in the order of the code."""

    __tablename__ = "builtin_link"
    __table_args__ = index_by("builtin"), index_by("mnemonic")
    builtin: Mapped[str] = doc("A builtin's or an intrinsic's full name.")
    mode_set_id: Mapped[WhereItHolds]
    condition: Mapped[str] = doc("The call's types, constants or kind of arguments, where several were tried.")
    mnemonic: Mapped[str | None] = doc("NULL where the call compiles to no instruction, or only to moves.")
    extension: Mapped[str | None] = doc("DPP16 or DPP8, where the call gives that form.")
    is_main: Mapped[bool] = doc("Whether the call is there for it. The others prepare operands or finish the result.")


VIEWS = [
    view(
        "builtins",
        "clang's builtins and LLVM's intrinsics for AMDGPU.",
        rows_of("builtin", "y"),
        *described("y", Builtin, "name kind signature constant_arguments feature intrinsics note origin"),
    ),
    view(
        "builtin_instructions",
        "What a call of each compiles to, with a row for each mode of each GPU on which it compiles.",
        in_each_mode(BuiltinLink),
        *described("y", BuiltinLink, "builtin condition mnemonic extension is_main"),
        *GPU,
        *MODE,
    ),
]
