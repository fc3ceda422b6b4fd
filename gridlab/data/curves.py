"""Fitting a column's curve to its values, and suggesting one."""

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.preparation import Curve, Ends
from gridlab.data.warps import OPEN, ColumnWarp
from gridlab.errors import GridlabError

_SAMPLED = 100_000
_KNOTS = 257
_BADLY_SKEWED = 1.25
_UNEVEN = 1.4  # the upper quartile's distance from the median, over the lower one's
_FEWEST_DISTINCT = 12  # fewer are counts or grades, which no curve evens out


def fit_column(
    feature: int,
    name: str,
    values: np.ndarray,
    curve: Curve,
    clip: Ends = OPEN,
    cofactor: float | None = None,
) -> ColumnWarp:
    values = ColumnWarp(feature, clip).forward(values[~np.isnan(values)])
    if curve == "none" or not len(values):
        return ColumnWarp(feature, clip)
    sample = np.sort(spread_sample(values, _SAMPLED))
    if curve == "rank":
        knots = np.unique(np.quantile(sample, np.linspace(0, 1, _KNOTS), method="nearest"))
        # Tied values share the middle of their ranks.
        places = np.searchsorted(sample, knots) + np.searchsorted(sample, knots, "right")
        ranks = tuple((places / (2 * len(sample))).tolist())
        return ColumnWarp(feature, clip, curve=curve, knots=tuple(knots.tolist()), ranks=ranks)
    if curve == "asinh":
        return ColumnWarp(feature, clip, curve=curve, cofactor=cofactor or _size(sample, 0.25))
    if (least := float(values.min())) < 0:
        raise GridlabError(
            f'"{name}" goes down to {least:.7g}, which has no logarithm. '
            "Choose asinh, or clip it at 0."
        )
    shift = 0.0 if least else _size(sample, 0.01)
    return ColumnWarp(feature, clip, curve=curve, shift=shift, floor=least + shift)


def _size(values: np.ndarray, quantile: float) -> float:
    """A quantile of the sizes that are not 0, to two digits."""
    sizes = abs(values[values != 0])
    return float(f"{np.quantile(sizes, quantile, method='lower'):.2g}") if len(sizes) else 1.0


def suggested_curve(values: np.ndarray) -> Curve | None:
    """The curve that halves the skewness of a badly skewed column with no gaps."""
    if len(np.unique(values)) < _FEWEST_DISTINCT or (skew := _skewness(values)) < _BADLY_SKEWED:
        return None
    # A second, smaller peak skews a column too, but leaves its middle even. That gap must stay.
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    if high - median < _UNEVEN * (median - low):
        return None
    curve: Curve = "log" if values.min() >= 0 else "asinh"
    evened = _skewness(fit_column(0, "", values, curve).forward(values)) < skew / 2
    return curve if evened else None


def _skewness(values: np.ndarray) -> float:
    """Its size, whichever the side."""
    centred = values - values.mean(dtype=float)
    centred /= abs(centred).max() or 1.0
    squares = centred * centred
    return float(abs((squares * centred).mean()) / (squares.mean() ** 1.5 or 1.0))
