"""Finding the records that a name stands for."""

import re
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa import lookup
from isa_db.isa.absence import why_absent
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.presence import Presence
from isa_db.isa.ptx import records_written_as
from isa_db.isa.replacements import replacement_of

_SUFFIX = re.compile(r"(?:_e32|_e64)?(?:_dpp|_sdwa)?$")


class Found(NamedTuple):
    name: str  # a mnemonic or a record's name, as the database spells it
    entries: list[Entry]
    is_record: bool = False
    notes: tuple[str, ...] = ()

    def mnemonic_of(self, entry: Entry) -> str | None:
        """Of a pair, the half that was asked for."""
        return self.name if self.name == entry.second_mnemonic else entry.mnemonic


def find_instruction(catalog: Catalog, name: str, gpu: Presence | None = None) -> Found | None:
    """None if no instruction has the name. Raises, with the cause, if the GPU lacks it."""
    found, lower = _find_anywhere(catalog, name), name.lower()
    if gpu is None:
        return found or _follow_alias(catalog, lower, None)
    if found and (here := _narrow(catalog, found, gpu)):
        return here
    if not (found and found.is_record) and (here := _follow_alias(catalog, lower, gpu)):
        return here
    if found or lookup.aliases_named(catalog, lower) or replacement_of(catalog, lower, gpu.configurations[0]):
        raise IsadbError(_why_absent(catalog, found or Found(lower, []), gpu))
    return None


def find_ptx_records(catalog: Catalog, spelling: str, gpu: Presence | None) -> Found | None:
    """None if no record that the GPU may have prints it."""
    found = _find_anywhere(catalog, spelling)
    return _narrow(catalog, found, gpu) if found and gpu else found


def of_mnemonic(mnemonic: str, entries: list[Entry]) -> Found:
    """Pairs that have it second come last."""
    return Found(mnemonic, sorted(entries, key=lambda entry: entry.mnemonic != mnemonic))


def _find_mnemonic(catalog: Catalog, mnemonic: str) -> Found | None:
    entries = lookup.with_mnemonics(catalog, [mnemonic])
    return of_mnemonic(mnemonic, entries) if entries else None


def _find_anywhere(catalog: Catalog, name: str) -> Found | None:
    lower = name.lower()
    if entries := lookup.with_names(catalog, [name]):
        return Found(name, entries, is_record=True)
    found = _find_mnemonic(catalog, name) or _find_mnemonic(catalog, lower)
    if (found is None or "." in name) and (written := records_written_as(catalog, name)):
        entries = [*(found.entries if found else ()), *lookup.with_names(catalog, written)]
        return Found(found.name if found else lower, list(dict.fromkeys(entries)))
    if found:
        return found
    if lookup.aliases_named(catalog, lower):
        return None
    mnemonic = _SUFFIX.sub("", lower)
    printing = [entry for entry in lookup.with_mnemonics(catalog, [mnemonic]) if entry.printed_name == lower]
    if entries := lookup.with_name_in_any_case(catalog, name):
        note = f"{entries[0].name} is a record of LLVM's; `isadb show {mnemonic}` has the instruction"
        return Found(entries[0].name, entries, is_record=True, notes=(note,) if printing else ())
    if printing:
        return Found(lower, printing)
    entries = lookup.with_mnemonic_in_any_case(catalog, name)
    return Found(entries[0].mnemonic or name, entries) if entries else None


def _narrow(catalog: Catalog, found: Found, gpu: Presence) -> Found | None:
    if found.is_record and (reals := lookup.real_records(catalog, found.entries[0])):
        found = Found(found.name, reals, notes=(f"{found.name} is a pseudo; these are its real records",))
    if here := [entry for entry in found.entries if gpu.having(entry)]:
        return found._replace(entries=here)
    if unknown := [entry for entry in found.entries if gpu.having(entry) is None]:
        note = f"source {catalog.table_set.source} does not say which GPUs have {found.name}"
        if lacked := len(found.entries) - len(unknown):
            note += f" in the forms below; {gpu.name} lacks its {lacked:,} other records"
        return found._replace(entries=unknown, notes=(*found.notes, note))
    return None


def _follow_alias(catalog: Catalog, name: str, gpu: Presence | None) -> Found | None:
    aliases = lookup.aliases_named(catalog, name)
    if gpu:
        here = frozenset[int]().union(*(catalog.mode_sets(each.mode_id) for each in gpu.configurations))
        aliases = [alias for alias in aliases if alias.mode_set_id is None or alias.mode_set_id in here]
    mnemonics = list(dict.fromkeys(alias.mnemonic for alias in aliases))
    if not (entries := lookup.with_mnemonics(catalog, mnemonics)):
        return None
    kind = "a spelling that LLVM has dropped" if all(alias.is_retired for alias in aliases) else "an alias"
    found = Found(mnemonics[0], entries, notes=(f"{name} is {kind} for {' and '.join(mnemonics)}",))
    return _narrow(catalog, found, gpu) if gpu else found


def _why_absent(catalog: Catalog, found: Found, gpu: Presence) -> str:
    label = gpu.name if len(gpu.choice.processors) > 1 else None
    entries = found.entries
    if found.is_record and catalog.is_pseudo(entries[0]):
        entries = lookup.real_records(catalog, entries[0])
        if not entries:
            return f"{found.name} is a pseudo, which no GPU has; leave out --gpu to see it"
    is_mnemonic = all(found.mnemonic_of(entry) == found.name for entry in entries)
    return why_absent(catalog, gpu.configurations[0], found.name, () if is_mnemonic else entries, label).message
