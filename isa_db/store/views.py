"""The views of LLVM's tables: the stable SQL surface over the base tables."""

from isa_db.store import inheritance, models
from isa_db.store.view import GPU, INSTRUCTION, MODE, Column, described, each_mode, joined, once_per_gpu, rows_of, view


def _members(owner: str, member: str, owner_id: str, known: str | None = None, condition: str = "1") -> str:
    rows = f"""{owner}_member i JOIN {member} n ON n.id = i.{member}_id
        WHERE i.{owner}_id = {owner_id} AND {condition} ORDER BY i.position"""
    return joined("n.name", rows, known or f"{owner_id} IS NOT NULL")


def _lookup(column: str, table: str, row_id: str) -> str:
    return f"(SELECT z.{column} FROM {table} z WHERE z.id = {row_id})"


def _implicit(list_id: str) -> str:
    return _members("register_list", "register", list_id, _lookup("is_known", "register_list", list_id))


def _accesses(access: str, register_list: str) -> str:
    return f"""{_BEHAVIOURS} JOIN register_list_member i ON i.register_list_id = {register_list}
        JOIN register n ON n.id = i.register_id JOIN (SELECT '{access}' AS access) a"""


_RECORDS = rows_of("record", "r")
_BEHAVIOURS = f"{_RECORDS} {inheritance.WITH_PSEUDO}"
_FLAGS_OF = "JOIN flag_set_member i ON i.flag_set_id = {} JOIN flag f ON f.id = i.flag_id"
_IS_PSEUDO = """CASE WHEN r.flag_set_id IS NOT NULL THEN EXISTS (SELECT 1 FROM flag_set_member i
    JOIN flag f ON f.id = i.flag_id WHERE i.flag_set_id = r.flag_set_id AND f.name = 'Pseudo') END"""
_EFFECTIVE_FLAGS = _members("flag_set", "flag", inheritance.FLAG_SET, condition=inheritance.is_inherited_flag("n.name"))
# Where a keyword is only one of several spellings (glc, mul, quad_perm), the role says more.
_PLACEHOLDER = (
    "CASE WHEN c.kind IN ('cache_policy', 'output_scale', 'dpp_control') THEN coalesce(o.name, c.keyword) "
    "WHEN c.kind = 'attribute' THEN 'attr' WHEN c.kind = 'channel' THEN '.chan' "
    "ELSE coalesce(c.keyword, o.name, c.name, '') END"
)
_SYNTAX = "r.printed_name || " + joined(
    "printf(CASE WHEN c.is_optional IS NOT 1 THEN '%s%s' WHEN s.prefix GLOB ',*' THEN '[%s%s]' ELSE '%.0s [%s]' END, "
    f"s.prefix, {_PLACEHOLDER})",
    """slot s LEFT JOIN assembler_class c ON c.id = s.assembler_class_id
    LEFT JOIN operand o ON o.operand_list_id = r.operand_list_id AND o.position = s.operand
    WHERE s.slot_list_id = r.syntax_id ORDER BY s.position""",
    "r.syntax_id IS NOT NULL",
    separator="",
)
_TERM = joined(
    "iif(l.is_present, '', 'not ') || f.name",
    """predicate_literal l JOIN feature f ON f.id = l.feature_id
    WHERE l.predicate_id = p.id AND l.term = terms.term ORDER BY l.position""",
    "1",
    separator=" or ",
)
_TERMS = "(SELECT term, count(*) AS size FROM predicate_literal WHERE predicate_id = p.id GROUP BY term) terms"
_CONJUNCTION = joined(
    f"printf(iif(size > 1 AND p.num_terms > 1, '(%s)', '%s'), {_TERM})",
    f"{_TERMS} ORDER BY term",
    "p.num_terms",
    separator=" and ",
)
_FORMULA = Column(
    "formula",
    f"CASE WHEN p.num_terms = 0 THEN 'true' WHEN p.num_terms > (SELECT count(*) FROM {_TERMS}) THEN 'false' "
    f"ELSE {_CONJUNCTION} END",
    "Over features: gfx10-insts and not gfx11-insts.",
)
_MATCH_ROWS = f"{rows_of('match_row', 'm')} JOIN record r ON r.id = m.record_id"
_MATCH_ROW = Column("match_row", "m.id", "Identifies the row; the assembler tries rows in this order."), "m.mnemonic"

VIEWS = [
    view(
        "sources",
        "A row for each target of each source.",
        "table_set t",
        "t.origin",
        *described("t", models.TableSet, "llvm_version is_complete"),
        Column("instructions", "(SELECT count(*) FROM record WHERE table_set_id = t.id)", "How many records it has."),
    ),
    view(
        "instructions",
        "A row for each of LLVM's records, real or pseudo. A list is '' when empty and NULL when unknown.",
        _BEHAVIOURS,
        Column("name", "r.name", "LLVM's record name: V_ADD_F32_e32_gfx10."),
        *described("r", models.Record, "mnemonic number"),
        Column("is_pseudo", " ".join(_IS_PSEUDO.split()), "1 if it has LLVM's flag Pseudo."),
        Column("pseudo", "pseudo.name", "The record whose flags give this one's meaning."),
        *described("r", models.Record, "format extension opcode"),
        Column("size", "r.size", "Bytes, as LLVM's table says. It omits NSA address words; `encodings.size` has them."),
        *described("r", models.Record, "num_operands num_defs"),
        Column("sched_class", "r.sched_class", "LLVM's scheduling class."),
        Column("flags", _EFFECTIVE_FLAGS, "As in `instruction_flags`."),
        Column(
            "ts_flags", "iif(r.ts_flags IS NULL, NULL, printf('0x%x', r.ts_flags))", "The target flags, as 0x text."
        ),
        Column("implicit_uses", _implicit("r.implicit_uses_id"), "Registers that it reads without naming them."),
        Column("implicit_defs", _implicit("r.implicit_defs_id"), "Registers that it writes without naming them."),
        Column("predicates", _members("predicate_set", "predicate", "r.predicate_set_id"), "All of these must hold."),
        Column("syntax", _SYNTAX, "The printed name and the operands' roles, optional ones in brackets."),
        Column("second_mnemonic", "r.second_mnemonic", "The second half of a VOPD pair; `mnemonic` is the first."),
    ),
    view(
        "instruction_operands",
        "A row for each operand of LLVM's MCInst, results first. Ties and early clobbers include its pseudo's.",
        f"{_BEHAVIOURS} JOIN operand o ON o.operand_list_id = r.operand_list_id "
        "LEFT JOIN register_class c ON c.id = o.register_class_id",
        *INSTRUCTION,
        Column("position", "o.position", "From 0."),
        Column("role", "o.name", "vdst, src0."),
        Column("register_class", "c.name", "A name with | stands for a class of `class_variants` on each GPU."),
        *described("o", models.Operand, "type"),
        Column("is_def", "o.position < r.num_defs", "1 for a result."),
        Column("tied_to", inheritance.TIED_TO, "The position of the operand that must be the same register."),
        Column("is_early_clobber", inheritance.IS_EARLY_CLOBBER, "1 if it is written before the inputs are read."),
    ),
    view(
        "instruction_flags",
        "The MCID flags that give an instruction's meaning: its pseudo's, less Pseudo itself, or else its own.",
        f"{_BEHAVIOURS} {_FLAGS_OF.format(inheritance.FLAG_SET)} WHERE {inheritance.is_inherited_flag('f.name')}",
        *INSTRUCTION,
        Column("flag", "f.name", "MayLoad, Commutable."),
    ),
    view(
        "instruction_own_flags",
        "The MCID flags that LLVM gives each record, verbatim. Real records mostly lack the meaningful ones.",
        f"{_RECORDS} {_FLAGS_OF.format('r.flag_set_id')}",
        *INSTRUCTION,
        Column("flag", "f.name"),
    ),
    view(
        "instruction_target_flags",
        "The named bits that are set in a record's TSFlags or its pseudo's, since real records lack some, as TRANS.",
        f"{_BEHAVIOURS} JOIN target_flag f ON f.table_set_id = r.table_set_id "
        f"AND {inheritance.TARGET_FLAGS} >> f.bit & 1",
        *INSTRUCTION,
        Column("flag", "f.name", "SALU, VOP3."),
        "f.bit",
        Column("is_own", "r.ts_flags >> f.bit & 1", "0 where only its pseudo has the flag."),
    ),
    view(
        "instruction_registers",
        "The registers that an instruction reads or writes without naming them: its own, or else its pseudo's.",
        [_accesses("use", inheritance.IMPLICIT_USES), _accesses("def", inheritance.IMPLICIT_DEFS)],
        *INSTRUCTION,
        Column("access", "a.access", "use or def."),
        Column("register", "n.name", "LLVM's name: EXEC, VCC_LO."),
    ),
    view(
        "instruction_predicates",
        "The predicates that an instruction requires. Pseudos and records that only the decoder uses have no rows.",
        f"{_RECORDS} JOIN predicate_set_member i ON i.predicate_set_id = r.predicate_set_id "
        "JOIN predicate p ON p.id = i.predicate_id",
        *INSTRUCTION,
        Column("predicate", "p.name"),
        _FORMULA,
    ),
    view(
        "instruction_gpus",
        "A row for each GPU that has an instruction, in any of its modes. A source without modes has no rows, "
        "nor has a real record that no processor's features fit, that another always shadows, or that pads a branch.",
        f"{_RECORDS} {once_per_gpu('r.mode_set_id')}",
        *INSTRUCTION,
        *GPU,
    ),
    view(
        "instruction_modes",
        "A row for each mode of a GPU in which an instruction exists.",
        f"{_RECORDS} {each_mode('r.mode_set_id')}",
        *INSTRUCTION,
        *GPU,
        *MODE,
    ),
    view(
        "match_rows",
        "The assembler's match table.",
        _MATCH_ROWS,
        *_MATCH_ROW,
        INSTRUCTION[0],
        Column(
            "classes",
            joined(
                "coalesce(c.name, '?')",
                """slot s LEFT JOIN assembler_class c ON c.id = s.assembler_class_id
                WHERE s.slot_list_id = m.slot_list_id ORDER BY s.position""",
                "1",
            ),
            "Its assembler classes, in the order of the line.",
        ),
        Column("predicates", _members("predicate_set", "predicate", "m.predicate_set_id"), "All of these must hold."),
        *described("m", models.MatchRow, "variant"),
    ),
    view(
        "match_classes",
        "A row for each place in a match row, with the assembler class that it admits.",
        f"{_MATCH_ROWS} JOIN slot s ON s.slot_list_id = m.slot_list_id "
        "JOIN assembler_class c ON c.id = s.assembler_class_id",
        *_MATCH_ROW,
        INSTRUCTION[0],
        Column("position", "s.position", "Its place in the line, from 0."),
        Column("assembler_class", "c.name", "VSrc_b32."),
        Column("operand", "s.operand", "The position, in `instruction_operands`, of the operand that it fills."),
    ),
    view(
        "encodings",
        "The fixed bits of each real instruction, read as one little-endian number.",
        f"{_RECORDS} JOIN layout l ON l.id = r.layout_id",
        *INSTRUCTION,
        "r.format",
        "r.extension",
        "r.opcode",
        Column("size", "l.size", "Bytes, with any NSA address words and without a literal."),
        *described("l", models.Layout, "base mask"),
        Column(
            "match",
            '(SELECT "match" FROM record_bits WHERE record_id = r.id)',
            "The value of the bits in `mask`, the opcode's too, in hexadecimal. NULL where `mask` is.",
        ),
    ),
    view(
        "encoding_fields",
        "Where each operand's bits lie in an instruction. An operand may have several runs.",
        f"{_RECORDS} JOIN field f ON f.layout_id = r.layout_id",
        *INSTRUCTION,
        Column("field", "f.name", "An operand's role, or opcode."),
        *described("f", models.Field, "lsb width value_lsb is_inverted"),
    ),
    view(
        "latencies",
        "The cycles that LLVM's scheduling model gives an instruction on each GPU that has it. Not measurements. "
        "An MFMA's are cycles too, where LLVM counts passes of 4.",
        f"{_RECORDS} JOIN latency l ON l.table_set_id = r.table_set_id AND l.sched_class = r.sched_class "
        f"{once_per_gpu('r.mode_set_id')} AND l.sched_model = g.sched_model",
        *INSTRUCTION,
        *GPU,
        "l.cycles",
    ),
    view(
        "aliases",
        "Other spellings of mnemonics.",
        rows_of("alias", "a"),
        Column("alias", "a.name"),
        *described("a", models.Alias, "mnemonic is_retired"),
        Column(
            "gpus",
            joined(
                "g.name",
                """processor g WHERE g.id IN (SELECT processor_id FROM mode_set_member JOIN mode ON id = mode_id
                WHERE mode_set_id = a.mode_set_id) ORDER BY g.id""",
                "a.mode_set_id IS NOT NULL",
            ),
            "Where it is accepted.",
        ),
    ),
    view(
        "symbols",
        "Names for numbers in operands, with a row for each GPU that knows the name.",
        f"{rows_of('symbol', 'y')} {once_per_gpu('y.mode_set_id')}",
        *described("y", models.Symbol, "kind name value is_printed"),
        *GPU,
    ),
    view(
        "counters",
        "Named parts of immediates, such as vmcnt in s_waitcnt, with a row for each GPU.",
        f"{rows_of('counter', 'y')} {once_per_gpu('y.mode_set_id')}",
        *described("y", models.Counter, "kind name mask"),
        *GPU,
    ),
    view(
        "gpus",
        "A row for each processor.",
        rows_of("processor", "g"),
        *GPU,
        *described("g", models.Processor, "is_generic elf_machine"),
    ),
    view(
        "gpu_names",
        "The other names of each processor.",
        f"{rows_of('processor', 'g')} JOIN processor_name n ON n.processor_id = g.id",
        GPU[0],
        *described("n", models.ProcessorName, "kind name"),
    ),
    view(
        "gpu_features",
        "The features that each processor has by default, implied ones too.",
        f"{rows_of('processor', 'g')} JOIN processor_feature i ON i.processor_id = g.id "
        "JOIN feature f ON f.id = i.feature_id",
        *GPU,
        Column("feature", "f.name"),
    ),
    view(
        "features",
        "The subtarget features, as -mattr spells them.",
        rows_of("feature", "f"),
        Column("feature", "f.name"),
        "f.description",
        Column(
            "implies",
            joined(
                "n.name",
                """feature_implication i JOIN feature n ON n.id = i.implied_id
                WHERE i.feature_id = f.id ORDER BY i.position""",
                "f.is_listed",
            ),
            "The features that it turns on directly.",
        ),
    ),
    view(
        "predicates",
        "The named conditions that instructions require.",
        rows_of("predicate", "p"),
        Column("predicate", "p.name"),
        _FORMULA,
        *described("p", models.Predicate, "is_llvm_name"),
    ),
    view(
        "registers",
        "Registers and tuples of registers.",
        rows_of("register", "n"),
        Column("register", "n.name", "LLVM's name: VGPR0_VGPR1."),
        *described("n", models.Register, "text encoding bits"),
    ),
    view(
        "class_registers",
        "The members of each register class.",
        f"{rows_of('register_class', 'c')} JOIN register_class_member i ON i.register_class_id = c.id "
        "JOIN register n ON n.id = i.register_id",
        Column("register_class", "c.name"),
        Column("register", "n.name"),
        "n.text",
    ),
    view(
        "class_variants",
        "The register class that a class with | in its name stands for, in each mode of each GPU.",
        f"{rows_of('register_class', 'c')} JOIN register_class_variant i ON i.register_class_id = c.id "
        "JOIN register_class v ON v.id = i.variant_id "
        "JOIN mode m ON m.table_set_id = c.table_set_id AND m.hw_mode = i.hw_mode "
        "JOIN processor g ON g.id = m.processor_id",
        Column("register_class", "c.name", "VReg_64|VReg_64_Align2."),
        Column("variant", "v.name", "VReg_64_Align2."),
        *GPU,
        *MODE,
    ),
    view(
        "assembler_classes",
        "What the assembler admits at a place of a line.",
        rows_of("assembler_class", "c"),
        Column("assembler_class", "c.name", "Without MCK_: VSrc_b32."),
        *described("c", models.AssemblerClass, "kind keyword"),
        Column("register_class", _lookup("name", "register_class", "c.register_class_id"), "The registers it admits."),
        *described("c", models.AssemblerClass, "value_type constants modifiers is_optional description is_llvm_name"),
    ),
]
