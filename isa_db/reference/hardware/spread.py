"""Reading a fact on several GPUs at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from isa_db.isa.gpus import Configuration

_Item = TypeVar("_Item", bound=Hashable)


def with_gpus(
    modes: Sequence[Configuration], read: Callable[[Configuration], Iterable[_Item]]
) -> dict[_Item, list[str]]:
    """Each item that `read` gives in some mode, with the processors where it does."""
    found: dict[_Item, list[str]] = {}
    for mode in modes:
        for item in dict.fromkeys(read(mode)):
            found.setdefault(item, []).append(mode.processor)
    return found
