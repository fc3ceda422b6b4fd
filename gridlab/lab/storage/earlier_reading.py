"""What format 1 says of a data set's file, brought up to today's readers."""

import io
import re
import struct
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

from gridlab.data.readers.raster import gdal
from gridlab.data.scene import Georeference

Json = dict[str, Any]

_BINARY = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq", ".npy", ".npz")


def migrate_reading(description: Json) -> None:
    """Spell out the options under which the file still gives the rows that were trained on."""
    source, image = description["source"], description["image"]
    if image:
        image["georeference"] = _georeference(image["georeference"])
        for each in (source, image["source"]):
            each["options"]["keep_codes"] = True
    elif source and not source["example"]:
        options, features = source["options"], description["features"]
        options |= {"keep_codes": True, "drop_limits": True, "keep_footer": True}
        column_of = {
            f"{each['column']}={level}": each["column"]
            for each in description["encodings"]
            for level in each["levels"]
        }
        columns = list(dict.fromkeys(column_of.get(name, name) for name in features))
        options.setdefault("features", columns)
        names = [*columns, *description["labels"]]
        if all(re.fullmatch(r"column\d+", name) for name in names):
            options.setdefault("header", 0)
        suffixes = [PureWindowsPath(path).suffix.lower() for path in source["paths"]]
        if suffixes and suffixes[0] not in _BINARY:
            options["format"] = "text"
        if suffixes == [".npz"] and "indices" in names:  # the parts of a sparse matrix
            options.setdefault("sheet", "indices")


def _georeference(tags: list[Any]) -> Json | None:
    """Format 1 kept a GeoTIFF's raw tags. GDAL reads them from an image of one pixel."""
    if not tags:
        return None
    from PIL import Image, TiffImagePlugin

    directory, tiff = TiffImagePlugin.ImageFileDirectory_v2(), io.BytesIO()
    try:
        for code, kind, _, value in tags:
            directory.tagtype[code] = kind
            directory[code] = value.encode() if isinstance(value, str) else value
        Image.new("L", (1, 1)).save(tiff, "TIFF", tiffinfo=directory)
        with gdal() as rasterio, rasterio.open(io.BytesIO(tiff.getvalue()), driver="GTiff") as file:
            found = Georeference.of(file)
    except (OSError, struct.error) as error:
        raise ValueError("its image's georeferencing is not valid") from error
    return asdict(found) if found else None
