"""Compiles every call for one GPU."""

import re
from collections import defaultdict
from collections.abc import Sequence

from isa_db.codec.codec import Codec
from isa_db.probing.backend import Backend
from isa_db.probing.calls import Call, setting
from isa_db.probing.harness import kernel
from isa_db.probing.outcomes import CodeReader, Outcome, simplest

_TRIPLES = {False: "amdgcn-amd-amdhsa", True: "amdgcn-amd-amdpal"}
_UNIFORM, _UNUSED = "uniform arguments", "its result unused"
_MAY_LOSE_RESULT = re.compile(r"(?<!image.)atomic|ds[._]f?(add|min|max)")
# A descriptor must be uniform, and the instruction is the same wherever the other arguments lie.
_HAS_DESCRIPTOR = re.compile(r"image|(raw|struct)[._]")
_EMPTY = Call("", "", (), "", None)

Survey = dict[str, dict[str, Outcome]]
"""For each name that compiles, its outcomes by their conditions."""


def survey(backend: Backend, codec: Codec, calls: Sequence[Call]) -> Survey:
    """Each call is tried with arguments in SGPRs and, if that compiles, in VGPRs."""
    found: Survey = defaultdict(dict)
    for is_shader in _TRIPLES:
        own = [call for call in calls if bool(setting(call.name, "shader")) == is_shader]
        compile_ = _Compiler(backend, codec, is_shader).outcomes
        uniform = compile_(own, is_uniform=True)
        may_vary = [call for call in uniform if call.parameters and not _HAS_DESCRIPTOR.search(call.name)]
        varying = compile_(may_vary, is_uniform=False)
        unused = compile_(
            [call for call in own if call.result and _MAY_LOSE_RESULT.search(call.name)], uses_result=False
        )
        for call in own:
            ways = {"": varying.get(call), _UNIFORM: uniform.get(call), _UNUSED: unused.get(call)}
            kept = simplest({way: outcome for way, outcome in ways.items() if outcome is not None})
            for number, (way, outcome) in enumerate(kept.items()):
                is_telling = number or (way == _UNUSED and call not in uniform)
                found[call.name][", ".join(filter(None, [call.case, way if is_telling else ""]))] = outcome
    return found


class _Compiler:
    def __init__(self, backend: Backend, codec: Codec, is_shader: bool) -> None:
        self._backend = backend
        self._codec = codec
        self._is_shader = is_shader

    def outcomes(self, calls: Sequence[Call], is_uniform: bool = True, uses_result: bool = True) -> dict[Call, Outcome]:
        gpu, wave = self._codec.gpu, self._codec.wave
        texts = [
            kernel(call, wave, is_uniform=is_uniform, uses_result=uses_result, is_shader=self._is_shader)
            for call in (_EMPTY, *calls)
        ]
        empty, *objects = self._backend.compile(texts, _TRIPLES[self._is_shader], gpu, f"+wavefrontsize{wave}")
        assert empty, f"llc compiles nothing for {gpu}"
        reader = CodeReader(self._codec, empty)
        return {
            call: outcome
            for call, data in zip(calls, objects, strict=True)
            if data
            and (outcome := reader.outcome(data, call.result[0] if call.result and uses_result else None)) is not None
        }
