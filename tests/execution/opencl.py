"""Compiling OpenCL C for a GPU and for the host."""

import ctypes
import subprocess
from pathlib import Path

CLANG = "clang-22"
# A name that ends in /64 asks for waves of 64 lanes.
GPUS = "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1100/64", "gfx1201", "gfx1250"
_COMMON = "-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-ffp-contract=off", "-fno-strict-aliasing", "-w"
_AS_THE_HOST = "-cl-fp32-correctly-rounded-divide-sqrt", "-Xclang", "-fdenormal-fp-math-f32=ieee,ieee"


def compile_for_gpu(source, gpu, level, *options):
    """Gives a linked code object, or an unlinked one with `-c`."""
    name, _, wave = gpu.partition("/")
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={name}", "-nogpulib", *["-mwavefrontsize64"] * bool(wave)]
    # With later versions, LLVM 22's unoptimized functions for GFX8 look for the apertures through a null pointer.
    target += ["-mcode-object-version=4"] * (name == "gfx803")
    output = Path(source).with_suffix(f".{name}{wave}{level}.co")
    subprocess.run([CLANG, *_COMMON, *_AS_THE_HOST, *target, level, *options, source, "-o", output], check=True)
    return output


def compile_for_host(source):
    output = Path(source).with_suffix(".so")
    subprocess.run([CLANG, *_COMMON, "-O1", "-fPIC", "-shared", source, "-o", output, "-lm"], check=True)
    return ctypes.CDLL(str(output))


def pointer(array):
    return array.ctypes.data_as(ctypes.c_void_p)
