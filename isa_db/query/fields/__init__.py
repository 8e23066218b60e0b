"""The registry. A new field is one declaration in one of these files."""

from collections.abc import Iterable

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.catalog import Catalog
from isa_db.query.fields import (
    behaviour,
    builtins,
    encodings,
    gpus,
    kinds,
    naming,
    operands,
    relations,
    requirements,
    search,
    subjects,
)
from isa_db.query.fields.field import Field
from isa_db.query.names import is_part_of_mnemonics

# Where an English word could be a value of several fields, the earlier one takes it.
FIELDS: dict[str, Field] = {
    field.name: field
    for module in (
        gpus,
        naming,
        encodings,
        behaviour,
        subjects,
        operands,
        requirements,
        kinds,
        relations,
        builtins,
        search,
    )
    for field in module.FIELDS
}


def nearest_value(catalog: Catalog, text: str, other_words: Iterable[str]) -> str | None:
    """The known word that a text is nearest to or, for a part of some mnemonics, a pattern."""
    from difflib import get_close_matches

    lower = text.lower()
    if is_part_of_mnemonics(catalog, text):
        return f"*{lower}*"
    known = {name for names in {field.names for field in FIELDS.values()} if names for name in names(catalog)}
    # A product with another number may be of another generation.
    known -= {name for name in gpus.all_names(catalog) if not name.startswith("gfx") and _digits(name) != _digits(text)}
    known |= {word for word in other_words if len(word) > 4 and word[:2] == lower[:2]}
    # Short words resemble one another by chance, so they must begin alike.
    near = {
        name.lower(): name for name in sorted(known, reverse=True) if len(lower) > 6 or name[:2].lower() == lower[:2]
    }
    return next((near[each] for each in get_close_matches(lower, near.keys() - {lower}, n=1, cutoff=0.75)), None)


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def field_named(name: str) -> Field:
    if name not in FIELDS:
        offer = did_you_mean(name, FIELDS) or "; `isadb list fields` names them"
        raise IsadbError(f"unknown field {name!r}{offer}")
    return FIELDS[name]
