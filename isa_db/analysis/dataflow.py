"""Carrying facts forward along every path of a routine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from isa_db.analysis.flow import Graph
from isa_db.analysis.steps import Step


def visit_until_stable(graph: Graph, visit: Callable[[int], Iterable[int]]) -> None:
    """Visits every block, and again each one that a visit names because something new has arrived there.

    It sweeps forward and backward in turn. If a loop started over at once, or facts went back only one loop in each
    sweep, the time would grow with the square of the number of loops.
    """
    order = graph.order
    rank = {number: position for position, number in enumerate(order)}
    heap, queued = [(0, position) for position in range(len(order))], set(order)
    while heap:
        sweep, key = heappop(heap)
        queued.remove(order[abs(key)])
        direction = -1 if sweep % 2 else 1
        for number in visit(order[abs(key)]):
            if number not in queued:
                queued.add(number)
                own_key = direction * rank[number]
                heappush(heap, (sweep, own_key) if own_key > key else (sweep + 1, -own_key))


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
