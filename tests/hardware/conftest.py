import pytest

from isa_db import Database


@pytest.fixture(scope="package")
def database():
    with Database() as opened:
        yield opened
