"""For each of the Triton kernels, seeded arguments and what numpy says that it must give."""

import ml_dtypes
import numpy as np

f32, i32 = np.float32, np.int32


def axpy(launch, random, gpu):
    x, y, out = random.random(2500, f32), random.random(2500, f32), np.full(3000, 7, f32)
    launch(3, x, y, out, f32(2), i32(2500))
    assert np.array_equal(out, np.concatenate([2 * x + y, np.full(500, 7)]))


def softmax(launch, random, gpu):
    x, out = random.standard_normal((3, 300), f32) * 4, np.zeros((3, 300), f32)
    launch(3, x, out, i32(300))
    powers = np.exp(x.astype(float))
    np.testing.assert_allclose(out, powers / powers.sum(1, keepdims=True), rtol=1e-5)


def layer_norm(launch, random, gpu):
    x, weights = random.standard_normal((3, 401)).astype(ml_dtypes.bfloat16), random.random(401).astype(np.float16)
    out, wide = np.zeros((3, 401), np.float16), x.astype(float)
    launch(3, x, weights, out, i32(401))
    expected = (wide - wide.mean(1, keepdims=True)) / np.sqrt(wide.var(1, keepdims=True) + 1e-5) * weights
    np.testing.assert_allclose(out, expected, rtol=1e-3, atol=1e-6)


def scan(launch, random, gpu):
    x, sums, places = random.integers(-999, 999, (2, 1024), i32), np.zeros((2, 1024), i32), np.zeros(2, i32)
    launch(2, x, sums, places)
    assert np.array_equal(sums, x.cumsum(1))
    assert np.array_equal(places, x.argmax(1))


def histogram(launch, random, gpu):
    keys, weights = random.integers(0, 40, 700, i32), random.integers(0, 99, 700).astype(f32) / 4
    counts, totals, highest = np.zeros(40, i32), np.zeros(40, f32), np.zeros(40, i32)
    launch(3, keys, weights, counts, totals, highest, i32(700))
    assert np.array_equal(counts, np.bincount(keys))
    assert np.array_equal(totals, np.bincount(keys, weights))
    assert highest.tolist() == [np.flatnonzero(keys == key).max() for key in range(40)]


def _product(launch, random, dtype):
    """No factor is a denormal, which CDNA2's matrix instructions flush."""
    a, b = (random.standard_normal(shape).round(3).astype(dtype) for shape in ((128, 96), (96, 64)))
    out = np.zeros((128, 64), f32)
    launch((2, 1), a, b, out, i32(64), i32(96))
    np.testing.assert_allclose(out, a.astype(float) @ b.astype(float), atol=1e-5)


def matmul_f16(launch, random, gpu):
    _product(launch, random, np.float16)


def matmul_bf16(launch, random, gpu):
    _product(launch, random, ml_dtypes.bfloat16)


def matmul_fp8(launch, random, gpu):
    _product(launch, random, ml_dtypes.float8_e5m2fnuz if gpu == "gfx942" else ml_dtypes.float8_e5m2)


def attention(launch, random, gpu):
    q, k, v = random.standard_normal((3, 2, 128, 32)).astype(np.float16)
    out = np.zeros_like(q)
    launch((2, 2), q, k, v, out, f32(0.2), i32(128))
    powers = np.tril(np.exp(0.2 * q.astype(float) @ k.astype(float).swapaxes(1, 2)))
    np.testing.assert_allclose(out, powers / powers.sum(2, keepdims=True) @ v.astype(float), atol=2e-3)


def check(database, name, gpu, file, threads, lds, **options):
    """Triton adds two pointers to every kernel, which may be null."""

    def launch(groups, *arguments):
        database.run(file, [*arguments, None, None], groups=groups, threads=threads, lds=lds, **options)

    globals()[name](launch, np.random.default_rng(1), gpu)
