"""Runs isadb and a peer in turn, and prints the ratio of their best times and that of their median times.

Needs Linux, llvm-22, lld-22, librocsparse0 and librocrand1, with isadb installed beside this Python.
"""

import argparse
import compileall
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

import isa_db
from isa_db.listing.inputs import read_input
from isa_db.objects.containers import find_code_objects

ISADB = Path(sys.executable).with_name("isadb")
ROCSPARSE = "/usr/lib/x86_64-linux-gnu/librocsparse.so.0"
ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"
QUESTION = "which GFX10 instructions use VSrcB32"
BARE_PYTHON = [sys.executable, "-c", "pass"]
LLVM_MC = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=obj"]
OBJDUMP = ["llvm-objdump-22", "-d"]
ONE_CORE = ["taskset", "-c", min(os.sched_getaffinity(0))]
LARGE_CODE = 20_000_000
WORKS = "query", "single", "listing", "kernels", "large", "encode", "macros", "check", "export"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(command: list[object]) -> Cost:
    """GNU time reports the memory, since a process started from this one would count this one's too."""
    start = time.perf_counter()
    timed = ["time", "--format=%M", *map(str, command)]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(timed[2:])} failed:\n{done.stderr[-2000:]}")
    return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000)


def race(
    title: str,
    ours: list[object],
    peer_name: str,
    peer: list[object],
    rounds: int,
    prepare: Callable[[], None] = lambda: None,
) -> None:
    pairs = []
    for _ in range(rounds):
        prepare()
        pairs.append((measure(ours), measure(peer)))
    our, their = map(min, zip(*pairs, strict=True))
    our_median, their_median = (median(cost.seconds for cost in costs) for costs in zip(*pairs, strict=True))
    print(
        f"{title:52} {our.seconds:7.3f} s {our.megabytes:5.0f} MB   {peer_name:13} {their.seconds:6.3f} s",
        f"  {our.seconds / their.seconds:5.2f}x its time, {our_median / their_median:5.2f}x by medians",
        flush=True,
    )


def race_listing(title: str, files: list[Path]) -> None:
    race(title, [ISADB, "decode", *files], "llvm-objdump", [*OBJDUMP, *files], 15)
    race("  on one core", [*ONE_CORE, ISADB, "decode", *files], "llvm-objdump", [*OBJDUMP, *files], 15)


def embedded(library: str, gpu: str) -> Iterator[memoryview]:
    return (each.data for each in find_code_objects(read_input(library).data) if each.place.endswith(gpu))


def long_kernel(loops: int) -> str:
    """Loops that load, wait and compute, each with other registers."""
    draw = random.Random(0).randrange
    lines = []
    for number in range(loops):
        loaded = [draw(8 + 30 * slot, 38 + 30 * slot) for slot in range(4)]
        lines.append(f".L{number}:")
        lines += [f"global_load_dword v{each}, v[0:1], off offset:{4 * draw(1024)}" for each in loaded]
        for waited, each in enumerate(loaded, 1):
            lines += [f"s_waitcnt vmcnt({4 - waited})", f"v_fma_f32 v{draw(128, 256)}, v{each}, s{draw(8, 96)}, v2"]
        lines += [f"s_cmp_lg_u32 s{draw(96)}, {draw(64)}", f"s_cbranch_scc1 .L{max(0, number - draw(3))}"]
    return "\n".join([*lines, "s_endpgm\n"])


class Benchmark:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.options = options
        self.database = isa_db.open_database()

    def query(self) -> None:
        race("the README's question", [ISADB, "query", QUESTION, "--format", "names"], "python", BARE_PYTHON, 30)
        race("  as a table", [ISADB, "query", QUESTION], "python", BARE_PYTHON, 30)
        race("a question about memory", [ISADB, "query", "float atomics on mi300"], "python", BARE_PYTHON, 30)

    def single(self) -> None:
        for command, text in ("encode", "v_add_f32 v1, v2, v3"), ("decode", "02 07 02 06"):
            race(f"{command} one instruction", [ISADB, command, "--gpu", "gfx1100", text], "python", BARE_PYTHON, 30)

    def listing(self) -> None:
        race_listing(f"list rocSPARSE's largest, {self._count(self._largest)}", [self._largest])

    def kernels(self) -> None:
        if not self.options.kernels:
            print("kernels: skipped, for want of --kernels")
            return
        files = [
            self._object_of(file) for file in sorted(self.options.kernels.iterdir()) if file.suffix in (".o", ".s")
        ]
        linked = self.folder / "linked.co"
        subprocess.run(["ld.lld-22", "-shared", *files, "-o", linked], check=True)
        race_listing(f"list the kernels as one, {self._count(linked)}", [linked])
        placed = list(self.database.disassemble(linked))
        distinct = dict.fromkeys(each.instruction.data for each in placed if not each.instruction.error)
        source = f'.incbin "{self._write("distinct.bin", b"".join(distinct))}"'
        alone = self._assemble(self._write("distinct.s", source.encode()), placed[0].gpu.partition(":")[0])
        race_listing(f"list their {len(distinct):,} distinct ones alone", [alone])
        self._race_first_listing("  the first time", alone, [])
        if self.options.seen:
            self._race_first_listing("  the first time, after other kernels", alone, self.options.seen)
        race_listing(f"list the {len(files)} files in one command", files)

    def large(self) -> None:
        """The code of many of rocSPARSE's objects, as a bare binary and then as source."""
        code = bytearray()
        for code_object in self.database.code_objects(ROCSPARSE, "gfx1030"):
            code += b"".join(function.data for function in code_object.functions)
            if len(code) >= LARGE_CODE:
                break
        size = f"{len(code) / 1e6:.0f} MB"
        decode = [ISADB, "decode", "--gpu", "gfx1030", self._write("large.bin", code)]
        race(f"list a bare binary of {size}", decode, "on one core", [*ONE_CORE, *decode], 2)
        self._race_encoding(f"encode those {size}", self._text_of(decode, "large.s"), 1)

    def encode(self) -> None:
        source = self._text_of([ISADB, "decode", self._largest], "largest.s")
        self._race_encoding("encode the instructions of rocSPARSE's largest", source, 5)

    def macros(self) -> None:
        if not self.options.macros:
            print("macros: skipped, for want of --macros")
            return
        arguments = [*shlex.split(self.options.macros), "-o", self.folder / "macros.o"]
        ours = [ISADB, "encode", "--format", "object", *arguments]
        race("assemble a file of macros", ours, "llvm-mc", [*LLVM_MC, *arguments], 5)

    def check(self) -> None:
        shipped = self._write("rocrand.co", next(embedded(ROCRAND, "gfx90a:xnack-")))
        race("check rocRAND's gfx90a object", [ISADB, "check", shipped], "llvm-objdump", [*OBJDUMP, shipped], 5)
        short, long = (
            [ISADB, "check", self._assemble(self._write(f"loops{loops}.s", long_kernel(loops).encode()), "gfx90a")]
            for loops in (1000, 10_000)
        )
        race("check a kernel of 10,000 loops", long, "one of 1,000", short, 3)

    def export(self) -> None:
        if not self.options.earlier:
            print("export: skipped, for want of --earlier")
            return
        arguments = ["export", "--gpu", "gfx1030"]
        race("export gfx1030", [ISADB, *arguments], "that isadb", [self.options.earlier, *arguments], 15)

    @cached_property
    def _largest(self) -> Path:
        return self._write("largest.co", max(embedded(ROCSPARSE, "gfx1030"), key=len))

    def _race_first_listing(self, title: str, file: Path, seen: list[Path]) -> None:
        """A listing keeps the tables that it compiles. Here each round starts with only those of the code `seen`."""

        def prepare() -> None:
            for tables in self.database.path.parent.glob("*.tables"):
                tables.unlink()
            if seen:
                measure([*ONE_CORE, ISADB, "decode", *seen])

        race(title, [ISADB, "decode", file], "llvm-objdump", [*OBJDUMP, file], 15, prepare)

    def _count(self, file: Path) -> str:
        return f"{sum(1 for _ in self.database.disassemble(file)):,} instructions"

    def _write(self, name: str, data: bytes | bytearray | memoryview) -> Path:
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def _object_of(self, file: Path) -> Path:
        return file if file.suffix == ".o" else self._assemble(file, self.options.gpu)

    def _assemble(self, source: Path, gpu: str) -> Path:
        output = self.folder / f"{source.stem}.o"
        subprocess.run([*LLVM_MC, f"-mcpu={gpu}", "-I", source.parent, source, "-o", output], check=True)
        return output

    def _text_of(self, decode: list[object], name: str) -> Path:
        """Without the lines that have a warning, since some of those do not assemble."""
        text = subprocess.check_output([*map(str, decode), "--format", "text"])
        return self._write(name, b"".join(line for line in text.splitlines(keepends=True) if b";" not in line))

    def _race_encoding(self, title: str, source: Path, rounds: int) -> None:
        ours = [ISADB, "encode", "--gpu", "gfx1030", source, "--format", "raw", "-o", self.folder / "encoded"]
        race(title, ours, "llvm-mc", [*LLVM_MC, "-mcpu=gfx1030", source, "-o", os.devnull], rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"any of {', '.join(WORKS)}; by default, all")
    parser.add_argument("--kernels", type=Path, metavar="FOLDER", help="different kernels for one GPU, as .o or .s")
    parser.add_argument("--seen", type=Path, nargs="+", metavar="FILE", help="other code objects for that GPU")
    parser.add_argument("--gpu", default="gfx942", help="of the sources in that folder (default: %(default)s)")
    parser.add_argument("--macros", metavar="ARGUMENTS", help="a source file with its --mcpu, -I and --defsym")
    parser.add_argument("--earlier", type=Path, metavar="ISADB", help="the program of an earlier release")
    options = parser.parse_args()
    if unknown := set(options.works).difference(WORKS):
        parser.error(f"no such work: {', '.join(sorted(unknown))}")
    for folder in isa_db.__path__:  # as pip does when it installs
        for package in ("isa_db", "cli") if (Path(folder) / "isa_db").is_dir() else ("",):
            compileall.compile_dir(Path(folder) / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options)
        for work in options.works or WORKS:
            getattr(benchmark, work)()


if __name__ == "__main__":
    main()
