"""Following one wave, and counting what instructions cost."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from isa_db.execution.arrays.graph import Array
from isa_db.execution.batch import Batch
from isa_db.execution.launch import Launch
from isa_db.execution.memory import Access, Request, Use
from isa_db.execution.program import Program, Step
from isa_db.execution.report import ProfiledInstruction, TracedInstruction
from isa_db.execution.sanitizer.footprints import Footprints
from isa_db.execution.scheduler import Observer
from isa_db.execution.waves import Waves
from isa_db.isa.matrices import matrix_instructions

_LANES_AT_ONCE = 32  # that LDS serves, where each takes at most a word


class Trace(Observer):
    """`wave` counts through the whole grid."""

    def __init__(self, wave: int, footprints: Footprints, show: Callable[[TracedInstruction], None]) -> None:
        self._wave = wave
        self._footprints = footprints
        self._show = show

    def start(self, batch: Batch) -> None:
        self._batch = batch

    def after(self, step: Step, waves: Waves) -> None:
        batch, footprints = self._batch, self._footprints
        if (index := self._wave - batch.first_wave) not in waves.indexes:
            return
        written: dict[str, int | list[int]] = {}
        for row in footprints[step].writes if step.routine else ():
            scalar_row = row - footprints.vector_rows
            bits = batch.vectors[row, index] if scalar_row < 0 else batch.scalars[scalar_row, index, 0]
            written[footprints.name_of(row)] = bits.tolist()
        self._show(TracedInstruction(batch.launch.image.place_of(step.address), step.text, written))


class Profile(Observer):
    """LDS serves neighbouring lanes together, as many as its banks have room for, and one word of a bank at a time."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._banks, self._bank_bytes = map(launch.machine.limits.get, ("lds_banks", "lds_bank_bytes"))
        self._conflicts = Counter[Step]()

    def start(self, batch: Batch) -> None:
        batch.memory.watchers.append(self._watch)

    def before(self, step: Step, waves: Waves) -> None:
        self._step = step

    def instructions(self, program: Program) -> list[ProfiledInstruction]:
        machine = self._launch.machine
        matrices, found = matrix_instructions(machine.catalog, machine.configuration), []
        for step in sorted(program.steps, key=lambda step: step.address):
            matrix = matrices.get(step.instruction.mnemonic or "")
            cycles = matrix and matrix.cycles
            if matrix and matrix.narrow_cycles and min(map(step.instruction.settings.number, ("cbsz", "blgp"))) > 1:
                cycles = matrix.narrow_cycles
            place = self._launch.image.place_of(step.address)
            total = cycles * step.runs if cycles else None
            mnemonics = tuple(filter(None, (step.instruction.mnemonic, step.instruction.second_mnemonic)))
            found.append(ProfiledInstruction(place, step.text, step.runs, total, self._conflicts.get(step), mnemonics))
        return found

    def _watch(self, waves: Waves, request: Request, access: Access, _: Array | None) -> None:
        if access.region is not waves.batch.memory.lds or not self._banks or not self._bank_bytes:
            return
        words = -(-access.size // self._bank_bytes)
        together = min(_LANES_AT_ONCE, self._banks >> (words - 1).bit_length())
        lanes = np.arange(len(access.offsets)) if access.lanes is None else access.lanes
        wanted = (access.offsets // self._bank_bytes)[:, None] + np.arange(words)
        keys = (lanes // together)[:, None] << 32 | wanted
        # Lanes share a word that they read or write, but atomics on it take turns.
        keys = keys.ravel() if request.use is Use.ATOMIC else np.unique(keys)
        rounds = waves.count * waves.lanes // together
        loads = np.bincount((keys >> 32) * self._banks + keys % self._banks, minlength=rounds * self._banks)
        self._conflicts[self._step] += int(np.maximum(loads.reshape(rounds, -1).max(axis=1) - 1, 0).sum())
