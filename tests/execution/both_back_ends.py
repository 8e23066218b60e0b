"""Runs single instructions compiled and in the exact interpreter, on seeded values, and compares every bit.

For a longer sweep than the tests make: python both_back_ends.py FIRST_SEED ROUNDS [GLOB OF MNEMONICS]
"""

import itertools
import random
import re
import sys
import warnings
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "semantics"))
from edge_values import edge_value

from isa_db import IsadbError, open_database
from isa_db.execution.barriers import Barriers
from isa_db.execution.compiler.compiler import Compiler
from isa_db.execution.faults import Fault
from isa_db.execution.waves import SCALAR_NAMES, SCALAR_ROWS, Waves
from isa_db.isa.formulas import conventions_of, formula_of
from isa_db.semantics.binding.mode import usual_mode_bits
from isa_db.semantics.binding.operation import bind
from isa_db.semantics.notation.types import FloatType
from isa_db.semantics.wave.evaluation import evaluate
from isa_db.semantics.wave.lanes import CROSSING_LANES

# Those with waves of 32 lanes come first, since the interpreter's time goes by the lane.
GPUS = "gfx1250 gfx1201 gfx1151 gfx1100 gfx1030 gfx1010 gfx950 gfx942 gfx90a gfx908 gfx906 gfx900 gfx803 gfx701 gfx600"
ADDRESS, TIME, FILE_SIZE = 0x5000, 77, 256
# The codec's examples of these have operands that their formulas do not cover.
_OWN_LINES = {
    "s_barrier_signal": ["s_barrier_signal -1"],
    "s_barrier_signal_isfirst": ["s_barrier_signal_isfirst -1"],
    "s_barrier_wait": ["s_barrier_wait -1"],
    "s_sendmsg": ["s_sendmsg 3"],
    "s_sendmsg_rtn_b32": ["s_sendmsg_rtn_b32 s0, 131"],
    "s_sendmsg_rtn_b64": ["s_sendmsg_rtn_b64 s[0:1], 131"],
}
_MODE_SWITCHES = 0x8003F0  # the denormals, dx10_clamp, ieee and fp16_ovfl


class Unjudged(Exception):
    """The interpreter refuses these values, or the instruction."""


class AnyMemory:
    """Every address holds something."""

    def __init__(self, chance, element):
        self.chance, self.element, self.first, self.last = chance, element, {}, {}

    def takes_at_once(self, are_alike):
        return are_alike

    def _places(self, waves, request, address, mask):
        shape, space = waves.shape_of(request.is_scalar), request.space.replace("flat", "memory")
        limit = 2 ** (64 if space == "memory" else 32)
        for lane in np.flatnonzero(np.broadcast_to(True if mask is None else mask, shape)):
            start = int(np.broadcast_to(address, shape)[0, lane])
            yield lane, [(space, (start + byte) % limit, lane * (space == "scratch")) for byte in range(request.size)]

    def _bytes(self, places):
        fresh = _words(self.chance, self.element, 8 * len(places)).to_bytes(len(places), "little")
        firsts = [self.first.setdefault(place[:2], byte) for place, byte in zip(places, fresh, strict=True)]
        return np.array([self.last.get(place, byte) for place, byte in zip(places, firsts, strict=True)], np.uint8)

    def load(self, waves, request, address, mask, update=None, *operands):
        rows = np.zeros((*waves.shape_of(request.is_scalar), request.size), np.uint8)
        for lane, places in self._places(waves, request, address, mask):
            rows[0, lane] = self._bytes(places)
            if update:
                own = [np.broadcast_to(each, rows.shape[:2])[:, lane] for each in operands]
                self.last.update(
                    zip(places, update(rows[:, lane].copy(), np.zeros(1), own)[2][0].tolist(), strict=True)
                )
        return rows.view(f"u{min(request.size, 4)}")

    update = load

    def store(self, waves, request, address, mask, *words):
        for lane, places in self._places(waves, request, address, mask):
            own = [np.broadcast_to(word, waves.shape_of(request.is_scalar))[0, lane] for word in words]
            self.last.update(zip(places, np.array(own).tobytes(), strict=False))


def _words(chance, element, width, is_tame=False):
    """Tame values are those that no formula refuses, and whose sums in a matrix float64 holds exactly."""
    bits = 0
    for lsb in range(0, width, element.width):
        if is_tame and isinstance(element, FloatType):
            value = element.encode(chance.randint(-6, 6) or 1)
        elif is_tame and element.name == "u32":
            value = chance.choice([1, 4, 16])
        elif element.name in ("f16", "bf16", "f32", "f64") or element.name[1:].isdigit():
            value = edge_value(chance, element.name)
        else:
            value = chance.getrandbits(element.width)
        bits |= value << lsb
    return bits % 2**width


def _row(register):
    return SCALAR_ROWS[f"{register.file}0"] + register.first if register.file in ("s", "ttmp") else None


def _vector_row(name):
    return int(name[1:]) + FILE_SIZE * (name[0] == "a")


def _fill(chance, operations, lanes, is_quick, is_tame):
    """Gives each register a value, or one for each lane, that suits what the formula reads it as."""
    values = {"scc": chance.getrandbits(1), "m0": chance.choice([0, 1, 2, 3, 0xFFFF, chance.getrandbits(32)])}
    for half in ("lo", "hi"):
        values[f"vcc_{half}"] = chance.choice([0, chance.getrandbits(32), chance.getrandbits(32)])
        values[f"exec_{half}"] = chance.choice([2**32 - 1, chance.getrandbits(32) | chance.getrandbits(32)])
    values["m0"] *= not is_tame
    distinct = _few_lanes(operations[0]) or lanes if is_quick else lanes
    if distinct < lanes:
        values |= {"exec_lo": (2**distinct - 1) << chance.randrange(33 - distinct), "exec_hi": 0}
    for operation in operations:
        for source in operation.sources.values():
            register, is_matrix = source.register, bool(operation.layouts)
            if register is None or register.parts == ("mode",):
                continue
            count = register.count + 3 * register.is_indexed
            names = register.parts or [f"{register.file}{register.first + index}" for index in range(count)]
            draws = [_words(chance, source.type.element, 32 * count, is_matrix or is_tame) for _ in range(distinct)]
            draws = (draws * lanes)[: lanes if register.file in ("v", "a") else 1]
            if operation.mnemonic.startswith("v_s_"):  # Its source ought to be an SGPR, so the lanes must agree.
                draws = draws[:1] * len(draws)
            if is_matrix and source.type.element.name in ("b32", "u8"):  # small floats of any type, and scales near 1
                draws = [_tame_bytes(chance, 4 * count, source.name) for _ in draws]
            for index, name in enumerate(names):
                words = [draw >> 32 * index & 2**32 - 1 for draw in draws]
                values.setdefault(name, words if len(words) > 1 else words[0])
    return values


def _few_lanes(operation):
    """How many are enough for a quick look, or None where all take part. Rounding needs the most."""
    if operation.is_scalar or operation.dpp or not CROSSING_LANES.isdisjoint(operation.program.names):
        return None
    rounds = any(
        isinstance(each.type.element, FloatType) and each.type.length < 3 for each in operation.destinations.values()
    )
    return 16 if rounds and operation.mnemonic.startswith("v_") else 3


def _tame_bytes(chance, count, name):
    choices = (126, 127, 128) if name.startswith("scale") else (0x38, 0x3C, 0x40, 0xB8, 0xC4)
    return int.from_bytes(bytes(chance.choices(choices, k=count)))


def _run_compiled(codec, instruction, values, mode, memory):
    lanes = codec.wave
    batch = SimpleNamespace(
        lanes=lanes,
        vectors=np.zeros((2 * FILE_SIZE, 1, lanes), np.uint32),
        scalars=np.zeros((len(SCALAR_NAMES), 1, 1), np.uint32),
        lds_starts=np.zeros(1, int),
        memory=memory,
        barriers=Barriers(1, 1),
        time=TIME,
    )
    for name, value in values.items():
        if name in SCALAR_ROWS:
            batch.scalars[SCALAR_ROWS[name]] = value
        elif isinstance(value, list):
            batch.vectors[_vector_row(name), 0] = value
        else:
            raise Unjudged(f"{name} has a value of its own")
    compiled, registers, numbers = compiler_of(codec).compile(instruction, ADDRESS, mode)
    waves = Waves(batch, np.arange(1))
    before = batch.vectors.copy(), batch.scalars.copy()
    if compiled.routine:
        rows = (_vector_row(f"{each.file}{each.first}") if _row(each) is None else _row(each) for each in registers)
        with np.errstate(all="ignore"):
            compiled.routine(waves, *rows, *numbers)
    return waves, before


@cache
def compiler_of(codec):
    return Compiler(codec)


def _expected(codec, evaluation, vectors, scalars):
    """Applies what the interpreter wrote, and gives what is no register."""
    memory, state = {}, {}
    for each in evaluation.written:
        name, _, inside = each.text.rstrip("]").partition("[")
        if name in ("memory", "lds", "scratch"):
            limit, lane = 2 ** (64 if name == "memory" else 32), (each.lane or 0) * (name == "scratch")
            data = each.bits.to_bytes(each.width // 8, "little")
            memory |= {(name, (int(inside, 0) + index) % limit, lane): byte for index, byte in enumerate(data)}
        elif name in ("pc", "mode", "end", "barrier_signal", "barrier_wait"):
            state[name] = each.bits
        else:
            _apply(each, vectors, scalars)
    return memory, state


def _apply(written, vectors, scalars):
    text, _, half = written.text.partition(".")
    bank, _, span = text.rstrip("]").partition("[")
    first = f"{bank}{span.partition(':')[0]}" if span else text
    first = first if first in SCALAR_ROWS or first[1:].isdigit() else f"{first}_lo"
    for index in range(-(-written.width // 32)):
        word = written.bits >> 32 * index & 2**32 - 1
        file, place = (scalars, (SCALAR_ROWS[first] + index, 0, 0)) if first in SCALAR_ROWS else (vectors, None)
        place = place or (_vector_row(first) + index, 0, written.lane or 0)
        shift = 16 * (half == "h")
        file[place] = int(file[place]) & ~(0xFFFF << shift) | word << shift if half else word


def compare(codec, text, seed, is_quick):
    """Gives a description of the first difference, or None."""
    chance, machine = random.Random(f"{seed} {text}"), codec.machine
    try:
        instruction = codec.decode(codec.encode(text))
        operations = bind(machine, instruction)
    except IsadbError as error:
        raise Unjudged(error) from None
    named = [
        part
        for each in operations[0].sources.values()
        if each.register and each.name != "vdst"
        for part in each.register.parts
    ]
    if operations[0].layouts and len(set(named)) < len(named):
        raise Unjudged("its matrices overlap, so their values cannot be tame")
    values = _fill(chance, operations, codec.wave, is_quick, is_tame=seed % 4 == 3)
    mode = usual_mode_bits(machine)
    if chance.random() < 0.5 and codec.generation not in ("GFX6", "GFX7", "GFX8"):
        mode = mode & ~_MODE_SWITCHES | chance.getrandbits(32) & _MODE_SWITCHES
    data = [source.type.element for source in operations[0].sources.values() if "data" in source.name]
    memory = AnyMemory(chance, data[0] if data else SimpleNamespace(name="u32", width=32))
    refusal = None
    try:
        waves, (vectors, scalars) = _run_compiled(codec, instruction, values, mode, memory)
    except (IsadbError, Fault) as error:
        refusal = error
    given = values | {"mode": mode, "pc": ADDRESS, "clock": TIME, "lane": "all"}
    given |= {f"{space}[{address}]": bytes([byte]) for (space, address), byte in memory.first.items()}
    try:
        evaluation = evaluate(codec, text, given.items())
    except IsadbError as error:
        raise Unjudged(error) from None
    if refusal:
        if isinstance(refusal, Fault):  # a trap or a named barrier, which the interpreter only notes
            raise Unjudged(refusal)
        return f"only the compiler refuses it: {refusal!r}, {refusal.__cause__ and refusal.__cause__.__cause__!r}"
    stored, state = _expected(codec, evaluation, vectors, scalars)
    for name, expected, found in (("v", vectors, waves.batch.vectors), ("s", scalars, waves.batch.scalars)):
        for row, _, lane in np.argwhere(expected != found)[:1]:
            read = {each.name: hex(each.bits) for each in evaluation.read if each.lane in (None, lane)}
            where = f"v{row} of lane {lane}" if name == "v" else SCALAR_NAMES[row]
            return (
                f"{where} is {found[row, 0, lane]:#x}, not {expected[row, 0, lane]:#x}, from {read} in mode {mode:#x}"
            )
    steered = {"pc": waves.targets, "mode": waves.modes}
    if any((None if found is None else found.item()) != state.get(name) for name, found in steered.items()):
        return f"it steers {steered}, not {state}"
    if waves.has_ended != ("end" in state):
        return "it ends otherwise"
    return None if stored == memory.last else f"it stores {sorted(set(stored.items()) ^ set(memory.last.items()))[:4]}"


def examples(database, every_matrix=True):
    """For each distinct formula of all GPUs, a codec and some lines that have it."""
    seen = set()
    for gpu in GPUS.split():
        codec = database.codec(gpu)
        machine, records = codec.machine, {}
        for record in machine.records():
            records.setdefault(record.mnemonic, []).append(record.name)
        for mnemonic, names in records.items():
            formula = formula_of(machine.catalog, mnemonic, machine.configuration)
            if formula is None:
                continue
            key = formula.text, formula.types, conventions_of(machine.catalog, mnemonic, machine.configuration)
            if "matmul" in formula.text:
                key = (key, mnemonic) if every_matrix else re.sub(r"\d+", "", formula.text)
            if key not in seen:
                seen.add(key)
                yield codec, mnemonic, _OWN_LINES.get(mnemonic) or _Lines(codec, names)


class _Lines:
    """Finding an example takes time, so each is found only if it is needed."""

    def __init__(self, codec, records):
        self._example, self._records = cache(codec.example), sorted(records, key=len)[:6]

    def __iter__(self):
        return map(_apart, filter(None, map(self._example, self._records)))


def _apart(text):
    """Moves the registers of a matrix instruction so that none overlap."""
    firsts = itertools.count(0, 32)

    def moved(found):
        first = next(firsts)
        return f"{found[1]}[{first}:{first + int(found[3]) - int(found[2])}]" if found[2] else f"{found[1]}{first}"

    return re.sub(r"\b([va])(?:\[(\d+):(\d+)\]|\d+)", moved, text) if re.match(r"v_\w*(mfma|mma)", text) else text


def codec_cases(database, gpus=None):
    """The lines of the codec's tests, which have operands and modifiers of every kind."""
    codecs = cache(database.codec)
    for line in (Path(__file__).parents[1] / "codec" / "cases.tsv").read_text().splitlines():
        gpu, features, text, *_ = line.split("\t")
        if gpus is None or gpu in gpus:
            yield codecs(gpu, features or None), text.split()[0], [text]


def sweep(cases, seeds, is_quick=False):
    """Yields the mnemonic, whether it was judged, and the differences. If `is_quick`, one judgement is enough."""
    for codec, mnemonic, texts in cases:
        judged, differences = 0, []
        for seed, text in ((seed, text) for seed in seeds for text in texts):
            try:
                if difference := compare(codec, text, seed, is_quick):
                    differences.append(f"{codec.gpu} {text} (seed {seed}): {difference}")
            except Unjudged:
                continue
            judged += 1
            if is_quick:
                break
        yield mnemonic, bool(judged), differences


def main(first, rounds, glob="*"):
    failures, unjudged = 0, set()
    with open_database() as database, warnings.catch_warnings(action="ignore"):
        cases = (case for source in (examples, codec_cases) for case in source(database) if fnmatch(case[1], glob))
        for mnemonic, is_judged, differences in sweep(cases, range(int(first), int(first) + int(rounds))):
            failures += bool(differences)
            unjudged |= set() if is_judged else {mnemonic}
            print(*differences[:1], end="\n" * bool(differences), flush=True)
    print(f"{failures} differ; {len(unjudged)} mnemonics had a line that could not be judged")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
