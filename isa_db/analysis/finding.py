"""What a rule reports."""

from enum import StrEnum
from typing import NamedTuple


class RuleName(StrEnum):
    WAIT = "wait"
    HAZARD = "hazard"
    REGISTERS = "registers"
    DESCRIPTOR = "descriptor"
    PORT = "port"
    INCOMPLETE = "incomplete"
    LAUNCH = "launch"
    UNSET = "unset"
    UNDEFINED = "undefined"
    TUNING = "tuning"


RULE_PURPOSES = {
    RuleName.WAIT: "A register or LDS is used before the wait for the access that holds it.",
    RuleName.HAZARD: "Instructions are combined in a way that the hardware does not guard against.",
    RuleName.REGISTERS: "The code uses more registers than its descriptor declares.",
    RuleName.DESCRIPTOR: "The descriptor and the metadata disagree.",
    RuleName.PORT: "The GPU lacks what the code uses, or treats it differently.",
    RuleName.INCOMPLETE: "Reachable code could not be judged.",
    RuleName.LAUNCH: "No runtime can launch the kernel.",
    RuleName.UNSET: "A register is read that nothing has set.",
    RuleName.UNDEFINED: "An operand names a symbol that nothing defines.",
    RuleName.TUNING: "A wait or an s_nop costs time for nothing.",
}

CHECK_NAMES: frozenset[str] = frozenset(
    [
        *("replay", "expert-result", "expert-source", "lds-copy", "barrier-store", "barrier-load"),
        *("clause-length", "clause-type", "tight-wait", "needless-nop"),
        *(f"unknown-{what}" for what in ("bytes", "instruction", "gpu", "mode", "part", "call", "jump", "indexed")),
    ]
)
"""What `Finding.hazard` may hold beside the names of the views `hazards` and `instruction_restrictions`."""


class Severity(StrEnum):
    ERROR = "error"  # the hardware can give a wrong result
    WARNING = "warning"
    NOTE = "note"  # only LLVM demands it, or it costs only time


class Scrutiny(NamedTuple):
    """What the user wants to hear of. The checker drops the rest, so a rule needs this only to save itself work, or
    where the fix of one finding would hide another."""

    strict: bool = False
    notes: bool = False
    ignored: frozenset[str] = frozenset()  # names of rules and hazards

    @property
    def llvm_severity(self) -> Severity:
        """Of what only LLVM demands."""
        return Severity.ERROR if self.strict else Severity.NOTE

    def wants(self, severity: Severity, *names: str | None) -> bool:
        return (self.notes or severity != Severity.NOTE) and self.ignored.isdisjoint(names)


class Position(NamedTuple):
    """A line of a source file, or an address in a code object."""

    file: str
    line: int | None = None
    address: int | None = None
    callers: tuple[str, ...] = ()  # the calls of macros and the includes that led to the line, the innermost first

    def __str__(self) -> str:
        position = self.line if self.address is None else f"{self.address:#x}"
        return self.file if position is None else f"{self.file}:{position}"

    def seen_from(self, other: "Position") -> str:
        """For a message about `other`."""
        if self.address is not None:
            return f"{self.address:#x}"
        return f"line {self.line}" if self.file == other.file else str(self)


class Quote(NamedTuple):
    """An instruction that a finding is about."""

    place: Position
    text: str


class Action(StrEnum):
    INSERT_BEFORE = "insert_before"
    REPLACE = "replace"  # with no lines, it removes the instruction
    RENAME = "rename"  # the one line is a mnemonic, and the operands stay as they are written
    DROP_SUFFIX = "drop_suffix"  # _e32 or _e64
    REWRITE = "rewrite"  # as REPLACE, with {0}, {1} and so on for the operands as they are written


class Edit(NamedTuple):
    """A change of the instruction at a finding's place that a program can make."""

    action: Action
    lines: tuple[str, ...]


class Finding(NamedTuple):
    rule: RuleName
    severity: Severity
    message: str
    fix: str | None  # for `wait` and `hazard`, the instructions to put before `place`, a line each
    kernel: str | None
    gpu: str
    place: Position
    instructions: tuple[Quote, ...] = ()  # the cause first, where there are two
    uses: int = 1  # how many instructions a finding of `port` stands for
    hazard: str | None = None  # its name in the view `hazards`, or that of another check within the rule
    edit: Edit | None = None  # None where mending it takes judgement
    source: Position | None = None  # the line that a compiler made it from, by the debug information
