"""Training, stepping and rewinding through the window."""

import numpy as np
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest

import gridlab
from gridlab.data.distributions import generate
from gridlab.training.state import Phase
from tests.ui.user import Key, write_table


def test_the_opening_run_is_laid_out_anew_and_ends_preserved(user):
    while user.frame.phase is not Phase.LAY_OUT:
        user.press("Step Phase")
    user.press("Step Phase")
    assert user.frame.events.moved and "laid out anew" in user.frame.events.why
    user.press("Run to End")
    assert "laid out" in {mark.kind for mark in user.display.progress.marks}
    assert "Preserved" in user.window.phi.report.text.toPlainText()


def test_igg_grows_on_the_cross_phase_by_phase(user):
    user.set(rule="paper")
    assert (user.frame.data.name, len(user.frame.points)) == ("Cross", 4)
    user.press("Step Phase")
    error_unit = user.frame.events.error_unit
    assert (user.frame.phase, user.frame.state.samples) == (Phase.GROW, 400)
    user.press("Step Phase")
    assert user.frame.events.grown == (4, 5)
    assert {(error_unit, 4), (error_unit, 5)} <= set(
        map(tuple, user.frame.map.connections.tolist())
    )
    user.press("Step Back")
    assert (user.frame.phase, len(user.frame.points)) == (Phase.GROW, 4)
    joined = 0
    for _ in range(8):
        user.press("Step Epoch")
        joined += len(user.frame.events.joined)
    assert joined
    user.press("Run to End")
    scripted = gridlab.IGG(rule="paper", max_units=100, random_state=0).fit(
        generate("cross").values
    )
    np.testing.assert_array_equal(user.frame.map.weights, scripted.map_.weights)
    assert "limit of 100 units" in user.window.history.reason.text()
    assert {"grew", "joined"} <= {mark.kind for mark in user.display.progress.marks}
    assert len(user.display.progress.records) > 30


def test_one_sample_shows_its_winner_and_how_the_units_moved(user):
    user.som("Square", shape="6x6")
    before = user.frame.points
    user.press("Step Sample")
    sample = user.frame.sample
    assert sample.winner == np.linalg.norm(before - sample.point, axis=1).argmin()
    np.testing.assert_array_equal(sample.before, before)
    moved, way = (
        end - before[sample.winner] for end in (user.frame.points[sample.winner], sample.point)
    )
    np.testing.assert_allclose(moved, 0.5 * way, rtol=1e-3)  # ε, to within one of its stairs
    user.press("Step Back")
    np.testing.assert_array_equal(user.frame.points, before)


def test_play_shows_frames_inside_an_epoch_and_pauses(user):
    user.som("Square", shape="6x6", epochs=1)
    seen = set()
    user.press("Play", settle=False)
    user.wait(lambda: seen.add(user.frame.state.samples) or len(seen) > 4)
    assert user.window.menus.actions["Play"].iconText() == "Pause"
    user.press("Play")
    assert 0 < user.frame.state.samples < 20_000
    assert not user.display.playing
    for _ in range(8):
        QTest.keyClick(user.window.transport.slider, Key.Key_Right)
    user.press("Play")
    assert user.display.finished


def test_a_table_trains_is_saved_and_carries_on_after_reopening(launch, tmp_path):
    user, table = launch(), write_table(tmp_path / "table.csv")
    user.open(table)
    user.som(shape="16x16", epochs=12)
    user.seek(5)
    user.press("Step Sample")
    assert user.frame.projection.titles[0].startswith("PC 1")
    assert (
        user.frame.measured.measurement.topography.verdict[-20:]
        in user.window.phi.report.text.toPlainText()
    )
    user.press("Save As")
    user.give_path(tmp_path / "run")
    user.press("Run to End")
    whole = user.frame.map.weights
    user.press("Quit")
    user.answer("Discard", settle=False)
    user.wait(user.window.worker.isFinished)

    table.unlink()
    user = launch()
    user.open(tmp_path / "run.gridlab")
    assert user.frame.state.moment == (5, 1)
    user.press("Run to End")
    np.testing.assert_array_equal(user.frame.map.weights, whole)
    user.press("Play", settle=False)
    user.wait(lambda: user.frame.state.progress > 12)
    user.press("Play")


def test_the_timeline_reaches_any_epoch_and_reset_keeps_the_future(user):
    user.seek(17)
    passed = user.frame.map.weights
    user.press("Run to End")
    scrubber, end = user.window.timeline.scrubber, user.frame.state.progress
    user.drag(scrubber, QPoint(scrubber.width() - 20, 14), QPoint(round(scrubber.x_of(17)), 14))
    np.testing.assert_array_equal(user.frame.map.weights, passed)
    QTest.keyClick(scrubber, Key.Key_Left)
    user.settle()
    assert user.frame.state.moment == (16, 0)
    user.click(user.window.history.view)
    assert user.frame.state.progress == pytest.approx(end / 2, abs=4)
    user.press("Reset")
    assert (user.frame.state.samples, user.display.progress.reached) == (0, end)


def test_a_change_after_a_rewind_starts_a_branch(launch, tmp_path):
    user = launch()
    user.press("Run to End")
    first = user.frame.map.weights
    user.seek(6)
    user.set(max_units=30)
    user.press("Run to End")
    assert len(user.frame.points) == 30
    user = user.reopened(launch, tmp_path / "run.gridlab")
    assert len(user.frame.points) == 30
    user.pick(user.window.timeline.branch, "As it started")
    np.testing.assert_array_equal(user.frame.map.weights, first)
    assert user.setting("max_units").text() == "100"


def test_a_setting_changes_while_the_run_plays(user):
    user.press("Play", settle=False)
    user.wait(lambda: user.frame.state.samples)
    user.set(max_units=12, settle=False)
    user.wait(lambda: user.frame.state.settings.max_units == 12)
    assert user.display.playing
    user.press("Run to End")
    assert len(user.frame.points) < 100


def test_a_fresh_start_says_so_and_keeps_the_earlier_run(user):
    assert "fresh run" in user.setting("seed").toolTip()
    user.seek(4)
    weights = user.frame.map.weights
    user.set(seed=5)
    assert user.frame.state.samples == 0
    assert "kept as a snapshot" in user.window.status.currentMessage()
    snapshots = user.window.snapshots
    user.click(snapshots.list, QPoint(80, 20))
    user.click(snapshots.restore)
    np.testing.assert_array_equal(user.frame.map.weights, weights)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"max_units": 2}, "Units (max_units) cannot be"),
        ({"connect": "lots"}, "valid number"),
        ({"connect": 9}, "above the disconnect"),
    ],
)
def test_an_impossible_setting_is_named_and_changes_nothing(user, setting, cause):
    user.set(rule="paper")
    user.seek(2)
    frame, texts = user.frame, [user.setting(name).text() for name in setting]
    user.set(**setting)
    assert cause in user.answer()
    assert (user.frame.state, user.frame.experiment) == (frame.state, frame.experiment)
    assert [user.setting(name).text() for name in setting] == texts


def test_a_som_and_igg_step_side_by_side(launch, tmp_path):
    user = launch()
    user.press("Side by Side")
    assert user.window.input.views[1].isVisible()
    assert user.display.rival.map.lattice.shape == (10, 10)
    for action in (
        "Step Epoch",
        "Step Epoch",
        "Step Sample",
        "Step Back",
        "Swap",
        "Step Epoch",
        "Swap",
    ):
        user.press(action)
        assert user.display.rival.state.samples == user.frame.state.samples > 0
    user = user.reopened(launch, tmp_path / "run.gridlab")
    user.press("Run to End")
    assert user.frame.phase is user.display.rival.phase is Phase.FINISHED
    assert "B. " in user.window.phi.report.text.toPlainText()
    user.press("Side by Side")
    assert user.display.rival is None
    assert [card.name for card in user.display.snapshots] == ["SOM 10×10, epoch 10, Cross"]


def test_a_dragged_unit_folds_the_map_and_training_repairs_it(launch, tmp_path):
    user = launch()
    user.som("Square", shape="8x8", sigma_end=1)
    user.press("Run to End")
    pane, trained = user.window.input, user.frame.map.weights

    def phi():
        return user.frame.measured.measurement.topography.phi(0)

    assert phi() == 0
    user.click(pane.tools["drag"])
    user.drag(
        pane.view,
        pane.view.position_of(9),
        (pane.view.position_of(54) + pane.view.position_of(45)) / 2,
    )
    np.testing.assert_allclose(user.frame.map.weights[9], trained[[45, 54]].mean(axis=0), atol=0.01)
    assert phi() > 0
    user = user.reopened(launch, tmp_path / "run.gridlab")
    user.press("Undo")
    np.testing.assert_array_equal(user.frame.map.weights, trained)
    user.press("Redo")
    assert phi() > 0
    user.press("Play", settle=False)
    user.wait(lambda: user.display.playing)
    user.press("Run to End")
    assert phi() == 0


def test_painting_and_erasing_change_the_data_and_can_be_undone(launch, tmp_path):
    user = launch()
    view = user.window.input.view

    def at(x, y):
        return QPoint(*view.to_pixels(np.array([x, y])).round().astype(int).tolist())

    def rows_near(x, y):
        return np.count_nonzero(np.linalg.norm(user.frame.data.values - (x, y), axis=1) < 0.04)

    user.click(user.window.input.tools["paint"])
    user.drag(view, at(0.1, 0.9), at(0.25, 0.75))
    user.click(user.window.input.tools["erase"])
    user.drag(view, at(0.8, 0.35), at(0.8, 0.65))
    user = user.reopened(launch, tmp_path / "run.gridlab")
    assert rows_near(0.17, 0.83) > 10
    assert rows_near(0.8, 0.5) == 0
    user.press("Undo")
    assert rows_near(0.8, 0.5) > 10
    user.press("Run to End")
    assert np.linalg.norm(user.frame.map.weights - (0.17, 0.83), axis=1).min() < 0.1
    user.press("Undo")
    assert rows_near(0.17, 0.83) == 0


def test_a_typed_setting_applies_on_a_click_and_enter_frees_the_keys(user):
    window, field = user.window, user.setting("max_units")
    window.activateWindow()
    field.setFocus()
    user.wait(field.hasFocus)
    field.selectAll()
    QTest.keyClicks(field, "9")
    user.press("Run to End")
    assert len(user.frame.points) == 9
    field.setFocus()
    user.type(field, 30)
    QTest.keyClick(window.windowHandle(), Key.Key_Space)
    user.wait(lambda: user.display.playing)


def test_a_branch_of_a_run_that_has_been_replaced_is_not_sought(user):
    state = user.frame.state
    user.window.timeline.branch_picked.emit(3)
    user.settle()
    assert user.frame.state is state
    assert not user.boxes()
