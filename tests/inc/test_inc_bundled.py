"""The bundled source `excerpts`."""

import pytest
from support import SHARED

from isa_db.sources.inc import import_files
from isa_db.sources.snapshot import read_snapshot
from isa_db.store.shipped import SNAPSHOTS


@pytest.fixture(scope="module")
def bundled():
    return [read_snapshot(SNAPSHOTS / f"excerpts.{target}.json.xz") for target in ("amdgpu", "nvptx")]


def test_counts(bundled):
    amdgpu, nvptx = bundled
    assert len(amdgpu.match_rows) == 89
    assert sum("isGFX10Plus" in row.predicates for row in amdgpu.match_rows) == 31
    assert sum(record.predicates == ("Has16BitInsts", "HasSDWA") for record in amdgpu.records) == 239
    assert [sum(record.flags is not None for record in tables.records) for tables in bundled] == [12, 20]
    assert not amdgpu.is_complete
    assert not nvptx.is_complete


def test_a_record_with_every_column(bundled):
    (record,) = (record for record in bundled[0].records if record.name == "V_DIV_FMAS_F64")
    assert (record.number, record.num_operands, record.num_defs, record.size, record.sched_class) == (3549, 9, 1, 8, 15)
    assert record.flags == ("Pseudo", "Commutable", "HasPostISelHook", "ExtraSrcRegAllocReq")
    assert record.ts_flags == 0x10A00000000402
    assert (record.implicit_uses_label, record.implicit_uses, record.implicit_defs) == ("ImplicitList13", None, ())
    assert (record.operands_label, record.operands, record.predicates) == ("OperandInfo363", None, None)


@pytest.mark.skipif(not (SHARED / "excerpts").exists(), reason="needs the original excerpts")
def test_the_snapshots_are_what_the_importer_reads(bundled):
    imported = import_files([SHARED / "excerpts"])
    assert imported.tables == bundled
    assert not any(file.problems for file in imported.files)
