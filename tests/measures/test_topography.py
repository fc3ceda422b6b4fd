import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlab import Map, topographic_product, topography
from gridlab.maps.lattice import Rectangular
from gridlab.measures.phi import Phi
from tests import lattices, reference


def random_map(lattice, seed, rows):
    """Anything from an ordered map to a tangle, with rows near it."""
    rng = np.random.default_rng(seed)
    embedding = rng.normal(size=(lattice.positions.shape[1], 3))
    weights = lattice.positions @ embedding + rng.normal(
        0, rng.choice([0.1, 1, 10]), (lattice.units, 3)
    )
    return Map(lattice, weights), rng.choice(weights, rows) + rng.normal(0, 0.5, (rows, 3))


@pytest.mark.parametrize("lattice", lattices.EVERY, ids=repr)
@pytest.mark.parametrize(("seed", "rows"), [(0, 8), (1, 60), (2, 400), (3, 400)])
def test_links_phi_errors_and_product_equal_the_reference(lattice, seed, rows):
    map, values = random_map(lattice, seed, rows)
    measured, links = topography(map, values), reference.links(values, map.weights)
    assert dict(zip(zip(*measured.links.T, strict=True), measured.strengths, strict=True)) == links

    phi = reference.phi(lattice, links)
    assert {k: measured.phi(k) for k in phi} == pytest.approx(phi)
    assert measured.k_plus == max([0, *(k for k in phi if k > 0 and phi[k])])
    assert measured.k_minus == min([0, *(k for k in phi if k < 0 and phi[k])])
    assert all(
        value == pytest.approx(phi[k]) for k, value in zip(*measured.phi.curve(), strict=True)
    )

    nearest = reference.two_nearest(values, map.weights)
    errors = np.linalg.norm(values - map.weights[nearest[:, 0]], axis=1)
    assert measured.quantization_error == pytest.approx(errors.mean())
    assert measured.description_error == pytest.approx(errors.max())
    apart = reference.weak_distances(lattice)[tuple(nearest.T)] > 1
    assert measured.topographic_error == pytest.approx(apart.mean())
    assert topographic_product(map) == pytest.approx(
        reference.product(lattice, map.weights), abs=1e-12
    )


@pytest.mark.parametrize(
    ("units", "links", "expected", "k_plus"),
    [
        (4, [(0, 1), (0, 3), (1, 2), (2, 3)], {1: 1 / 2, 2: 1 / 2, 3: 0, -1: 0, -2: 0, -3: 0}, 2),
        (3, [(0, 2), (1, 2)], {1: 2 / 3, -1: 2 / 3, -2: 0, 0: 4 / 3}, 1),
        (3, [(0, 1)], {-1: 2 / 3, -2: 2 / 3, 1: 0}, 0),
    ],
)
def test_worked_examples(units, links, expected, k_plus):
    # With the weights on a simplex, a row between two of them makes just that link.
    weights = np.eye(units)
    measured = topography(Map.rectangular((units,), weights), weights[links].mean(axis=1))
    assert {k: measured.phi(k) for k in expected} == pytest.approx(expected)
    assert measured.k_plus == k_plus


def test_a_pair_with_no_path_counts_for_every_k():
    assert Phi.of(Rectangular((3,)), np.array([(0, 1)]))(-50) == pytest.approx(2 / 3)


@given(st.sampled_from(lattices.EVERY), st.integers(0, 999), st.integers(0, 30))
def test_ageing_links_equal_the_reference(lattice, seed, max_age):
    map, values = random_map(lattice, seed, 300)
    links = topography(map, values, max_age=max_age, shuffle=False).links
    assert set(zip(*links.T, strict=True)) == reference.aged_links(values, map.weights, max_age)


@pytest.mark.parametrize("copies", [1, 3])
def test_ageing_gives_a_sorted_file_the_result_of_a_shuffled_one(copies):
    lattice, rng = Rectangular((12, 12)), np.random.default_rng(0)
    map = Map(lattice, lattice.positions)
    values = rng.permutation(np.tile(rng.uniform(-0.5, 11.5, (20_000, 2)), (copies, 1)))
    in_order = values[np.argsort(values[:, 0])]
    shuffled, ordered = topography(map, values, 60), topography(map, in_order, 60)
    np.testing.assert_array_equal(shuffled.links, ordered.links)
    assert shuffled.verdict == ordered.verdict
    assert len(topography(map, in_order, 60, shuffle=False).links) < 0.9 * len(ordered.links)


def test_the_product_of_a_perfect_map_is_zero_and_of_twin_weights_undefined():
    lattice = Rectangular((9, 7))
    assert topographic_product(Map(lattice, 0.1 * lattice.positions)) == pytest.approx(0, abs=1e-12)
    twins = lattice.positions.copy()
    twins[5] = twins[40]
    assert math.isnan(topographic_product(Map(lattice, twins)))
    assert topography(Map(lattice, twins), lattice.positions).phi(1) > 0


def test_a_row_with_gaps_does_not_look_better_fitted():
    map = Map.rectangular((2,), [(0, 0, 0, 0), (9, 9, 9, 9)])
    nan = np.nan
    measured = topography(map, [(1, 1, 1, 1), (1, nan, nan, nan), (nan, nan, nan, nan)])
    np.testing.assert_array_equal(measured.placement.errors, [2, 2, nan])
    assert measured.placement.winners.tolist() == [0, 0, -1]
    assert measured.quantization_error == 2


def test_ageing_keeps_thin_noise_out_of_the_description_error():
    rng = np.random.default_rng(0)
    chain = Map.rectangular((20,), np.column_stack([np.arange(20), np.zeros(20)]))
    line = np.column_stack([rng.uniform(-0.5, 19.5, 20_000), np.zeros(20_000)])
    values = np.vstack([line, rng.uniform((0, -10), (19, 10), (200, 2))])
    assert topography(chain, values).description_error > 9
    assert topography(chain, values, max_age=20).description_error == pytest.approx(0.5, abs=0.03)
