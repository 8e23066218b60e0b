"""llc's work, done through libLLVM.

Most calls do not compile on most GPUs, and LLVM then ends its process. Starting llc anew each time would take hours,
so a fork of this process compiles one kernel after another, goes on from within LLVM's handler of fatal errors, and
is replaced when it crashes.
"""

import ctypes
import faulthandler
import os
import signal
from collections.abc import Iterator, Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from itertools import count
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

# These passes would join the call's instruction with its neighbours, or spread an atomic over the wave.
_OPTIONS = (
    b"isadb",
    b"-amdgpu-enable-vopd=0",
    b"-amdgpu-sdwa-peephole=0",
    b"-amdgpu-dpp-combine=0",
    b"-amdgpu-atomic-optimizer-strategy=None",
)
_MOST_SECONDS = 0.25  # of CPU time for one kernel, since LLVM loops for ever on a few
_FAILURES_PER_FORK = 50  # each leaves LLVM's frames on the stack
_OPTIMIZATION, _OBJECT_FILE, _RETURN_STATUS, _ERROR = 1, 1, 2, 0


class Backend:
    def __init__(self, library: Path) -> None:
        self._llvm = ctypes.CDLL(str(library))
        for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"):
            self._call(f"InitializeAMDGPU{part}")
        self._call("ParseCommandLineOptions", len(_OPTIONS), (c_char_p * len(_OPTIONS))(*_OPTIONS), None)

    def compile(self, kernels: Sequence[str], triple: str, gpu: str, features: str) -> Iterator[bytes | None]:
        """An object file for each kernel, or None where it does not compile. The first must compile."""
        target = c_void_p()
        self._call("GetTargetFromTriple", triple.encode(), byref(target), byref(c_char_p()))
        machine = self._call(
            "CreateTargetMachine", target, *map(str.encode, (triple, gpu, features)), _OPTIMIZATION, 0, 0
        )
        yield self._object(machine, triple, kernels[0])  # here, so that each fork finds the subtarget built
        done = 1
        while done < len(kernels):
            reader, writer = Pipe(duplex=False)
            if not (child := os.fork()):
                self._work(machine, triple, kernels[done:], writer)
            writer.close()
            while done < len(kernels):
                done += 1
                try:
                    yield reader.recv_bytes() or None
                except EOFError:
                    yield None
                    break
            os.waitpid(child, 0)

    def _work(self, machine: c_void_p, triple: str, kernels: Sequence[str], results: Connection) -> NoReturn:
        pending, failures = iter(kernels), count(1)

        def compile_the_rest() -> NoReturn:
            try:
                for kernel in pending:
                    signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_SECONDS)
                    results.send_bytes(self._object(machine, triple, kernel) or b"")
            finally:
                os._exit(0)

        def go_on(_: bytes) -> None:
            """LLVM would end the process if this returned."""
            if next(failures) == _FAILURES_PER_FORK:
                os._exit(0)
            results.send_bytes(b"")
            compile_the_rest()

        faulthandler.disable()  # LLVM crashes on some calls, and that is an answer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        handler = ctypes.CFUNCTYPE(None, c_char_p)(go_on)
        self._call("InstallFatalErrorHandler", handler)
        compile_the_rest()

    def _object(self, machine: c_void_p, triple: str, kernel: str) -> bytes | None:
        context, module, output, severities = self._call("ContextCreate"), c_void_p(), c_void_p(), []

        def note(diagnostic: int, _: int) -> None:
            severities.append(self._llvm.LLVMGetDiagInfoSeverity(c_void_p(diagnostic)))

        handler = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(note)
        self._call("ContextSetDiagnosticHandler", context, handler, None)
        text = f'target triple = "{triple}"\n{kernel}'.encode()
        source = self._call("CreateMemoryBufferWithMemoryRangeCopy", text, c_size_t(len(text)), b"kernel")
        llvm, message = self._llvm, byref(c_char_p())
        if llvm.LLVMParseIRInContext(context, source, byref(module), message):
            return None
        self._call("SetModuleDataLayout", module, self._call("CreateTargetDataLayout", machine))
        if llvm.LLVMVerifyModule(module, _RETURN_STATUS, None):
            return None
        llvm.LLVMTargetMachineEmitToMemoryBuffer(machine, module, _OBJECT_FILE, message, byref(output))
        data = ctypes.string_at(self._call("GetBufferStart", output), self._call("GetBufferSize", output).value or 0)
        self._call("DisposeMemoryBuffer", output)
        self._call("ContextDispose", context)
        return None if _ERROR in severities else data

    def _call(self, name: str, *arguments: Any) -> c_void_p:
        function = getattr(self._llvm, f"LLVM{name}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))
