"""Doing jobs on several cores, in order, with only a few of them in memory.

Workers are forked, so they start with all that this process has read and cached, and no job has to be sent.
"""

import mmap
import os
import struct
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import takewhile
from typing import BinaryIO, Generic, TypeVar

from isa_db.errors import IsadbError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

LEAST_SHARE = 48 << 10  # with less to do, a worker costs more than it saves
_GREATEST_SHARE = 2 << 20  # its results wait in memory
_MOST_PROCESSES = 16
_HEADER = struct.Struct("QQ")  # of a result: its job and its size


def usable_cores() -> int:
    """One where forking is not safe."""
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) if sys.platform == "linux" else 1


def map_in_order(
    work: Callable[[_Job], _Result],
    jobs: Iterable[_Job],
    weigh: Callable[[_Job], int],
    processes: int,
    finish: Callable[[], None] = lambda: None,
) -> Generator[_Result, None, None]:
    """`weigh` gives a job's bytes of code. What `jobs` raises comes after the results before it.

    Each worker calls `finish` after its last job.
    """
    if processes == 1:
        yield from map(work, jobs)
        return
    for round_ in _rounds(jobs, weigh, processes * _GREATEST_SHARE):
        own, *others = _routes([weigh(job) for job in round_], processes)
        if not others:
            yield from map(work, round_)
            continue
        with ExitStack() as stack:
            yield from _Round(work, finish, round_, stack).results(own, others)


def _rounds(jobs: Iterable[_Job], weigh: Callable[[_Job], int], most: int) -> Iterator[list[_Job]]:
    gathered: list[_Job] = []
    weight = 0
    try:
        for job in jobs:
            gathered.append(job)
            weight += weigh(job)
            if weight >= most:
                yield gathered
                gathered, weight = [], 0
    except (IsadbError, OSError):
        yield gathered
        raise
    yield gathered


def _routes(weights: list[int], processes: int) -> list[list[int]]:
    """The jobs that each process tries in turn. Two start from the ends of one list, and stop where they meet.

    Functions of like size are often variants of one another, so keeping those together leaves each less to decode.
    """
    total = sum(weights)
    count = min(processes, total // LEAST_SHARE, len(weights))
    if count < 2:
        return [[]]
    lists: list[list[int]] = [[] for _ in range(0, count, 2)]
    before = 0
    for index in sorted(range(len(weights)), key=weights.__getitem__):
        share = min(before * count // total, count - 1)
        lists[share // 2].append(index)
        before += weights[index]
    return [route for jobs in lists for route in (jobs, jobs[::-1])][:count]


class _Round(Generic[_Job, _Result]):
    """Jobs, and the workers that leave their results in files in memory. `stack` ends those."""

    def __init__(
        self, work: Callable[[_Job], _Result], finish: Callable[[], None], jobs: list[_Job], stack: ExitStack
    ) -> None:
        self._work = work
        self._finish = finish
        self._jobs = jobs
        self._stack = stack
        # This is shared. Two processes may take one job at the same moment, which only wastes it.
        self._is_taken = mmap.mmap(-1, len(jobs))

    def results(self, own_route: list[int], routes: list[list[int]]) -> Iterator[_Result]:
        """This process also does what a worker failed to do, and so meets any error itself."""
        import pickle

        workers = list(filter(None, map(self._fork, routes)))
        _spread([os.getpid(), *(process for process, _ in workers)])
        own = {index: self._work(self._jobs[index]) for index in self._take(own_route)}
        places: dict[int, tuple[BinaryIO, int]] = {}
        for process, file in workers:
            os.waitid(os.P_PID, process, os.WEXITED | os.WNOWAIT)  # which leaves the id its own until `_end`
            places |= {index: (file, start) for index, start in _contents(file)}
        for index, job in enumerate(self._jobs):
            if index in own:
                yield own.pop(index)
            elif index in places:
                file, start = places[index]
                file.seek(start)
                yield pickle.load(file)
            else:
                yield self._work(job)

    def _take(self, route: list[int]) -> Iterator[int]:
        for index in takewhile(lambda index: not self._is_taken[index], route):
            self._is_taken[index] = True
            yield index

    def _fork(self, route: list[int]) -> tuple[int, BinaryIO] | None:
        """The worker's id and file, or None if the system has no room for one."""
        import signal

        parent = os.getpid()
        # Ctrl-C is this process's to handle, and not before it knows whom to end.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            file = self._stack.enter_context(os.fdopen(os.memfd_create("isadb"), "w+b"))
            if not (process := os.fork()):
                try:
                    self._serve(route, file, parent)
                finally:
                    os._exit(0)
            self._stack.callback(_end, process)
            return process, file
        except OSError:
            return None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _serve(self, route: list[int], file: BinaryIO, parent: int) -> None:
        import pickle

        for index in takewhile(lambda _: os.getppid() == parent, self._take(route)):
            result = pickle.dumps(self._work(self._jobs[index]))
            file.writelines([_HEADER.pack(index, len(result)), result])
            file.flush()
        self._finish()


def _spread(processes: list[int]) -> None:
    """Moves each to a core of its own, and sets it free again. Some schedulers leave a child on its parent's core."""
    cores = os.sched_getaffinity(0)
    for process, core in reversed(list(zip(processes, sorted(cores), strict=False))):
        with suppress(OSError):
            os.sched_setaffinity(process, [core])
            os.sched_setaffinity(process, cores)


def _contents(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """The job and the start of each whole result in a worker's file."""
    position, end = 0, file.seek(0, os.SEEK_END)
    while position + _HEADER.size <= end:
        index, size = _HEADER.unpack(os.pread(file.fileno(), _HEADER.size, position))
        start = position + _HEADER.size
        position = start + size
        if position <= end:
            yield index, start


def _end(process: int) -> None:
    import signal

    os.kill(process, signal.SIGKILL)
    os.waitpid(process, 0)
