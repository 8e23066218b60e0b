"""Chooses which calls to compile for which GPUs. Compiling all for all would take an hour."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from isa_db.codec.codec import Codec
from isa_db.isa.catalog import Catalog
from isa_db.isa.definitions import processors
from isa_db.isa.kinds import mnemonics_of_kind
from isa_db.isa.lookup import by_mnemonic
from isa_db.isa.presence import Presence
from isa_db.probing.backend import Backend
from isa_db.probing.calls import BuiltinCalls, Call, Typing, allowed_features, intrinsic_calls
from isa_db.probing.headers import read_builtins, read_intrinsics
from isa_db.probing.survey import Survey, survey

_CALLED = re.compile(r"@(llvm\.amdgcn\.[\w.]+)")
_SHAPE = re.compile(r"\.(1d|3d|cube|1darray|2darray)(?=$|\.nortn)")
_FAMILY = re.compile(r"mfma|smfmac|wmma|swmmac|cvt_scale|image_")
_LANE_MASK = re.compile(r"i1 [%@]|cmp|ballot|register|wave|wqm")
_BY_WAVE = frozenset({"matrix", "cross_lane", "transposing"})


class Findings(NamedTuple):
    gpus: list[str]  # the first stands for the others
    wave: int
    features: frozenset[str]  # of those that builtins need, the ones that clang grants
    survey: Survey


def stand_in(name: str) -> str:
    """An image's shape is an operand, so the intrinsic for two dimensions stands for those of the other shapes."""
    return _SHAPE.sub(".2d", name)


class Prober:
    def __init__(self, llvm: Path, catalog: Catalog) -> None:
        builtins, intrinsics = (
            read_builtins(llvm / "include"),
            read_intrinsics(llvm / "include", llvm / "bin/llvm-tblgen"),
        )
        self.declarations = {each.name: each for each in (*builtins, *intrinsics)}
        self._catalog = catalog
        self._backend = Backend(llvm / "lib/libLLVM.so")
        self._granted = cache(partial(allowed_features, builtins, llvm / "bin/clang"))

        from_clang = BuiltinCalls(builtins, llvm / "bin/clang")
        instances: dict[str, dict[str, Typing]] = defaultdict(dict)
        for full_name, typing in from_clang.instances.items():
            name = self._without_types(full_name)
            instances[name][full_name.removeprefix(name).lstrip(".")] = typing
        probed = (each for each in intrinsics if stand_in(each.name) == each.name)
        self._calls = from_clang.calls + [
            call for each in probed for call in intrinsic_calls(each, instances[each.name])
        ]

        self.intrinsics_of: dict[str, dict[str, None]] = defaultdict(dict)
        self._features_of_callers = defaultdict(set)
        for call in from_clang.calls:
            for name in map(self._without_types, _CALLED.findall(call.body)):
                self.intrinsics_of[call.name][name] = None
                self._features_of_callers[name].add(self.declarations[call.name].feature)

    def every_mode(self) -> Iterator[Findings]:
        """A GPU takes over the plain results of the one before, if that is of its generation and has its scalar ALU.

        New scalar instructions would change what a call with uniform arguments gives.
        """
        usual: Survey = {}
        generation, scalars = None, frozenset[str]()
        for gpus in self._alike_gpus():
            presence = Presence(self._catalog, gpus[0])
            mnemonics = {entry.mnemonic or "" for entry in presence.entries()[0]}
            own = (
                processors(self._catalog)[gpus[0]].generation,
                mnemonics_of_kind(self._catalog, "salu", presence.configurations[0]),
            )
            known = usual if own[0] == generation and own[1] <= scalars else {}
            generation, scalars = own
            for number, wave in enumerate(dict.fromkeys(mode.wave or 64 for mode in presence.configurations)):
                found = self._survey(gpus[0], wave, mnemonics, usual if number else known, is_other_wave=bool(number))
                usual = usual if number else found
                yield Findings(gpus, wave, self._granted(gpus[0], wave), found)

    def _survey(self, gpu: str, wave: int, mnemonics: set[str], known: Survey, is_other_wave: bool) -> Survey:
        families, features = set(_FAMILY.findall(" ".join(mnemonics))), self._granted(gpu, wave)
        calls = [call for call in self._calls if self._may_compile(call.name, families, features)]
        anew = {call.name for call in calls if not _still_holds(call, known, mnemonics, is_other_wave)}
        found = survey(
            self._backend, Codec(self._catalog, gpu, None, wave), [call for call in calls if call.name in anew]
        )
        return {call.name: known[call.name] for call in calls if call.name not in anew} | found

    def _may_compile(self, name: str, families: set[str], features: frozenset[str]) -> bool:
        """An intrinsic of fixed types goes by the feature of its builtin, if it has one."""
        declared = self.declarations[name]
        needed = self._features_of_callers[name] if not declared.overloads else set()
        has_family = families.issuperset(_FAMILY.findall(name.replace(".", "_"))[:1])
        return has_family and not features.isdisjoint(needed or {declared.feature})

    def _alike_gpus(self) -> list[list[str]]:
        """GPUs with the same records, to which clang gives the same features."""
        catalog, groups = self._catalog, defaultdict(list)
        of_records = {entry.mode_set_id for entries in by_mnemonic(catalog).values() for entry in entries}
        for gpu in processors(catalog):
            mode = Presence(catalog, gpu).configurations[0]
            groups[catalog.mode_sets(mode.mode_id) & of_records, self._granted(gpu, mode.wave or 64)].append(gpu)
        return sorted(
            groups.values(), key=lambda gpus: int((processors(catalog)[gpus[0]].generation or "0").lstrip("GFX"))
        )

    def _without_types(self, full_name: str) -> str:
        while full_name not in self.declarations:
            full_name = full_name.rpartition(".")[0]
        return full_name


def _still_holds(call: Call, known: Survey, mnemonics: set[str], is_other_wave: bool) -> bool:
    """Whether the call gave one instruction, which this GPU has too, and which does not hang on the wave's size."""
    outcomes = [
        each
        for condition, each in known.get(call.name, {}).items()
        if f"{condition},".startswith(call.case and f"{call.case},")
    ]
    if not outcomes or any(len(each) != 1 or each[0].text.partition("/")[0] not in mnemonics for each in outcomes):
        return False
    return not is_other_wave or not (_LANE_MASK.search(call.body) or any(each[0].kinds & _BY_WAVE for each in outcomes))
