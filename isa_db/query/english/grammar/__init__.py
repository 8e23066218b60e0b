"""The rules, in the order in which they apply. They hold no field's own words. patterns.py has the notation.

data/english.tsv gives the small words their symbols, and the fields give NOUN, VERB, UNIT, COLUMN and RELATION.
These come from the lexicon:

    TERM      a word that may be a value. It is KNOWN if some field has it, and a VALUE if it makes sense alone.
              It may be a FLAG (or a kind), a TYPE, a NAME, one INSTRUCTION or a REGISTER_NAME.
    GPU       a GPU, a family or a range of them
    PLURAL, ADJECTIVE, PARTICIPLE   what the word's ending suggests

These are made by rules:

    AMOUNT    a number, a bound or a range
    ASPECT    a condition on an operand, which may yet be joined with others on the same one. A HEAD names the operand
              (a source, src2), and a QUALITY describes it (64-bit, tied).
    COND      a finished condition. It is BARE if it is a lone term, LISTED if it has no verb of its own, ELIDED if it
              takes its neighbour's, and AFTER if its noun or verb came last. That is GOVERNED, and the term OBJECT.
"""

from isa_db.query.english.grammar import (
    amounts,
    gpus,
    logic,
    operands,
    senses,
    shape,
    small_words,
    terms,
    unanswerable,
    verbs,
)
from isa_db.query.english.patterns import Sentence
from isa_db.query.english.rules import Lex, Rules

# After the first stage, the command is chosen. The others are for a query.
WORDS = (small_words.RULES, senses.RULES, unanswerable.RULES, gpus.RULES)
SHAPE = (shape.RULES,)
PHRASES = (amounts.RULES, operands.RULES, verbs.RULES, terms.RULES)
LOGIC = (logic.RULES,)


def apply_stage(stage: tuple[Rules, ...], sentence: Sentence, lex: Lex) -> Sentence:
    for rules in stage:
        for rule in rules:
            sentence = rule.apply(sentence, lex)
    return sentence
