"""The `port` rule: what another GPU lacks, renames or reads differently."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isa_db.analysis.finding import Action, Edit, Finding, RuleName, Severity
from isa_db.analysis.port_start import StartPort
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.codec.codec import Codec
from isa_db.errors import EncodeError
from isa_db.isa.gpus import resolve_gpu
from isa_db.isa.manuals import missing_manual
from isa_db.isa.memo import Memo
from isa_db.isa.renames import Kin
from isa_db.isa.replacements import is_exactly_replaced, replacement_of
from isa_db.isa.traps import TrapKind, meaning_changes, traps_of
from isa_db.lines import split_operands

_SUFFIX = re.compile(r"^(\w+)_e(?:32|64)\b")
_REGISTER = re.compile(r"\b[vs](?:\d+\b|\[\d+:\d+\])")
# Taking these out of a message lets the same refusal of many lines count as one.
_PARTICULARS = re.compile(r"(, not|:) .*|\d+")


class _Change(NamedTuple):
    """Instructions with an equal change make one finding."""

    severity: Severity
    complaint: str  # what follows their mnemonics in the message
    fix: str | None = None
    edit: Edit | None = None


def grouped(uses: Iterable[Finding]) -> Iterator[Finding]:
    """Of what `Port` finds, one for each change, at its first use."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for use in uses:
        groups[use.severity, use.message, use.fix].append(use)
    for group in groups.values():
        first = group[0]
        mnemonics = dict.fromkeys(quote.text.partition(" ")[0] for use in group for quote in use.instructions)
        names = ", ".join(dict.fromkeys(_SUFFIX.sub(r"\1", each) for each in mnemonics))
        count = f"{len(group):,} use{'s' * (len(group) > 1)}"
        subject = f"{names} ({count}): " if names else f"{len(group):,} kernels: " * (len(group) > 1)
        yield first._replace(message=subject + first.message, uses=len(group))


class Port:
    def __init__(self, origin: Codec, to: str) -> None:
        catalog = origin.machine.catalog.releases[-1]
        modes = resolve_gpu(catalog.table_set, to).modes
        wave = origin.wave if any(mode.wave == origin.wave for mode in modes) else None
        self.target = Codec(catalog, to, wave=wave)
        # Facts are compared within one release, and only the newest may have both GPUs.
        if newer := self.target.machine.catalog.table_set.id != origin.machine.catalog.table_set.id:
            origin = Codec(catalog, origin.gpu, wave=origin.wave, newer=True)
            self.target = Codec(catalog, to, wave=wave, newer=True)
        self._origin = origin
        self._catalog = origin.machine.catalog
        self._no_manual = missing_manual(catalog, self.target.gpu)
        self._codecs = [self.target]
        # Either spelling of 16-bit registers will do, as the assembler can be told which to take.
        if len({mode.true16 for mode in modes}) > 1:
            sign = "-" if self.target.machine.configuration.true16 else "+"
            self._codecs.append(Codec(catalog, to, f"{sign}real-true16", wave, newer))
        self._start = StartPort(origin, self.target, False if ":xnack-" in to.lower() else None)
        self._names = Memo(self._name_there)
        self._changes = Memo(self._changes_of)
        self._differences = Memo(self._differences_of)
        self._refused: dict[tuple[str, str], _Change] = {}

    def check(self, routine: Routine) -> Iterator[Finding]:
        """One for each use."""
        if self._no_manual:
            message = f"what {self.target.gpu} does differently is not known: {self._no_manual}"
            place, gpu = routine.place(0), routine.codec.gpu
            yield Finding(RuleName.PORT, Severity.WARNING, message, None, routine.name, gpu, place)
        yield from self._start.check(routine)
        for index in routine.graph.live_indices():
            step = routine.steps[index]
            for change in self._changes[step] if step.mnemonic else ():
                use = routine.finding(RuleName.PORT, index, change.complaint, change.fix, severity=change.severity)
                yield use._replace(edit=change.edit)

    def _changes_of(self, step: Step) -> list[_Change]:
        mnemonic, text = step.mnemonic, step.instruction.text or ""
        if "SMRD" in step.flags:  # an offset of 0 is decoded as the register null, which older GPUs lack
            text = re.sub(r", null$", ", 0", text)
        name = self._names[mnemonic]
        if name is None and self._refusal(text):
            return [self._lack(mnemonic)._replace(edit=self._exact_replacement(mnemonic, text))]
        name = name or mnemonic
        return [*self._differences[mnemonic], *self._operand_changes(name, text.replace(mnemonic, name, 1))]

    def _operand_changes(self, name: str, text: str) -> Iterator[_Change]:
        """What must change if the target refuses these operands.

        `text` comes from the decoder, so it may have a suffix such as _e32 that the source does not.
        """
        gpu = self.target.gpu
        if (refusal := self._refusal(text)) is None:
            return
        if self._refusal(_SUFFIX.sub(r"\1", text)) is None:
            fix, edit = "leave out the suffix _e32 or _e64", Edit(Action.DROP_SUFFIX, ())
            yield _Change(Severity.WARNING, f"{gpu} needs another encoding", fix, edit)
        else:
            advice = f"rewrite the operands: `isadb show {name} --gpu {gpu}` lists what it takes"
            yield self._refused.setdefault(
                (name, _PARTICULARS.sub("", refusal)), _Change(Severity.ERROR, f"{gpu} refuses it: {refusal}", advice)
            )

    def _name_there(self, mnemonic: str) -> str | None:
        return Kin(self._catalog, mnemonic).names_by_processor(self._origin.gpu).get(self.target.gpu)

    def _differences_of(self, mnemonic: str) -> list[_Change]:
        """Those that do not depend on the operands."""
        before, after, gpu = self._origin.machine.configuration, self.target.machine.configuration, self.target.gpu
        name = self._names[mnemonic] or mnemonic
        if absent := [trap.text for trap in traps_of(self._catalog, name, after) if trap.kind == TrapKind.ABSENT]:
            return [self._lack(mnemonic, absent)]
        changes = []
        for topic, old, new in meaning_changes(self._catalog, mnemonic, before, after, name):
            sides = (f"On {each.processor}: {trap.text}" for each, trap in ((before, old), (after, new)) if trap)
            changes.append(_Change(Severity.WARNING, f"{gpu} reads it differently ({topic}). {' '.join(sides)}"))
        if name == mnemonic:
            return changes
        # A rename that changes results is left to the user.
        edit = None if changes else Edit(Action.RENAME, (name,))
        return [self._rename(mnemonic, name)._replace(edit=edit), *changes]

    def _rename(self, mnemonic: str, name: str) -> _Change:
        machine = self.target.machine
        complaint = f"{machine.name} calls it {name}"
        if mnemonic in machine.mnemonics:
            return _Change(Severity.ERROR, f"{complaint}, and gives the old name to another instruction", name)
        if (alias := machine.alias(mnemonic)) and not alias[1]:
            return _Change(Severity.WARNING, f"{complaint}, and still takes the old name", name)
        return _Change(Severity.ERROR, complaint, name)

    def _lack(self, mnemonic: str, remarks: Iterable[str] = ()) -> _Change:
        replacement = replacement_of(self._catalog, mnemonic, self.target.machine.configuration)
        complaint = ". ".join([f"{self.target.gpu} lacks {mnemonic}", *remarks])
        return _Change(Severity.ERROR, complaint, replacement.advice if replacement else None)

    def _exact_replacement(self, mnemonic: str, text: str) -> Edit | None:
        """The edit that replaces this instruction exactly, if the replacement's example fits it.

        A register in the example matches any operand without modifiers. Its other operands must match as they are.
        """
        configuration = self.target.machine.configuration
        replacement = replacement_of(self._catalog, mnemonic, configuration)
        if not replacement or not is_exactly_replaced(self._catalog, mnemonic, configuration):
            return None
        if not replacement.example:
            return Edit(Action.REPLACE, ())
        shown, actual = (split_operands(each.partition(" ")[2]) for each in (replacement.example, text))
        slots = {operand: f"{{{position}}}" for position, operand in enumerate(shown) if _REGISTER.fullmatch(operand)}
        if len(shown) != len(actual) or any(
            " " in own if operand in slots else own not in (operand, f"0x{operand}")
            for operand, own in zip(shown, actual, strict=True)
        ):
            return None
        templates = tuple(_REGISTER.sub(lambda found: slots[found[0]], line) for line in replacement.lines)
        is_taken = not any(self._refusal(template.format(*actual)) for template in templates)
        return Edit(Action.REWRITE, templates) if is_taken else None

    def _refusal(self, text: str) -> str | None:
        refusals = []
        for codec in self._codecs:
            try:
                codec.encode(text)
            except EncodeError as error:
                refusals.append(error.message)
            else:
                return None
        return refusals[0]
