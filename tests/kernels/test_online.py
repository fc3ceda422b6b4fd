import math

import numpy as np
import pytest

from gridlab.kernels.graphs import within_steps
from gridlab.kernels.online import Decay, Neighbourhood, train_online
from gridlab.maps.lattice import Hexagonal, Rectangular
from tests import reference

# Lines shorter and longer than a vector, and maps of few, of more and of very many weights.
CASES = [
    (Rectangular((70,)), 3),
    (Rectangular((3, 37), wrapped=True), 30),
    (Rectangular((5, 3, 4, 2)), 2),
    (Hexagonal((4, 35), wrapped=True), 1),
    (Hexagonal((13, 7)), 800),
    (Rectangular((24, 25)), 15),  # several bands of tiles, swept there and back
]


def regular(lattice):
    return Neighbourhood.regular(lattice.shape, lattice.cells, lattice.spacing, lattice.wrapped)


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("size", [1e-3, 1e3])
@pytest.mark.parametrize(("lattice", "features"), CASES, ids=repr)
def test_follows_the_equations(lattice, features, size, listed):
    rng, units, count = np.random.default_rng(0), lattice.units, 60
    values, weights = (
        rng.normal(0, size, (rows, features)).astype(np.float32) for rows in (count, units)
    )
    if listed:
        around = Neighbourhood.listed(*within_steps(lattice.connections, units, units))
        distances = reference.steps(lattice.connections, units)
    else:
        around, distances = regular(lattice), reference.euclidean(lattice)
    decays = Decay(1.5, -0.03), Decay(0.3, -0.02)
    trained = train_online(
        values, False, np.arange(count), weights, np.zeros(units), around, *decays, 0
    )
    schedules = (start * np.exp(rate * np.arange(count)) for start, rate in decays)
    expected, errors = reference.online(values, weights, distances, *schedules)
    np.testing.assert_allclose(trained.weights, expected, atol=1e-5 * size)
    np.testing.assert_allclose(trained.errors, errors, rtol=1e-3, atol=1e-8 * size**2)


def test_the_stairs_of_a_slow_schedule_stay_close_to_it_in_any_slices():
    rng, lattice = np.random.default_rng(0), Rectangular((4, 5))
    values, start = rng.random((100, 3), np.float32), rng.random((20, 3), np.float32)
    decays, first = (Decay(2.0, -3e-5), Decay(0.05, -6e-5)), 12_345

    def trained(slices):
        weights = start
        for rows in np.array_split(np.arange(100), slices):
            given = values, False, rows, weights, np.zeros(20), regular(lattice)
            weights = train_online(*given, *decays, first + int(rows[0])).weights
        return weights

    schedules = ([a * math.exp(rate * (first + t)) for t in range(100)] for a, rate in decays)
    expected, _ = reference.online(values, start, reference.euclidean(lattice), *schedules)
    np.testing.assert_allclose(trained(1), expected, atol=2e-4)
    for slices in (7, 100):
        np.testing.assert_array_equal(trained(slices), trained(1))
