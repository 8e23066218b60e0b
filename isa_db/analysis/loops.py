"""The loops of a routine, and how they nest."""

from typing import NamedTuple

from isa_db.analysis.flow import Graph


class Loop(NamedTuple):
    head: int
    blocks: list[int]  # its own, without those of the loops inside it
    inner: list[int]  # the heads of the loops right inside it


def find_loops(graph: Graph) -> list[Loop]:
    """Finds the loops, inner ones first. Each then counts as a single block, which keeps the time linear."""
    before = [list(block.predecessors) for block in graph.blocks]
    for call, resumption in graph.resumptions.items():
        before[resumption].append(call)
    outer = list(range(len(before)))

    def outermost(block: int) -> int:
        while outer[block] != block:
            outer[block] = outer[outer[block]]
            block = outer[block]
        return block

    loops: dict[int, Loop] = {}
    for head in reversed(graph.order):
        unseen = [each for each in before[head] if graph.is_under(each, head)]
        if unseen:
            loops[head] = Loop(head, [head], [])
        while unseen:
            if (block := outermost(unseen.pop())) != head and graph.is_under(block, head):
                outer[block] = head
                (loops[head].inner if block in loops else loops[head].blocks).append(block)
                unseen += before[block]
    return list(loops.values())
