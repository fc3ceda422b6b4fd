"""Faults that users of other SOM tools have reported, one test each."""

import math

import numpy as np
import pandas as pd
import pytest

import gridlab
from gridlab.data.dataset import Dataset
from gridlab.lab.exports.kinds import export
from gridlab.lab.exports.placing import place
from gridlab.lab.run import Run
from tests.lab.exports.helpers import (
    FEATURES,
    plain_nearest,
    saved,
    som,
    specimens,
    trained,
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(run, kind):
    export(run, kind, "out.csv")
    return pd.read_csv("out.csv")


def placed(run, path):
    gridlab.Session(run).save("run.gridlab")
    place(gridlab.Session.load("run.gridlab").run, path, "placed.csv")
    return pd.read_csv("placed.csv")


def test_an_incomplete_row_does_not_shift_the_exported_ids():
    frame = specimens()
    frame.loc[3, "mass"] = frame.loc[8, FEATURES] = np.nan
    run = trained(saved(frame, "in.csv"))
    rows, whole = exported(run, "rows"), frame.dropna()
    assert rows["id"].tolist() == frame["id"].tolist()
    assert rows.index[rows["unit"].isna()].tolist() == [8]
    assert rows.loc[8, ["position_1", "cluster", "error"]].isna().all()
    units = plain_nearest(whole[FEATURES].to_numpy(), run.map.weights, run.map.scale)
    assert rows.set_index("id").loc[whole["id"], "unit"].tolist() == units.tolist()


@pytest.mark.parametrize("scaling", ["standardise", "range"])
def test_weights_export_in_the_files_units(scaling):
    frame = specimens()
    weights = exported(trained(saved(frame, "in.csv"), som(scaling=scaling)), "units")
    for name in FEATURES:
        assert weights[name].between(frame[name].min(), frame[name].max()).all()
        assert weights[name].std() > frame[name].std() / 2


def test_placing_the_training_file_again_gives_the_same_units():
    frame = specimens()
    run = trained(saved(frame, "in.csv"))
    rows = exported(run, "rows")
    assert placed(run, "in.csv")[rows.columns].equals(rows)
    # Half of it has another mean, which must not be fitted anew.
    assert placed(run, saved(frame[::2], "half.csv"))["unit"].tolist() == rows["unit"][::2].tolist()


def test_reordered_columns_are_taken_by_name():
    frame = specimens()
    run = trained(saved(frame, "in.csv"))
    path = saved(frame.assign(extra=frame["age"] * 2).iloc[:, ::-1], "turned.csv")
    units = exported(run, "rows")["unit"]
    assert placed(run, path)["unit"].equals(units)
    assert placed(run, gridlab.read_data(path))["unit"].equals(units)


def test_one_nan_does_not_make_the_errors_nan():
    frame = specimens()
    clean = trained(saved(frame, "clean.csv")).measure().topography
    frame.loc[5, "age"] = np.nan
    run = trained(saved(frame, "in.csv"))
    measured = run.measure().topography
    assert np.isfinite([measured.topographic_error, measured.description_error]).all()
    assert np.isfinite(exported(run, "rows")["error"]).all()
    assert measured.quantization_error == pytest.approx(clean.quantization_error, rel=0.1)


@pytest.mark.parametrize("shape", [(11, 7), (7, 11)])
def test_the_topographic_error_of_an_oblong_hexagonal_map(shape):
    rng = np.random.default_rng(0)
    row, column = np.indices(shape).reshape(2, -1)
    places = np.column_stack([column + row % 2 / 2, row * math.sqrt(0.75)])
    X = rng.uniform(0.5, places.max(axis=0) - 0.5, (3000, 2))
    assert gridlab.topography(gridlab.Map.hexagonal(shape, places), X).topographic_error == 0

    weights = places + rng.normal(0, 0.5, places.shape)
    first, second = np.linalg.norm(X[:, None] - weights, axis=2).argsort(axis=1)[:, :2].T
    apart = np.linalg.norm(places[first] - places[second], axis=1) > 1.01
    error = gridlab.topography(gridlab.Map.hexagonal(shape, weights), X).topographic_error
    assert 0 < error == pytest.approx(apart.mean())


@pytest.mark.parametrize("shape", [(8, 4), (4, 8)])
def test_the_principal_component_start_takes_the_leading_axes(shape):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    values = rng.normal(size=(4000, 4)) * (0.1, 3, 0.3, 10) @ axes + 100
    weights = Run.start(Dataset(values, list("abcd")), som(shape, "none")).map.weights
    sheet = weights.reshape(*shape, 4)
    sides = [sheet[-1, 0] - sheet[0, 0], sheet[0, -1] - sheet[0, 0]]
    long, short = sides if shape[0] > shape[1] else sides[::-1]
    assert abs(long @ axes[3]) > 0.999 * np.linalg.norm(long) > 0
    assert abs(short @ axes[1]) > 0.999 * np.linalg.norm(short) > 0
    np.testing.assert_allclose(weights.mean(axis=0), values.mean(axis=0), atol=0.01)


@pytest.mark.parametrize("alike", [2, 9])
def test_duplicate_weights_do_not_crash_a_measure(alike):
    rng = np.random.default_rng(0)
    X, weights = rng.random((500, 2)), rng.random((9, 2))
    weights[:alike] = weights[0]
    map = gridlab.Map.rectangular((3, 3), weights)
    measured = gridlab.topography(map, X)
    nearest = np.linalg.norm(X[:, None] - weights, axis=2).min(axis=1)
    assert measured.quantization_error == pytest.approx(nearest.mean())
    assert np.isfinite([measured.topographic_error, *measured.phi.curve()[1]]).all()
    assert measured.verdict and math.isnan(gridlab.topographic_product(map))
