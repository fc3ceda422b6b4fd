import shlex
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata
from sklearn.metrics import adjusted_rand_score

import gridlab
from gridlab import Dataset, Experiment, GridlabError, Preparation, Session, SomSettings
from gridlab.cli import main
from gridlab.commands.options.recipe import as_command
from gridlab.data.curves import suggested_curve
from gridlab.data.outliers import OutlierWarning, _fence, fenced
from gridlab.data.scaling import fit_scaling, fit_transform
from gridlab.data.warps import ColumnWarp, Warp
from gridlab.lab.exports.recipe import as_python
from gridlab.training.training_set import TrainingSet

SMALL = SomSettings(shape=(6, 6))


def table(values):
    return Dataset(np.asarray(values), list("abcdefghij")[: np.shape(values)[1]])


def blobs():
    rng = np.random.default_rng(0)
    return np.repeat(8 * np.arange(3), 300)[:, None] * (1, -1, 1, 1) + rng.normal(size=(900, 4))


def skewed(rows=300):
    return np.random.default_rng(1).lognormal(size=(rows, 3)) * (1, 50, 0.01)


def trained(data, training=SMALL, scaling=None, **asked):
    experiment = Experiment(training=training, scaling=scaling, preparation=asked)
    session = Session.start(data, experiment)
    session.run.run_to()
    return session


def fitted(values, scaling=None, **asked):
    return fit_transform(table(values), scaling, Preparation.of(**asked))


def clusters_of(session):
    return session.run.clusters().of_rows(session.map.two_nearest(session.data.values))


@pytest.mark.parametrize("bad", [-999, 1e9, 1e36])
@pytest.mark.parametrize("scaling", ["standardise", "range", "none"])
def test_one_bad_cell_leaves_the_clusters_and_makes_an_odd_row(bad, scaling):
    values = blobs()
    clean = trained(table(values.copy()), scaling=scaling)
    values[417, 2] = bad
    session = trained(table(values), scaling=scaling)
    assert adjusted_rand_score(clusters_of(session), clusters_of(clean)) == 1
    assert_allclose(session.map.scale, clean.map.scale, rtol=0.01)
    errors = session.run.topography().placement.errors
    assert errors.argmax() == 417 and errors[417] > 10 * np.median(errors)
    assert errors.mean() < 1.2 * clean.run.topography().placement.errors.mean()
    assert f'{bad:.7g} in row 418 of "c"' in session.run.prepared.notes[0]


@pytest.mark.parametrize("bad", [-999, 1e9, 1e36])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_estimators_do_not_collapse_on_a_bad_cell(bad, dtype):
    values = blobs().astype(dtype)
    clean = gridlab.IGG(random_state=0).fit(values)
    values[417, 2] = bad
    with pytest.warns(OutlierWarning, match='row 417 of "column 2"'):
        igg = gridlab.IGG(random_state=0).fit(values)
    assert adjusted_rand_score(igg.labels_, clean.labels_) == 1
    assert abs(igg.map_.weights).max() < 25


def test_a_row_of_nothing_but_outliers_does_not_train_and_is_still_placed():
    values = blobs()
    values[5] = 1e9
    session = trained(table(values), scaling="none")
    assert len(session.run.prepared.rows.values) == 899 and not session.run.prepared.rows.gaps
    units = session.map.nearest(values)
    assert units.min() >= 0 and session.map.distances(values, units).argmax() == 5
    assert abs(session.map.weights).max() < 25


def test_a_bad_cell_is_blamed_for_its_odd_row_and_counts_towards_no_mean(tmp_path):
    values = blobs()
    values[417, 2] = 1e9
    run = trained(table(values)).run
    for kind in ("odd-rows", "segments"):
        gridlab.export(run, kind, tmp_path / f"{kind}.csv")
    oddest = pd.read_csv(tmp_path / "odd-rows.csv").iloc[0]
    assert (oddest["row"], oddest["c"]) == (418, 1e9) and "c" in oddest.tolist()
    assert pd.read_csv(tmp_path / "segments.csv").select_dtypes("number").max().max() < 1000


def test_tails_counts_and_small_clusters_are_no_outliers_and_cost_no_copy():
    rng = np.random.default_rng(2)
    columns = [
        rng.lognormal(size=2000),
        rng.poisson(0.02, 2000),
        rng.normal(size=2000) + 100 * (np.arange(2000) < 30),
        np.append(np.zeros(1997), [1, 2, 16]),
    ]
    values = np.column_stack(columns)
    assert fitted(values).warp(values) is values
    assert TrainingSet.of(values).transform.warp(values) is values


@pytest.mark.parametrize("rows", [12, 150, 3000, 40_000])
def test_the_quick_search_finds_the_fences_that_sorting_every_column_does(rows):
    rng = np.random.default_rng(rows)
    values = rng.standard_t(np.linspace(0.7, 6, 60), (rows, 60))
    values[:, ::5] = np.round(values[:, ::5] / 4)
    values[rng.random(values.shape) < np.tile([0, 0.1, 0.9], 20)] = np.nan
    plain = {f: _fence(values[:, f], 0, ColumnWarp(f)) for f in range(60)}
    found = {each.feature: each.fence for each in fenced(Warp(), values, False).columns}
    assert found and found == {f: fence for f, fence in plain.items() if fence != (None, None)}


def test_an_infinity_is_still_refused_beside_an_outlier():
    values = blobs()
    values[3, 1], values[7, 1] = 1e9, np.inf
    with pytest.raises(GridlabError, match="infinity at row 7"):
        TrainingSet.of(values)


def test_a_rare_flag_or_category_weighs_no_more_than_an_even_one():
    rows = np.arange(1000)
    values = np.column_stack([rows % 2, rows < 10, 1 + (rows < 3), rows % 3]).astype(float)
    assert_allclose(fitted(values).scale, [0.5, 0.5, 0.5, values[:, 3].std()])
    assert_array_equal(
        fitted(values, robust=False).scale, fit_scaling(table(values), "standardise").scale
    )
    text = "x,kind\n" + "".join(f"{row % 7}.5,{'ab'[row < 5]}\n" for row in range(500))
    data = gridlab.read_text(text, categorical="kind")
    scaled = fit_transform(data, None, Preparation()).inward(data.values)[:, 1:]
    assert np.linalg.norm(scaled[0] - scaled[-1]) == pytest.approx(2)


def test_curves_clips_and_weights_equal_a_plain_reference():
    values = np.column_stack([skewed(200), np.arange(200) % 9, np.arange(200)])
    values[3, :3] = np.nan
    transform = fitted(
        values,
        transform={"a..d": "log", "b": "asinh", "c": "rank"},
        cofactor={"b": 5},
        clip={"e": (10, None)},
        weight={"a": 3},
    )
    a, b, c, d, e = values.T
    ranks = (rankdata(c, nan_policy="omit") - 0.5) / 199
    plain = np.column_stack([np.log(a), np.arcsinh(b / 5), ranks, np.log1p(d), e.clip(10)])
    plain = (plain - np.nanmean(plain, axis=0)) / np.nanstd(plain, axis=0) * (3, 1, 1, 1, 1)
    assert_allclose(transform.inward(values), plain, atol=1e-5)
    assert_allclose(transform.outward(plain)[10:], values[10:], atol=1e-8)


@pytest.mark.parametrize("how", ["cosine", "correlation"])
def test_normalised_rows_are_as_far_apart_as_their_angle_says(how):
    from scipy.spatial.distance import pdist

    values = np.random.default_rng(3).gamma(2, size=(50, 6)) * np.logspace(0, 6, 50)[:, None]
    transform = fitted(values, normalise=how)
    assert_allclose(pdist(transform.inward(values)) ** 2 / 2, pdist(values, how), atol=1e-5)
    flat = np.array([[0.0] * 6, [0.1] * 6, [np.nan] * 6])
    assert_array_equal(transform.warp(flat)[[0, 2]], flat[[0, 2]])
    assert np.isfinite(transform.warp(flat)[1]).all()


def test_a_map_of_logarithms_is_that_of_the_logged_table_in_the_files_units():
    values = skewed()
    session, logged = (
        trained(table(values), transform={"*": "log"}),
        trained(table(np.log10(values))),
    )
    assert_allclose(session.map.weights, 10**logged.map.weights, rtol=1e-9)
    assert_array_equal(clusters_of(session), clusters_of(logged))
    assert session.run.measure().figures == pytest.approx(logged.run.measure().figures)
    assert (session.map.nearest([[0, -5, 1e300]]) >= 0).all()


def test_a_readers_cofactor_gives_asinh_unless_it_is_turned_off():
    data = replace(table(skewed()), cofactors={"b": 150})
    warped = fit_transform(data, None, Preparation()).warp(data.values)
    assert_allclose(warped[:, 1], np.arcsinh(data.values[:, 1] / 150))
    assert not fit_transform(data, None, Preparation(transform={"*": "none"})).warping.curves


def test_only_a_badly_skewed_column_gets_a_suggestion():
    rng = np.random.default_rng(4)
    assert suggested_curve(rng.lognormal(size=500)) == "log"
    assert suggested_curve(rng.lognormal(0, 2, 500) - 0.5) == "asinh"
    assert suggested_curve(rng.normal(size=500)) is None
    assert suggested_curve(rng.normal(5, 1, 500) + 20 * (np.arange(500) < 30)) is None
    assert suggested_curve(rng.poisson(0.1, 500).astype(float)) is None


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"transform": {"z": "log"}}, 'no feature "z"'),
        ({"transform": {"b": "log"}}, '"b" goes down to -1'),
        ({"transform": {"a": "sqrt"}}, 'transform of "a" cannot be'),
        ({"weight": {"a": 0}}, 'weight of "a" cannot be 0'),
        ({"clip": {"a": (2, 1)}}, "from a lower to a higher"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(asked, message):
    with pytest.raises(GridlabError, match=message):
        fitted(blobs(), **asked)


def test_a_preparation_is_saved_copied_and_applied_to_a_placed_file(tmp_path):
    frame = pd.DataFrame(skewed(), columns=["a", "b, =c", "d"]).assign(e=np.arange(300) % 11 / 2)
    frame.loc[20, "e"] = 1e9
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    session = trained(
        gridlab.read_data(path, leave_out="a > 4", leave_out_rows=[2]),
        scaling="standardise",
        transform={"a": "log", "b, =c": "rank"},
        cofactor={"d": 0.01},
        clip={"a": (None, 3.5)},
        weight={"d": 0.5},
        normalise="cosine",
    )
    units = session.map.nearest(frame)
    session.save(tmp_path / "s.gridlab")
    scope = {}
    exec(as_python(session.run), scope)
    main([*shlex.split(as_command(session.run))[1:], "-o", str(tmp_path / "c.gridlab")])
    for again in (scope["session"], *(Session.load(tmp_path / f"{n}.gridlab") for n in "sc")):
        assert_array_equal(again.map.weights, session.map.weights)
        assert_array_equal(again.map.nearest(frame), units)
    with warnings.catch_warnings(action="ignore"):
        gridlab.place(again.run, path, tmp_path / "placed.csv")
    assert_array_equal(pd.read_csv(tmp_path / "placed.csv")["unit"], units[frame["a"] <= 4])


def test_another_preparation_starts_the_run_afresh():
    session = trained(table(skewed()))
    session.configure(session.run.experiment.changed(preparation={"transform": {"a": "log"}}))
    assert list(session.map.transform.warping.curves) == [0] and session.run.untouched


def test_a_codebook_names_the_curves_that_its_weights_are_under(tmp_path):
    session = trained(table(skewed()), transform={"a": "log"})
    gridlab.export(session.run, "cod", path := tmp_path / "m.cod")
    logged = Dataset(session.map.warp(session.data.values), ["log10(a)", "b", "c"])
    units = gridlab.import_map(path, logged).map.nearest(logged.values)
    assert_array_equal(units, session.map.nearest(session.data.values))
    with pytest.raises(GridlabError, match=r"log10\(a\)"):
        gridlab.import_map(path, session.data)


@pytest.mark.parametrize(
    "odd",
    [
        ["x"] * 30,
        pd.Categorical(["x"] * 30),
        pd.array(["x"] * 30, "string"),
        pd.date_range("2020-01-01", periods=30),
        pd.date_range("2020-01-01", periods=30, tz="UTC"),
        pd.to_timedelta(range(30), "D"),
    ],
)
def test_a_frames_text_or_date_column_is_named(odd):
    good = pd.DataFrame({"a": np.arange(30.0), "when": pd.array([None, *range(29)], "Int64")})
    som, bad = gridlab.SOM((3, 3), random_state=0).fit(good), good.assign(when=odd)
    for call in (gridlab.SOM().fit, gridlab.IGG().fit, som.predict, som.map_.nearest):
        with pytest.raises(GridlabError, match='column "when"'):
            call(bad)
