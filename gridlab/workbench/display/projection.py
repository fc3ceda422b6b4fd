"""The input space as two or three axes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.data.components import principal_components, spread_indices, spread_sample
from gridlab.data.dataset import Dataset
from gridlab.data.transforms import Transform
from gridlab.lab.prepared import PreparedData
from gridlab.maps.map import Map
from gridlab.workbench.display.axes import LabelAxis, Ticks, curve_ticks, scattered

_SHOWN_ROWS = 100_000
_SHOWN_VALUES = 16_000_000
_SPREAD = "spread"  # the second axis of data with one feature


def shown_rows(data: Dataset) -> np.ndarray:
    """The rows that are drawn."""
    return spread_indices(len(data.values), min(_SHOWN_ROWS, _SHOWN_VALUES // len(data.features)))


def axis_options(data: Dataset) -> dict[str, str]:
    """Every axis on offer, by key."""
    features = len(data.features)
    options = {f"pc:{k}": f"PC {k}" for k in range(1, 4) if features > 2}
    options |= {f"feature:{name}": name for name in data.features}
    if features == 1:
        options[_SPREAD] = "(spread out to be seen)"
    return options | {f"label:{name}": f"{name} (label)" for name in data.labels}


def valid_axes(data: Dataset, wanted: tuple[str, ...]) -> tuple[str, ...]:
    options = axis_options(data)
    if len(wanted) in (2, 3) and all(key in options for key in wanted):
        return wanted
    if len(data.features) == 3:
        return tuple(options)[3:6]
    return tuple(options)[:2]


@dataclass(frozen=True, eq=False)
class Projection:
    """point = (warped − centre) @ matrix + offset. A feature's axis is not scaled.

    A label's axis places the rows alone: the units have no place on it.
    """

    data: Dataset
    axes: tuple[str, ...]
    titles: tuple[str, ...]
    transform: Transform
    matrix: np.ndarray  # features × axes
    offset: np.ndarray
    units: np.ndarray  # the length on each axis that training counts as 1
    labels: dict[int, LabelAxis]  # by axis

    @classmethod
    def of(cls, prepared: PreparedData, axes: tuple[str, ...]) -> "Projection":
        data, transform = prepared.data, prepared.transform
        matrix = np.zeros((len(data.features), len(axes)))
        offset, units = np.zeros(len(axes)), np.ones(len(axes))
        titles = [axis_options(data)[key] for key in axes]
        labels = {}
        if any(key.startswith("pc:") for key in axes):
            components = principal_components(prepared.rows.values, 3)
        for axis, key in enumerate(axes):
            kind, _, name = key.partition(":")
            if kind == "pc":
                matrix[:, axis] = components.axes[int(name) - 1] / transform.scale
                titles[axis] += f" ({components.shares[int(name) - 1]:.0%} of the variance)"
            elif kind == "feature":
                feature = data.features.index(name)
                matrix[feature, axis] = 1
                offset[axis], units[axis] = transform.centre[feature], transform.scale[feature]
                if transform.warping.rows:
                    titles[axis] += " (normalised)"
                elif column := transform.warping.curves.get(feature):
                    titles[axis] += f" ({column.curve} scale)"
            elif kind == "label":
                titles[axis], labels[axis] = name, LabelAxis.of(data.labels[name], axis)
        if len(axes) == 3:  # in the plane, two coordinates keep their true proportion
            for axis, label in labels.items():
                span = np.fmax.reduce(label.places) - np.fmin.reduce(label.places)
                units[axis] = span / 4 if span > 0 else 1
        return cls(data, axes, tuple(titles), transform, matrix, offset, units, labels)

    def for_file(self, data: Dataset) -> "Projection":
        """The same axes for another file's rows, which have labels of their own, or none."""
        labels = {}
        for axis in self.labels:
            name = self.axes[axis].removeprefix("label:")
            cells = data.labels.get(name, np.full(len(data.values), np.nan))
            labels[axis] = LabelAxis.of(cells, axis, like=self.data.labels[name])
        return replace(self, data=data, labels=labels)

    @property
    def whole(self) -> bool:
        """Whether the two axes are the whole input space, so that cells are true."""
        return self.matrix.shape == (2, 2) and bool(self.matrix.any(axis=1).all())

    @property
    def comparable(self) -> bool:
        """Whether lengths on the axes can be compared: all are the input's, or coordinates."""
        if self.labels:
            return sum(label.ticks is None for label in self.labels.values()) == len(self.axes)
        return _SPREAD not in self.axes

    @property
    def in_file_units(self) -> bool:
        return self.transform.warping.keeps_units

    @cached_property
    def ticks(self) -> list[Ticks | None]:
        """For each axis, its ticks if they are not those of an even scale."""
        ticks: list[Ticks | None] = [None] * len(self.axes)
        warp = self.transform.warping
        for axis, key in enumerate(self.axes):
            if axis in self.labels:
                ticks[axis] = self.labels[axis].ticks
            elif key.startswith("feature:") and not warp.rows:
                column = warp.curves.get(int(self.matrix[:, axis].argmax()))
                ticks[axis] = curve_ticks(column, *self.bounds[:, axis]) if column else None
        return ticks

    def project(self, warped: np.ndarray) -> np.ndarray:
        """A gap counts as the mean; a row with nothing to show on an axis has NaN there."""
        used = self.matrix.any(axis=1)
        centred = warped[:, used] - self.transform.centre[used]
        gaps = np.isnan(centred)
        centred[gaps] = 0
        points = np.einsum("rf,af->ra", centred, self.matrix[used].T.copy()) + self.offset
        if gaps.any():
            points[~(~gaps @ (self.matrix[used] != 0))] = np.nan
        return points

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        blocks = np.array_split(rows, 1 + rows.size * len(self.matrix) // (1 << 19))
        points = np.vstack([self.project(self.transform.warp(self.data.values[b])) for b in blocks])
        for axis, label in self.labels.items():
            points[:, axis] = label.places[rows]
        return self._spread(points, scattered(rows))

    def of_units(self, map: Map) -> np.ndarray:
        points = self.project(map.warped_weights)
        for axis in self.labels:
            points[:, axis] = self.bounds[:, axis].mean()
        return self._spread(points, np.linspace(0, 1, len(points)))

    def _spread(self, points: np.ndarray, heights: np.ndarray) -> np.ndarray:
        points[:, [key == _SPREAD for key in self.axes]] = heights[:, None]
        return points

    def moved(self, map: Map, unit: int, shift: np.ndarray) -> np.ndarray:
        """A unit's weight, in the file's units, by the least change that shifts its point."""
        scale = self.transform.scale
        change = np.linalg.pinv((self.matrix * scale[:, None]).T) @ shift * scale
        return self.transform.unwarp(map.warped_weights[unit] + change)

    @cached_property
    def points(self) -> np.ndarray:
        return self.of_rows(shown_rows(self.data))

    @cached_property
    def bounds(self) -> np.ndarray:
        """The least and the greatest coordinate on each axis."""
        ends = np.nan_to_num(
            [np.fmin.reduce(self.points.T, axis=1), np.fmax.reduce(self.points.T, axis=1)]
        )
        # An axis on which all rows are equal gets a width around them.
        widths = np.where(ends[0] == ends[1], np.maximum(abs(ends[0]) * 1e-6, self.units), 0)
        return ends + np.outer((-0.5, 0.5), widths)

    @cached_property
    def support(self) -> Any:
        """A function that tells which of some points lie among the data."""
        from scipy.spatial import KDTree

        points = spread_sample(self.points, 20_000) / self.units
        points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)
        if len(points) < 8:
            return lambda others: np.ones(len(others), bool)
        tree = KDTree(points)
        radius = 1.3 * np.quantile(tree.query(points, [5])[0], 0.9)
        return lambda others: (
            tree.query(others / self.units, distance_upper_bound=radius)[0] < np.inf
        )
