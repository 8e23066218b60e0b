"""Running a whole kernel on the CPU."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from isa_db.api.opened import Opened

if TYPE_CHECKING:
    from isa_db.codec.codec import Codec
    from isa_db.codec.codecs import Codecs
    from isa_db.execution.arguments import Given
    from isa_db.execution.compiler.compiler import Compiler
    from isa_db.execution.report import RunReport, TracedInstruction
    from isa_db.listing.inputs import File

MAX_STEPS = 1_000_000


class Running(Opened):
    def run(
        self,
        file: File,
        arguments: Iterable[Given] = (),
        *,
        groups: int | Sequence[int],
        threads: int | Sequence[int],
        lds: int = 0,
        kernel: str | None = None,
        gpu: str | None = None,
        sanitize: bool = False,
        max_steps: int = MAX_STEPS,
        profile: bool = False,
        trace: Callable[[TracedInstruction], None] | None = None,
        traced_wave: int = 0,
        mattr: str | None = None,
        wave: int | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
        progress: Callable[[str, float], None] | None = None,
    ) -> RunReport:
        """Runs a kernel of a source file or a code object. A fault raises RunError, which has the `findings`.

        An argument is a numpy array, which is changed in place, a numpy scalar, or None for a null pointer. `trace` is
        called with each instruction of the wave `traced_wave`, which counts through the grid. The file and the options
        that read it are as for `check`.
        """
        from isa_db.analysis.inputs import read_modules
        from isa_db.execution.kernel import choose_kernel
        from isa_db.execution.launch import Launch
        from isa_db.execution.runner import Options, Runner

        modules = read_modules(file, self._running_codecs(gpu, mattr, wave), kernel, include, confine, defsym)
        launch = Launch(choose_kernel(modules), list(arguments), groups, threads, lds)
        options = Options(sanitize, max_steps, profile, trace, traced_wave, progress)
        return Runner(launch, self._compilers(launch.kernel.codec), options).run()

    @cached_property
    def _running_codecs(self) -> Callable[[str | None, str | None, int | None], Codecs]:
        from isa_db.codec.codecs import Codecs

        return cache(partial(Codecs, self._catalog))

    @cached_property
    def _compilers(self) -> Callable[[Codec], Compiler]:
        from isa_db.execution.compiler.compiler import Compiler

        return cache(Compiler)
