"""What a unit stands for, drawn small: a picture, a line, bars, or a pie of its rows."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.workbench.display.colouring import Colouring

SECTORS = 72  # of a pie
_SAMPLED_VALUES = 200_000
_LEAST_SIDE = 4  # of a picture
_MOST_BARS = 24
_MOST_CLASSES = 12
_SHORT_TABLE = 500  # rows; its maps have units large enough for bars


class Glyphs(NamedTuple):
    """Units × values from 0 to 1, laid out as `kind` needs; for a pie, each sector's category."""

    kind: str
    values: np.ndarray
    strokes: bool = False  # pictures of ink on a blank ground, unlike photographs


@dataclass(frozen=True, eq=False)
class RowForm:
    """What the rows look like, and so how their units can be drawn."""

    low: np.ndarray  # of each feature
    high: np.ndarray
    width: int | None  # of the picture that a row can be read as
    strokes: bool
    fitting: str  # the kind of glyph that suits them
    classes: tuple[str, ...]  # the labels that are no quantities

    @classmethod
    def of(cls, data: Dataset) -> "RowForm":
        features = len(data.features)
        rows = spread_indices(len(data.values), max(_SAMPLED_VALUES // features, 8))
        sample = data.values[rows].astype(float)
        low, high = (np.nan_to_num(ends.reduce(sample, axis=0)) for ends in (np.fmin, np.fmax))
        # Pixels and channels are named alike but for a number, and resemble the next ones.
        series = len({re.sub(r"[\d.]+", "", name) for name in data.features}) == 1
        width = _picture_width(sample)
        fitting = "plain"
        if series and width:
            fitting = "pictures"
        elif series and features >= 12 and _steps(sample, 1) < 0.6 * _steps(sample, features // 3):
            fitting = "lines"
        elif data.source and 3 <= features <= _MOST_BARS and len(data.values) <= _SHORT_TABLE:
            fitting = "bars"
        if width is None and math.isqrt(features) ** 2 == features >= _LEAST_SIDE**2:
            width = math.isqrt(features)
        dark = np.mean(sample < low.min() + 0.25 * (high.max() - low.min()))
        classes = tuple(
            name
            for name, column in data.labels.items()
            if column.dtype.kind not in "iuf" or len(np.unique(column[rows])) <= _MOST_CLASSES
        )
        return cls(low, high, width, bool(dark > 0.5), fitting, classes)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The glyphs that can be drawn from the weights."""
        features = len(self.low)
        offered = {
            "pictures": self.width,
            "lines": features > 2,
            "bars": 2 < features <= _MOST_BARS,
        }
        return tuple(kind for kind, possible in offered.items() if possible)

    def valid_kind(self, wanted: str, colouring: Colouring) -> str:
        if wanted == "pies":
            labelled = colouring.key.startswith("label:") and colouring.of_rows is not None
            return wanted if labelled else "plain"
        return wanted if wanted in ("plain", *self.kinds) else self.fitting

    def plane(self, weights: np.ndarray, feature: int) -> np.ndarray:
        """One feature's weights, with 0 for what is only rounding beside the rows' range."""
        values, span = weights[:, feature], self.high[feature] - self.low[feature]
        return np.where(np.abs(values) < (1e-6 * span or 1e-12), 0, values)

    def glyphs(self, kind: str, weights: np.ndarray) -> Glyphs:
        """Bars have a scale each. The values of a picture or a line share one."""
        low, high = (self.low, self.high) if kind == "bars" else (self.low.min(), self.high.max())
        if kind == "lines":  # means span less than rows do, and a flat line says nothing
            low, high = weights.min(), weights.max()
        values = np.clip((weights - low) / np.where(high > low, high - low, 1), 0, 1)
        if kind == "pictures" and self.width:
            values = values.reshape(len(values), -1, self.width)
        return Glyphs(kind, values.astype(np.float32), self.strokes)


def _steps(sample: np.ndarray, lag: int) -> float:
    """How much a row's values differ from those `lag` places on."""
    steps = np.abs(sample[:, lag:] - sample[:, :-lag])
    return float(np.nansum(steps) / max(np.isfinite(steps).sum(), 1))


def _picture_width(sample: np.ndarray) -> int | None:
    """A pixel resembles the one below it, a row's width on, more than those to either side."""
    features = sample.shape[1]
    steps = {
        width: _steps(sample, width)
        for width in range(_LEAST_SIDE, features // _LEAST_SIDE + 1)
        if features % width == 0
    }
    dips = [
        width
        for width, step in steps.items()
        if step < 0.85 * min(_steps(sample, width - 2), _steps(sample, width + 2))
    ]
    return min(dips, key=steps.__getitem__, default=None)


def pies(categories: np.ndarray, winners: np.ndarray, units: int) -> Glyphs:
    """Each unit's rows in the order of their categories, read at even steps; −1 with no rows."""
    known = (categories >= 0) & (winners >= 0) & (winners < units)
    categories, winners = categories[known], winners[known]
    ordered = np.append(categories[np.lexsort((categories, winners))], -1)
    hits = np.bincount(winners, minlength=units)[:, None]
    places = hits.cumsum(axis=0) - hits + hits * (2 * np.arange(SECTORS) + 1) // (2 * SECTORS)
    return Glyphs("pies", ordered[np.where(hits > 0, places, -1)])
