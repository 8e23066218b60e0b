"""Compiles kernels, takes out each wait and s_nop that llc needs, and counts those that `check --strict` misses.

    python tests/analysis/mutations.py [--gpu G]... [--wave 64] [FILE.cl|FILE.ll]...

llc is the judge of "needed": the waits of the memory model are dropped before its pass si-insert-waitcnts runs, so
each wait that is left is one which that pass asked for. Two kinds guard no register and are counted apart: those at a
function's entry and return, which the convention asks for, and those before a barrier or an invalidation of a cache.
"""

import argparse
import io
import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from isa_db import Database

GPUS = ("gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250")
KERNELS = sorted((Path(__file__).parent / "kernels").glob("*.cl"))
FUNCTION = re.compile(r"^(\w+):.*?\n(.*?)^(?:\t\.section|\.Lfunc_end)", re.MULTILINE | re.DOTALL)
_WAIT = re.compile(r"\s*s_wait(cnt|cnt_vscnt|_\w+cnt)\b")
_ALU = re.compile(r"\s*s_wait(_alu|cnt_depctr)\b")
_NOP = re.compile(r"\s*[sv]_nop\b")
_FOR_MEMORY = re.compile(r"\s*(s_barrier|buffer_(wbinv|gl._inv))")


class Mutant(NamedTuple):
    kind: str  # wait, nop, alu, convention or barrier
    lines: list[str]  # the whole function
    removed: int

    @property
    def text(self):
        return "\n".join(self.lines[: self.removed] + self.lines[self.removed + 1 :])


def run(*command, stdin=None):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def to_ir(file, gpu, wave=None):
    if Path(file).suffix == ".ll":
        return Path(file).read_text()
    options = ["-nogpulib", "-cl-std=CL2.0", "-O2", "-w", "-S", "-emit-llvm", *["-mwavefrontsize64"] * (wave == 64)]
    ir = run("clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", *options, str(file), "-o", "-")
    # clang keeps a second copy of each kernel, as a function for other kernels to call.
    return run("opt-22", "-S", "-passes=internalize,globaldce", "-internalize-public-api-list=[!_]*", stdin=ir)


def llc(text, gpu, wave, *options):
    attributes = ["-mattr=+wavefrontsize64"] * (wave == 64)
    system = "amdpal" if "amdgpu_ps" in text else "amdhsa"
    return run("llc-22", f"-mtriple=amdgcn-amd-{system}", f"-mcpu={gpu}", *attributes, *options, stdin=text)


def readable(machine_code):
    """Less two things that llc writes and cannot read back."""
    return re.sub(r"^ *scavengeFI:.*\n|(implicit[\w -]* \$vcc)_lo", r"\1", machine_code, flags=re.MULTILINE)


def with_only_needed_waits(ir, gpu, wave=None):
    machine_code = llc(ir, gpu, wave, "-stop-before=si-insert-waitcnts")
    bare = re.sub(r"^ *S_WAIT\w*_soft .*\n", "", machine_code, flags=re.MULTILINE)
    return llc(readable(bare), gpu, wave, "-x", "mir", "-start-before=si-insert-waitcnts")


def functions(assembly):
    """Each as a source of its own."""
    for name, body in FUNCTION.findall(assembly):
        lines = [line for line in body.splitlines() if line.partition(";")[0].strip()]
        is_kernel = f".amdhsa_kernel {name}\n" in assembly
        yield [f"{name}:" if is_kernel else f".type {name},@function\n{name}:", *lines], is_kernel


def mutants(assembly):
    for lines, is_kernel in functions(assembly):
        others = [index for index, line in enumerate(lines) if index and not _WAIT.match(line)]
        for index, line in enumerate(lines):
            if _NOP.match(line):
                yield Mutant("nop", lines, index)
            elif _ALU.match(line):
                yield Mutant("alu", lines, index)
            elif _WAIT.match(line):
                following = lines[next(other for other in others if other > index)]
                is_convention = not is_kernel and (index < others[0] or "pc_" in following)
                yield Mutant(
                    "convention" if is_convention else "barrier" if _FOR_MEMORY.match(following) else "wait",
                    lines,
                    index,
                )


def errors(database, texts, gpu, wave=None, strict=True):
    """The index of its text is the file of each. One call shares the codec among them."""
    files = [io.BytesIO(text.encode()) for text in texts]
    for index, file in enumerate(files):
        file.name = str(index)
    return [each for each in database.check(files, gpu, wave=wave, strict=strict) if each.severity == "error"]


def with_xnack(database, gpu):
    """A function on its own has lost the descriptor which says that XNACK may be on."""
    return f"{gpu}:xnack+" if "xnack-support" in database.codec(gpu).features else gpu


def missed(database, chosen, gpu, wave=None):
    texts = [mutant.text for mutant in chosen]
    found = {int(each.place.file) for each in errors(database, texts, with_xnack(database, gpu), wave)}
    return [mutant for index, mutant in enumerate(chosen) if index not in found]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", default=KERNELS)
    parser.add_argument("--gpu", action="append")
    parser.add_argument("--wave", type=int)
    parser.add_argument("--kind", action="append", choices=("wait", "nop", "alu", "barrier"))
    parser.add_argument("--sample", type=int, default=100, help="at most this many for each file and GPU")
    options = parser.parse_args()
    database, kinds = Database(), options.kind or ("wait", "nop", "alu")
    for gpu in options.gpu or GPUS:
        counts = Counter()
        for file in options.files:
            assembly = with_only_needed_waits(to_ir(file, gpu, options.wave), gpu, options.wave)
            for error in errors(database, [assembly], gpu, options.wave):
                counts["false errors"] += 1
                print(f"{gpu} {error.kernel} false error: {error.message}")
            every = list(mutants(assembly))
            every = random.Random(0).sample(every, min(len(every), options.sample))
            counts.update(mutant.kind for mutant in every)
            for mutant in missed(database, [each for each in every if each.kind in kinds], gpu, options.wave):
                counts[f"{mutant.kind} missed"] += 1
                around = mutant.lines[max(mutant.removed - 1, 1) : mutant.removed + 2]
                print(f"{gpu} {mutant.lines[0].split()[-1]} missed:", " | ".join(map(str.strip, around)))
        print(gpu, dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
