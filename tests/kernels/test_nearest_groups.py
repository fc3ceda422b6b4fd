"""The search on enough rows and units for it to rule most units out."""

import numpy as np
import pytest

from gridlab.kernels.nearest import group_rows, linking_units, nearest_units
from tests import reference

MAPS = {
    "among the rows": lambda w, rng: w,
    "shrunk to the middle": lambda w, rng: w.mean(axis=0) + 1e-3 * w,
    "far away": lambda w, rng: w + 1e5,
    "with twins": lambda w, rng: w[rng.integers(30, size=len(w))],
    "with a stray unit": lambda w, rng: np.vstack([w, w[:1] * 1e7]),
}


def blobs(rng, rows, features):
    centres = np.random.default_rng(features).normal(0, 6, (7, features))
    return centres[rng.integers(7, size=rows)] + rng.normal(size=(rows, features))


@pytest.mark.parametrize("map", MAPS)
@pytest.mark.parametrize("features", [1, 5, 131])
@pytest.mark.parametrize("missing", [0, 0.002, 0.2])
def test_equals_a_float64_search(map, features, missing):
    rng = np.random.default_rng(0)
    values, weights = blobs(rng, 2100, features), MAPS[map](blobs(rng, 100, features), rng)
    values[::500] *= 1e4
    values[rng.random(values.shape) < missing] = np.nan
    expected = reference.two_nearest(values, weights)
    np.testing.assert_array_equal(nearest_units(values, weights, 2), expected)
    np.testing.assert_array_equal(nearest_units(values, weights, 1), expected[:, :1])


def test_groups_hold_every_row_and_change_no_result():
    rng = np.random.default_rng(0)
    values, weights = blobs(rng, 70_001, 3).astype(np.float32), blobs(rng, 200, 3)
    groups = group_rows(values, len(weights))
    np.testing.assert_array_equal(np.unique(groups.members), np.arange(len(values)))
    misfit = groups._replace(centres=groups.centres[::-1] * 3)
    np.testing.assert_array_equal(
        nearest_units(values, weights, 2, groups=misfit), nearest_units(values, weights, 2)
    )


def fixes_place(row, weights, first, second):
    missing = np.isnan(row)
    known = ((weights - row)[:, ~missing] ** 2).sum(axis=1)
    unknown = ((weights - weights[first])[:, missing] ** 2).sum(axis=1)
    spacing = ((weights[first] - weights[second]) ** 2).sum()
    overtaken = np.delete(known + unknown, first).min() < (known + unknown)[second]
    rivalled = (unknown[known <= known[first] + spacing / 4] > 4 * spacing).any()
    return not (missing.all() or overtaken or rivalled)


@pytest.mark.parametrize("features", [2, 7, 33])
@pytest.mark.parametrize("missing", [0.01, 0.4])
def test_a_row_with_gaps_links_only_if_its_values_fix_its_place(features, missing):
    rng = np.random.default_rng(1)
    values, weights = blobs(rng, 1500, features), blobs(rng, 301, features)
    values[rng.random(values.shape) < missing] = np.nan
    pairs, fixed = linking_units(values, weights, np.ones(features))
    np.testing.assert_array_equal(pairs, reference.two_nearest(values, weights))
    expected = [fixes_place(row, weights, *pair) for row, pair in zip(values, pairs, strict=True)]
    assert not all(expected)
    np.testing.assert_array_equal(fixed, expected)
