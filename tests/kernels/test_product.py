import math

import numpy as np
import pytest

from gridlab import Map, topographic_product
from gridlab.measures.product import estimated_product


def crumpled(shape, seed):
    rng, positions = np.random.default_rng(seed), np.indices(shape).reshape(2, -1).T
    waves = np.sin(positions @ rng.normal(0, 0.2, (2, 4))) + rng.normal(
        0, 0.01, (len(positions), 4)
    )
    return Map.rectangular(shape, waves)


def test_a_small_map_gets_the_exact_product():
    map = crumpled((13, 11), 0)
    assert estimated_product(map) == (topographic_product(map), 0)


@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_lies_within_three_errors(seed):
    map = crumpled((61, 47), seed)
    (value, error), exact = estimated_product(map), topographic_product(map)
    assert 0 < abs(value - exact) < 3 * error < 0.1 * abs(exact)


def test_twins_outside_the_sample_leave_an_estimate_undefined():
    weights = crumpled((61, 47), 0).weights.copy()
    weights[1] = weights[0]
    assert math.isnan(estimated_product(Map.rectangular((61, 47), weights)).value)
