"""What Hebbian links need row by row: their ages, and whether a row with gaps may make one."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, kernel
from gridlab.kernels.simd import LANES, any_below, fma, maximum, store, vectors, where_below
from gridlab.kernels.threads import chunk_for, in_chunks

load, splat = vectors(LANES)


def final_ages(winners: np.ndarray, made: np.ndarray, links: np.ndarray, units: int) -> np.ndarray:
    """Each link's age after rows with these `winners` have `made` (renewed) these links in turn.

    A link ages whenever one of its ends wins, so its age is their wins since it was last renewed
    (Villmann et al., §4.2).
    """
    wins, renewed = np.zeros(units, np.int64), np.zeros(len(links), np.int64)
    _renew(as_input(winners, np.int64), as_input(made, np.int64), as_input(links), wins, renewed)
    return wins[links].sum(axis=1) - renewed


@kernel
def _renew(
    winners: np.ndarray, made: np.ndarray, links: np.ndarray, wins: np.ndarray, renewed: np.ndarray
) -> None:
    for row in range(len(winners)):
        wins[winners[row]] += 1
        renewed[made[row]] = wins[links[made[row], 0]] + wins[links[made[row], 1]]


def fixes_place(values: np.ndarray, weights: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Whether the present values of each row are enough to vouch for its two nearest units.

    Two things must hold, with s the distance between the two. Filled in from its winner, the row
    keeps its second unit. And it has no rival place: no unit that fits the present values nearly as
    well (within s²/4) lies more than 2s from the winner in the missing ones.
    """
    units, features = weights.shape
    columns = np.full((features, -(-units // LANES) * LANES), 1e15, np.float32)
    columns[:, :units] = weights.T
    values, pairs = as_input(values, np.float32), as_input(pairs, np.int32)
    fixed = np.empty(len(values), np.bool_)
    in_chunks(
        lambda a, b: _test_places(values[a:b], columns, pairs[a:b], fixed[a:b]),
        len(values),
        chunk_for(columns.size, 1 << 24),
    )
    return fixed


@kernel
def _test_places(
    values: np.ndarray, columns: np.ndarray, pairs: np.ndarray, fixed: np.ndarray
) -> None:
    features, width = columns.shape
    fit, apart = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(len(values)):
        winner, second = pairs[row, 0], pairs[row, 1]
        for at in range(0, width, LANES):
            known = unknown = splat(0)
            for f in range(features):
                if math.isnan(values[row, f]):
                    offset = load(columns, f * width + at) - splat(columns[f, winner])
                    unknown = fma(offset, offset, unknown)
                else:
                    offset = load(columns, f * width + at) - splat(values[row, f])
                    known = fma(offset, offset, known)
            store(fit, at, known)
            store(apart, at, unknown)
        spacing = 0.0
        for f in range(features):
            spacing += (columns[f, winner] - columns[f, second]) ** 2
        nearly, filled = splat(fit[winner] + spacing / 4), splat(fit[second] + apart[second])
        fit[winner] = np.inf
        rival, overtaken = splat(0), False
        for at in range(0, width, LANES):
            known, unknown = load(fit, at), load(apart, at)
            rival = maximum(rival, where_below(known, nearly, unknown, splat(0)))
            overtaken |= any_below(known + unknown, filled)
        fixed[row] = not (overtaken or any_below(splat(4 * spacing), rival))
