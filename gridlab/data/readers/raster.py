"""Image files as bands of pixels, through rasterio (GDAL)."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.arrays import load_arrays, load_matlab
from gridlab.data.readers.bands import COLOURS, Band, Raster
from gridlab.data.readers.codes import code_like_ends
from gridlab.data.scene import Georeference
from gridlab.errors import GridlabError
from gridlab.memory import require_memory
from gridlab.progress import report, stage

SUFFIXES = ".tif .tiff .png .jpg .jpeg .jp2 .j2k .nc .nc4 .hdr .img .bsq .bil .bip"
ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
MAX_IMAGE_BYTES = 8 << 30
# None of these follows a link in a file, as a VRT does, which may name any other file or a URL.
_DRIVERS = ["GTiff", "PNG", "JPEG", "JP2OpenJPEG", "netCDF", "ENVI"]
_SETTINGS = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_CACHEMAX": 16 << 20,  # By default it would hold a second copy of the pixels.
    "GDAL_NUM_THREADS": "ALL_CPUS",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # That takes a file that is cut short without a word.
    "GTIFF_DIRECT_IO": "YES",  # So does this, which is thrice as quick: hence `_bytes_needed`.
}


@contextmanager
def gdal() -> Iterator[Any]:
    import rasterio

    unplaced = rasterio.errors.NotGeoreferencedWarning
    with rasterio.Env(**_SETTINGS), warnings.catch_warnings(action="ignore", category=unplaced):
        yield rasterio


def has_envi_header(path: Path, start: bytes) -> bool:
    headers = path.with_suffix(".hdr"), path.with_name(path.name + ".hdr")
    return b"\0" in start and any(header.is_file() for header in headers)


def read(path: Path, options: ReadOptions) -> Raster:
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return _read_cube(path, options)
    if path.suffix.lower() == ".hdr":
        beside = (path.with_suffix(end) for end in ("", ".img", ".dat", ".bsq", ".bil", ".bip"))
        raise GridlabError(
            f"{path.name} is ENVI's header. Open the file of pixels beside it"
            + next((f", {each.name}." for each in beside if each.is_file()), ".")
        )
    with gdal() as rasterio:

        def opened(name: str | Path) -> Any:
            return rasterio.DatasetReader(str(name), driver=_DRIVERS)

        for mask in path.parent.iterdir():  # GDAL would open it with any driver at all.
            if mask.name.lower() == f"{path.name}.msk".lower():
                opened(mask).close()
        with opened(path.absolute()) as file:
            names = [name for name in file.subdatasets if str(path.absolute()) in name]
            stated = re.search(
                r"^images=(\d+)", file.tags().get("TIFFTAG_IMAGEDESCRIPTION", ""), re.M
            )
            if stated and int(stated[1]) > max(len(names), file.count):
                raise GridlabError(
                    f"{path.name} is an ImageJ stack with one directory for all its slices. "
                    "Save it as OME-TIFF, or as a file for each slice."
                )
            if not names:
                return _read_dataset(file, path, palette=not stated)
            netcdf = file.driver == "netCDF"
        if netcdf and options.sheet:
            variables = Names([name.rpartition(":")[2] for name in names], "variable")
            names = [names[variables.find(options.sheet)[0]]]
        shapes = []
        for name in names:
            with opened(name) as part:
                shapes.append(part.shape)
        # Pages or variables of one size are the bands; others are thumbnails or a grid's bounds.
        shape = max(shapes, key=np.prod) if netcdf else shapes[0]
        names = [name for name, each in zip(names, shapes, strict=True) if each == shape]

        def read_part(name: str) -> Raster:
            with opened(name) as part:
                return _read_dataset(part, path, palette=False)

        parts = _read_each(names, read_part)
    bands = [band for part in parts for band in part.bands]
    if not netcdf and len(parts) > 1:
        bands = [replace(band, name=f"band{number}") for number, band in enumerate(bands, 1)]
    return Raster(bands, parts[0].georeference)


def stacked(paths: Sequence[Path], read_one: Callable[[Path], Raster]) -> Raster:
    """The bands of all the files, in their order."""
    rasters = _read_each(paths, read_one)
    for path, raster in zip(paths, rasters, strict=True):
        if raster.shape != rasters[0].shape:
            sizes = [" × ".join(map(str, each.shape)) for each in (raster, rasters[0])]
            raise GridlabError(
                f"{path.name} has {sizes[0]} pixels, but {paths[0].name} has {sizes[1]}. "
                "The bands of one image must have one size."
            )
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


def _read_each(parts: Sequence[Any], read_one: Callable[[Any], Raster]) -> list[Raster]:
    rasters, size = [], 0
    for index, part in enumerate(parts):
        with stage(index / len(parts), (index + 1) / len(parts)):
            rasters.append(read_one(part))
        _check_size(size := size + sum(band.pixels.nbytes for band in rasters[-1].bands))
    return rasters


def _check_size(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise GridlabError(f"The image unpacks to more than {MAX_IMAGE_BYTES >> 30} GB, the limit.")


def _read_cube(path: Path, options: ReadOptions) -> Raster:
    arrays = load_matlab(path) if path.suffix.lower() == ".mat" else load_arrays(path)
    names = sorted(arrays, key=lambda name: arrays[name].ndim != 3)
    cube = arrays[names[Names(names, "array").find(options.sheet or "1")[0]]]
    if cube.ndim not in (2, 3) or cube.dtype.kind not in "iuf":
        raise GridlabError(f"{path.name} holds no numbers in height × width × bands.")
    require_memory(cube.nbytes, f"read {path.name}")
    planes = np.moveaxis(np.atleast_3d(np.array(cube)), -1, 0)
    return Raster([Band(f"band{number}", plane) for number, plane in enumerate(planes, 1)])


def _read_dataset(file: Any, path: Path, palette: bool) -> Raster:
    if not file.count or "complex" in file.dtypes[0]:
        raise GridlabError(f"{path.name} holds no grid of real numbers.")
    size = file.count * file.height * file.width * np.dtype(file.dtypes[0]).itemsize
    _check_size(size)
    if path.stat().st_size < _bytes_needed(file, size):
        raise GridlabError(f"{path.name} is cut short: it lacks some of its pixels.")
    require_memory(size, f"read {path.name}")
    pixels = np.empty((file.count, *file.shape), file.dtypes[0])
    if file.tags(ns="IMAGE_STRUCTURE").get("INTERLEAVE") == "PIXEL":  # as in the file, for speed
        pixels = np.moveaxis(pixels.reshape(*file.shape, file.count), -1, 0)
    step = file.block_shapes[0][0]
    for blocks in row_blocks(-(-file.height // step), step * file.width * file.count, 1 << 24):
        rows = blocks.start * step, min(blocks.stop * step, file.height)
        report(rows[0] / file.height)
        file.read(window=(rows, (0, file.width)), out=pixels[:, slice(*rows)])
    planes, nodata, mask = list(pixels), list(file.nodatavals), None
    kinds = [each.name for each in file.colorinterp]
    # GDAL makes up a palette for plain black and white, and a map's palette only tells its classes.
    made_up = file.tags(1, "IMAGE_STRUCTURE").get("NBITS") == "1" and file.driver == "GTiff"
    made_up = made_up or "MINISWHITE" in file.tags(ns="IMAGE_STRUCTURE")
    if kinds == ["palette"] and palette and not made_up and not file.crs:
        colours = np.array(list(file.colormap(1).values()), np.uint8).T
        *planes, mask = (colour[planes[0]] for colour in colours)
        kinds, nodata = list(COLOURS), [None] * 3
    # Writers mark the fourth of a TIFF's four bands as alpha by default, whatever it measures.
    elif kinds[-1] == "alpha" and (file.driver != "GTiff" or _is_mask(planes[-1])):
        mask = planes.pop()
    elif [flag.name for flag in file.mask_flag_enums[0]] == ["per_dataset"]:
        mask = file.read_masks(1)
    names = [f"band{number}" for number in range(1, len(planes) + 1)]
    if len(planes) == 3 and kinds[0] == "red" and (file.driver != "GTiff" or pixels.itemsize == 1):
        names = list(COLOURS)
    elif file.driver == "ENVI":
        names = [stated or name for stated, name in zip(file.descriptions, names, strict=False)]
    elif file.driver == "netCDF":
        variable = file.tags(1)["NETCDF_VARNAME"]
        names = [variable] if len(planes) == 1 else [variable + name[4:] for name in names]
    suspect = bool(code_like_ends(pixels))
    bands = [Band(*each, mask, suspect) for each in zip(names, planes, nodata, strict=False)]
    if file.driver == "netCDF" and (file.scales[0], file.offsets[0]) != (1, 0):
        bands = [band.unpacked(file.scales[0], file.offsets[0]) for band in bands]
    if file.driver == "JPEG":
        bands = [_upright(band, file.tags().get("EXIF_Orientation", "1")) for band in bands]
    return Raster(bands, Georeference.of(file))


def _bytes_needed(file: Any, size: int) -> int:
    """Where the pixels end, in the formats for which GDAL would make up the missing ones."""
    if file.driver != "GTiff":
        return size if file.driver == "ENVI" else 0
    last = f"0_{(file.height - 1) // file.block_shapes[0][0]}"
    items = (f"BLOCK_{item}_{last}" for item in ("OFFSET", "SIZE"))
    return sum(int(file.get_tag_item(item, "TIFF", bidx=file.count) or 0) for item in items)


def _is_mask(plane: np.ndarray) -> bool:
    """Whether the plane is mostly wholly clear or wholly opaque."""
    sample = plane[:: max(1, len(plane) // 256), :: max(1, plane.shape[1] // 256)]
    opaque = sample.max()
    return opaque in (1, 255, 65535) and bool(np.isin(sample, [0, opaque]).mean() > 0.8)


def _upright(band: Band, orientation: str) -> Band:
    """As a camera's EXIF tag says to show it."""
    pixels = band.pixels.T if orientation in ("5", "6", "7", "8") else band.pixels
    down = -1 if orientation in ("3", "4", "7", "8") else 1
    across = -1 if orientation in ("2", "3", "6", "7") else 1
    return replace(band, pixels=pixels[::down, ::across])
