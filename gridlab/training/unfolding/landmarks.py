"""Landmarks: a few hundred points that stand for the rows, and the Hebbian links between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.components import principal_components, spread_sample
from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import group_rows, nearest_units
from gridlab.maps.pairs import unique_pairs

MOST_LANDMARKS = 500
_FEWEST_LANDMARKS = 40
_ROWS_A_LANDMARK = 10
_MOST_FEATURES = 24  # beyond, the leading principal components stand in
_ROUNDS = 6  # of k-means
_FULL_ROWS = 2000  # so many rows are enough, and those with more gaps are left out
# A link's nearest row lies within this share of the way from the link's middle to its end.
_WIDEST_GAP = 0.5
_STRAY = 0.12  # of the mean rows a landmark
_FAR = 3  # times the usual reach of its landmark: a row out there is noise, and makes no link
_SHORT = 1.2  # times the reach: landmarks so near are linked in any case
_BLURS = 6


def fullest_rows(values: np.ndarray) -> np.ndarray:
    """A mask of the rows with the fewest gaps. One that cannot fix its place invents links."""
    gaps = np.isnan(values).sum(axis=1)
    return gaps <= np.sort(gaps)[min(len(values) // 4, _FULL_ROWS)]


def sums_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows in each of `count` groups."""
    from scipy.sparse import csc_array

    members = (np.ones(len(groups)), groups, np.arange(len(groups) + 1))
    return csc_array(members, (count, len(groups))) @ values


def norms(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...f,...f->...", vectors, vectors))


def _means(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """`centres` after some rounds of k-means, without those that only stray rows hold up."""
    groups, few = group_rows(values, len(centres)), _STRAY * len(values) / len(centres)
    for _ in range(_ROUNDS):
        winners = nearest_units(values, centres, 1, groups=groups)[:, 0]
        hits = np.bincount(winners, minlength=len(centres))
        sums = sums_by(winners, filled(values, centres, winners), len(centres))
        centres = sums[hits > few] / hits[hits > few, None]
    return centres


def filled(values: np.ndarray, weights: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """The rows with each gap filled from the row's unit."""
    gaps = np.isnan(values)
    return np.where(gaps, weights[winners], values) if gaps.any() else values


def _quantized(values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Centres that are drawn in turns, each where the earlier ones leave the rows far off."""
    centres = np.nan_to_num(values[rng.choice(len(values), 1)]).astype(float)
    few = spread_sample(values, 8 * count)
    while len(centres) < count:
        winners = nearest_units(few, centres, 1)[:, 0]
        rows = filled(few, centres, winners)
        squares = norms(rows - centres[winners]) ** 2
        wanted = min(len(centres) // 2 + 1, count - len(centres), int(np.sum(squares > 0)))
        if not wanted:
            break
        drawn = rng.choice(len(few), wanted, replace=False, p=squares / squares.sum())
        centres = np.vstack([centres, rows[drawn]])
    return _means(values, centres)


@dataclass(frozen=True, eq=False)
class Landmarks:
    rows: np.ndarray  # without gaps, and in few features
    points: np.ndarray  # the landmarks among those rows
    nearest: np.ndarray  # each row's two nearest landmarks

    @classmethod
    def of(
        cls, values: np.ndarray, rng: np.random.Generator, most: int = MOST_LANDMARKS
    ) -> "Landmarks":
        count = min(max(len(values) // _ROWS_A_LANDMARK, _FEWEST_LANDMARKS), most, len(values))
        if values.shape[1] > _MOST_FEATURES:
            mean, axes, *_ = principal_components(values, _MOST_FEATURES)
            centred = np.nan_to_num(values - mean.astype(np.float32))
            values = np.einsum("rf,af->ra", centred, np.ascontiguousarray(axes, np.float32))
        points = _quantized(values, count, rng)
        nearest = nearest_units(values, points, min(len(points), 2))[:, [0, -1]]
        return cls(filled(values, points, nearest[:, 0]), points, nearest)

    @cached_property
    def midway(self) -> np.ndarray:
        """Whether each row lies near the middle of its link. Where none does, it spans a gap."""
        first, second = self.points[self.nearest.T]
        to_first, to_second = norms(self.rows - first), norms(self.rows - second)
        far = np.minimum(_FAR * self.reach, _FAR**2 * np.median(self.reach))
        close = to_second**2 - to_first**2 <= _WIDEST_GAP * norms(first - second) ** 2
        return close & (to_second <= far[self.nearest[:, 0]])

    @cached_property
    def links(self) -> np.ndarray:
        """The Hebbian links, short ones that few or rounded rows miss, and enough to join all."""
        short = self.distances < _SHORT * np.minimum.outer(self.reach, self.reach)
        count, links = len(self.points), np.vstack([self.nearest[self.midway], np.argwhere(short)])
        while (parts := connected_parts(links, count)).any():
            apart = np.where(parts[:, None] == parts, np.inf, self.distances)
            order = np.argsort(apart.min(axis=1), kind="stable")
            starts = order[np.unique(parts[order], return_index=True)[1]]
            links = np.vstack([links, np.column_stack([starts, apart[starts].argmin(axis=1)])])
        return unique_pairs(links, count)

    @cached_property
    def distances(self) -> np.ndarray:
        from scipy.spatial.distance import cdist

        return cdist(self.points, self.points)

    def _blurred(self, figures: np.ndarray) -> np.ndarray:
        """Each landmark's figure, averaged with those around it."""
        count = len(self.points)
        own, other = np.vstack([self.links, self.links[:, ::-1]]).T
        for _ in range(_BLURS):
            figures = (figures + np.bincount(own, figures[other], count)) / (
                1 + np.bincount(own, minlength=count)
            )
        return figures

    @cached_property
    def hits(self) -> np.ndarray:
        return np.maximum(np.bincount(self.nearest[:, 0], minlength=len(self.points)), 1)

    @cached_property
    def reach(self) -> np.ndarray:
        """The geometric mean of the distances from a landmark's rows to their second landmark.

        The first would not do: a landmark may sit on its only row.
        """
        logs = np.log(norms(self.rows - self.points[self.nearest[:, 1]]) + 1e-20)
        sums = np.bincount(self.nearest[:, 0], logs - logs.mean(), len(self.points))
        return np.exp(logs.mean() + sums / self.hits)

    @cached_property
    def spacing(self) -> np.ndarray:
        """How far apart units should lie at each landmark, up to a factor.

        On a sheet, the mean distance of a row from its unit is least when the units' density goes
        as the rows' to the power 2/3.
        """
        return np.exp(self._blurred(np.log(self.reach**2 / self.hits)) / 3)

    @cached_property
    def masses(self) -> np.ndarray:
        """Each row's claim to units, at that spacing."""
        return self.spacing[self.nearest[:, 0]]

    def lengths(self, pairs: np.ndarray) -> np.ndarray:
        """Straight distances in units of the spacing, so that dense regions get more room."""
        return self.distances[pairs[:, 0], pairs[:, 1]] / self.spacing[pairs].mean(axis=1)
