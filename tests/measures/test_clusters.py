from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from gridlab.data.distributions import generate
from gridlab.errors import GridlabError
from gridlab.maps.map import Map
from gridlab.measures.clustering.hierarchy import Hierarchy
from gridlab.measures.clustering.sample import MOST_ROWS, Sample
from gridlab.measures.clustering.valley import significant
from gridlab.measures.clusters import cluster_tree
from gridlab.training.methods import train
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet
from tests.benchmarks import clusters as families


def hierarchy(values):
    return Hierarchy.of(Sample.of(values))


def som_clusters(values, scale=None, **settings):
    map = train(TrainingSet.of(values, scale), SomSettings(**{"shape": (10, 10)} | settings))
    return cluster_tree(map, values).clusters().of_rows(map.two_nearest(values))


def blobs(features=2):
    rng = np.random.default_rng(0)
    blob = np.repeat([0, 1, 2], [300, 200, 100])
    centres = np.resize([[0, 10, 4], [0, 3, 12]], (features, 3)).T
    return rng.normal(centres[blob]), blob


@pytest.mark.parametrize("rows", [200, 1000, 5000])
@pytest.mark.parametrize("shape", ["cross", "square", "ring", 2, 20])
def test_one_shape_is_one_cluster(shape, rows):
    if isinstance(shape, str):
        values = generate(shape, rows).values
    else:
        values = np.random.default_rng(0).normal(size=(rows, shape))
    assert hierarchy(values).count == 1


@pytest.mark.parametrize(
    "family", ["arms", "moons", "rings", "spirals", "unequal_blobs", "wide_blobs", "shells"]
)
def test_clusters_of_any_shape_are_found_however_they_are_turned_or_scaled(family):
    draw = getattr(families, family)
    values, truth = draw(0, 1000)
    labels = hierarchy(values).labels()
    assert adjusted_rand_score(truth, labels) > 0.95
    turned = hierarchy(families.turned(draw, 0, 1000)[0]).labels()
    assert adjusted_rand_score(labels, turned) > 0.99


def test_a_straight_axis_parts_sheared_blobs_of_few_rows():
    samples = [families.sheared_blobs(seed, 120) for seed in range(10)]
    assert np.median([adjusted_rand_score(y, hierarchy(X).labels()) for X, y in samples]) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_thin_bridge_does_not_join_a_tight_cluster_to_a_wide_one(seed):
    assert hierarchy(families.lake(seed, 4000)[0]).count == 2


@pytest.mark.parametrize("lattice", ["rectangular", "hexagonal"])
def test_a_som_gets_the_clusters_the_largest_first(lattice):
    values, truth = blobs()
    assert np.mean(som_clusters(values, lattice=lattice) == truth) > 0.99


def test_the_scale_of_the_map_applies():
    values, truth = blobs(3)
    scale = np.array([1e-3, 1, 1e4])
    assert np.mean(som_clusters(values * scale, scale) == truth) > 0.99


def test_more_features_than_are_kept():
    values, truth = blobs(100)
    values[::7, ::5] = np.nan
    assert (som_clusters(values) == truth).all()


def test_missing_values_neither_hide_clusters_nor_make_them():
    rng = np.random.default_rng(0)
    values, truth = blobs(10)
    values[rng.random(values.shape) < 0.25] = np.nan
    values[:, 9] = values[0] = np.nan
    found = som_clusters(values)
    assert found[0] == -1
    assert np.mean(found[1:] == truth[1:]) > 0.98
    for features in (2, 3, 6):
        cube = rng.random((1500, features))
        assert hierarchy(np.where(rng.random(cube.shape) < 0.2, np.nan, cube)).count == 1


def test_copies_and_rounding_make_no_clusters():
    rng = np.random.default_rng(0)
    assert hierarchy(rng.random((300, 2)).repeat(10, axis=0)).count == 1
    assert hierarchy(rng.integers(12, size=(3000, 2)).astype(float)).count == 1
    assert hierarchy(np.ones((50, 2))).count == 1


@pytest.mark.parametrize("numbers", [0, 2])
def test_categories_are_clusters(numbers):
    level = np.arange(600) % 3
    values = np.hstack([np.eye(3)[level], np.random.default_rng(0).random((600, numbers))])
    assert adjusted_rand_score(level, som_clusters(values)) == 1


def test_a_wild_outlier_hides_nothing():
    values, truth = blobs()
    labels = hierarchy(np.vstack([values, [1e12, 0]])).labels()
    assert adjusted_rand_score(truth, labels[:-1]) > 0.99


def test_the_sample_is_bounded_and_needs_a_finite_value():
    assert len(Sample.of(generate("square", 100_000).values).points) == MOST_ROWS
    with pytest.raises(GridlabError, match="No row has a value"):
        Sample.of(np.full((5, 2), np.nan))
    with pytest.raises(GridlabError, match="infinity at row 1"):
        Sample.of(np.array([[0], [np.inf]]))


@pytest.fixture(scope="module")
def chain():
    """A chain of 40 units along two bars, with a gap between units 19 and 20."""
    along = np.random.default_rng(0).random((1500, 2)) * (10, 1)
    values = along + (along[:, :1] > 5) * (1, 0)
    x = np.linspace(0.1, 9.9, 40)
    return cluster_tree(Map.rectangular((40,), np.column_stack([x + (x > 5), 0 * x + 0.5])), values)


def test_coarser_clusters_hold_the_finer_ones(chain):
    levels = [chain.hierarchy.labels(coarseness) for coarseness in np.linspace(-1, 1, 9)]
    for finer, coarser in pairwise(levels):
        assert len(set(zip(finer, coarser, strict=True))) == len(set(finer))
    assert [chain.clusters(coarseness).count for coarseness in (0, 1)] == [2, 1]
    assert chain.clusters(-1).count > 4
    with pytest.raises(GridlabError, match="coarseness"):
        chain.clusters(1.5)


def test_a_border_shows_its_valley(chain):
    border = chain.explain(19, 20)
    assert border.separate and border.score > significant(1000)
    assert border.text.startswith("Two clusters:")
    assert border.valley[0] < 0 < border.valley[1]
    assert border.counts[np.searchsorted(border.edges, 0) - 1] == 0 < border.counts[0]
    assert chain.explain(19, 20, 1).text.startswith("One cluster at this coarseness")


def test_no_other_connection_is_a_border(chain):
    borders = [chain.explain(unit, unit + 1) for unit in range(19)]
    assert not any(border.separate or border.score >= significant(1000) for border in borders)
    assert all(len(border.edges) == len(border.counts) + 1 for border in borders)
    assert any(border.counts.sum() for border in borders)


def test_the_second_unit_tells_on_which_side_of_a_border_a_row_is():
    values = np.random.default_rng(0).random((900, 2)) * (1, 0.3)
    right = values[:, 0] > 0.5
    values[right, 0] += 0.2
    map = Map.rectangular((3,), [[0.1, 0.15], [0.58, 0.15], [1.05, 0.15]])
    clusters, nearest = cluster_tree(map, values).clusters(), map.two_nearest(values)
    assert adjusted_rand_score(right, clusters.of_units[nearest[:, 0]]) < 0.9
    assert adjusted_rand_score(right, clusters.of_rows(nearest)) == 1
