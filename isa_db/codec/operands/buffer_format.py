"""The format of the data in a typed buffer."""

from isa_db.codec.operands.piece import Piece, Site, one_of
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError

_DEFAULT_FORMAT = 1
_NUMBER_FORMAT_LSB = 4
_DATA_PREFIX, _NUMBER_PREFIX, _UNIFIED_PREFIX = "BUF_DATA_FORMAT_", "BUF_NUM_FORMAT_", "BUF_FMT_"


class BufferFormat(Piece, kind="buffer_format"):
    """One number from GFX10 on; before that, a data format and a number format."""

    is_exact = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.default = self.bits.put(_DEFAULT_FORMAT)
        self.is_unified = self.gpu.has("gfx10-insts")

    def place(self, term: Term, scope: SymbolScope) -> int | None:
        members = term.members or (term,)
        if term.key == "format" and term.argument:
            reader = term.read_argument(scope)
            value = self._read_names(reader) if reader.take("[") else reader.integer_in(0, self.bits.held, "format")
            reader.finish()
            return self.bits.put(value)
        if members[0].key not in ("dfmt", "nfmt"):
            return None
        if self.is_unified:
            raise EncodeError(f"{self.gpu.name} has one format number in place of dfmt and nfmt; write format:[...]")
        values = {
            each.key: each.read_argument(scope).integer_in(0, 15 if each.key == "dfmt" else 7, each.key)
            for each in members
        }
        if len(values) < len(members):
            raise EncodeError("dfmt or nfmt is given twice")
        return self.bits.put(values.get("dfmt", _DEFAULT_FORMAT) | (values.get("nfmt", 0) << _NUMBER_FORMAT_LSB))

    def _read_names(self, reader: Reader) -> int:
        if reader.peek_name().startswith(_UNIFIED_PREFIX):
            value = reader.symbol("buffer_format", "format")
            reader.expect("]")
            return value
        start = reader.skip_blanks()
        parts: dict[str, Reader] = {}
        while not parts or reader.take(","):
            position, name = reader.skip_blanks(), reader.name()
            prefix = _NUMBER_PREFIX if name.startswith(_NUMBER_PREFIX) else _DATA_PREFIX
            if not name.startswith(prefix) or prefix in parts:
                reader.fail("expected one BUF_FMT_ name, or a BUF_DATA_FORMAT_ and a BUF_NUM_FORMAT_ name", position)
            parts[prefix] = Reader(reader.text, reader.scope, position)
        reader.expect("]")
        data, number = parts.get(_DATA_PREFIX), parts.get(_NUMBER_PREFIX)
        if not self.is_unified:
            low = data.symbol("data_format", "data format") if data else _DEFAULT_FORMAT
            return low | ((number.symbol("number_format", "number format") if number else 0) << _NUMBER_FORMAT_LSB)
        data_name = data.name().removeprefix(_DATA_PREFIX) if data else "8"
        number_name = number.name().removeprefix(_NUMBER_PREFIX) if number else "UNORM"
        name = f"{_UNIFIED_PREFIX}{data_name}_{number_name}".replace("INVALID_UNORM", "INVALID")
        if name not in (formats := self.gpu.names["buffer_format"].values):
            reader.fail(f"{self.gpu.name} has no format {name}", start)
        return formats[name]

    def show(self, word: int) -> str:
        value, names = self.bits.get(word), self.gpu.names
        if value == _DEFAULT_FORMAT:
            return ""
        data, number = value & 15, value >> _NUMBER_FORMAT_LSB
        if self.is_unified:
            parts = [names["buffer_format"].name(value)]
        else:
            parts = [names["data_format"].name(data)] if data != _DEFAULT_FORMAT else []
            parts += [names["number_format"].name(number)] if number else []
        return f"format:[{','.join(filter(None, parts))}]" if all(parts) else f"format:{value}"

    def settings(self, word: int) -> dict[str, Setting]:
        value, names = self.bits.get(word), self.gpu.names
        if self.is_unified:
            return {"format": Setting(value, value == _DEFAULT_FORMAT, names["buffer_format"].name(value))}
        data, number = value & 15, value >> _NUMBER_FORMAT_LSB
        return {
            "dfmt": Setting(data, data == _DEFAULT_FORMAT, names["data_format"].name(data)),
            "nfmt": zero_by_default(number, names["number_format"].name(number)),
        }

    def admits(self) -> str:
        names = "BUF_FMT_*" if self.is_unified else "BUF_DATA_FORMAT_*,BUF_NUM_FORMAT_*"
        return one_of([f"format:[{names}]", f"format:0..{self.bits.held}"])

    def arrange(self, terms: list[Term], index: int) -> list[Term] | None:
        """Moves a format that follows soffset to `index`, where the match row has it; None if it is misplaced."""
        if index < len(terms) and terms[index].key == "format":
            return terms if self.is_unified and "[" not in terms[index].text else None
        if index + 1 < len(terms) and terms[index + 1].key == "format":
            return [*terms[:index], terms[index + 1], terms[index], *terms[index + 2 :]]
        return terms
