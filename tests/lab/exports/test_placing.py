"""Odd rows, the segments' table, and what placing tells of new rows."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from gridlab import Dataset, Session, export, place, read_data
from gridlab.lab.run import Run
from gridlab.measures.prediction import Classifier
from tests.lab.exports.helpers import customers, saved, som


def trained_on(data):
    run = Run.start(data, som((8, 8), epochs=10).changed(n_clusters=4))
    run.run_to()
    return run


@pytest.fixture
def odd_rows(tmp_path):
    def exported(values):
        run = trained_on(Dataset(values, [f"f{k}" for k in range(values.shape[1])]))
        export(run, "odd-rows", tmp_path / "odd.csv")
        return pd.read_csv(tmp_path / "odd.csv")

    return exported


def test_odd_rows_are_named_with_their_features(odd_rows):
    values = np.random.default_rng(0).uniform(size=(1500, 24))
    values[3, 2], values[9, [5, 6]], values[20, 7] = 1e9, (4.5, -3), 2.3
    odd = odd_rows(values)
    assert odd.error.is_monotonic_decreasing
    assert dict(zip(odd.row, odd.odd_features, strict=True)) == {4: "f2", 10: "f5; f6", 21: "f7"}


@pytest.mark.parametrize("features", [2, 10])
def test_ordinary_tails_and_ratings_are_seldom_odd(odd_rows, features):
    rng = np.random.default_rng(1)
    assert len(odd_rows(rng.normal(size=(2000, features)))) <= 30
    assert len(odd_rows(rng.integers(1, 6, (2000, features)).astype(float))) == 0


def test_the_segments_table_has_means_and_rates_without_far_outliers(tmp_path):
    given = customers()
    given.loc[5, "income"] = 10**9
    run = trained_on(read_data(saved(given, tmp_path / "in.csv")))
    for kind in ("rows", "segments"):
        export(run, kind, tmp_path / f"{kind}.csv")
    rows, segments = (pd.read_csv(tmp_path / f"{kind}.csv") for kind in ("rows", "segments"))
    groups = rows.groupby("cluster")
    assert segments.rows.tolist() == groups.size().tolist()
    np.testing.assert_allclose(segments.target_rate, groups.target.mean())
    np.testing.assert_allclose(segments.visits, groups.visits.mean())
    np.testing.assert_allclose(segments.income, rows.drop(5).groupby("cluster").income.mean())
    assert segments.group_commonest.tolist() == groups.group.agg(lambda g: g.mode()[0]).tolist()
    assert not [name for name in segments if name.startswith("id")]

    export(run, "rows", tmp_path / "some.csv", clusters=[1, 3])
    assert (
        pd.read_csv(tmp_path / "some.csv").row.tolist() == rows.row[rows.cluster % 2 == 1].tolist()
    )


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_placing_adds_names_predictions_and_filled_gaps(tmp_path, suffix):
    given = customers().assign(worth=lambda each: each.income / 7 + 0.5)
    run = trained_on(
        read_data(saved(given, tmp_path / "in.csv"), labels=["id", "target", "group", "worth"])
    )
    run.adopt(run.segmentation().renamed(0, "First"))
    truth = customers(200, seed=1)
    new = truth.drop(columns=["target", "group"]).astype({"income": float})
    new.loc[10:59, "spent"] = np.nan
    new.loc[3, ["income", "spent", "visits", "basket"]] = np.nan
    new.loc[4, "visits"] = 60
    output = tmp_path / f"out{suffix}"
    told = place(run, saved(new, tmp_path / "new.csv"), output)
    placed = pd.read_csv(output) if suffix == ".csv" else duckdb.read_parquet(str(output)).df()

    assert (
        told.sizes["First"] == (placed.cluster_name == "First").sum() == (placed.cluster == 0).sum()
    )
    assert (told.odd, placed.odd[4], placed.odd_features[4]) == (1, True, "visits")
    direct = Classifier.of(run.map, run.data.values, given.group.to_numpy(object))
    expected = direct.predict(new[run.data.features].drop(3))
    assert placed.predicted_group.drop(3).tolist() == expected.labels.tolist()
    np.testing.assert_allclose(placed.group_confidence.drop(3), expected.confidence, rtol=1e-4)
    assert placed.predicted_worth.drop([3, 4]).corr(truth.income) > 0.9
    assert "predicted_id" not in placed
    assert placed.spent[10:60].isna().all()
    assert placed.spent_filled[10:60].corr(truth.spent) > 0.8
    assert placed.spent_filled[60:].equals(placed.spent[60:])
    empty = ["cluster", "predicted_target", "group_confidence", "predicted_worth", "spent_filled"]
    assert placed.loc[3, empty].isna().all()


def test_a_gap_in_a_category_is_filled_with_a_category(tmp_path):
    data = read_data(saved(customers(), tmp_path / "in.csv"), categorical=["group"])
    run, truth = trained_on(data), customers(100, seed=1)
    place(
        run, saved(truth.assign(group=truth.group[:50]), tmp_path / "new.csv"), tmp_path / "out.csv"
    )
    placed = pd.read_csv(tmp_path / "out.csv")
    assert (placed.group_filled == truth.group)[:50].all()
    assert (placed.group_filled == truth.group)[50:].mean() > 0.85


def test_a_saved_session_places_rows_in_the_same_named_segments(tmp_path):
    run = trained_on(read_data(saved(customers(), tmp_path / "in.csv")))
    run.adopt(run.segmentation().painted(range(8)).renamed(4, "Top row"))
    Session(run).save(tmp_path / "run.gridlab")
    place(Session.load(tmp_path / "run.gridlab").run, tmp_path / "in.csv", tmp_path / "out.csv")
    placed = pd.read_csv(tmp_path / "out.csv")
    assert (placed.cluster_name == "Top row").equals(placed.unit < 8)
