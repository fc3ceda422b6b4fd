"""Batch training: each weight becomes the neighbourhood-weighted mean of the data."""

import math
from functools import reduce
from operator import iadd
from typing import Protocol

import numpy as np

from gridlab.kernels.compiler import as_input, inlined, kernel, summing_kernel
from gridlab.kernels.simd import LINE, item, prefetch
from gridlab.kernels.threads import chunk_for, in_chunks, of_chunks

# Beyond this the Gaussian is below 10⁻³⁰ and reaches no unit.
_REACH_IN_SIGMAS = 11.75
_PARTIAL_SUMS = 8
_BAND = 192  # features
_ROWS_AHEAD = 12


class Tabular(Protocol):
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
    table: Tabular,
    sigma: float,
) -> np.ndarray:
    """The next weights. A unit that no neighbourhood reaches keeps its own."""
    cells = np.ravel_multi_index(tuple(table.cells.T), table.table_shape)
    values, size, moved = as_input(values), math.prod(table.table_shape), weights.copy()
    rows, features = values.shape
    # Threads share wide data by columns, whose sums then stay in the cache, and narrow by rows.
    band = math.ceil(features / (2 * (features // (2 * _BAND)) or 1))
    chunk = max(-(-rows // _PARTIAL_SUMS), 16 * size, chunk_for(features))
    chunk = rows if band < features else chunk

    def move(first: int, end: int) -> None:
        def add(start: int, stop: int) -> np.ndarray:
            sums = np.zeros((size, 2 * (end - first) if gaps else end - first + 1))
            _add_rows(values[start:stop], first, gaps, winners[start:stop], cells, sums)
            return sums

        sums = reduce(iadd, of_chunks(add, rows, chunk)).reshape(*table.table_shape, -1)
        sums = _smooth(sums, table.spacing, table.wrapped, sigma)
        _divide(sums.reshape(size, -1), first, gaps, cells, moved)

    in_chunks(move, features, band)
    return moved


@inlined
def _width(sums: np.ndarray, gaps: bool) -> int:
    """A cell has a sum for each feature, then its count of rows or, with `gaps`, one a feature."""
    return sums.shape[1] // 2 if gaps else sums.shape[1] - 1


@kernel
def _add_rows(
    values: np.ndarray,
    first: int,
    gaps: bool,
    winners: np.ndarray,
    cells: np.ndarray,
    sums: np.ndarray,
) -> None:
    (rows, features), width = values.shape, _width(sums, gaps)
    for row in range(rows):
        cell, at = np.uint64(item(cells, winners[row])), row * features + first
        for f in range(0, width if width < features else 0, LINE):
            prefetch(values, at + _ROWS_AHEAD * features + f)
        if gaps:
            for f in range(width):
                known = not math.isnan(item(values, at + f))
                sums[cell, f] += item(values, at + f) if known else 0
                sums[cell, np.uint64(width + f)] += known
        else:
            for f in range(width):
                sums[cell, f] += item(values, at + f)
            sums[cell, np.uint64(width)] += 1


@kernel
def _divide(
    sums: np.ndarray, first: int, gaps: bool, cells: np.ndarray, weights: np.ndarray
) -> None:
    width = _width(sums, gaps)
    for unit in range(len(weights)):
        at = cells[unit] * sums.shape[1]
        for f in range(width):
            count, to = item(sums, at + width + (f if gaps else 0)), np.uint64(first + f)
            weights[unit, to] = item(sums, at + f) / count if count > 0 else weights[unit, to]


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
        for first in range(0, length, 4):  # four at once, for a quarter of the stores
            h0, h1 = _weight(gaussian, first, target), _weight(gaussian, first + 1, target)
            h2, h3 = _weight(gaussian, first + 2, target), _weight(gaussian, first + 3, target)
            if h0 + h1 + h2 + h3 == 0:
                continue
            at, last = (line * length + first) * columns, (length - 1 - first) * columns
            b, c, d = min(columns, last), min(2 * columns, last), min(3 * columns, last)
            for column in range(columns):
                near = h0 * item(lines, at + column) + h1 * item(lines, at + b + column)
                far = h2 * item(lines, at + c + column) + h3 * item(lines, at + d + column)
                smoothed[line, target, column] += near + far


@inlined
def _weight(gaussian: np.ndarray, source: int, target: int) -> float:
    return item(gaussian, abs(source - target)) if source < len(gaussian) else 0.0
