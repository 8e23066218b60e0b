"""Following every path from an instruction, for as far as a hazard reaches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from isa_db.analysis.flow import Graph
from isa_db.analysis.hazards.kinds import HazardTraits

HORIZON = 256  # instructions; it keeps the time linear where a hazard lasts until something ends it

Counts = tuple[int, ...]
Links = dict[int, list[int]]


class Needs:
    """What must lie between two instructions, from a cell such as `3, 1 valu`. Reaching any one count is enough."""

    def __init__(self, cell: str) -> None:
        terms = [term.partition(" ") for term in cell.split(", ")]
        self.counts = tuple(int(count) for count, _, _ in terms)
        self.kinds = [kind for _, _, kind in terms]
        self._after: dict[tuple[Counts, HazardTraits], Counts] = {}

    def after(self, counts: Counts, traits: HazardTraits) -> Counts:
        """What is still needed after an instruction: nothing, once a count is reached."""
        if (left := self._after.get((counts, traits))) is None:
            left = tuple(count - _worth(kind, traits) for count, kind in zip(counts, self.kinds, strict=False))
            left = self._after[counts, traits] = left if min(left, default=0) > 0 else ()
        return left


def _worth(kind: str, traits: HazardTraits) -> int:
    if kind.startswith("!"):
        return kind[1:] not in traits.kinds
    return kind in traits.kinds if kind else traits.wait_states


class Direction(NamedTuple):
    stride: int
    links: Links  # where the next step is not simply the neighbour


def directions(graph: Graph) -> tuple[Direction, Direction]:
    """Forward and backward, through the blocks that can be reached."""
    forward = graph.onward(graph.live_blocks)
    backward: Links = {block.start: [] for block in graph.live_blocks}
    for last, starts in forward.items():
        for start in starts:
            backward[start].append(last)
    return Direction(1, forward), Direction(-1, backward)


class PathSearch(NamedTuple):
    traits: Sequence[HazardTraits]  # of each step
    direction: Direction
    needs: Needs
    through: str | None  # a kind that the path must cross
    inserted: Mapping[int, list[HazardTraits]]  # what stands before some steps; only for a search backward

    def near(
        self, start: int, counts: Counts, is_barrier: Callable[[int], bool] | None = None
    ) -> Iterator[tuple[int, Counts]]:
        """Yields each step that is too near to `start`, with what is missing between the two.

        A path is not followed past a step for which `is_barrier` holds.
        """
        traits, (stride, links), needs, through, inserted = self
        frontier = [(start, counts, through is None)]
        seen = set()
        for _ in range(HORIZON):
            reached = []
            for index, left, has_crossed in frontier:
                for fix in inserted.get(index, ()):
                    left = needs.after(left, fix)
                for other in links.get(index, (index + stride,)) if left else ():
                    if has_crossed:
                        yield other, left
                    if not (further := needs.after(left, traits[other])) or (is_barrier and is_barrier(other)):
                        continue
                    state = other, further, has_crossed or through in traits[other].kinds
                    if state not in seen:
                        seen.add(state)
                        reached.append(state)
            if not (frontier := reached):
                return
