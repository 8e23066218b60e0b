"""Runs a launch, batch after batch, and makes findings of its faults."""

import time
from collections.abc import Callable
from math import prod
from typing import NamedTuple, cast

import numpy as np

from isa_db.analysis.finding import Finding, Quote, RuleName, Severity
from isa_db.errors import IsadbError
from isa_db.execution.batch import Batch, initial_mode
from isa_db.execution.compiler.compiler import Compiler
from isa_db.execution.faults import Fault
from isa_db.execution.launch import Launch
from isa_db.execution.program import Program, Step
from isa_db.execution.report import RunError, RunReport, TracedInstruction
from isa_db.execution.scheduler import Observer, Scheduler

_MOST_FINDINGS = 100
_LARGE_BLOCK = 30 << 20
_QUIET_SECONDS, _SECONDS_BETWEEN_NEWS = 3.0, 0.2


class Options(NamedTuple):
    sanitize: bool
    max_steps: int
    profile: bool
    trace: Callable[[TracedInstruction], None] | None
    traced_wave: int
    progress: Callable[[str, float], None] | None


class Runner:
    def __init__(self, launch: Launch, compiler: Compiler, options: Options) -> None:
        waves = prod(launch.groups) * launch.waves_per_group
        if options.max_steps < 1:
            raise IsadbError(f"max_steps must be at least 1, not {options.max_steps}")
        if not 0 <= options.traced_wave < waves:
            raise IsadbError(f"there is no wave {options.traced_wave} to trace; the grid's are 0 to {waves - 1:,}")
        self._launch = launch
        self._options = options
        self._program = Program(launch, compiler)
        self._findings: dict[tuple[str, int, int | None], Finding] = {}  # by the rule, the address and the cause
        self._first_group = 0
        self._next_news = time.monotonic() + _QUIET_SECONDS

    def run(self) -> RunReport:
        """Raises RunError if there is a finding."""
        launch, observers, profile = self._launch, self._observers(), None
        if self._options.profile:
            from isa_db.execution.observers import Profile

            observers.append(profile := Profile(launch))
        try:
            with np.errstate(all="ignore"):
                is_complete = self._run_batches(observers)
        finally:
            launch.arguments.copy_back()
        steps = self._program.steps
        report = RunReport(
            launch.kernel.name,
            launch.kernel.module.code.gpu,
            sum(step.runs for step in steps),
            sorted({mnemonic for step in steps for mnemonic in step.compiled.approximate}),
            list(self._findings.values()),
            is_complete,
            profile.instructions(self._program) if profile else None,
        )
        if report.findings:
            raise RunError(report)
        return report

    def _observers(self) -> list[Observer]:
        options, observers = self._options, list[Observer]()
        if not (options.sanitize or options.trace):
            return observers
        from isa_db.execution.observers import Trace
        from isa_db.execution.sanitizer.footprints import Footprints
        from isa_db.execution.sanitizer.races import Races
        from isa_db.execution.sanitizer.unwritten import Unwritten
        from isa_db.execution.sanitizer.waits import Waits

        footprints = Footprints(self._program.vector_file)
        if options.sanitize:  # The first replaces the batch's memory, which the others then watch.
            note, codec = self._note_at_step, self._launch.kernel.codec
            observers += [Unwritten(footprints, note), Waits(codec, footprints, note), Races(note)]
        if options.trace:
            observers.append(Trace(options.traced_wave, footprints, options.trace))
        return observers

    def _run_batches(self, observers: list[Observer]) -> bool:
        launch, clock = self._launch, 0
        # Once glibc has freed a block this large, it keeps the memory of smaller ones, and spares them page faults.
        np.empty(_LARGE_BLOCK, np.uint8)
        entry = launch.image.entry, initial_mode(launch)
        for self._first_group in range(0, prod(launch.groups), launch.groups_per_batch):
            batch = Batch(launch, self._first_group)
            batch.time = clock
            scheduler = Scheduler(self._program, batch, observers, self._options.max_steps, self._tick)
            try:
                scheduler.run(entry)
            except Fault as fault:
                self._note(*scheduler.place, fault)
                return False
            clock = batch.time
        return True

    def _tick(self) -> None:
        if self._options.progress and (now := time.monotonic()) > self._next_news:
            self._next_news, groups = now + _SECONDS_BETWEEN_NEWS, prod(self._launch.groups)
            count = sum(step.runs for step in self._program.steps)
            news = f"{self._first_group:,} of {groups:,} workgroups, {count:,} instructions"
            self._options.progress(news, self._first_group / groups)

    def _note_at_step(self, step: Step, fault: Fault) -> None:
        if len(self._findings) < _MOST_FINDINGS:
            mode = next(mode for mode, steps in self._program.by_mode.items() if steps.get(step.address) is step)
            self._note(step.address, mode, fault)

    def _note(self, address: int, mode: int, fault: Fault) -> None:
        launch, image = self._launch, self._launch.image
        if (key := (fault.rule, address, fault.cause)) in self._findings:
            return
        who = launch.name_wave(self._first_group * launch.waves_per_group + (fault.wave or 0))
        who = who if fault.lane is None else f"lane {fault.lane} of {who}"
        quoted = dict.fromkeys(each for each in (fault.cause, address, fault.effect) if each is not None)
        self._findings[key] = Finding(
            cast(RuleName, fault.rule),
            Severity.ERROR,
            f"{who} stops: {fault}" if fault.rule == "unsupported" else f"{who} {fault}",
            fault.fix,
            launch.kernel.name,
            launch.kernel.module.code.gpu,
            image.place_of(address),
            tuple(Quote(image.place_of(each), self._program.text_at(each, mode)) for each in quoted),
            source=image.source_of(address),
        )
