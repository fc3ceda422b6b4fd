"""What a map can tell of new rows: their labels, and the values that they lack."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.components import spread_indices, spread_sample
from gridlab.errors import GridlabError
from gridlab.kernels.valleys import squared_distances
from gridlab.maps.map import Map
from gridlab.measures.clustering.neighbours import nearest_rows
from gridlab.progress import check_interrupted

_VOTERS = 64  # the prototypes around a unit that its rows listen to
_FADING = 6  # a vote falls with this power of the squared distance
_GRAINS = (0.5, 1, 2, 4, 8, 16)  # to choose from, in a row's usual squared distance from its unit
_DONORS = 24  # the units that a row is rebuilt from
_RIDGE = 0.3
_PROBES = 1000  # rows or units, from which a usual distance is taken
_FARTHEST, _NEAREST = 1e12, 1e-20  # keep squares within float32, and away from 0


class Prediction(NamedTuple):
    labels: np.ndarray  # the likeliest class of each row
    confidence: np.ndarray  # its probability


def _scaled(map: Map, rows: np.ndarray) -> np.ndarray:
    return np.clip(map.scaled(rows), -_FARTHEST, _FARTHEST)


def _nearest(rows: np.ndarray, others: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` nearest `others`, and their squared distances."""
    found = [
        nearest_rows(squared_distances(rows[block], others), count)
        for block in row_blocks(len(rows), len(others))
    ]
    numbers, distances = (np.vstack(each) for each in zip(*found, strict=True))
    return numbers, distances.astype(float) ** 2


@dataclass(frozen=True, eq=False)
class Classifier:
    """Each unit has a prototype for each class that it holds: the mean of those rows.

    The prototypes near a new row vote, each with as many rows as it stands for.
    """

    map: Map
    classes: np.ndarray  # sorted
    prototypes: np.ndarray  # in the training space
    codes: np.ndarray  # each one's class, by number
    sizes: np.ndarray  # and its rows
    voters: np.ndarray  # for each unit, the prototypes nearest to it
    grain: float  # a squared distance within which nearer is no surer. Noisy labels widen it

    @classmethod
    def of(cls, map: Map, X: Any, labels: np.ndarray) -> "Classifier":
        """From rows that all have a label."""
        values, weights = map.check_rows(X), map.scaled_weights
        units = map.nearest(values).astype(np.int64)
        rows = np.flatnonzero(units >= 0)
        if not len(rows):
            raise GridlabError("No row has both a value and a label, so nothing can be predicted.")
        classes, codes = np.unique(labels, return_inverse=True)
        keys, members = np.unique(units[rows] * len(classes) + codes[rows], return_inverse=True)

        def offsets(rows: np.ndarray) -> np.ndarray:
            return np.nan_to_num(_scaled(map, values[rows]) - weights[units[rows]])

        sums, sizes = np.zeros((len(keys), weights.shape[1])), np.bincount(members)
        for block in row_blocks(len(rows), weights.shape[1]):
            np.add.at(sums, members[block], offsets(rows[block]))
        homes, held = np.divmod(keys, len(classes))
        prototypes = weights[homes] + sums / sizes[:, None]
        voters = _nearest(weights, prototypes, _VOTERS)[0]
        probes = spread_indices(len(rows), _PROBES)
        usual = np.median(np.square(offsets(rows[probes])).sum(axis=1)) + _NEAREST
        trials = [
            cls(map, classes, prototypes, held, sizes, voters, usual * each) for each in _GRAINS
        ]
        near, squares = _nearest(_scaled(map, values[rows[probes]]), prototypes, _VOTERS)
        return min(trials, key=lambda trial: trial._error(near, squares, members[probes]))

    def _error(self, near: np.ndarray, squares: np.ndarray, own: np.ndarray) -> float:
        """Brier's score for known rows with these `near` prototypes, each left out of its `own`."""
        sizes = self.sizes[near] - (near == own[:, None])
        squares = squares * (self.sizes[near] / np.maximum(sizes, 1)) ** 2
        votes = sizes * self._fading(np.where(sizes > 0, squares, _FARTHEST**2))
        shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), _NEAREST)
        codes = self.codes[near]
        alike = np.einsum("ra,rb,rab->r", shares, shares, codes[:, :, None] == codes[:, None])
        return float(np.mean(alike - 2 * np.sum(shares * (codes == self.codes[own, None]), axis=1)))

    def _fading(self, squares: np.ndarray) -> np.ndarray:
        squares = squares.astype(float) + self.grain
        return (squares.min(axis=1, keepdims=True) / squares) ** _FADING

    def probabilities(self, X: Any) -> np.ndarray:
        """Rows × classes. A row with no value gets the classes' shares."""
        values = self.map.check_rows(X)
        votes = np.tile(np.bincount(self.codes, self.sizes, len(self.classes)), (len(values), 1))
        for rows, held, given in self._votes(values):
            votes[rows] = 0
            votes[rows[:, None], held] = given
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Prediction:
        values, shares = self.map.check_rows(X), np.bincount(self.codes, self.sizes)
        codes = np.full(len(values), shares.argmax())
        confidence = np.full(len(values), shares.max() / shares.sum())
        for rows, held, given in self._votes(values):
            codes[rows] = held[given.argmax(axis=1)]
            confidence[rows] = given.max(axis=1) / given.sum(axis=1)
        return Prediction(self.classes[codes], confidence)

    def _votes(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """A unit's rows at a time: their numbers, the classes around it, and rows × votes."""
        units = self.map.nearest(values)
        order = np.argsort(units, kind="stable")
        starts = np.searchsorted(units[order], np.arange(len(self.voters) + 1))
        for unit in np.flatnonzero(np.diff(starts)):
            check_interrupted()
            own, voters = order[starts[unit] : starts[unit + 1]], self.voters[unit]
            voters = voters[np.argsort(self.codes[voters], kind="stable")]
            held, firsts = np.unique(self.codes[voters], return_index=True)
            for block in row_blocks(len(own), values.shape[1] + len(voters)):
                rows = _scaled(self.map, values[own[block]])
                votes = self._fading(squared_distances(rows, self.prototypes[voters]))
                yield own[block], held, np.add.reduceat(votes * self.sizes[voters], firsts, axis=1)


def impute(map: Map, X: Any) -> np.ndarray:
    """A copy of the rows with each gap filled. A row with no value stays as it is.

    The blend of nearby units that best rebuilds the values that a row has gives those that it
    lacks. They stay within the range of the weights.
    """
    values, weights = np.array(map.check_rows(X)), map.scaled_weights
    missing = np.isnan(values)
    wanting = np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1))
    grain = np.median(_nearest(spread_sample(weights, _PROBES), weights, 2)[1][:, -1]) + _NEAREST
    for block in row_blocks(len(wanting), _DONORS * (weights.shape[1] + _DONORS)):
        check_interrupted()
        rows = wanting[block]
        blends = _rebuilt(_scaled(map, values[rows]), weights, grain)
        blends = np.clip(blends, weights.min(axis=0), weights.max(axis=0))
        filled = map.transform.outward(blends, like=values[rows])
        values[rows] = np.where(missing[rows], filled, values[rows])
    return values


def _rebuilt(rows: np.ndarray, weights: np.ndarray, grain: float) -> np.ndarray:
    """Roweis and Saul's local reconstruction, with a ridge that grows with a unit's distance."""
    units, squares = _nearest(rows, weights, _DONORS)
    squares += grain
    offsets = np.nan_to_num(weights[units] - rows[:, None])
    ridges = _RIDGE * squares[:, :1] * (squares / squares[:, :1]) ** 3
    gram = np.einsum("raf,rbf->rab", offsets, offsets) + ridges[..., None] * np.eye(units.shape[1])
    shares = np.linalg.solve(gram, np.ones((*units.shape, 1)))[..., 0]
    return np.einsum("ra,raf->rf", shares / shares.sum(axis=1, keepdims=True), weights[units])
