from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from gridlab.kernels import valleys
from gridlab.measures.clustering.sample import nearest_rows

POINTS = np.random.default_rng(0).random((150, 3))
DISTANCES = cdist(POINTS, POINTS) + np.diag(np.full(150, np.inf))
SQUARES = (DISTANCES**2).astype(np.float32)


def test_distances_leave_out_missing_values():
    rows = np.where(POINTS[:40] < 0.2, np.nan, POINTS[:40])
    plain = np.nansum((rows[:, None] - POINTS) ** 2, axis=2)
    np.testing.assert_allclose(valleys.squared_distances(rows, POINTS), plain, atol=1e-6)


def test_the_nearest_rows_come_in_order_with_ties_to_the_lower():
    squares = SQUARES.round(1)
    rows, reach = nearest_rows(squares, 7)
    np.testing.assert_array_equal(rows, squares.argsort(axis=1, kind="stable")[:, :7])
    np.testing.assert_array_equal(reach, np.sqrt(np.sort(squares)[:, :7]))


def test_closeness_leaves_out_the_row_itself():
    groups = np.arange(150) % 4
    plain = [(DISTANCES[groups == group] ** -valleys.POWER).sum(axis=0) for group in range(4)]
    table = valleys.closeness(valleys.squared_distances(POINTS, POINTS), groups)
    np.testing.assert_allclose(table, plain, rtol=1e-3)


def test_paths_are_the_shortest_within_their_limit():
    others, reach = nearest_rows(SQUARES, 5)
    graph = csr_array((reach.ravel(), others.ravel(), np.arange(0, 751, 5)))
    paths = np.append(0, np.full(149, np.inf))
    valleys.shorten_paths(np.arange(150), paths, np.full(150, 0.9), others, reach)
    assert 10 < np.isfinite(paths).sum() < 150
    np.testing.assert_allclose(paths, dijkstra(graph, directed=False, indices=0, limit=0.9))


@pytest.mark.parametrize("apart", [0, 2, 5])
def test_the_scan_finds_the_best_of_all_valleys(apart):
    margins = np.sort(np.random.default_rng(0).normal(np.repeat([-apart, apart], 50)))
    knots, grain, least, total = np.arange(0, 100, 9), 0.1, 15, 400

    def evidence(start, stop, edge, knot):
        counts = np.array([stop - start - 1, abs(knot - edge)])
        widths = margins[stop] - margins[start] - grain, abs(margins[knot] - margins[edge])
        widths = np.maximum(widths, (1e-12, grain))
        even = counts.sum() * widths / widths.sum()
        if counts[0] >= even[0] or (counts[1] < least and knot not in (0, 99)):
            return 0
        return 2 * rel_entr(counts, even).sum() - 3 * np.log(total / even[0])

    plain = max(
        min(evidence(start, stop, start, first), evidence(start, stop, stop, end))
        for first, start, stop, end in combinations(knots, 4)
        if start < 50 <= stop
    )
    found = valleys.deepest_valley(margins, knots, 50, grain, least, total)[0]
    assert found == pytest.approx(max(plain, 0))
