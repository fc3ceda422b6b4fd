"""An image in memory: its bands, and which pixels hold data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.codes import evident_codes
from gridlab.data.scene import Georeference
from gridlab.errors import GridlabError

COLOURS = ("red", "green", "blue")


@dataclass(frozen=True, eq=False)
class Band:
    name: str
    pixels: np.ndarray
    nodata: float | None = None
    # 0 where the picture is transparent.
    alpha: np.ndarray | None = None
    # False if one quick look at all the file's bands showed no code.
    suspect: bool = True
    # Values that count as no data although the file does not say so.
    codes: tuple[float, ...] = ()

    @cached_property
    def evident(self) -> tuple[float, ...]:
        """Bytes have no room for a code, and a picture's white is none."""
        if self.nodata is not None or self.pixels.itemsize == 1 or self.name in COLOURS:
            return ()
        return tuple(evident_codes(self.pixels)) if self.suspect else ()

    def unpacked(self, scale: float, offset: float) -> "Band":
        pixels = self.pixels * np.float32(scale) + np.float32(offset)
        pixels[self.pixels == self.nodata] = np.nan
        return Band(self.name, pixels)


@dataclass(frozen=True, eq=False)
class Raster:
    bands: list[Band]
    georeference: Georeference | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bands[0].pixels.shape

    def choose(self, options: ReadOptions) -> "Raster":
        """The bands that `options` ask for, with their no-data value."""
        if max(options.bands, default=0) > len(self.bands):
            raise GridlabError(
                f"There is no band {max(options.bands)}: the image has {len(self.bands)}."
            )
        bands = [self.bands[number - 1] for number in dict.fromkeys(options.bands)] or self.bands
        if options.nodata != "auto":
            nodata = None if options.nodata == "none" else float(options.nodata)
            bands = [replace(band, nodata=nodata) for band in bands]
        elif not options.keep_codes:
            bands = [replace(band, codes=band.evident) for band in bands]
        return replace(self, bands=bands)

    def pixels(self, window: Any) -> np.ndarray:
        return np.stack([band.pixels[window] for band in self.bands], axis=-1)

    def valid(self, window: Any) -> np.ndarray:
        """False where any band lacks data. In a colour picture, 0 is no-data only as black."""
        planes = [band.pixels[window] for band in self.bands]
        valid = np.ones(planes[0].shape, bool)
        differs = []
        for band, plane in zip(self.bands, planes, strict=True):
            if plane.dtype.kind == "f":
                valid &= np.isfinite(plane)
            if band.alpha is not None:
                valid &= band.alpha[window] != 0
            for code in band.codes:
                valid &= plane != code
            if band.nodata is not None:
                differs.append(plane != _as_stored(band.nodata, plane.dtype))
        if differs:
            colour = all(band.name in COLOURS for band in self.bands)
            valid &= (np.logical_or if colour else np.logical_and).reduce(differs)
        return valid


def _as_stored(value: float, dtype: np.dtype) -> Any:
    """The value in the pixels' own type, in which the comparison is exact and quick."""
    if dtype.kind == "f":
        limit = float(np.finfo(dtype).max)
        # The extreme float is a usual no-data value, and is often written with too few digits.
        return dtype.type(np.sign(value) * limit if abs(value) > limit * 0.9999 else value)
    return int(value) if value.is_integer() else value
