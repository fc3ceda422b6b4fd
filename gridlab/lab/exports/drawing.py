"""A map as SVG paths, for a page that is made without Qt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.lab.colour_scale import limits
from gridlab.lab.grid_geometry import GridGeometry

_CELL = 100  # a unit's width in the drawing, so that whole numbers are fine enough
_LEVELS = 32
# Stops of viridis, the scale that the window uses.
SCALE = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)

Fill = tuple[str, str]  # a colour, and the path of the units that have it


def hex_colours(colours: np.ndarray) -> list[str]:
    return ["#" + bytes(colour).hex() for colour in colours.astype(np.uint8)]


def _scale_colours() -> list[str]:
    stops = np.array([list(bytes.fromhex(code[1:])) for code in SCALE])
    places = np.linspace(0, len(stops) - 1, _LEVELS)
    channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
    return hex_colours(np.column_stack(channels).round())


def _strokes(segments: np.ndarray) -> str:
    return "".join(
        f"M{a} {b}L{c} {d}" for a, b, c, d in segments.reshape(-1, 4).round().astype(int)
    )


@dataclass(frozen=True, eq=False)
class Drawing:
    geometry: GridGeometry

    @cached_property
    def points(self) -> np.ndarray:
        return (self.geometry.points * _CELL).round().astype(int)

    @property
    def hexagonal(self) -> bool:
        return self.geometry.span == 2

    @property
    def box(self) -> tuple[int, ...]:
        """Left, top, width and height."""
        low, high = self.points.min(axis=0) - 0.7 * _CELL, self.points.max(axis=0) + 0.7 * _CELL
        return tuple(int(each) for each in (*low, *(high - low)))

    def fills(self, codes: np.ndarray, palette: list[str]) -> list[Fill]:
        """A unit of code −1 is left blank."""
        shape = "m0-58l50 29v58l-50 29-50-29v-58z" if self.hexagonal else "m-50-50h100v100h-100z"
        return [
            (
                palette[code],
                "".join(f"M{x} {y}{shape}" for x, y in self.points[codes == code].tolist()),
            )
            for code in np.unique(codes[codes >= 0])
        ]

    def shaded(self, values: np.ndarray) -> tuple[list[Fill], tuple[float, float]]:
        """The units coloured by a quantity, and the ends of its scale."""
        low, high = limits(values)
        levels = np.clip((values - low) / (high - low or 1), 0, 1) * (_LEVELS - 1)
        codes = np.nan_to_num(levels.round(), nan=-1).astype(int)
        return self.fills(codes, _scale_colours()), (low, high)

    def borders(self, of_units: np.ndarray) -> str:
        """The edges between neighbours that are in different segments."""
        ends = self.points[self.geometry.borders(of_units)]
        across = (ends[:, 1] - ends[:, 0])[:, None, ::-1] * [(1, -1), (-1, 1)]
        half = 0.29 if self.hexagonal else 0.5
        return _strokes(ends.mean(axis=1, keepdims=True) + half * across)

    def wires(self, connections: np.ndarray) -> str:
        """The connections between adjacent cells, where the cells alone do not tell them."""
        ends = self.points[connections]
        near = np.hypot(*(ends[:, 0] - ends[:, 1]).T) < 1.5 * _CELL
        return _strokes(ends[near]) if self.geometry.wired else ""

    def middle(self, units: np.ndarray) -> list[int]:
        """The place of that one of `units` which lies most among the others."""
        points = self.points[units]
        nearest = np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()
        return list(points[nearest].tolist())
