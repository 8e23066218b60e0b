"""Runs a formula in the lanes of a wave, in step, with the primitives that reach beyond one lane's arithmetic."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from isa_db.errors import IsadbError
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.operation import LaneControl, Operation
from isa_db.semantics.notation.functions import LONGEST_LIST
from isa_db.semantics.notation.interpreter import Interpreter, Value, as_formula_errors
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.types import FloatType, FormulaError, OperandType, ScalarType, integer, scalar_type
from isa_db.semantics.wave.given import LANE
from isa_db.semantics.wave.operands import LaneOperands, value_of
from isa_db.semantics.wave.products import Share, multiply
from isa_db.semantics.wave.surroundings import Surroundings

CROSSING_LANES = frozenset(("from_lane", "to_lane", "active", "matmul"))

_WITHOUT_IEEE = {"minnum": "min", "maxnum": "max"}
_ROUNDING = ("to_bits", "stochastic")  # to the type that is their last argument
_Result = TypeVar("_Result")


class Wave:
    """With no `exec_mask`, only the given lane is active, and no other can be read."""

    def __init__(self, operation: Operation, surroundings: Surroundings, exec_mask: int | None) -> None:
        self.operation = operation
        self.surroundings = surroundings
        self.exec_mask = exec_mask or 0
        self._shared: dict[ast.AST, Any] = {}
        if exec_mask is None:
            self.running = [Lane(self, None if operation.is_scalar else surroundings.given.lane)]
        else:
            runs_all = Convention.IGNORES_EXEC in operation.conventions
            self.running = [lane for number, lane in enumerate(self.lanes) if runs_all or (exec_mask >> number) & 1]

    @cached_property
    def lanes(self) -> list[Lane]:
        return [Lane(self, number) for number in range(self.surroundings.machine.wave)]

    def run(self) -> None:
        with as_formula_errors():
            dpp = self.operation.dpp
            steered = [(lane, *self.steer(dpp, lane.operands.lane)) for lane in self.running] if dpp else []
            sources = {lane: source for lane, source, writes in steered if writes}
            self.running = list(sources) if dpp else self.running
            for lane in self.running:
                lane.operands.read_sources(sources.get(lane))
            for statement in self.operation.program.statements:
                values = [lane.work_out(statement) for lane in self.running]
                for lane, value in zip(self.running, values, strict=True):
                    lane.finish(statement, value)

    def steer(self, control: LaneControl, number: int) -> tuple[int, int]:
        """The lane that DPP has this one read, and whether it lets it write."""
        names: dict[str, Any] = {**control.settings, LANE: number, "source": -1, "writes": 0}
        lane = Lane(self, number, names)
        for statement in control.program.statements:
            lane.finish(statement, lane.work_out(statement))
        return integer(names["source"]), integer(names["writes"])

    def once(self, argument: ast.expr, work_out: Callable[[], _Result]) -> _Result:
        """For a primitive in which all lanes take part. One of its arguments tells it from other calls."""
        if argument not in self._shared:
            self._shared[argument] = work_out()
        result: _Result = self._shared[argument]
        return result


class Lane(Interpreter):
    """A primitive is a method that takes its arguments unevaluated. docs/formulas.md describes each."""

    def __init__(self, wave: Wave, number: int | None, names: dict[str, Value] | None = None) -> None:
        self.operands = LaneOperands(wave.operation, wave.surroundings, number)
        super().__init__(self.operands if names is None else names)
        self._wave = wave
        self._surroundings = wave.surroundings
        self._own = number

    def _evaluate(self, node: ast.expr) -> Value | ScalarType:
        match node:
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords) if name in PRIMITIVES:
                result = PRIMITIVES[name](self, *arguments, **{str(each.arg): each.value for each in keywords})
                return 0 if result is None else result
        return super()._evaluate(node)

    def _apply(self, name: str, arguments: list[Value | ScalarType]) -> Value:
        """FP16_OVFL acts wherever a number is rounded."""
        mode, conventions = self._surroundings.float_mode, self._wave.operation.conventions
        type_ = arguments[-1] if name in _ROUNDING else scalar_type(name)
        if mode.fp16_ovfl and isinstance(type_, FloatType) and not isinstance(first := arguments[0], ScalarType):
            limited: list[Number] = [mode.limit(Real.of(each), type_, conventions) for each in _listed(first)]
            arguments = [limited if isinstance(first, list) else limited[0], *arguments[1:]]
        return super()._apply(name if mode.ieee else _WITHOUT_IEEE.get(name, name), arguments)

    def has(self, operand: ast.Name) -> Value:
        return self._wave.operation.sources[operand.id].is_present

    def require(self, condition: ast.expr) -> None:
        if not self._number(condition):
            raise IsadbError(f"the formula of {self._wave.operation.mnemonic} holds only if {ast.unparse(condition)}")

    def active(self, lane: ast.expr) -> Value:
        return self._for_each(lane, lambda number: (self._wave.exec_mask >> number) & 1)

    def from_lane(self, name: ast.Name, lane: ast.expr) -> Value:
        return self._for_each(lane, lambda number: self._wave.lanes[number]._lend(name.id))

    def to_lane(self, value: ast.expr, lane: ast.expr) -> Value:
        running = self._wave.running
        received = self._wave.once(lane, lambda: {each._integer(lane): each.value(value) for each in running})
        return received.get(self.operands.lane, 0)

    def matmul(self, a: ast.expr, b: ast.expr, c: ast.expr, **options: ast.expr) -> Value:
        def share(lane: Lane) -> Share:
            positions = lane._integer(options["index"]) if "index" in options else 0
            types = (lane._type(options[name]).name if name in options else None for name in ("a_type", "b_type"))
            own_a, own_b, own_c = (_listed(lane.value(matrix)) for matrix in (a, b, c))
            return Share(own_a, own_b, own_c, positions, next(types), next(types))

        wave = self._wave
        results = wave.once(a, lambda: multiply(wave.operation.layouts, list(map(share, wave.lanes))))
        return results[self.operands.lane]

    def load(
        self,
        space: ast.Name,
        address: ast.expr,
        type_: ast.expr,
        count: ast.expr | None = None,
        where: ast.expr | None = None,
    ) -> Value:
        held, numbers = self._held(type_, count), []
        for start, is_allowed in self._places(address, where):
            numbers += self._surroundings.load(space.id, start, held, self._own) if is_allowed else held.unpack(0)
        return numbers if len(numbers) > 1 else numbers[0]

    def store(
        self, space: ast.Name, address: ast.expr, type_: ast.expr, value: ast.expr, where: ast.expr | None = None
    ) -> None:
        if where and self.value(where) == 0:
            return
        places, numbers = self._places(address, where), _listed(self.value(value))
        held = OperandType(self._type(type_), len(numbers) // len(places))
        for index, (start, is_allowed) in enumerate(places):
            if is_allowed:
                part = numbers[index * held.length : (index + 1) * held.length]
                self._surroundings.store(space.id, start, held, part, self._own)

    def atomic(
        self,
        space: ast.Name,
        address: ast.expr,
        type_: ast.expr,
        update: ast.Lambda,
        count: ast.expr | None = None,
        where: ast.expr | None = None,
    ) -> Value:
        held, ((start, is_allowed),) = self._held(type_, count), self._places(address, where)
        old = self._surroundings.load(space.id, start, held, self._own) if is_allowed else held.unpack(0)
        result = self._locals[update.args.args[0].arg] = old if len(old) > 1 else old[0]
        if is_allowed:
            self._surroundings.store(space.id, start, held, _listed(self.value(update.body)), self._own)
        return result

    def register_at(self, operand: ast.Name, distance: ast.expr) -> Value:
        return self.operands.read_at(operand.id, self._integer(distance))

    def set_register_at(self, operand: ast.Name, distance: ast.expr, value: ast.expr) -> None:
        self.operands.write_at(operand.id, self._integer(distance), self.value(value))

    def hardware_register(self, number: ast.expr) -> Value:
        return self._surroundings.state(self._surroundings.hardware_register_name(self._integer(number)))

    def set_hardware_register(self, number: ast.expr, bits: ast.expr) -> None:
        name = self._surroundings.hardware_register_name(self._integer(number))
        self._surroundings.set_state(name, self._integer(bits))

    def clock(self) -> Value:
        return self._surroundings.state("clock")

    def end(self) -> None:
        self._surroundings.note_event("end", 0)

    def trap(self, number: ast.expr) -> None:
        self._surroundings.note_event("trap", self._integer(number))

    def barrier_signal(self, barrier: ast.expr) -> Value:
        """A wave on its own is the first to arrive."""
        self._surroundings.note_event("barrier_signal", self._integer(barrier))
        return 1

    def barrier_wait(self, barrier: ast.expr) -> None:
        self._surroundings.note_event("barrier_wait", self._integer(barrier))

    def _lend(self, name: str) -> Value:
        """An inactive lane has its operands, but has worked out no step."""
        if name in self._wave.operation.sources:
            return value_of(self.operands.before(name))
        return self.value(ast.Name(name)) if name in self._locals else 0

    def _for_each(self, lanes: ast.expr, function: Callable[[int], Any]) -> Value:
        numbers = self.value(lanes)
        if any(not 0 <= integer(number) < len(self._wave.lanes) for number in _listed(numbers)):
            raise FormulaError("it reads a lane that the wave lacks")
        results = [function(integer(number)) for number in _listed(numbers)]
        value: Value = results if isinstance(numbers, list) else results[0]
        return value

    def _places(self, address: ast.expr, where: ast.expr | None) -> list[tuple[int, Number]]:
        starts, allowed = _listed(self.value(address)), self.value(where) if where else 1
        each = allowed if isinstance(allowed, list) else [allowed] * len(starts)
        return list(zip(map(integer, starts), each, strict=True))

    def _held(self, type_: ast.expr, count: ast.expr | None) -> OperandType:
        return OperandType(self._type(type_), min(self._integer(count), LONGEST_LIST + 1) if count else 1)

    def _type(self, node: ast.expr) -> ScalarType:
        found = self._argument(node)
        if not isinstance(found, ScalarType):
            raise FormulaError("it has a value where a type is needed")
        return found

    def _integer(self, node: ast.expr) -> int:
        return integer(self.value(node))


PRIMITIVES: dict[str, Callable[..., Value | None]] = {
    name: method for name, method in vars(Lane).items() if callable(method) and not name.startswith("_")
}


def _listed(value: Value) -> list[Number]:
    return value if isinstance(value, list) else [value]
