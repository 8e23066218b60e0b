"""A number for each word of a region, or for each byte once an access needs that."""

import numpy as np

from isa_db.execution.arrays.graph import Array
from isa_db.execution.memory import WORD_BYTES, Access


class Ledger:
    """It has several pages, each with an entry for every part of the region. Untouched entries take no memory."""

    def __init__(self, size: int, pages: int, dtype: type = np.int64) -> None:
        self.grain = WORD_BYTES
        self.pages: list[Array] = [np.zeros(-(-size // WORD_BYTES), dtype) for _ in range(pages)]

    def entries(self, access: Access) -> Array:
        """A row of indexes for each lane. Ask before taking `pages`, which this may replace."""
        if self.grain > 1 and (access.size | int(np.bitwise_or.reduce(access.offsets))) % self.grain:
            self.pages, self.grain = [page.repeat(self.grain) for page in self.pages], 1
        return np.asarray((access.offsets // self.grain)[:, None] + np.arange(access.size // self.grain))
