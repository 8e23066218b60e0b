"""What changed between two GPUs, or two families of GPUs, by mnemonic."""

import re
from collections import defaultdict
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog, Entry, per_catalog
from isa_db.isa.definitions import register_class_bits
from isa_db.isa.gpus import Configuration
from isa_db.isa.lookup import mnemonics_of
from isa_db.isa.presence import Presence
from isa_db.isa.renames import compare_repertoires, repertoire_of
from isa_db.isa.replacements import Replacement, replacement_of
from isa_db.isa.traps import meaning_changes
from isa_db.reference.compare.change import Change, difference
from isa_db.reference.syntax import form_name, slot_name, syntax_text
from isa_db.reference.viewpoint import gpu_notes

# LLVM numbers an image's addresses in some formats, and says rsrc and samp in others.
_ROLE_VARIANTS = re.compile(r"(?<=^vaddr)\d+$|^s(?=rsrc$|samp$)")


class Changed(NamedTuple):
    mnemonic: str
    old_mnemonic: str
    changes: dict[str, Change]  # by aspect: opcodes, forms, operands, meaning


class GpuDiff(NamedTuple):
    added: list[str]
    removed: list[str]
    renamed: list[tuple[str, str]]
    changed: list[Changed]
    features: Change
    notes: list[str]


def compare_gpus(catalog: Catalog, before: "ComparedGpu", after: "ComparedGpu") -> GpuDiff:
    """A family has what any of its processors has, in any of the modes that are left."""
    added, removed, renamed = compare_repertoires(before.repertoire, after.repertoire)
    old_names = {new_name: name for name, new_name in renamed.items()}
    old_names |= {name: name for name in before.entries.keys() & after.entries.keys()}
    changed = [
        Changed(name, old_name, changes)
        for name, old_name in sorted(old_names.items())
        if (changes := _changes(catalog, before, old_name, after, name))
    ]
    notes = before.notes + after.notes
    if before.has_formats and not all(any(side.repertoire.operations.values()) for side in (before, after)):
        source = catalog.table_set.source
        notes.append(f"source {source} does not link records to pseudos, so a rename may show as a removal")
    features = difference(before.features, after.features)
    return GpuDiff(added, removed, list(renamed.items()), changed, features, list(dict.fromkeys(notes)))


def replacements_on(catalog: Catalog, gpu: Presence, mnemonics: list[str]) -> dict[str, Replacement]:
    """Those that hold on every processor of a family."""
    found = {name: {replacement_of(catalog, name, each) for each in gpu.configurations} for name in mnemonics}
    return {name: only for name, each in found.items() if len(each) == 1 and (only := each.pop())}


class ComparedGpu:
    def __init__(self, catalog: Catalog, gpu: Presence) -> None:
        self._catalog = catalog
        self.gpu = gpu
        source = catalog.table_set.source
        entries, unknown = gpu.entries()
        self.entries: dict[str, list[Entry]] = {}
        for entry in entries:
            for mnemonic in mnemonics_of(entry):
                self.entries.setdefault(mnemonic, []).append(entry)
        if not self.entries:
            raise IsadbError(f"source {source} does not say which mnemonics {gpu.name} has")
        self.repertoire = repertoire_of(catalog, gpu)
        self.features = {feature for each in gpu.configurations for feature in each.features}
        self.has_formats = any(entry.format for entry in entries)
        self.notes = gpu_notes(catalog, gpu, unknown)
        if not any(entry.syntax_id for entry in entries):
            self.notes.append(f"source {source} does not give opcodes and syntax, so changes are unknown")
        if not catalog.table_set.is_complete:
            self.notes.append(f"source {source} holds only a sample of the records")

    def home(self, entry: Entry) -> Configuration:
        return (self.gpu.having(entry) or ())[0]

    def opcodes(self, mnemonic: str) -> dict[str, set[int]]:
        """By format. A pair's opcode is left out, since it depends on the other half."""
        opcodes: dict[str, set[int]] = defaultdict(set)
        for entry in self.entries[mnemonic]:
            if entry.format and entry.opcode is not None and not entry.second_mnemonic:
                opcodes[entry.format].add(entry.opcode)
        return opcodes

    def forms(self, mnemonic: str) -> set[str]:
        """Where there are no formats, as in PTX, each record's syntax."""
        if not self.has_formats:
            texts = (syntax_text(self._catalog, entry, None) or "" for entry in self.entries[mnemonic])
            return {text.rstrip(";").replace(",", "") for text in texts if text}
        return {form_name(entry) for entry in self.entries[mnemonic] if entry.format}

    def operands(self, mnemonic: str, forms: set[str]) -> dict[str, set[int]]:
        """The operands and modifiers of some forms, each with the widths of the registers that it takes."""
        widths: dict[str, set[int]] = {}
        for entry in self.entries[mnemonic]:
            if form_name(entry) in forms and not entry.second_mnemonic:
                hw_mode = self.home(entry).hw_mode
                for name, bits in _places(self._catalog, entry.syntax_id, entry.operand_list_id, hw_mode):
                    widths.setdefault(name, set()).update([bits] if bits else [])
        return widths


@per_catalog
def _places(
    catalog: Catalog, syntax_id: int | None, operand_list_id: int | None, hw_mode: int
) -> list[tuple[str, int | None]]:
    """The name of each operand and modifier, with the bits of its register."""
    operands = catalog.operands(operand_list_id) or ()
    places = []
    for slot in catalog.slots(syntax_id) or ():
        name = _ROLE_VARIANTS.sub("", slot_name(catalog, operand_list_id, slot))
        held = operands[slot.operand].register_class if slot.operand is not None else None
        if name.isidentifier():
            places.append((name, register_class_bits(catalog).get(catalog.resolve_class(held, hw_mode))))
    return places


def _changes(catalog: Catalog, before: ComparedGpu, old_name: str, after: ComparedGpu, name: str) -> dict[str, Change]:
    old_forms, new_forms = before.forms(old_name), after.forms(name)
    old_opcodes, new_opcodes = before.opcodes(old_name), after.opcodes(name)
    # A form that came or went is one change: its opcode and operands count only where no form is on both sides.
    formats = (old_opcodes.keys() & new_opcodes.keys()) or (old_opcodes.keys() | new_opcodes.keys())
    forms = (old_forms & new_forms) or (old_forms | new_forms)
    old_operands, new_operands = before.operands(old_name, forms), after.operands(name, forms)

    def numbered(opcodes: dict[str, set[int]]) -> set[str]:
        return {f"{format} {opcode}" for format in formats for opcode in opcodes.get(format, ())}

    def sized(own: dict[str, set[int]], other: dict[str, set[int]]) -> set[str]:
        return {
            f"{operand} of {'/'.join(map(str, sorted(widths)))} bits"
            if widths and other.get(operand) and widths.isdisjoint(other[operand])
            else operand
            for operand, widths in own.items()
        }

    homes = before.home(before.entries[old_name][0]), after.home(after.entries[name][0])
    meanings = meaning_changes(catalog, old_name, *homes, name)
    changes = {
        "opcodes": difference(numbered(old_opcodes), numbered(new_opcodes)),
        "forms": difference(old_forms, new_forms),
        "operands": difference(sized(old_operands, new_operands), sized(new_operands, old_operands)),
        "meaning": Change(
            [each.before.text for each in meanings if each.before], [each.after.text for each in meanings if each.after]
        ),
    }
    return {aspect: change for aspect, change in changes.items() if any(change)}
