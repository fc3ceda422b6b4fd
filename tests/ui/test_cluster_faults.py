"""Faults that were met in the Clusters pane."""

import tracemalloc

import numpy as np
import pandas as pd
from PyQt6.QtTest import QTest

from tests.ui.user import Key


def opened(launch, frame, path):
    frame.to_csv(path, index=False)
    user = launch()
    user.open(path)
    user.som(shape="5x5")
    return user


def test_a_selected_cluster_is_exactly_its_rows(launch, tmp_path):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(900, 2)) + 4.5 * np.array([(0, 0), (1, 0), (0, 1)]).repeat(300, 0)
    user = opened(launch, pd.DataFrame(points, columns=["x", "y"]), tmp_path / "blobs.csv")
    user.press("Run to End")
    user.press("Rows")
    user.give_path(tmp_path / "all.csv")
    rows, of_units = pd.read_csv(tmp_path / "all.csv"), user.frame.measured.clusters.of_units
    # One whose border runs through a unit's field, so that its units' rows are other rows.
    number = rows.cluster[rows.cluster != of_units[rows.unit]].iloc[0]
    own = rows[rows.cluster == number].reset_index(drop=True)

    table = user.show(user.window.clusters).table
    user.click(table, table.visualRect(table.model().index(number, 1)).center())
    inspector = user.show(user.window.inspector)
    user.click(inspector.export)
    user.give_path(tmp_path / "own.csv")
    assert pd.read_csv(tmp_path / "own.csv").equals(own)
    assert [int(inspector.table.text(line, 0)) for line in range(len(own))] == own.row.tolist()
    marked = np.isin(user.frame.measured.marked_units(user.choices), user.choices.selected)
    assert (np.flatnonzero(marked) + 1).tolist() == own.row.tolist()


def test_an_untrained_map_has_no_table_of_clusters(user):
    pane = user.show(user.window.clusters)
    assert user.frame.cluster_report is None
    assert not pane.table.isVisible()
    user.press("Step Epoch")
    assert pane.table.isVisible()


def test_one_long_label_takes_no_room_in_the_other_rows(launch, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10_000, 2)), columns=["x", "y"])
    frame["note"] = ["long" * 500, *["short", "brief", "curt"] * 3333]
    user = opened(launch, frame, tmp_path / "notes.csv")
    user.press("Run to End")
    pane = user.show(user.window.clusters)
    tracemalloc.start()
    QTest.keyClick(pane.slider, Key.Key_End)
    user.settle()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert user.frame.experiment.coarseness == 1
    assert "%" in pane.table.text(0, 2)
    assert peak < 40 << 20  # texts of one width take 80 MB a copy
