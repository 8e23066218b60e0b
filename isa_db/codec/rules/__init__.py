"""The rules that an instruction's operands must keep together. Each is keyed on facts in the database."""

from isa_db.codec.rules import dual, images, matrices, restrictions, sources
from isa_db.codec.rules.rule import Restriction

SELECTING_RULES: tuple[Restriction, ...] = (
    restrictions.dpp8_mark,
    images.data_size,
    images.address_size,
    matrices.matrix_sizes,
)
"""These also tell the decoder which of several records with the same fixed bits is meant."""

OTHER_RULES: tuple[Restriction, ...] = (
    sources.lds_direct,
    sources.constant_bus,
    sources.dpp_second_source,
    sources.relative_move_source,
    sources.accumulator_write_source,
    sources.packed_scalar_halves,
    restrictions.null_register,
    restrictions.even_data,
    restrictions.needed_feature,
    restrictions.no_tfe_on_store,
    restrictions.whole_destination,
    dual.distinct_destinations,
    dual.register_banks,
    matrices.scale_formats,
    matrices.accumulator_overlap,
    matrices.no_inline_accumulator,
    images.channel_choice,
    images.multisampled_dimension,
)
