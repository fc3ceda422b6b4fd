"""The picture behind a data set of pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.data.source import Source
from gridlab.memory import require_memory


@dataclass(frozen=True)
class Georeference:
    """Where an image lies on the Earth: by an affine transform, or by control points."""

    crs: str  # as WKT, or empty
    # x = a · column + b · row + c, and y = d · column + e · row + f
    transform: tuple[float, float, float, float, float, float]
    points: tuple[tuple[float, float, float, float, float], ...] = ()  # row, column, x, y, z

    @classmethod
    def of(cls, file: Any) -> "Georeference | None":
        """That of a data set that rasterio has open."""
        points, crs = file.gcps if file.gcps[0] else ([], file.crs)
        if not crs and not points and file.transform.is_identity:
            return None
        listed = tuple((each.row, each.col, each.x, each.y, each.z or 0.0) for each in points)
        return cls(crs.to_wkt() if crs else "", tuple(file.transform)[:6], listed)

    def profile(self) -> dict[str, Any]:
        """As the arguments with which rasterio writes a file."""
        from rasterio import CRS, Affine
        from rasterio.control import GroundControlPoint

        crs = CRS.from_wkt(self.crs) if self.crs else CRS()
        if self.points:
            return {"crs": crs, "gcps": [GroundControlPoint(*point) for point in self.points]}
        return {"crs": crs, "transform": Affine(*self.transform)}


@dataclass(frozen=True, eq=False)
class Scene:
    """An image of `height` × `width` pixels, of which a reduced copy is kept in memory."""

    height: int
    width: int
    # Every `step`-th pixel each way, h × w × bands in the file's type, and which hold data.
    reduced: np.ndarray
    valid: np.ndarray
    step: int
    # How many pixels of the full-size image hold data, and whether the rows are only some of them.
    pixels: int
    sampled: bool
    georeference: Georeference | None
    source: Source

    def every_pixel(self) -> tuple[np.ndarray, np.ndarray]:
        """All pixels that hold data, as rows × bands, and the row and column of each."""
        bands = self.reduced.shape[-1]
        require_memory(self.pixels * (80 + 8 * bands), f"list {self.pixels:,} pixels")
        parts = [(pixels[valid], np.argwhere(valid), top) for top, pixels, valid in self.blocks()]
        dtype = np.result_type(np.float32, self.reduced.dtype)
        values = np.concatenate([values for values, _, _ in parts], dtype=dtype)
        return values, np.concatenate([places + np.array([top, 0]) for _, places, top in parts])

    def blocks(self, rows: int = 128) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """The full-size image from the top: (first row, rows × width × bands, valid mask).

        Unless the reduced copy is the whole image, this reads the files again, and raises if they
        have moved or changed.
        """
        if self.step == 1:
            for top in range(0, self.height, rows):
                yield top, self.reduced[top : top + rows], self.valid[top : top + rows]
            return
        from gridlab.data.read import read_raster

        self.source.verify()
        raster = read_raster(self.source)
        for top in range(0, self.height, rows):
            window = np.s_[top : top + rows, :]
            yield top, raster.pixels(window), raster.valid(window)
