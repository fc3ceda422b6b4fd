import numpy as np
import pytest
from numpy.testing import assert_allclose

from gridlab.data.dataset import Dataset
from gridlab.data.read import read_text
from gridlab.data.scaling import fit_scaling


def test_standardising_equals_numpy_far_from_zero_and_with_gaps():
    values = np.random.default_rng(0).normal([0, 1e9], [1, 2], (70_000, 2))
    values[::9, 0] = np.nan
    scaling = fit_scaling(Dataset(values, ["a", "b"]), "standardise")
    assert_allclose(scaling.centre, np.nanmean(values, axis=0))
    assert_allclose(scaling.scale, np.nanstd(values, axis=0))
    assert_allclose(scaling.outward(scaling.inward(values)), values, atol=1e-5)


@pytest.mark.parametrize("method", ["standardise", "range"])
def test_constant_and_empty_columns_are_not_stretched(method):
    values = np.array([[5, 0.1 + 0.2, np.nan], [5, 0.3, np.nan]])
    scaling = fit_scaling(Dataset(values, ["a", "b", "c"]), method)
    assert scaling.scale.tolist() == [1, 1, 1]
    assert_allclose(scaling.centre, [5, 0.3, 0])


def test_a_categorical_feature_weighs_as_one_column():
    data = read_text("x,kind\n1.5,a\n2,b\n7,c\n3,a\n", categorical="kind")
    variances = fit_scaling(data, "standardise").scaled(data.values).var(axis=0)
    assert_allclose([variances[0], variances[1:].sum()], 1)
    ranged = fit_scaling(data, "range").scaled(data.values)[:, 1:]
    assert np.linalg.norm(ranged[0] - ranged[1]) == pytest.approx(1)
