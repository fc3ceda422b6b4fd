"""Passes over the rows of a data set."""

import math

import numpy as np

from gridlab.errors import GridlabError
from gridlab.kernels.compiler import as_input, as_rows, kernel, summing_inlined
from gridlab.kernels.order import scramble
from gridlab.kernels.simd import item
from gridlab.kernels.threads import chunk_for, in_chunks, of_chunks


def refuse_infinity(values: np.ndarray) -> None:
    step = chunk_for(values.shape[1])
    for first in range(0, len(values), step):
        if (infinite := np.isinf(values[first : first + step])).any():
            row, column = np.argwhere(infinite)[0]
            raise GridlabError(
                f"The data hold an infinity at row {first + row}, column {column} (counted from 0)."
            )


def narrowed(
    values: np.ndarray, offset: np.ndarray, gain: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """(values − offset) · gain as float32, each row's count of gaps, and the largest size."""
    values, offset, gain = as_rows(values), as_input(offset), as_input(gain)
    narrow, missing = np.empty(values.shape, np.float32), np.empty(len(values), np.int32)
    sizes = of_chunks(
        lambda a, b: _narrow(values[a:b], offset, gain, narrow[a:b], missing[a:b]),
        len(values),
        chunk_for(values.shape[1], 1 << 17),
    )
    return narrow, missing, max(sizes, default=0.0)


@kernel
def _narrow(
    values: np.ndarray, offset: np.ndarray, gain: np.ndarray, out: np.ndarray, missing: np.ndarray
) -> float:
    for row in range(len(values)):
        count = 0
        for f in range(len(gain)):
            out[row, f] = (values[row, f] - offset[f]) * gain[f]
            count += math.isnan(values[row, f])
        missing[row] = count
    largest = np.int32(0)  # sizes sort as their bits do, which vectorises where floats would not
    for at in range(out.size):
        bits = np.int32(np.float32(item(out, at)).view(np.int32) & 0x7FFFFFFF)
        largest = max(largest, bits if bits <= 0x7F800000 else np.int32(0))
    return float(np.int32(largest).view(np.float32))


def distances_to_units(
    values: np.ndarray, weights: np.ndarray, scale: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's distance to its unit (NaN where it has none), and whether the row has gaps.

    The squared distance is scaled by features ÷ features present, or the emptiest rows would look
    the best fitted.
    """
    values, weights, units = as_rows(values), as_input(weights), as_input(units, np.int32)
    distances, gaps, gain = np.empty(len(values)), np.empty(len(values), np.bool_), 1 / scale
    in_chunks(
        lambda a, b: _distances(values[a:b], weights, gain, units[a:b], distances[a:b], gaps[a:b]),
        len(values),
        chunk_for(values.shape[1] + 4),
    )
    return distances, gaps


@summing_inlined
def squared_distance(
    values: np.ndarray, row: int, weights: np.ndarray, unit: int, gain: np.ndarray
) -> tuple[float, int]:
    """From a row to a unit, in float64 and over the present values; and how many those are."""
    features, total, known = len(gain), 0.0, 0
    for f in range(features):
        offset = item(values, row * features + f) - item(weights, unit * features + f)
        offset *= item(gain, f)
        total += 0.0 if math.isnan(offset) else offset * offset
        known += not math.isnan(offset)
    return total, known


@kernel
def _distances(
    values: np.ndarray,
    weights: np.ndarray,
    gain: np.ndarray,
    units: np.ndarray,
    distances: np.ndarray,
    gaps: np.ndarray,
) -> None:
    features = len(gain)
    for row in range(len(values)):
        total, known = squared_distance(values, row, weights, max(units[row], 0), gain)
        distances[row] = math.sqrt(total * features / known)
        gaps[row] = known < features


def fingerprints(values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row. Equal rows have equal ones, in float32 as in float64."""
    values, hashes = as_rows(values), np.empty(len(values), np.uint64)
    in_chunks(
        lambda a, b: _hash(values[a:b], hashes[a:b]), len(values), chunk_for(4 * values.shape[1])
    )
    return hashes


@kernel
def _hash(values: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(values)):
        total = np.uint64(0)
        for f in range(values.shape[1]):
            # One pattern for every NaN, and one for both zeros.
            value = np.inf if math.isnan(values[row, f]) else values[row, f] + 0.0
            bits = np.float64(value).view(np.uint64)
            total += scramble(bits + np.uint64(f) * np.uint64(0xD1342543DE82EF95))
        hashes[row] = total


def repeats(hashes: np.ndarray) -> np.ndarray:
    """For each row, how many equal rows come before it."""
    table = np.full(2 << len(hashes).bit_length(), -1, np.int32)
    return _count_repeats(hashes, table)


@kernel
def _count_repeats(hashes: np.ndarray, latest: np.ndarray) -> np.ndarray:
    before = np.empty(len(hashes), np.int32)
    mask = len(latest) - 1
    for row in range(len(hashes)):
        slot = np.int64(hashes[row] >> np.uint64(1)) & mask
        while latest[slot] >= 0 and hashes[latest[slot]] != hashes[row]:
            slot = (slot + 1) & mask
        before[row] = before[latest[slot]] + 1 if latest[slot] >= 0 else 0
        latest[slot] = row
    return before
