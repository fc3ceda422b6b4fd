"""The automatic count where valleys alone go wrong, and any other count on request."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from gridlab import IGG, SOM, cluster_tree
from gridlab.errors import GridlabError
from gridlab.kernels.mixtures import fit_mixture
from gridlab.maps.map import Map
from gridlab.measures.clustering.sample import Sample
from tests.benchmarks import cluster_tables as tables
from tests.benchmarks.cluster_shapes import SINGLE_SHAPES, camps, far_group, many_blobs
from tests.benchmarks.clusters import moons
from tests.measures.test_clusters import hierarchy


def plain_mixture(points, labels, rounds):
    shares, (rows, features) = np.eye(labels.max() + 1)[labels].T, points.shape
    for _ in range(rounds):
        sizes = shares.sum(axis=1)
        means = shares @ points / sizes[:, None]
        scatters = [(s * (points - m).T) @ (points - m) for s, m in zip(shares, means, strict=True)]
        prior = (features + 2) * sum(scatters) / rows
        logs = np.array(
            [
                np.log(size / rows)
                + multivariate_normal(mean, (scatter + prior) / (size + features + 2)).logpdf(
                    points
                )
                for size, mean, scatter in zip(sizes, means, scatters, strict=True)
            ]
        )
        shares = np.exp(logs - np.logaddexp.reduce(logs))
    return logs + features * np.log(2 * np.pi) / 2


@pytest.mark.parametrize("features", [1, 2, 7])
def test_the_mixture_is_that_of_a_plain_reference(features):
    rng = np.random.default_rng(features)
    labels = rng.integers(3, size=150)
    points = rng.normal(labels[:, None], 1 + labels[:, None] / 2, (150, features))
    expected = plain_mixture(points, labels, 5)
    np.testing.assert_allclose(fit_mixture(points, labels, 5), expected, rtol=1e-3)


@pytest.mark.parametrize("shape", SINGLE_SHAPES)
@pytest.mark.parametrize("rows", [250, 800])
def test_a_skewed_or_rounded_shape_is_one_cluster(shape, rows):
    assert hierarchy(SINGLE_SHAPES[shape](0, rows)).count == 1


def test_many_blobs_are_found_beyond_the_valleys():
    values, truth = many_blobs(0, 1500)
    found = hierarchy(values)
    assert found.valleys < 25 and 34 <= found.count <= 36
    assert adjusted_rand_score(truth, found.labels()) > 0.95


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_a_small_table_shows_classes_that_touch(load):
    values, truth = load(return_X_y=True)
    assert adjusted_rand_score(truth, IGG(random_state=0).fit_predict(scale(values))) > 0.8


@pytest.mark.parametrize("rows", [200, 1000, 20_000])
@pytest.mark.parametrize("questions", [2, 3, 6])
def test_ratings_have_their_camps_and_no_others(rows, questions):
    values, truth = camps(0, rows, questions)
    map = SOM((8, 8), random_state=0).fit(values).map_
    clusters = cluster_tree(map, values).clusters()
    assert clusters.count == 2
    assert adjusted_rand_score(truth, clusters.of_rows(map.two_nearest(values))) > 0.9
    assert hierarchy(np.random.default_rng(0).integers(1, 6, values.shape) * 1.0).count == 1


def test_copies_of_rounded_rows_count_only_where_rounding_made_them():
    assert len(Sample.of(camps(0, 1000)[0]).values) > 990
    assert len(Sample.of(np.tile(load_wine().data, (10, 1))).values) == 178


@pytest.mark.parametrize("features", [2, 12])
def test_a_hundred_far_rows_among_a_hundred_thousand(features):
    values, far = far_group(0, 100_000, features)
    values[::50, 0] = np.nan if features > 2 else values[::50, 0]
    assert (IGG(random_state=0).fit_predict(values) == far).all()


@pytest.mark.parametrize("shape", ["Student, 6-D", "log-normal, 2-D", "rounded Gaussian, 3-D"])
def test_a_tail_is_no_island(shape):
    assert Sample.of(SINGLE_SHAPES[shape](0, 100_000)).fair.all()


@pytest.fixture(scope="module")
def two_moons():
    values, truth = moons(0, 1000)
    map = SOM(random_state=0).fit(values).map_
    return cluster_tree(map, values), map.two_nearest(values), truth


@pytest.mark.parametrize("count", [1, 2, 3, 7, 40, 100])
def test_any_count_is_met_and_uses_the_real_gap_first(two_moons, count):
    tree, nearest, truth = two_moons
    clusters = tree.clusters(n_clusters=count)
    rows = clusters.of_rows(nearest)
    assert clusters.count == count == len(set(rows))
    assert clusters.cuts == max(count - 2, 0)
    assert ("continuum" in clusters.text) == (count > 2)
    assert count == 1 or adjusted_rand_score(truth, clusters.wholes[rows]) > 0.98


def test_a_border_says_when_it_is_a_cut(two_moons):
    tree = two_moons[0]
    clusters = tree.clusters(n_clusters=3)
    same = np.flatnonzero(clusters.wholes == np.bincount(clusters.wholes).argmax())
    busy = np.where(tree.idle, -1, clusters.of_units)
    first, second = (np.flatnonzero(busy == number)[0] for number in same)
    border = tree.explain(first, second, n_clusters=3)
    assert border.separate and "cut of a continuum" in border.text


def test_the_quality_is_that_of_the_clusters_as_given(two_moons):
    tree, nearest, _ = two_moons
    quality = tree.quality(6)
    assert quality.natural == 2 and quality.counts.tolist() == [1, 2, 3, 4, 5, 6]
    for count, explained in zip(quality.counts, quality.explained, strict=True):
        rows = tree.clusters(n_clusters=count).of_rows(nearest)
        assert explained == pytest.approx(tables.explained(moons(0, 1000)[0], rows), abs=1e-4)


def test_units_split_into_compact_halves():
    values = np.linspace(0, 1, 200)[:, None]
    tree = cluster_tree(Map.rectangular((6,), [[0], [0.1], [0.2], [0.9], [1], [1]]), values)
    assert tree.split(np.arange(5)).tolist() == [3, 4]
    assert not len(tree.split([4, 5]))
    with pytest.raises(GridlabError, match="single unit"):
        tree.split([0])


def spenders():
    """A continuum like a shop's customers: most spend little, and all purchases go together."""
    rng = np.random.default_rng(0)
    tastes = rng.normal(size=(2000, 3)) * (0.6, 0.3, 0.2) @ rng.normal(0.6, 0.7, (3, 10))
    return scale(np.log1p(np.exp(2 * tastes + rng.normal(0, 0.5, tastes.shape))))


@pytest.mark.parametrize("rows", [spenders, tables.read_customers])
def test_segments_of_a_continuum_are_compact_whole_and_repeatable(rows):
    if rows is not spenders and not tables.DATA.exists():
        pytest.skip("needs ../shared")
    explained, patches, agreement = tables.segment_scores(rows(), SOM, range(3))
    assert min(explained) >= 0.95 and max(patches) <= 12 and np.mean(agreement) >= 0.8


def test_a_som_has_labels_only_while_it_is_asked_for_clusters():
    values = spenders()[:300]
    som = SOM(n_clusters=4, random_state=0).fit(values)
    assert set(som.labels_) == {0, 1, 2, 3} and (som.predict(values) == som.labels_).all()
    som.set_params(n_clusters=None).fit(values)
    assert not hasattr(som, "labels_") and (som.predict(values) == som.units(values)).all()


def test_a_count_that_cannot_be_met():
    values = spenders()[:300]
    assert len(set(SOM((2, 3), n_clusters=6, random_state=0).fit_predict(values))) == 6
    with pytest.warns(UserWarning, match="4 clusters, not 5"):
        SOM((2, 2), n_clusters=5).fit(values)
    with pytest.warns(UserWarning, match="not 3"):
        IGG(n_clusters=3).fit(np.ones((40, 2)))
    for count in (0, 2.5, "six", 1000):
        with pytest.raises(GridlabError, match="n_clusters"):
            IGG(n_clusters=count).fit(values)
