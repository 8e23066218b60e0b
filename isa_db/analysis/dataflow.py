"""Carrying facts forward along every path of a routine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from isa_db.analysis.flow import Graph
from isa_db.analysis.steps import Step


def visit_until_stable(graph: Graph, visit: Callable[[int], Iterable[int]]) -> None:
    """Visits every block, and again each one that a visit names because something new has arrived there.

    What goes back round a loop waits for the next sweep. Otherwise each of n nested loops would start the inner ones
    over, and the time would grow with the square of n.
    """
    order = graph.order
    rank = {number: position for position, number in enumerate(order)}
    heap, queued = [(0, position) for position in range(len(order))], set(order)
    while heap:
        sweep, position = heappop(heap)
        queued.remove(order[position])
        for number in visit(order[position]):
            if number not in queued:
                queued.add(number)
                heappush(heap, (sweep + (rank[number] <= position), rank[number]))


class Change(NamedTuple):
    """What a step does to a set of facts, with a bit for each."""

    kept: int
    added: int


def possible_facts(graph: Graph, steps: Sequence[Step], changes: Mapping[Step, Change], initial: int = 0) -> list[int]:
    """For each step, the facts that hold after it on some path. A call changes none."""
    after = [0] * len(steps)
    arriving = [initial] + [0] * (len(graph.blocks) - 1)

    def visit(number: int) -> Iterable[int]:
        block, facts = graph.blocks[number], arriving[number]
        for index in range(block.start, block.stop):
            if change := changes.get(steps[index]):
                facts = facts & change.kept | change.added
            after[index] = facts
        for successor in (*block.successors, graph.resumptions.get(number)):
            if successor is not None and facts & ~arriving[successor]:
                arriving[successor] |= facts
                yield successor

    visit_until_stable(graph, visit)
    return after
