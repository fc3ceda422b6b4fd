"""The test of a border: do the rows thin out where two groups meet?

A row's margin is its distance to one group less its distance to the other, so it runs across a
border of any shape in any dimension. Two clusters leave a valley in the margins' histogram.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab.kernels.valleys import POWER, deepest_valley, shorten_paths

DOUBTFUL = 2.0  # the score from which a valley is worth a closer look
NEIGHBOURS = 20
LINKS = 10  # of those, the ones that a row touches
_DETOUR = 3  # how far a path may exceed the straight line, in a row's longest links
_FINEST_GRAIN = 1e-7  # float32's, for rows of size about 1
_FLANK_ROWS = 30
_EDGE_ROWS = 16  # on each side, whose neighbours give the grain
_RANKS = np.unique(np.round(1.4 ** np.arange(28)).astype(int)) - 1  # from the border outward


def significant(rows: int) -> float:
    """The score from which a valley parts two clusters. Samples of one shape seldom reach it.

    A small sample has fewer borders at which chance could make one.
    """
    return float(np.interp(math.log10(max(rows, 1)), (2, 3), (2.3, 3.7)))


class Neighbours(NamedTuple):
    """The nearest other rows of each row, the nearest first."""

    rows: np.ndarray
    reach: np.ndarray  # their distances

    def first(self, count: int) -> "Neighbours":
        return Neighbours(*(np.ascontiguousarray(each[:, :count]) for each in self))


@dataclass(frozen=True, eq=False)
class Valley:
    score: float  # like a z-score; 0 where there is no sign of a valley
    margins: np.ndarray  # sorted, and negative on the first group's side
    ranks: tuple[int, ...]  # where the first flank, the valley and the second flank start and end

    @classmethod
    def between(
        cls, first: np.ndarray, second: np.ndarray, closeness: np.ndarray, neighbours: Neighbours
    ) -> "Valley":
        """The valley between two sets of rows, from their `closeness` to each set: 2 × rows."""
        rows, size = np.concatenate([first, second]), len(first)
        if min(size, len(second)) < 2:
            return cls(0.0, np.empty(0), ())
        distances = closeness ** (-1 / POWER)
        margins = distances[0] - distances[1]
        valley = _scan(rows, margins, size, neighbours.reach)
        if valley.score <= DOUBTFUL:
            return valley
        links = neighbours.first(LINKS)
        direct = np.append(
            _direct(first, distances[1, :size], links), _direct(second, distances[0, size:], links)
        )
        if direct.all():
            return valley
        return _scan(rows[direct], margins[direct], int(direct[:size].sum()), neighbours.reach)

    @classmethod
    def deepest(cls, margins: np.ndarray, size: int, grain: float, total: int) -> "Valley":
        """Around the border after the `size` first of the sorted `margins`, of `total` rows."""
        knots = np.unique(np.append(size - 1 - _RANKS, size + _RANKS).clip(0, len(margins) - 1))
        evidence, *ranks = deepest_valley(margins, knots, size, grain, _FLANK_ROWS, total)
        return cls(math.sqrt(evidence), margins, tuple(ranks) if evidence else ())

    @property
    def rows(self) -> int:
        return self.ranks[2] - self.ranks[1] - 1

    @property
    def flank_rows(self) -> float:
        """The rows on the thinner flank, in a stretch as wide as the valley."""
        widths, counts = np.diff(self.margins[list(self.ranks)]), np.diff(self.ranks)
        return float(min(counts[::2] * widths[1] / np.maximum(widths[::2], widths[1])))


def _scan(rows: np.ndarray, margins: np.ndarray, size: int, reach: np.ndarray) -> Valley:
    order = np.argsort(margins, kind="stable")
    margins, rows = margins[order], rows[order]
    grain = min(
        _grain(reach[rows[:size][-_EDGE_ROWS:], : size - 1]),
        _grain(reach[rows[size:][:_EDGE_ROWS], : len(rows) - size - 1]),
    )
    return Valley.deepest(margins, size, grain, len(reach))


def _grain(reach: np.ndarray) -> float:
    """The width of the holes that mean nothing, around rows with these distances to neighbours.

    A border seeks out the holes that chance leaves. They are about as wide as the way from a row's
    first neighbour to its last, and they close in many dimensions, where the two are about equally
    far. Rounding leaves holes a step wide, and shows in two neighbours that are equally near.
    """
    first, last = reach[:, 0], reach[:, -1]
    chance = (last - first) ** 2 / np.maximum(last, _FINEST_GRAIN)
    step = first * (np.sum(reach <= 1.001 * first[:, None], axis=1) > 1)
    return max(float(np.median(np.maximum(chance, step))), _FINEST_GRAIN)


def _direct(rows: np.ndarray, across: np.ndarray, links: Neighbours) -> np.ndarray:
    """Which of a group's rows, at distances `across` from the other group, lie straight behind it.

    Where a shape curls back on itself, rows that are far along it pile up at one margin and would
    fake a flank. Their path from the border, row by row, is much longer than the straight line.
    """
    order, longest = np.argsort(across, kind="stable"), links.reach[rows, -1]
    front = across <= longest
    front[order[:LINKS]] = True
    # A path from a sparse border into a dense core has gone astray by the border's long links.
    slack = _DETOUR * np.maximum(longest, 2.5 * (np.median(longest[front]) - longest))
    paths, limits = np.full(len(links.rows), np.inf), np.zeros(len(links.rows))
    paths[rows[front]], limits[rows] = across[front], across + slack
    shorten_paths(rows[order], paths, limits, *links)
    return paths[rows] < np.inf
