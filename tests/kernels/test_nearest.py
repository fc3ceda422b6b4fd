import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlab.errors import GridlabError, Interrupted
from gridlab.kernels.nearest import nearest_units
from gridlab.progress import watched
from tests import reference


def clustered(rng, rows, features):
    return rng.normal(0, 4, (5, features))[rng.integers(5, size=rows)] + rng.normal(
        size=(rows, features)
    )


DISTORTIONS = {
    "none": lambda x, rng: x,
    "offset by a million": lambda x, rng: x + 1e6,
    "columns of very different sizes": lambda x, rng: x * 10.0 ** rng.integers(-6, 7, x.shape[1]),
    "huge": lambda x, rng: x * 1e30,
    "tiny": lambda x, rng: x * 1e-30,
    "full of ties": lambda x, rng: np.round(x / 2),
    "tight clusters far apart": lambda x, rng: x * 1e-4 + 1e3 * rng.integers(3, size=(len(x), 1)),
}


@pytest.mark.parametrize("distortion", DISTORTIONS)
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([1, 17, 300, 1500]),
    features=st.sampled_from([1, 2, 3, 19, 70]),
    units=st.sampled_from([2, 3, 13, 91]),
    dtype=st.sampled_from([np.float32, np.float64]),
    missing=st.sampled_from([0, 0, 0.3]),
)
def test_equals_a_float64_search(distortion, seed, rows, features, units, dtype, missing):
    rng = np.random.default_rng(seed)
    points = DISTORTIONS[distortion](clustered(rng, rows + units, features), rng)
    weights, values = points[:units], points[units:].astype(dtype)
    values[rng.random(values.shape) < missing] = np.nan
    expected = reference.two_nearest(values, weights)
    np.testing.assert_array_equal(nearest_units(values, weights, 2), expected)
    np.testing.assert_array_equal(nearest_units(values, weights, 1), expected[:, :1])


def test_many_chunks_with_a_scale():
    rng = np.random.default_rng(0)
    values, scale = clustered(rng, 20_000, 3), np.array([1, 8, 0.25])
    weights = values[:400] + 0.1
    expected = reference.two_nearest(values / scale, weights / scale)
    np.testing.assert_array_equal(nearest_units(values, weights, 2, scale), expected)


def test_equal_weights_go_to_the_lower_index():
    found = nearest_units(np.random.default_rng(0).random((2000, 2)), np.ones((50, 2)), 2)
    assert (found == (0, 1)).all()


def test_an_infinity_is_named():
    values = np.zeros((9000, 3))
    values[8123, 1] = -np.inf
    with pytest.raises(GridlabError, match="row 8123, column 1"):
        nearest_units(values, np.eye(3), 2)


def test_can_be_interrupted():
    with watched(lambda: True), pytest.raises(Interrupted):
        nearest_units(np.zeros((50_000, 3)), np.eye(3), 2)


def test_an_infinity_among_gaps_is_named():
    values = np.full((90, 3), np.nan)
    values[:, 0], values[81, 1] = 1, np.inf
    with pytest.raises(GridlabError, match="row 81, column 1"):
        nearest_units(values, np.eye(3), 2)


def test_no_rows_have_no_units():
    assert nearest_units(np.empty((0, 3)), np.eye(3), 2).shape == (0, 2)
