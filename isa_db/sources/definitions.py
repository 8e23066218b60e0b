"""What a target defines for all its records. Questions need these, and not the rest of a source's tables."""

from collections.abc import Container
from typing import NamedTuple

# In the order of their bits, as llvm/MC/MCInstrDesc.h gives them.
MCID_FLAGS = """
PreISelOpcode Variadic HasOptionalDef Pseudo Meta Return EHScopeReturn Call Barrier Terminator Branch
IndirectBranch Compare MoveImm MoveReg Bitcast Select DelaySlot FoldableAsLoad MayLoad MayStore MayRaiseFPException
Predicable NotDuplicable UnmodeledSideEffects Commutable ConvertibleTo3Addr UsesCustomInserter HasPostISelHook
Rematerializable CheapAsAMove ExtraSrcRegAllocReq ExtraDefRegAllocReq RegSequence ExtractSubreg InsertSubreg Convergent
Add Trap VariadicOpsAreDefs Authenticated
""".split()  # noqa: SIM905


class Feature(NamedTuple):
    name: str  # as -mattr spells it: "dot2-insts"
    description: str | None = None
    implies: tuple[str, ...] = ()


class Clause(NamedTuple):
    """A clause of a formula. It holds when a feature of `present` is on, or one of `absent` is off."""

    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()

    def holds(self, features: Container[str]) -> bool:
        return any(name in features for name in self.present) or any(name not in features for name in self.absent)

    @property
    def text(self) -> str:
        return " or ".join([*self.present, *(f"not {name}" for name in self.absent)])


class Processor(NamedTuple):
    name: str  # "gfx803"
    features: tuple[str, ...] | None = None  # every feature that is on by default, implied ones too
    generation: str | None = None  # "GFX8"
    architecture: str | None = None  # "GCN3"
    names: tuple[tuple[str, str], ...] = ()  # (kind, name); kinds: "code name", "product", "generation", "architecture"
    elf_machine: int | None = None  # the low byte of a code object's e_flags
    sched_model: str | None = None
    is_generic: bool = False  # stands for several chips, as gfx11-generic does


class Mode(NamedTuple):
    """One way to run a processor."""

    processor: str
    wave: int | None = None  # 32 or 64
    true16: bool | None = None  # None where the processor has no such choice
    hw_mode: int = 0  # selects among `RegisterClass.variants`
    is_default: bool = True


class Register(NamedTuple):
    name: str  # "VGPR0_VGPR1"
    text: str | None = None  # "v[0:1]"
    encoding: int | None = None
    bits: int | None = None
    parts: tuple[str, ...] = ()  # sub-registers; a wide tuple lists only its single registers
