"""Compiled kernels give the results of numpy, the host or a known answer, and the sanitizer accuses none of them.

With `-n0 -s`, the run ends with the share of each GPU's formulas that they reached.
"""

import shutil
import struct
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import opencl
import opencl_cases
import pytest
import random_kernels
from support import require_file, require_module, require_tool

ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"
TRITON_GPUS = "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"
TRITON_KERNELS = "axpy softmax layer_norm scan histogram matmul_f16 matmul_bf16 matmul_fp8 attention"


@pytest.fixture(scope="module")
def db(db):
    """Notes the mnemonics that run."""
    reached = defaultdict(set)

    def run(*arguments, **options):
        report = db.run(*arguments, **options, profile=True)
        reached[report.gpu.partition(":")[0]].update(name for each in report.profile for name in each.mnemonics)
        return report

    yield SimpleNamespace(run=run)
    for gpu, names in reached.items():
        known = {name for (name,) in db.sql("SELECT mnemonic FROM formulas WHERE gpu = ?", [gpu])}
        print(f"\n{gpu}: {len(known & names)} of {len(known)} formulas, {len(known & names) / len(known):.0%}", end="")


@pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")
@pytest.mark.parametrize("gpu", TRITON_GPUS)
@pytest.mark.parametrize("name", TRITON_KERNELS.split())
def test_triton(db, name, gpu):
    """The kernels take turns at buffer instructions, and at the sanitizer, which is slower."""
    require_module("triton")
    import triton_cases
    from triton_kernels import compile_named

    turn = TRITON_GPUS.index(gpu) + TRITON_KERNELS.split().index(name)
    kernel = compile_named(name, gpu, buffers=turn % 2 == 0)
    triton_cases.check(db, name, gpu, kernel.code_object, kernel.threads, kernel.lds, sanitize=turn % 5 == 0)


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    require_tool(opencl.CLANG)
    source = shutil.copy(Path(__file__).with_name("features.cl"), tmp_path_factory.mktemp("opencl"))
    return cache(lambda gpu, level: opencl.compile_for_gpu(source, gpu, level))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("gpu", opencl.GPUS)
def test_opencl(db, features, gpu, level):
    for position, name in enumerate(opencl_cases.CASES):
        is_turn = (position + opencl.GPUS.index(gpu)) % 4 == 0
        if level == "-O2" or is_turn or name == "pointers":
            opencl_cases.check(db, name, features(gpu, level), sanitize=is_turn)


@pytest.mark.parametrize(("seed", "gpu"), list(enumerate(opencl.GPUS)))
def test_a_random_kernel_gives_what_the_host_does(db, tmp_path, seed, gpu):
    require_tool(opencl.CLANG)
    kernel = random_kernels.RandomKernel(seed, tmp_path, statements=4)
    for level in ["-O2"] + ["-O0"] * (seed % 4 == 0):
        assert np.array_equal(kernel.run(db, gpu, level)[0], kernel.expected)


def run_rocrand(db, gpu, generator, *arguments, threads):
    kernel, distribution = f"*kernelIj20uniform*{generator}*", np.uint8(0)
    db.run(
        require_file(ROCRAND),
        [*arguments, distribution],
        groups=1,
        threads=threads,
        gpu=gpu,
        kernel=kernel,
        sanitize=True,
    )


@pytest.mark.parametrize("gpu", ["gfx803", "gfx90a:xnack-", "gfx1030"])
def test_rocrands_xorwow_gives_marsaglias_sequence(db, gpu):
    x, d, expected = [123456789, 362436069, 521288629, 88675123, 5783321], 6615241, []
    engine, numbers = np.array([d, *x], np.uint32), np.zeros(20, np.uint32)
    run_rocrand(db, gpu, "xorwow", engine, np.uint32(0), numbers, np.uint64(20), threads=1)
    for _ in numbers:
        t = x[0] ^ x[0] >> 2
        x, d = [*x[1:], (x[4] ^ x[4] << 4 ^ t ^ t << 1) % 2**32], d + 362437
        expected.append((d + x[4]) % 2**32)
    assert numbers[0] == 246875399
    assert numbers.tolist() == expected


def test_rocrands_philox_gives_the_known_answer(db):
    """The second thread counts on from all ones to 0, and Random123 lists what that gives with a key of 0."""
    engine, numbers = np.void(struct.pack("<4i32x", -1, -1, -1, -1)), np.zeros(8, np.uint32)
    run_rocrand(db, "gfx90a:xnack-", "philox", engine, numbers, np.uint64(8), threads=2)
    assert numbers[4:].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
