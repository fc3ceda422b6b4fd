"""What the views show, and how they answer the mouse."""

import numpy as np
import pytest
import tifffile
from PyQt6.QtCore import QPoint, QPointF
from PyQt6.QtGui import QColor, QImage
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QPushButton,
)

from gridlab.ui.dialogs.compare import CompareDialog
from gridlab.ui.dialogs.help import HelpDialog
from gridlab.ui.theme import ink
from tests.ui.user import Key, Modifier, write_table


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)


def painted(widget, colour):
    return np.count_nonzero(pixels(widget) == QColor(colour).rgb())


@pytest.fixture
def analyst(user, tmp_path):
    user.open(write_table(tmp_path / "table.csv"))
    user.som(shape="6x8")
    user.press("Run to End")
    return user


def test_a_bar_of_phi_lights_up_its_pairs_in_both_views(launch, tmp_path):
    user = launch()
    user.som("Ring", shape="7x7")
    user.press("Run to End")
    window = user.window
    views = window.input.view, window.grid.view
    assert [painted(view, ink().tear) for view in views] == [0, 0]
    user.click(window.phi.report.plot, window.phi.report.plot.position_of(-1))
    assert all(painted(view, ink().tear) > 100 for view in views)
    user.set(shape="40")
    user.pick(window.experiment.source, "Square")
    user.press("Run to End")
    user.click(window.phi.report.plot, window.phi.report.plot.position_of(5))
    user = user.reopened(launch, tmp_path / "run.gridlab")
    window = user.window
    assert user.choices.defect == 5
    assert all(painted(view, ink().fold) > 100 for view in (window.input.view, window.grid.view))
    user.click(window.phi.report.plot, window.phi.report.plot.position_of(5))
    assert painted(window.grid.view, ink().fold) == 0


def test_links_and_fields_are_overlaid_on_request(launch, tmp_path):
    user = launch()
    user.som(shape="5x5")
    user.press("Run to End")
    for button in (user.window.input.links, user.window.input.fields):
        before = pixels(user.window.input.view)
        user.click(button)
        assert np.count_nonzero(pixels(user.window.input.view) != before) > 300
    user = user.reopened(launch, tmp_path / "run.gridlab")
    assert user.window.input.links.isChecked()
    middles = user.frame.fields.mean(axis=1)
    distances = np.sort(np.linalg.norm(middles[:, None] - user.frame.points, axis=2), axis=1)
    np.testing.assert_allclose(distances[:, 0], distances[:, 1], atol=1e-9)
    assert np.abs(middles - 0.5).min(axis=1).max() < 0.12  # on the cross, not in its corners


def test_the_grid_takes_every_colouring_and_carries_labels(analyst, launch, tmp_path):
    grid, looks = analyst.window.grid, set()
    for index in range(grid.colour.count()):
        analyst.pick(grid.colour, index)
        looks.add(pixels(grid.view).tobytes())
    assert len(looks) == grid.colour.count() == 13
    analyst.pick(grid.colour, "Hits")
    assert analyst.frame.colouring.values.sum() == 600
    analyst.pick(grid.colour, "Share of Φ(0)")
    assert analyst.frame.colouring.values.sum() == pytest.approx(
        analyst.frame.measured.measurement.topography.phi(0)
    )
    analyst.pick(grid.colour, "Feature: f1")
    analyst.pick(grid.text, "Text: kind")
    frame = analyst.reopened(launch, tmp_path / "run.gridlab").frame
    assert frame.colouring.limits[1] > 10  # in the file's units
    assert frame.texts[frame.colouring.values.argmax()] == "b"


def test_selecting_marks_units_and_rows_everywhere_and_the_inspector_exports_them(
    analyst, launch, tmp_path
):
    window = analyst.window
    grid, space = window.grid.view, window.input.view
    assert painted(space, ink().chosen) == 0
    analyst.hover(grid, grid.position_of(0))
    assert window.state.hover == 0
    assert painted(space, ink().chosen) > 30
    analyst.click(grid, grid.position_of(0))
    analyst.click(grid, grid.position_of(47), Modifier.ControlModifier)
    assert analyst.choices.selected == (0, 47)
    analyst.drag(
        grid,
        grid.position_of(0) - QPointF(9, 9),
        grid.position_of(9) + QPointF(9, 9),
        Modifier.ShiftModifier,
    )

    user = analyst.reopened(launch, tmp_path / "run.gridlab")
    assert user.choices.selected == (0, 1, 8, 9)
    inspector = user.show(user.window.inspector)
    rows = np.flatnonzero(np.isin(user.frame.map.nearest(user.frame.data.values), (0, 1, 8, 9)))
    assert [
        int(inspector.table.text(line, 0)) - 1 for line in range(inspector.table.row_count())
    ] == rows.tolist()
    user.click(inspector.export)
    user.give_path(tmp_path / "chosen.csv")
    assert len((tmp_path / "chosen.csv").read_text().splitlines()) == len(rows) + 1
    user.pick(inspector.kind, "Weights")
    assert float(inspector.table.text(2, 4).replace("−", "-")) == pytest.approx(
        user.frame.map.weights[8, 0], abs=0.01
    )


def test_component_planes_select_units_and_colour_the_grid(analyst):
    planes = analyst.show(analyst.window.planes).view
    analyst.click(planes, planes.tile(3).center())
    assert len(analyst.choices.selected) == 1
    analyst.click(planes, planes.tile(3).topLeft() + QPointF(2, 2))
    assert analyst.frame.colouring.title == "f3"


def test_data_and_lattices_turn_in_3d(analyst, launch, tmp_path):
    window = analyst.window
    analyst.set(shape="4x3x3")
    sliced = window.grid.view.unit_points()
    assert len(np.unique(sliced, axis=0)) == 36
    for choice, name in zip(window.input.axes, ("f2", "f0", "PC 3"), strict=True):
        analyst.pick(choice, name)
    np.testing.assert_allclose(analyst.frame.points[:, :2], analyst.frame.map.weights[:, [2, 0]])
    analyst.click(window.grid.solid)
    turned = []
    for view in (window.input.view, window.grid.view):
        before = view.unit_points()
        analyst.drag(view, QPoint(30, 40), QPoint(120, 70))
        turned.append(view.unit_points())
        assert not np.allclose(turned[-1], before)
    window = analyst.reopened(launch, tmp_path / "run.gridlab").window
    np.testing.assert_allclose(
        [window.input.view.unit_points(), window.grid.view.unit_points()], turned
    )


def test_an_image_is_coloured_by_the_map_and_marks_its_units(user, tmp_path):
    scene = np.random.default_rng(0).integers(1, 30, (40, 60, 4), np.uint8)
    scene[:, 30:] += 150
    tifffile.imwrite(tmp_path / "scene.tif", scene, photometric="minisblack", planarconfig="contig")
    user.open(tmp_path / "scene.tif")
    user.press("Run to End")
    picture = user.window.picture.view
    assert picture.isVisible()
    assert user.frame.map.lattice.shape == (7, 6, 6)
    units = user.frame.measured.pixel_units
    np.testing.assert_array_equal(units.ravel(), user.frame.map.nearest(scene.reshape(-1, 4)))
    assert picture.image().pixelColor(3, 2).getRgb()[:3] == tuple(
        np.round(255 * user.frame.map.positions[units[2, 3]] / (6, 5, 5))
    )
    user.click(picture, picture.rect().center() + QPoint(60, 0))
    assert user.choices.selected[0] in units[:, 30:]
    assert picture.image().pixelColor(3, 2).alpha() < 100


def test_clusters_are_tabulated_explained_and_made_coarser(launch, tmp_path):
    user = launch()
    user.open(write_table(tmp_path / "table.csv"))
    user.press("Run to End")
    pane, grid = user.show(user.window.clusters), user.window.grid.view
    assert sorted(pane.table.text(row, 2) for row in range(pane.table.row_count())) == [
        "a (100%)",
        "b (100%)",
        "c (100%)",
    ]
    assert "Adjusted Rand index 1.00" in pane.summary.text()

    user.wait(lambda: not grid.glide.under_way)
    of_units = user.frame.measured.clusters.of_units
    points = grid.unit_points()
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    apart[of_units[:, None] == of_units] = np.inf
    one, other = np.unravel_index(apart.argmin(), apart.shape)
    user.click(grid, (grid.position_of(one) + grid.position_of(other)) / 2)
    assert user.frame.cluster_report.border.separate
    assert pane.border.evidence.isVisible()
    user.click(pane.back)

    state = user.frame.state
    QTest.keyClick(pane.slider, Key.Key_End)
    user.settle()
    assert user.frame.state is state
    user = user.reopened(launch, tmp_path / "run.gridlab")
    assert user.frame.measured.clusters.count < 3


def test_snapshots_survive_other_methods_and_columns_and_can_be_compared(analyst, launch, tmp_path):
    weights = analyst.frame.map.weights
    analyst.press("Snapshot")
    analyst.type(analyst.window.snapshots.name, "<b>sheet</b>")
    analyst.type(analyst.window.snapshots.note, "all five")
    analyst.press("Reset")
    analyst.click(analyst.window.experiment.methods["igg"])
    analyst.click(analyst.window.experiment.columns_button)
    preview = analyst.preview()
    analyst.click(preview.table, preview.table.visualRect(preview.model.index(4, 0)).center())
    analyst.click(preview.role_buttons["label"])
    analyst.click(analyst.preview().open_button)
    analyst.press("Run to End")
    analyst.press("Snapshot")

    user = analyst.reopened(launch, tmp_path / "run.gridlab")
    pane = user.window.snapshots
    assert len(user.frame.data.features) == 4
    assert [card[1:3] for card in user.display.snapshots] == [
        ("<b>sheet</b>", "all five"),
        (f"IGG, epoch {user.frame.state.moment.epoch}, table", ""),
    ]
    assert "&lt;b&gt;sheet" in pane.list.item(0).toolTip()
    assert not pane.list.item(0).icon().isNull()

    def select(row, modifier=Modifier.NoModifier):
        pane.list.scrollToItem(pane.list.item(row))
        user.click(pane.list, pane.list.visualItemRect(pane.list.item(row)).center(), modifier)

    select(0)
    select(1, Modifier.ControlModifier)
    user.click(pane.compare)
    dialog = user.dialog(CompareDialog)
    table = dialog.differences
    differences = {
        table.text(row, 0): (table.text(row, 1), table.text(row, 2))
        for row in range(table.row_count())
    }
    assert differences["Method"] == ("SOM", "IGG")
    assert "Seed" not in differences
    assert painted(dialog.report.plot, ink().unit) > 50
    for number, button in enumerate(dialog.findChildren(QPushButton)):
        user.click(button)
        user.save_figure(tmp_path / f"{number}.svg")
    assert "B: " in (tmp_path / "0.svg").read_text()
    assert "folds" in (tmp_path / "1.svg").read_text("utf-8")
    dialog.close()
    select(0)
    user.click(pane.restore)
    np.testing.assert_array_equal(user.frame.map.weights, weights)
    select(1)
    user.click(pane.delete)
    user.answer("Delete")
    assert len(user.display.snapshots) == 1


def test_the_theme_and_layout_are_remembered(launch):
    user = launch()
    user.press("Dark")
    assert painted(user.window.input.view, "#17191d") > 10_000
    user.pick_from_menu(user.window.planes.toggleViewAction())
    user.window.quit()
    user = launch()
    assert painted(user.window.phi.report.plot, "#17191d") > 10_000
    assert user.window.planes.isHidden()
    user.press("Restore Layout")
    assert not user.window.planes.isHidden()


def test_help_opens_and_every_control_has_a_tooltip(user):
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QAbstractSlider
    controls = [each for each in user.window.findChildren(kinds) if each.isVisible()]
    own = [
        each
        for each in controls
        if each.metaObject().className() != "QScrollBar"
        and not each.objectName().startswith(("qt_", "Scroll"))
    ]
    assert len(own) > 30
    assert [each for each in own if not each.toolTip()] == []
    user.press("Reading Φ")
    assert "Undecided" in user.dialog(HelpDialog).page.toPlainText()


def test_the_window_fits_a_small_screen_with_anything_open(analyst):
    analyst.press("Side by Side")
    analyst.press("Snapshot")
    size = analyst.window.minimumSizeHint()
    assert size.width() <= 1366
    assert size.height() <= 700


def test_the_history_keeps_its_key_in_another_theme_and_shows_all_of_a_longer_rival(user):
    user.press("Run to End")
    user.press("Dark")
    view = user.window.history.view
    assert view.getAxis("right").textPen().color() == QColor(ink().fold)
    user.set(max_units=9)
    user.press("Side by Side")
    user.press("Run to End")
    assert user.display.rival.state.samples > user.frame.state.samples
    assert view.box.viewRange()[0][1] > 1.1 * user.frame.state.progress
