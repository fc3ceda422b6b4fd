"""Batch training: each weight becomes the neighbourhood-weighted mean of the data."""

import math
from typing import Protocol

import numpy as np

from gridlab.kernels.compiler import as_input, kernel, summing_kernel
from gridlab.kernels.simd import item
from gridlab.kernels.threads import chunk_for, in_chunks

# Beyond this the Gaussian is below 10⁻³⁰ and reaches no unit.
_REACH_IN_SIGMAS = 11.75
_PARTIAL_SUMS = 8


class Table(Protocol):
    """A lattice whose units sit in the cells of a rectangular table."""

    cells: np.ndarray
    table_shape: tuple[int, ...]
    spacing: tuple[float, ...]
    wrapped: bool


def batch_weights(
    values: np.ndarray,
    gaps: bool,
    winners: np.ndarray,
    weights: np.ndarray,
    table: Table,
    sigma: float,
) -> np.ndarray:
    """The next weights. A unit that no neighbourhood reaches keeps its own."""
    cells = np.ravel_multi_index(tuple(table.cells.T), table.table_shape)
    sums = _sum_by_cell(as_input(values), gaps, winners, cells, math.prod(table.table_shape))
    smoothed = _smooth(sums.reshape(*table.table_shape, -1), table.spacing, table.wrapped, sigma)
    weights = weights.copy()
    _divide(smoothed.reshape(sums.shape), gaps, cells, weights)
    return weights


def _sum_by_cell(
    values: np.ndarray, gaps: bool, winners: np.ndarray, cells: np.ndarray, size: int
) -> np.ndarray:
    """Each cell's sums of its rows, then its count of rows (with `gaps`, a count a feature)."""
    rows, features = values.shape
    chunk = max(-(-rows // _PARTIAL_SUMS), 16 * size, chunk_for(features))
    partial = {}

    def add(start: int, stop: int) -> None:
        sums = partial[start] = np.zeros((size, features + (features if gaps else 1)))
        _add_rows(values[start:stop], gaps, winners[start:stop], cells, sums)

    in_chunks(add, rows, chunk)
    for start in range(chunk, rows, chunk):
        partial[0] += partial[start]
    return partial[0]


@kernel
def _add_rows(
    values: np.ndarray, gaps: bool, winners: np.ndarray, cells: np.ndarray, sums: np.ndarray
) -> None:
    rows, features = values.shape
    for row in range(rows):
        cell = np.uint64(item(cells, winners[row]))
        if gaps:
            for f in range(features):
                known = not math.isnan(values[row, f])
                sums[cell, f] += values[row, f] if known else 0
                sums[cell, np.uint64(features + f)] += known
        else:
            for f in range(features):
                sums[cell, f] += values[row, f]
            sums[cell, np.uint64(features)] += 1


@kernel
def _divide(sums: np.ndarray, gaps: bool, cells: np.ndarray, weights: np.ndarray) -> None:
    units, features = weights.shape
    for unit in range(units):
        at = cells[unit] * sums.shape[1]
        for f in range(features):
            count = item(sums, at + features + (f if gaps else 0))
            weights[unit, f] = item(sums, at + f) / count if count > 0 else weights[unit, f]


def _smooth(
    table: np.ndarray, spacing: tuple[float, ...], wrapped: bool, sigma: float
) -> np.ndarray:
    """Convolve a table of cells × columns with the Gaussian, which is a product over the axes."""
    for axis, pitch in enumerate(spacing):
        length = table.shape[axis]
        offsets = np.arange(length)
        distances = pitch / sigma * (np.minimum(offsets, length - offsets) if wrapped else offsets)
        gaussian = np.exp(-0.5 * distances**2) * (distances < _REACH_IN_SIGMAS)
        lines = table.reshape(math.prod(table.shape[:axis]), length, -1)
        table = _along_axis(lines, gaussian).reshape(table.shape)
    return table


def _along_axis(lines: np.ndarray, gaussian: np.ndarray) -> np.ndarray:
    smoothed = np.zeros(lines.shape)
    count, length, columns = lines.shape
    in_chunks(
        lambda start, stop: _convolve(lines, gaussian, start, stop, smoothed),
        count * length,
        chunk_for(length * (columns + 8), 1 << 22),
    )
    return smoothed


@summing_kernel
def _convolve(
    lines: np.ndarray, gaussian: np.ndarray, start: int, stop: int, smoothed: np.ndarray
) -> None:
    _, length, columns = lines.shape
    for cell in range(start, stop):
        line, target = cell // length, cell % length
        for source in range(length):
            h = gaussian[abs(source - target)]
            if h > 0:
                for column in range(columns):
                    smoothed[line, target, column] += h * lines[line, source, column]
