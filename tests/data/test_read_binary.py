from zipfile import ZipFile

import duckdb
import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from gridlab.data.examples import load_example
from gridlab.data.read import ReadWarning, read_data, read_like
from gridlab.data.readers import images
from gridlab.data.readers.formats import FORMATS
from gridlab.errors import GridlabError

PIXELS = np.random.default_rng(0).integers(1, 60_000, (40, 50, 5), dtype=np.uint16)
GREY = {"photometric": "minisblack", "planarconfig": "contig"}


def test_parquet(tmp_path):
    duckdb.sql(
        """SELECT * FROM (VALUES (1234567890123456789, 1.5, 'a', DATE '2024-01-02'),
        (1234567890123456788, NULL, NULL, NULL)) AS t(serial, "x""; --", word, day)"""
    ).write_parquet(str(tmp_path / "t.parquet"))
    data = read_data((tmp_path / "t.parquet").rename(tmp_path / "t [1].parquet"))
    assert data.features == ['x"; --']
    assert_array_equal(data.values, [[1.5], [np.nan]])
    assert [label[0] for label in data.labels.values()] == [
        "1234567890123456789",
        "a",
        "2024-01-02",
    ]


def test_arrays(tmp_path):
    values = np.arange(18, dtype=np.float32).reshape(3, 6).T
    np.savez(tmp_path / "a.npz", y=np.arange(6) % 2, X=values)
    data = read_data(tmp_path / "a.npz")
    assert_array_equal(data.values, values, strict=True)
    assert data.labels["y"].tolist() == [0, 1] * 3
    np.save(tmp_path / "b.npy", np.array([("p", 1.5), ("q", 2)], [("name", "U1"), ("x", float)]))
    assert read_data(tmp_path / "b.npy").features == ["x"]
    np.save(tmp_path / "c.npy", np.array([{}, {}]))
    with pytest.raises(GridlabError, match="Python objects"):
        read_data(tmp_path / "c.npy")


def test_workbook(tmp_path):
    def cell(value):
        if isinstance(value, str):
            inner = f'office:value-type="string"><text:p>{value}</text:p>'
        else:
            inner = f'office:value-type="float" office:value="{value}">'
        return f"<table:table-cell {inner}</table:table-cell>"

    sheets = {"About": [["Read me"]], "Data": [["Title"], ["a", "b"], [1.234, "2,5"], [5.678, 3]]}
    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in sheets.items()
    )
    with ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet>{tables}</office:spreadsheet>")
    assert_array_equal(read_data(path).values, [[1.234, 2.5], [5.678, 3]])
    with pytest.raises(GridlabError, match="The sheets are About, Data"):
        read_data(path, sheet="Results")


@pytest.mark.parametrize("suffix", " ".join(each.suffixes for each in FORMATS.values()).split())
def test_a_damaged_or_absent_file_is_refused(tmp_path, suffix):
    with pytest.raises(GridlabError, match="Cannot read"):
        read_data(path := tmp_path / f"broken{suffix}")
    path.write_bytes(np.random.default_rng(0).bytes(3000))
    with pytest.raises(GridlabError, match="broken"):
        read_data(path)


def test_examples():
    data = load_example("wine")
    assert (data.values.shape, list(data.labels)) == ((178, 13), ["class"])


@pytest.mark.parametrize(
    "how",
    [
        GREY,
        GREY | {"compression": "lzw", "rowsperstrip": 7},
        {"photometric": "minisblack", "planarconfig": "separate", "tile": (16, 32)},
        {"photometric": "minisblack"},
    ],
)
def test_tiff_layouts(tmp_path, how):
    stored = PIXELS if how.get("planarconfig") == "contig" else np.moveaxis(PIXELS, -1, 0)
    tifffile.imwrite(path := tmp_path / "scene.TIF", stored, **how)
    data = read_data(path, bands=[4, 1])
    assert data.features == ["band4", "band1"]
    assert_array_equal(data.values, PIXELS[..., [3, 0]].reshape(-1, 2))
    assert_array_equal(read_like(path, data).values, data.values)


def test_a_large_scene_is_sampled_and_read_again_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_ROWS", 300)
    monkeypatch.setattr(images, "MAX_PICTURE", 500)
    pixels = PIXELS.copy()
    pixels[:4, :, 2] = 0
    tags = [(42113, 2, 0, "0"), (33550, 12, 3, (30.0, 30.0, 0.0))]
    tifffile.imwrite(path := tmp_path / "scene.tif", pixels, extratags=tags, **GREY)
    with pytest.warns(ReadWarning) as said:
        data, again = read_data(path), read_data(path)
    assert "300 of the 1,800 pixels" in str(said[0].message)
    assert_array_equal(data.values, again.values)
    assert set(map(tuple, data.values)) < set(map(tuple, pixels[4:].reshape(-1, 5)))
    assert_array_equal(data.image.reduced, pixels[::2, ::2])
    assert data.image.georeference.transform == (30, 0, 0, 0, -30, 0)
    _, blocks, masks = zip(*data.image.blocks(16), strict=True)
    assert_array_equal(np.concatenate(blocks), pixels)
    assert_array_equal(np.concatenate(masks), pixels[..., 2] > 0)
    path.unlink()
    with pytest.raises(GridlabError, match="no longer there"):
        next(data.image.blocks())


def test_pictures(tmp_path):
    pixels = PIXELS[..., :4].copy()
    pixels[0, :, 3] = 0
    (png := tmp_path / "p.png").write_bytes(imagecodecs.png_encode(pixels))
    assert_array_equal(read_data(png).values, pixels[1:, :, :3].reshape(-1, 3))
    Image.new("RGB", (8, 6), (200, 100, 50)).save(jpeg := tmp_path / "p.jpg")
    assert read_data(jpeg).features == ["red", "green", "blue"]
    with pytest.raises(GridlabError, match="one size"):
        read_data([png, jpeg])
