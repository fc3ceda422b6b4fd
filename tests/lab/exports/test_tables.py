import csv
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

from gridlab.errors import GridlabError, Interrupted
from gridlab.lab import history
from gridlab.lab.edits import Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.exports.kinds import EXPORTS, export
from gridlab.lab.run import Run
from gridlab.progress import watched
from tests.lab.exports.helpers import (
    FEATURES,
    plain_nearest,
    saved,
    som,
    specimens,
    trained,
)


@pytest.fixture
def run(tmp_path):
    return trained(saved(specimens(), tmp_path / "in.csv"))


@pytest.fixture
def table(tmp_path):
    def exported(run, kind, **options):
        export(run, kind, tmp_path / "out [é]*'.csv", **options)
        return pd.read_csv(tmp_path / "out [é]*'.csv")

    return exported


def with_labels(run, labels):
    return Run.start(replace(run.data, labels=labels), som())


def test_rows_have_their_labels_and_places(run, table):
    rows, given = table(run, "rows"), specimens()
    values, spread = given[FEATURES].to_numpy(), given[FEATURES].std(ddof=0).to_numpy()
    units = plain_nearest(values, run.map.weights, spread)
    assert rows[given.columns].equals(given)
    assert rows["row"].tolist() == list(range(1, 121))
    assert rows["unit"].tolist() == units.tolist()
    assert np.array_equal(rows[["position_1", "position_2"]], np.column_stack(np.divmod(units, 3)))
    errors = np.linalg.norm((values - run.map.weights[units]) / spread, axis=1)
    np.testing.assert_allclose(rows["error"], errors, rtol=1e-5)
    assert np.array_equal(rows["cluster"], run.clusters().of_rows(run.map.two_nearest(values)))


def test_units_have_their_hits_and_exact_weights(run, table):
    units = table(run, "units")
    assert np.array_equal(units[FEATURES], run.map.weights)
    assert np.array_equal(units["hits"], np.bincount(table(run, "rows")["unit"], minlength=12))
    assert np.array_equal(units["cluster"], run.clusters().of_units)


@pytest.mark.parametrize("units", [{0, 11}, set()])
@pytest.mark.parametrize("kind", ["rows", "units"])
def test_a_selection_is_part_of_the_whole(run, table, kind, units):
    whole, part = table(run, kind), table(run, kind, units=units)
    assert list(part) == list(whole)
    assert part.to_numpy().tolist() == whole[whole["unit"].isin(units)].to_numpy().tolist()


def test_links_phi_and_history_are_the_measured_ones(run, table):
    measured = run.measure().topography
    links, pair = table(run, "links"), ["unit_1", "unit_2"]
    assert np.array_equal(links[links["linked"]][pair], measured.links)
    assert np.array_equal(links[links["connected"]][pair], run.map.connections)
    assert links["strength"].sum() == 120
    phi = table(run, "phi")
    assert phi["phi"].tolist() == pytest.approx([measured.phi(k) for k in phi["k"]])
    past = table(run, "history")
    assert past["epoch"].tolist() == [record["epoch"] for record in history.records(run)]
    assert past["samples"].iloc[[0, -1]].tolist() == [0, 480]
    assert past["quantization_error"].iloc[-1] == pytest.approx(measured.quantization_error)


def test_formulas_stay_text_and_numbers_stay_numbers(run, tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1"]
    harmless = ["-5", "+1.5e3", 'a,"b"', "x=1", "two\nlines", "é"]
    texts = np.array((formulas + harmless) * 10, object)
    run = with_labels(run, {'=a"; --': texts, "depth": -np.arange(120)})
    export(run, "rows", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[:12]
    assert [row["'=a\"; --"] for row in rows] == ["'" + text for text in formulas] + harmless
    assert rows[3]["depth"] == "-3"

    export(run, "rows", tmp_path / "out.parquet")
    columns = duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchnumpy()
    assert columns['=a"; --'].tolist() == texts.tolist()
    assert np.array_equal(columns["unit"], run.map.nearest(run.data.values))


def test_a_label_gives_way_to_a_result_of_its_name(run, table):
    names = ["Unit", "unit", "unit_data", "cluster"]
    run = with_labels(run, {name: np.full(120, 100 + n) for n, name in enumerate(names)})
    rows = table(run, "rows")
    assert np.array_equal(rows["unit"], run.map.nearest(run.data.values))
    assert rows.iloc[0, 1:5].tolist() == [100, 101, 102, 103]
    assert list(rows)[1] == "Unit_data"
    assert len({name.lower() for name in rows}) == len(rows.columns)


def test_the_input_is_never_overwritten_even_after_painting(tmp_path):
    path = saved(specimens()[["length", "mass"]], tmp_path / "in.csv")
    before, run = path.read_bytes(), trained(path)
    run.edit(Stroke(dabs=[(1, 4000)], radii=(1, 1)))
    (tmp_path / "alias.csv").hardlink_to(path)
    with pytest.raises(GridlabError, match="never overwrites"):
        export(run, "rows", tmp_path / "alias.csv")
    assert path.read_bytes() == before


def test_a_failure_or_a_cancel_leaves_the_earlier_file(run, tmp_path):
    resource = pytest.importorskip("resource")
    path, done = tmp_path / "out.csv", []
    path.write_text("earlier")
    with pytest.raises(Interrupted), watched(lambda: bool(done), done.append):
        export(run, "rows", path)

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(GridlabError, match=r"out\.csv: file too large\.$"):
            export(run, "rows", path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "earlier"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_without_the_data_only_the_map_is_exported(run, table):
    run.prepared.absent = True
    for kind in ("rows", "links", "phi"):
        with pytest.raises(GridlabError, match="moved or changed"):
            table(run, kind)
    assert list(table(run, "units")) == ["unit", "position_1", "position_2", *FEATURES]


@pytest.mark.parametrize(
    ("kind", "name", "options", "cause"),
    [
        ("rows", "out.xlsx", {}, r"\.csv or \.parquet"),
        ("rows", "nowhere/out.csv", {}, "no folder"),
        ("unit-image", "out.tif", {}, "not an image"),
        ("phi", "out.csv", {"units": [1]}, "cannot be restricted"),
        ("weights", "out.csv", {}, "none of the exports"),
    ],
)
def test_a_refusal_names_its_cause(run, tmp_path, kind, name, options, cause):
    with pytest.raises(GridlabError, match=cause):
        export(run, kind, tmp_path / name, **options)


@pytest.mark.parametrize("experiment", [Experiment(), som((2, 2, 2)), som(wrapped=True)])
def test_a_codebook_is_refused_for_lattices_that_it_cannot_hold(run, tmp_path, experiment):
    other = Run.start(run.data, experiment)
    assert EXPORTS["cod"].applies(run) and not EXPORTS["cod"].applies(other)
    with pytest.raises(GridlabError, match="units and the links instead"):
        export(other, "cod", tmp_path / "map.cod")
