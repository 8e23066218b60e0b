"""Reads a question in English into the tree that filters and --where build. A word with no place in it is refused.

`lexicon` makes words of the text, the rules in grammar/ rewrite them into conditions, and `reader` asks each kind of
question in turn whether this is one. To teach it:

    a word for a value ("shuffle")     a row of data/synonyms.tsv
    a field's noun, verb or unit       that field's declaration in query/fields/
    a small word ("whichever")         a phrase in data/english.tsv
    a new order of words               a pattern in grammar/, with a question beside it
    a new kind of question             a function in `reader.READERS`

Then add the question, with the command that it means, to tests/query/phrasings.tsv.
"""
