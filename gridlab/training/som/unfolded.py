"""Whether a SOM starts unfolded along the data, and on what shape."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.rows import distances_to_units
from gridlab.maps.shapes import default_units
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import State
from gridlab.training.training_set import TrainingSet
from gridlab.training.unfolding.chart import Chart
from gridlab.training.unfolding.sheet import chart_of, unfolded_shape

Trained = Callable[[TrainingSet, SomSettings, Chart | None], State[SomSettings]]

_LEAST_ROWS = 500  # fewer cannot tell which start is better
_THIN = 2.6  # dimensions
_QUICK_ROWS, _TRIAL_ROWS, _TRIAL_UNITS = 2000, 4000, 200


def decided(
    rows: TrainingSet, settings: SomSettings, trained: Trained
) -> tuple[SomSettings, Chart | None]:
    """The settings with their start decided and, if that is unfolded, their shape and the chart."""
    if settings.start == "auto" and _may_gain(rows, settings) and _gains(rows, settings, trained):
        settings = settings.changed(start="unfolded")
    if settings.start != "unfolded":
        return settings, None
    chart = chart_of(rows.values, settings.seed)
    if not settings.shape:
        long, short = unfolded_shape(chart, default_units(len(rows.values)))
        settings = settings.changed(shape=(short, long))  # few rows, as suits a wide screen
    return settings, chart


def _long(shape: tuple[int, ...]) -> bool:
    """On a lattice that is nearly square, the two starts end alike."""
    return len(shape) == 1 or max(shape) >= 2 * min(shape)


def _may_gain(rows: TrainingSet, settings: SomSettings) -> bool:
    """A quick test, before any trial: only a line or a surface can be unfolded."""
    if settings.scheduled or not settings.can_unfold or len(rows.values) < _LEAST_ROWS:
        return False
    if settings.shape and not _long(settings.shape):
        return False
    sample = spread_sample(rows.values, _QUICK_ROWS)
    marks, others = np.nan_to_num(sample[::2]).astype(float), sample[1::2]
    first, second = (
        _distances(others, marks, units) for units in nearest_units(others, marks, 2).T
    )
    # Facco et al., 2017: in d dimensions, log(second ÷ first) has the mean 1/d.
    logs = np.log(second[first > 0] / first[first > 0])
    return bool(_THIN * logs.sum() > len(logs))


def _distances(values: np.ndarray, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
    return distances_to_units(values, weights, np.ones(values.shape[1]), units)[0]


def _gains(rows: TrainingSet, settings: SomSettings, trained: Trained) -> bool:
    """Whether a small map fits held-out rows plainly better from the unfolded start."""
    sample = spread_sample(rows.values, _TRIAL_ROWS)
    training, held_out = replace(rows, values=sample[::2].copy()), sample[1::2]
    chart = chart_of(spread_sample(sample, _QUICK_ROWS), settings.seed)
    units = min(math.prod(settings.shape or [default_units(len(rows.values))]), _TRIAL_UNITS)
    if settings.shape:
        shrinking = (units / math.prod(settings.shape)) ** (1 / settings.axes)
        plain = fitted = tuple(math.ceil(side * shrinking) for side in settings.shape)
    else:
        plain, fitted = (math.isqrt(units),) * 2, unfolded_shape(chart, math.isqrt(units) ** 2)
    if not _long(fitted):
        return False

    def errors(start: str, shape: tuple[int, ...], chart: Chart | None) -> tuple[float, float]:
        trial = settings.changed(start=start, shape=shape, method="online")
        state = trained(training, trial, chart)
        weights = state.weights.astype(float)
        pairs = nearest_units(held_out, weights, 2)
        apart = state.lattice.weak_distances(pairs) > 1
        return _distances(held_out, weights, pairs[:, 0]).mean(), apart.mean()

    plain_qe, plain_te = errors("components", plain, None)
    qe, te = errors("unfolded", fitted, chart)
    return (qe < 0.85 * plain_qe and te <= plain_te) or (qe < plain_qe and te < plain_te - 0.05)
