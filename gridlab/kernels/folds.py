"""The pushes that mend folds: the slope of a smoothed topographic error."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, summing_kernel


def fold_pushes(
    values: np.ndarray,
    winners: np.ndarray,
    weights: np.ndarray,
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    softness: float,
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit, the sum of the rows' pushes on its weight, and the sum of their strengths.

    A row makes a fold when a stranger to its winner is nearer to it than every neighbour is. The
    closer that race, the harder the row pulls the best neighbour and pushes the best stranger.
    `lists` has where each unit's list of runners starts, the runners, and which are neighbours.
    """
    pushes, strengths = np.zeros(weights.shape), np.zeros(len(weights))
    values, weights = as_input(values, np.float32), as_input(weights, np.float32)
    _push(values, as_input(winners, np.int64), weights, *lists, softness, pushes, strengths)
    return pushes, strengths


@summing_kernel
def _push(
    values: np.ndarray,
    winners: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    runners: np.ndarray,
    neighbouring: np.ndarray,
    softness: float,
    pushes: np.ndarray,
    strengths: np.ndarray,
) -> None:
    rows, features = values.shape
    for row in range(rows):
        winner, neighbour, stranger = winners[row], -1, -1
        near = far = np.float32(np.inf)
        for k in range(starts[winner], starts[winner + 1]):
            unit, square = runners[k], np.float32(0)
            for f in range(features):
                square += (values[row, f] - weights[unit, f]) ** 2
            if neighbouring[k]:
                if square < near:
                    neighbour, near = unit, square
            elif square < far:
                stranger, far = unit, square
        if neighbour < 0 or stranger < 0:
            continue
        step = 1e-30
        for f in range(features):
            step += (weights[winner, f] - weights[neighbour, f]) ** 2
        lead = abs(far - near) / (softness * step)
        if lead > 8:
            continue
        odds = math.exp(-lead)
        strength = 4 * odds / (1 + odds) ** 2  # the slope of the logistic function, 1 at a tie
        strengths[neighbour] += strength
        strengths[stranger] += strength
        for f in range(features):
            pushes[neighbour, f] += strength * (values[row, f] - weights[neighbour, f])
            pushes[stranger, f] -= strength * (values[row, f] - weights[stranger, f])
