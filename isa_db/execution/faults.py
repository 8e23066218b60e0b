"""What stops a run, or is found along the way."""

from enum import StrEnum, auto


class Rule(StrEnum):
    BOUNDS = auto()
    RACE = auto()
    UNINITIALIZED = auto()
    WAIT = auto()
    STEPS = auto()
    DEADLOCK = auto()
    UNSUPPORTED = auto()


class Fault(Exception):
    """The scheduler knows the instruction, and makes a finding of it.

    `wave` counts within the batch. `cause` is the address of an earlier instruction that has a part in it.
    """

    def __init__(
        self, rule: Rule, message: str, wave: int | None = None, lane: int | None = None, cause: int | None = None
    ) -> None:
        super().__init__(message)
        self.rule = rule
        self.wave = wave
        self.lane = lane
        self.cause = cause
        self.effect: int | None = None  # the address of a later instruction, where the harm shows
        self.fix: str | None = None


def unsupported(message: str) -> Fault:
    return Fault(Rule.UNSUPPORTED, message)
