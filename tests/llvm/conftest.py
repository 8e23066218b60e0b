import pytest
from llvms import installed_llvm


@pytest.fixture(scope="session")
def llvm():
    return installed_llvm(22)
