"""Expectation-maximisation for a mixture of Gaussians in a few features."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, helper, summing_inlined, summing_kernel

FLOOR = 1e-6  # on each variance, for points of size about 1
_NEGLIGIBLE = -12.0  # the log of a share that counts as none


def fit_mixture(points: np.ndarray, labels: np.ndarray, rounds: int) -> np.ndarray:
    """Components × rows: the log of weight × density, less a constant, starting from `labels`.

    Each covariance is drawn towards the pooled one by as many rows as there are features, and two.
    """
    shares = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
    logs, columns = np.empty_like(shares), as_input(points.T, np.float64)
    components, features = len(shares), len(columns)
    means, scatters = np.empty((components, features)), np.empty((components, features, features))
    _fit(columns, shares, rounds, logs, means, scatters, np.empty(columns.shape))
    return logs


@summing_kernel
def _fit(
    columns: np.ndarray,
    shares: np.ndarray,
    rounds: int,
    logs: np.ndarray,
    means: np.ndarray,
    scatters: np.ndarray,
    work: np.ndarray,
) -> None:
    features, rows = columns.shape
    sizes = np.empty(len(shares))
    for _ in range(rounds):
        for k in range(len(shares)):
            sizes[k] = _moments(columns, shares[k], means[k], scatters[k], work)
        for f in range(features):
            for g in range(f + 1):
                pooled = 0.0
                for k in range(len(shares)):
                    pooled += scatters[k, f, g] / rows
                for k in range(len(shares)):
                    scatters[k, f, g] += (features + 2) * pooled
                    scatters[k, f, g] /= sizes[k] + features + 2
        for k in range(len(shares)):
            _factorise(scatters[k])
            _log_density(columns, math.log(sizes[k] / rows), means[k], scatters[k], logs[k], work)
        _share_out(logs, shares)


@summing_inlined
def _moments(
    columns: np.ndarray, shares: np.ndarray, mean: np.ndarray, scatter: np.ndarray, work: np.ndarray
) -> float:
    """Fill in the weighted mean and the lower half of the scatter, and give the total weight."""
    size = 1e-9
    for row in range(len(shares)):
        size += shares[row]
    for f in range(len(columns)):
        total = 0.0
        for row in range(len(shares)):
            total += shares[row] * columns[f, row]
        mean[f] = centre = total / size
        for row in range(len(shares)):
            work[f, row] = columns[f, row] - centre
        for g in range(f + 1):
            total = 0.0
            for row in range(len(shares)):
                total += shares[row] * work[f, row] * work[g, row]
            scatter[f, g] = total
    return size


@helper
def _factorise(matrix: np.ndarray) -> None:
    """Cholesky's factor, in place of the lower half."""
    for f in range(len(matrix)):
        for g in range(f + 1):
            rest = matrix[f, g]
            for h in range(g):
                rest -= matrix[f, h] * matrix[g, h]
            matrix[f, g] = rest / matrix[g, g] if g < f else math.sqrt(max(rest, 0.0) + FLOOR)


@summing_inlined
def _log_density(
    columns: np.ndarray,
    weight: float,
    mean: np.ndarray,
    factor: np.ndarray,
    logs: np.ndarray,
    work: np.ndarray,
) -> None:
    for f in range(len(columns)):
        weight -= math.log(factor[f, f])
    for row in range(len(logs)):
        logs[row] = weight
    for f in range(len(columns)):
        centre, gain = mean[f], 1 / factor[f, f]
        whitened = work[f]
        for row in range(len(logs)):
            whitened[row] = (columns[f, row] - centre) * gain
        for g in range(f):
            slope, earlier = factor[f, g] * gain, work[g]
            for row in range(len(logs)):
                whitened[row] -= slope * earlier[row]
        for row in range(len(logs)):
            logs[row] -= 0.5 * whitened[row] * whitened[row]


@helper
def _share_out(logs: np.ndarray, shares: np.ndarray) -> None:
    for row in range(logs.shape[1]):
        best, total = -math.inf, 0.0
        for k in range(len(logs)):
            best = max(best, logs[k, row])
        for k in range(len(logs)):
            below = logs[k, row] - best
            if below == 0:
                shares[k, row] = 1.0
            else:
                shares[k, row] = math.exp(below) if below > _NEGLIGIBLE else 0.0
            total += shares[k, row]
        for k in range(len(logs)):
            shares[k, row] /= total
