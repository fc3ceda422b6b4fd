"""The topographic function Φ (Villmann et al., eq. 9–10 and 23–25)."""

from dataclasses import dataclass
from operator import index

import numpy as np

from gridlab.kernels.graphs import path_lengths
from gridlab.maps.lattice import Lattice


@dataclass(frozen=True, eq=False)
class Phi:
    """Φ as a function of k. Every pair counts from both ends, and the divisor is the units."""

    units: int
    spans: np.ndarray  # each link's length on the lattice
    detours: np.ndarray  # each connection's length along the links; `units` where there is no path

    @classmethod
    def of(cls, lattice: Lattice, links: np.ndarray) -> "Phi":
        detours = path_lengths(links, lattice.units, lattice.connections)
        return cls(lattice.units, lattice.weak_distances(links), detours)

    def __call__(self, k: int) -> float:
        if index(k) == 0:
            return self(1) + self(-1)
        return 2 * int(np.count_nonzero(self.behind(k))) / self.units

    def behind(self, k: int) -> np.ndarray:
        """Which links (k > 0) or connections (k < 0) count for Φ(k)."""
        return self.spans > k if k > 0 else self.detours > min(-k, self.units - 1)

    @property
    def k_plus(self) -> int:
        return int(self.spans.max(initial=1)) - 1

    @property
    def k_minus(self) -> int:
        return 1 - int(self.detours.max(initial=1))

    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Every k from k⁻ to k⁺ and at least from −1 to 1, and Φ there."""
        negative, positive = (
            2 / self.units * np.bincount(lengths, minlength=3)[:1:-1].cumsum()[::-1]
            for lengths in (self.detours, self.spans)
        )
        values = np.concatenate([negative[::-1], [negative[0] + positive[0]], positive])
        return np.arange(-len(negative), len(positive) + 1), values
