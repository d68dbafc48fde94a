"""Trees over bins, and the move that sends rows down one split."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, Bins
from csdt_lib.engine.compiling import inner
from csdt_lib.engine.histograms import Rows

LEAF = -1


class Routes(NamedTuple):
    """A tree over bins. Children come after their parent, the right one just after the left."""

    column: NDArray[np.int32]  # LEAF at a leaf
    left: NDArray[np.int32]
    goes_left: Bins  # a flag for each node and bin

    @classmethod
    def leaf(cls) -> "Routes":
        return cls(
            np.array([LEAF], np.int32), np.zeros(1, np.int32), np.zeros((1, BIN_LIMIT), np.uint8)
        )

    @property
    def splits(self) -> list[int]:
        """The nodes that have children, parents first."""
        return list(np.flatnonzero(self.column != LEAF).tolist())


@inner
def partition(rows: Rows, spare: Rows, values: Bins, goes_left: Bins) -> int:
    """Move the rows that go left to the front, in order and without branches; count them."""
    n_left = n_right = np.uint64(0)
    for row in rows:
        is_left = np.uint64(goes_left[values[row]])
        rows[n_left] = spare[n_right] = row
        n_left += is_left
        n_right += np.uint64(1) - is_left
    right = rows[n_left:]
    for k in range(len(right)):
        right[k] = spare[k]
    return np.int64(n_left)  # type: ignore[return-value]
