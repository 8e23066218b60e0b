import json
import lzma

import pytest
import sample_tables

from isa_db.errors import IsadbError
from isa_db.sources.snapshot import read_snapshot, snapshot_content, write_snapshot


@pytest.fixture
def file(tmp_path):
    write_snapshot(sample_tables.amdgpu(), tmp_path / "a.json.xz")
    return tmp_path / "a.json.xz"


@pytest.mark.parametrize("make", [sample_tables.amdgpu, sample_tables.nvptx, sample_tables.excerpts])
def test_round_trip_keeps_values_and_types(file, make):
    write_snapshot(make(), file)
    assert repr(read_snapshot(file)) == repr(make())


def test_equal_tables_give_equal_content(file, tmp_path):
    write_snapshot(read_snapshot(file), tmp_path / "b.json.xz")
    assert snapshot_content(tmp_path / "b.json.xz") == snapshot_content(file)


def test_shared_tuples_are_stored_and_read_once(file):
    assert snapshot_content(file).count(b"OPERAND_REG_IMM_FP32") == 1
    records = read_snapshot(file).records
    assert records[0].operands is records[2].operands


def test_a_field_that_the_file_predates_gets_its_default(file):
    content = json.loads(snapshot_content(file))
    del content["tables"]["records"]["facts"], content["tables"]["counters"]
    file.write_bytes(lzma.compress(json.dumps(content).encode()))
    tables = read_snapshot(file)
    assert tables.records == [record._replace(facts=()) for record in sample_tables.amdgpu().records]
    assert tables.counters == []


def test_a_damaged_file_is_refused(file):
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(IsadbError, match="damaged"):
        read_snapshot(file)
