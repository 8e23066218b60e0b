"""The part of the `port` rule that concerns how a wave starts: its descriptor, and what it finds in its registers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isa_db.analysis.declaration import Declaration
from isa_db.analysis.finding import Action, Edit, Finding, RuleName, Severity
from isa_db.analysis.launch import excesses
from isa_db.analysis.register_sets import names_of, numbered
from isa_db.analysis.routine import Routine
from isa_db.analysis.start import first_reads
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import RegisterFile
from isa_db.isa.initial_registers import USER_SGPR_COUNT, InitialValue, Placement, initial_rules, initial_values
from isa_db.objects.descriptor import DIRECTIVE_PREFIX, DescriptorError, DescriptorLayout


class _Content(NamedTuple):
    """A value, or one word of it, in a register."""

    name: str
    word: int
    lsb: int


class StartPort:
    def __init__(self, origin: Codec, target: Codec, xnack: bool | None) -> None:
        self._target = target
        self._layout = DescriptorLayout(target.machine.catalog, target.machine.configuration, xnack)
        self._before, self._after = (
            initial_rules(each.machine.catalog, each.machine.configuration) for each in (origin, target)
        )

    def check(self, routine: Routine) -> Iterator[Finding]:
        if declaration := routine.declaration:
            stated = _directives(declaration)
            yield from self._descriptor_findings(routine, declaration, stated)
            if not self._after:  # how a wave starts there is not known
                return
            fields = self._layout.fields
            defaults = {name: each.default_value or 0 for name, each in fields.items() if name != USER_SGPR_COUNT}
            before = initial_values(self._before, declaration.descriptor.values)
            yield from self._moved_values(routine, before, initial_values(self._after, defaults | stated))

    def _descriptor_findings(
        self, routine: Routine, declaration: Declaration, stated: dict[str, int]
    ) -> Iterator[Finding]:
        def finding(field: str, message: str, fix: str | None = None, edit: Edit | None = None) -> Finding:
            place = declaration.place_of(field)
            return Finding(
                RuleName.PORT, Severity.ERROR, message, fix, routine.name, routine.codec.gpu, place, edit=edit
            )

        kept = dict(stated)
        while True:
            try:
                descriptor = self._layout.read(self._layout.write(kept))
                break
            except DescriptorError as error:
                name, own = error.field or "", self._layout.fields.get(error.field or "")
                if name not in kept or (own and own.granule):  # without a count of registers, nothing more can be said
                    yield finding(name, str(error))
                    return
                field, value = declaration.layout.fields[name], kept.pop(name)
                asks_nothing = not field.width or value == field.default_value
                edit = Edit(Action.REPLACE, ()) if asks_nothing else None
                yield finding(name, str(error), f"leave out {DIRECTIVE_PREFIX}{name}" if asks_nothing else None, edit)
        for name, message in excesses(descriptor, self._target.machine.limits, self._target.gpu):
            yield finding(name, f"the kernel {message}")

    def _moved_values(
        self, routine: Routine, before: list[InitialValue], after: list[InitialValue]
    ) -> Iterator[Finding]:
        old, new = _contents(before), _contents(after)
        changed = {register: contents for register, contents in old.items() if new.get(register) != contents}
        for index, read in first_reads(routine, sum(changed), on_every_path=False):
            registers = [register for register in changed if register & read]
            lost = [each for register in registers for each in old[register] if each not in new.get(register, ())]
            gained = [each for register in registers for each in new.get(register, ()) if each not in old[register]]
            held = _names(each for register in registers for each in old[register])
            changes = [self._whereabouts(name, after) for name in _names(lost)]
            changes += [f"puts {' and '.join(_names(gained))} there"] if gained else []
            message = f"expects {' and '.join(held)} in {names_of(read)}, but {self._target.gpu} {'; '.join(changes)}"
            # Of a packed register the code may take only the part that stays.
            is_sure = any(set(old[register]).isdisjoint(new.get(register, ())) for register in registers)
            yield routine.finding(
                RuleName.PORT, index, message, severity=Severity.ERROR if is_sure else Severity.WARNING
            )

    def _whereabouts(self, name: str, values: Iterable[InitialValue]) -> str:
        if value := next((each for each in values if each.name == name), None):
            return f"has {name} in {value.text}"
        rule = next((each for each in self._after if each.name == name and each.placement != Placement.TRAP), None)
        return f"gives {name} only with {DIRECTIVE_PREFIX}{rule.fields[0]}" if rule else f"does not give {name}"


def _directives(declaration: Declaration) -> dict[str, int]:
    """Those that the source states. For an object, those that a source would have to state."""
    if declaration.stated:
        return dict(declaration.stated)
    values, fields = declaration.descriptor.values, declaration.layout.fields
    taken = sum(value * (fields[name].sgprs or 0) for name, value in values.items() if fields[name].width)
    implied = {name: 0 if each.default_feature else each.default_value for name, each in fields.items()}
    implied[USER_SGPR_COUNT] = taken
    is_held = {name: each.width or implied[name] is None for name, each in fields.items()}
    return {name: value for name, value in values.items() if is_held[name] and value != implied[name]}


def _contents(values: Iterable[InitialValue]) -> dict[int, list[_Content]]:
    """By the bit of each register."""
    contents = defaultdict(list)
    for value in values:
        for word in range(value.registers) if value.first is not None else ():
            register = numbered(RegisterFile(value.file), (value.first or 0) + word, 1)
            contents[register].append(_Content(value.name, word, value.lsb or 0))
    return dict(contents)


def _names(contents: Iterable[_Content]) -> list[str]:
    return list(dict.fromkeys(each.name for each in contents))
