"""Runs all the compiled kernels of the tests under the sanitizer, and prints the share of each GPU's formulas that ran.

python reach.py [RANDOM KERNELS] [GPU]...
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import opencl
import opencl_cases
import random_kernels
import triton_cases

sys.path.append(str(Path(__file__).parents[1]))
from triton_kernels import KERNELS, compile_named

from isa_db import open_database

TRITON_GPUS = "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"


class Recorder:
    """Stands in for a database, and notes the mnemonics that run."""

    def __init__(self, database):
        self.database, self.reached = database, defaultdict(set)

    def run(self, *arguments, **options):
        report = self.database.run(*arguments, **options | {"profile": True})
        self.reached[report.gpu.partition(":")[0]].update(each for line in report.profile for each in line.mnemonics)
        return report

    def print_shares(self):
        for gpu, reached in self.reached.items():
            known = {name for (name,) in self.database.sql("SELECT mnemonic FROM formulas WHERE gpu = ?", [gpu])}
            print(f"{gpu:8} {len(known & reached):4} of {len(known):4}  {len(known & reached) / len(known):.0%}")


def main(count=4, *gpus):
    with open_database() as database, tempfile.TemporaryDirectory() as folder:
        recorder, source = Recorder(database), shutil.copy(Path(__file__).with_name("features.cl"), folder)
        for gpu, name in ((gpu, name) for gpu in TRITON_GPUS if gpu in (gpus or TRITON_GPUS) for name in KERNELS):
            for kernel in (compile_named(name, gpu, buffers) for buffers in (False, True)):
                triton_cases.check(recorder, name, gpu, kernel.code_object, kernel.threads, kernel.lds, sanitize=True)
        kernels = [random_kernels.RandomKernel(seed, folder) for seed in range(int(count))]
        for gpu, level in ((gpu, level) for gpu in gpus or opencl.GPUS for level in ("-O0", "-O2")):
            file = opencl.compile_for_gpu(source, gpu, level)
            for name in opencl_cases.CASES:
                opencl_cases.check(recorder, name, file, sanitize=True)
            for kernel in kernels:
                assert np.array_equal(kernel.run(recorder, gpu, level, sanitize=True)[0], kernel.expected)
        recorder.print_shares()


if __name__ == "__main__":
    main(*sys.argv[1:])
