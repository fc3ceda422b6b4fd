"""The measures that are worked out on request."""

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from gridlab import SOM, Map, generate, topography
from gridlab.maps.lattice import Hexagonal, Rectangular

SHEET = Rectangular((12, 12))
PERFECT = Map(SHEET, (SHEET.positions + 0.5) / 12)


@pytest.mark.parametrize("seed", range(3))
def test_without_ties_the_rank_measures_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(700, 4))
    places = values[:, :2] + rng.normal(0, 0.3, (700, 2))
    measured = topography(Map.grid(places, [], values), values)
    assert measured.trustworthiness == pytest.approx(trustworthiness(values, places), abs=1e-12)
    assert measured.continuity == pytest.approx(trustworthiness(places, values), abs=1e-12)


@pytest.mark.parametrize("lattice", [Rectangular((4, 5)), Hexagonal((4, 5))], ids=repr)
def test_with_ties_they_are_the_mean_over_orders(lattice):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 3))
    map = Map(lattice, np.column_stack([lattice.positions - 2, rng.normal(0, 0.3, 20)]))
    measured, places = topography(map, values), map.positions[map.nearest(values)]
    shaken = [places + rng.normal(0, 1e-4, places.shape) for _ in range(150)]
    trusted = np.mean([trustworthiness(values, each) for each in shaken])
    continuous = np.mean([trustworthiness(each, values) for each in shaken])
    assert measured.trustworthiness == pytest.approx(trusted, abs=0.002)
    assert measured.continuity == pytest.approx(continuous, abs=0.002)


def test_a_ring_is_continuous_across_its_ends():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ring, chain = (Map.rectangular((60,), circle, wrapped) for wrapped in (True, False))
    assert topography(ring, circle).continuity > 0.995 > topography(chain, circle).continuity


def test_the_variance_explained_follows_its_definition_and_leaves_out_gaps():
    values = np.random.default_rng(0).random((3000, 2))
    values[:100, 0] = values[50:150, 1] = np.nan
    residuals = values - PERFECT.weights[PERFECT.nearest(values)]
    total = np.nansum((values - np.nanmean(values, axis=0)) ** 2)
    measured = topography(PERFECT, values)
    assert measured.explained_variance == pytest.approx(1 - np.nansum(residuals**2) / total)
    assert measured.trustworthiness > 0.99


@pytest.mark.parametrize(
    ("name", "dimension"), [("helix-10d", 1), ("swiss-roll-10d", 2), ("cube-10d", 3)]
)
@pytest.mark.parametrize("repeats", [1, 4])
def test_the_dimension_of_a_known_shape(name, dimension, repeats):
    values = generate(name, 600).values.repeat(repeats, axis=0)
    measured = topography(Map.rectangular((4,), values[:: len(values) // 4]), values)
    assert measured.dimension == pytest.approx(dimension, abs=0.3)


def test_gaps_do_not_make_the_data_look_as_flat_as_the_map():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(800, 5))
    values[rng.random(values.shape) < 0.5] = np.nan
    assert topography(SOM(random_state=0).fit(values).map_, values).dimension > 3.5


def test_too_few_or_equal_rows_leave_them_undefined():
    measured = topography(PERFECT, np.full((8, 2), 0.3))
    undefined = "trustworthiness continuity explained_variance shuffled_variance dimension"
    assert all(np.isnan(getattr(measured, name)) for name in undefined.split())
    assert measured.grade == "undecided"


def test_phi_alone_works_none_of_them_out():
    measured = topography(PERFECT, np.random.default_rng(0).random((500, 2)))
    measured.phi(0)
    assert not vars(measured).keys() & {"_ranks", "dimension", "diagnosis", "explained_variance"}


def test_trust_is_low_around_a_misplaced_unit_and_nowhere_else():
    weights = PERFECT.weights.copy()
    one, other = 2 * 12 + 2, 9 * 12 + 9
    weights[[one, other]] = weights[[other, one]]
    values = np.random.default_rng(0).random((20_000, 2))
    assert (topography(PERFECT, values).unit_trust == 1).all()
    trust = topography(Map(SHEET, weights), values).unit_trust
    steps = np.abs(SHEET.positions[:, None] - SHEET.positions[[one, other]]).max(axis=2).min(axis=1)
    assert (trust[steps == 0] < 0.1).all() and (trust[steps > 1] == 1).all()
