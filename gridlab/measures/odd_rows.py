"""The rows that a map does not describe, and the features that make them so."""

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.names import shorten
from gridlab.data.readable import cell_text, rounded
from gridlab.maps.map import Map
from gridlab.measures.u_matrix import connection_lengths

_CULPRITS = 3
_LEAST_SHARE = 0.15  # of a row's squared error, for any feature but the first to be named


def odd_limit(map: Map, errors: np.ndarray) -> float:
    """The error past which a row is odd: Tukey's far fence over the training rows' `errors`.

    It is at least the usual step between neighbouring units, since rows that repeat can leave
    the quartiles at 0.
    """
    low, high = np.nanquantile(errors, [0.25, 0.75])
    steps = connection_lengths(map)
    return max(float(high + 3 * (high - low)), float(np.median(steps)) if len(steps) else 0.0)


def culprits(map: Map, values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each row, the features that put it farthest from its unit, padded with −1."""
    found = np.empty((len(values), min(_CULPRITS, values.shape[1])), int)
    weights = map.scaled_weights
    for rows in row_blocks(*values.shape):
        squares = np.nan_to_num(map.scaled(values[rows], "held") - weights[units[rows]]) ** 2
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
                cell_text(value) if value % 1 == 0 and abs(value) < 10_000 else rounded(value, gap)
            )
            phrases.append(f"{shorten(features[feature])} {own} (usual: {rounded(usual, gap)})")
    return "; ".join(phrases)
