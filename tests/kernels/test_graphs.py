import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from gridlab.kernels.graphs import path_lengths


@given(st.integers(0, 999), st.integers(2, 60), st.sampled_from([0.6, 1.1, 3]), st.booleans())
def test_path_lengths_are_scipys(seed, nodes, density, ordered):
    rng = np.random.default_rng(seed)
    edges = rng.integers(nodes, size=(int(density * nodes), 2))
    pairs = rng.integers(nodes, size=(200, 2))
    pairs = pairs[np.argsort(pairs[:, 0])] if ordered else pairs
    graph = csr_array((np.ones(len(edges)), tuple(edges.T)), (nodes, nodes))
    expected = shortest_path(graph, directed=False, unweighted=True)[tuple(pairs.T)]
    np.testing.assert_array_equal(path_lengths(edges, nodes, pairs), np.minimum(expected, nodes))
