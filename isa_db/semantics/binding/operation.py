"""The names of a formula, bound to the operands and modifiers of an instruction."""

from typing import NamedTuple

from isa_db.codec.accesses import special_register
from isa_db.codec.instruction import Instruction, OperandKind, OperandValue
from isa_db.codec.settings import Selection
from isa_db.errors import IsadbError
from isa_db.isa.formulas import Convention, Formula, conventions_of, formula_of, lane_controls, why_no_formula
from isa_db.isa.kinds import kinds_of
from isa_db.isa.machine import Machine
from isa_db.isa.matrices import matrix_instructions
from isa_db.isa.structures import structure_fields
from isa_db.semantics.binding.context import SCC, WORD, Context
from isa_db.semantics.binding.destinations import Destination, bind_destination
from isa_db.semantics.binding.modifiers import BIT_LISTS, LISTS, NUMBERS, Modifiers
from isa_db.semantics.binding.sources import Source, bind_source
from isa_db.semantics.layouts import MatrixLayout, layouts_of
from isa_db.semantics.notation.syntax import ParsedFormula, parse
from isa_db.semantics.notation.types import LANE_BIT, FormulaError, OperandType, operand_types

MODE = "mode"

_SOURCES = 3
_MASKS = ("exec", "vcc")
_SCALAR_UNITS = ("salu", "control", "smem")
# LLVM's names for an operand where the records of one mnemonic differ.
_OTHER_NAMES = {"src0": ("src0_out",), "sdata": ("sdst",), "vdata": ("vdata_in",), "vaddr": ("vaddr0",)}

SettingValues = dict[str, int | list[int]]


class LaneControl(NamedTuple):
    """A DPP control. Its formula gives `source`, the lane whose src0 is read or -1 for zero, and `writes`."""

    name: str
    text: str
    program: ParsedFormula
    settings: SettingValues


class Operation(NamedTuple):
    mnemonic: str
    formula: Formula
    program: ParsedFormula
    sources: dict[str, Source]  # destinations too, as they were before
    destinations: dict[str, Destination]
    settings: SettingValues  # the modifiers that the formula names, and `wave`
    fields: dict[tuple[str, str], Selection]  # by the name before the dot and the name after it
    conventions: frozenset[Convention]
    is_scalar: bool  # it runs once for the wave
    dpp: LaneControl | None
    layouts: list[MatrixLayout]
    pair_half: str  # X or Y in a VOPD pair
    warnings: list[str]


def bind(machine: Machine, instruction: Instruction) -> tuple[Operation, ...]:
    """One operation, or two for a VOPD pair."""
    if instruction.error:
        raise IsadbError(instruction.error)
    mnemonics = [each for each in (instruction.mnemonic, instruction.second_mnemonic) if each]
    modifiers, operations = Modifiers(instruction), []
    for mnemonic, pair_half in zip(mnemonics, "XY" if len(mnemonics) > 1 else [""], strict=True):
        try:
            operations.append(_bind(machine, instruction, modifiers, mnemonic, pair_half))
        except FormulaError as error:
            raise IsadbError(f"the formula of {mnemonic} cannot be run: {error}") from error
    # On a compare, clamp only decides which NaNs raise an exception.
    unknown = [name for name in modifiers.left_over if name != "clamp"]
    if unknown and not operations[0].program.does_nothing:
        raise IsadbError(f"no formula says what {unknown[0]} does to {instruction.mnemonic}")
    return tuple(operations)


def _bind(machine: Machine, instruction: Instruction, modifiers: Modifiers, mnemonic: str, pair_half: str) -> Operation:
    catalog, configuration = machine.catalog, machine.configuration
    formula = formula_of(catalog, mnemonic, configuration)
    if formula is None:
        reason = why_no_formula(catalog, mnemonic, configuration)
        raise IsadbError(f"{mnemonic} has no formula on {machine.name}" + (f": {reason}" if reason else ""))
    program, conventions = parse(formula.text), conventions_of(catalog, mnemonic, configuration)
    context = Context(machine, instruction, modifiers, conventions, program.names, [])
    types = operand_types(formula.types, machine.wave) if formula.types else {}
    by_name = {operand.name: operand for operand in instruction.operands}
    operands = {name: _find(context, by_name, name, pair_half, type_) for name, type_ in types.items()}
    types = {name: _sized(type_, operands[name], operands.get("vdst")) for name, type_ in types.items()}
    # Destinations come first, as theirs is the last entry of op_sel however many the sources have.
    assigned = [name for name in types if name in program.targets]
    destinations = {name: bind_destination(context, name, operands[name], types[name]) for name in assigned}
    sources = {
        name: _before(destinations[name], operands[name])
        if name in destinations
        else bind_source(context, name, operands[name], type_)
        for name, type_ in types.items()
    }
    return Operation(
        mnemonic,
        formula,
        program,
        sources,
        destinations,
        _take_settings(context, program.names),
        _fields(machine, program, types),
        conventions,
        is_scalar=any(kind in _SCALAR_UNITS for kind in kinds_of(catalog, mnemonic, configuration) or ()),
        dpp=_dpp(context),
        layouts=_layouts(machine, mnemonic) if context.is_matrix else [],
        pair_half=pair_half,
        warnings=context.warnings,
    )


def _find(
    context: Context, by_name: dict[str, OperandValue], name: str, pair_half: str, type_: OperandType
) -> OperandValue | None:
    """A half of a VOPD pair has names such as vsrc1X. A mask that has no field is vcc. `off` and `null` are nothing."""
    spellings = name + pair_half, f"v{name}{pair_half}", name, *_OTHER_NAMES.get(name, ())
    if name != "vcc" and (found := next((by_name[each] for each in spellings if each in by_name), None)):
        is_null = found.register is not None and not found.register.parts and not found.register.is_indexed
        return None if found.kind is OperandKind.KEYWORD or (is_null and not found.is_written) else found
    if name in (SCC, MODE, "m0"):
        return _implicit(name)
    if name not in _MASKS and type_.element is not LANE_BIT:
        return None
    width = context.machine.wave if type_.element is LANE_BIT else type_.width
    return _implicit(("exec" if name == "exec" else "vcc") + ("_lo" if width == WORD else ""))


def _implicit(text: str) -> OperandValue:
    operand = OperandValue(text, text, 0)
    operand.kind, operand.register, operand.is_written = OperandKind.REGISTER, special_register(text), True
    return operand


def _sized(type_: OperandType, operand: OperandValue | None, result: OperandValue | None) -> OperandType:
    """Gives `Nx` its number: as many elements as the registers hold. A constant has as many as the result."""
    if type_.length:
        return type_
    register = operand.register if operand and operand.register and operand.register.file in ("v", "a") else None
    register = register or (result.register if result else None)
    if register is None:
        raise FormulaError("the length of an operand is unknown")
    return type_._replace(length=register.count * WORD // type_.element.width)


def _before(destination: Destination, operand: OperandValue | None) -> Source:
    piece = Selection(destination.selection.lsb, destination.type.width)
    return Source(destination.name, destination.text, destination.type, operand and operand.register, (piece,))


def _take_settings(context: Context, names: frozenset[str]) -> SettingValues:
    modifiers = context.modifiers
    settings: SettingValues = {"wave": context.machine.wave}
    settings |= {name: modifiers.take_number(name) for name in names & NUMBERS}
    settings |= {name: modifiers.take_list(name) for name in names.intersection(LISTS)}
    for name in names.intersection(BIT_LISTS):
        settings[name] = [modifiers.take_bit(name, index) for index in range(_SOURCES)]
    if "to_lds" in names:  # `lds` is the name of the memory
        settings["to_lds"] = modifiers.take_number("lds")
    return settings


def _fields(
    machine: Machine, program: ParsedFormula, types: dict[str, OperandType]
) -> dict[tuple[str, str], Selection]:
    found = {}
    for owner, name in program.fields:
        structure = types[owner].element.name if owner in types and owner != MODE else owner
        field = structure_fields(machine.catalog, machine.configuration, structure).get(name)
        if field is None or owner not in types:
            raise FormulaError(f"{owner} has no field {name} on {machine.name}")
        found[owner, name] = Selection(field.lsb, field.width)
    return found


def _dpp(context: Context) -> LaneControl | None:
    if not (context.instruction.extension or "").startswith("DPP"):
        return None
    machine, modifiers = context.machine, context.modifiers
    name = modifiers.take_symbol("dpp_ctrl") or "dpp8"
    text = lane_controls(machine.catalog, machine.configuration).get(name)
    if text is None:
        raise IsadbError(f"no formula says what {name} does on {machine.name}")
    program = parse(text)
    settings = _take_settings(context, program.names)
    settings.setdefault(name, modifiers.take_number(name))
    return LaneControl(name, text, program, settings)


def _layouts(machine: Machine, mnemonic: str) -> list[MatrixLayout]:
    instruction = matrix_instructions(machine.catalog, machine.configuration).get(mnemonic)
    if instruction is None:
        raise FormulaError("its matrices have no layout")
    layouts = layouts_of(machine.catalog, machine.configuration, instruction)
    if unknown := next((layout for layout in layouts if not layout.is_known), None):
        raise IsadbError(unknown.why_unknown())
    return layouts
