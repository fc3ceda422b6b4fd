"""The topographic product (Bauer and Pawelzik), a block of units at a time.

With c(l) = Σ_{k ≥ l} 1/(2k), unit j's double sum is Σᵤ log(dV · dA) · (c(rank of u on the lattice)
− c(rank of u in weight space)). The mean over all orders of tied units is the mean of c over their
ranks.
"""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, kernel
from gridlab.kernels.threads import chunk_for, in_chunks

_TIED = 1 + 1e-9
_UNIT_BITS = 20


def product_terms(
    weights: np.ndarray, positions: np.ndarray, periods: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """The double sum of each `chosen` unit; not finite where two units share a weight."""
    units, features = weights.shape
    spaces = [
        (as_input(weights.T, np.float64), np.full(features, np.inf)),
        (as_input(positions.T, np.float64), periods.astype(np.float64)),
    ]
    rank_weights = np.append(0, np.cumsum(0.5 / np.arange(units - 1, 0, -1))[::-1])
    cumulative = np.append(0, np.cumsum(rank_weights))
    terms = np.empty(len(chosen))

    def block(start: int, stop: int) -> None:
        logs, shares = np.ones((stop - start, units)), np.zeros((stop - start, units))
        for sign, (columns, period) in zip((-1.0, 1.0), spaces, strict=True):
            squares = np.zeros(logs.shape)
            _squared_distances(columns, period, chosen[start:stop], squares)
            # Sorting the leading bits with the unit in the rest is several times faster than
            # an argsort. What it leaves out of order lies within _TIED.
            keys = squares.view(np.int64) >> _UNIT_BITS << _UNIT_BITS | np.arange(units)
            keys.sort(axis=1)
            _add_shares(squares, keys, cumulative, sign, shares)
            logs *= squares
        logs[np.arange(stop - start), chosen[start:stop]] = 1
        with np.errstate(divide="ignore", invalid="ignore"):
            terms[start:stop] = 0.5 * np.einsum("ju,ju->j", np.log(logs, out=logs), shares)

    in_chunks(block, len(chosen), chunk_for(units, 1 << 15))
    return terms


@kernel
def _squared_distances(
    columns: np.ndarray, periods: np.ndarray, chosen: np.ndarray, squares: np.ndarray
) -> None:
    for j in range(len(squares)):
        for f in range(len(columns)):
            centre, period = columns[f, chosen[j]], periods[f]
            for unit in range(columns.shape[1]):
                offset = math.fabs(columns[f, unit] - centre)
                squares[j, unit] += min(offset, period - offset) ** 2


@kernel
def _add_shares(
    squares: np.ndarray, keys: np.ndarray, cumulative: np.ndarray, sign: float, shares: np.ndarray
) -> None:
    units, mask = squares.shape[1], (1 << _UNIT_BITS) - 1
    for j in range(len(squares)):
        first = 1  # rank 0 is the unit itself
        while first < units:
            end, limit = first + 1, squares[j, keys[j, first] & mask] * _TIED
            while end < units and squares[j, keys[j, end] & mask] <= limit:
                end += 1
            share = sign * (cumulative[end] - cumulative[first]) / (end - first)
            for rank in range(first, end):
                shares[j, keys[j, rank] & mask] += share
            first = end
