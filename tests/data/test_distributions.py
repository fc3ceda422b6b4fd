import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

from gridlab.data.distributions import DISTRIBUTIONS, generate
from gridlab.errors import GridlabError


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


def test_more_features_keep_the_distances_and_noise_has_its_width():
    flat, turned = (generate("cross", 500, features=count).values for count in (2, 9))
    assert turned.shape == (500, 9) and np.abs(turned).max(axis=0).min() > 0.01
    np.testing.assert_allclose(pdist(turned), pdist(flat), atol=1e-5)
    assert np.std(generate("cross", 500, noise=0.1).values - flat) == pytest.approx(0.1, rel=0.1)


def test_the_logistic_map_takes_any_rate():
    x, y = generate("logistic-3", 50, rate=2.2).values.T
    np.testing.assert_allclose(y, 2.2 * x * (1 - x), atol=1e-6)


def test_a_formula_names_its_features_and_skips_where_it_is_undefined():
    data = generate("formula", 999, formula="x = 2*u; y = -x^2 + 1; sqrt(y) * (v < 2)")
    x, y, root = data.values.T
    assert data.features == ["x", "y", "x3"] and len(x) == 999 and x.max() <= 1
    np.testing.assert_allclose([y, root**2], [1 - x**2, y], atol=1e-6)


@pytest.mark.parametrize(
    "formula",
    [
        "",
        "x=u; x=v",
        "q",
        "u +",
        "u.real",
        "open('f')",
        "'a'*9",
        "[u]",
        "sin(u, v)",
        "9^9^9^9",
        "sin",
        "0<u<v",
        "import os",
        "log(-u)",
    ],
)
def test_a_bad_formula_is_refused(formula):
    with pytest.raises(GridlabError):
        generate("formula", formula=formula)


def test_letters_lie_apart_and_upright():
    x, y = generate("text", text="LT").values.T
    assert np.diff(np.sort(x)).max() > 0.05
    middle = y.max() / 2
    assert y[x < 0.4].mean() < middle < y[x > 0.6].mean()
    with pytest.raises(GridlabError, match="no “鳥”"):
        generate("text", text="a鳥")


def test_a_pictures_dark_pixels_count_and_transparent_ones_do_not(tmp_path):
    pixels = np.zeros((100, 400, 4), np.uint8)
    pixels[20:40, 100:300, 3] = 255
    Image.fromarray(pixels).save(tmp_path / "bar.png")
    values = generate("picture", picture=tmp_path / "bar.png").values
    np.testing.assert_allclose(values.max(axis=0), (1, 0.1), atol=0.01)
