"""The rows that a map does not describe, and the features that make them so."""

from typing import NamedTuple

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.components import spread_sample
from gridlab.data.names import shorten
from gridlab.data.readable import cell_text, rounded, true_minus
from gridlab.maps.map import Map
from gridlab.measures.links import Placement
from gridlab.measures.u_matrix import connection_lengths

_FENCE_ROWS = 20_000
_CULPRITS = 3
_LEAST_SHARE = 0.15  # of a row's squared error, for any feature but the first to be named


class Fences(NamedTuple):
    """A row is odd past either: fences that the training rows set.

    One absurd value among many features hardly shows in the error, so it has a fence of its own.
    """

    error: float  # the distance from the row to its unit
    feature: float  # the same, in the one feature where it is largest

    @classmethod
    def of(cls, map: Map, values: np.ndarray, training: Placement) -> "Fences":
        rows = np.flatnonzero(training.winners[: len(values)] >= 0)
        rows = spread_sample(rows, _FENCE_ROWS)
        peaks = _peaks(map, values, training.winners, rows)
        # Rows that repeat can leave the quantiles at 0, and a step between units is never odd.
        steps = connection_lengths(map)
        step = float(np.median(steps)) if len(steps) else 0.0
        return cls(*(max(_far_fence(each), step) for each in (training.errors[rows], peaks)))

    def passed(
        self, map: Map, values: np.ndarray, units: np.ndarray, errors: np.ndarray
    ) -> np.ndarray:
        """Whether each row is odd."""
        odd = errors > self.error
        doubtful = np.flatnonzero(~odd & (errors > self.feature))
        odd[doubtful] = _peaks(map, values, units, doubtful) > self.feature
        return odd


def _far_fence(distances: np.ndarray) -> float:
    """About 5 standard deviations out for a bell. Quartiles would miss the errors' long tail."""
    middle, tail = np.quantile(distances, [0.5, 0.95])
    return float(middle + 3 * (tail - middle))


def _offsets(map: Map, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of rows from scaled weights, as the error counts them. A gap has none."""
    return np.abs(np.nan_to_num(map.scaled(values, "held") - weights)) * map.transform.unit


def _peaks(map: Map, values: np.ndarray, units: np.ndarray, rows: np.ndarray) -> np.ndarray:
    peaks, weights = np.empty(len(rows)), map.scaled_weights
    for block in row_blocks(len(rows), values.shape[1]):
        own = rows[block]
        peaks[block] = _offsets(map, values[own], weights[units[own]]).max(axis=1)
    return peaks


def culprits(map: Map, values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each row, the features that put it farthest from its unit, padded with −1."""
    found = np.empty((len(values), min(_CULPRITS, values.shape[1])), int)
    weights = map.scaled_weights
    for rows in row_blocks(*values.shape):
        offsets = _offsets(map, values[rows], weights[units[rows]])
        squares = (offsets / offsets.max(axis=1, keepdims=True, initial=1e-300)) ** 2
        most = np.argsort(-squares, axis=1, kind="stable")[:, :_CULPRITS]
        named = np.take_along_axis(squares, most, 1) >= _LEAST_SHARE * squares.sum(axis=1)[:, None]
        named[:, 0] = True
        found[rows] = np.where(named, most, -1)
    return found


def why_odd(map: Map, row: np.ndarray, unit: int, features: list[str]) -> str:
    """One row's culprits in words, each beside the value that its unit has."""
    phrases = []
    for feature in culprits(map, row[None], np.array([unit]))[0]:
        if feature >= 0:
            value, usual = row[feature], map.weights[unit, feature]
            gap = abs(float(value) - usual)
            own = (
                true_minus(cell_text(value))
                if value % 1 == 0 and abs(value) < 10_000
                else rounded(value, gap)
            )
            phrases.append(f"{shorten(features[feature])} {own} (usual: {rounded(usual, gap)})")
    return "; ".join(phrases)
