"""Occupancy from numbers, and the limits of LDS."""

import json

import pytest

from isa_db import IsadbError


@pytest.mark.parametrize(
    ("gpu", "counts", "waves", "limit"),
    [
        ("gfx942", {"lds": 13100, "threads": 256}, 4, "lds"),
        ("gfx942", {"lds": 12800, "threads": 256}, 5, "lds"),
        ("gfx950", {"lds": 32768, "threads": 256}, 4, "lds"),
        ("gfx950", {"lds": 32000, "threads": 256}, 5, "lds"),
        ("gfx1100", {"lds": 26000, "threads": 256}, 8, "lds"),
        ("gfx1100", {"vgprs": 96}, 16, "wave slots"),
        ("gfx1100", {"vgprs": 97}, 12, "vgprs"),
        ("gfx1100", {"vgprs": 96, "wave": 64}, 8, "vgprs"),
        ("gfx90a", {"vgprs": 125, "agprs": 129}, 1, "vgprs"),
        ("gfx908", {"vgprs": 125, "agprs": 128}, 2, "vgprs"),
        ("gfx900", {"sgprs": 102}, 7, "sgprs"),
        ("gfx1250", {"threads": 64}, 16, "wave slots"),  # 32 workgroups of two waves, each with its barrier
    ],
)
def test_occupancy(database, gpu, counts, waves, limit):
    assert database.occupancy(gpu, **counts) == (waves, (limit,))


@pytest.mark.parametrize(
    ("gpu", "counts", "message"),
    [
        ("gfx1100", {"vgprs": 257}, "at most 256 vector registers"),
        ("gfx1100", {"agprs": 4}, "no AGPRs"),
        ("gfx942", {"lds": 65537}, "at most 65,536 bytes"),
        ("gfx942", {"vgprs": 256, "threads": 1024}, "puts 4 waves on a SIMD"),
        ("gfx942", {"threads": 0}, "threads from 1"),
    ],
)
def test_a_kernel_that_cannot_launch_has_no_occupancy(database, gpu, counts, message):
    with pytest.raises(IsadbError, match=message):
        database.occupancy(gpu, **counts)


def test_the_command(isadb):
    result = isadb("occupancy", "--gpu", "MI300X", "--lds", "13100", "--threads", "256", "--format", "json")
    assert json.loads(result.stdout) == {"occupancy": 4, "limited_by": ["lds"]}
    assert "best size of workgroup" in isadb("occupancy", "--gpu", "gfx942", "--lds", "13100").stdout


@pytest.mark.parametrize(("gpu", "banks"), [("gfx703", 16), ("gfx942", 32), ("gfx950", 64), ("gfx1100", 32)])
def test_lds_banks(database, gpu, banks):
    assert database.show(gpu)[0]["limits"]["lds_banks"] == banks
