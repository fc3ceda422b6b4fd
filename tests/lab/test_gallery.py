from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import distance_matrix

from gridlab.lab.papers.gallery import entries, entry_named
from gridlab.lab.papers.reproduction import findings
from gridlab.lab.session import Session

SHARED = Path(__file__).parents[3] / "shared" / "data"


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name)
def test_an_entry_opens_untrained_and_can_be_saved(entry, tmp_path):
    session = entry.session()
    assert [run.state.samples for run in session.runs()] == [0] * len(entry.maps)
    session.save(tmp_path / "entry.gridlab")
    loaded = Session.load(tmp_path / "entry.gridlab")
    np.testing.assert_array_equal(loaded.map.weights, session.map.weights)
    assert loaded.view == entry.view
    assert entry.thumbnail.startswith(b"\x89PNG")


def test_the_spanning_tree_has_31_edges_of_length_1_and_shows_its_letters():
    session = entry_named("spanning-tree").session()
    values = session.data.values
    assert minimum_spanning_tree(distance_matrix(values, values)).data.tolist() == [1] * 31
    letters = session.data.labels[session.view["unit_labels"]]
    assert "".join(letters) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ123456"
    assert session.data.finite


@pytest.mark.parametrize("name", ["landsat", "speech"])
def test_a_stand_in_says_that_it_is_synthetic(name):
    entry = entry_named(name)
    data = entry.dataset()
    assert "Synthetic" in data.name
    assert len(data.features) == entry.data.features


def test_of_seven_bands_in_any_order_the_sixth_is_dropped(tmp_path):
    paths = [tmp_path / f"B{band}.tif" for band in range(1, 8)]
    for band, path in enumerate(paths, 1):
        tifffile.imwrite(path, (20 * band + np.arange(16).reshape(4, 4)).astype(np.uint8))
    data = entry_named("landsat").dataset(paths[::-1])
    assert data.values[0].tolist() == [20, 40, 60, 80, 100, 140]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of real data is absent")
@pytest.mark.parametrize(
    ("name", "pattern"),
    [("landsat", "images/L7*"), ("landsat", "images/LT5*"), ("speech", "speech/*.csv")],
)
def test_the_claims_hold_on_real_files(name, pattern):
    entry, files = entry_named(name), list(SHARED.glob(pattern))
    assert len(entry.dataset(files).features) == entry.data.features
    ((_, found),) = findings([entry], {name: files}, seeds=1)
    assert not any(finding.stand_in or finding.failed for finding in found)
