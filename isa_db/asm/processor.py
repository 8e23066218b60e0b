"""Which GPU, in which mode, each line is assembled for."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from isa_db.asm.diagnostics import FatalError
from isa_db.codec.codec import Codec
from isa_db.codec.codecs import Codecs
from isa_db.errors import EncodeError, IsadbError
from isa_db.objects.target import target_id

if TYPE_CHECKING:
    from isa_db.objects.descriptor import DescriptorLayout

_find_settings = re.compile(r"(?i)(?<![\w-])(?:([+-])(xnack|sramecc)(?![\w-])|(xnack|sramecc)([+-]))").findall
_match_processor = re.compile(r"gfx(?:(\d+)(\d)([0-9a-f])|(\d+)(?:-(\d))?-generic)").fullmatch


class ChosenGpu:
    """The GPU and mode to assemble for.

    The user's choice wins over `.amdgcn_target`. For the wave size, it wins over a comment, and that over the kernel's
    descriptor.
    """

    def __init__(self, codecs: Codecs, kernel_waves: Mapping[str, int]) -> None:
        self.codecs = self._codecs_of_file = codecs
        self.name = codecs.gpu
        self.settings = _settings(f"{codecs.gpu or ''} {codecs.mattr or ''}")  # those of xnack and sramecc
        self.is_overridden = False  # the file names another target
        self.current: Codec | None = codecs.get(codecs.gpu) if codecs.gpu else None
        self._chosen_settings = self.settings
        self._stated_wave: int | None = None
        self._kernel_waves = kernel_waves
        waves = set(kernel_waves.values())
        self._kernel_wave = waves.pop() if len(waves) == 1 else None
        self._layouts: dict[tuple[Codec, bool | None], DescriptorLayout] = {}
        self._choose_codec()

    @property
    def codec(self) -> Codec:
        if self.current is None:
            raise FatalError("no GPU is named: give --gpu, or an .amdgcn_target directive before the first instruction")
        return self.current

    @property
    def target_id(self) -> str:
        supported = {name: on for name, on in self.settings.items() if f"{name}-support" in self.codec.features}
        return target_id(self.codec.gpu, supported)

    @property
    def descriptor_layout(self) -> "DescriptorLayout":
        """The layout of a descriptor. Its defaults follow the requested mode, and not other kernels'."""
        from isa_db.objects.descriptor import DescriptorLayout

        codec, xnack = self.codecs.get(self.name or self.codec.gpu, self._stated_wave), self.settings.get("xnack")
        if (codec, xnack) not in self._layouts:
            try:
                self._layouts[codec, xnack] = DescriptorLayout(self.codecs.catalog, codec.machine.configuration, xnack)
            except IsadbError as error:
                raise FatalError(str(error)) from None
        return self._layouts[codec, xnack]

    @property
    def version(self) -> tuple[int, int, int] | None:
        """The major and minor version and the stepping, which the processor's name spells."""
        if not (found := _match_processor(self.codec.gpu)):
            return None
        if found[1]:
            return int(found[1]), int(found[2]), int(found[3], 16)
        limits = self.codec.machine.limits
        return int(found[4]), int(found[5] or limits.get("generic_minor", 0)), limits.get("generic_stepping", 0)

    def take_target(self, stated: str, column: int) -> None:
        """Applies `.amdgcn_target`, except where the user has chosen otherwise."""
        settings, self.codecs = _settings(stated), self._codecs_of_file
        self.settings = settings | self._chosen_settings
        self._stated_wave = None
        self.is_overridden = not settings.items() <= self.settings.items()
        if self.codecs.gpu:
            self.is_overridden |= self._processor_of(stated) != self.codec.gpu
        else:
            try:
                self.codecs.get(stated)
            except IsadbError as error:
                raise FatalError(str(error), column) from None
            self.name = stated
        self._choose_codec()

    def state_wave(self, wave: int) -> None:
        self._stated_wave = wave
        self._choose_codec()

    def follow_newer_release(self) -> None:
        """Assembles as the newer LLVM does, up to the next `.amdgcn_target`."""
        self.codecs = self.codecs.newer
        self._choose_codec()

    def pass_label(self, name: str) -> None:
        if self._kernel_waves.get(name, self._kernel_wave) != self._kernel_wave:
            self._kernel_wave = self._kernel_waves[name]
            self._choose_codec()

    def would_change_mode(self, wave: int) -> bool:
        """Whether a kernel that states this wave size is assembled in another than the default."""
        if self.name is None:
            return False
        return self.codecs.kernel_wave(self.name, wave) not in (None, self.codecs.get(self.name).wave)

    def _processor_of(self, stated: str) -> str | None:
        name = stated.partition(":")[0]
        try:
            return name if name == self.codec.gpu else self.codecs.get(name).gpu
        except IsadbError:  # one that LLVM has dropped, which is a good reason to override it
            return None

    def _choose_codec(self) -> None:
        if self.name is None:
            return
        try:
            kernel_wave = self._kernel_wave if self._kernel_wave and self.would_change_mode(self._kernel_wave) else None
            self.current = self.codecs.get(self.name, self._stated_wave or kernel_wave)
        except IsadbError as error:
            self._stated_wave = None
            raise EncodeError(str(error)) from None


def _settings(text: str) -> dict[str, bool]:
    """From a target ID's `:xnack-`, or a feature list's `-xnack`."""
    return {(first + second).lower(): "+" in (before, after) for before, first, second, after in _find_settings(text)}
