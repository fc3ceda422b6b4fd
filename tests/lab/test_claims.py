from types import SimpleNamespace

import numpy as np
import pytest

from gridlab.data.distributions import generate
from gridlab.errors import GridlabError
from gridlab.lab.papers.claims import Claim
from gridlab.lab.papers.figures import CHECKS, Result
from gridlab.lab.papers.gallery import entry_named
from gridlab.maps.map import Map
from gridlab.measures.topography import topography


def claim(**fields):
    return Claim.of(**{"text": "a claim", "map": "SOM", "measure": "phi0"} | fields)


def result(data, map):
    return Result(data, SimpleNamespace(map=map, topography=topography(map, data.values)), 0)


def test_a_claim_needs_18_of_20_seeds_or_the_median():
    assert claim(at_most=0).holds(np.repeat([0, 1], [18, 2]))
    assert not claim(at_most=0).holds(np.repeat([0, 1, np.nan], [17, 2, 1]))
    assert claim(at_most=0, judged="median").holds(np.repeat([0, 1], [11, 9]))
    assert not claim(above=0, below=1, judged="median").holds(np.repeat([0, 1], [11, 9]))


@pytest.mark.parametrize("fields", [{}, {"measure": "beauty", "above": 0}])
def test_a_claim_needs_a_bound_and_a_known_measure(fields):
    with pytest.raises(GridlabError):
        claim(**fields)


def test_empty_space_finds_a_stray_unit_and_a_connection_over_a_corner():
    chain = Map.rectangular((4,), [(0.5, 0.5), (0.1, 0.5), (0.5, 0.1), (0.9, 0.1)])
    empty = result(generate("cross"), chain).in_empty_space
    assert empty.tolist() == [False, False, False, True, False, True, True]


@pytest.mark.parametrize(("cut", "apart"), [(0, True), (1, False)])
def test_a_region_has_no_strays_only_as_a_part_of_its_own(cut, apart):
    centres = [(0.2, 0.2), (0.8, 0.25), (0.25, 0.8), (0.75, 0.8)]
    connections = [(unit, unit + 1) for unit in range(3) if unit != cut]
    map = Map.grid([(unit, 0) for unit in range(4)], connections, centres)
    assert (CHECKS["strays"](result(generate("blobs", 400), map), "blob 1") == 0) == apart


def test_the_tree_itself_correlates_fully_and_a_shuffled_chain_does_not():
    data = entry_named("spanning-tree").dataset()
    edges = np.argwhere(np.abs(data.values[:, None] - data.values).sum(axis=2) == 1)
    tree = result(data, Map.grid(np.argwhere(np.ones((4, 8))), edges, data.values))
    chain = result(data, Map.rectangular((32,), np.random.default_rng(0).permutation(data.values)))
    assert CHECKS["tree_correlation"](tree, None) == pytest.approx(1)
    assert CHECKS["tree_correlation"](chain, None) < 0.3
    assert CHECKS["loops"](tree, None) == 0
