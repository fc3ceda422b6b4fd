"""Fitting a transform to a data set."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np

from gridlab.data.components import chunk_extremes, rows_a_pass, spread_sample
from gridlab.data.curves import fit_column
from gridlab.data.dataset import Dataset
from gridlab.data.names import Names
from gridlab.data.outliers import fenced
from gridlab.data.preparation import EVERY, Curve, Preparation
from gridlab.data.transforms import Transform
from gridlab.data.warps import OPEN, RowWarp, Warp
from gridlab.errors import GridlabError
from gridlab.kernels.threads import of_chunks
from gridlab.progress import check_interrupted

ScalingMethod = Literal["standardise", "range", "none"]
T = TypeVar("T")

# Standardised, the two values of an even flag lie 2 apart, and those of a flag of 1 % lie 10 apart.
_WIDEST_FLAG = 2.0


def default_scaling(data: Dataset, preparation: Preparation | None = None) -> ScalingMethod:
    """A table's columns come in any units. An image's share one, as do rows that are normalised."""
    normalised = preparation is not None and preparation.normalise != "none"
    return "none" if data.draw or data.image or normalised else "standardise"


def default_curve(data: Dataset, feature: str) -> Curve:
    return "asinh" if feature in data.cofactors else "none"


def fit_scaling(data: Dataset, method: ScalingMethod) -> Transform:
    """The textbook's scaling, as other tools do it."""
    return Transform(*_linear(data, data.values, chunk_extremes(data.values), method, False))


def fit_transform(data: Dataset, method: ScalingMethod | None, asked: Preparation) -> Transform:
    method = method or default_scaling(data, asked)
    warp = _curves(data, asked)
    warped = warp.forward(data.values)
    extremes = chunk_extremes(warped)
    # A row's size does not matter once it is normalised, unless it has set a scale before.
    if asked.robust and (asked.normalise == "none" or method != "none"):
        # A rare group far off trains, but would squash the others if it set the scale.
        scaled_by = fenced(warp, warped, method == "none", extremes, groups_too=True)
        if scaled_by.fenced:
            warp = fenced(warp, warped, method == "none", extremes)
            del warped
            warped = scaled_by.forward(data.values, "missing")
            extremes = chunk_extremes(warped)
    centre, scale = _linear(data, warped, extremes, method, asked.robust)
    for feature, weight in by_feature(data, asked.weight).items():
        scale[feature] /= weight
    if asked.normalise == "none":
        return Transform(centre, scale, warping=warp)
    rows = RowWarp(tuple(centre.tolist()), tuple(scale.tolist()), asked.normalise == "correlation")
    warp = replace(warp, rows=_at_usual_length(rows, warped))
    return Transform(np.zeros(len(scale)), np.ones(len(scale)), warping=warp)


def by_feature(data: Dataset, given: Mapping[str, T]) -> dict[int, T]:
    """What is given for columns, for each of their features. The narrowest mention holds."""
    if not given:
        return {}
    names = Names(data.features, "feature")
    groups = {EVERY: range(len(data.features))} | {
        each.column: [names.exact[name] for name in each.features] for each in data.encodings
    }
    found = [
        (groups[name] if name in groups and name not in names.exact else names.find(name), value)
        for name, value in sorted(given.items(), key=lambda item: item[0])
    ]
    found.sort(key=lambda pair: -len(pair[0]))
    return {feature: value for features, value in found for feature in features}


def _curves(data: Dataset, asked: Preparation) -> Warp:
    curves, clips = by_feature(data, asked.transform), by_feature(data, asked.clip)
    cofactors = by_feature(data, asked.cofactor)
    categories = {feature for group in _categories(data) for feature in group}
    columns = []
    for feature, name in enumerate(data.features):
        curve = curves.get(feature, "asinh" if feature in cofactors else default_curve(data, name))
        clip = clips.get(feature, OPEN)
        if feature not in categories and (curve != "none" or clip != OPEN):
            check_interrupted()
            cofactor = cofactors.get(feature, data.cofactors.get(name))
            values = data.values[:, feature]
            columns.append(fit_column(feature, name, values, curve, clip, cofactor))
    return Warp(tuple(columns))


def _categories(data: Dataset) -> list[list[int]]:
    """The 0/1 features of each categorical column."""
    index = {name: position for position, name in enumerate(data.features)}
    encodings = [each for each in data.encodings if each.kind == "categorical"]
    return [[index[name] for name in each.features] for each in encodings]


def _linear(
    data: Dataset, values: np.ndarray, extremes: np.ndarray, method: ScalingMethod, robust: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's centre and scale."""
    low, high = np.nan_to_num([np.fmin.reduce(extremes), np.fmax.reduce(extremes)])
    if method == "none":
        return np.zeros(len(low)), np.ones(len(low))
    centre, scale = (low, high - low) if method == "range" else _moments(values, low, high)
    # Stretching a column that varies only by rounding would turn that noise into a feature.
    precision = np.finfo(np.result_type(values.dtype, np.float32)).eps
    scale[high - low <= 4 * precision * np.maximum(abs(low), abs(high))] = 0.0
    least = np.zeros(len(low))
    if robust and method == "standardise":
        # Only a column of two values has so large a deviation (Bhatia and Davis's inequality).
        flags = (scale > 0) & (scale >= 0.999 * np.sqrt(centre - low) * np.sqrt(abs(high - centre)))
        least[flags] = (high - low)[flags] / _WIDEST_FLAG
    for group in _categories(data):
        # Together they have a variance of 1, or put two categories 1 apart.
        scale[group] = np.sqrt(2) if method == "range" else np.linalg.norm(scale[group])
        least[group] = np.sqrt(2) * least[group].max(initial=0)
    scale = np.maximum(scale, least)
    return centre, np.where(scale > 0, scale, 1.0)


def _at_usual_length(rows: RowWarp, warped: np.ndarray) -> RowWarp:
    least = 3 if rows.centred else 2
    if warped.shape[1] < least:
        raise GridlabError(f"Normalising these rows needs at least {least} features.")
    _, lengths, levels = rows.measure(spread_sample(warped, 2000))
    if not (long := lengths > 0).any():
        return rows
    length, level = float(np.median(lengths[long])), float(np.median(levels[long]))
    return replace(rows, length=length, level=level)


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

    count, total, squares = np.sum(of_chunks(sums, len(values), rows_a_pass(values)), axis=0)
    count = np.maximum(count, 1)
    mean = total / count
    return low + span * mean, span * np.sqrt(np.maximum(squares / count - mean**2, 0.0))
