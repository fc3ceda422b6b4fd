"""An image classified at full size, a block at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from gridlab.data.readers.raster import gdal
from gridlab.data.scene import Scene
from gridlab.errors import GridlabError
from gridlab.lab.colours import category_colours, position_colours
from gridlab.lab.files import replacing
from gridlab.lab.run import Run
from gridlab.progress import check_interrupted, report, stage

GEOTIFF_SUFFIXES = (".tif", ".tiff")

_TILE = 256


def write_geotiff(run: Run, path: Path, clusters: bool, scene: Scene | None = None) -> None:
    """Each pixel's unit or cluster, in `scene` or else in the run's own image."""
    scene = scene or run.data.image
    assert scene
    classify, colours = _by_cluster(run) if clusters else _by_unit(run)
    # The type's largest number means no data, and a colour table needs 16 bits or fewer.
    dtype = np.min_scalar_type(len(colours))
    if dtype.itemsize > 2:
        raise GridlabError(
            f"A GeoTIFF with a colour table holds up to 65,535 classes, not {len(colours):,}."
        )
    nodata = np.iinfo(dtype).max
    profile = {"height": scene.height, "width": scene.width, "dtype": dtype, "nodata": nodata}
    profile |= {"tiled": True, "compress": "deflate", "zlevel": 1, "bigtiff": "if_safer"}
    # Made in memory, since GDAL does not report a disk that fills while it closes a file.
    with gdal() as rasterio, rasterio.MemoryFile() as memory:
        profile |= scene.georeference.profile() if scene.georeference else {}
        with memory.open(driver="GTiff", count=1, **profile) as file:
            file.write_colormap(1, dict(enumerate(colours.tolist())))
            for top, classes in _classified(scene, classify):
                window = (top, top + len(classes)), (0, scene.width)
                file.write(np.where(classes < 0, nodata, classes).astype(dtype), 1, window=window)
        with replacing(path) as temporary:
            temporary.write_bytes(memory.getbuffer())


def write_picture(run: Run, path: Path) -> None:
    """The pseudo-colour picture. Pixels with no data are transparent."""
    from PIL import Image

    scene = run.data.image
    assert scene
    classify, colours = _by_unit(run)
    palette = np.zeros((len(colours) + 1, 4), np.uint8)  # −1 picks the last
    palette[:-1, :3], palette[:-1, 3] = colours, 255
    picture = np.empty((scene.height, scene.width, 4), np.uint8)
    with stage(0, 0.6):
        for top, units in _classified(scene, classify):
            picture[top : top + len(units)] = palette.take(units, axis=0)
    with replacing(path) as temporary:
        Image.fromarray(picture).save(temporary, "PNG", compress_level=1)
        report(1)


Classify = Callable[[np.ndarray], np.ndarray]


def _by_unit(run: Run) -> tuple[Classify, np.ndarray]:
    return run.map.nearest, position_colours(run.state.lattice)


def _by_cluster(run: Run) -> tuple[Classify, np.ndarray]:
    run.prepared.check_present()
    map, clusters = run.map, run.clusters()
    colours = category_colours(clusters.count)
    return lambda rows: clusters.of_rows(map.two_nearest(rows)), colours


def _classified(scene: Scene, classify: Classify) -> Iterator[tuple[int, np.ndarray]]:
    """Each block's first row and its pixels' classes, with −1 for no data."""
    for top, pixels, valid in scene.blocks(_TILE):
        check_interrupted()
        classes = np.full(valid.shape, -1, np.int32)
        if valid.any():
            rows = pixels.reshape(valid.size, -1)
            classes[valid] = classify(rows if valid.all() else rows.compress(valid.ravel(), axis=0))
        report((top + len(valid)) / scene.height)
        yield top, classes
