"""An analyst's work in the window: segments, the Inspector, a placed file and the report."""

import io

import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QPointF
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QLineEdit

from gridlab import Session
from gridlab.data.readable import percent
from gridlab.errors import GridlabError
from gridlab.ui.dialogs.compare import CompareDialog
from tests.lab.exports.helpers import customers, saved
from tests.ui.user import Key, Modifier


@pytest.fixture
def analyst(launch, tmp_path):
    user = launch()
    user.open(saved(customers(), tmp_path / "customers.csv"))
    user.som(shape="8x8")
    user.press("Run to End")
    user.show(user.window.clusters)
    return user


@pytest.fixture
def pane(analyst):
    analyst.type(analyst.window.clusters.number, 4)
    return analyst.window.clusters


def click_cell(user, table, row, column=1, modifier=Modifier.NoModifier):
    index = table.model().index(row, column)
    table.scrollTo(index)
    user.click(table, table.visualRect(index).center(), modifier)


def column(table, header):
    return [table.text(row, table.headers().index(header)) for row in range(table.row_count())]


def name(user, row, text):
    pane = user.window.clusters
    click_cell(user, pane.table, row)
    user.click(pane.list.name)
    editor = next(each for each in pane.table.findChildren(QLineEdit) if each.isVisible())
    user.type(editor, text)


def sort_by(user, table, header):
    section = table.headers().index(header)
    table.scrollTo(table.model().index(0, section))
    user.click(table.header, QPointF(table.header.sectionViewportPosition(section) + 12, 8))


def test_one_cluster_offers_segments_and_the_curve_picks_their_number(analyst):
    pane, state = analyst.window.clusters, analyst.frame.state
    assert "one cluster" in pane.summary.text()
    analyst.click(pane.list.offer)
    assert analyst.frame.measured.clusters.count > 1
    analyst.click(pane.curve, pane.curve.position_of(6))
    analyst.click(pane.tabs["list"])
    assert column(pane.table, "Segment") == list("ABCDEF") == list(analyst.frame.colouring.names)
    assert len(set(column(pane.table, "What sets it apart"))) == 6
    assert pane.number.text() == "6"
    assert analyst.frame.state is state
    # The ID comes first in the file, but it is the 0/1 label that is shown.
    rates = customers().target.groupby(analyst.frame.measured.row_clusters).mean()
    assert column(pane.table, "target rate") == list(map(percent, rates))


def test_segments_are_named_merged_split_undone_and_saved(analyst, pane, launch, tmp_path):
    analyst.save_as(tmp_path / "before.gridlab")
    sizes = analyst.frame.cluster_report.profile.sizes
    name(analyst, 1, "<b>Big</b> spenders")
    assert analyst.display.unsaved
    name(analyst, 0, "<b>Big</b> spenders")
    assert "Another segment" in analyst.answer()

    click_cell(analyst, pane.table, 1)
    click_cell(analyst, pane.table, 3, modifier=Modifier.ControlModifier)
    analyst.click(pane.list.merge)
    assert column(pane.table, "Segment") == ["A", "<b>Big</b> spenders", "C"]
    assert analyst.frame.cluster_report.profile.sizes[1] == sizes[1] + sizes[3]
    click_cell(analyst, pane.table, 0)
    analyst.click(pane.list.split)
    shaped = analyst.frame.cluster_report.profile.sizes
    assert shaped[0] + shaped[3] == sizes[0]

    for _ in range(3):
        analyst.press("Undo")
    assert not analyst.display.unsaved
    for _ in range(3):
        analyst.press("Redo")
    analyst.type(pane.number, 7)
    analyst.type(pane.number, 4)
    user = analyst.reopened(launch, tmp_path / "run.gridlab")
    assert user.frame.cluster_report.segmentation.names[1] == "<b>Big</b> spenders"
    assert user.frame.cluster_report.profile.sizes.tolist() == shaped.tolist()


def test_naming_other_clusters_keeps_the_earlier_segments_in_a_snapshot(analyst, pane):
    name(analyst, 3, "Earlier")
    analyst.type(pane.number, 2)
    name(analyst, 0, "Later")
    snapshots = analyst.window.snapshots
    analyst.click(snapshots.list, snapshots.list.visualItemRect(snapshots.list.item(0)).center())
    analyst.click(snapshots.restore)
    assert column(pane.table, "Segment") == ["A", "B", "C", "Earlier"]
    assert len(analyst.display.snapshots) == 2


def test_a_stroke_paints_units_into_a_segment_and_is_undone_whole(analyst, pane):
    grid, before = analyst.window.grid.view, analyst.frame.measured.clusters.of_units
    number = before[63]
    assert (before[:8] != number).any()
    click_cell(analyst, pane.table, number)
    analyst.click(pane.list.paint)
    analyst.drag(grid, grid.position_of(0), grid.position_of(7))
    measured = analyst.frame.measured
    assert measured.clusters.of_units.tolist() == [number] * 8 + before[8:].tolist()
    assert (measured.row_clusters[measured.winners < 8] == number).all()
    analyst.press("Undo")
    assert np.array_equal(analyst.frame.measured.clusters.of_units, before)

    analyst.click(pane.list.paint)
    analyst.click(grid, grid.position_of(27))
    analyst.click(pane.list.new)
    assert analyst.frame.cluster_report.segmentation.units_of([4]).tolist() == [27]


def test_the_profile_is_copied_and_exported_with_the_same_means(analyst, pane, tmp_path):
    name(analyst, 0, "=Loyal")
    analyst.click(pane.tabs["profile"])
    analyst.click(pane.copy)
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t", index_col=0)
    analyst.click(pane.export)
    analyst.give_path(tmp_path / "segments.csv")
    exported = pd.read_csv(tmp_path / "segments.csv")
    means = customers().income.groupby(analyst.frame.measured.row_clusters).mean()
    assert list(copied) == ["'=Loyal", "B", "C", "D", "All rows"]
    np.testing.assert_allclose(copied.loc["income"][:4].astype(float), means)
    np.testing.assert_allclose(exported.income, means)
    analyst.click(pane.tabs["plot"])
    assert pane.plot.isVisible() and not pane.plot.grab().isNull()


def test_the_inspector_sorts_searches_and_finds_a_clicked_dot(analyst):
    inspector, given = analyst.show(analyst.window.inspector), customers()
    table = inspector.table
    sort_by(analyst, table, "income")
    sort_by(analyst, table, "income")
    assert column(table, "id")[:5] == given.nlargest(5, "income").id.tolist()
    analyst.type(inspector.search, "C01")
    sort_by(analyst, table, "id")
    assert column(table, "id") == [f"c01{digit}" for digit in range(10)]
    analyst.type(inspector.search, given.income[77])
    assert "c077" in column(table, "id")

    analyst.show(analyst.window.clusters)
    space = analyst.window.input.view
    row = int(analyst.frame.measured.row_errors.argmax())
    analyst.click(space, QPointF(*space.pixels_of(analyst.frame.marked_points)[row]))
    assert inspector.in_sight
    assert column(table, "Row")[table.picked_rows()[0]] == str(row + 1)


def test_an_export_is_of_the_listed_map_even_if_the_run_has_moved_on(analyst, tmp_path):
    inspector, errors = analyst.show(analyst.window.inspector), analyst.frame.measured.row_errors
    analyst.click(inspector.export)
    analyst.window.transport.reset()
    analyst.give_path(tmp_path / "listed.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "listed.csv").error, errors, rtol=1e-5)


def test_a_file_is_placed_beside_the_training_rows_and_reported(analyst, pane, tmp_path):
    name(analyst, 0, "Regulars")
    new = customers(60, seed=1)
    new.loc[7, "visits"] = 90
    analyst.press("Place a File on the Map")
    analyst.give_path(saved(new.drop(columns="target"), tmp_path / "new.csv"))
    inspector = analyst.window.inspector
    assert inspector.in_sight
    assert column(inspector.table, "Row")[0] == "8"
    assert column(inspector.table, "What makes it odd")[0].startswith("visits 90 (usual: ")
    analyst.click(inspector.export)
    analyst.give_path(tmp_path / "placed.csv")
    placed = pd.read_csv(tmp_path / "placed.csv")
    assert placed.id.equals(new.id)
    analyst.show(pane)
    regulars = (placed.cluster_name == "Regulars").sum()
    assert column(pane.table, "Placed")[0] == f"{regulars} ({percent(regulars / 60)})"

    with pytest.raises(GridlabError, match="it is the input"):
        analyst.window.worker._bench.check_output(tmp_path / "new.csv")

    analyst.press("Report")
    analyst.give_path(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Regulars", "Placed: new", "gridlab train customers.csv"))
    analyst.show(inspector)
    analyst.click(inspector.remove)
    assert analyst.frame.placed is None
    assert inspector.kind.currentText() == "Rows"


def test_comparing_two_runs_shows_which_rows_moved_where(analyst, pane, tmp_path):
    name(analyst, 0, "Regulars")
    analyst.press("Snapshot")
    before = analyst.frame.measured.row_clusters
    click_cell(analyst, pane.table, 1)
    click_cell(analyst, pane.table, 3, modifier=Modifier.ControlModifier)
    analyst.click(pane.list.merge)
    analyst.click(analyst.window.snapshots.compare)
    dialog = analyst.dialog(CompareDialog)
    bar, moves = dialog.tabs.tabBar(), dialog.moves
    analyst.click(bar, bar.tabRect(1).center())
    analyst.wait(lambda: not moves.working.busy)
    assert column(moves.table, "B") == ["", str((before == 1).sum()), "", str((before == 3).sum())]
    assert list(map(int, column(moves.rows, "Row"))) == (np.flatnonzero(before == 3) + 1).tolist()
    click_cell(analyst, moves.table, 0)
    analyst.click(moves.export)
    analyst.give_path(tmp_path / "moved.csv")
    analyst.wait(lambda: not moves.writing.busy)
    stayed = pd.read_csv(tmp_path / "moved.csv")
    assert stayed.to_cluster_name.tolist() == ["Regulars"] * (before == 0).sum()
    QTest.keyClick(dialog, Key.Key_Escape)

    # Returning brings the snapshot's segments back, and the merged ones get a snapshot.
    analyst.click(analyst.window.snapshots.restore)
    assert analyst.frame.measured.clusters.count == 4
    session = Session.load(analyst.save_as(tmp_path / "run.gridlab"))
    assert [each.named.count for each in session.snapshots] == [4, 3]


def test_each_run_of_a_pair_has_its_own_segments(analyst, pane, tmp_path):
    analyst.press("Side by Side")
    analyst.pick(pane.which, "B")
    name(analyst, 0, "Only in B")
    assert analyst.display.rival.cluster_report.segmentation.names[0] == "Only in B"
    assert analyst.frame.cluster_report.segmentation.names[0] == "A"
    analyst.click(pane.tabs["moves"])
    analyst.wait(lambda: not pane.moves.working.busy)
    assert "Only in B" in pane.moves.table.headers()
    assert f"of {len(customers())} rows moved" in pane.moves.summary.text()
    inspector = analyst.show(analyst.window.inspector)
    analyst.pick(inspector.which, "B")
    analyst.click(inspector.export)
    analyst.give_path(tmp_path / "b.csv")
    assert set(pd.read_csv(tmp_path / "b.csv").cluster_name) == {"Only in B"}


@pytest.mark.parametrize("labelled", [True, False])
def test_a_placed_row_stands_at_its_own_label_on_a_label_axis(analyst, tmp_path, labelled):
    new = customers(2 * len(analyst.frame.data.values), seed=1)
    analyst.window.state.choose(axes=("feature:visits", "label:target"))
    analyst.press("Place a File on the Map")
    analyst.give_path(saved(new if labelled else new.drop(columns="target"), tmp_path / "new.csv"))
    points = analyst.frame.placed.points
    assert np.allclose(points[:, 0], new.visits)
    if labelled:
        assert np.array_equal(points[:, 1], new.target)
    else:
        assert np.isnan(points[:, 1]).all()
