"""A SOM's full sheet, spread over the chart of the rows."""

import math

import numpy as np

from gridlab.training.unfolding.chart import Chart, charted_rows
from gridlab.training.unfolding.landmarks import fullest_rows


def chart_of(values: np.ndarray, seed: int) -> Chart:
    """One chart of all the rows, whatever their clusters."""
    values = charted_rows(values)
    return Chart.of(values[fullest_rows(values)], np.random.default_rng(seed))


def unfolded_shape(chart: Chart, units: int) -> tuple[int, int]:
    """A sheet of about so many units in the chart's proportions, the longer side first."""
    short, long = np.sort(chart.grains(units).places.std(axis=0))
    across = max(round(math.sqrt(units * short / long if long else units)), 1)
    return max(round(units / across), across), across


def unfolded_weights(chart: Chart, shape: tuple[int, ...]) -> np.ndarray:
    """Weights in C order for a chain or a sheet. Each unit gets an equal share of the chart."""
    units, lines = math.prod(shape), max(shape)
    grains = chart.grains(units, len(chart.values))
    along, across = grains.places.T[np.argsort(-grains.places.std(axis=0))]
    ranks = np.arange(len(along))
    line, unit = np.empty_like(ranks), np.empty_like(ranks)
    line[np.argsort(along, kind="stable")] = ranks * lines // len(ranks)
    unit[np.lexsort((across, line))] = ranks * units // len(ranks)
    weights = np.nan_to_num(chart.means(grains, unit, units)).astype(np.float32)
    if shape[0] < lines:
        return weights.reshape(lines, shape[0], -1).swapaxes(0, 1).reshape(units, -1)
    return weights
