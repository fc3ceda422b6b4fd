"""From an image's bands to a data set of its pixels."""

import math

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.dataset import Dataset
from gridlab.data.readers.bands import Raster
from gridlab.data.readers.table import column_names
from gridlab.data.scene import Scene
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.progress import report

# Past either, the rows are a sample of the pixels.
MAX_ROWS = 1_000_000
MAX_VALUES = 32_000_000
# Past this many pixels, the picture that is kept is a reduced copy.
MAX_PICTURE = 500_000


def assemble_image(raster: Raster, source: Source, name: str) -> Dataset:
    raster = raster.choose(source.options)
    (height, width), bands = raster.shape, len(raster.bands)
    blocks = list(row_blocks(height, width, cells=1 << 19))
    masks = []
    for rows in blocks:
        report(0.7 * rows.start / height)
        masks.append(raster.valid(rows))
    counts = [int(np.count_nonzero(mask)) for mask in masks]
    pixels = sum(counts)
    if pixels < 2:
        raise GridlabError(f"Too few pixels hold data: {pixels}. Check the no-data value.")
    size = min(pixels, MAX_ROWS, MAX_VALUES // bands)
    dtype = np.result_type(np.float32, *{band.pixels.dtype for band in raster.bands})
    values = np.empty((size, bands), dtype)
    random = np.random.default_rng(0)
    seen = taken = 0
    for rows, mask, count in zip(blocks, masks, counts, strict=True):
        report(0.7 + 0.3 * rows.start / height)
        # Each block gives its share of the sample, so that no list of all pixels is needed.
        seen += count
        share = seen * size // pixels - taken
        chosen = np.flatnonzero(mask)
        if share < count:
            chosen = chosen[np.sort(random.choice(count, share, replace=False))]
        values[taken : taken + share] = raster.pixels(
            (rows.start + chosen // width, chosen % width)
        )
        taken += share
    step = math.ceil(math.sqrt(height * width / min(MAX_PICTURE, MAX_VALUES // bands)))
    window = np.s_[::step, ::step]
    scene = Scene(
        height=height,
        width=width,
        reduced=raster.pixels(window),
        valid=raster.valid(window),
        step=step,
        pixels=pixels,
        sampled=size < pixels,
        georeference=raster.georeference,
        source=source,
    )
    empty = height * width - pixels
    return Dataset(
        values,
        column_names([band.name for band in raster.bands], bands),
        name=name,
        source=source,
        image=scene,
        notes=_notes(raster, scene, size),
        left_out=(f"{empty:,} of {height * width:,} pixels: no data.",) if empty else (),
    )


def _notes(raster: Raster, scene: Scene, size: int) -> tuple[str, ...]:
    notes = []
    if scene.sampled:
        notes.append(
            f"Training and live measures use a seeded sample of {size:,} "
            f"of the {scene.pixels:,} pixels."
        )
    if scene.step > 1:
        notes.append(f"The live picture is a copy reduced {scene.step} times each way.")
    if codes := sorted({code for band in raster.bands for code in band.codes}):
        notes.append(f"Evident fill values count as no data: {', '.join(f'{c:g}' for c in codes)}.")
    corners = (np.array([0, 0, -1, -1]), np.array([0, -1, 0, -1]))
    unmarked = raster.valid(corners).all() and not raster.pixels(corners).any()
    if unmarked and scene.georeference and scene.source.options.nodata == "auto":
        notes.append(
            "The corners are 0 in every band. If that is fill, set the no-data value to 0."
        )
    return tuple(notes)
