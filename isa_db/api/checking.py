"""Checking and summarizing kernels."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from isa_db.api.opened import Opened

if TYPE_CHECKING:
    from isa_db.analysis.finding import Finding
    from isa_db.analysis.liveness import AnnotatedKernel
    from isa_db.analysis.mending.mender import Mended
    from isa_db.analysis.summary import KernelSummary
    from isa_db.listing.inputs import File


class Checking(Opened):
    def check(
        self,
        files: File | list[File],
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        to: str | None = None,
        kernel: str | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
        forks: bool = False,
        strict: bool = False,
        notes: bool = False,
        ignore: Iterable[str] = (),
        baseline: str | os.PathLike[str] | None = None,
    ) -> Iterator[Finding]:
        """The faults of source files, code objects or libraries. With `to`, also what must change for that GPU.

        A file is a path, its bytes or an open binary file, and `kernel` a glob. `include`, `confine` and `defsym` are
        as for `assembly`; a source file may also include from its own folder. With `forks`, it uses every core.
        `strict` makes an error of all that LLVM demands. Otherwise that is a note, and only `notes` gives those.
        `ignore` names rules and hazards to leave out, and `baseline` a file of findings that are known.
        """
        from isa_db.analysis.baseline import Baseline
        from isa_db.analysis.checker import Checker
        from isa_db.analysis.finding import Scrutiny
        from isa_db.analysis.ignoring import chosen_names
        from isa_db.analysis.inputs import read_modules
        from isa_db.codec.codecs import Codecs
        from isa_db.isa.gpus import configure
        from isa_db.listing.parallel import usable_cores

        checker = Checker(Scrutiny(strict, notes, chosen_names(ignore, self._catalog)))
        codecs = Codecs(self._catalog, gpu, mattr, wave)
        modules = read_modules(files, codecs, kernel, include, confine, defsym, checker.note_skip)
        if to is None:
            found = checker.check(modules, usable_cores() if forks else 1)
        else:
            configure(self._catalog.table_set, to)  # refuses a wrong name before any work
            found = checker.check_with_port(modules, to)
        return found if baseline is None else Baseline(baseline).others(found)

    def fix(
        self,
        file: File,
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        to: str | None = None,
        kernel: str | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
        strict: bool = False,
        notes: bool = False,
        ignore: Iterable[str] = (),
        baseline: str | os.PathLike[str] | None = None,
    ) -> Mended:
        """A source with the waits and nops that `check` asks for, and what `check` then finds. It writes no file.

        With `to`, it first makes the renames and the exact replacements for that GPU, and checks the result for it.
        """
        from isa_db.analysis.baseline import Baseline
        from isa_db.analysis.checker import Checker
        from isa_db.analysis.finding import Scrutiny
        from isa_db.analysis.ignoring import chosen_names
        from isa_db.analysis.mending.mender import Mender
        from isa_db.analysis.mending.reader import SourceReader
        from isa_db.codec.codecs import Codecs
        from isa_db.errors import IsadbError

        if to is not None and kernel is not None:
            raise IsadbError("a source is for one GPU, so all its kernels must be ported together")
        checker = Checker(Scrutiny(strict, notes, chosen_names(ignore, self._catalog)))
        reader = SourceReader(file, kernel, include, confine, defsym)
        mender = Mender(reader, checker, iter if baseline is None else Baseline(baseline).others)
        return mender.mend(Codecs(self._catalog, gpu, mattr, wave), to)

    def write_baseline(self, findings: Iterable[Finding], file: str | os.PathLike[str]) -> int:
        """Records findings for `check` to leave out, and gives their number. It overwrites only another baseline."""
        from isa_db.analysis.baseline import write_baseline

        return write_baseline(findings, file)

    def kernels(
        self,
        files: File | list[File],
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        kernel: str | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
    ) -> Iterator[KernelSummary]:
        """The registers, occupancy, arguments and instruction mix of each kernel. It takes what `check` takes."""
        from isa_db.analysis.inputs import read_modules
        from isa_db.analysis.summary import summarize_kernels
        from isa_db.codec.codecs import Codecs

        codecs = Codecs(self._catalog, gpu, mattr, wave)
        return summarize_kernels(read_modules(files, codecs, kernel, include, confine, defsym))

    def annotate(
        self,
        files: File | list[File],
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        kernel: str | None = None,
        include: Iterable[str | os.PathLike[str]] = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
    ) -> Iterator[AnnotatedKernel]:
        """The live and the free registers at each instruction of what `kernels` gives."""
        from isa_db.analysis.inputs import read_modules
        from isa_db.analysis.liveness import annotate_kernels
        from isa_db.codec.codecs import Codecs

        codecs = Codecs(self._catalog, gpu, mattr, wave)
        return annotate_kernels(read_modules(files, codecs, kernel, include, confine, defsym))
