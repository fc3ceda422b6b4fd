"""Image files as bands of pixels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.errors import GridlabError, Interrupted
from gridlab.memory import require_memory
from gridlab.progress import report, stage

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg")
MAX_IMAGE_BYTES = 8 << 30
# Pixel scale, tie points, transformation, and the GeoKeys with their numbers and texts.
_GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737)
_GDAL_NODATA = 42113
_COLOURS = ("red", "green", "blue")


@dataclass(frozen=True, eq=False)
class Band:
    name: str
    pixels: np.ndarray
    nodata: float | None = None
    # 0 where the picture is transparent.
    alpha: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Raster:
    bands: list[Band]
    georeference: tuple[tuple[int, int, int, Any], ...] = ()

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
            if band.nodata is not None:
                differs.append(plane != _as_stored(band.nodata, plane.dtype))
        if differs:
            colour = all(band.name in _COLOURS for band in self.bands)
            valid &= (np.logical_or if colour else np.logical_and).reduce(differs)
        return valid


def _as_stored(value: float, dtype: np.dtype) -> Any:
    """The value in the pixels' own type, in which the comparison is exact and quick."""
    if dtype.kind == "f":
        limit = float(np.finfo(dtype).max)
        # The extreme float is a usual no-data value, and is often written with too few digits.
        return dtype.type(np.sign(value) * limit if abs(value) > limit * 0.9999 else value)
    return int(value) if value.is_integer() else value


def read_raster(paths: Sequence[Path]) -> Raster:
    """The bands of all the files, in their order."""
    rasters: list[Raster] = []
    for index, path in enumerate(paths):
        room = MAX_IMAGE_BYTES - sum(band.pixels.nbytes for each in rasters for band in each.bands)
        with stage(index / len(paths), (index + 1) / len(paths)):
            rasters.append(raster := _read_file(path, room))
        if raster.shape != rasters[0].shape:
            sizes = [" × ".join(map(str, each.shape)) for each in (raster, rasters[0])]
            raise GridlabError(
                f"{path.name} has {sizes[0]} pixels, but {paths[0].name} has {sizes[1]}. "
                "The bands of one image must have one size."
            )
    if len(paths) == 1:
        return rasters[0]
    stems = [path.stem for path in paths]
    shared = len(scene_prefix(stems))
    bands = [
        replace(band, name=stem[shared:] + (f" {band.name}" if len(raster.bands) > 1 else ""))
        for stem, raster in zip(stems, rasters, strict=True)
        for band in raster.bands
    ]
    return Raster(bands, rasters[0].georeference)


def scene_prefix(stems: list[str]) -> str:
    """What the names of a scene's files share, up to an underscore: "LT5_" of LT5_B1 and LT5_B2."""
    shared = os.path.commonprefix(stems)  # noqa: RUF071 (these are names, not paths)
    return shared[: shared.rfind("_") + 1]


def _read_file(path: Path, room: int) -> Raster:
    try:
        if path.suffix.lower() in (".tif", ".tiff"):
            return _read_tiff(path, room)
        return _read_picture(path)
    except (GridlabError, Interrupted, MemoryError):
        raise
    except Exception as error:  # Each codec fails on a damaged file in a way of its own.
        raise GridlabError(f"{path.name} is not an image that can be read: {error}.") from error


def _bands(planes: list[np.ndarray], colour: bool, alpha: bool, nodata: float | None) -> list[Band]:
    mask = planes.pop() if alpha else None
    names = (
        _COLOURS if colour and len(planes) == 3 else [f"band{n + 1}" for n in range(len(planes))]
    )
    return [Band(name, plane, nodata, mask) for name, plane in zip(names, planes, strict=True)]


def _read_picture(path: Path) -> Raster:
    from imagecodecs import png_decode
    from PIL import Image, ImageOps

    with Image.open(path) as picture:
        if picture.format == "PNG":  # Pillow would cut 16-bit colours to 8 bits.
            pixels = png_decode(path.read_bytes())
        else:
            upright = ImageOps.exif_transpose(picture)
            pixels = np.asarray(upright if upright.mode == "L" else upright.convert("RGB"))
    planes = list(np.moveaxis(np.atleast_3d(pixels), -1, 0))
    return Raster(_bands(planes, True, len(planes) in (2, 4), None))


def _read_tiff(path: Path, room: int) -> Raster:
    import tifffile
    from tifffile import EXTRASAMPLE, PHOTOMETRIC

    with tifffile.TiffFile(path) as file:
        first = file.pages.first
        # Bands may be pages of one size; smaller pages are overviews.
        pages = [page.aspage() for page in file.pages if page.shape == first.shape]
        masks = [page for page in file.pages if page.aspage().is_mask]
        pages = [page for page in pages if not page.is_mask]
        if (size := sum(page.nbytes for page in pages)) > room:
            raise GridlabError(
                f"The image unpacks to more than {MAX_IMAGE_BYTES >> 30} GB, the limit."
            )
        require_memory(size, f"read {path.name}")
        if first.dtype is None or first.dtype.kind not in "biuf":
            raise GridlabError(f"The pixels of {path.name} are not real numbers.")
        planes = []
        for index, page in enumerate(pages):
            with stage(index / len(pages), (index + 1) / len(pages)):
                planes += _decode(page)
        if (
            first.photometric == PHOTOMETRIC.PALETTE
            and first.colormap is not None
            and not first.is_geotiff
        ):
            planes = [(colours >> 8).astype(np.uint8)[planes[0]] for colours in first.colormap]
        alpha = len(pages) == 1 and first.extrasamples[-1:] in (
            (EXTRASAMPLE.ASSOCALPHA,),
            (EXTRASAMPLE.UNASSALPHA,),
        )
        # Writers mark the fourth of four bands as alpha by default, whatever it measures.
        alpha = alpha and _is_mask(planes[-1])
        if not alpha and masks and masks[0].shape == planes[0].shape:
            planes, alpha = [*planes, masks[0].asarray()], True
        stated = first.tags.valueof(_GDAL_NODATA)
        nodata = float(stated.replace(",", ".")) if stated else None
        colour = first.photometric >= PHOTOMETRIC.RGB and planes[0].dtype == np.uint8
        tags = [tag for code in _GEO_TAGS if (tag := first.tags.get(code)) is not None]
        georeference = tuple(
            (tag.code, int(tag.dtype), tag.count, _plain(tag.value)) for tag in tags
        )
    return Raster(_bands(planes, colour, alpha, nodata), georeference)


def _is_mask(plane: np.ndarray) -> bool:
    """Whether the plane is mostly wholly clear or wholly opaque."""
    sample = plane[:: max(1, len(plane) // 256), :: max(1, plane.shape[1] // 256)]
    opaque = np.iinfo(plane.dtype).max if plane.dtype.kind in "iu" else 1
    return bool((sample == opaque).any() and np.isin(sample, [0, opaque]).mean() > 0.8)


def _plain(value: Any) -> Any:
    return value if isinstance(value, str) else tuple(np.ravel(value).tolist())


def _decode(page: Any) -> list[np.ndarray]:
    """A page's bands, decoded a strip or tile at a time so that it can be cancelled."""
    _, depth, height, width, _ = page.shaped
    if page.is_contiguous or depth > 1:
        report(0)
        pixels = page.asarray(squeeze=False).reshape(page.shaped)
    else:
        pixels = np.empty(page.shaped, page.dtype)
        segments = page.segments(maxworkers=os.cpu_count(), buffersize=1 << 24)
        for done, (segment, (plane, _, top, left, _), shape) in enumerate(segments):
            report(done / len(page.dataoffsets))
            target = pixels[plane, 0, top : top + shape[1], left : left + shape[2]]
            # Tiles overhang the edges, and a sparse file leaves out those that hold no data.
            target[...] = (
                page.nodata if segment is None else segment[0, : height - top, : width - left]
            )
    if pixels.dtype == bool:
        pixels = pixels.view(np.uint8)
    return [band for plane in pixels for layer in plane for band in np.moveaxis(layer, -1, 0)]
