"""The automatic grid takes the data's shape. tests/benchmarks/growing.py has the full figures."""

import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from gridlab import IGG, Experiment, Map, generate, topography
from gridlab.kernels.folds import fold_pushes
from gridlab.kernels.graphs import connected_parts
from gridlab.lab.run import Run
from gridlab.maps.lattice import Grid, Rectangular
from gridlab.training.igg import growth, parting
from gridlab.training.igg.arranging import arranged, matched
from gridlab.training.igg.smoothing import Smoother
from gridlab.training.igg_settings import IggSettings
from gridlab.training.unfolding.landmarks import Landmarks


def grown(values, units):
    return IGG(max_units=units, random_state=0).fit(values).map_


@pytest.mark.parametrize("name", ["cross", "ring", "plate", "s-curve", "swiss-roll-10d", "helix"])
def test_the_grid_is_whole_and_phi_is_zero_on_fresh_rows(name):
    map = grown(generate(name).values, 150)
    assert topography(map, generate(name, 50_000, seed=1).values).phi(0) == 0
    assert len(map.connections) == len(growth.neighbour_pairs(map.lattice))
    assert not map.lattice.parts.any()


def test_gaps_do_not_hide_the_shape_and_it_lies_as_it_is_drawn():
    values = generate("ell").values
    map = grown(np.where(np.random.default_rng(0).random(values.shape) < 0.2, np.nan, values), 100)
    row, column = map.positions[map.nearest(values)].T
    assert procrustes(values, np.column_stack([row, column]))[2] < 0.03
    assert np.corrcoef(column, values[:, 0])[0, 1] > 0.95
    assert np.corrcoef(-row, values[:, 1])[0, 1] > 0.95


def test_units_follow_the_density():
    values = np.random.default_rng(0).random((18_000, 2))
    values[:2000, 0] += 1  # the left square is 8 times as dense, and so is due 4 times the units
    left = np.mean(grown(values, 200).weights[:, 0] < 1)
    assert 0.72 < left < 0.88


def test_each_cluster_is_a_part_clear_of_the_others_and_beside_its_neighbours():
    blob = np.arange(3000) % 5
    values = np.random.default_rng(0).normal(np.outer(blob, (12, 0, 0)))
    map = grown(values, 100)
    parts, cells = map.lattice.parts, map.positions
    assert adjusted_rand_score(blob, parts[map.nearest(values)]) == 1
    assert cdist(cells, cells, "chebyshev")[parts[:, None] != parts].min() >= 2
    columns = [cells[map.nearest(values[blob == k]), 1].mean() for k in range(5)]
    assert abs(np.sign(np.diff(columns)).sum()) == 4


@pytest.mark.parametrize("gap, unbroken", [(0, [[0, 1]]), (0.04, [])])
def test_a_sheet_that_the_clustering_splits_is_joined_unless_it_has_a_gap(gap, unbroken):
    rng = np.random.default_rng(0)
    values = rng.random((10_000, 2))
    sides = (values[:, 0] > 0.5).astype(int)
    values[:, 0] += gap * sides
    assert parting._unbroken(Landmarks.of(values, rng), sides).tolist() == unbroken


@pytest.mark.parametrize("gap, joins", [(0, range(4, 8)), (0.5, [0])])
def test_slices_of_a_solid_are_joined_unless_they_have_gaps(gap, joins):
    rng = np.random.default_rng(0)
    values = rng.random((3000, 4))
    slices = (8 * values[:, 0]).astype(int)
    values[:, 0] += gap * slices
    joined = parting._interlocked(Landmarks.of(values, rng), slices)
    assert len(joined) in joins


@pytest.mark.parametrize("name", ["sphere", "torus", "tube", "ring"])
def test_a_closed_surface_gets_one_seam_and_a_ring_none(name):
    run = Run.start(generate(name), Experiment(training=IggSettings(max_units=150)))
    run.run_to()
    grid, seam = run.state.lattice, np.array(run.state.memory.seam, int).reshape(-1, 2)
    assert bool(len(seam)) == (name != "ring") and not grid.parts.any()
    lips = np.unique(seam)
    along = np.argwhere(cdist(grid.positions[lips], grid.positions[lips]) < 3)
    assert not connected_parts(np.vstack([lips.searchsorted(seam), along]), len(lips)).any()
    measured = run.topography()
    folds = measured.phi.behind(1)
    inside = ~growth.outline(grid)[measured.links].all(axis=1)
    assert measured.strengths[folds & inside].sum() < 0.002 * measured.strengths.sum()


def test_the_pushes_agree_with_a_plain_reference():
    rng = np.random.default_rng(0)
    values, weights = rng.random((200, 3), np.float32), rng.random((12, 3), np.float32)
    neighbouring, others = rng.random((12, 12)) < 0.4, ~np.eye(12, dtype=bool)
    squares = cdist(values, weights, "sqeuclidean")
    winners, expected, total = squares.argmin(axis=1), np.zeros((12, 3)), np.zeros(12)
    for row, winner, own in zip(values, winners, squares, strict=True):
        sides = [np.flatnonzero(others[winner] & (neighbouring[winner] == k)) for k in (1, 0)]
        near, far = (side[own[side].argmin()] for side in sides)
        lead = (own[far] - own[near]) / (0.5 * np.sum((weights[winner] - weights[near]) ** 2))
        strength = np.cosh(lead / 2) ** -2 if abs(lead) <= 8 else 0
        expected[[near, far]] += [[strength], [-strength]] * (row - weights[[near, far]])
        total[[near, far]] += strength
    lists = (11 * np.arange(13), np.nonzero(others)[1].copy(), neighbouring[others])
    pushes, strengths = fold_pushes(values, winners, weights, lists, 0.5)
    np.testing.assert_allclose(pushes, expected, atol=1e-4)
    np.testing.assert_allclose(strengths, total, atol=1e-4)


def test_mending_lowers_the_topographic_error_on_fresh_rows():
    values, fresh = np.random.default_rng(0).random((2, 10_000, 3), np.float32)
    sheet = Rectangular((10, 10))
    grid, smoother = Grid(sheet.indices, sheet.connections), Smoother(values, 100)
    start = np.column_stack([sheet.indices / 10, values[:100, 2]])
    errors = []
    for mend in (False, True):
        weights = smoother.smoothed(grid, start, 0.8, [0.7] * 20, mend=False)
        weights = smoother.smoothed(grid, weights, 0.8, [0.5] * 20, mend)
        errors.append(topography(Map(grid, weights), fresh).topographic_error)
    assert errors[1] < 0.8 * errors[0]


def test_a_part_turns_to_face_the_part_that_it_is_linked_to():
    bar = np.array([(0, x) for x in range(6)])
    cells = arranged([bar, bar], np.array([(0, -3.0), (0, 3.0)]), np.array([(5, 11)] * 20))
    assert np.abs(cells[5] - cells[11]).max() == 2


def test_every_wish_gets_a_cell_of_its_own_and_a_free_one_is_granted():
    cells = np.argwhere(np.ones((7, 9)))
    order = np.random.default_rng(0).permutation(63)
    np.testing.assert_array_equal(matched(cells[order], cells), order)
    assert sorted(matched(cells[order] // 3, cells)) == list(range(63))
