"""The base encodings of GenMCCodeEmitter.inc: each record's bits before any operand is put in."""

from collections import Counter

from isa_db.sources.inc.document import Document, pattern
from isa_db.sources.inc.facts import Facts

_TABLE = pattern(r"uint64_t InstBits\w*+\[\] = \{")
_ROW = pattern(r"((?:UINT64_C\(\d{1,20}\),?[\x20\t]*+)++)(?://[\x20\t]*+([A-Za-z_]\w*+)(?!…|\.\.\.))?")
_WORD = pattern(r"\((\d++)\)")
_NEXT_ROW = pattern(r"[\x20\t]*+UINT64_C")
_WORD_BITS = 64
MAX_WORDS = 64


def read(document: Document, facts: Facts) -> None:
    document.expect_rows(_TABLE)
    spans = [body for _, body in document.tables(_TABLE)] if document.is_whole else [(0, len(document.text))]
    rows = []
    for span in spans:
        for row in _ROW.finditer(document.text, *span):
            if not row[2]:  # a pseudo's row has no name
                document.take(row.span())
            elif not document.may_end_in_line_number(row, _NEXT_ROW):
                rows.append((row, [int(word) for word in _WORD.findall(row[1])]))
    lengths = Counter(len(words) for _, words in rows)
    usual_length = max(lengths, key=lengths.__getitem__, default=0)

    bases: dict[str, set[int]] = {}
    for row, words in rows:
        if len(words) > MAX_WORDS or max(words) >> _WORD_BITS:
            document.refuse(row.span(), "the encoding is too wide")
        elif len(words) != usual_length and not document.is_whole:
            document.refuse(row.span(), "it has more or fewer words than the other encodings")
        else:
            bases.setdefault(row[2], set()).add(sum(word << (_WORD_BITS * index) for index, word in enumerate(words)))
    for row, _ in rows:
        if len(bases.get(row[2], ())) == 1:
            document.keep(facts.base_encodings, row[2], min(bases[row[2]]), row.span())
            document.take(row.span())
        elif row[2] in bases:
            document.refuse(row.span(), "the record has several encodings, as for several hardware modes")
    document.take((0, 0), "base encoding", sum(len(values) == 1 for values in bases.values()))
