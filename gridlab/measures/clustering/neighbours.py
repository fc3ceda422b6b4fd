"""The nearest rows of each row, from a table of squared distances."""

import numpy as np

from gridlab.data.blocks import row_blocks


def nearest_rows(squares: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's `count` least squares, the least first, and their distances."""
    count, columns = min(count, squares.shape[1]), np.arange(squares.shape[1])
    keys = np.empty((len(squares), count), np.int64)
    for block in row_blocks(*squares.shape):
        # The bits of a positive float sort as it does, and the column in the low half breaks ties.
        every = squares[block].view(np.int32).astype(np.int64) << 32 | columns
        keys[block] = np.sort(np.partition(every, count - 1)[:, :count])
    return keys & 0xFFFFFFFF, np.sqrt((keys >> 32).astype(np.int32).view(np.float32))
