"""What the header of an HSA code object says of its target: version, xnack and sramecc."""

from collections.abc import Collection, Mapping

from isa_db.objects.model import ObjectTarget

OS_HSA = 64
HSA_TRIPLE = "amdgcn-amd-amdhsa--"
"""What stands before a target ID in `.amdgcn_target` and in metadata."""
VERSIONS = (4, 5, 6)
"""The code object versions that isadb writes."""

_FIRST_VERSION = 2  # its ABI version is 0
_SETTING_SHIFTS = {"sramecc": 10, "xnack": 8}  # in the order of a target ID
_OLD_SETTING_BITS = {"sramecc": 9, "xnack": 8}  # before version 4, which cannot say "off"
_SETTING_CODES = {None: 1, False: 2, True: 3}  # 0 is for a processor without the setting
_GENERIC_VERSION_SHIFT = 24


def make_target(
    machine: int, features: Collection[str], settings: Mapping[str, bool], version: int, generic_version: int = 0
) -> ObjectTarget:
    """`settings` holds those of xnack and sramecc that are not left open."""
    flags = machine | (generic_version << _GENERIC_VERSION_SHIFT)
    for name, shift in _SETTING_SHIFTS.items():
        if f"{name}-support" in features:
            flags |= _SETTING_CODES[settings.get(name)] << shift
    return ObjectTarget(OS_HSA, version - _FIRST_VERSION, flags)


def version_of(target: ObjectTarget) -> int | None:
    """None for an object that is not for HSA."""
    return target.abi_version + _FIRST_VERSION if target.os_abi == OS_HSA else None


def settings_of(target: ObjectTarget) -> dict[str, bool]:
    """Those of xnack and sramecc that are not left open."""
    if (version_of(target) or 0) < VERSIONS[0]:
        return {name: True for name, bit in _OLD_SETTING_BITS.items() if (target.flags >> bit) & 1}
    codes = {name: (target.flags >> shift) & 3 for name, shift in _SETTING_SHIFTS.items()}
    return {name: code == _SETTING_CODES[True] for name, code in codes.items() if code >= _SETTING_CODES[False]}


def target_id(processor: str, settings: Mapping[str, bool]) -> str:
    """As in `gfx90a:sramecc+:xnack-`."""
    signs = (f":{name}{'+' if settings[name] else '-'}" for name in _SETTING_SHIFTS if name in settings)
    return processor + "".join(signs)
