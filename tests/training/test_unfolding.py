from functools import partial

import numpy as np
import pytest
from scipy.spatial import procrustes

from gridlab import Map, topography
from gridlab.data import manifolds, outlines
from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.layout import fullest_cells, relaxed, settled, shortest_paths
from gridlab.training.unfolding.sheet import chart_of, unfolded_shape, unfolded_weights


def drawn(points, rows=8000, seed=0):
    return points(np.random.default_rng(seed), rows).astype(np.float32)


def test_shortest_paths_agree_with_scipy():
    from scipy.sparse.csgraph import shortest_path

    table = np.triu(np.random.default_rng(0).random((40, 40)), 1)
    table[table < 0.95] = 0
    paths = shortest_paths(np.argwhere(table), table[table > 0], 40)
    np.testing.assert_allclose(paths, shortest_path(table, directed=False), rtol=1e-5)
    assert np.isinf(paths).any()


@pytest.mark.parametrize(
    "descent, steps", [(relaxed, np.geomspace(2, 0.05, 40)), (settled, 200)], ids=["far", "near"]
)
def test_true_distances_bring_shaken_points_back(descent, steps):
    rng = np.random.default_rng(0)
    points, pairs = rng.random((30, 2)), rng.permutation(np.transpose(np.triu_indices(30, 1)))
    lengths = np.linalg.norm(np.subtract(*points[pairs.T]), axis=1)
    found = descent(points + rng.normal(0, 0.1, points.shape), pairs, lengths, steps)
    assert procrustes(points, found)[2] < 1e-6


@pytest.mark.parametrize("count", [1, 7, 64])
def test_the_fullest_cells_are_connected_and_within_the_rim(count):
    fill = np.pad(np.random.default_rng(count).random((8, 8)), 1)
    taken = fullest_cells(fill, count, 0.1)
    cells = np.argwhere(taken)
    beside = np.argwhere(np.abs(cells[:, None] - cells).sum(axis=2) == 1)
    assert len(cells) == count and not connected_parts(beside, count).any()
    assert fill[taken].min() > 0 and fill[taken].max() == fill.max()


@pytest.mark.parametrize("text", ["B", "S"])
def test_a_rolled_letter_is_charted_as_it_was(text):
    flat = drawn(partial(outlines.within, outlines.letters(text)))
    angle = 1.5 * np.pi * flat[:, 0]
    rolled = np.column_stack([np.cos(angle), np.sin(angle), 1.5 * np.pi * flat[:, 1]])
    chart = chart_of(rolled, 0)
    assert procrustes(flat, chart.places)[2] < 0.01 and not chart.cut


@pytest.mark.parametrize("points", [manifolds.sphere, manifolds.torus, manifolds.tube])
def test_a_closed_surface_is_cut_open(points):
    assert chart_of(drawn(points), 0).cut


@pytest.mark.parametrize("shape", [(28, 7), (7, 28)])
def test_a_sheet_starts_unfolded_on_the_swiss_roll(shape):
    values = drawn(manifolds.swiss_roll)
    gappy = np.where(np.random.default_rng(1).random(values.shape) < 0.1, np.nan, values)
    chart = chart_of(gappy, 0)
    assert topography(Map.rectangular(shape, unfolded_weights(chart, shape)), values).phi(1) == 0
    long, short = unfolded_shape(chart, 100)
    assert 3 < long / short < 6 and 90 <= long * short <= 110


@pytest.mark.parametrize("rows", [2, 3, 5, 30])
@pytest.mark.parametrize("features", [1, 2, 40])
@pytest.mark.parametrize("spread", [0, 1])
def test_any_rows_give_finite_weights(rows, features, spread):
    values = spread * np.random.default_rng(0).normal(size=(rows, features)).astype(np.float32)
    chart = chart_of(values, 0)
    shape = unfolded_shape(chart, 20)
    weights = unfolded_weights(chart, shape)
    assert weights.shape == (np.prod(shape), features) and np.isfinite(weights).all()
