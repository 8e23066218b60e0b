"""The bits of any float format, to and from arrays of float64. A NaN keeps its payload, and may stay signalling."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from isa_db.execution.arrays.graph import Array
from isa_db.isa.bits import ones
from isa_db.semantics.notation.types import FLOAT_TYPES, FloatType, Specials

F64, F32, F16 = (FLOAT_TYPES[name] for name in ("f64", "f32", "f16"))
QUIET = np.uint64(1 << (F64.fraction_bits - 1))
INFINITE = np.uint64(ones(F64.exponent_bits) << F64.fraction_bits)
INVALID = (np.uint64(1 << 63) | INFINITE | QUIET).view(np.float64)  # the NaN that an invalid operation makes


def sign_bit(type_: FloatType) -> int:
    return 1 << (type_.exponent_bits + type_.fraction_bits)


@cache
def largest_bits(type_: FloatType) -> int:
    return type_.encode(type_.largest)


def native(bits: Array, type_: FloatType) -> Array:
    """As float64 for f64, and otherwise as float32. Nothing is promised of a NaN's payload."""
    if type_.width >= F32.width:
        return bits.view(np.float64 if type_.width == F64.width else np.float32)
    return table(type_, np.float32).take(bits)


def decode(bits: Array, type_: FloatType) -> Array:
    if type_.width < F32.width:
        return table(type_, np.float64).take(bits)
    values = native(bits, type_).astype(np.float64, copy=False)
    if type_.width == F32.width and (is_nan := np.isnan(values)).any():
        return np.where(is_nan, _widened_nans(bits, type_), values)
    return values


@cache
def table(type_: FloatType, dtype: Any) -> Array:
    """The value of every pattern of bits."""
    bits = np.arange(1 << type_.width, dtype=np.int32)
    rest = bits & (sign_bit(type_) - 1)
    exponent, fraction = rest >> type_.fraction_bits, rest & ones(type_.fraction_bits)
    steps = fraction + (np.minimum(exponent, 1) << type_.fraction_bits)
    values = np.ldexp(steps.astype(np.float64), np.maximum(exponent, 1) - type_.bias - type_.fraction_bits)
    beyond = rest > largest_bits(type_)
    values[beyond] = np.nan
    values = np.where(bits >= sign_bit(type_), -values, values)
    if type_.specials is Specials.IEEE:
        values[beyond] = _widened_nans(bits[beyond], type_)
    elif type_.specials is Specials.NEGATIVE_ZERO:
        values[sign_bit(type_)] = INVALID
    return np.asarray(values.astype(dtype))


def _widened_nans(bits: Array, type_: FloatType) -> Array:
    wide = bits.astype(np.uint64)
    payload = (wide & ones(type_.fraction_bits)) << (F64.fraction_bits - type_.fraction_bits)
    return np.asarray((wide >> (type_.width - 1) << 63) | INFINITE | payload).view(np.float64)


def quieted(values: Array) -> Array:
    return np.where(np.isnan(values), (values.view(np.uint64) | QUIET).view(np.float64), values)


def is_signalling(values: Array) -> Array:
    return np.asarray(np.isnan(values) & (values.view(np.uint64) & QUIET == 0))


def encode(values: Array, type_: FloatType, rounding: Callable[[Array], Array] = np.rint) -> Array:
    """`rounding` picks a whole number of the format's steps."""
    if type_.width == F32.width and rounding is np.rint and not np.isnan(values).any():
        return values.astype(np.float32).view(np.uint32)
    is_finite = np.isfinite(values)
    size = np.where(is_finite, np.abs(values), 0)
    exponent = np.where(size == 0, 1, np.maximum(np.frexp(size)[1] - 1 + type_.bias, 1)).astype(np.int64)
    steps = rounding(np.ldexp(size, (type_.bias + type_.fraction_bits - exponent).astype(np.int32)))
    rest = ((exponent - 1) << type_.fraction_bits) + steps.astype(np.int64)
    beyond = largest_bits(type_) + (type_.specials is not Specials.NONE)
    rest = np.where(is_finite, np.minimum(rest, beyond), beyond)
    if type_.specials is Specials.IEEE:
        payload = (values.view(np.int64) & ones(F64.fraction_bits)) >> (F64.fraction_bits - type_.fraction_bits)
        rest = np.where(np.isnan(values), rest + np.where(payload, payload, 1 << (type_.fraction_bits - 1)), rest)
    is_negative = np.signbit(values) & type_.is_signed
    if type_.specials is Specials.NEGATIVE_ZERO:
        is_negative = is_negative & (rest != 0)
    return np.asarray(rest | is_negative * sign_bit(type_)).astype(np.uint32)


def is_refused(values: Array, type_: FloatType) -> Array:
    """Where the format has nothing to give, so that the exact interpreter must say why."""
    lacks_nan = np.isnan(values) if type_.specials is Specials.NONE else False
    return np.asarray(lacks_nan if type_.is_signed else lacks_nan | (values < 0))
