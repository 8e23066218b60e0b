"""Small invented tables that give every field of the records a value, and leave each unknown somewhere."""

import sys
import textwrap

from isa_db.sources.definitions import Clause, Feature, Mode, Processor, Register
from isa_db.sources.parts import AssemblerClass, Field, Layout, Operand, Slot
from isa_db.sources.records import (
    Alias,
    Counter,
    Format,
    Latency,
    MatchRow,
    Predicate,
    Record,
    RegisterClass,
    Symbol,
    Tables,
    TargetFlag,
)
from isa_db.sources.snapshot import write_snapshot

OLD, NEW, EVERY = (0, 1), (2, 3, 4, 5, 6, 7, 8), tuple(range(9))


def _records():
    operands = (
        Operand("vdst", "VGPR_32", "OPERAND_REGISTER", is_early_clobber=True),
        Operand("src0", "VS_32", "OPERAND_REG_IMM_FP32", tied_to=0, is_early_clobber=False),
        Operand("clamp"),
    )
    syntax = (Slot("VGPR_32", 0, " "), Slot("VSrc_b32", 1, ", "), Slot("Clamp", 2))
    fields = (Field("opcode", 25, 6), Field("vdst", 17, 8), Field("src0", 0, 8), Field("src0", 70, 1, 8, True))
    real = Record(
        "V_ADD_vi",
        number=2,
        mnemonic="v_add",
        size=4,
        num_operands=3,
        num_defs=1,
        sched_class=7,
        flags=("UnmodeledSideEffects",),
        ts_flags=1 << 63 | 2,
        operands=operands,
        implicit_uses=("EXEC",),
        implicit_defs=(),
        predicates=("isGFX8",),
        pseudo="V_ADD",
        modes=OLD,
        printed_name="v_add_e32",
        syntax=syntax,
        format="VOP2",
        opcode=1,
        layout=Layout(12, 1 << 95, 1 << 95 | 0xFE000000, fields),
        facts=(("address_words", 4), ("offset", -1)),
    )
    return [
        Record("V_ADD", 1, "v_add", flags=("Pseudo", "Commutable"), ts_flags=2, operands=operands, modes=()),
        real,
        real._replace(name="V_ADD_gfx11", number=3, modes=NEW, opcode=3, predicates=("isGFX11", "HasDot"), ts_flags=2),
        Record(
            "S_NOP",
            mnemonic="s_nop",
            flags=("MayLoad",),
            ts_flags=0,
            operands=(),
            implicit_defs=("SCC",),
            predicates=(),
            modes=EVERY,
            printed_name="s_nop",
            syntax=(),
            extension="NSA",
            layout=Layout(None, 0),
            implicit_defs_label="ImplicitList1",
        ),
        Record("LABELLED", flags=(), operands_label="OperandInfo363", implicit_uses_label="ImplicitList2"),
    ]


def amdgpu():
    gfx8, gfx11 = ("gfx8-insts", "wavefrontsize64"), ("gfx8-insts", "gfx11-insts", "dot-insts")
    rdna3 = (("code name", "Navi 31"), ("product", "RX 7900"))
    records = _records()
    return Tables(
        "amdgpu",
        "invented for the tests",
        "22.1.8",
        features=[
            Feature("gfx8-insts", "GFX8's instructions"),
            Feature("gfx11-insts", implies=("gfx8-insts",)),
            Feature("dot-insts"),
            Feature("dot2-insts", implies=("dot-insts",)),
            Feature("dot3-insts", implies=("dot2-insts",)),
            *map(Feature, ("wavefrontsize32", "wavefrontsize64", "real-true16", "xnack", "sramecc")),
        ],
        predicates=[
            Predicate("isGFX8", (Clause(("gfx8-insts",)), Clause(absent=("gfx11-insts",)))),
            Predicate("isGFX11", (Clause(("gfx11-insts",)),)),
            Predicate("HasDot", (Clause(("dot-insts", "dot2-insts"), ("gfx8-insts",)), Clause(("gfx8-insts",))), False),
            Predicate("isWave32", (Clause(("wavefrontsize32",)),)),
            Predicate("Always", ()),
            Predicate("Never", (Clause(),)),
            Predicate("Mystery"),
        ],
        processors=[
            Processor("gfx802", gfx8, "GFX8", "GCN3", (("code name", "tonga"), ("generation", "VI")), 0x29, "Quarter"),
            Processor("gfx803", gfx8, "GFX8", "GCN3", (("generation", "VI"),), 0x2A, "Quarter"),
            Processor("gfx1100", gfx11, "GFX11", "RDNA3", rdna3, 0x41, "GFX11Speed"),
            Processor("gfx1101", (*gfx11, "wavefrontsize32"), "GFX11", "RDNA3"),
            Processor("gfx11-generic", gfx11, "GFX11", "RDNA3", is_generic=True),
            Processor("gfx0"),
        ],
        modes=[
            Mode("gfx802", 64),
            Mode("gfx803", 64),
            Mode("gfx1100", 64, False, 1, False),
            Mode("gfx1100", 64, True, 1, False),
            Mode("gfx1100", 32, False, 2, False),
            Mode("gfx1100", 32, True, 2),
            Mode("gfx1101", 32, False),
            Mode("gfx11-generic", 32, False),
            Mode("gfx11-generic", 64, False, is_default=False),
        ],
        registers=[
            Register("VGPR0", "v0", 256, 32),
            Register("EXEC", "exec", 126, 64, ("EXEC_LO", "EXEC_HI")),
            Register("EXEC_LO", "exec_lo", 126, 32),
        ],
        register_classes=[
            RegisterClass("VGPR_32", 32, ("VGPR0", "VGPR1")),
            RegisterClass("Empty", registers=()),
            RegisterClass("ByMode", variants=((0, "VGPR_32"), (1, "Unlisted")), is_llvm_name=False),
        ],
        assembler_classes=[
            AssemblerClass("VSrc_b32", "source", None, "VS_32", "i32", "literal", "int", False, "Any 32-bit source"),
            AssemblerClass("Clamp", "flag", "clamp", is_optional=True, is_llvm_name=False),
        ],
        target_flags=[TargetFlag("VALU", 1), TargetFlag("Last", 63, False)],
        records=records,
        match_rows=[
            MatchRow("v_add", "V_ADD_gfx11", records[1].syntax, ("isGFX11", "HasDot"), 0),
            MatchRow("v_add", "V_ADD_vi", records[1].syntax, ("isGFX8",), 1),
            MatchRow("s_nop", "S_NOP", (), ()),
            MatchRow("v_bare", "V_BARE", (Slot(None),)),
        ],
        aliases=[Alias("v_plus", "v_add", OLD, True), Alias("s_idle", "s_nop")],
        formats=[Format("VOP2", 0x80000000, 0, 4, 0x7E000000, EVERY)],
        symbols=[Symbol("hwreg", "HW_REG_MODE", 1, EVERY), Symbol("hwreg", "HW_REG_OLD", 1, OLD, False)],
        counters=[Counter("waitcnt", "vmcnt", 0xC00F, NEW)],
        latencies=[Latency("Quarter", 7, 4), Latency("GFX11Speed", 7, 5)],
    )


def nvptx():
    return Tables(
        "nvptx",
        "invented for the tests",
        features=[Feature("ptx80")],
        processors=[Processor("sm_90", ("ptx80",))],
        records=[Record("ADDi32rr", 1, "add.s32")],
    )


def excerpts():
    """A sample with neither processors nor formulas."""
    row = MatchRow("v_add", "V_ADD_vi", (Slot("VSrcB32"),), ("isGFX8", "IsGFX11", "HasGoneSince"))
    return Tables("amdgpu", "an invented excerpt", is_complete=False, match_rows=[row])


def write_snapshots(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for source, tables in ("llvm-22", amdgpu()), ("llvm-22", nvptx()), ("excerpts", excerpts()):
        write_snapshot(tables, folder / f"{source}.{tables.target}.json.xz")
    return sorted(folder.iterdir())


def python_with(snapshots, code):
    """A command that runs `code` in a new process whose bundled snapshots are those in the given folder."""
    setup = (
        "import os, sys, pathlib; from isa_db.store import bundled, shipped; "
        "shipped.SNAPSHOTS = pathlib.Path(sys.argv[1])"
    )
    return [sys.executable, "-c", f"{setup}\n{textwrap.dedent(code)}", str(snapshots)]
