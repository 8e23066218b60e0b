"""What modifiers do: their pages, an instruction's page, and --explain."""

import pytest

from isa_db import IsadbError


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("name", "gpu", "words"),
    [
        ("sc0", "gfx942", "Returns the old value"),
        ("SC1", "MI300X", "Device scope"),
        ("dlc", "gfx1030", "GL1"),
        ("dlc", "gfx1100", "last-level"),
        ("th:TH_LOAD_LU", "gfx1201", "Last use"),
        ("SCOPE_SYS", "gfx1250", "host"),
        ("row_ror:3", "gfx900", "wrap round"),
        ("dpp", "gfx1100", "row_xmask"),
        ("vopd", "gfx1100", "different banks"),
        ("op_sel", "gfx1100", "fetch from inactive lanes"),
    ],
)
def test_page(isadb, name, gpu, words):
    assert words in flat(isadb("show", name, "--gpu", gpu).stdout)


def test_a_gpu_has_only_its_own(database):
    assert "row_bcast" not in {line["modifier"] for line in database.show("dpp", "gfx1100")[-1]["effects"]}
    with pytest.raises(IsadbError, match="no sc0 on gfx1100; it does on gfx942, gfx950"):
        database.show("sc0", "gfx1100")
