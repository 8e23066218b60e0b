"""What the rules of data/english_grammar.tsv build. Each function takes the words that its rule passes."""

from collections.abc import Callable
from typing import Any

from isa_db.query.english.rules import Word
from isa_db.query.fields import FIELDS
from isa_db.query.names import EXTENSIONS
from isa_db.query.tree import (
    RANGE,
    Comparison,
    Node,
    Operands,
    Operator,
    all_of,
    alternatives,
    comparisons,
    conjuncts,
    equals,
    join,
    negation,
    one_of,
)


def first(*passed: Word) -> Any:
    return passed[0].value if passed else True


def words(*passed: Word | None) -> list[Word | None]:
    return list(passed)


def opposite(word: Word) -> Node:
    return negation(word.value)


def both(*passed: Word) -> Node:
    return all_of(word.value for word in passed)


def either(*passed: Word) -> Node:
    return one_of(word.value for word in passed)


def negated(cue: Word | None, node: Node | None) -> Any:
    return negation(node) if cue and node else node


def governed(head: Word, argument: Word, cue: Word | None = None) -> Word | None:
    """A verb, noun or unit with its object. It remembers both, for a neighbour that leaves one out."""
    if not (node := negated(cue, head.value(argument))):
        return None
    if not isinstance(node, Operands) and all(FIELDS[each.field].is_of_operand for each in comparisons(node)):
        whole = argument.has("AMOUNT") and head.value(argument, of_operand=False)  # 8 bytes, if no operand is named
        return Word("", {"ASPECT": node, "QUALITY": node} | ({"MEASURE": whole} if whole else {}))
    return Word("", {"COND": node, "GOVERNED": head.value, "OBJECT": argument})


def again(verb: Word, made: Word) -> Word | None:
    """The verb, with the object of a condition that is already made."""
    return governed(verb, made.value)


def had_as_form(verb: Word, made: Word) -> Word | None:
    return again(verb, made) if field_of(made) == "encoding" else None


def as_form(term: Word) -> Node | None:
    """What cannot be DPP is a mnemonic without that form, and not any record that has another."""
    return _with_field(term.readings.get("VALUE"), "encoding", "form")


def awaited(wait: Word) -> Callable[[Word], Node | None]:
    """The verb, as it is said of an instruction that raises the counter."""
    return lambda counter: _with_field(wait.value(counter), "waits_for", "counter")


def as_input(term: Word) -> Node | None:
    return _with_field(term.readings.get("VALUE"), "type", "input_type")


def as_source(aspect: Word) -> Node:
    return all_of([Comparison("source"), aspect.value])


def as_destination(aspect: Word) -> Node:
    return all_of([Comparison("destination"), aspect.value])


def name_part(cue: Word, part: Word) -> Word | None:
    return governed(cue, Word(part.text, {}))


def between(low: Word, high: Word) -> tuple[Operator, str]:
    return Operator.EQUAL, low.value + RANGE + high.value


def bounded(sign: Word, number: Word) -> tuple[Operator, str]:
    return Operator(sign.value), number.value


def extreme(most: Word, noun: Word) -> Any:
    return noun.value(Word("", {"AMOUNT": (Operator.EQUAL, most.value)}), of_operand=False)


def measured(noun: Word, amount: Word, unit: Word | None) -> Word | None:
    return governed(unit._replace(value=unit.value.of(noun.value)) if unit else noun, amount)


def sort_key(before: Word | None, column: Word, after: Word | None) -> str:
    return "".join(word.value for word in (before or after, column) if word)


def two_verbs(cue: Word | None, one: Word, joiner: Word, cue2: Word | None, other: Word, argument: Word) -> Any:
    """A "not" before both covers each, unless they are contrasted."""
    own_cue = cue if joiner.has("BUT") or cue2 else None

    def head(word: Word) -> Node | None:
        nodes = [negated(own_cue, one.value(word)), negated(cue2, other.value(word))]
        return join(joiner.has("OR") or cue is not own_cue, nodes) if all(nodes) else None

    return head(argument) and [None if own_cue else cue, Word(f"{one.text} {other.text}", {"VERB": head})]


def sole(word: Word) -> Node | None:
    """It has this value and no other. Of a range of GPUs, it is on no others."""
    node = word.value
    if not isinstance(node, Comparison) or node.is_negated or not FIELDS[node.field].sole_field:
        return None
    values = {Operator.EQUAL: node.value, Operator.AT_LEAST: node.value + RANGE, Operator.AT_MOST: RANGE + node.value}
    value = values.get(node.operator)
    return Comparison(FIELDS[node.field].sole_field, Operator.ONLY, value) if value else None


def gpus_beyond(gpu: Word, sign: Word) -> Node | None:
    """A product keeps its name, since those after MI250 are not all with a higher number."""
    return Comparison("gpu", Operator(sign.value), gpu.readings["AS_TYPED"]) if gpu.has("AS_TYPED") else None


def gpus_between(low: Word, high: Word) -> Node | None:
    are_plain = low.has("PROCESSORS") and high.has("PROCESSORS")
    return equals("gpu", low.value.value + RANGE + high.value.value) if are_plain else None


def narrower(one: Word, other: Word) -> list[Word] | None:
    if one.value >= other.value:
        return [other]
    return [one] if one.value < other.value else None


def every_processor(gpu: Word) -> Node:
    return all_of(equals("gpu", name) for name in sorted(gpu.value))


def only_wave(wave: Word) -> Node:
    return Comparison("wave", Operator.ONLY, wave.value)


def other_wave(wave: Word) -> Node:
    return Comparison("wave", Operator.ONLY, "32" if wave.value == "64" else "64")


def operand(word: Word) -> Node:
    """Some operand is so. A class alone is what --operand finds."""
    classes = [each.value for each in alternatives(word.value) if each.field == "class"]
    return one_of(equals("operand", name) for name in classes) if classes else Operands(word.value)


def every_operand(head: Word, aspect: Word, cue: Word | None = None) -> Node:
    others = all_of([head.value, negation(negated(cue, aspect.value))])
    return all_of([Operands(head.value), Operands(others, is_negated=True)])


def only_such(quality: Word, head: Word) -> Node:
    return every_operand(head, quality._replace(value=sole(quality) or quality.value))


def either_value(one: Word, other: Word) -> Node | None:
    return either(one, other) if alternatives(either(one, other)) else None


def qualified(head: Word, cue: Word | None, aspect: Word) -> Node:
    return all_of([head.value, negated(cue, aspect.value)])


def described(cue: Word | None, aspect: Word, head: Word) -> Word:
    node = all_of([negated(cue, aspect.value), head.value])
    return Word("", {"ASPECT": node, "HEAD": node, "DESCRIBED": negated(cue, aspect.value)})


def counted(amount: Word, head: Word) -> Node:
    return Operands(head.value, *amount.value)


def bare(term: Word) -> Word:
    return Word("", {"COND": term.value} | term.readings["TRAITS"])


def opcode(encoding: Word, number: Word) -> Node | None:
    return equals("opcode", number.value) if field_of(encoding) == "encoding" else None


def field_of(word: Word | None) -> str | None:
    return next((each.field for each in comparisons(word.readings["COND"])), None) if word else None


def exclude_each_other(one: Word, other: Word) -> bool:
    tests = alternatives(either(one, other))
    if len(tests) < 2 or any(each.operator is not Operator.EQUAL for each in tests):
        return False
    are_names = tests[0].field == "name" and not any(each.value.startswith("*") for each in tests)
    return are_names or FIELDS[tests[0].field].is_single or all(map(_is_format, tests))


def never_together(one: Word, joiner: Word, other: Word) -> bool:
    """Two kinds of instruction, or two types, that no record is at once."""
    return one.has("TYPE") == other.has("TYPE") and not joiner.value(one, other)


def cannot_share(modifier: Word, one: Word, joiner: Word, other: Word, last: Word | None) -> bool:
    """In "vector compares and loads", no one meaning of the first word fits both."""
    pairs = [(modifier, one)]
    if last or other.has("PLURAL"):
        pairs.append((other, last or modifier))
    return not all(joiner.value(*pair) for pair in pairs)


def two_kinds(*passed: Word) -> Node:
    return one_of([both(*passed[:2]), both(*passed[2:])])


def nearest_alternatives(outer: Word | None, one: Word, other: Word, last: Word | None) -> Node | None:
    """Only the two beside "or" are alternatives, unless a kind comes again on its other side: global loads or SOPP."""
    before, left, right, after = map(field_of, (outer, one, other, last))
    repeats = (before == right, after == left)
    return None if all(repeats) or (left != right and any(repeats)) else either(one, other)


def with_forms(where: Node) -> Node:
    """A record has one format, so a second is a form of its mnemonic. A form alone asks for its own records."""
    parts = list(conjuncts(where))
    tests = [part for part in parts if isinstance(part, Comparison) and part.field in ("encoding", "form")]
    own = next((test for test in tests if _is_format(test) and not test.is_negated), None)
    others = [test for test in tests if test is not own]
    is_all = len(others) == 1 and all(each.field in ("encoding", "form", "name") for each in comparisons(where))
    for test in others:
        if own and _is_format(test._replace(field="encoding")):
            parts[parts.index(test)] = test._replace(field="form")
        elif is_all and test == equals("form", test.value):
            parts[parts.index(test)] = equals("encoding", test.value)
    return all_of(parts)


def is_about_mnemonics(where: Node) -> bool:
    """Generations share no records, and a mnemonic has a record for each wave size."""
    gpus = [part for part in conjuncts(where) if any(each.field == "gpu" for each in comparisons(part))]
    return len(gpus) > 1 or any(
        each.field in ("new_in", "removed_in", "about")
        or (each.field in ("gpu", "wave") and (each.is_negated or each.operator is Operator.ONLY))
        for each in comparisons(where)
    )


def _with_field(node: Node | None, old: str, new: str) -> Node | None:
    """The same values of another field, if the node only tests the old one."""
    tests = alternatives(node) if node else ()
    return one_of(test._replace(field=new) for test in tests) if tests and tests[0].field == old else None


def _is_format(test: Comparison) -> bool:
    return test.field == "encoding" and not any(name.startswith(test.value.upper()) for name in EXTENSIONS)
