"""Kernels written in Triton, and their compilation for a GPU that is not there.

Triton keeps what it has compiled in its own cache, which TRITON_CACHE_DIR names.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


class Compiled(NamedTuple):
    assembly: str
    code_object: bytes
    threads: int
    lds: int


@triton.jit
def axpy(x, y, out, factor, count, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    tl.store(out + index, factor * tl.load(x + index, inside) + tl.load(y + index, inside), inside)


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    index = tl.program_id(0) * columns + column
    row = tl.load(x + index, column < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + index, powers / tl.sum(powers), column < columns)


@triton.jit
def layer_norm(x, weights, out, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    inside = column < columns
    index = tl.program_id(0) * columns + column
    row = tl.load(x + index, inside, other=0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row) / columns, 0)
    spread = tl.sqrt(tl.sum(centred * centred) / columns + 1e-5)
    tl.store(out + index, centred / spread * tl.load(weights + column, inside), inside)


@triton.jit
def scan(x, sums, places, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row = tl.load(x + index)
    tl.store(sums + index, tl.cumsum(row))
    tl.store(places + tl.program_id(0), tl.argmax(row, 0))


@triton.jit
def histogram(keys, weights, counts, totals, highest, count, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    key = tl.load(keys + index, inside)
    tl.atomic_add(counts + key, 1, inside)
    tl.atomic_add(totals + key, tl.load(weights + index, inside), inside)
    tl.atomic_max(highest + key, index, inside)


@triton.jit
def matmul(a, b, out, n, k, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    step = tl.arange(0, DEPTH)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, k, DEPTH):
        left = tl.load(a + row * k + start + step[None, :])
        right = tl.load(b + (start + step[:, None]) * n + column)
        total = tl.dot(left, right, total)
    tl.store(out + row * n + column, total)


@triton.jit
def attention(q, k, v, out, scale, length, ROWS: tl.constexpr, KEYS: tl.constexpr, WIDTH: tl.constexpr):
    """Causal, with a running maximum."""
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)
    queries = tl.load(q + row[:, None] * WIDTH + head[None, :])
    peak = tl.full((ROWS,), -float("inf"), tl.float32)
    weight = tl.zeros((ROWS,), tl.float32)
    total = tl.zeros((ROWS, WIDTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * ROWS, KEYS):
        key = start + tl.arange(0, KEYS)
        scores = tl.dot(queries, tl.load(k + key[None, :] * WIDTH + head[:, None])) * scale
        scores = tl.where(key[None, :] <= row[:, None], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        powers, fade = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        values = tl.load(v + key[:, None] * WIDTH + head[None, :])
        total = tl.dot(powers.to(values.dtype), values, total * fade[:, None])
        weight, peak = weight * fade + tl.sum(powers, 1), new_peak
    tl.store(out + row[:, None] * WIDTH + head[None, :], total / weight[:, None])


def _product(type_):
    return matmul, f"*{type_} *{type_} *fp32 i32:16 i32:16", {"ROWS": 64, "COLUMNS": 64, "DEPTH": 32}


# The kernel, the types of its arguments, and its constants. A number with :16 is a multiple of 16.
KERNELS = {
    "axpy": (axpy, "*fp32 *fp32 *fp32 fp32 i32", {"BLOCK": 1024}),
    "softmax": (softmax, "*fp32 *fp32 i32", {"BLOCK": 512}),
    "layer_norm": (layer_norm, "*bf16 *fp16 *fp16 i32", {"BLOCK": 512}),
    "scan": (scan, "*i32 *i32 *i32", {"BLOCK": 1024}),
    "histogram": (histogram, "*i32 *fp32 *i32 *fp32 *i32 i32", {"BLOCK": 256}),
    "matmul_f16": _product("fp16"),
    "matmul_bf16": _product("bf16"),
    "matmul_fp8": _product("fp8e5"),
    "attention": (attention, "*fp16 *fp16 *fp16 *fp16 fp32 i32:16", {"ROWS": 64, "KEYS": 32, "WIDTH": 32}),
}


def compile_named(name, gpu, buffers=False):
    kernel, types, constants = KERNELS[name]
    if name == "matmul_fp8" and gpu == "gfx942":  # Its matrix instructions have 8-bit floats of their own.
        types = types.replace("fp8e5", "fp8e5b16")
    return compile_kernel(kernel, types, constants, gpu, buffers)


def ptx_of(name, capability):
    return triton.compile(_source(*KERNELS[name], False), target=GPUTarget("cuda", capability, 32)).asm["ptx"]


def _source(kernel, types, constants, buffers):
    signature, attributes = dict.fromkeys(kernel.arg_names, "constexpr"), {}
    for position, entry in enumerate(types.split()):
        type_, _, multiple = entry.partition(":")
        signature[kernel.arg_names[position]] = type_
        is_pointer = type_.startswith("*")
        if is_pointer or multiple:
            attributes[position,] = [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * (buffers and is_pointer)
    return ASTSource(kernel, signature, constants, attributes)


def compile_kernel(kernel, types, constants, gpu, buffers=False, **options):
    """With `buffers`, pointers are said to reach under 2 GiB, which brings buffer instructions."""
    wave = 64 if gpu.startswith("gfx9") else 32
    source = _source(kernel, types, constants, buffers)
    compiled = triton.compile(source, target=GPUTarget("hip", gpu, wave), options=options)
    threads = compiled.metadata.num_warps * wave
    return Compiled(compiled.asm["amdgcn"], compiled.asm["hsaco"], threads, compiled.metadata.shared)
