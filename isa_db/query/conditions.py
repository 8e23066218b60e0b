"""A tree as SQL."""

from isa_db.errors import IsadbError
from isa_db.isa.condition import Condition, any_of, either, group
from isa_db.query.fields import field_named
from isa_db.query.fields.operands import operands_condition
from isa_db.query.scope import MNEMONIC_OF_HALF, Scope
from isa_db.query.tree import Comparison, Junction, Node, Operands, Operator, join, negation


def expanded(scope: Scope, node: Node) -> Node:
    """With fields such as new_in spelt out, and a lone test of an operand put inside operand(...)."""
    if isinstance(node, Junction):
        return join(node.is_or, (expanded(scope, part) for part in node.parts))
    if isinstance(node, Operands):
        return node
    field, positive = field_named(node.field), node._replace(is_negated=False)
    meaning = Operands(positive) if field.is_of_operand else field.expansion and field.expansion(scope, positive)
    if not meaning:
        return node
    return negation(meaning) if node.is_negated else meaning


def condition_of(scope: Scope, node: Node) -> Condition:
    """A record of which the source does not say passes neither a test nor its negation."""
    if isinstance(node, Junction):
        parts = [condition_of(scope, part) for part in node.parts]
        return either(parts) if node.is_or else _both(parts)
    if isinstance(node, Operands):
        if node.operator in (Operator.CONTAINS, Operator.ONLY):
            raise IsadbError(f"cannot test {node}; a count is compared with a number")
        condition, is_of_half = operands_condition(scope, node, _of_operand(scope, node.condition)), False
    else:
        field = field_named(node.field)
        condition, is_of_half = field.condition(scope, node), field.is_of_half
    if node.is_negated:
        condition = condition.negated()
    if scope.mnemonic == MNEMONIC_OF_HALF and not is_of_half:  # LLVM describes a pair by its first half
        condition = condition._replace(holds=f"NOT h.is_second AND {condition.holds}")
    return condition


def _both(parts: list[Condition]) -> Condition:
    holds = "\nAND ".join(part.holds for part in parts) or "1"
    if not any(part.unknown for part in parts):
        return Condition(holds)
    possible = "\nAND ".join(any_of(filter(None, [part.holds, part.unknown])) for part in parts)
    return Condition(holds, possible, either(parts).lacks)


def _of_operand(scope: Scope, node: Node) -> str:
    if isinstance(node, Junction):
        clauses = [_of_operand(scope, part) for part in node.parts]
        return any_of(clauses) if node.is_or else "\nAND ".join(clauses) or "1"
    if not isinstance(node, Comparison) or not field_named(node.field).is_of_operand:
        raise IsadbError(f"{node} is about the instruction, so it goes outside operand(...)")
    holds = field_named(node.field).condition(scope, node).holds
    return f"{group(holds)} IS NOT TRUE" if node.is_negated else holds
