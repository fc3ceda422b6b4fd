"""Axes of the input space that are not an even scale of a feature: labels, and curved features."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.data.names import shorten
from gridlab.data.readable import true_minus
from gridlab.data.warps import ColumnWarp

Ticks = dict[float, str]

_MOST_TICKS = 6
_NAMED_CATEGORIES = 12


def scattered(rows: np.ndarray, axis: int = 0) -> np.ndarray:
    """A steady place in 0…1 for each row, evenly spread and unrelated from axis to axis."""
    return rows * (0.6180339887498949, 0.41421356237309515, 0.7320508075688772)[axis] % 1


class LabelAxis(NamedTuple):
    places: np.ndarray  # of every row
    ticks: Ticks | None  # the categories' names; None for numbers

    @classmethod
    def of(cls, cells: np.ndarray, axis: int, like: np.ndarray | None = None) -> "LabelAxis":
        """Numbers stand for themselves. Each text has a band, in which its rows are spread out.

        With `like`, the axis is that of those cells, and a cell that is not on it has no place.
        """
        like = cells if like is None else like
        if (cells.dtype.kind in "biuf") != (like.dtype.kind in "biuf"):
            return cls(np.full(len(cells), np.nan), None)
        if cells.dtype.kind in "biuf":
            return cls(np.where(np.isfinite(cells), cells, np.nan), None)
        texts = sorted(set(like) - {""}, key=str)
        codes = {text: code for code, text in enumerate(texts)}
        places = np.fromiter((codes.get(cell, np.nan) for cell in cells), float, len(cells))
        places += 0.7 * (scattered(np.arange(len(cells)), axis) - 0.5)
        step = 1 if len(texts) <= _NAMED_CATEGORIES else len(texts) // 3
        named = range(0, len(texts), step)
        return cls(places, {code: shorten(str(texts[code]), 12) for code in named})


def curve_ticks(column: ColumnWarp, low: float, high: float) -> Ticks:
    """Round values in the file's units, at about even steps from `low` to `high` once warped."""
    step = (high - low) / _MOST_TICKS
    ticks = {}
    for place in low + step * (np.arange(_MOST_TICKS) + 0.5):
        exact = float(column.backward(place))
        rounded = [float(f"{exact:.{digits}g}") for digits in range(1, 16)]
        power = math.floor(math.log10(abs(exact) or 1))
        plain = [math.copysign(first * 10.0**power, exact) for first in (1, 10, 2, 5)]
        for value in (0.0, *plain, *rounded):
            at = float(column.curved(np.array([value]))[0])
            if abs(at - place) < 0.35 * step and (value or column.curve != "log" or column.shift):
                ticks[at] = true_minus(f"{value:.15g}")
                break
    return ticks
