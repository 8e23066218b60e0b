"""Holds the `hazard` rule against llc's pass post-RA-hazard-rec.

    python tests/analysis/hazard_sweep.py [--gpu G]... [--shuffles N] [--seed N] [--wave 64] [FILE.cl]...

The programs are compiled kernels, and short random runs of their instructions on a few shared registers, which llc then
pads. Each must have no error as llc leaves it, and a finding once a nop is taken out or made one wait state shorter.
What the pass writes in place of a nop on RDNA counts as one.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from mutations import FUNCTION, GPUS, llc, readable, to_ir, with_xnack

from isa_db import Database, IsadbError

KERNELS = [Path(__file__).parent / "kernels" / "hazards.cl"]
PASS = "post-RA-hazard-rec"

_MACHINE_INSTRUCTION = re.compile(r"^ +((?:.* = )?(?:[a-z]+ )*([A-Z]\w+) .*?)(?: :: .*| \{)?$", re.MULTILINE)
_UNFIT = re.compile(
    r"BUNDLE|KILL|IMPLICIT|SI_|WAIT|BRANCH|PC_|ENDPGM|GPR_IDX|MOVREL|indirect|_NOP|%|@|WAVE_BARRIER|CLAUSE|VGPR_MSB"
)
_REGISTERS = re.compile(r"\$([vas]gpr)(\d+)((?:_[vas]gpr\d+)*)")
_MARKS = re.compile(
    r"\b(renamable|killed|dead|internal|undef) |, implicit(-def)? (\w+ )*\$[vas]gpr\w+(\(tied-def \d+\))?"
)
_NOP = re.compile(r"s_nop (\d+)|v_nop|s_waitcnt_depctr|s_mov_b32 null, 0")
_MACHINE_NOP = re.compile(r" +(?:S_NOP (\d+)|V_NOP|S_WAITCNT_DEPCTR|\$sgpr_null = S_MOV_B32 0)")
_FILLERS = ("$sgpr90 = S_MOV_B32 0", "$vgpr90 = V_MOV_B32_e32 0, implicit $exec")


def bodies(assembly):
    for _, body in FUNCTION.findall(assembly):
        yield [line for each in body.splitlines() if (line := each.partition(";")[0].strip())]


def compiled(file, gpu, wave=None):
    """As the pass is given it."""
    return readable(llc(to_ir(file, gpu, wave), gpu, wave, f"-stop-before={PASS}"))


def vocabulary(machine_code, gpu):
    """The machine instructions of a program, by opcode."""
    cmpx = "V_CMPX_EQ_U32_e32" if len(gpu) == len("gfx900") else "V_CMPX_EQ_U32_nosdst_e32"
    results = "implicit-def $exec" if "nosdst" in cmpx else "implicit-def $vcc, implicit-def $exec"
    found = {cmpx: [f"{cmpx} $vgpr0, $vgpr1, {results}, implicit $exec"]}  # which clang does not write
    for line, opcode in _MACHINE_INSTRUCTION.findall(machine_code):
        if not _UNFIT.search(line):
            found.setdefault(opcode, []).append(_MARKS.sub("", line))
    return found


def crowd(line, rng):
    """Moves its registers to the first few, where they meet those of its neighbours. Equal ones stay equal."""
    moved = {}

    def move(match):
        count = match[3].count("_") + 1
        first = rng.choice((0, 0, 4) if count > 2 else (0, 2, 4) if count == 2 else (0, 0, 1, 2, 4))
        return "$" + "_".join(f"{match[1]}{first + offset}" for offset in range(count))

    return _REGISTERS.sub(lambda match: moved.setdefault(match[0], move(match)), line)


def shuffled(words, count, rng):
    """Rare units are drawn as often as common ones."""
    families = {}
    for opcode in words:
        families.setdefault((*opcode.split("_")[:2], "dpp" in opcode, "sdwa" in opcode), []).append(opcode)
    matrices = [opcode for opcode in words if re.search("MFMA|WMMA", opcode)]
    choices = [*families.values(), *[matrices] * (len(families) // 3 if matrices else 0)]
    functions = []
    for number in range(count):
        lines = []
        for _ in range(rng.randint(2, 5)):
            lines += [crowd(rng.choice(words[rng.choice(rng.choice(choices))]), rng)]
            lines += rng.choices(_FILLERS, k=rng.choice((0, 0, 0, 1, 2)))
        functions.append(
            f"---\nname: f{number}\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines) + "...\n"
        )
    return "".join(functions)


def weakened(lines, nop_pattern):
    """With each nop in turn one wait state shorter."""
    for index, line in enumerate(lines):
        if nop := nop_pattern.match(line):
            shorter = [line.replace(nop[1], str(int(nop[1]) - 1))] if int(nop[1] or 0) else []
            yield index, [*lines[:index], *shorter, *lines[index + 1 :]]


def is_needed(machine_code, number, gpu, wave):
    """Whether llc pads the function again. In a loop, a later nop can make an earlier one needless."""
    lines = list(weakened(machine_code.splitlines(), _MACHINE_NOP))[number][1]
    again = llc("\n".join([*lines, ""]), gpu, wave, "-x", "mir", f"-run-pass={PASS}").splitlines()
    return sum(map(bool, map(_MACHINE_NOP.match, again))) > sum(map(bool, map(_MACHINE_NOP.match, lines)))


def findings(database, programs, gpu, wave=None):
    """A list for each program. They are checked as the functions of one file, which is far quicker."""
    source = "".join(
        f".type p{number},@function\np{number}:\n" + "\n".join(lines).replace(".L", f".Lp{number}") + "\n"
        for number, lines in enumerate(programs)
    )
    found = [[] for _ in programs]
    for finding in database.check(f"{source}s_endpgm".encode(), with_xnack(database, gpu), wave=wave, strict=True):
        if finding.rule == "hazard":
            found[int(finding.kernel[1:])].append(finding)
    return found


def sweep(database, machine_code, gpu, wave=None):
    """Yields a verdict and its evidence for each function and each of its nops."""
    padded = llc(machine_code, gpu, wave, "-x", "mir", f"-run-pass={PASS}")
    module, *functions = re.split(r"^(?=---\nname)", readable(padded), flags=re.MULTILINE)
    assembly = llc(readable(padded), gpu, wave, "-x", "mir", f"-start-after={PASS}")
    codec = database.codec(gpu, wave=wave)
    legal = [pair for pair in zip(bodies(assembly), functions, strict=True) if is_legal(codec, pair[0])]
    programs = [lines for lines, _ in legal]
    mutants = [list(weakened(lines, _NOP)) for lines in programs]
    after = iter(findings(database, [mutant for each in mutants for _, mutant in each], gpu, wave))
    for (lines, function), before, own in zip(legal, findings(database, programs, gpu, wave), mutants, strict=True):
        errors = [each for each in before if each.severity == "error"]
        yield ("false error", f"{errors[0].message}: {errors[0].instructions}") if errors else ("clean", "")
        known = {each.message.split(": ")[1] for each in before}
        for number, (index, _) in enumerate(own):
            if new := [each for each in next(after) if each.message.split(": ")[1] not in known]:
                yield min((str(each.severity), each.message) for each in new)
            else:
                verdict = "missed" if is_needed(module + function, number, gpu, wave) else "needless"
                yield verdict, " | ".join(lines[max(index - 4, 0) : index + 4])


def is_legal(codec, lines):
    """Crowding can put operands where the instruction does not allow them."""
    try:
        for line in filter(re.compile("v_.*(mfma|wmma|dual)").match, lines):
            codec.encode(line)
    except IsadbError:
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", default=KERNELS)
    parser.add_argument("--gpu", action="append")
    parser.add_argument("--wave", type=int)
    parser.add_argument("--shuffles", type=int, default=0, help="Sweep so many random programs instead of the kernels.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    database, rng = Database(), random.Random(options.seed)
    for gpu in options.gpu or GPUS:
        counts = Counter()
        for file in options.files:
            machine_code = compiled(file, gpu, options.wave)
            if options.shuffles:
                machine_code = shuffled(vocabulary(machine_code, gpu), options.shuffles, rng)
            for verdict, evidence in sweep(database, machine_code, gpu, options.wave):
                counts[verdict] += 1
                if verdict not in ("clean", "error", "needless"):
                    print(f"{gpu} {verdict}: {evidence}")
        print(gpu, dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
