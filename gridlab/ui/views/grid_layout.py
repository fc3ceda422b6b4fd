"""Any lattice laid flat: a long chain in rows, and more than two axes as slices."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage

from gridlab.maps.lattice import Hexagonal, Lattice, Rectangular
from gridlab.ui.views.painting import image_of

_STRAIGHT_CHAIN = 16


@dataclass(frozen=True, eq=False)
class GridLayout:
    """Units in the cells of a table. y runs downward."""

    cells: np.ndarray  # units × (column, row)
    pitch: tuple[float, float] = (1, 1)
    span: int = 1  # the columns that a unit covers
    captions: tuple[tuple[float, float, str], ...] = ()
    wired: bool = False  # whether the connections say more than the cells do

    @property
    def points(self) -> np.ndarray:
        return (self.cells + np.array([self.span, 1]) / 2) * self.pitch

    @property
    def rectangle(self) -> QRectF:
        low, high = self.cells.min(axis=0), self.cells.max(axis=0) + np.array([self.span, 1])
        return QRectF(*(low * self.pitch), *((high - low) * self.pitch))

    def image(self, colours: np.ndarray) -> QImage:
        """A pixel a cell, to be stretched over `rectangle`."""
        columns, rows = (self.cells - self.cells.min(axis=0)).T
        pixels = np.zeros((rows.max() + 1, columns.max() + self.span), np.uint32)
        for part in range(self.span):
            pixels[rows, columns + part] = colours
        return image_of(pixels)


@lru_cache(maxsize=8)
def grid_layout(lattice: Lattice) -> GridLayout:
    if isinstance(lattice, Hexagonal):
        return GridLayout(lattice.cells[:, ::-1], (0.5, math.sqrt(0.75)), span=2)
    if not isinstance(lattice, Rectangular):
        return GridLayout(np.round(lattice.positions[:, ::-1]).astype(int), wired=True)
    if len(lattice.shape) == 1:
        return _winding(lattice.units)
    return _slices(lattice) if len(lattice.shape) > 2 else GridLayout(lattice.cells[:, ::-1])


def _winding(units: int) -> GridLayout:
    width = units if units <= _STRAIGHT_CHAIN else math.ceil(math.sqrt(1.5 * units))
    rows, columns = np.divmod(np.arange(units), width)
    return GridLayout(
        np.column_stack([np.where(rows % 2, width - 1 - columns, columns), rows]), wired=True
    )


def _slices(lattice: Rectangular) -> GridLayout:
    """A sheet of the first two axes for each place on the others."""
    height, width, *rest = lattice.shape
    sheets = math.prod(rest)
    across = (
        rest[-1]
        if len(rest) > 1
        else min(sheets, math.ceil(math.sqrt(1.3 * sheets * height / width)))
    )
    across = math.ceil(sheets / math.ceil(sheets / across))  # rows of even length
    gap = 1 + max(height, width) // 5
    corners = np.column_stack(np.divmod(np.arange(sheets), across)[::-1]) * (
        width + 1,
        height + gap,
    )
    sheet = np.ravel_multi_index(tuple(lattice.cells[:, 2:].T), rest)
    names = (f"slice {','.join(map(str, place))}" for place in np.ndindex(*rest))
    captions = tuple((x, y, name) for (x, y), name in zip(corners.tolist(), names, strict=True))
    return GridLayout(corners[sheet] + lattice.cells[:, 1::-1], captions=captions)
