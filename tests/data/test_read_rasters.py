"""Which pixels hold data, where they lie, and what else GDAL reads."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import rasterio
import scipy.io
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from rasterio.control import GroundControlPoint

from gridlab import export, read_data
from gridlab.errors import GridlabError
from tests.lab.exports.helpers import trained

pytestmark = [
    pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning"),
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
]
BANDS = np.random.default_rng(0).integers(1, 250, (4, 32, 48)).astype(np.uint16)
PLACE = rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)
TOP = np.repeat(np.arange(32) < 16, 48).reshape(32, 48)


def rows(bands):
    return bands.reshape(len(bands), -1).T


def opened(path, bands=BANDS, **how):
    count, height, width = bands.shape
    how = {"driver": "GTiff", "dtype": bands.dtype} | how
    return rasterio.open(path, "w", count=count, height=height, width=width, **how)


def saved(path, bands=BANDS, **how):
    with opened(path, bands, **how) as file:
        file.write(bands)
    return path


@pytest.mark.parametrize("kind", ["alpha", "lerc", "sparse", "inner mask", "mask file", "fill"])
def test_pixels_with_no_data_do_not_train(tmp_path, kind):
    path, floats = tmp_path / "a [1]#!.tif", BANDS.astype(np.float32)
    if kind == "alpha":
        with opened(path, bands := np.vstack([floats, [TOP * np.float32(255)]])) as file:
            file.colorinterp = [*file.colorinterp[:4], rasterio.enums.ColorInterp.alpha]
            file.write(bands)
    elif kind == "lerc":
        saved(path, np.where(TOP, floats, np.nan), compress="lerc", nodata=np.nan)
    elif kind == "sparse":
        tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True}
        with opened(path, floats, nodata=np.finfo(np.float32).min, **tiles) as file:
            file.write(floats[:, :16], window=((0, 16), (0, 48)))
    elif kind == "fill":
        saved(path, np.where(TOP, floats, -9999))
        assert len(read_data(path, keep_codes=True).values) == TOP.size
    else:
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=kind == "inner mask"), opened(path) as file:
            file.write(BANDS)
            file.write_mask(TOP)
    assert_array_equal(read_data(path).values, rows(BANDS[:, :16]))


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.tif", {}),
        ("a.tif", {"tiled": True, "blockxsize": 16, "blockysize": 16}),
        ("a.tif", {"compress": "deflate"}),
        ("a.png", {"driver": "PNG"}),
        ("a.jpg", {"driver": "JPEG"}),
        ("a.img", {"driver": "ENVI"}),
    ],
)
def test_an_image_that_is_cut_short_is_refused(tmp_path, name, how):
    whole = saved(path := tmp_path / name, BANDS[:3].astype(np.uint8), **how).read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(GridlabError, match=name):
        read_data(path)


def test_a_fourth_band_that_is_only_called_alpha_trains(tmp_path):
    path = saved(tmp_path / "a.tif", BANDS.astype(np.uint8))
    assert_array_equal(read_data(path).values, rows(BANDS))


@pytest.mark.parametrize("kind", ["world file", "accents", "control points"])
def test_an_export_lies_where_its_image_does(tmp_path, kind):
    path, crs = tmp_path / "a.tif", rasterio.CRS.from_proj4("+proj=tmerc +lon_0=7.3 +datum=WGS84")
    points = [GroundControlPoint(y, x, 9 + x, 50 - y) for y, x in ((0, 0), (0, 9), (9, 0))]
    if kind == "world file":
        saved(path).with_suffix(".tfw").write_text("30\n0\n0\n-30\n500015\n3999985\n")
    elif kind == "accents":
        saved(path, crs=crs.to_wkt().replace("unknown", "Réseau côtier", 1), transform=PLACE)
    else:
        saved(path, crs=crs, gcps=points)
    export(trained(path), "unit-image", tmp_path / "out.tif")
    with rasterio.open(tmp_path / "out.tif") as file:
        if kind == "control points":
            assert [(each.col, each.y) for each in file.gcps[0]] == [(0, 50), (9, 50), (0, 41)]
        else:
            assert file.transform == PLACE
        assert kind != "accents" or "Réseau côtier" in file.crs.to_wkt()


def test_envi_and_jpeg_2000(tmp_path):
    saved(tmp_path / "a.jp2", driver="JP2OpenJPEG", quality=100, reversible=True)
    saved(tmp_path / "a.dat", driver="ENVI")
    for name in ("a.jp2", "a.dat"):
        assert_array_equal(read_data(tmp_path / name).values, rows(BANDS))
    with pytest.raises(GridlabError, match=r"beside it, a\.dat"):
        read_data(tmp_path / "a.hdr")


def test_netcdf_variables_are_bands_in_their_own_units(tmp_path):
    with scipy.io.netcdf_file(path := tmp_path / "a.nc", "w") as file:
        for name, size in {"time": 2, "lat": 32, "lon": 48}.items():
            file.createDimension(name, size)
            file.createVariable(name, "d", (name,))[:] = np.arange(size)[::-1]
        file.createVariable("rain", "f", ("time", "lat", "lon"))[:] = BANDS[:2]
        heat = file.createVariable("heat", "h", ("lat", "lon"))
        heat.scale_factor, heat.add_offset, heat._FillValue = 0.5, 200.0, np.int16(-1)
        heat[:] = np.where(TOP, BANDS[2].astype(int), -1)
    data = read_data(path, bands=[1, 2, 3])
    assert sorted(data.features) == ["heat", "rain1", "rain2"]
    heat = data.values[:, data.features.index("heat")]
    assert_allclose(np.sort(heat), np.sort(200 + BANDS[2][TOP] / 2))
    assert read_data(path, sheet="rain").values.shape == (32 * 48, 2)


def test_an_imagej_stack(tmp_path):
    stack, grey = BANDS.astype(np.uint8), np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))
    tifffile.imwrite(path := tmp_path / "a.tif", stack, imagej=True, colormap=grey)
    assert_array_equal(read_data(path).values, rows(BANDS))
    tifffile.imwrite(path, BANDS, imagej=True, truncate=True)
    with pytest.raises(GridlabError, match="ImageJ stack"):
        read_data(path)


def test_a_cube_is_a_picture_on_request(tmp_path):
    np.save(path := tmp_path / "cube.npy", np.moveaxis(BANDS, 0, -1))
    assert "set the format to image" in read_data(path).notes[1]
    data = read_data(path, format="image")
    assert (data.image.height, data.image.width) == (32, 48)
    assert_array_equal(data.values, rows(BANDS))


def test_a_palette_gives_its_colours_and_its_transparency(tmp_path):
    picture = Image.fromarray(np.dstack(BANDS[:3]).astype(np.uint8)).quantize(9)
    picture.save(path := tmp_path / "a.png", transparency=2)
    shown = np.asarray(picture.convert("RGB"))[np.asarray(picture) != 2]
    assert_array_equal(read_data(path).values, shown)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_stands_upright(tmp_path, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(BANDS[0].astype(np.uint8)).save(path := tmp_path / "a.jpg", exif=exif)
    with Image.open(path) as picture:
        upright = np.asarray(ImageOps.exif_transpose(picture), float)
    assert_allclose(read_data(path).image.reduced[..., 0], upright, atol=2)


@pytest.mark.parametrize("name", ["b.tif", "b.vrt", "a.tif.msk"])
def test_no_file_makes_gdal_follow_a_link(tmp_path, name):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        image = saved(tmp_path / "a.tif")
        (tmp_path / name).write_text(
            '<VRTDataset rasterXSize="48" rasterYSize="32"><VRTRasterBand dataType="Byte" band="1">'
            f"<SimpleSource><SourceFilename>http://127.0.0.1:{server.server_port}/a.tif"
            "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
        )
        try:
            with pytest.raises(GridlabError, match=name):
                read_data(image if name.endswith(".msk") else tmp_path / name)
        finally:
            server.shutdown()
    assert not asked
