"""Moving values between the lanes of each wave."""

from functools import cache

import numpy as np

from isa_db.execution.arrays import integers
from isa_db.execution.arrays.floats import Expression, Float
from isa_db.execution.arrays.graph import Array, Deferred, call
from isa_db.execution.arrays.integers import Integer, Whole
from isa_db.execution.compiler.values import Packed, Value, is_pending
from isa_db.execution.waves import Waves


@cache
def numbers(lanes: int) -> Integer:
    return integers.of_array(np.arange(lanes, dtype=np.uint32)[None, :], 0, lanes - 1)


def from_lane(value: Value, lane: Whole) -> Value:
    if isinstance(value, Packed):
        return Packed([from_lane(word, lane) for word in value.words], value.type, len(value))
    if isinstance(value, list):
        return [from_lane(each, lane) for each in value]
    if isinstance(value, Expression):
        return Expression(value.name, value.exact, *(from_lane(each, lane) for each in value.arguments))
    if isinstance(value, Float):
        return Float(from_lane(value.bits, lane), value.type)
    if not is_pending(value):
        return value
    sources = integers.whole(lane)
    if value.truth is not None:
        return integers.of_truth(call(_gather, value.truth, sources))
    return Integer(value.least, value.greatest, lambda width: call(_gather, value.wrapped(width), sources))


def _gather(values: Array, sources: Array) -> Array:
    """Each lane's value from its source lane. A source beyond the wave wraps round, since its result is unused."""
    if values.ndim < 2 or values.shape[1] == 1:
        return values
    waves, lanes = values.shape
    if sources.ndim < 2 or len(sources) == 1:
        return values.take(np.ravel(sources), axis=1, mode="wrap")
    return np.asarray(
        values.take((sources & (lanes - 1)).astype(np.intp) + np.arange(0, waves * lanes, lanes)[:, None])
    )


def to_lane(waves: Deferred, value: Value, lane: Whole, active: Deferred) -> Value:
    if isinstance(value, list):
        return [to_lane(waves, each, lane, active) for each in value]
    if isinstance(value, Float):
        return Float(to_lane(waves, value.bits, lane, active), value.type)
    least, greatest = integers.bounds(value)

    def make(width: int) -> Deferred:
        return call(_scatter, waves, integers.wrapped(value, width), integers.whole(lane), active)

    return Integer(min(least, 0), max(greatest, 0), make)


def _scatter(waves: Waves, values: Array, targets: Array, active: Array | None) -> Array:
    shape = waves.count, waves.lanes
    places = np.broadcast_to(targets % waves.lanes, shape).astype(np.intp) + np.arange(shape[0])[:, None] * shape[1]
    senders = slice(None) if active is None else np.broadcast_to(active, shape).ravel()
    received = np.zeros(places.size, values.dtype)
    received[places.ravel()[senders]] = np.broadcast_to(values, shape).ravel()[senders]
    return received.reshape(shape)
