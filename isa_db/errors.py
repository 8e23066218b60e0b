"""The errors that isadb raises for input it refuses."""

import warnings
from collections.abc import Iterable


class IsadbError(Exception):
    """Refused input. The message names the cause and is fit to show to a user."""


class EncodeError(IsadbError):
    """Text that is no instruction on this GPU. `column` counts from 1."""

    def __init__(self, message: str, column: int = 1) -> None:
        super().__init__(message)
        self.message = message
        self.column = column


class IsadbWarning(UserWarning):
    """What the command line prints as a warning, such as the number of records that a query could not judge."""


def warn(message: str) -> None:
    warnings.warn(message, IsadbWarning, stacklevel=2)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause that offers the known names nearest to `name`, or nothing if none is near."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), spellings, n=3)
    return f"; did you mean {', '.join(spellings[match] for match in nearest)}?" if nearest else ""
