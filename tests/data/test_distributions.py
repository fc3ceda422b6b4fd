import numpy as np
import pytest

from gridlab.data.distributions import DISTRIBUTIONS, generate


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_a_seed_gives_one_sample_with_the_named_features(name):
    data = generate(name, 50, seed=1)
    assert data.values.shape == (50, len(data.features))
    np.testing.assert_array_equal(data.values, generate(name, 50, seed=1).values)
    assert not np.array_equal(data.values, generate(name, 50, seed=2).values)


def test_the_twice_iterated_logistic_map_is_equation_15():
    x, y = generate("logistic-twice-3", 100).values.T
    np.testing.assert_allclose(y, 9 * x * (1 - x) * (1 - 3 * x * (1 - x)), atol=1e-5)


def test_every_draw_is_embedded_the_same_way():
    both = np.vstack([generate("cube-10d", 100, seed).values for seed in (0, 1)])
    assert np.linalg.matrix_rank(both, tol=1e-4) == 3
