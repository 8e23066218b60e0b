"""Calls that wait for their arrays, and running them in order."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Deferred = Any
"""A `Node`, or its value if that is known already."""


class Node:
    __slots__ = ("arguments", "function")

    def __init__(self, function: Callable[..., Any], arguments: tuple[Deferred, ...] = ()) -> None:
        self.function = function
        self.arguments = arguments


def parameter() -> Node:
    """Stands for a value that each run of a routine is given."""
    return Node(parameter)


def call(function: Callable[..., Any], *arguments: Deferred) -> Deferred:
    for argument in arguments:
        if type(argument) is Node:
            return Node(function, arguments)
    return function(*arguments)


def cast(array: Array, dtype: Any) -> Array:
    return np.asarray(array).astype(dtype, copy=False)


def view(array: Array, dtype: Any) -> Array:
    return array.view(dtype)  # type: ignore[no-any-return]


def take(sequence: Any, index: int) -> Any:
    return sequence[index]


class Routine:
    """Runs the nodes that the results need, each once, in the order of the results."""

    def __init__(self, parameters: Sequence[Node], results: Sequence[Deferred]) -> None:
        self._values: list[Any] = [None] * len(parameters)
        self._slots: dict[object, int] = {node: slot for slot, node in enumerate(parameters)}
        self._steps: list[tuple[int, Callable[..., Any], Callable[[list[Any]], Sequence[Any]]]] = []
        self.result_slots = [self._slot_of(each) for each in results]
        del self._slots, self._values[: len(parameters)]

    def __call__(self, *given: Any) -> list[Any]:
        values = [*given, *self._values]
        for slot, function, arguments in self._steps:
            values[slot] = function(*arguments(values))
        return values

    def _slot_of(self, value: Deferred) -> int:
        if type(value) is not Node:
            # A ufunc takes an array of no dimensions faster than it takes a scalar.
            self._values.append(np.asarray(value) if isinstance(value, np.generic) else value)
            return len(self._values) - 1
        if value not in self._slots:
            slots = [self._slot_of(each) for each in value.arguments]
            arguments = itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))
            self._slots[value] = len(self._values)
            self._steps.append((len(self._values), value.function, arguments))
            self._values.append(None)
        return self._slots[value]
