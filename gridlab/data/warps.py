"""The part of a transform that is not linear. It is plain data, which a session saves as JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gridlab.data.preparation import Curve, Ends
from gridlab.kernels.threads import in_chunks

# What becomes of a far outlier. A map trains with it "missing", and measures a row's distance with
# it "held" at its fence. A row is "placed" with it missing, or held if the row has nothing else.
Far = Literal["missing", "held", "placed"]

OPEN: Ends = (None, None)
_ROWS_AT_ONCE = 8192
_WIDE, _COLUMNS_AT_ONCE = 256, 128


def _is_open(ends: Ends) -> bool:
    return ends[0] is None and ends[1] is None


def _within(values: np.ndarray, ends: Ends) -> np.ndarray:
    return values if _is_open(ends) else np.clip(values, *ends)


@dataclass(frozen=True)
class ColumnWarp:
    """A feature is clipped, then fenced, then put through its curve."""

    feature: int
    clip: Ends = OPEN
    fence: Ends = OPEN  # beyond it lie the far outliers, in the file's units like the clip
    curve: Curve = "none"
    shift: float = 0.0  # log₁₀(x + shift)
    floor: float = 1.0  # stands in for x + shift where that has no logarithm
    cofactor: float = 1.0  # asinh(x ÷ cofactor)
    knots: tuple[float, ...] = ()  # rising values, between which the rank is interpolated
    ranks: tuple[float, ...] = ()

    def far(self, values: np.ndarray) -> np.ndarray:
        clipped = _within(values.astype(float), self.clip)
        return (clipped != _within(clipped, self.fence)) & ~np.isnan(clipped)

    def forward(self, values: np.ndarray) -> np.ndarray:
        return self.curved(_within(_within(values.astype(float), self.clip), self.fence))

    def curved(self, values: np.ndarray) -> np.ndarray:
        match self.curve:
            case "log":
                return np.log10(np.where(values <= -self.shift, self.floor, values + self.shift))
            case "asinh":
                return np.arcsinh(values / self.cofactor)
            case "rank":
                return np.where(np.isnan(values), np.nan, np.interp(values, self.knots, self.ranks))
        return values

    def backward(self, warped: np.ndarray) -> np.ndarray:
        match self.curve:
            case "log":
                return 10 ** np.minimum(warped, 300) - self.shift
            case "asinh":
                return np.sinh(np.clip(warped, -600, 600)) * self.cofactor
            case "rank":
                return np.interp(warped, self.ranks, self.knots)
        return warped

    def title(self, name: str) -> str:
        match self.curve:
            case "log":
                return f"log10({name} + {self.shift:g})" if self.shift else f"log10({name})"
            case "asinh":
                return f"asinh({name} / {self.cofactor:g})"
            case "rank":
                return f"rank({name})"
        return name


def _side_by_side(columns: list[ColumnWarp]) -> ColumnWarp:
    """Columns of one curve as one warp, with an array in place of each number."""
    fields: dict[str, Any] = {
        name: np.array([getattr(column, name) for column in columns])
        for name in ("feature", "shift", "floor", "cofactor")
    }
    for name in ("clip", "fence"):
        ends = np.array([getattr(column, name) for column in columns], float)  # None is NaN
        unbounded = np.isnan(ends)
        fields[name] = OPEN if unbounded.all() else np.where(unbounded, (-np.inf, np.inf), ends).T
    return ColumnWarp(curve=columns[0].curve, **fields)


@dataclass(frozen=True)
class RowWarp:
    """Rows are scaled and then brought to unit length. They come back at the usual length."""

    centre: tuple[float, ...]
    scale: tuple[float, ...]
    centred: bool  # each row on its own mean
    length: float = 1.0
    level: float = 0.0

    def measure(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scaled rows less their levels, and each one's length and level."""
        scaled = (values - np.array(self.centre)) / self.scale
        present = np.maximum((~np.isnan(scaled)).sum(axis=1, keepdims=True), 1)
        levels = np.zeros(present.shape)
        if self.centred:
            levels = np.nansum(scaled, axis=1, keepdims=True) / present
            scaled -= levels
        lengths = np.hypot.reduce(np.nan_to_num(scaled), axis=1, keepdims=True, initial=0)
        lengths[lengths < 1e-12 * abs(levels)] = 0  # a flat row, but for rounding
        # A row with gaps is as long as it would be if they were like its other values.
        return scaled, lengths * np.sqrt(len(self.scale) / present), levels

    def forward(self, values: np.ndarray) -> np.ndarray:
        scaled, lengths, _ = self.measure(values)
        return scaled / np.where(lengths > 0, lengths, np.inf)

    def backward(self, warped: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
        """At the usual length and level, or at those that match the values that `like` has."""
        if like is None:
            return (warped * self.length + self.level) * self.scale + self.centre
        _, lengths, levels = self.measure(like)
        _, own_lengths, own_levels = self.measure(
            np.where(np.isnan(like), np.nan, warped * self.scale + self.centre)
        )
        gains = lengths / np.where(own_lengths > 0, own_lengths, np.inf)
        return ((warped - own_levels) * gains + levels) * self.scale + self.centre


@dataclass(frozen=True)
class Warp:
    columns: tuple[ColumnWarp, ...] = ()
    rows: RowWarp | None = None

    @cached_property
    def _steps(self) -> list[ColumnWarp]:
        """A wide table comes a few rows at a time, so a call for each column would cost most."""
        if len(self.columns) < _WIDE:
            return list(self.columns)
        steps = [column for column in self.columns if column.curve == "rank"]
        for curve in ("none", "log", "asinh"):
            alike = [column for column in self.columns if column.curve == curve]
            starts = range(0, len(alike), _COLUMNS_AT_ONCE)
            steps += [_side_by_side(alike[start : start + _COLUMNS_AT_ONCE]) for start in starts]
        return steps

    @cached_property
    def fenced(self) -> list[ColumnWarp]:
        return [column for column in self.columns if column.fence != OPEN]

    @cached_property
    def curves(self) -> dict[int, ColumnWarp]:
        return {column.feature: column for column in self.columns if column.curve != "none"}

    @property
    def keeps_units(self) -> bool:
        """Whether warped values are still in the file's units."""
        return not (self.rows or self.curves)

    def forward(self, values: np.ndarray, far: Far = "placed") -> np.ndarray:
        """Rows × features, warped. Where there is nothing to do, they are `values` themselves."""
        if not (self.columns or self.rows):
            return values
        warped = np.empty(values.shape, np.result_type(values.dtype, np.float32))

        def fill(start: int, stop: int) -> None:
            warped[start:stop] = self._block(values[start:stop], far, warped.dtype)

        in_chunks(fill, len(values), _ROWS_AT_ONCE)
        return warped

    def _by_column(self, values: np.ndarray, far: Far, dtype: np.dtype) -> np.ndarray:
        block = values.astype(dtype)
        for column in self._steps:
            block[:, column.feature] = column.forward(values[:, column.feature])
        if self.fenced and far != "held":
            outliers = self.far(values)
            if far == "placed":
                outliers[(outliers | np.isnan(block)).all(axis=1)] = False
            block[outliers] = np.nan
        return block

    def _block(self, values: np.ndarray, far: Far, dtype: np.dtype) -> np.ndarray:
        block = self._by_column(values, far, dtype)
        if self.rows:
            block = self.rows.forward(block)
        # An infinity stays, so that the kernels refuse it and name its place.
        return np.where(np.isinf(values), values, block)

    def backward(self, warped: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
        """Normalised rows come back at the sizes of the rows `like`, if those are given."""
        if self.keeps_units:
            return warped
        if self.rows and like is not None:
            like = self._by_column(like, "placed", np.dtype(float))
        values = self.rows.backward(warped, like) if self.rows else warped.astype(float)
        for column in self._steps:
            values[..., column.feature] = column.backward(values[..., column.feature])
        return values

    def far(self, values: np.ndarray) -> np.ndarray:
        """Which cells of rows in the file's units are far outliers."""
        outliers = np.zeros(values.shape, bool)
        for column in self._steps:
            if not _is_open(column.fence):
                outliers[:, column.feature] = column.far(values[:, column.feature])
        return outliers

    def without_far(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.far(values), np.nan, values) if self.fenced else values

    def titles(self, features: list[str]) -> list[str]:
        """What each warped feature is."""
        titles = list(features)
        for column in self.columns:
            titles[column.feature] = column.title(features[column.feature])
        return [f"normalised({title})" for title in titles] if self.rows else titles

    def fits(self, features: int) -> bool:
        """Whether a warp from a file can be applied to rows of that many features."""
        rows = self.rows
        if rows and not (len(rows.centre) == len(rows.scale) == features and min(rows.scale) > 0):
            return False
        return all(
            0 <= column.feature < features
            and min(column.floor, column.cofactor) > 0
            and len(column.knots) == len(column.ranks)
            and bool(column.knots) == (column.curve == "rank")
            for column in self.columns
        )
