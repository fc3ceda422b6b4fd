"""What units are drawn as, and where."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.data.examples import load_example
from gridlab.data.stand_ins import babble
from gridlab.lab.grid_geometry import grid_geometry
from gridlab.lab.papers.gallery import entry_named
from gridlab.maps.lattice import Grid, Hexagonal, Rectangular
from gridlab.workbench.display.glyphs import SECTORS, RowForm, pies
from gridlab.workbench.display.tree import row_tree


def numbered(values):
    return Dataset(values, [f"v{number}" for number in range(values.shape[1])])


def test_the_examples_get_the_glyphs_that_fit_them():
    forms = {name: RowForm.of(load_example(name)) for name in ("digits", "iris", "wine")}
    assert [form.fitting for form in forms.values()] == ["pictures", "bars", "bars"]
    assert (forms["digits"].width, forms["digits"].strokes) == (8, True)
    assert RowForm.of(babble()).fitting == "lines"
    assert RowForm.of(generate("cross")).fitting == "plain"


@pytest.mark.parametrize("shape", [(28, 28), (20, 16), (12, 30)])
def test_a_pictures_width_is_found_from_the_rows(shape):
    noise = np.random.default_rng(0).normal(size=(300, *shape))
    form = RowForm.of(numbered(gaussian_filter(noise, (0, 1.5, 1.5)).reshape(300, -1)))
    assert (form.fitting, form.width) == ("pictures", shape[1])


def test_a_square_number_of_features_is_no_picture_by_itself():
    noise = np.random.default_rng(0).normal(size=(300, 64))
    assert RowForm.of(numbered(noise)).fitting == "plain"
    spectra = RowForm.of(numbered(gaussian_filter(noise, (0, 3))))
    assert spectra.fitting == "lines"
    assert "pictures" in spectra.kinds


def test_a_pie_has_the_shares_of_its_units_rows():
    categories, winners = np.array([2, 0, 0, 0, 1, -1, 1]), np.array([0, 0, 0, 0, 2, 2, -1])
    sectors = pies(categories, winners, 3).values
    assert np.bincount(sectors[0]).tolist() == [0.75 * SECTORS, 0, 0.25 * SECTORS]
    assert (sectors[1] == -1).all()
    assert (sectors[2] == 1).all()


def test_the_tree_is_the_papers_and_no_two_rows_overlap():
    values = entry_named("spanning-tree").dataset().values
    tree = row_tree(values)
    assert {*map(tuple, np.sort(tree.edges).tolist())} == {
        *map(tuple, np.argwhere(np.triu(cdist(values, values) == 1)).tolist())
    }
    assert np.sort(cdist(tree.points, tree.points))[:, 1].min() > 0.7


def test_parts_that_touch_are_drawn_apart_and_a_missing_connection_is_a_slit():
    cells = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (0, 3)])
    geometry = grid_geometry(Grid(cells, np.array([(0, 1), (0, 2), (1, 3), (4, 5)])))
    assert cdist(geometry.points[:4], geometry.points[4:]).min() >= 2
    assert np.linalg.norm(geometry.points[4] - geometry.points[5]) == 1
    assert geometry.slits.tolist() == [[2, 3]]


@pytest.mark.parametrize(("lattice", "edges"), [(Rectangular((4, 4)), 8), (Hexagonal((4, 4)), 14)])
def test_a_block_of_four_cells_has_one_outline(lattice, edges):
    assert len(grid_geometry(lattice).outline(np.array([0, 1, 4, 5]))) == edges
