"""LLVM's GPU instruction tables as a SQLite database, with an exact encoder and decoder."""

import os

# A checkout keeps cli/, migrations/ and data/ beside this package; a wheel keeps them inside it.
if not os.path.isdir(os.path.join(__path__[0], "data")):  # noqa: PTH112, PTH118
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120
