"""Files in and out of the window, and work that must not be lost."""

import logging
import shlex
import shutil
import subprocess
import sys
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent
from PyQt6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog

import gridlab
from gridlab.cli import main
from gridlab.lab.exports.kinds import EXPORTS
from gridlab.progress import check_interrupted, report
from gridlab.ui.dialogs.foreign_map import ForeignMapDialog
from gridlab.ui.dialogs.gallery import GalleryDialog
from gridlab.ui.dialogs.sweep import SweepDialog
from gridlab.ui.messages import log_file, start_log
from gridlab.workbench.autosave import AUTOSAVE
from tests.ui.user import LEFT, Modifier, write_table


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"name,kind\nann,x\nbob,y\n", "number"), (b"a,b\n1,2\n", "row"), (b"", "empty")],
)
def test_a_table_that_cannot_train_is_explained_and_the_open_work_stays(
    user, tmp_path, content, cause
):
    user.seek(2)
    state = user.frame.state
    (tmp_path / "bad.csv").write_bytes(content)
    user.press("Open")
    user.give_path(tmp_path / "bad.csv")
    preview = user.preview()
    assert cause in preview.notes.toPlainText()
    assert not preview.open_button.isEnabled()
    user.click(preview.cancel_button)
    assert user.frame.state is state


def test_a_damaged_session_is_explained_and_the_open_work_stays(user, tmp_path):
    user.seek(2)
    path, state = user.save_as(tmp_path / "run.gridlab"), user.frame.state
    path.write_bytes(path.read_bytes()[:9000])
    user.open(path)
    assert "cut short" in user.answer()
    assert user.frame.state is state


def test_a_session_under_another_suffix_opens_as_one(launch, tmp_path):
    user = launch()
    user.seek(2)
    assert user.reopened(launch, tmp_path / "run.v2").frame.state.moment.epoch == 2


def test_unsaved_work_is_not_replaced_or_closed_unasked(user, tmp_path):
    user.seek(3)
    for action in ("New", "Quit"):
        user.press(action)
        assert "unsaved" in user.answer("Cancel")
        assert (user.window.isVisible(), user.frame.state.moment.epoch) == (True, 3)
    user.pick(user.window.experiment.source, "Example: iris")
    user.answer("Save")
    user.give_path(tmp_path / "kept.gridlab")
    assert user.frame.data.values.shape == (150, 4)
    assert gridlab.Session.load(tmp_path / "kept.gridlab").run.state.moment.epoch == 3


def test_data_arrive_by_drop_by_paste_and_from_recent_files(user, tmp_path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(write_table(tmp_path / "R&D.csv")))])
    user.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, LEFT, Modifier.NoModifier)
    )
    user.click(user.preview().open_button)
    assert len(user.frame.data.values) == 600
    QApplication.clipboard().setText("a\tb\n1,5\t2\n3,25\t7\n4\t1\n")
    user.press("Paste a Table")
    user.click(user.preview().open_button)
    assert user.frame.data.values[:, 0].tolist() == [1.5, 3.25, 4]
    recent = user.window.menus.recent
    recent.aboutToShow.emit()
    recent.aboutToShow.disconnect()
    user.pick_from_menu(recent.actions()[0])
    user.click(user.preview().open_button)
    assert len(user.frame.data.values) == 600


def test_results_are_exported_placed_and_read_back_as_a_foreign_map(user, tmp_path):
    table = write_table(tmp_path / "table.csv")
    user.open(table)
    user.som(shape="5x4", lattice="hexagonal")
    user.press("Run to End")
    assert not user.window.menus.actions[EXPORTS["picture"].title].isEnabled()
    for kind, name in (("rows", "rows.csv"), ("cod", "map.cod")):
        user.press(EXPORTS[kind].title)
        user.give_path(tmp_path / name)
    user.press("Place a File on the Map")
    user.give_path(table)
    assert user.frame.placed.hits.tolist() == user.frame.measured.hits.tolist()

    verdict = user.frame.measured.measurement.topography.verdict
    user.press("Open Map")
    user.give_path(tmp_path / "map.cod")
    dialog = user.dialog(ForeignMapDialog)
    user.click(dialog.choose)
    user.give_path(table)
    user.click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    user.click(user.preview().open_button)
    user.answer("Discard")
    assert user.frame.state.samples == 0
    assert user.frame.measured.measurement.topography.verdict == verdict


def test_the_data_file_is_never_overwritten(user, tmp_path):
    table = write_table(tmp_path / "table.csv")
    before = table.read_bytes()
    user.open(table)
    user.press("Rows")
    user.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.give_path(table)
    assert "never overwrites" in user.answer()
    assert table.read_bytes() == before


def test_views_are_saved_as_png_and_svg_and_the_run_as_gif(user, tmp_path):
    user.set(rule="paper")
    user.seek(6)
    for pane in user.window.panes:
        for suffix in (".png", ".svg") if pane.picture and not pane.isHidden() else ():
            user.press(f"{pane.windowTitle()} as Image")
            user.save_figure(tmp_path / f"{user.window.panes.index(pane)}{suffix}")
    pictures = list(tmp_path.glob("*.png"))
    assert len(pictures) == 6
    for path in pictures:
        with Image.open(path) as image:
            assert image.width > 1800
            assert np.asarray(image).std() > 1
        assert len(list(ElementTree.parse(path.with_suffix(".svg")).iter())) > 5
    assert "region:" in (tmp_path / f"{user.window.panes.index(user.window.grid)}.svg").read_text()
    user.press("Run as GIF")
    user.give_path(tmp_path / "run.gif")
    user.wait((tmp_path / "run.gif").exists)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames > 30
    assert user.frame.state.moment.epoch == 6


def test_the_copied_command_and_script_reproduce_the_run(user, tmp_path):
    user.set(rule="paper")
    user.seek(3)
    user.set(connect=1.1)
    user.seek(7)
    user.press("Copy as Command")
    assert main([*shlex.split(QApplication.clipboard().text())[1:], "-o", "again.gridlab"]) == 0
    np.testing.assert_array_equal(
        gridlab.Session.load("again.gridlab").map.weights, user.frame.map.weights
    )
    user.press("Copy as Python")
    exec(QApplication.clipboard().text(), names := {})
    np.testing.assert_array_equal(names["run"].map.weights, user.frame.map.weights)


def test_a_gallery_entry_and_a_compared_lattice_open_in_the_window(user):
    user.press("Gallery")
    gallery = user.dialog(GalleryDialog)
    item = gallery.list.findItems("spanning tree", Qt.MatchFlag.MatchContains)[0]
    gallery.list.scrollToItem(item)
    user.click(gallery.list, gallery.list.visualItemRect(item).center())
    user.click(gallery.open_button)
    assert not user.display.unsaved
    user.press("Run to End")
    assert {"A", "Z"} <= set(" ".join(user.frame.texts.values()).split())

    user.press("Which Lattice Fits My Data?")
    dialog = user.dialog(SweepDialog)
    user.wait(dialog.start_button.isEnabled)
    chain = dialog.table.topLevelItem(0)
    for item in (chain, chain.child(0)):
        user.click(dialog.table, dialog.table.visualItemRect(item).center())
    assert user.frame.map.positions.shape[1] == 1
    assert user.frame.state.samples > 0


def test_a_crash_is_recovered_from_and_an_open_window_is_left_alone(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("gridlab.workbench.autosave._FIRST_SECONDS", 0.05)
    first = launch()
    first.seek(9)
    recovery = tmp_path / "user_state_path" / "recovery"

    def saved_epochs():
        return [
            gridlab.Session.load(path).run.state.moment.epoch
            for path in recovery.glob(f"*/{AUTOSAVE}")
        ]

    monkeypatch.setattr("gridlab.workbench.autosave._EVERY_SECONDS", 0.05)
    first.wait(lambda: saved_epochs() == [9])
    assert not launch().boxes()

    # What a kill leaves: the folder, locked by a process that is gone.
    folder = next(recovery.glob(f"*/{AUTOSAVE}")).parent
    shutil.copytree(folder, recovery / "left", ignore=shutil.ignore_patterns("lock"))
    lock = f"QLockFile({str(recovery / 'left' / 'lock')!r})"
    dying = f"import os; from PyQt6.QtCore import QLockFile; (lock := {lock}).lock(); os._exit(0)"
    subprocess.run([sys.executable, "-c", dying], check=True)
    second = launch()
    assert "did not close normally" in second.answer("Recover")
    np.testing.assert_array_equal(second.frame.map.weights, first.frame.map.weights)
    assert second.display.unsaved
    assert not (recovery / "left").exists()
    second.save_as(tmp_path / "run.gridlab")
    assert saved_epochs() == [9]


def test_an_error_in_the_worker_is_shown_and_logged_and_the_run_goes_on(user, monkeypatch, request):
    handler = start_log()
    request.addfinalizer(
        lambda: (logging.getLogger("gridlab").removeHandler(handler), handler.close())
    )
    with monkeypatch.context() as patch:
        patch.setattr("gridlab.training.igg.growth.grow", lambda *_: 1 / 0)
        user.press("Run to End")
    assert "ZeroDivisionError" in user.answer()
    assert "Traceback" in log_file().read_text()
    user.press("Run to End")
    assert len(user.frame.points) == 100


def test_long_work_shows_progress_and_can_be_cancelled(user):
    def endless(_):
        report(0.5)
        while not threading.Event().wait(0.01):
            check_interrupted()

    user.window.worker.submit(endless, "Waiting")
    status = user.window.status
    user.wait(status.cancel.isVisible)
    assert (status.activity.text(), status.bar.value()) == ("Waiting…", 50)
    user.click(status.cancel)
    user.wait(status.cancel.isHidden)


def test_quitting_does_not_wait_for_a_long_run(user):
    user.som(shape="60x60", epochs=1_000_000)
    user.press("Run to End", settle=False)
    user.wait(lambda: user.frame.state.samples)
    user.press("Quit", settle=False)
    user.answer("Discard", settle=False)
    user.wait(user.window.worker.isFinished)
