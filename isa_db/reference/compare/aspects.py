"""Comparing one field of a row in two sources. None means that a source does not say."""

from collections.abc import Iterable
from typing import Any

from isa_db.isa.spelling import name_key
from isa_db.reference.compare.change import Change, difference
from isa_db.reference.viewpoint import mode_text
from isa_db.sources.definitions import Clause
from isa_db.sources.parts import Layout, Operand, Slot
from isa_db.sources.records import MatchRow, Modes, Tables

# None in the first field means "there is none" where the second is known, and otherwise "unknown".
_KNOWN_WITH = {"extension": "format", "pseudo": "syntax"} | dict.fromkeys(
    ("keyword", "register_class", "value_type", "constants", "modifiers", "description"), "kind"
)
_Differences = Iterable[tuple[str, object, object]]  # what, before and after


class OwnNames:
    """Names that isadb made up. A source with LLVM's own names cannot share them."""

    def __init__(self, old: Tables, new: Tables) -> None:
        before, after = _made_up_names(old), _made_up_names(new)
        self.are_alike = bool(before) == bool(after)
        self._names = set() if self.are_alike else before | after

    def hide(self, *names: str | None) -> bool:
        return not self._names.isdisjoint(names)


def _made_up_names(tables: Tables) -> set[str]:
    named = tables.predicates, tables.register_classes, tables.assembler_classes
    return {row.name for rows in named for row in rows if not row.is_llvm_name}


class Aspects:
    """A field is compared by the method `_compare_FIELD` if there is one, and otherwise as text."""

    ALWAYS_COUNTED = ("flags", "ts_flags", "operands", "implicit_uses", "implicit_defs", "predicates")

    def __init__(self, old: Tables, new: Tables, own: OwnNames) -> None:
        self._sides = old, new
        self._own = own
        self._can_encode = bool(old.formats and new.formats)
        self._variants = [
            {each.name: [name for _, name in each.variants] for each in side.register_classes} for side in self._sides
        ]

    @staticmethod
    def is_absence_known(field: str, old: Any, new: Any) -> bool:
        return field in _KNOWN_WITH and all(getattr(row, _KNOWN_WITH[field], None) is not None for row in (old, new))

    def compare(self, field: str, old: Any, new: Any, is_absence_known: bool) -> Change | None:
        if (old is None or new is None) and not is_absence_known:
            return None
        if special := getattr(self, f"_compare_{field}", None):
            change: Change | None = special(old, new)
            return change
        if isinstance(old, tuple):
            return _names(map(_text, old), map(_text, new))
        return _change([("", old, new)])

    def _compare_ts_flags(self, *values: int) -> Change | None:
        """None if only one side names its flags, since the bits move between releases."""
        tables = [{flag.bit: flag.name for flag in side.target_flags} for side in self._sides]
        if any(tables) and not all(tables):
            return None
        before, after = (
            [names.get(bit, f"bit {bit}") for bit in range(64) if (value >> bit) & 1]
            for names, value in zip(tables, values, strict=True)
        )
        return _names(before, after)

    def _compare_facts(self, old: tuple[Any, ...], new: tuple[Any, ...]) -> Change | None:
        """Only a source that can encode has them."""
        return _names(map(_text, old), map(_text, new)) if self._can_encode else Change([], [])

    def _compare_modes(self, *values: Modes) -> Change:
        """Of the processors that both sources have, so that a new one does not change every record."""
        shared = set.intersection(*({mode.processor for mode in side.modes} for side in self._sides))
        chosen = ([side.modes[index] for index in indices] for side, indices in zip(self._sides, values, strict=True))
        before, after = (
            {f"{mode.processor} {mode_text(mode)}".strip() for mode in modes if mode.processor in shared}
            for modes in chosen
        )
        return difference(before, after)

    def _compare_predicates(self, old: tuple[str, ...], new: tuple[str, ...]) -> Change | None:
        change = _names(old, new)
        return None if all(change) and self._own.hide(*change.removed, *change.added) else change

    def _compare_operands(self, old: tuple[Operand, ...], new: tuple[Operand, ...]) -> Change:
        if len(old) != len(new):
            return Change([f"{len(old)} operands"], [f"{len(new)} operands"])
        return _change(
            (f"operand {position} {what}", was, now)
            for position, pair in enumerate(zip(old, new, strict=True))
            for what, was, now in self._operand_differences(*pair)
        )

    def _operand_differences(self, old: Operand, new: Operand) -> _Differences:
        yield from _known(("name", old.name, new.name), ("type", old.type, new.type))
        # A class may stand for another in some hardware mode.
        before, after = (
            {name, *variants.get(name, ())} if name else set()
            for name, variants in zip((old.register_class, new.register_class), self._variants, strict=True)
        )
        is_comparable = all(names and not all(map(self._own.hide, names)) for names in (before, after))
        if is_comparable and before.isdisjoint(after):
            yield "class", old.register_class, new.register_class
        if old.is_early_clobber is not None and new.is_early_clobber is not None:  # constraints are known
            yield "tied to", old.tied_to, new.tied_to
            yield "early clobber", bool(old.is_early_clobber), bool(new.is_early_clobber)

    def _compare_syntax(self, old: tuple[Slot, ...], new: tuple[Slot, ...]) -> Change:
        return _change(self._slot_differences(old, new))

    _compare_slots = _compare_syntax

    def _slot_differences(self, old: tuple[Slot, ...], new: tuple[Slot, ...]) -> _Differences:
        if len(old) != len(new):
            yield "slots", _classes(old), _classes(new)
            return
        for position, (was, now) in enumerate(zip(old, new, strict=True)):
            names = was.assembler_class or "", now.assembler_class or ""
            if all(names) and name_key(names[0]) != name_key(names[1]) and not self._own.hide(*names):
                yield f"slot {position} class", *names
            yield from _known((f"slot {position} operand", was.operand, now.operand))
            if self._can_encode:
                yield f"slot {position} prefix", repr(was.prefix), repr(now.prefix)

    def _compare_match_rows(self, old: tuple[MatchRow, ...], new: tuple[MatchRow, ...]) -> Change | None:
        if len(old) != len(new):
            is_known = all(side.is_complete and side.match_rows for side in self._sides)
            return difference(*(_numbered_rows(rows) for rows in (old, new))) if is_known else None
        found: list[tuple[str, object, object]] = []
        for was, now in zip(old, new, strict=True):
            found += _known(("mnemonic", was.mnemonic, now.mnemonic), ("variant", was.variant, now.variant))
            found += self._slot_differences(was.slots, now.slots)
            if any(self.compare("predicates", was.predicates, now.predicates, False) or ()):
                found.append(("predicates", _text(was.predicates), _text(now.predicates)))
        return _change(found)

    def _compare_layout(self, old: Layout, new: Layout) -> Change:
        masks = [None if each.mask is None else hex(each.mask) for each in (old, new)]
        found = list(_known(("size", old.size, new.size), ("mask", masks[0], masks[1])))
        if (old.fields is None) == (new.fields is None):  # without fields, the base holds the opcode
            found.append(("fixed bits", hex(old.base), hex(new.base)))
        change = _change(found)
        if old.fields is None or new.fields is None:
            return change
        moved = difference(*({f"field {_text(field)}" for field in each.fields or ()} for each in (old, new)))
        return Change(change.removed + moved.removed, change.added + moved.added)


def _known(*differences: tuple[str, object, object]) -> _Differences:
    return (each for each in differences if None not in each)


def _change(differences: _Differences) -> Change:
    pairs = [[f"{what} {_text(value)}".strip() for value in values] for what, *values in differences]
    differing = [(was, now) for was, now in pairs if was != now]
    return Change([was for was, _ in differing], [now for _, now in differing])


def _names(old: Iterable[str], new: Iterable[str]) -> Change:
    before, after = ({name_key(name): name for name in names} for names in (old, new))
    keys = difference(set(before), set(after))
    return Change([before[key] for key in keys.removed], [after[key] for key in keys.added])


def _text(value: object) -> str:
    if isinstance(value, Clause):
        return value.text
    if isinstance(value, tuple):
        return " ".join(map(_text, value)) or "none"
    return "none" if value is None else str(value)


def _classes(slots: tuple[Slot, ...]) -> str:
    return " ".join(slot.assembler_class or "?" for slot in slots) or "none"


def _numbered_rows(rows: tuple[MatchRow, ...]) -> set[str]:
    """Equal rows stay apart, so that a change in their number shows."""
    texts = [f"{row.mnemonic} {_classes(row.slots)} (variant {row.variant}; {_text(row.predicates)})" for row in rows]
    return {text + "'" * texts[:index].count(text) for index, text in enumerate(texts)}
