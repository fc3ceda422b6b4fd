from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

from gridlab import read_data
from gridlab.errors import GridlabError, Interrupted
from gridlab.lab.colours import category_colours, position_colours
from gridlab.lab.exports.kinds import export
from gridlab.lab.exports.placing import place
from gridlab.lab.run import Run
from gridlab.progress import watched
from tests.lab.exports.helpers import GEO_TAGS, scene_file, som, trained


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "scene.tif"
    pixels = scene_file(path)
    return trained(path, som(epochs=1)), pixels


def units_of(run, pixels, nodata):
    units = run.map.nearest(pixels.reshape(-1, 3)).reshape(pixels.shape[:2])
    return np.where(pixels.any(axis=2), units, nodata)


@pytest.mark.parametrize(("shape", "dtype"), [((15, 17), np.uint8), ((16, 16), np.uint16)])
def test_the_geotiff_of_units(scene, tmp_path, shape, dtype):
    run, nodata = Run.start(scene[0].data, som(shape)), np.iinfo(dtype).max
    export(run, "unit-image", tmp_path / "out.tif")
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        page = file.pages[0]
        assert (page.dtype, page.nodata) == (dtype, nodata)
        assert np.array_equal(page.asarray(), units_of(run, scene[1], nodata))
        colours = position_colours(run.map.lattice)
        assert np.array_equal(page.colormap.T[: len(colours)] // 257, colours)
        assert all(page.tags[code].value == GEO_TAGS[code][1] for code in (33550, 33922))
        assert file.geotiff_metadata["ProjectedCSTypeGeoKey"] == 31985


def test_the_geotiff_of_clusters(scene, tmp_path):
    run, pixels = scene
    export(run, "cluster-image", tmp_path / "out.tif")
    clusters, valid = run.clusters(), pixels.any(axis=2)
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        classes, colours = file.asarray(), file.pages[0].colormap.T // 257
    assert np.array_equal(classes[valid], clusters.of_rows(run.map.two_nearest(pixels[valid])))
    assert (classes[~valid] == 255).all()
    assert np.array_equal(colours[: clusters.count], category_colours(clusters.count))


def test_the_picture_is_transparent_where_there_is_no_data(scene, tmp_path):
    run, pixels = scene
    export(run, "picture", tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as image:
        picture, units = np.asarray(image), units_of(run, pixels, -1)
    assert np.array_equal(picture[..., 3], 255 * (units >= 0))
    colours = position_colours(run.map.lattice)
    assert np.array_equal(picture[units >= 0, :3], colours[units[units >= 0]])


def test_a_reduced_image_is_classified_from_its_file(scene, tmp_path):
    run, pixels = scene
    image = run.data.image
    small = replace(image, step=2, reduced=image.reduced[::2, ::2], valid=image.valid[::2, ::2])
    run = Run.start(replace(run.data, image=replace(small, sampled=True)), som())
    export(run, "unit-image", tmp_path / "out.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), units_of(run, pixels, 255))
    export(run, "rows", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert len(rows) == pixels.any(axis=2).sum()
    assert np.array_equal(rows["unit"], units_of(run, pixels, -1)[rows["pixel_y"], rows["pixel_x"]])


def test_the_rows_of_an_image_say_which_pixel_they_are(scene, tmp_path):
    run, pixels = scene
    export(run, "rows", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert len(rows) == 270 * 300 - 35
    assert np.array_equal(rows[run.data.features], pixels[rows["pixel_y"], rows["pixel_x"]])


def test_a_cancel_between_blocks_leaves_nothing(scene, tmp_path):
    done = []
    with pytest.raises(Interrupted), watched(lambda: bool(done), done.append):
        export(scene[0], "unit-image", tmp_path / "out.tif")
    assert done == [256 / 270] and not list(tmp_path.iterdir())


def test_a_second_image_is_placed_band_by_band(scene, tmp_path):
    run, second = scene[0], tmp_path / "second.tif"
    pixels = scene_file(second, (20, 30), seed=1)
    place(run, second, tmp_path / "out.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), units_of(run, pixels, 255))
    with pytest.raises(GridlabError, match="never overwrites"):
        place(run, second, second)
    with pytest.raises(GridlabError, match="has 2 bands, and the map was trained on 3"):
        place(run, read_data(second, bands=[1, 2]), tmp_path / "out.tif")
