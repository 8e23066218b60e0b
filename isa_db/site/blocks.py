"""A page holds all GPUs. Each of its parts is written once for the GPUs on which it is the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from isa_db.site.lineup import Lineup


class Block(NamedTuple):
    groups: tuple[int, ...]  # the numbers of the GPU groups on which it shows; none for all
    label: str
    value: Any


def merge(
    lineup: Lineup, values: Iterable[tuple[int | None, int | None, Any]], key: Callable[[Any], Hashable] | None = None
) -> list[Block]:
    """`values` has each with its group and, where that matters, its wave size. The newest GPUs come first.

    An empty value gets no block. `key` is for values that cannot be hashed.
    """
    firsts: dict[Hashable, Any] = {}
    places: dict[Hashable, dict[int | None, list[int | None]]] = defaultdict(lambda: defaultdict(list))
    for group, wave, value in values:
        if value:
            identity = key(value) if key else value
            firsts.setdefault(identity, value)
            places[identity][group].append(wave)
    blocks = []
    for identity, waves in places.items():
        by_wave = defaultdict(list)
        for group in (group for group in waves if group is not None):
            by_wave[waves[group][0] if len(waves[group]) == 1 else None].append(group)
        label = "; ".join(lineup.label(each) + (f" in wave{wave}" if wave else "") for wave, each in by_wave.items())
        blocks.append(Block(tuple(group for group in waves if group is not None), label, firsts[identity]))
    return sorted(blocks, key=lambda block: -max(block.groups, default=0))
