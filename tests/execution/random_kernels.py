"""Seeded random kernels in OpenCL C, held against the same C on the host.

For a longer sweep than the tests make: python random_kernels.py FIRST_SEED COUNT [GPU]...
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import opencl

from isa_db import IsadbError, open_database

GROUPS, THREADS, WORDS = 2, 70, 12
INTEGERS = {"uchar": 8, "char": 8, "ushort": 16, "short": 16, "uint": 32, "int": 32, "ulong": 64, "long": 64}
FLOATS = {"float": "f", "double": ""}  # each with the suffix of its builtins

HEADER = f"""
typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint; typedef unsigned long ulong;
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WORDS {WORDS}
static ulong of_float(float x) {{ return x != x ? 1 : __builtin_astype(x, uint); }}
static ulong of_double(double x) {{ return x != x ? 1 : __builtin_astype(x, ulong); }}
static float as_float(ulong x) {{ return x >> 61 ? (int)x / 65536.0f : __builtin_astype((uint)x, float); }}
static double as_double(ulong x) {{ return x & 7 ? (long)x / 0x1p48 : __builtin_astype(x, double); }}
static long cut(double x) {{ return x > -2e9 && x < 2e9 ? (int)x : x > -9e18 && x < 9e18 ? (long)x : 7; }}
"""
FOOTER = """
#ifdef __AMDGCN__
kernel void random(global const ulong *in, global ulong *out) {
    uint i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
    body(in + i * WORDS, out + i * WORDS, in + __builtin_amdgcn_workgroup_id_x());
}
#else
void on_host(global const ulong *in, global ulong *out, int count, int threads) {
    for (int i = 0; i < count; i++) body(in + i * WORDS, out + i * WORDS, in + i / threads);
}
#endif
"""


class Generator:
    """Its programs have no undefined behaviour, and give every NaN as the same word."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables, self.functions, self.loops = {}, [], 0

    def pick(self, options):
        return self.random.choice(list(options))

    def program(self, statements):
        table = ", ".join(str(self.random.getrandbits(15)) for _ in range(16))
        parts = [HEADER, f"constant short table[16] = {{{table}}};"]
        parts += [self.function(number) for number in range(2)]
        types = [self.pick([*INTEGERS, "uint", "int", "float", *FLOATS]) for _ in range(WORDS - 1)]
        self.variables = {f"x{index}": type_ for index, type_ in enumerate(types)}
        lines = ["static void body(global const ulong *in, global ulong *out, global const ulong *uniform) {"]
        for index, (name, type_) in enumerate(self.variables.items()):
            word = f"{self.pick(['in', 'in', 'uniform'])}[{index}]"
            lines.append(f"{type_} {name} = {f'as_{type_}({word})' if type_ in FLOATS else word};")
        lines.append(f"{self.pick(INTEGERS)} array[8]; for (int i = 0; i < 8; i++) array[i] = in[i] >> 9;")
        lines += [self.statement(2) for _ in range(statements)]
        for index, (name, type_) in enumerate(self.variables.items()):
            lines.append(f"out[{index}] = {f'of_{type_}({name})' if type_ in FLOATS else name};")
        lines.append("for (int i = 0; i < 8; i++) out[WORDS - 1] = out[WORDS - 1] * 31 + array[i]; }")
        return "\n".join([*parts, *lines, FOOTER])

    def function(self, number):
        """It reaches its caller's scratch through a generic pointer."""
        self.variables = {"a": self.pick(INTEGERS), "b": self.pick(FLOATS)}
        result = self.pick([*INTEGERS, *FLOATS])
        head = f"__attribute__((noinline)) static {result} f{number}({self.variables['a']} a, {self.variables['b']} b"
        text = f"{head}, uint *p) {{ *p ^= {self.value('uint', 2)}; return {self.value(result, 3)}; }}"
        self.functions.append((f"f{number}", result))
        return text

    def statement(self, depth):
        name, type_ = self.pick(self.variables.items())
        block = lambda: "{ " + " ".join(self.statement(depth - 1) for _ in range(self.random.randint(1, 3))) + " }"  # noqa: E731
        match self.pick(["set"] * 5 + ["array", "call", "store"] + ["if", "loop", "switch"] * (depth > 0)):
            case "array":
                target, source = (f"array[{self.value('uint', 1)} & 7]" for _ in range(2))
                return f"{target} ^= {source} / 3 ^ {self.value('int', 2)};"
            case "store":
                narrow = self.pick(["uchar", "ushort", "uint"])
                return (
                    f"((global {narrow} *)(out + WORDS - 1))[{self.value('uint', 1)} & 1] ^= {self.value(narrow, 2)};"
                )
            case "call":
                function, result = self.pick(self.functions)
                call = f"{function}({self.value('int', 1)}, {self.value('float', 1)}, &t)"
                return (
                    f"{{ uint t = {self.value('uint', 1)}; {name} = {self.cast(call, result, type_)}; array[1] ^= t; }}"
                )
            case "if":
                return f"if ({self.condition(2)}) {block()} else {block()}"
            case "loop":
                self.loops += 1
                i, leave = f"i{self.loops}", self.pick(["break", "continue"])
                head = f"for (uint {i} = {self.value('uint', 1)} % 5; {i}; {i}--)"
                return f"{head} {{ {block()} if ({self.condition(1)}) {leave}; {block()} }}"
            case "switch":
                cases = " ".join(f"case {number}: {block()} {self.pick(['break;', ''])}" for number in range(3))
                return f"switch ({self.value('uint', 1)} % 5) {{ {cases} }}"
        return f"{name} = {self.value(type_, 3)};"

    def condition(self, depth):
        type_ = self.pick([*INTEGERS, *FLOATS])
        test = f"{self.value(type_, depth)} {self.pick(['<', '<=', '==', '!=', '>', '>='])} {self.value(type_, 1)}"
        return f"({test} {self.pick(['&&', '||'])} {self.condition(0)})" if depth > 1 else f"({test})"

    def cast(self, text, old, new):
        return f"({new})cut({text})" if old in FLOATS and new in INTEGERS else f"({new})({text})"

    def value(self, type_, depth):
        if depth == 0:
            return (
                self.cast(*self.pick(self.variables.items()), type_)
                if self.random.random() < 0.85
                else self.constant(type_)
            )
        other, luck = self.pick([*INTEGERS, *FLOATS]), self.random.random()
        if luck < 0.1:
            return self.cast(self.value(other, depth - 1), other, type_)
        a, b, c = (self.value(type_, self.random.randrange(depth)) for _ in range(3))
        if luck < 0.2:
            return f"({self.condition(0)} ? {a} : {b})"
        return f"({type_})({(self.real if type_ in FLOATS else self.integer)(type_, a, b, c)})"

    def constant(self, type_):
        if type_ in FLOATS:
            return f"({type_}){self.pick([0.5, -4.0, 1.0, 0.15915494, 3.75, 1e-40, 1e30, 0.1])!r}"
        return f"({type_}){self.pick([1, 2, 7, 64, 255, 0xFFFF, 2**31, self.random.getrandbits(64)])}ul"

    def integer(self, type_, a, b, c):
        bits, unsigned = INTEGERS[type_], "ulong" if INTEGERS[type_] == 64 else "uint"
        ua, ub = f"({unsigned}){a}", f"({unsigned}){b}"
        return self.pick(
            [
                *(f"{ua} {operator} {ub}" for operator in "+-*&|^"),
                f"{ua} * {ub} + {c}",
                f"{ua} & ~{ub} | {c} & {ub}",
                f"{ua} << ({b} & {bits - 1})",
                f"{a} >> ({b} & {bits - 1})",
                f"{a} >> {self.random.randrange(bits)} & {self.pick([1, 15, 255, 1023])}",
                f"{a} {self.pick('/%')} ({type_})(({type_})({ub} >> 1) | 2) "
                if type_[0] == "u"
                else f"{a} / (({b} & 0x7fff007f) | 2)",
                f"{a} {self.pick('/%')} {self.pick([3, 7, 10, 100])}",
                f"(ulong)(uint){a} * (uint){b} >> 32",
                f"(long)(int){a} * (int){b} >> 32",
                f"({ua} & 0xffffff) * ({ub} & 0xffffff)",
                f"__builtin_elementwise_{self.pick(['min', 'max', 'add_sat', 'sub_sat'])}({a}, {b})",
                f"__builtin_elementwise_min(__builtin_elementwise_max({a}, {b}), {c})",
                f"__builtin_{self.pick(['popcountg', 'elementwise_bitreverse'])}({ua})",
                f"__builtin_{self.pick(['clzg', 'ctzg'])}({ua}, 99)",
                f"__builtin_rotateleft{bits}({a}, {b})",
                f"__builtin_bswap{max(bits, 16)}({a})",
                f"table[{a} & 15]",
                f"{ua} + {self.condition(0)}",
            ]
        )

    def real(self, type_, a, b, c):
        suffix = FLOATS[type_]
        return self.pick(
            [
                *(f"{a} {operator} {b}" for operator in "+-*/+*"),
                f"-{a}",
                f"__builtin_fma{suffix}({a}, {b}, {c})",
                f"__builtin_sqrt{suffix}(__builtin_fabs{suffix}({a}))",
                f"__builtin_{self.pick(['floor', 'ceil', 'trunc', 'rint', 'round', 'fabs'])}{suffix}({a})",
                f"__builtin_ldexp{suffix}({a}, (char)cut({b}))",
                f"{a} {self.pick('<>')} {b} ? {a} : {b}",
                f"(half)((half)(float){a} {self.pick('+-*')} (half)(float){b})",
            ]
        )


def inputs(seed):
    """Random words, with a share of short ones and of those at the ends of a range."""
    generator = np.random.default_rng(seed)
    words = generator.integers(0, 1 << 64, (GROUPS * THREADS, WORDS), np.uint64)
    edges = np.array([0, 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1, 0x7F800000, 0x00400001], np.uint64)
    luck = generator.random(words.shape)
    return np.where(luck < 0.1, generator.choice(edges, words.shape), np.where(luck < 0.2, words >> 40, words))


class RandomKernel:
    def __init__(self, seed, folder, statements=10):
        self.source = Path(folder, f"random{seed}.cl")
        self.source.write_text(Generator(seed).program(statements))
        self.given = inputs(seed)
        self.expected = np.zeros_like(self.given)
        host = opencl.compile_for_host(self.source)
        host.on_host(opencl.pointer(self.given), opencl.pointer(self.expected), GROUPS * THREADS, THREADS)

    def run(self, database, gpu, level, **options):
        results = np.zeros_like(self.given)
        file = opencl.compile_for_gpu(self.source, gpu, level)
        report = database.run(file, [self.given, results], groups=GROUPS, threads=THREADS, **options)
        return results, report


def main(first, count, *gpus):
    failures = 0
    with open_database() as database, tempfile.TemporaryDirectory() as folder:
        for seed in range(int(first), int(first) + int(count)):
            kernel = RandomKernel(seed, folder)
            for gpu, level in ((gpu, level) for gpu in gpus or opencl.GPUS for level in ("-O0", "-O2")):
                try:
                    wrong = np.argwhere(kernel.run(database, gpu, level, sanitize=True)[0] != kernel.expected)
                    outcome = f"{len(wrong)} wrong words, the first at {wrong[0]}" if len(wrong) else None
                except IsadbError as error:
                    outcome = str(error)
                failures += bool(outcome)
                print(seed, gpu, level, outcome or "right", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
