"""Fitting a transform to a data set."""

from typing import Literal

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.transforms import Transform
from gridlab.kernels.threads import chunk_for, of_chunks

ScalingMethod = Literal["standardise", "range", "none"]


def fit_scaling(data: Dataset, method: ScalingMethod) -> Transform:
    if method == "none":
        return Transform(np.zeros(len(data.features)), np.ones(len(data.features)))
    low, high = _extremes(data.values)
    offset, scale = (low, high - low) if method == "range" else _moments(data.values, low, high)
    # Stretching a column that varies only by rounding would turn that noise into a feature.
    precision = np.finfo(np.result_type(data.values.dtype, np.float32)).eps
    scale[high - low <= 4 * precision * np.maximum(abs(low), abs(high))] = 0.0
    index = {name: position for position, name in enumerate(data.features)}
    for encoding in data.encodings:
        if encoding.kind == "categorical":
            # Together they have a variance of 1, or put two categories 1 apart.
            group = [index[name] for name in encoding.features]
            scale[group] = np.sqrt(2) if method == "range" else np.linalg.norm(scale[group])
    return Transform(offset, np.where(scale > 0, scale, 1.0))


def default_scaling(data: Dataset) -> ScalingMethod:
    """A table's columns come in any units; a distribution's and an image's share one."""
    return "none" if data.draw or data.image else "standardise"


def _extremes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value; 0 for an empty column."""

    def ends(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        block = np.ascontiguousarray(values[start:stop].T)  # several times faster to reduce
        return np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)

    lows, highs = np.array(of_chunks(ends, len(values), _step(values)), float).swapaxes(0, 1)
    return np.nan_to_num(np.fmin.reduce(lows)), np.nan_to_num(np.fmax.reduce(highs))


def _step(values: np.ndarray) -> int:
    return max(chunk_for(values.shape[1], 1 << 17), 128)


def _moments(
    values: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, summed in units of its range.

    There the squares neither overflow nor cancel, however far the column is from 0.
    """
    span = np.where(high > low, high - low, 1.0)

    def sums(start: int, stop: int) -> tuple[np.ndarray, ...]:
        block = values[start:stop] - low
        block /= span
        count = np.full(len(low), len(block))
        if (missing := np.isnan(block)).any():
            block[missing] = 0.0
            count -= missing.sum(axis=0)
        return count, np.einsum("ij->j", block), np.einsum("ij,ij->j", block, block)

    count, total, squares = np.sum(of_chunks(sums, len(values), _step(values)), axis=0)
    count = np.maximum(count, 1)
    mean = total / count
    return low + span * mean, span * np.sqrt(np.maximum(squares / count - mean**2, 0.0))
