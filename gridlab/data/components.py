"""Samples and summaries of rows, and their principal components."""

from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from gridlab.kernels.threads import chunk_for, of_chunks

_MOST_VALUES = 1 << 19
_MOST_ROWS = 5000
_EXACT_UP_TO = 128  # features; beyond, power iterations find the leading subspace first


class Components(NamedTuple):
    mean: np.ndarray
    axes: np.ndarray  # components × features, the largest first
    deviations: np.ndarray
    shares: np.ndarray  # of the variance


def spread_sample(values: np.ndarray, rows: int) -> np.ndarray:
    """At most `rows` rows, in order. Golden-ratio steps never fall in with a period in the file."""
    return values.take(spread_indices(len(values), rows), axis=0) if len(values) > rows else values


def spread_indices(total: int, rows: int) -> np.ndarray:
    if total <= rows:
        return np.arange(total)
    edges = np.arange(rows + 1) * total // rows
    return edges[:-1] + (np.arange(rows) * 0.6180339887498949 % 1 * np.diff(edges)).astype(int)


def column_means(values: np.ndarray) -> np.ndarray:
    """The mean of the present values, and 0 for a column that has none."""
    means = np.einsum("rf->f", values, dtype=float) / max(len(values), 1)
    if np.isfinite(means).all():
        return means
    present = np.isfinite(values)
    return np.sum(values, axis=0, where=present, dtype=float) / np.maximum(present.sum(axis=0), 1)


def chunk_extremes(values: np.ndarray) -> np.ndarray:
    """A few rows that hold each column's least and greatest value in every chunk of `values`."""

    def ends(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        block = np.ascontiguousarray(values[start:stop].T)  # several times faster to reduce
        return np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)

    return np.concatenate(of_chunks(ends, len(values), rows_a_pass(values)), dtype=float)


def rows_a_pass(values: np.ndarray) -> int:
    return max(chunk_for(values.shape[1], 1 << 17), 128)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def principal_components(values: np.ndarray, count: int) -> Components:
    """The leading components of a sample of the rows. A missing value counts as the mean."""
    features = values.shape[1]
    sample = spread_sample(values, min(max(_MOST_VALUES // features, 500), _MOST_ROWS))
    mean = column_means(sample)
    centred = sample - mean
    centred[np.isnan(centred)] = 0
    # On one thread the result is the same everywhere, and no idle BLAS thread spins afterwards.
    with _blas().limit(limits=1):
        basis = np.eye(features) if features <= _EXACT_UP_TO else _leading_subspace(centred, count)
        projected = centred @ basis
        variances, vectors = np.linalg.eigh(projected.T @ projected / len(sample))
        axes = (basis @ vectors).T[::-1][:count]
    variances = np.maximum(variances[::-1][:count], 0)
    axes = axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    total = np.einsum("ij,ij", centred, centred) / len(sample)
    return Components(mean, axes, np.sqrt(variances), variances / (total or 1))


def _leading_subspace(centred: np.ndarray, count: int) -> np.ndarray:
    basis = np.random.default_rng(0).normal(size=(centred.shape[1], count + 10))
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    return basis
