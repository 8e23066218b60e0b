"""The s_nops that give more wait states than any hazard needs. All of them can be cut together."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from isa_db.analysis.hazards.kinds import NOP, HazardTraits
from isa_db.analysis.hazards.scan import Pair, Scan
from isa_db.analysis.routine import Routine

_ABSENT = HazardTraits(frozenset(), 0)
_REACH = 64  # instructions; no hazard that an s_nop helps with lasts longer
_LINE = 64  # bytes; s_nops that end at a multiple of this, before a label, are taken for alignment


class Slack(NamedTuple):
    given: int
    needed: int


def find_slack(routine: Routine, scan: Scan, pairs: Iterable[Pair], idle: Iterable[int]) -> dict[int, Slack]:
    """Finds how many wait states of each s_nop and each `idle` step are needed. It changes `scan`.

    Only those pairs are tried that would be suspect if all of these steps were taken out.
    """
    written = {index: scan.traits[index] for index in sorted([*scan.of_kind(NOP), *idle])}
    for index in written:
        scan.traits[index] = _ABSENT
    suspects = defaultdict(list)
    for pair in pairs if written else ():
        for index in scan.suspects[pair]:
            suspects[index].append(pair)
    for index, traits in written.items():
        scan.traits[index] = traits
    padding, found = _padding(routine, written), {}
    for index, traits in written.items():
        near = _following(scan, index)
        if index in padding or not near.isdisjoint(routine.graph.exits):
            continue
        doubted = [(pair, second) for second in near for pair in suspects.get(second, ())]
        for needed in range(traits.wait_states):
            scan.traits[index] = traits._replace(wait_states=needed) if needed else _ABSENT
            if not any(next(scan.breaches(pair, second), None) for pair, second in doubted):
                found[index] = Slack(traits.wait_states, needed)
                break
        else:
            scan.traits[index] = traits
    return found


def _following(scan: Scan, index: int) -> set[int]:
    reached, frontier = {index}, {index}
    for _ in range(_REACH):
        frontier = {each for earlier in frontier for each in scan.following(earlier)} - reached
        reached |= frontier
    return reached


def _padding(routine: Routine, nops: dict[int, HazardTraits]) -> set[int]:
    found = set()
    for block in routine.graph.blocks[1:]:
        index = block.start - 1
        while not routine.offsets[block.start] % _LINE and index in nops and nops[index].wait_states == 1:
            found.add(index)
            index -= 1
    return found
