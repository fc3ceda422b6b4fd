"""The rows export has every row under its own number, and can be placed again."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import tifffile

from gridlab import export, place
from gridlab.lab.session import Session
from tests.lab.exports.helpers import som, trained


@pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
def test_a_sampled_image_gives_every_pixel(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (1200, 1200), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    export(trained(tmp_path / "a.tif", som(epochs=1)), "rows", path := tmp_path / "rows.parquet")
    rows = duckdb.read_parquet(str(path)).select("pixel_x, pixel_y, band1").fetchnumpy()
    assert len(rows["band1"]) == pixels.size
    assert np.array_equal(rows["band1"], pixels[rows["pixel_y"], rows["pixel_x"]])


def test_a_row_of_only_commas_shifts_no_number(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n,\n1.5,2\n3,1\n,\n\n5,7\n2,9\n")
    Session(trained(path)).save(tmp_path / "a.gridlab")
    export(Session.load(tmp_path / "a.gridlab").run, "rows", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows["a"].tolist() == pd.read_csv(path)["a"][rows["row"] - 1].tolist() == [1.5, 3, 5, 2]


def test_a_feature_that_is_named_like_a_formula_is_found_again(tmp_path):
    (path := tmp_path / "a.csv").write_text("-log p,error\n1.5,2\n3,1\n5,7\n2,9\n")
    export(run := trained(path), "rows", tmp_path / "rows.csv")
    place(run, tmp_path / "rows.csv", tmp_path / "again.csv")
    assert pd.read_csv(tmp_path / "again.csv")["unit"].tolist() == list(
        run.map.nearest(run.data.values)
    )
