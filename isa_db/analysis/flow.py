"""The control-flow graph of a routine."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from isa_db.analysis.register_sets import SGPRS
from isa_db.analysis.steps import Flow, Step
from isa_db.isa.bits import signed
from isa_db.isa.effects import Effect

_LONGEST_FAR_BRANCH = 12  # steps from reading the PC to the jump, with the waits and s_nops between


@dataclass(slots=True)
class BasicBlock:
    """The steps from `start` up to `stop`. The lists hold indices of blocks."""

    start: int
    stop: int
    successors: list[int] = field(default_factory=list)
    predecessors: list[int] = field(default_factory=list)


class _Walk(NamedTuple):
    """A depth-first walk: when it came to each block, and when it left it."""

    entered: dict[int, int]
    left: dict[int, int]

    def is_under(self, block: int, ancestor: int) -> bool:
        return self.entered[ancestor] <= self.entered[block] and self.left[block] <= self.left[ancestor]


@dataclass
class Graph:
    """The control flow of one routine. No edge leads past a call, since the callee may do anything."""

    blocks: list[BasicBlock]  # in the order of their addresses
    exits: set[int]  # the steps that go where the graph does not lead: calls, and jumps to unknown places
    resumptions: dict[int, int]  # for a block that ends with a call, the one where the callee returns
    entries: list[int] = field(default_factory=lambda: [0])  # the blocks where a wave may start

    @property
    def order(self) -> list[int]:
        """Each block before its successors, but for the edges that close loops."""
        return list(reversed(self._walk.left))

    @cached_property
    def reached_blocks(self) -> list[BasicBlock]:
        """Those that a known path from an entry reaches."""
        is_under = self._walk.is_under
        return [
            block for number, block in enumerate(self.blocks) if any(is_under(number, each) for each in self.entries)
        ]

    @cached_property
    def live_blocks(self) -> list[BasicBlock]:
        """Those that are reached, or all if a path may lead anywhere."""
        reached = self.reached_blocks
        return self.blocks if any(block.stop - 1 in self.exits for block in reached) else reached

    def live_indices(self) -> Iterator[int]:
        """Of the steps in the live blocks."""
        return chain.from_iterable(range(block.start, block.stop) for block in self.live_blocks)

    def onward(self, blocks: Iterable[BasicBlock]) -> dict[int, list[int]]:
        """Maps the last step of each of these blocks to the steps that may follow it."""
        return {block.stop - 1: [self.blocks[each].start for each in block.successors] for block in blocks}

    def is_under(self, block: int, ancestor: int) -> bool:
        """Whether the block is below `ancestor` in a depth-first walk. An edge from it to `ancestor` closes a loop."""
        return self._walk.is_under(block, ancestor)

    @cached_property
    def _walk(self) -> _Walk:
        walk = _Walk({}, {})
        stack: list[tuple[int | None, Iterator[int]]] = [(None, chain(self.entries, range(len(self.blocks))))]
        while stack:
            block, following = stack[-1]
            found = next((each for each in following if each not in walk.entered), None)
            if found is not None:
                walk.entered[found] = len(walk.entered)
                stack.append((found, self._following(found)))
                continue
            stack.pop()
            if block is not None:
                walk.left[block] = len(walk.left)
        return walk

    def _following(self, block: int) -> Iterator[int]:
        yield from reversed(self.blocks[block].successors)
        if block in self.resumptions:
            yield self.resumptions[block]


def build_graph(
    steps: Sequence[Step], offsets: Sequence[int], relocated: Mapping[int, int | None], other_entry: int = 0
) -> Graph:
    """A wave starts at the first step, or `other_entry` bytes after it."""
    entry = _step_at(offsets, offsets[0] + other_entry) or 0
    aims = {
        index: relocated[offsets[index]] if offsets[index] in relocated else _aim(steps, offsets, index)
        for index, step in enumerate(steps)
        if step.flow
    }
    targets = {index: _step_at(offsets, aim) for index, aim in aims.items()}
    end = offsets[-1] + len(steps[-1].instruction.data)  # a fragment may branch to a label there
    starts = {0, entry, len(steps), *(index + 1 for index in targets), *filter(None, targets.values())}
    graph = Graph([BasicBlock(start, stop) for start, stop in pairwise(sorted(starts))], set(), {})
    block_at = {block.start: number for number, block in enumerate(graph.blocks)}
    graph.entries = sorted({0, block_at[entry]})
    for number, block in enumerate(graph.blocks):
        last = block.stop - 1
        flow, target = steps[last].flow, targets.get(last)
        if block.stop in block_at:
            if flow in (Flow.NEXT, Flow.BRANCH):
                block.successors.append(number + 1)
            elif flow == Flow.CALL:
                graph.resumptions[number] = number + 1
        if target is not None and block_at[target] not in block.successors:
            block.successors.append(block_at[target])
        is_lost = target is None and flow in (Flow.BRANCH, Flow.JUMP, Flow.INDIRECT)
        if flow == Flow.CALL or (is_lost and aims[last] != end):
            graph.exits.add(last)
        for successor in block.successors:
            graph.blocks[successor].predecessors.append(number)
    return graph


def _aim(steps: Sequence[Step], offsets: Sequence[int], index: int) -> int | None:
    """The offset that a branch or call goes to, if that is known."""
    distance = steps[index].distance
    return _far_aim(steps, offsets, index) if distance is None else offsets[index] + distance


def _step_at(offsets: Sequence[int], offset: int | None) -> int | None:
    found = bisect_left(offsets, offset or 0)
    return found if found < len(offsets) and offsets[found] == offset else None


def _far_aim(steps: Sequence[Step], offsets: Sequence[int], index: int) -> int | None:
    """The target of a jump through a register pair, if the pair holds the PC plus a constant."""
    pair = steps[index].reads & SGPRS
    low_half = pair & -pair
    addend = None
    for earlier in range(index - 1, max(-1, index - _LONGEST_FAR_BRANCH), -1):
        step = steps[earlier]
        if step.flow:
            break
        if not step.writes & low_half:
            continue
        if step.effect == Effect.READS_PC and addend:  # 0 is what a relocation has yet to fill in
            return offsets[earlier + 1] + signed(addend, 32)
        if step.effect != Effect.ADDS or addend is not None or step.constant is None or not step.reads & low_half:
            break
        addend = step.constant
    return None
