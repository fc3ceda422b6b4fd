"""Batch training: each weight becomes the neighbourhood-weighted mean of the data."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, kernel, summing_kernel
from gridlab.kernels.threads import chunk_for, in_chunks

# Beyond this the Gaussian is below 10⁻³⁰ and reaches no unit.
_REACH_IN_SIGMAS = 11.75
_PARTIAL_SUMS = 8


def sum_by_unit(values: np.ndarray, gaps: bool, winners: np.ndarray, units: int) -> np.ndarray:
    """Each unit's sums of its rows, then its count of rows (with `gaps`, a count a feature)."""
    values, (rows, features) = as_input(values), values.shape
    chunk = max(-(-rows // _PARTIAL_SUMS), 16 * units, chunk_for(features))
    partial = np.zeros((-(-rows // chunk), units, features + (features if gaps else 1)))

    def add(start: int, stop: int) -> None:
        _add_rows(values[start:stop], gaps, winners[start:stop], partial[start // chunk])

    in_chunks(add, rows, chunk)
    return partial.sum(axis=0)


@kernel
def _add_rows(values: np.ndarray, gaps: bool, winners: np.ndarray, sums: np.ndarray) -> None:
    rows, features = values.shape
    for row in range(rows):
        unit = winners[row]
        if gaps:
            for f in range(features):
                if not math.isnan(values[row, f]):
                    sums[unit, f] += values[row, f]
                    sums[unit, features + f] += 1
        else:
            for f in range(features):
                sums[unit, f] += values[row, f]
            sums[unit, features] += 1


def smooth(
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
        chunk_for(length * (columns + 8), 1 << 21),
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
