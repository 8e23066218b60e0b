import pytest
from program.conftest import llvm  # noqa: F401

import isa_db


@pytest.fixture(scope="session")
def assemble(db):
    def run(source, gpu="gfx1030", **options):
        return db.assembly(source, gpu, name="f.s", **options)

    return run


@pytest.fixture(scope="session")
def errors(assemble):
    """The first line of each error on the way to a code object."""

    def run(source, **options):
        with pytest.raises(isa_db.AssemblyError) as refusal:
            assemble(source, **options).code_object()
        return [each.title for each in refusal.value.diagnostics if each.severity == "error"]

    return run
