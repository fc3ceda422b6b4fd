"""The test of a border: do the rows thin out where two groups meet?

A row's margin is its distance to one group less its distance to the other, so it runs across a
border of any shape in any dimension. Two clusters leave a valley in the margins' histogram.
"""

import math
from dataclasses import dataclass

import numpy as np

from gridlab.kernels.valleys import POWER, deepest_valley

# The score from which a valley parts two clusters. Shapeless samples seldom reach it.
SIGNIFICANT = 3.3
GRAIN_NEIGHBOURS = 20
_GRAIN = 0.7
_FINEST_GRAIN = 1e-7  # float32's, for rows of size about 1
_DEPTH = 0.9  # a valley is less dense than this share of both flanks; a bend can make one as deep
_FLANK_ROWS = 30
_EDGE_ROWS = 8  # on each side, whose neighbours give the grain
_RANKS = np.unique(np.round(1.4 ** np.arange(28)).astype(int)) - 1  # from the border outward


def _grain(reach: np.ndarray) -> float:
    """The width of the holes that mean nothing, around rows with these distances to neighbours.

    Chance leaves them as wide as a share of the way from the first neighbour to the last. Rounding
    leaves them a step wide, and shows in two neighbours that are equally near.
    """
    reach = reach[:, :GRAIN_NEIGHBOURS]
    first = reach[:, 0]
    step = first * (np.sum(reach <= 1.001 * first[:, None], axis=1) > 1)
    return max(float(np.maximum(_GRAIN * (reach[:, -1] - first), step).mean()), _FINEST_GRAIN)


@dataclass(frozen=True, eq=False)
class Valley:
    score: float  # like a z-score; 0 where there is no sign of a valley
    margins: np.ndarray  # sorted, and negative on the first group's side
    ranks: tuple[int, ...]  # where the first flank, the valley and the second flank start and end

    @classmethod
    def between(
        cls, first: np.ndarray, second: np.ndarray, size: int, reach: np.ndarray, total: int
    ) -> "Valley":
        """The valley among some of `total` rows, the first `size` of which are the first group.

        `first` and `second` are their closeness to the groups, `reach` the distances to their
        nearest neighbours.
        """
        rows = len(first)
        if min(size, rows - size) < 2:
            return cls(0.0, np.empty(0), ())
        margins = first ** (-1 / POWER) - second ** (-1 / POWER)
        order = np.argsort(margins, kind="stable")
        margins = margins[order]
        sides = (order[:size][-_EDGE_ROWS:], size), (order[size:][:_EDGE_ROWS], rows - size)
        grain = min(_grain(reach[edge, : members - 1]) for edge, members in sides)
        knots = np.unique(np.concatenate([size - 1 - _RANKS, size + _RANKS]).clip(0, rows - 1))
        evidence, *ranks = deepest_valley(margins, knots, size, grain, _DEPTH, _FLANK_ROWS, total)
        return cls(math.sqrt(evidence), margins, tuple(ranks) if evidence else ())

    @property
    def rows(self) -> int:
        return self.ranks[2] - self.ranks[1] - 1

    @property
    def expected_rows(self) -> float:
        """The rows in the valley, were it as dense as its thinner flank (or held all of it)."""
        widths, counts = np.diff(self.margins[list(self.ranks)]), np.diff(self.ranks)
        return float(min(counts[::2] * widths[1] / np.maximum(widths[::2], widths[1] / 10)))
