"""The `undefined` rule: an operand names a symbol that nothing defines, which an assembler leaves to the linker."""

from collections.abc import Iterator

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.module import Module
from isa_db.errors import did_you_mean
from isa_db.objects.model import UNDEFINED, RelocationType

# Those of a bare name. One with a specifier, such as `@rel32@lo`, asks for a linker on purpose.
_BARE = RelocationType.ABS32, RelocationType.REL32, RelocationType.ABS64, RelocationType.REL64


def check_undefined(module: Module) -> Iterator[Finding]:
    """Once for each symbol."""
    defined = [symbol.name for symbol in module.code.value.symbols if symbol.section != UNDEFINED]
    seen = set()
    for stretch in module.code.functions:
        for offset, kind, symbol, _ in stretch.relocations:
            if kind in _BARE and symbol and symbol.section == UNDEFINED and symbol.name not in seen:
                name = symbol.name
                seen.add(name)
                message = f"{name} is not defined, so its value is left to a linker{did_you_mean(name, defined)}"
                fix = f"define it with .set or --defsym, or write {name}@abs32@lo if another object has it"
                place, gpu = module.place_at(stretch.section, offset), module.code.codec(stretch).gpu
                yield Finding(RuleName.UNDEFINED, Severity.WARNING, message, fix, stretch.name, gpu, place)
