"""The data that every side is timed on. It needs only numpy, so that a peer can import it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Workload(NamedTuple):
    rows: int
    features: int
    side: int  # of the square lattice
    uniform: bool = False

    @property
    def shape(self):
        return (self.side, self.side)

    def values(self):
        """Ten unit Gaussians with centres from N(0, 4²), or the unit cube."""
        rng = np.random.default_rng(0)
        if self.uniform:
            return rng.random((self.rows, self.features), np.float32)
        centres = rng.normal(0, 4, (10, self.features)).astype(np.float32)
        values = rng.standard_normal((self.rows, self.features), np.float32)
        for block in np.array_split(values, -(-values.size // 2**20)):  # no second copy
            block += centres[rng.integers(10, size=len(block))]
        return values


class Stored(NamedTuple):
    """The first rows of a .npy file."""

    path: Path
    rows: int
    side: int

    @property
    def shape(self):
        return (self.side, self.side)

    def values(self):
        return np.array(np.load(self.path, mmap_mode="r")[: self.rows])

    def first(self, rows):
        return self._replace(rows=min(rows, self.rows))


# No size is round, so that none happens to fill the processor's vectors.
WORKLOADS = {
    "S": Workload(12_007, 2, 15),
    "M": Workload(97_003, 17, 33),
    "L": Workload(19_001, 781, 21),
    "X": Workload(1_000_003, 7, 17),
}
HUGE = Workload(10_000_000, 16, 100)
BATCH_EPOCHS = 10
