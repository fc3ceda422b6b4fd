"""The data that every side is timed on. It needs only numpy, so that a peer can import it."""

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


WORKLOADS = {
    "S": Workload(10_000, 2, 16),
    "M": Workload(100_000, 16, 32),
    "L": Workload(20_000, 784, 20),
    "X": Workload(1_000_000, 6, 16),
}
HUGE = Workload(10_000_000, 16, 100)
BATCH_EPOCHS = 10
