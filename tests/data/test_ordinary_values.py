"""Ordinary values that the care for codes, coordinates and outliers must leave as they are."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import gridlab
from gridlab.data.read import read_like
from gridlab.data.scaling import fit_transform

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def written(path, **columns):
    rows = len(next(iter(columns.values())))
    noise = np.random.default_rng(0).normal(size=(rows, 2)).round(3)
    pd.DataFrame(noise, columns=["a", "b"]).assign(**columns).to_csv(path, index=False)
    return path


def with_far_rows(far):
    values = np.random.default_rng(0).normal(size=(12_000, 2))
    values[: len(far), 0] = far
    return values


def fitted(values):
    return fit_transform(gridlab.Dataset(values, ["a", "b"]), None, gridlab.Preparation())


@pytest.mark.parametrize("distance", [40, -300])
def test_a_rare_group_far_off_is_a_cluster_and_does_not_set_the_scale(distance):
    values = with_far_rows(np.random.default_rng(1).normal(distance, 1, 50))
    values[99, 0] = 1e9 * distance
    transform = fitted(values)
    assert np.flatnonzero(transform.warping.far(values).any(axis=1)).tolist() == [99]
    assert transform.scale == pytest.approx([1, 1], abs=0.05)
    labels = gridlab.IGG(max_units=60, random_state=0).fit(values).labels_
    assert not set(labels[:50]) & set(labels[100:])


@pytest.mark.parametrize(
    "far",
    [np.full(50, 200.0), np.linspace(100, 900, 50), 1e6 + np.linspace(0, 1, 50)],
    ids=["a fill value", "a wrong unit", "too far"],
)
def test_many_bad_cells_are_no_group(far):
    values = with_far_rows(far)
    assert fitted(values).warping.far(values).sum() == 50


@pytest.mark.parametrize("prices", [[9, 19, 49, 199, 999], [4.99, 12.99, 24.99, 999.99]])
def test_a_price_of_nines_is_no_code(tmp_path, prices):
    data = gridlab.read_data(written(tmp_path / "shop.csv", price=prices * 5))
    assert data.values[:, 2].tolist() == prices * 5


@pytest.mark.parametrize(
    ("trained", "placed", "read"),
    [
        ([10, 20_000], [150, 9999, 420], [150, 9999, 420]),
        ([-2000, 2000], [150, -999], [150, -999]),
        ([-200, 200], [-99], [-99]),
        ([18, 90], [999], [np.nan]),
        ([18, 90], [30, -99], [30, np.nan]),
    ],
)
def test_a_placed_files_codes_are_judged_beside_the_training_rows(tmp_path, trained, placed, read):
    data = gridlab.read_data(written(tmp_path / "first.csv", v=np.linspace(*trained, 30)))
    second = read_like(written(tmp_path / "second.csv", v=placed), data)
    np.testing.assert_array_equal(second.values[:, 2], read)


@pytest.mark.parametrize("name", ["size", "unit"])
@pytest.mark.parametrize("levels", [["S", "M", "L"], ["1", "2", "3"]])
def test_exported_rows_keep_their_ordered_column_when_placed(tmp_path, name, levels):
    data = gridlab.read_data(
        written(tmp_path / "first.csv", **{name: levels * 10}), ordered={name: levels}
    )
    run = gridlab.Session.start(data, gridlab.Experiment()).run
    gridlab.export(run, "rows", tmp_path / "rows.csv")
    np.testing.assert_array_equal(read_like(tmp_path / "rows.csv", data).values, data.values)


def test_lateral_and_longitudinal_measurements_train(tmp_path):
    lateral, longitudinal = np.random.default_rng(1).normal(size=(2, 30))
    path = written(tmp_path / "drive.csv", accel_lat=lateral, accel_long=longitudinal)
    assert gridlab.read_data(path).features == ["a", "b", "accel_lat", "accel_long"]


def test_a_few_uneven_wavelengths_are_a_header(tmp_path):
    reflectances = np.random.default_rng(0).random((20, 3))
    pd.DataFrame(reflectances, columns=[450, 550, 670]).to_csv(tmp_path / "t.csv", index=False)
    data = gridlab.read_data(tmp_path / "t.csv")
    assert (data.features, len(data.values)) == (["450", "550", "670"], 20)


def test_a_code_in_a_numeric_label_stays_out_of_the_segments_means(tmp_path):
    path = written(tmp_path / "t.csv", spend=[-9999, *np.linspace(10, 20, 39)])
    data = gridlab.read_data(path, features=["a", "b"])
    assert data.notes == ('Evident codes count as missing: -9999 in "spend".',)
    run = gridlab.Session.start(data, gridlab.Experiment(n_clusters=1)).run
    gridlab.export(run, "segments", tmp_path / "segments.csv")
    assert pd.read_csv(tmp_path / "segments.csv").spend_mean.tolist() == pytest.approx([15])


@pytest.mark.parametrize(
    "footer",
    [
        {"Mean": "mean", "SD": "std"},
        {"Min": "min", "Max": "max", "Average": "mean", "SE": "sem", "N": "count"},
        {"Total": "sum", "Mean": "mean"},
    ],
)
@pytest.mark.parametrize("rows", [12, 1500])
def test_statistics_below_a_table_do_not_train_but_a_man_called_max_does(tmp_path, footer, rows):
    people = [f"p{row}" for row in range(rows - 1)] + ["Max"]
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (rows, 3)), people, list("abc"))
    below = table.agg(list(footer.values())).set_axis(list(footer))
    pd.concat([table, below]).round(3).to_csv(tmp_path / "t.csv", index_label="name")
    assert gridlab.read_data(tmp_path / "t.csv").labels["name"].tolist() == people


@pytest.mark.parametrize("rows", [12, 1500])
def test_a_source_with_a_year_is_no_row(tmp_path, rows):
    path = written(tmp_path / "t.csv", c=np.linspace(0, 1, rows))
    path.write_text(path.read_text() + "\nSource: The statistics office, 2020\n")
    assert gridlab.read_data(path).values.shape == (rows, 3)


def test_a_picture_of_another_kind_is_refused_by_name(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "photo.bmp")
    with pytest.raises(gridlab.GridlabError, match="Save it as PNG"):
        gridlab.read_data(tmp_path / "photo.bmp")
