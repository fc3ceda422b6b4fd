import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from gridlab.data.dataset import Dataset
from gridlab.data.labels import label_kind
from gridlab.data.readable import cell_text, percent, rounded
from gridlab.measures.clustering.groups import Crossing
from gridlab.measures.clustering.profiles import LabelProfile, Profile

NAN = np.nan


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_means_are_those_of_pandas(offset):
    rng = np.random.default_rng(0)
    values, clusters = rng.lognormal(size=(40_000, 5)) + offset, rng.integers(-1, 4, 40_000)
    values[rng.random(values.shape) < 0.1] = NAN
    profile = Profile.of(clusters, 5, Dataset(values, list("abcde")))
    placed = pd.DataFrame(values[clusters >= 0] - offset)
    means = placed.groupby(clusters[clusters >= 0]).mean()
    np.testing.assert_allclose(profile.means[:4] - offset, means, rtol=1e-6)
    np.testing.assert_allclose(profile.spreads, placed.std(ddof=0), rtol=1e-6)
    assert profile.sizes.tolist() == [*np.bincount(clusters[clusters >= 0]), 0]
    assert profile.apart(4) == []


def test_constant_and_empty_features_set_nothing_apart_and_flags_are_rates():
    values = np.array([[0, 7, 1, NAN], [0, 7, 5, NAN], [0, 7, NAN, NAN], [1, 7, 6, NAN], [NAN] * 4])
    profile = Profile.of(np.array([0, 0, 0, 1, -1]), 2, Dataset(values, list("abcd")))
    assert profile.shares.tolist() == [0.75, 0.25]
    assert profile.apart(1, overall=True) == ["▲ a 100% (all: 25%)", "▲ c 6.0 (all: 4.0)"]


def test_what_sets_a_cluster_apart_is_its_own():
    """Three features rise together in two clusters, and each has a lesser one to itself."""
    centres = np.array([[0, 0, 0, 0, 0], [9, 9, 9, 6, 0], [10, 10, 10, 0, 6]])
    clusters = np.repeat([0, 1, 2], [800, 100, 100])
    values = centres[clusters] + np.random.default_rng(0).normal(size=(1000, 5)) * [1, 1, 1, 3, 3]
    profile = Profile.of(clusters, 3, Dataset(values, list("abcde")))
    assert np.abs(profile.deviations[1]).argsort()[-3:].max() == 2
    assert profile.traits[1][0] == 3
    assert len({tuple(sorted(traits)) for traits in profile.traits[1:]}) == 2


def texts(*cells, times=1):
    return np.array(cells * times, object)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Response", np.arange(200) % 2, "rate"),
        ("churn", texts("Yes", "No", "", times=50), "rate"),
        ("digit", np.arange(200) % 10, "classes"),
        ("kind", texts("a", "b", times=100), "classes"),
        ("fee", np.full(200, 3), "constant"),
        ("price", np.linspace(0, 5, 200), "mean"),
        ("age", np.arange(200) % 60 + 18, "mean"),
        ("customer_id", np.arange(200) // 2, "id"),
        ("nummer", np.arange(200) * 7, "id"),
        ("when", texts(*(f"day {day}" for day in range(200)), times=4), "id"),
    ],
)
def test_a_label_is_known_for_what_it_holds(name, cells, kind):
    assert label_kind(name, cells) == kind


def test_a_label_is_a_rate_a_mean_or_its_commonest_class():
    clusters = np.array([0, 0, 0, 0, 1, 2, -1])

    def told(cells):
        label = LabelProfile.of(clusters, 3, "x", label_kind("x", cells), cells)
        return [label.title, *map(label.text, (0, 1, 2, -1))]

    assert told(np.array([0, 1, 0, 0, 1, NAN, 1])) == ["x rate", "25%", "100%", "", "40%"]
    assert told(texts("no", "yes", "no", "no", "yes", "", "yes"))[1:] == ["25%", "100%", "", "40%"]
    assert told(np.array([1.5, 2.5, NAN, 2, 7, 2, 99])) == ["Mean x", "2.0", "7.0", "2.0", "3.0"]
    classes = told(texts("a", "b", "b", "", "b", "", "a"))
    assert classes == ["Commonest x", "b (67%)", "b (100%)", "", "b (75%)"]


def test_one_long_label_takes_no_room_in_the_other_rows():
    cells = texts("a", "b", times=50_000)
    cells[7] = "x" * 2000
    tracemalloc.start()
    label = LabelProfile.of(np.arange(100_000) % 2, 2, "note", "classes", cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert label.commonest[:2] == ("a", "b")
    assert peak < 20 << 20  # texts of one width take 800 MB


@pytest.mark.parametrize(("clusters", "labels"), [(1, 1), (1, 3), (4, 3), (5, 200)])
def test_the_adjusted_rand_index_is_scikit_learns(clusters, labels):
    numbers = np.random.default_rng(0).integers(1000, size=200)
    first, second = numbers * clusters // 1000, numbers * labels // 1000
    found = Crossing.of(first, second).adjusted_rand
    assert found == pytest.approx(adjusted_rand_score(second, first))


def test_numbers_are_readable():
    pairs = [(-5.71e-21, 6), (52247.25, 25000), (1968.8, 12), (-0.4443, 0.54), (3.21e-12, 1e-12)]
    assert [rounded(*pair) for pair in pairs] == ["0.0", "52,247", "1969", "−0.44", "3.2e−12"]
    assert list(map(percent, (0, 1e-5, 0.004, 0.996, 1))) == [
        "0%",
        "<0.1%",
        "0.4%",
        "99.6%",
        "100%",
    ]
    cells = [np.True_, 1234567.0, 0.1 + 0.2, np.float32(0.1), NAN, 2.5e-7]
    assert list(map(cell_text, cells)) == ["yes", "1234567", "0.3", "0.1", "", "0.00000025"]
