import subprocess
from pathlib import Path

import pytest
from support import require_tool

KERNEL = Path(__file__).with_name("kernel.cl")


class Llvm:
    """LLVM's own tools, working in one folder."""

    def __init__(self, folder):
        self.folder = folder
        self._count = 0

    def run(self, tool, *args, stdin=None):
        command = [require_tool(tool), *map(str, args)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def make(self, tool, *args, stdin=None):
        self._count += 1
        output = self.folder / f"made{self._count}"
        self.run(tool, *args, "-o", output, stdin=stdin)
        return output

    def compile(self, gpu, *flags):
        return self.make("clang-22", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-O2", *flags, KERNEL)

    def assemble(self, source, gpu, *flags):
        options = "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj"
        return self.make("llvm-mc-22", *options, *flags, stdin=source)

    def text_section(self, code_object):
        output = self.folder / "text.bin"
        self.run("llvm-objcopy-22", "-O", "binary", "-j", ".text", code_object, output)
        return output.read_bytes()

    def instructions(self, code_object, *flags):
        listing = self.run("llvm-objdump-22", "-d", "-z", *flags, code_object)
        return [line.partition("//")[0].strip() for line in listing.splitlines() if line.startswith("\t")]


@pytest.fixture
def llvm(tmp_path):
    return Llvm(tmp_path)
