"""The labels and `.set` symbols of a source file, and the values of expressions that use them."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import NamedTuple, Protocol

from isa_db.asm.diagnostics import Place
from isa_db.asm.sections import Address
from isa_db.codec.expression import Expression, StackOperation, apply_operator, evaluate, symbol_names
from isa_db.errors import EncodeError
from isa_db.objects.model import SymbolBinding, SymbolType, Visibility

MAX_CHAIN = 200
"""How many symbols, each defined by one that comes later, may be followed."""

_MOST_TERMS = 8
_MOST_DERIVED = 100_000


class Value(NamedTuple):
    """A number plus multiples of addresses that only a linker knows."""

    number: int
    terms: Mapping["Definition", int]  # labels and undefined symbols, each with its factor
    uses_labels: bool = False
    specifier: str | None = None  # as in `table@rel32@lo`
    obstacle: str | None = None  # an operator that could not be applied, so that the rest means nothing

    @property
    def is_number(self) -> bool:
        return not (self.terms or self.specifier or self.obstacle)

    @property
    def undefined(self) -> list["Definition"]:
        return [term for term in self.terms if term.address is None]

    @property
    def address(self) -> Address | None:
        """Where it points, if it is one label plus a number."""
        if len(self.terms) != 1 or self.specifier or self.obstacle:
            return None
        ((term, factor),) = self.terms.items()
        if not term.address or factor != 1:
            return None
        return Address(term.address.section, term.address.offset + self.number)


class Definition:
    """Setting a name again makes a new one, so that earlier uses keep the old."""

    __slots__ = ("address", "formula", "is_open", "name", "number", "stands_for")

    def __init__(self, name: str, number: int | None = None, address: Address | None = None) -> None:
        self.name = name
        self.number = None if number is None else Value(number, {})  # once it is known to be one
        self.address = address  # of a label, or of a symbol that is set to one
        self.formula: BoundExpression | None = None
        self.stands_for: Definition | None = None  # the label that it is set to
        self.is_open = False  # being evaluated

    @property
    def is_defined(self) -> bool:
        return bool(self.number or self.address or self.formula)


class BoundExpression(NamedTuple):
    """An expression with the definitions that its names had where it was written."""

    expression: Expression
    definitions: dict[str, Definition]


class Attributes:
    """What directives have said of a name."""

    def __init__(self) -> None:
        self.binding: SymbolBinding | None = None
        self.type = SymbolType.NOTYPE
        self.visibility = Visibility.DEFAULT
        self.size: tuple[BoundExpression, Place] | None = None
        self.storage: tuple[int, int] | None = None  # COMMON or LDS, and the alignment


class Builtins(Protocol):
    """The symbols and functions whose values depend on the GPU."""

    def symbol(self, name: str) -> int | None: ...

    def function(self, name: str, arguments: list[int]) -> int | None: ...


class SymbolTable(Mapping[str, int]):
    """As a mapping, it holds the symbols that are plain numbers so far: those that may choose an encoding."""

    def __init__(self, builtins: Builtins) -> None:
        self.numbers: dict[str, int] = {}  # most symbols are just that, and need no Definition
        self.definitions: dict[str, Definition] = {}
        self.attributes: dict[str, Attributes] = {}
        self.externals: set[str] = set()
        self.was_consulted = False
        self.derived: dict[str, str] = {}  # texts worked out from numbers, until one of those changes
        self._derived_from: dict[str, set[str]] = {}
        self._builtins = builtins
        self._provisional: dict[Definition, Value] = {}  # values that the next definition may change

    def __getitem__(self, name: str) -> int:
        self.was_consulted = True
        if (number := self.numbers.get(name)) is not None:
            return number
        if (definition := self.definitions.get(name)) and definition.is_defined:
            value = self.value_of(definition)
            if value.is_number and not value.uses_labels:
                return value.number
        elif (number := self._builtins.symbol(name)) is not None:
            return number
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in (*self.numbers, *self.definitions) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def is_defined(self, name: str) -> bool:
        return name in self.numbers or (name in self.definitions and self.definitions[name].is_defined)

    def require_new(self, name: str, column: int) -> None:
        if self.is_defined(name):
            raise EncodeError(f"{name} is already defined", column)

    def attributes_of(self, name: str) -> Attributes:
        self.definition(name)  # an object lists its symbols in the order of their first mention
        return self.attributes.setdefault(name, Attributes())

    def is_declared(self, name: str) -> bool:
        return name in self.attributes or name in self.externals

    def binding(self, definition: Definition) -> SymbolBinding:
        stated = self.attributes[definition.name].binding if definition.name in self.attributes else None
        if stated is not None:
            return stated
        return SymbolBinding.LOCAL if definition.is_defined else SymbolBinding.GLOBAL

    def define_label(self, name: str, address: Address, column: int) -> None:
        self._provisional.clear()
        if name.isdigit():  # `1:` is the target of every earlier `1f` that has none yet, and of each `1b` from now on.
            name = name.lstrip("0") or "0"
            definition = self.definitions[f"{name}b"] = self.definitions.pop(f"{name}f", Definition(f"{name}b"))
        else:
            self.require_new(name, column)
            definition = self.definition(name)
        definition.address = address

    def name_section(self, name: str, start: Address) -> None:
        """A section's name stands for its start, unless a symbol has taken it."""
        if name in self.definitions and not self.definitions[name].is_defined:
            self._provisional.clear()
            self.definitions.pop(name).address = start

    def assign(self, name: str, expression: Expression, here: Address, column: int) -> None:
        for text in self._derived_from.pop(name, ()):
            self.derived.pop(text, None)
        number = evaluate(expression, self.numbers)
        if number is not None and name not in self.definitions:
            self.numbers[name] = number
            return
        formula = self.bind(expression, here)
        definition = self.definitions.get(name)
        if definition and definition.address and not definition.formula:
            raise EncodeError(f"{name} is already defined", column)
        if not definition or definition.is_defined:
            definition = self.definitions[name] = Definition(name)
        self.numbers.pop(name, None)
        self._provisional.clear()
        definition.formula = formula
        if all(each.number or each.address for each in formula.definitions.values()):
            value = self.value_of(definition, column=column)
            if value.is_number and not value.uses_labels:
                del self.definitions[name]
                self.numbers[name] = value.number

    def derive(self, text: str, result: str, names: list[str]) -> None:
        if len(self.derived) < _MOST_DERIVED and all(name in self.numbers for name in names):
            self.derived[text] = result
            for name in names:
                self._derived_from.setdefault(name, set()).add(text)

    def definition(self, name: str) -> Definition:
        """The name's current definition. If it has none yet, an empty one that its first definition will fill."""
        if (number := self.numbers.get(name)) is not None:
            return Definition(name, number)
        if name not in self.definitions:
            if (number := self._builtins.symbol(name)) is not None:
                return Definition(name, number)
            self.definitions[name] = Definition(name)
        return self.definitions[name]

    def bind(self, expression: Expression, here: Address) -> BoundExpression:
        names = symbol_names(expression)
        return BoundExpression(
            expression,
            {name: Definition(".", address=here) if name == "." else self.definition(name) for name in names},
        )

    def evaluate(self, formula: BoundExpression, depth: int = 0) -> Value:
        stack: list[Value] = []
        for step in formula.expression:
            if step.kind == "symbol":
                stack.append(self.value_of(formula.definitions[step.text], depth, step.column))
            elif step.kind == "specifier":
                value = stack.pop()
                terms = {copy(term): factor for term, factor in value.terms.items()}  # so that `a@rel64 - a` stays
                specified = value._replace(terms=terms, specifier=step.text)
                stack.append(_blocked(step, [value]) if value.specifier else specified)
            elif step.kind == "operator":
                stack[-step.value :] = [self._apply(step, stack[-step.value :])]
            else:
                stack.append(Value(step.value, {}))
        return stack[0]

    def value_of(self, definition: Definition, depth: int = 0, column: int = 1) -> Value:
        if known := definition.number or self._provisional.get(definition):
            return known
        if definition.address or definition.formula is None:
            return Value(0, {definition: 1}, True)
        if definition.is_open:
            raise EncodeError(f"{definition.name} is defined in terms of itself", column)
        if depth > MAX_CHAIN:
            raise EncodeError(f"symbols are defined by one another deeper than the limit of {MAX_CHAIN}", column)
        definition.is_open = True
        try:
            value = self.evaluate(definition.formula, depth + 1)
        except EncodeError as error:
            raise EncodeError(error.message, column) from None  # its own column is on another line
        finally:
            definition.is_open = False
        if value.address:  # it is a label in its own right, which a relocation may name
            definition.address = value.address
            (definition.stands_for,) = value.terms
            return self.value_of(definition)
        if value.is_number:
            definition.number = value
        else:
            self._provisional[definition] = value
        return value

    def _apply(self, step: StackOperation, arguments: list[Value]) -> Value:
        uses_labels = any(argument.uses_labels for argument in arguments)
        if not all(argument.is_number for argument in arguments):
            return _add(step, arguments) if step.text in ("+", "-") else _blocked(step, arguments)
        numbers = [argument.number for argument in arguments]
        number = apply_operator(step, numbers)
        if number is None:
            number = self._builtins.function(step.text, numbers)
        return _blocked(step, arguments) if number is None else Value(number, {}, uses_labels)


def _add(step: StackOperation, arguments: list[Value]) -> Value:
    """Adds or subtracts. Labels of one section cancel, and leave their distance."""
    signs = [1] * (len(arguments) - 1) + [-1 if step.text == "-" else 1]
    specified = [(each.specifier, sign) for each, sign in zip(arguments, signs, strict=True) if each.specifier]
    terms: dict[Definition, int] = {}
    for argument, sign in zip(arguments, signs, strict=True):
        for term, factor in argument.terms.items():
            terms[term] = terms.get(term, 0) + sign * factor
    is_clear = [sign for _, sign in specified] in ([], [1]) and len(terms) <= _MOST_TERMS
    if not is_clear or any(argument.obstacle for argument in arguments):
        return _blocked(step, arguments)
    number = apply_operator(step, [argument.number for argument in arguments]) or 0
    if specified:
        return Value(number, terms, True, specified[0][0])
    for section in {term.address.section for term in terms if term.address}:
        offsets = {term: term.address.offset for term in terms if term.address and term.address.section is section}
        if not sum(terms[term] for term in offsets):
            number += sum(terms.pop(term) * offset for term, offset in offsets.items())
    return Value(number, {term: factor for term, factor in terms.items() if factor}, True)


def _blocked(step: StackOperation, arguments: list[Value]) -> Value:
    """The result of an operator that cannot be applied to addresses. It keeps a few undefined symbols to report."""
    undefined = [term for argument in arguments for term in argument.undefined]
    obstacle = next((argument.obstacle for argument in arguments if argument.obstacle), step.text)
    return Value(0, dict.fromkeys(undefined[:_MOST_TERMS], 1), True, obstacle=obstacle)
