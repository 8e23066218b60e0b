"""How the faults of expert scheduling mode are reported."""

from collections.abc import Iterable, Mapping

from isa_db.analysis.routine import Routine
from isa_db.analysis.waits.faults import Fault, FaultSearch
from isa_db.isa.counters import Guard

GUARDS = Guard.ALU_RESULT, Guard.VGPR_SOURCES


def joined(search: FaultSearch, faults: Iterable[Fault]) -> list[Fault]:
    """Joins a run of faults that one tighter wait would mend. These waits are short, so that costs little time."""
    starts = {block.start for block in search.routine.graph.blocks}
    kept: list[Fault] = []
    for fault in faults:
        first = kept[-1] if kept else None
        if first and _can_join(first, fault) and starts.isdisjoint(range(first.at + 1, fault.at + 1)):
            between = filter(None, map(search.transfers.get, search.routine.steps[first.at : fault.at]))
            queues = [queue for transfer in between for queue in transfer.queues]
            least = min(each.wait - queues.count(each.hold.queue) for each in fault.conflicts)
            conflicts = [each._replace(wait=max(min(each.wait, least), 0)) for each in first.conflicts]
            kept[-1] = first._replace(conflicts=conflicts)
        else:
            kept.append(fault)
    return kept


def _can_join(first: Fault, later: Fault) -> bool:
    guards = {each.hold.raised.guards for each in first.conflicts + later.conflicts}
    is_pending_at_first = all(each.cause not in range(first.at, later.at) for each in later.conflicts)
    return len(guards) == 1 and guards.issubset(GUARDS) and is_pending_at_first


def is_distant(routine: Routine, jumps: Mapping[int, Iterable[int]], fault: Fault) -> bool:
    """Whether it is only about VALU results so old, on every path, that AMD's own kernels do not wait for them."""
    if any(each.hold.raised.guards != Guard.ALU_RESULT for each in fault.conflicts):
        return False
    reached = {each.cause for each in fault.conflicts}
    for _ in range(routine.codec.machine.limits["valu_result_distance"]):
        reached = {each for index in reached for each in jumps.get(index, (index + 1,))}
        if fault.at in reached:
            return False
    return True
