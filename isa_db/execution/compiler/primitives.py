"""The primitives that reach beyond one lane's arithmetic. docs/formulas.md describes each."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

from isa_db.errors import IsadbError
from isa_db.execution.arrays import integers
from isa_db.execution.arrays.graph import Array, Deferred, Node, call
from isa_db.execution.arrays.integers import DOUBLE, WORD, Whole
from isa_db.execution.compiler import accesses, hardware, lanes, matrices
from isa_db.execution.compiler.operands import LANE, Operands, Setting
from isa_db.execution.compiler.registers import RegisterNodes
from isa_db.execution.compiler.tracer import Tracer
from isa_db.execution.compiler.values import Packed, Value, each, listed, select, whole_number
from isa_db.execution.faults import unsupported
from isa_db.execution.memory import Request, Use
from isa_db.execution.waves import Waves
from isa_db.isa.machine import Machine
from isa_db.semantics.binding.operation import MODE, Operation
from isa_db.semantics.notation.types import FormulaError, ScalarType, integer


class WaveTracer(Tracer):
    """A primitive is a method that takes its arguments unevaluated."""

    def __init__(self, machine: Machine, operation: Operation, nodes: RegisterNodes, setting: Setting) -> None:
        self._names = Operands(operation, nodes, setting)
        super().__init__(self._names, setting.float_mode, operation.conventions)
        self._machine = machine
        self._operation = operation
        self._nodes = nodes
        self._is_in_atomic = False

    def _trace_all(self) -> None:
        names = self._names
        if control := self._operation.dpp:
            steering: dict[str, Any] = {**control.settings, LANE: names[LANE], "source": -1, "writes": 0}
            self._operands = steering
            self.trace(control.program.statements)
            self._operands, self._locals = names, {}
            names.first_source_lane = whole_number(steering["source"])
            names.active = self._mask(self.arithmetic.truth(steering["writes"]))
        self.trace(self._operation.program.statements)
        names.commit()

    def wanted(self) -> Deferred:
        return super().wanted() if self._is_in_atomic else self._mask(1)

    def _evaluate(self, node: ast.expr) -> Value:
        if type(node) is ast.Call and (primitive := _PRIMITIVES.get(getattr(node.func, "id", ""))):
            result = primitive(self, *node.args, **{str(keyword.arg): keyword.value for keyword in node.keywords})
            return 0 if result is None else result
        return super()._evaluate(node)

    def has(self, operand: ast.Name) -> Value:
        return self._operation.sources[operand.id].is_present

    def require(self, condition: ast.expr) -> None:
        if (is_broken := integers.is_clear(self.truth(condition))) != 0:
            message = f"the formula of {self._operation.mnemonic} holds only if {ast.unparse(condition)}"
            self._stop_where(is_broken, message)

    def active(self, lane: ast.expr) -> Value:
        bits = self._nodes.lane_bits([*self._nodes.named("exec_lo"), *self._nodes.named("exec_hi")])
        return each(lambda number: lanes.from_lane(bits, whole_number(number)), self.value(lane))

    def from_lane(self, name: ast.Name, lane: ast.expr) -> Value:
        if name.id in self._operation.sources:
            lent = self._names.before(name.id)
        elif self._names.active is None:
            lent = self.value(name)
        else:  # An inactive lane has worked out no step.
            is_active = integers.of_truth(call(_filled, self._names.active))
            lent = each(lambda number: select(is_active, number, 0), self.value(name))
        return each(lambda number: lanes.from_lane(lent, whole_number(number)), self.value(lane))

    def to_lane(self, value: ast.expr, lane: ast.expr) -> Value:
        return lanes.to_lane(self._nodes.waves, self.value(value), self._integer(lane), self._names.active)

    def matmul(self, a: ast.expr, b: ast.expr, c: ast.expr, **options: ast.expr) -> Value:
        positions = self._integer(options["index"]) if "index" in options else 0
        types = [self._type(options[name]).name if name in options else None for name in ("a_type", "b_type")]
        operands = [listed(self.value(matrix)) for matrix in (a, b, c)]
        return matrices.multiply(
            self._nodes.waves, self._operation.layouts, operands, types, positions, self.arithmetic
        )

    def load(
        self,
        space: ast.Name,
        address: ast.expr,
        type_: ast.expr,
        count: ast.expr | None = None,
        where: ast.expr | None = None,
    ) -> Value:
        element, length, numbers = self._type(type_), integer(self.value(count)) if count else 1, list[Value]()
        request = self._request(Use.LOAD, space, element.width * length)
        places = self._places(address, where)
        if masks := self._masks_of_neighbours(places, request):
            whole = request._replace(size=request.size * len(places))
            effect, loaded = accesses.load_each_word(self._nodes.waves, whole, places[0][0], masks)
            self._nodes.effects.append(effect)
            return Packed(loaded, element, length * len(places))
        for start, is_allowed in places:
            words: list[Whole] = []
            if is_allowed != 0:
                effect, words = accesses.load(self._nodes.waves, request, start, self._mask(is_allowed))
                self._nodes.effects.append(effect)
            numbers += Packed(words, element, length)
        return numbers if len(numbers) > 1 else numbers[0]

    def store(
        self, space: ast.Name, address: ast.expr, type_: ast.expr, value: ast.expr, where: ast.expr | None = None
    ) -> None:
        if where and self.value(where) == 0:
            return
        element, places, numbers = self._type(type_), self._places(address, where), listed(self.value(value))
        length = len(numbers) // len(places)
        request = self._request(Use.STORE, space, element.width * length)
        if masks := self._masks_of_neighbours(places, request):
            whole, words = request._replace(size=request.size * len(places)), self._regrouped(numbers, element, WORD)
            self._nodes.effects.append(accesses.store_each_word(self._nodes.waves, whole, places[0][0], masks, words))
            return
        for index, (start, is_allowed) in enumerate(places):
            words = self._regrouped(numbers[index * length : (index + 1) * length], element, WORD)
            self._nodes.effects.append(accesses.store(self._nodes.waves, request, start, self._mask(is_allowed), words))

    def atomic(
        self,
        space: ast.Name,
        address: ast.expr,
        type_: ast.expr,
        update: ast.Lambda,
        count: ast.expr | None = None,
        where: ast.expr | None = None,
    ) -> Value:
        element, length = self._type(type_), integer(self.value(count)) if count else 1
        request = self._request(Use.ATOMIC, space, element.width * length)
        ((start, is_allowed),) = self._places(address, where)
        name = update.args.args[0].arg

        def unpacked(words: list[Whole]) -> Value:
            numbers = Packed(words, element, length)
            return numbers if length > 1 else numbers[0]

        def new_bits(old: Whole) -> Whole:
            self._locals[name], self._is_in_atomic = unpacked(integers.regroup([(old, DOUBLE)], WORD, 2)), True
            (bits,) = self._regrouped(listed(self.value(update.body)), element, DOUBLE)
            self._is_in_atomic = False
            return bits

        words: list[Whole] = []
        if is_allowed != 0:
            effect, words = accesses.update(self._nodes.waves, request, start, self._mask(is_allowed), new_bits)
            self._nodes.effects.append(effect)
        self._locals[name] = unpacked(words)
        return self._locals[name]

    def register_at(self, operand: ast.Name, distance: ast.expr) -> Value:
        return self._names.read_at(operand.id, self._integer(distance))

    def set_register_at(self, operand: ast.Name, distance: ast.expr, value: ast.expr) -> None:
        self._names.write_at(operand.id, self._integer(distance), self.value(value))

    def hardware_register(self, number: ast.expr) -> Value:
        name = hardware.name_of(self._machine, integer(self.value(number)))
        return self._names[MODE] if name == MODE else hardware.read(self._machine, self._nodes, name)

    def set_hardware_register(self, number: ast.expr, bits: ast.expr) -> None:
        name = hardware.name_of(self._machine, integer(self.value(number)))
        if name == MODE:
            self._names[MODE] = self._integer(bits)
        else:
            hardware.write(self._nodes, name, self._integer(bits))

    def clock(self) -> Value:
        return hardware.clock(self._nodes)

    def end(self) -> None:
        self._effect(Waves.end)

    def trap(self, number: ast.expr) -> None:
        self._stop_where(1, f"the kernel enters the trap handler with {self.value(number)}, as an abort does")

    def barrier_signal(self, barrier: ast.expr) -> Value:
        return integers.of_truth(self._effect(Waves.signal, integers.whole(self._integer(barrier))))

    def barrier_wait(self, barrier: ast.expr) -> None:
        self._effect(Waves.wait, integers.whole(self._integer(barrier)))

    def _effect(self, function: Callable[..., object], *arguments: Deferred) -> Node:
        if self.guard != 1:
            raise IsadbError(f"the formula of {self._operation.mnemonic} steers the wave under a condition")
        self._nodes.effects.append(Node(function, (self._nodes.waves, *arguments)))
        return self._nodes.effects[-1]

    def _stop_where(self, condition: Whole, message: str) -> None:
        self._nodes.effects.append(Node(_stop_if_any, (self._mask(condition), message)))

    def _mask(self, condition: Whole) -> Deferred:
        """The active lanes where it holds, in the arm that is being traced."""
        condition = integers.bit_and(self.guard, condition)
        return (
            self._names.active if condition == 1 else call(accesses.both, self._names.active, integers.truth(condition))
        )

    def _masks_of_neighbours(self, places: list[tuple[Whole, Whole]], request: Request) -> list[Deferred]:
        """Empty unless the places are several words in a row."""
        addresses = [address for address, _ in places]
        is_row = len(places) > 1 and request.size == WORD // 8 and accesses.are_neighbours(addresses, request.size)
        return [self._mask(is_allowed) for _, is_allowed in places] if is_row else []

    def _request(self, use: Use, space: ast.Name, width: int) -> Request:
        if width not in (8, 16) and width % WORD:
            raise FormulaError(f"an access cannot have {width} bits")
        return Request(use, space.id, width // 8, self._operation.is_scalar)

    def _regrouped(self, numbers: list[Value], element: ScalarType, width: int) -> list[Whole]:
        parts = [(self.arithmetic.to_bits(number, element), element.width) for number in numbers]
        return integers.regroup(parts, width, -(-len(parts) * element.width // width))

    def _places(self, address: ast.expr, where: ast.expr | None) -> list[tuple[Whole, Whole]]:
        starts, allowed = listed(self.value(address)), each(self.arithmetic.truth, self.value(where) if where else 1)
        conditions = allowed if isinstance(allowed, list) else [allowed] * len(starts)
        return list(zip(map(whole_number, starts), conditions, strict=True))

    def _type(self, node: ast.expr) -> ScalarType:
        found = self._argument(node)
        if not isinstance(found, ScalarType):
            raise FormulaError("it has a value where a type is needed")
        return found

    def _integer(self, node: ast.expr) -> Whole:
        return whole_number(self.value(node))


_PRIMITIVES: dict[str, Callable[..., Value]] = {
    name: method
    for name, method in vars(WaveTracer).items()
    if callable(method) and name[0] != "_" and name != "wanted"
}


def trace_operation(machine: Machine, operation: Operation, nodes: RegisterNodes, setting: Setting) -> None:
    """Adds what it does to the nodes."""
    WaveTracer(machine, operation, nodes, setting)._trace_all()


def _filled(active: Array | None) -> Array:
    return np.asarray(True) if active is None else active


def _stop_if_any(mask: Array | None, message: str) -> None:
    if mask is None or mask.any():
        raise unsupported(message)
