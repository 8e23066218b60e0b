"""The barrier of each workgroup in a batch."""

import numpy as np

from isa_db.execution.arrays.graph import Array


class Barriers:
    """The barrier of each workgroup, which completes once every wave that has not ended has signalled it.

    A wave that is alone in its workgroup never waits.
    """

    def __init__(self, groups: int, waves_per_group: int) -> None:
        self._shape = groups, waves_per_group
        self._signals = np.zeros(groups * waves_per_group, np.int64)
        self._is_live = np.ones(groups * waves_per_group, bool)
        self._is_open = np.zeros(groups * waves_per_group, bool)  # It has completed, and the wave has yet to pass.
        self.completions = np.zeros(groups, np.int64)
        self.has_opened = False  # since the scheduler last looked
        self.last_firsts: Array = np.zeros(0, bool)

    def signal(self, waves: Array) -> Array:
        groups = waves // self._shape[1]
        is_empty = self._signals.reshape(self._shape).sum(axis=1) == 0
        self.last_firsts = is_empty[groups] & (np.diff(groups, prepend=-1) != 0)
        self._signals[waves] += 1
        self._complete()
        return np.asarray(self.last_firsts)

    def end(self, waves: Array) -> None:
        self._is_live[waves], self._signals[waves] = False, 0
        if self._signals.any():
            self._complete()

    def passing(self, waves: Array) -> Array:
        """Which of these waiting waves go on."""
        passes = self._is_open[waves] | (self._shape[1] == 1)
        self._is_open[waves] = False
        return passes

    def absent(self, wave: int) -> list[int]:
        """The waves of its workgroup, by their number in it, that the barrier is waiting for."""
        group = wave // self._shape[1]
        is_absent = self._is_live & (self._signals == 0)
        return [int(each) for each in np.flatnonzero(is_absent.reshape(self._shape)[group])]

    def _complete(self) -> None:
        signals = self._signals.reshape(self._shape)
        counts = signals.sum(axis=1)
        is_complete = (counts > 0) & (counts >= self._is_live.reshape(self._shape).sum(axis=1))
        signals[is_complete] = 0
        self.completions += is_complete
        self._is_open.reshape(self._shape)[is_complete] = True
        self.has_opened |= bool(is_complete.any())
