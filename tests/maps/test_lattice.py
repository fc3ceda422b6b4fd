import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridlab
from gridlab.maps.delaunay import delaunay_pairs
from gridlab.maps.lattice import Grid, Hexagonal, Rectangular
from gridlab.maps.shapes import parse_shape
from tests import lattices, reference


def all_pairs(lattice):
    return np.column_stack(np.triu_indices(lattice.units, 1))


@pytest.mark.parametrize("lattice", lattices.EVERY, ids=repr)
def test_both_neighbourhoods_follow_their_definitions(lattice):
    assert lattice.connections.tolist() == reference.connections(lattice)
    pairs = all_pairs(lattice)
    expected = reference.weak_distances(lattice)[tuple(pairs.T)]
    np.testing.assert_array_equal(lattice.weak_distances(pairs), expected)
    together = lattice.parts[:, None] == lattice.parts
    assert (together == np.isfinite(reference.steps(lattice.connections, lattice.units))).all()


@given(st.integers(0, 9999), st.integers(2, 30))
def test_delaunay_graph_has_closed_cells(seed, units):
    positions = lattices.random_grid(seed, units).positions
    assert list(map(tuple, delaunay_pairs(positions).tolist())) == reference.delaunay(positions)


@pytest.mark.parametrize("angle", [0, 0.3])
def test_the_general_rule_gives_the_maximum_norm_on_a_rectangle(angle):
    full = Rectangular((12, 9))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    grid, pairs = Grid(full.positions @ turn, full.connections), all_pairs(full)
    np.testing.assert_array_equal(grid.weak_distances(pairs), full.weak_distances(pairs))


def test_the_tips_of_a_u_are_weak_neighbours():
    u = np.array([(3, 0), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2), (0, 3), (1, 3), (2, 3), (3, 3)])
    assert Grid(u, np.empty((0, 2), int)).weak_distances(np.array([(0, 9)])) == [1]


@pytest.mark.parametrize("text", ["7x6x6", " 7 × 6 × 6 ", "7X6X6", "7, 6, 6", "7 6 6"])
def test_shapes_as_people_write_them(text):
    assert parse_shape(text) == (7, 6, 6)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: parse_shape("16x"), "not a shape"),
        (lambda: Rectangular((1, 1)), "2 to 65,536 units"),
        (lambda: Rectangular((10**5, 10**5)), "2 to 65,536 units"),
        (lambda: Hexagonal((3, 3, 3)), "two sides"),
        (lambda: Hexagonal((3, 4), wrapped=True), "even number of rows"),
        (lambda: gridlab.Map.rectangular((2, 2), np.zeros((5, 2))), "4 units × features"),
        (lambda: gridlab.Map.rectangular((2,), [[0], [np.nan]]), "finite"),
        (lambda: gridlab.Map.grid([(0, 0), (0, 0)], [], np.eye(2)), "position of its own"),
        (lambda: gridlab.Map.grid([(0, 0), (0, 1)], [(0, 2)], np.eye(2)), "from 0 to 1"),
        (lambda: gridlab.Map.rectangular((2,), np.eye(2)).two_nearest(np.eye(3)), "2 features"),
    ],
)
def test_what_cannot_be_a_map_is_refused_with_the_cause(make, cause):
    with pytest.raises(gridlab.GridlabError, match=cause):
        make()
