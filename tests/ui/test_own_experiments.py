"""Shapes of one's own, and a walk through the gallery."""

import html

import numpy as np
from PyQt6.QtCore import QPoint

from gridlab.lab.exports.recipe import as_python
from gridlab.lab.papers.gallery import entries
from gridlab.ui.dialogs.drawing import DrawingDialog
from gridlab.ui.dialogs.gallery import GalleryDialog


def test_a_word_with_settings_is_grown_on_saved_and_copied(launch, tmp_path):
    user = launch()
    user.pick(user.window.experiment.source, "Typed text")
    user.click(user.window.experiment.draw_button)
    user.set(draw_text="Hi", draw_rows=900, draw_features=4, draw_noise="0,01", max_units=12)
    user.press("Run to End")
    user = user.reopened(launch, tmp_path / "word.gridlab")
    assert user.frame.data.values.shape == (900, 4) and user.frame.data.draw.text == "Hi"
    names = {}
    exec(as_python(user.frame.run), names)
    np.testing.assert_array_equal(names["run"].map.weights, user.frame.map.weights)


def test_a_refused_formula_stays_to_be_mended(user):
    user.pick(user.window.experiment.source, "A formula")
    user.set(draw_formula="x = u; y = sine(u)")
    assert "sine" in user.answer()
    assert user.setting("draw_formula").text().endswith("sine(u)")
    user.set(draw_formula="x = u; y = sin(u)")
    assert user.frame.data.features == ["x", "y"]


def test_a_drawing_becomes_the_data(user):
    user.pick(user.window.experiment.source, "A drawing or picture")
    dialog = user.dialog(DrawingDialog)
    assert not dialog.use.isEnabled()
    user.drag(dialog.canvas, QPoint(100, 200), QPoint(400, 200))
    user.click(dialog.use)
    width, height = np.ptp(user.frame.data.values, axis=0)
    assert 4 < width / height < 7


def test_a_som_unfolds_from_a_tangle_with_one_click(user):
    user.som("Square", shape="8x8")
    user.click(user.window.experiment.unfold, settle=False)
    user.wait(lambda: user.display.playing)
    user.press("Run to End")
    errors = [record["topographic_error"] for record in user.display.progress.records]
    assert errors[0] > 0.5 > 10 * errors[-1]


def test_the_gallery_is_walked_with_no_question_until_there_is_work(user):
    bar = user.window.entry
    assert not bar.isVisible()
    user.press("Gallery")
    user.click(user.dialog(GalleryDialog).open_button)
    for entry in entries():
        assert bar.isVisible() and html.unescape(bar.notes.text()).endswith(entry.watch)
        user.press("Step Epoch")
        user.click(bar.next)
        assert not user.boxes()
    user.press("Snapshot")
    user.click(bar.previous)
    assert "unsaved work" in user.answer("Discard")
    assert user.display.entry is entries()[-1]
