"""What the float instructions do, by Python's own numerics. integer_models.py says what a model is."""

import math
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from host_floats import (
    LARGEST,
    SMALLEST_NORMAL,
    WIDTHS,
    flushed,
    fused,
    is_signalling,
    nearest,
    quotient,
    rounded,
    value,
)
from integer_models import compared, join, limited, model, number, split, width

WIDE = "f16|bf16|f32|f64"
SMALL = "fp8|bf8|fp6|bf6|fp4"
OUTCOMES = {"f": "", "lt": "<", "eq": "=", "le": "<=", "gt": ">", "lg": "<>", "ge": ">=", "o": "<=>", "u": "?"}
OUTCOMES |= {
    "nge": "<?",
    "nlg": "=?",
    "ngt": "<=?",
    "nle": ">?",
    "neq": "<>?",
    "nlt": ">=?",
    "tru": "<=>?",
    "t": "<=>?",
}


class About(NamedTuple):
    """A result that may be off by one place, or by `slack`."""

    number: float
    slack: float = 0


def values(form, bits, count):
    return [value(form, part) for part in split(bits, WIDTHS[form], count)]


def sources(form, x):
    return [value(form, each) for each in (x.a, x.b, x.c)]


def packed(form, numbers, is_up=None):
    return join([nearest(form, each, is_up) for each in numbers], WIDTHS[form])


def whole(rounding, real):
    return math.copysign(rounding(real), real) if math.isfinite(real) else real


def as_integer(type_, rounding, real):
    return 0 if real != real else limited(type_, rounding(real) if abs(real) != math.inf else real)


def on_gpu(x, form):
    return f"{form}_fnuz" if x.gpu == "gfx942" else form


@model(rf"[sv]_(add|sub|subrev|mul|fma|fmac|fmaak|fmamk)(_legacy|_dx9_zero)?_({WIDE})")
def _(x, name, variant, form):
    a, b, c = sources(form, x)
    d, k = value(form, x.d), value(form, x.constant)
    if (name, variant, form) == ("fma", "_dx9_zero", "f32") and x.gpu.startswith("gfx120"):
        a, b, c = (flushed(form, each) for each in (a, b, c))
        bits = nearest(form, fused((0.0, 0.0) if 0 in (a, b) else (a, b), (c, 1)))
        return nearest(form, flushed(form, value(form, bits)))
    product = (0.0, 0.0) if variant and form == "f32" and 0 in (a, b) else (a, b)
    terms = {"add": [(a, 1), (b, 1)], "sub": [(a, 1), (b, -1)], "subrev": [(b, 1), (a, -1)], "mul": [product]}
    terms |= {
        "fma": [product, (c, 1)],
        "fmac": [product, (d, 1)],
        "fmaak": [product, (k, 1)],
        "fmamk": [(a, k), (b, 1)],
    }
    return nearest(form, fused(*terms[name]))


def unfused(form, a, b, c, is_legacy=False):
    a, b, c = (flushed(form, each) for each in (a, b, c))
    product = 0.0 if is_legacy and 0 in (a, b) else flushed(form, rounded(form, a * b))
    return flushed(form, rounded(form, product + c))


@model(r"v_(mad|mac|madak|madmk)(_legacy)?_(f16|f32)")
def _(x, name, is_legacy, form):
    order = {"mad": (x.b, x.c), "mac": (x.b, x.d), "madak": (x.b, x.constant), "madmk": (x.constant, x.b)}[name]
    return nearest(form, unfused(form, *(value(form, each) for each in (x.a, *order)), is_legacy and form == "f32"))


@model(rf"v_(mad|fma)_mix(?:lo|hi)?_({WIDE})(?:_bf16)?")
def _(x, name, form):
    a, b, c = sources("f32", x)
    return nearest(form, unfused("f32", a, b, c) if name == "mad" else rounded("f32", fused((a, b), (c, 1))))


@model(r"v_mullit_f32")
def _(x):
    a, b, c = sources("f32", x)
    if b != b or c != c or c <= 0 or x.b in (0xFF7FFFFF, 0xFF800000):
        return 0xFF7FFFFF
    return nearest("f32", a * b) if a and b else 0


@model(rf"v_dot(\d)(c|acc)?_({WIDE})(?:_({SMALL}))?_({WIDE}|{SMALL})")
def _(x, count, accumulates, result, first, second):
    a, b = values(first or second, x.a, int(count)), values(second, x.b, int(count))
    c = value(result, x.d if accumulates else x.c)
    if result == "bf16" or x.gpu in ("gfx90a", "gfx942", "gfx950"):
        a, b = ([flushed(second, each) for each in side] for side in (a, b))
    finish = (lambda real: flushed(result, real)) if count == "2" and result != "f16" else float
    return nearest(result, finish(rounded(result, fused(*zip(a, b, strict=True), (finish(c), 1)))))


def pick(form, name, variant, a, b):
    """The bits of the smaller or the larger."""
    nans = [each for each in (a, b) if math.isnan(value(form, each))]
    if variant == "_legacy":
        return a if (value(form, a) < value(form, b) if name == "min" else value(form, a) > value(form, b)) else b
    is_lost = variant == "imum" or (not variant and any(is_signalling(form, each) for each in nans))
    if len(nans) == 2 or (nans and is_lost):
        return nearest(form, math.nan)
    if nans:
        return b if nans == [a] else a
    sign = 2 ** (WIDTHS[form] - 1)
    return sorted((a, b), key=lambda bits: bits if bits < sign else sign - 1 - bits)[name == "max"]


@model(rf"[sv]_(min|max)(imum)?(3|min|max)?(?:imum)?(_num|_legacy)?_({WIDE})")
def _(x, first, long_name, second, variant, form):
    a, b, c = (each % 2 ** WIDTHS[form] for each in (x.a, x.b, x.c))
    result = pick(form, first, long_name or variant, a, b)
    return pick(form, first if second == "3" else second, long_name or variant, result, c) if second else result


@model(rf"v_med3(_num)?_({WIDE})")
def _(x, variant, form):
    bits, reals = [each % 2 ** WIDTHS[form] for each in (x.a, x.b, x.c)], sources(form, x)
    if any(map(math.isnan, reals)):
        return pick(form, "min", variant, pick(form, "min", variant, *bits[:2]), bits[2])
    del bits[reals.index(max(reals))]
    return pick(form, "max", variant, *bits)


@model(rf"([sv])_(cmps?x?)_([a-z]+)_({WIDE})")
def _(x, unit, kind, name, form):
    a, b, _ = sources(form, x)
    if name == "class":
        holds = x.b // 2 ** class_of(form, x.a) % 2
    else:
        holds = ("<" if a < b else ">" if a > b else "=" if a == b else "?") in OUTCOMES[name]
    return {"scc": holds} if unit == "s" else compared(x, kind, holds)


def class_of(form, bits):
    real, normal = value(form, bits), SMALLEST_NORMAL[form]
    if real != real:
        return 1 - is_signalling(form, bits)
    return (
        2
        + sum([real > -math.inf, real > -normal, real >= 0, math.copysign(1, real) > 0])
        + sum([real > 0, real >= normal, real == math.inf])
    )


@model(rf"[sv]_(trunc|floor|ceil|rndne)_({WIDE})")
def _(x, name, form):
    return nearest(form, whole(getattr(math, name, round), value(form, x.a)))


@model(rf"v_fract_({WIDE})")
def _(x, form):
    real = value(form, x.a)
    return (
        min(nearest(form, Fraction(real) % 1), nearest(form, 1) - 1) if math.isfinite(real) else nearest(form, math.nan)
    )


@model(rf"v_frexp_(mant|exp)(?:_i\d+)?_({WIDE})")
def _(x, name, form):
    mantissa, exponent = math.frexp(value(form, x.a))
    return exponent if name == "exp" else nearest(form, mantissa)


@model(rf"v_ldexp_({WIDE})")
def _(x, form):
    real, exponent = value(form, x.a), limited("i13", number("i16" if form == "f16" else "i32", x.b))
    return nearest(form, Fraction(real) * Fraction(2) ** exponent if real and math.isfinite(real) else real)


@model(r"v_cube(id|ma|sc|tc)_f32")
def _(x, name):
    a, b, c = (flushed("f32", each) if x.gpu.startswith("gfx120") else each for each in sources("f32", x))
    axis = 2 if abs(c) >= abs(a) and abs(c) >= abs(b) else 1 if abs(b) >= abs(a) else 0
    face = 2 * axis + ((a, b, c)[axis] < 0)
    s, t = [(-c, -b), (c, -b), (a, c), (a, -c), (a, -b), (-a, -b)][face]
    return nearest("f32", {"id": face, "ma": 2 * (a, b, c)[axis], "sc": s, "tc": t}[name])


@model(rf"v_(rcp|rsq|sqrt|exp|log|tanh)(_iflag|_legacy|_clamp)?_({WIDE})")
def _(x, name, variant, form):
    finish = (lambda real: flushed(form, rounded(form, real))) if form == "f32" and name != "tanh" else float
    real, digits = finish(value(form, x.a)), Context(prec=60, traps=[])
    root = real if real == 0 else math.sqrt(real) if real > 0 else math.nan
    result = {
        "rcp": lambda: quotient(1, real),
        "rsq": lambda: quotient(1, root),
        "sqrt": lambda: root,
        "exp": lambda: float(digits.power(2, Decimal(real))),
        "log": lambda: float(digits.divide(digits.ln(Decimal(real)), digits.ln(2))),
        "tanh": lambda: math.copysign(1, real) if abs(real) > 20 else math.sinh(real) / math.cosh(real),
    }[name]()
    if variant == "_clamp" and math.isinf(result):
        result = math.copysign(value(form, LARGEST[form]), result)
    return About(finish(result))


@model(rf"v_(sin|cos)_({WIDE})")
def _(x, name, form):
    real = value(form, x.a)
    return About(getattr(math, name)(math.tau * math.fmod(real, 1)) if math.isfinite(real) else math.nan, slack=1e-15)


@model(r"v_div_fixup(?:_legacy)?_f16")
def _(x):
    size, denominator, numerator = sources("f16", x)
    exact = quotient(numerator, denominator)
    return nearest("f16", math.copysign(size, exact) if 0 < abs(exact) < math.inf else exact)


@model(rf"[sv]_cvt(_hi)?_({WIDE})_({WIDE}|[iu]\d+|ubyte\d)")
def _(x, is_high, result, source):
    if source.startswith("ubyte"):
        return nearest(result, split(x.a, 8, 4)[int(source[-1])])
    return nearest(result, values(source, x.a, 2)[bool(is_high)] if source in WIDTHS else number(source, x.a))


@model(r"v_cvt_off_f32_i4")
def _(x):
    return nearest("f32", ((x.a + 8) % 16 - 8) * 0.0625)


@model(rf"[sv]_cvt(_pk)?_?(flr|floor|rpi|nearest|norm)?_([iu](?:16|32))_({WIDE})")
def _(x, is_packed, name, result, source):
    steps = limited(result, 2**32)
    rounding = {
        None: math.trunc,
        "flr": math.floor,
        "floor": math.floor,
        "norm": lambda real: round(real * steps),
    }.get(name, lambda real: math.floor(real) + (Fraction(real) % 1 >= 0.5))
    reals = [-1 if name == "norm" and real < -1 else real for real in sources(source, x)[: 2 if is_packed else 1]]
    return join([as_integer(result, rounding, real) for real in reals], width(result))


@model(r"v_cvt_pk(accum)?_u8_f32")
def _(x, accumulates):
    parts = split(x.d if accumulates else x.c, 8, 4)
    parts[x.b % 4] = as_integer("u8", int, value("f32", x.a))
    return join(parts, 8)


@model(r"[sv]_cvt_pk_?(rtz_)?(f16|bf16)_f32")
def _(x, is_cut, result):
    return packed(result, sources("f32", x)[:2], (lambda part: False) if is_cut else None)


@model(r"v_pack_b32_f16")
def _(x):
    return join([x.a, x.b], 16)


@model(rf"v_cvt(_scalef32)?(?:_(2x)?pk(\d*))?_({WIDE}|{SMALL})_({WIDE}|{SMALL})")
def _(x, is_scaled, is_interleaved, count, result, source):
    count = 1 if count is None else int(count or 2)
    result, source = (on_gpu(x, form) if form in SMALL.split("|") else form for form in (result, source))
    has_two_sources = is_interleaved or (count == 2 and source == "f32")
    if has_two_sources:
        pairs = zip(*(values(source, each, count if is_interleaved else 1) for each in (x.a, x.b)), strict=True)
        reals = [real for pair in pairs for real in pair]
    else:
        reals = values(source, x.a, count)
    exponent = (x.c if has_two_sources else x.b) // 2**23 % 256 if is_scaled else 127
    factor = math.nan if exponent == 255 else 2.0 ** (exponent - 127)
    reals = [real * factor if WIDTHS[result] > 8 else real / factor for real in reals]
    return None if WIDTHS[result] < 8 and any(map(math.isnan, reals)) else packed(result, reals)


@model(r"v_cvt_sr_(fp8|bf8)_(f16|f32)")
def _(x, result, source):
    return nearest(on_gpu(x, result), value(source, x.a), lambda part: part >= 1 - Fraction(x.b, 2**32))


@model(r"v_cvt_sr_pk_bf16_f32")
def _(x):
    pairs = zip((x.a, x.b), split(x.c, 16, 2), strict=True)
    return join([0x7FFF if math.isnan(value("f32", bits)) else (bits + seed) // 2**16 for bits, seed in pairs], 16)
