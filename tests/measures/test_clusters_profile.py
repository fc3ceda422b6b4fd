import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from gridlab.data.dataset import Dataset
from gridlab.measures.clustering.profiles import agreement, profile


def test_a_profile_names_the_features_that_deviate_most():
    nan = np.nan
    values = np.array([[0, 7, 1, nan], [0, 7, 5, nan], [0, 7, nan, nan], [8, 7, 6, nan], [nan] * 4])
    large, small = profile(np.array([0, 0, 0, 1, -1]), Dataset(values, list("abcd")))
    assert (large.rows, large.share, small.rows) == (3, 0.75, 1)
    assert [trait.feature for trait in small.traits] == ["a", "c"]
    assert small.traits[0][1:] == pytest.approx((8, 2, 3**0.5))
    assert large.traits[1][1:3] == (3, 4)


def test_agreement_gives_the_dominant_labels_of_the_labelled_rows():
    labels = np.array(["x", "y", "y", "", "x", "", "y"], object)
    found = agreement(np.array([0, 0, 0, 0, 1, 2, -1]), labels)
    assert found.dominant == ("y", "x", "")
    assert found.shares == pytest.approx((2 / 3, 1, 0))
    assert agreement(np.array([0, 1]), np.full(2, np.nan)).dominant == ("", "")


@pytest.mark.parametrize(("clusters", "labels"), [(1, 1), (1, 3), (4, 3), (5, 200)])
def test_the_adjusted_rand_index_is_scikit_learns(clusters, labels):
    numbers = np.random.default_rng(0).integers(1000, size=200)
    first, second = numbers * clusters // 1000, numbers * labels // 1000
    found = agreement(first, second).adjusted_rand
    assert found == pytest.approx(adjusted_rand_score(second, first))
