"""The symbols and functions that LLVM gives every source."""

import re

from isa_db.asm.processor import ChosenGpu
from isa_db.isa.bits import ones

NEXT_FREE = {".amdgcn.next_free_vgpr": "v", ".amdgcn.next_free_sgpr": "s"}
_GENERATION = {f".amdgcn.gfx_generation_{part}": index for index, part in enumerate(("number", "minor", "stepping"))}
# LLVM has these only outside HSA, so sources test for them with .ifdef; they have values here but count as undefined.
_OLD_GENERATION = {
    f".option.machine_version_{part}": index for index, part in enumerate(("major", "minor", "stepping"))
}
_find_registers = re.compile(r"(?<![\w.$])([vs])(?:(\d{1,9})(?![\w$])|[ \t]*\[(?:\d+:)?(\d{1,9})\])").findall


class Predefined:
    def __init__(self, gpu: ChosenGpu) -> None:
        self.uncounted: list[str] = []  # instructions with plain register numbers; few sources ask for their count
        self.restarted: list[str] = []  # the counts that the source has set, which makes them its own symbols
        self._gpu = gpu
        self._next_free = dict.fromkeys(NEXT_FREE.values(), 0)

    def defines(self, name: str) -> bool:
        return name in NEXT_FREE or name in _GENERATION

    def symbol(self, name: str) -> int | None:
        if name in NEXT_FREE:
            self.count_registers()
            return self._next_free[NEXT_FREE[name]]
        index = _GENERATION.get(name, _OLD_GENERATION.get(name))
        if index is not None and (version := self._gpu.version):
            return version[index]
        return self._gpu.codec.machine.names["version"].values.get(name) if name.startswith("UC_VERSION_") else None

    def function(self, name: str, arguments: list[int]) -> int | None:
        if name == "instprefsize":
            return self._prefetched_blocks(*arguments)
        if name == "extrasgprs":
            return self._gpu.descriptor_layout.reserved_sgprs(*arguments)
        return self._gpu.descriptor_layout.total_vgprs(*arguments) if name == "totalnumvgprs" else None

    def _prefetched_blocks(self, code_bytes: int) -> int:
        """How many blocks of code to prefetch: all of them, or the most that the descriptor's field holds."""
        field = self._gpu.descriptor_layout.fields.get("inst_pref_size")
        block = self._gpu.codec.machine.limits.get("code_prefetch_bytes")
        return min(-(-code_bytes // block), ones(field.width or 0)) if field and block else 0

    def restart_count(self, name: str, number: int) -> None:
        self.count_registers()
        self._next_free[NEXT_FREE[name]] = number
        self.restarted.append(name)

    def count_registers(self) -> None:
        for bank, single, last in set(_find_registers("\n".join(self.uncounted))):
            self._next_free[bank] = max(self._next_free[bank], int(single or last) + 1)
        self.uncounted.clear()
