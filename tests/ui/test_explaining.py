"""The window says why each step happens, and what a unit stands for."""

import numpy as np
from PyQt6.QtCore import QEvent, QPoint
from PyQt6.QtGui import QHelpEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QToolTip

from gridlab.lab.papers.gallery import entry_named
from gridlab.ui.dialogs.help import HelpDialog
from gridlab.ui.panels.maps import InputPane
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.legend import limit_texts
from tests.ui.test_views import painted, pixels
from tests.ui.user import LEFT, Key


def at_rest(user):
    user.wait(lambda: not user.window.grid.view.glide.under_way)
    return user.window.grid.view


def test_an_epoch_of_the_papers_rule_is_explained_phase_by_phase(user):
    user.set(rule="paper")
    line, space = user.window.timeline.line, user.window.input.view
    user.press("Step Phase")
    assert f"unit {user.frame.events.error_unit} has the most" in line.text
    assert painted(at_rest(user), ink().fold) > 100  # its bar
    user.press("Step Phase")
    assert "Units 4 and 5 start beyond the parent (eq. 3)" in line.text
    assert all(space.area().contains(space.position_of(unit)) for unit in (4, 5))
    user.press("Step Phase")
    assert "nearer than 1.5 times the mean connection" in line.text
    assert user.window.timeline.key.kinds == ["grew"]
    user.press("Step Sample")
    assert f"Unit {user.frame.step.second} is second" in line.text
    assert painted(at_rest(user), ink().link) > 20


def test_a_finished_map_has_none_of_its_last_steps_marks(user):
    user.set(rule="paper", max_units=32, settling_epochs=1)
    user.press("Run to End")
    assert user.frame.state.events.joined
    assert not user.frame.events.joined


def test_units_glide_to_their_new_cells_and_the_line_says_why(user):
    user.set(rule="automatic", max_units=40)
    user.press("Run to End")
    epoch = max(mark.progress for mark in user.display.progress.marks if mark.kind == "laid out")
    user.seek(int(epoch) - 1)
    grid, seen = at_rest(user), []
    start = grid.unit_points()
    grid.glide.valueChanged.connect(lambda: seen.append(grid.unit_points()))
    user.press("Step Epoch")
    end = at_rest(user).unit_points()
    unit = np.hypot(*(end[: len(start)] - start).T).argmax()
    left = [np.linalg.norm(points[unit] - end[unit]) for points in seen if len(points) == len(end)]
    assert any(0 < each < np.linalg.norm(start[unit] - end[unit]) for each in left)
    assert "laid out anew" in user.window.timeline.line.text
    assert "laid out" in user.window.timeline.key.kinds


def test_a_spheres_seam_is_drawn_in_both_views(user):
    user.pick(user.window.experiment.source, "Sphere")
    user.set(rule="automatic", max_units=100)
    user.press("Run to End")
    assert all(painted(view, ink().tear) > 100 for view in (at_rest(user), user.window.input.view))


def test_digits_are_drawn_as_pictures_and_a_unit_in_any_other_way(launch, tmp_path):
    user = launch()
    user.pick(user.window.experiment.source, "Example: digits")
    user.som(shape="6x6")
    user.press("Run to End")
    pane, looks = user.window.grid, set()
    assert pane.text.currentText() == "Pictures"
    grid, pictures = pane.view, user.frame.map.weights.reshape(-1, 8, 8)
    image, step = grid.grab().toImage(), 2 * grid.unit_radius() / 9
    for unit in (0, 14, 35):
        x, y = grid.position_of(unit).x(), grid.position_of(unit).y()
        places = np.arange(-3.5, 4) * step
        drawn = [
            image.pixelColor(int(x + dx), int(y + dy)).value() for dy in places for dx in places
        ]
        assert np.corrcoef(drawn, pictures[unit].ravel())[0, 1] < -0.9
    for index in range(pane.text.count()):
        user.pick(pane.text, index)
        looks.add(pixels(grid).tobytes())
    assert len(looks) == pane.text.count() == 5
    user.pick(pane.text, "Pies: class")
    assert user.reopened(launch, tmp_path / "run.gridlab").frame.glyphs.kind == "pies"


def test_the_spanning_tree_stands_beside_its_grids(user):
    window = user.window
    window.worker.open(entry_named("spanning-tree").session, "Opening")
    user.settle()
    user.press("Run to End")
    tree = window.input.tree_view
    user.click(tree, tree.position_of(9))
    assert "J" in user.frame.texts[user.choices.selected[0]]
    som = window.grid.views[1]
    wires = painted(som, ink().connection)
    user.click(window.grid.wired)
    assert painted(som, ink().connection) < wires / 4
    user.click(window.input.tree)
    assert window.input.view.isVisible()
    assert not tree.isVisible()


def test_a_tooltip_stays_when_the_pointer_rests(user):
    grid = user.window.grid.view
    user.hover(grid, grid.position_of(2))
    point = grid.position_of(2).toPoint()
    QApplication.sendEvent(
        grid.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, grid.mapToGlobal(point))
    )
    QTest.qWait(400)  # a tooltip that is told to go takes 300 ms
    assert QToolTip.isVisible()
    assert "Unit 2" in QToolTip.text()


def test_units_and_bars_are_reached_by_keyboard(user):
    user.som("Square", shape="40")
    user.press("Run to End")
    plot = user.window.phi.report.plot
    for key, k in ((Key.Key_Right, 0), (Key.Key_Right, 1), (Key.Key_Right, 2), (Key.Key_Left, 1)):
        QTest.keyClick(plot, key)
        assert user.choices.defect == k
    user.set(shape="5x5")
    user.press("Run to End")
    grid = user.window.grid.view
    for key in (Key.Key_Up, Key.Key_Right, Key.Key_Return, Key.Key_Down, Key.Key_Return):
        QTest.keyClick(grid, key)
    assert user.choices.selected == (13, 18)


def test_a_double_click_on_a_title_fills_the_window_until_it_closes(launch):
    user = launch()
    window = user.window
    shown, size = [pane.isVisible() for pane in window.panes], window.grid.size()
    for filled in (True, False, True):
        QTest.mouseDClick(window.grid.title, LEFT, pos=QPoint(4, 4))
        user.settle()
        assert (window.grid.width() == window.width()) == filled
        assert filled or (window.grid.size(), [pane.isVisible() for pane in window.panes]) == (
            size,
            shown,
        )
    window.quit()
    assert [pane.isVisible() for pane in launch().window.panes] == shown


def test_both_runs_of_a_pair_get_planes_clusters_and_one_scale(user):
    window = user.window
    user.pick(window.experiment.source, "Blobs")
    user.set(max_units=30)
    user.press("Side by Side")
    user.press("Run to End")
    user.pick(window.grid.colour, "U-matrix")
    own = [frame.colouring.limits for frame in (user.frame, user.display.rival)]
    assert own[0] != own[1]
    shared = np.min(own), np.max(own)
    assert [view.frame.colouring.limits for view in window.grid.views] == [shared, shared]
    second = user.show(window.planes).views[1]
    user.click(second, second.tile(0).center())
    assert second.frame.map is user.display.rival.map
    inspector = user.show(window.inspector)
    user.pick(inspector.which, "B")
    user.pick(inspector.kind, "Weights")
    assert not user.choices.selected
    assert inspector.table.text(0, 0) == str(second.state.choices.selected[0])
    assert user.show(window.clusters).which.isVisible()


def test_the_picture_pane_is_hidden_without_a_picture(user):
    user.press("Restore Layout")
    assert user.window.picture.isHidden()
    assert not user.window.menus.actions["Picture as Image"].isEnabled()


def test_in_the_dark_a_menu_has_a_border_and_a_list_stays_dark(user):
    user.press("Dark")
    menu, choice = user.window.menus.recent, user.window.grid.colour
    menu.popup(QPoint(20, 20))
    assert painted(menu, ink().faint) >= 2 * menu.width()
    menu.hide()
    choice.showPopup()
    assert np.median(pixels(choice.view()) & 0xFF) < 100
    choice.hidePopup()


def test_help_explains_both_methods(user):
    for name, word in (("How a SOM Learns", "wins"), ("How a Grid Grows", "boundary")):
        user.press(name)
        dialog = user.dialog(HelpDialog)
        assert word in dialog.page.toPlainText()
        dialog.close()


def test_hints_name_the_command_key_on_macos(qtbot, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    state = ViewState()
    pane = InputPane(state, state, print)
    qtbot.addWidget(pane)
    assert all("⌘" in button.toolTip() for button in pane.tools.values())
    assert not any("Ctrl" in button.toolTip() for button in pane.tools.values())


def test_rounding_is_not_shown_as_a_value():
    assert limit_texts(np.zeros(1), (-5.71e-21, 16.0)) == ("0", "16")
    assert limit_texts(np.zeros(1), (-5.71e-21, 3e-21)) == ("−5.71e−21", "3e−21")
