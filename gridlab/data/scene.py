"""The picture behind a data set of pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.data.source import Source

# A TIFF tag as tifffile's `extratags` takes it: code, type, count, value.
Tag = tuple[int, int, int, Any]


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
    # The GeoTIFF tags that place the image on the Earth.
    georeference: tuple[Tag, ...]
    source: Source

    def blocks(self, rows: int = 128) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """The full-size image from the top: (first row, rows × width × bands, valid mask).

        Unless the reduced copy is the whole image, this reads the files again, and raises if they
        have moved or changed.
        """
        if self.step == 1:
            for top in range(0, self.height, rows):
                yield top, self.reduced[top : top + rows], self.valid[top : top + rows]
            return
        from gridlab.data.readers.raster import read_raster

        self.source.verify()
        raster = read_raster(self.source.paths).choose(self.source.options)
        for top in range(0, self.height, rows):
            window = np.s_[top : top + rows, :]
            yield top, raster.pixels(window), raster.valid(window)
