"""Times `isadb run` on two of Triton's kernels for gfx1100, as whole processes, and prints the ratio to a peer.

Needs Linux, GNU time and triton. The peer is a command that takes the same words, such as a wrapper of tinygrad's
emulator. Both must give numpy's results.
"""

import argparse
import compileall
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import isa_db

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from triton_kernels import compile_named

ISADB = Path(sys.executable).with_name("isadb")
SIDE, FLOATS = 512, 1 << 22


def measure(command: list[object], result: Path, expected: Any) -> tuple[float, float, float]:
    """Seconds of processor time and on the clock, and megabytes."""
    done = subprocess.run(["time", "--format=%U %S %e %M", *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    np.testing.assert_allclose(np.load(result), expected, rtol=1e-3, atol=1e-3)
    result.unlink()
    user, system, clock, kilobytes = map(float, done.stderr.split()[-4:])
    return user + system, clock, kilobytes / 1000


def race(name: str, arrays: list[Any], values: list[str], groups: str, expected: Any, options: Any) -> None:
    kernel = compile_named(name, "gfx1100")
    with tempfile.TemporaryDirectory() as folder:
        code, files = Path(folder, "kernel.hsaco"), [Path(folder, f"{number}.npy") for number in range(len(arrays))]
        code.write_bytes(kernel.code_object)
        for file, array in zip(files, arrays, strict=True):
            np.save(file, array)
        sizes = "--groups", groups, "--threads", kernel.threads, "--lds", kernel.lds
        words = ["run", code, *files, *values, "null", "null", *sizes, "-o", Path(folder, "out")]
        result = Path(folder, "out", files[-1].name)
        cpu, clock, megabytes = min(measure([ISADB, *words], result, expected) for _ in range(options.rounds))
        print(f"{name:12} {cpu:6.2f} s of CPU, {clock:6.2f} s in all, {megabytes:4.0f} MB", end="", flush=True)
        if options.peer:
            peer_cpu, peer_clock, _ = measure([*shlex.split(options.peer), *words], result, expected)
            print(
                f"   peer {peer_cpu:6.2f} s, {peer_clock:6.2f} s   {cpu / peer_cpu:.3f}x, {clock / peer_clock:.3f}x",
                end="",
            )
        print()


def one_wave() -> None:
    """A hundred instructions that this process has not met, after a first kernel has warmed it."""
    names = "add_f32", "mul_f32", "sub_f32", "max_f32", "and_b32", "xor_b32", "add_nc_u32", "lshlrev_b32", "min_i32"
    lines = "\n".join(f"v_{names[number % 9]} v{number % 7 + 1}, {number}, v{number % 5}" for number in range(99))
    descriptor = ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n"
    with isa_db.open_database() as database:
        for title, body in ("", "v_mov_b32 v1, v0"), ("one wave", lines), ("  again", lines):
            start = time.process_time()
            database.run(f"k:\n{body}\ns_endpgm\n.rodata\n{descriptor}".encode(), groups=1, threads=32, gpu="gfx1100")
            if title:
                print(f"{title:12} {time.process_time() - start:6.3f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="COMMAND")
    parser.add_argument("--rounds", type=int, default=5, help="of isadb, whose best counts (default: %(default)s)")
    options = parser.parse_args()
    for package in (Path(isa_db.__path__[0]), Path(isa_db.__path__[-1]) / "cli"):  # as pip does when it installs
        compileall.compile_dir(package, quiet=2)
    random = np.random.default_rng(0)
    a, b = random.standard_normal((2, SIDE, SIDE)).astype(np.float16)
    product = a.astype(float) @ b.astype(float)
    out = np.zeros(product.shape, np.float32)
    race("matmul_f16", [a, b, out], [f"i32={SIDE}"] * 2, f"{SIDE // 64},{SIDE // 64}", product, options)
    x, y = random.random((2, FLOATS), np.float32)
    race("axpy", [x, y, np.zeros_like(x)], ["f32=2.5", f"i32={FLOATS}"], str(FLOATS // 1024), 2.5 * x + y, options)
    one_wave()


if __name__ == "__main__":
    main()
