"""The window loses no work, and its figures can be held against each other."""

import shutil

import gridlab
from gridlab.workbench.autosave import AUTOSAVE


def test_a_second_window_asks_before_it_replaces_the_firsts_work(launch, tmp_path):
    path = launch().save_as(tmp_path / "run.gridlab")
    first, second = launch(path), launch(path)
    for user, epoch in ((first, 1), (second, 2)):
        user.seek(epoch)
        user.press("Snapshot")
        user.press("Save")
    assert "has changed since" in second.answer("Cancel")
    assert gridlab.Session.load(path).snapshots[0].state.moment.epoch == 1
    second.press("Save")
    second.answer("Replace")
    assert gridlab.Session.load(path).snapshots[0].state.moment.epoch == 2


def test_opening_a_session_offers_what_a_crash_left_of_it(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("gridlab.workbench.autosave._FIRST_SECONDS", 0.05)
    first, recovery = launch(), tmp_path / "user_state_path" / "recovery"
    other, path = (first.save_as(tmp_path / name) for name in ("other.gridlab", "run.gridlab"))
    first.seek(3)
    first.wait(lambda: list(recovery.glob("*/*.of")))
    folder = next(recovery.glob(f"*/{AUTOSAVE}")).parent
    shutil.copytree(folder, recovery / "left", ignore=shutil.ignore_patterns("lock"))
    assert not launch(other).boxes()
    second = launch(path)
    assert "run.gridlab" in second.answer("Recover")
    assert second.frame.state.moment.epoch > 0


def test_side_by_side_on_a_finished_run_finishes_both_on_the_same_rows(user):
    user.som("Sphere", shape="30x30", epochs=1)
    user.press("Run to End")
    user.press("Side by Side")
    assert user.display.finished and user.display.rival.phase.value == "finished"
    measured = [each.measured.measurement.topography for each in (user.frame, user.display.rival)]
    assert measured[0].evidence.rows == measured[1].evidence.rows > len(user.frame.data.values)
    user.press("Snapshot")
    assert user.display.snapshots[-1].record["phi0"] == measured[0].phi(0)
    assert "sample of 20,000 rows" in user.window.history.view.getAxis("bottom").labelText


def test_a_growing_grid_tells_how_sigma_falls(user):
    user.set(rule="paper")
    user.press("Step Epoch")
    assert "σ 1 →" in user.window.status.state.text()


def test_the_worker_has_the_stack_that_a_compile_needs(user):
    assert user.window.worker.stackSize() >= 8 << 20
