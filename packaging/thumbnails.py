"""Draw each gallery entry's finished map into resources/gallery. Run it after changing an entry."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gridlab.data.components import principal_components, spread_sample
from gridlab.lab.colours import category_colours, position_colours
from gridlab.lab.papers.gallery import Entry, entries
from gridlab.lab.papers.reproduction import result_of
from gridlab.maps.lattice import Grid

FOLDER = Path(__file__).parents[1] / "resources" / "gallery"
SIZE = 192
_DRAWN = 4 * SIZE  # and then reduced, which smooths the lines
# These show on a light and on a dark background.
_DATA, _MAP = (135, 150, 170, 110), (20, 135, 210, 255)


def thumbnail(entry: Entry) -> Image.Image:
    result = result_of(next(iter(entry.maps.values())), entry.dataset(), seed=0)
    data, map = result.data, result.measurement.map
    if data.image:
        pixels = position_colours(map.lattice)[result.winners]
        picture = Image.fromarray(pixels.reshape(data.image.height, data.image.width, 3))
        return picture.resize((SIZE, SIZE), Image.Resampling.NEAREST)

    rows, units = spread_sample(data.values, 8000), map.weights
    colours = [_MAP] * len(units)
    if len(data.features) > 2 and isinstance(map.lattice, Grid):
        # The entry is about the shape of the grid.
        rows, units = rows[:0, :2], map.positions[:, ::-1] * (1, -1)
        colours = [tuple(each) for each in category_colours(len(units))[map.lattice.parts]]
    elif len(data.features) > 2:
        mean, axes, *_ = principal_components(rows, 2)
        rows, units = (rows - mean) @ axes.T, (units - mean) @ axes.T

    both = np.vstack([rows, units])
    centre, span = (both.min(axis=0) + both.max(axis=0)) / 2, np.ptp(both, axis=0).max()
    rows, units = (
        _DRAWN * (0.5 + (0.92, -0.92) * (each - centre) / span) for each in (rows, units)
    )
    image = Image.new("RGBA", (_DRAWN, _DRAWN))
    draw = ImageDraw.Draw(image)
    for point in rows:
        draw.circle(tuple(point), 5, _DATA)
    for pair in map.connections:
        draw.line(units[pair].ravel().tolist(), colours[pair[0]], 6)
    for point, colour in zip(units, colours, strict=True):
        draw.circle(tuple(point), 8, colour)
    return image.resize((SIZE, SIZE), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    for entry in entries():
        image = thumbnail(entry).quantize(128, Image.Quantize.FASTOCTREE)
        image.save(FOLDER / f"{entry.name}.png", optimize=True)
