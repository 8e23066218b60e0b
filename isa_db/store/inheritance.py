"""What a real record takes from its pseudo, as SQL over the record `r`, its `pseudo` and its operand `o`.

LLVM keeps most of an instruction's meaning on the pseudo. The views, queries and `isa/` all read it through these.
"""

PAIRED_FORMATS = ("VOPD", "VOPD3")  # their pseudo is that of their first half, which is another instruction

WITH_PSEUDO = "LEFT JOIN record pseudo ON pseudo.id = r.pseudo_id"
FLAG_SET = "coalesce(pseudo.flag_set_id, r.flag_set_id)"


def is_inherited_flag(name: str) -> str:
    """Whether a member of FLAG_SET describes the record, as all do but Pseudo."""
    return f"(r.pseudo_id IS NULL OR {name} != 'Pseudo')"


# A pair of VOP2 instructions is no VOP2 instruction.
_FORMAT_FLAGS = "(SELECT sum(DISTINCT 1 << bit) FROM target_flag JOIN format USING (name, table_set_id))"
TARGET_FLAGS = (
    "(r.ts_flags | coalesce(pseudo.ts_flags, 0)"
    f" & CASE WHEN r.format IN {PAIRED_FORMATS} THEN ~coalesce({_FORMAT_FLAGS}, 0) ELSE -1 END)"
)


def _register_list(column: str) -> str:
    is_empty = f"r.{column} NOT IN (SELECT register_list_id FROM register_list_member)"
    return f"CASE WHEN r.pseudo_id AND {is_empty} THEN coalesce(pseudo.{column}, r.{column}) ELSE r.{column} END"


IMPLICIT_USES = _register_list("implicit_uses_id")
IMPLICIT_DEFS = _register_list("implicit_defs_id")

# The access rule `y` changes what the record does to an implicit register, when it is written with no modifier.
CORRECTS_RECORD = (
    "y.mnemonic = r.mnemonic AND y.modifier IS NULL AND (y.extension IS NULL OR y.extension = r.extension)"
)


def _of_pseudo_operand(column: str) -> str:
    return (
        f"(SELECT twin.{column} FROM operand twin WHERE twin.operand_list_id = pseudo.operand_list_id"
        " AND twin.position = o.position AND twin.name IS o.name)"
    )


TIED_TO = f"coalesce(o.tied_to, {_of_pseudo_operand('tied_to')})"
IS_EARLY_CLOBBER = f"coalesce(nullif({_of_pseudo_operand('is_early_clobber')}, 0), o.is_early_clobber)"
