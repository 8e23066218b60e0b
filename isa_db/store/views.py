"""The views: the stable SQL surface over the base tables.

A view is a plain join, or several joined by UNION ALL, so that SQLite can push a WHERE down to the indexes.
"""

from typing import NamedTuple

from isa_db.store.database import PAIRED_FORMATS


class Column(NamedTuple):
    name: str
    expression: str
    doc: str = ""


class View(NamedTuple):
    name: str
    doc: str
    columns: tuple[Column, ...]
    branches: tuple[str, ...]  # each a FROM clause, in which `t` is the table set

    def definition(self) -> str:
        """With the descriptions as comments, for those who read the file in another tool."""
        last = self.columns[-1]
        lines = [
            f"  {column.expression} AS {column.name}{'' if column is last else ','}{column.doc and '  -- '}{column.doc}"
            for column in self.columns
        ]
        selects = ["\n".join(["SELECT", *lines, f"FROM {' '.join(branch.split())}"]) for branch in self.branches]
        return f"CREATE VIEW {self.name} AS  -- {self.doc}\n" + "\nUNION ALL\n".join(selects)


def _view(name: str, doc: str, branches: str | list[str], *columns: Column | str) -> View:
    """A column given as `alias.name` keeps that name."""
    keys = Column("source", "t.source", "llvm-22, excerpts, or an imported name."), Column("target", "t.target")
    named = [Column(column.partition(".")[2], column) if isinstance(column, str) else column for column in columns]
    return View(name, doc, (*keys, *named), (branches,) if isinstance(branches, str) else tuple(branches))


def _rows(table: str, alias: str) -> str:
    return f"{table} {alias} JOIN table_set t ON t.id = {alias}.table_set_id"


def _joined(item: str, rows: str, known: str, separator: str = ", ") -> str:
    """The items as one text, in the order of `rows`: '' for an empty list, and NULL unless `known`."""
    items = f"SELECT group_concat(item, '{separator}') FROM (SELECT {item} AS item FROM {' '.join(rows.split())})"
    return f"CASE WHEN {known} THEN coalesce(({items}), '') END"


def _members(owner: str, member: str, owner_id: str, known: str | None = None, condition: str = "1") -> str:
    rows = f"""{owner}_member i JOIN {member} n ON n.id = i.{member}_id
        WHERE i.{owner}_id = {owner_id} AND {condition} ORDER BY i.position"""
    return _joined("n.name", rows, known or f"{owner_id} IS NOT NULL")


def _lookup(column: str, table: str, row_id: str) -> str:
    return f"(SELECT z.{column} FROM {table} z WHERE z.id = {row_id})"


def _implicit(list_id: str) -> str:
    return _members("register_list", "register", list_id, _lookup("is_known", "register_list", list_id))


def _accesses(access: str) -> list[str]:
    column = f"implicit_{access}s_id"
    members = f"""JOIN register_list_member i ON i.register_list_id = {{}}.{column}
        JOIN register n ON n.id = i.register_id JOIN (SELECT '{access}' AS access) a"""
    return [
        f"{_RECORDS} {members.format('r')}",
        f"""{_RECORDS} JOIN record p ON p.id = r.pseudo_id {members.format("p")}
        WHERE r.{column} NOT IN (SELECT register_list_id FROM register_list_member)""",
    ]


def _once_per_gpu(mode_set_id: str) -> str:
    """Joins `g`, each processor that has a mode in the set, through its first such mode."""
    return f"""JOIN mode_set_member s ON s.mode_set_id = {mode_set_id} JOIN mode m ON m.id = s.mode_id
        JOIN processor g ON g.id = m.processor_id
        WHERE NOT EXISTS (SELECT 1 FROM mode e CROSS JOIN mode_set_member es
            WHERE e.processor_id = g.id AND e.id < m.id AND es.mode_set_id = s.mode_set_id AND es.mode_id = e.id)"""


_RECORDS = _rows("record", "r")
_INSTRUCTION = Column("instruction", "r.name", "LLVM's record name, as in `instructions.name`."), "r.mnemonic"
_GPU = Column("gpu", "g.name", "A processor, in lower case: gfx1030."), "g.generation", "g.architecture"
_MODE = (
    Column("wave", "m.wave", "32 or 64."),
    Column("true16", "m.true16", "Whether real-true16 is on. NULL where the GPU has no such choice."),
    Column("is_default", "m.is_default", "1 for the mode that LLVM takes when no feature is given."),
)
_IS_LLVM_NAME = "0 where the name is isadb's own, because LLVM's is not known."
_FLAGS_OF = "JOIN flag_set_member i ON i.flag_set_id = {}.flag_set_id JOIN flag f ON f.id = i.flag_id"
_IS_FORMAT_OF_HALF = f"r.format IN {PAIRED_FORMATS} AND f.name IN (SELECT name FROM format)"
_IS_PSEUDO = """CASE WHEN r.flag_set_id IS NOT NULL THEN EXISTS (SELECT 1 FROM flag_set_member i
    JOIN flag f ON f.id = i.flag_id WHERE i.flag_set_id = r.flag_set_id AND f.name = 'Pseudo') END"""
_EFFECTIVE_FLAGS = _members(
    "flag_set",
    "flag",
    _lookup("flag_set_id", "record", "coalesce(r.pseudo_id, r.id)"),
    condition="(r.pseudo_id IS NULL OR n.name != 'Pseudo')",
)
# Where a keyword is only one of several spellings (glc, mul, quad_perm), the role says more.
_PLACEHOLDER = (
    "CASE WHEN c.kind IN ('cache_policy', 'output_scale', 'dpp_control') THEN coalesce(o.name, c.keyword) "
    "WHEN c.kind = 'attribute' THEN 'attr' WHEN c.kind = 'channel' THEN '.chan' "
    "ELSE coalesce(c.keyword, o.name, c.name, '') END"
)
_SYNTAX = "r.printed_name || " + _joined(
    "printf(CASE WHEN c.is_optional IS NOT 1 THEN '%s%s' WHEN s.prefix GLOB ',*' THEN '[%s%s]' ELSE '%.0s [%s]' END, "
    f"s.prefix, {_PLACEHOLDER})",
    """slot s LEFT JOIN assembler_class c ON c.id = s.assembler_class_id
    LEFT JOIN operand o ON o.operand_list_id = r.operand_list_id AND o.position = s.operand
    WHERE s.slot_list_id = r.syntax_id ORDER BY s.position""",
    "r.syntax_id IS NOT NULL",
    separator="",
)
_TERM = _joined(
    "iif(l.is_present, '', 'not ') || f.name",
    """predicate_literal l JOIN feature f ON f.id = l.feature_id
    WHERE l.predicate_id = p.id AND l.term = terms.term ORDER BY l.position""",
    "1",
    separator=" or ",
)
_TERMS = "(SELECT term, count(*) AS size FROM predicate_literal WHERE predicate_id = p.id GROUP BY term) terms"
_CONJUNCTION = _joined(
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
_MATCH_ROWS = f"{_rows('match_row', 'm')} JOIN record r ON r.id = m.record_id"
_MATCH_ROW = Column("match_row", "m.id", "Identifies the row; the assembler tries rows in this order."), "m.mnemonic"

VIEWS = [
    _view(
        "sources",
        "A row for each target of each source.",
        "table_set t",
        "t.origin",
        "t.llvm_version",
        Column("is_complete", "t.is_complete", "0 where the records are a sample of the target's."),
        Column("instructions", "(SELECT count(*) FROM record WHERE table_set_id = t.id)", "How many records it has."),
    ),
    _view(
        "instructions",
        "A row for each of LLVM's records, real or pseudo. A list is '' when empty and NULL when unknown.",
        _RECORDS,
        Column("name", "r.name", "LLVM's record name: V_ADD_F32_e32_gfx10."),
        Column("mnemonic", "r.mnemonic", "Without a suffix such as _e32."),
        Column("number", "r.number", "LLVM's enum value."),
        Column("is_pseudo", " ".join(_IS_PSEUDO.split()), "1 if it has LLVM's flag Pseudo."),
        Column("pseudo", _lookup("name", "record", "r.pseudo_id"), "The record whose flags give this one's meaning."),
        Column("format", "r.format", "VOP2, MUBUF."),
        Column("extension", "r.extension", "SDWA, DPP16, DPP8 or NSA."),
        Column("opcode", "r.opcode", "The hardware's opcode."),
        Column("size", "r.size", "Bytes, as LLVM's table says."),
        "r.num_operands",
        Column("num_defs", "r.num_defs", "How many of the first operands are results."),
        Column("sched_class", "r.sched_class", "LLVM's scheduling class."),
        Column("flags", _EFFECTIVE_FLAGS, "As in `instruction_flags`."),
        Column(
            "ts_flags", "iif(r.ts_flags IS NULL, NULL, printf('0x%x', r.ts_flags))", "The target flags, as 0x text."
        ),
        Column("implicit_uses", _implicit("r.implicit_uses_id"), "Registers that it reads without naming them."),
        Column("implicit_defs", _implicit("r.implicit_defs_id"), "Registers that it writes without naming them."),
        Column("predicates", _members("predicate_set", "predicate", "r.predicate_set_id"), "All of these must hold."),
        Column("syntax", _SYNTAX, "The printed name and the operands' roles, optional ones in brackets."),
    ),
    _view(
        "instruction_operands",
        "A row for each operand of LLVM's MCInst, results first.",
        f"{_RECORDS} JOIN operand o ON o.operand_list_id = r.operand_list_id "
        "LEFT JOIN register_class c ON c.id = o.register_class_id",
        *_INSTRUCTION,
        Column("position", "o.position", "From 0."),
        Column("role", "o.name", "vdst, src0."),
        Column("register_class", "c.name", "A name with | stands for a class of `class_variants` on each GPU."),
        Column("type", "o.type", "OPERAND_REG_IMM_FP32."),
        Column("is_def", "o.position < r.num_defs", "1 for a result."),
        Column("tied_to", "o.tied_to", "The position of the operand that must be the same register."),
        Column("is_early_clobber", "o.is_early_clobber", "1 if it is written before the inputs are read."),
    ),
    _view(
        "instruction_flags",
        "The MCID flags that give an instruction's meaning: its pseudo's, less Pseudo itself, or else its own.",
        [
            f"{_RECORDS} {_FLAGS_OF.format('r')} WHERE +r.pseudo_id IS NULL",
            f"{_RECORDS} JOIN record p ON p.id = r.pseudo_id {_FLAGS_OF.format('p')} WHERE f.name != 'Pseudo'",
        ],
        *_INSTRUCTION,
        Column("flag", "f.name", "MayLoad, Commutable."),
    ),
    _view(
        "instruction_own_flags",
        "The MCID flags that LLVM gives each record, verbatim. Real records mostly lack the meaningful ones.",
        f"{_RECORDS} {_FLAGS_OF.format('r')}",
        *_INSTRUCTION,
        Column("flag", "f.name"),
    ),
    _view(
        "instruction_target_flags",
        "The named bits that are set in a record's TSFlags or its pseudo's, since real records lack some, as TRANS.",
        f"{_RECORDS} LEFT JOIN record p ON p.id = r.pseudo_id JOIN target_flag f ON f.table_set_id = r.table_set_id "
        f"AND (r.ts_flags | iif({_IS_FORMAT_OF_HALF}, 0, coalesce(p.ts_flags, 0))) >> f.bit & 1",
        *_INSTRUCTION,
        Column("flag", "f.name", "SALU, VOP3."),
        "f.bit",
        Column("is_own", "r.ts_flags >> f.bit & 1", "0 where only its pseudo has the flag."),
    ),
    _view(
        "instruction_registers",
        "The registers that an instruction reads or writes without naming them: its own, or else its pseudo's.",
        [branch for access in ("use", "def") for branch in _accesses(access)],
        *_INSTRUCTION,
        Column("access", "a.access", "use or def."),
        Column("register", "n.name", "LLVM's name: EXEC, VCC_LO."),
    ),
    _view(
        "instruction_predicates",
        "The predicates that an instruction requires. Pseudos and records that only the decoder uses have no rows.",
        f"{_RECORDS} JOIN predicate_set_member i ON i.predicate_set_id = r.predicate_set_id "
        "JOIN predicate p ON p.id = i.predicate_id",
        *_INSTRUCTION,
        Column("predicate", "p.name"),
        _FORMULA,
    ),
    _view(
        "instruction_gpus",
        "A row for each GPU that has an instruction, in any of its modes. A source without modes has no rows.",
        f"{_RECORDS} {_once_per_gpu('r.mode_set_id')}",
        *_INSTRUCTION,
        *_GPU,
    ),
    _view(
        "instruction_modes",
        "A row for each mode of a GPU in which an instruction exists.",
        f"{_RECORDS} JOIN mode_set_member s ON s.mode_set_id = r.mode_set_id JOIN mode m ON m.id = s.mode_id "
        "JOIN processor g ON g.id = m.processor_id",
        *_INSTRUCTION,
        *_GPU,
        *_MODE,
    ),
    _view(
        "match_rows",
        "The assembler's match table.",
        _MATCH_ROWS,
        *_MATCH_ROW,
        _INSTRUCTION[0],
        Column(
            "classes",
            _joined(
                "coalesce(c.name, '?')",
                """slot s LEFT JOIN assembler_class c ON c.id = s.assembler_class_id
                WHERE s.slot_list_id = m.slot_list_id ORDER BY s.position""",
                "1",
            ),
            "Its assembler classes, in the order of the line.",
        ),
        Column("predicates", _members("predicate_set", "predicate", "m.predicate_set_id"), "All of these must hold."),
        Column("variant", "m.variant", "Which of the assembler's tables holds it."),
    ),
    _view(
        "match_classes",
        "A row for each place in a match row, with the assembler class that it admits.",
        f"{_MATCH_ROWS} JOIN slot s ON s.slot_list_id = m.slot_list_id "
        "JOIN assembler_class c ON c.id = s.assembler_class_id",
        *_MATCH_ROW,
        _INSTRUCTION[0],
        Column("position", "s.position", "Its place in the line, from 0."),
        Column("assembler_class", "c.name", "VSrc_b32."),
        Column("operand", "s.operand", "The position, in `instruction_operands`, of the operand that it fills."),
    ),
    _view(
        "encodings",
        "The fixed bits of each real instruction, read as one little-endian number.",
        f"{_RECORDS} JOIN layout l ON l.id = r.layout_id",
        *_INSTRUCTION,
        "r.format",
        "r.extension",
        "r.opcode",
        Column("size", "l.size", "Bytes, without a literal."),
        Column(
            "base", "l.base", "0x text: the bits when every field is zero. If no fields are known, it has the opcode."
        ),
        Column("mask", "l.mask", "0x text: the bits that identify the instruction, the opcode's too."),
    ),
    _view(
        "encoding_fields",
        "Where each operand's bits lie in an instruction. An operand may have several runs.",
        f"{_RECORDS} JOIN field f ON f.layout_id = r.layout_id",
        *_INSTRUCTION,
        Column("field", "f.name", "An operand's role, or opcode."),
        Column("lsb", "f.lsb", "Its lowest bit in the instruction."),
        "f.width",
        Column("value_lsb", "f.value_lsb", "Its lowest bit in the operand's value."),
        "f.is_inverted",
    ),
    _view(
        "latencies",
        "The cycles that LLVM's scheduling model gives an instruction on each GPU that has it. Not measurements.",
        f"{_RECORDS} JOIN latency l ON l.table_set_id = r.table_set_id AND l.sched_class = r.sched_class "
        f"{_once_per_gpu('r.mode_set_id')} AND l.sched_model = g.sched_model",
        *_INSTRUCTION,
        *_GPU,
        "l.cycles",
    ),
    _view(
        "aliases",
        "Other spellings of mnemonics.",
        _rows("alias", "a"),
        Column("alias", "a.name"),
        "a.mnemonic",
        Column("is_retired", "a.is_retired", "1 if LLVM has dropped this spelling."),
        Column(
            "gpus",
            _joined(
                "g.name",
                """processor g WHERE g.id IN (SELECT processor_id FROM mode_set_member JOIN mode ON id = mode_id
                WHERE mode_set_id = a.mode_set_id) ORDER BY g.id""",
                "a.mode_set_id IS NOT NULL",
            ),
            "Where it is accepted.",
        ),
    ),
    _view(
        "symbols",
        "Names for numbers in operands, with a row for each GPU that knows the name.",
        f"{_rows('symbol', 'y')} {_once_per_gpu('y.mode_set_id')}",
        Column("kind", "y.kind", "hwreg, message, dim."),
        "y.name",
        "y.value",
        Column("is_printed", "y.is_printed", "0 for a second spelling that only the assembler knows."),
        *_GPU,
    ),
    _view(
        "counters",
        "Named parts of immediates, such as vmcnt in s_waitcnt, with a row for each GPU.",
        f"{_rows('counter', 'y')} {_once_per_gpu('y.mode_set_id')}",
        Column("kind", "y.kind", "waitcnt, depctr."),
        "y.name",
        Column("mask", "y.mask", "Its bits in the immediate, lowest first."),
        *_GPU,
    ),
    _view(
        "gpus",
        "A row for each processor.",
        _rows("processor", "g"),
        *_GPU,
        Column("is_generic", "g.is_generic", "1 if it stands for several chips, as gfx11-generic does."),
        Column("elf_machine", "g.elf_machine", "The low byte of a code object's e_flags."),
    ),
    _view(
        "gpu_names",
        "The other names of each processor.",
        f"{_rows('processor', 'g')} JOIN processor_name n ON n.processor_id = g.id",
        _GPU[0],
        Column("kind", "n.kind", "code name, product, generation or architecture."),
        "n.name",
    ),
    _view(
        "gpu_features",
        "The features that each processor has by default, implied ones too.",
        f"{_rows('processor', 'g')} JOIN processor_feature i ON i.processor_id = g.id "
        "JOIN feature f ON f.id = i.feature_id",
        *_GPU,
        Column("feature", "f.name"),
    ),
    _view(
        "features",
        "The subtarget features, as -mattr spells them.",
        _rows("feature", "f"),
        Column("feature", "f.name"),
        "f.description",
        Column(
            "implies",
            _joined(
                "n.name",
                """feature_implication i JOIN feature n ON n.id = i.implied_id
                WHERE i.feature_id = f.id ORDER BY i.position""",
                "f.is_listed",
            ),
            "The features that it turns on directly.",
        ),
    ),
    _view(
        "predicates",
        "The named conditions that instructions require.",
        _rows("predicate", "p"),
        Column("predicate", "p.name"),
        _FORMULA,
        Column("is_llvm_name", "p.is_llvm_name", _IS_LLVM_NAME),
    ),
    _view(
        "registers",
        "Registers and tuples of registers.",
        _rows("register", "n"),
        Column("register", "n.name", "LLVM's name: VGPR0_VGPR1."),
        Column("text", "n.text", "How assembly spells it: v[0:1]."),
        Column("encoding", "n.encoding", "LLVM's hardware encoding."),
        Column("bits", "n.bits", "Its width."),
    ),
    _view(
        "class_registers",
        "The members of each register class.",
        f"{_rows('register_class', 'c')} JOIN register_class_member i ON i.register_class_id = c.id "
        "JOIN register n ON n.id = i.register_id",
        Column("register_class", "c.name"),
        Column("register", "n.name"),
        "n.text",
    ),
    _view(
        "class_variants",
        "The register class that a class with | in its name stands for, in each mode of each GPU.",
        f"{_rows('register_class', 'c')} JOIN register_class_variant i ON i.register_class_id = c.id "
        "JOIN register_class v ON v.id = i.variant_id "
        "JOIN mode m ON m.table_set_id = c.table_set_id AND m.hw_mode = i.hw_mode "
        "JOIN processor g ON g.id = m.processor_id",
        Column("register_class", "c.name", "VReg_64|VReg_64_Align2."),
        Column("variant", "v.name", "VReg_64_Align2."),
        *_GPU,
        *_MODE,
    ),
    _view(
        "assembler_classes",
        "What the assembler admits at a place of a line.",
        _rows("assembler_class", "c"),
        Column("assembler_class", "c.name", "Without MCK_: VSrc_b32."),
        Column("kind", "c.kind", "The operand syntax that reads and prints it: source, token, flag, waitcnt."),
        Column("keyword", "c.keyword", "The text of a token or the name of a modifier."),
        Column("register_class", _lookup("name", "register_class", "c.register_class_id"), "The registers it admits."),
        Column("value_type", "c.value_type", "i32, f16, v2bf16."),
        Column("constants", "c.constants", "inline, or literal (which includes inline), where it takes numbers."),
        Column("modifiers", "c.modifiers", "float (neg, abs) or int (sext)."),
        "c.is_optional",
        "c.description",
        Column("is_llvm_name", "c.is_llvm_name", _IS_LLVM_NAME),
    ),
]
