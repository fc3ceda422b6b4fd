import threading

import numpy as np
import pytest
import tifffile
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QLineEdit, QPushButton, QSpinBox

from gridlab.data.read import read_source
from gridlab.ui.dialogs.open_data import OpenDataDialog
from gridlab.ui.dialogs.preview.columns import CODES, NAME, ORDER, RANGE, ROLE

LEFT = Qt.MouseButton.LeftButton
SIZES = "size,weight,length\nsmall,1.5,-99\nlarge,9.5,4\nmedium,4.5,2\n"


@pytest.fixture
def opened(qtbot):
    def open_dialog(*args, **kwargs):
        dialog = OpenDataDialog(None, *args, **kwargs)
        qtbot.addWidget(dialog)
        dialog.open()
        settle(qtbot, dialog)
        return dialog

    yield open_dialog
    assert not [each for each in threading.enumerate() if each.name.startswith("reading")]


def settle(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.loader.busy, timeout=60_000)


def click_cell(qtbot, dialog, row, column=NAME, modifier=Qt.KeyboardModifier.NoModifier):
    index = dialog.model.index(row, column)
    dialog.table.scrollTo(index)
    point = dialog.table.visualRect(index).center()
    qtbot.mouseClick(dialog.table.viewport(), LEFT, modifier, point)
    return point


def give(qtbot, dialog, role, first, last=None):
    click_cell(qtbot, dialog, first)
    if last is not None:
        click_cell(qtbot, dialog, last, modifier=Qt.KeyboardModifier.ShiftModifier)
    qtbot.mouseClick(dialog.role_buttons[role], LEFT)
    settle(qtbot, dialog)


def type_in(qtbot, dialog, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    qtbot.wait(1)
    settle(qtbot, dialog)


def edit_cell(qtbot, dialog, row, column, text):
    point = click_cell(qtbot, dialog, row, column)
    qtbot.mouseDClick(dialog.table.viewport(), LEFT, pos=point)
    editor = next(each for each in dialog.table.findChildren(QLineEdit) if each.isVisible())
    type_in(qtbot, dialog, editor, text)


def test_many_columns_change_role_at_once(qtbot, opened, tmp_path):
    values = np.random.default_rng(0).normal(size=(20, 790))
    np.save(path := tmp_path / "wide.npy", values)
    dialog = opened([path])
    give(qtbot, dialog, "label", 784, 789)
    assert "784 columns will train" in dialog.status.text()
    with qtbot.waitSignal(dialog.accepted):
        qtbot.mouseClick(dialog.open_button, LEFT)
    np.testing.assert_array_equal(dialog.dataset.values, values[:, :784])
    assert (len(dialog.dataset.labels), dialog.scaling) == (6, "standardise")
    assert read_source(dialog.dataset.source).features == dialog.dataset.features


def test_codes_and_order_are_edited_in_the_table(qtbot, opened):
    dialog = opened(text=SIZES)
    assert dialog.model.index(0, ROLE).data() == "label (text)"
    edit_cell(qtbot, dialog, 2, CODES, "-99")
    assert dialog.model.index(2, RANGE).data() == "2 to 4"
    give(qtbot, dialog, "ordered", 0)
    edit_cell(qtbot, dialog, 0, ORDER, "small, medium, large")
    np.testing.assert_array_equal(dialog.dataset.values[:, [0, 2]], [[0, np.nan], [2, 4], [1, 2]])
    give(qtbot, dialog, "categorical", 0)
    assert "3 columns will train, as 5 features" in dialog.status.text()
    qtbot.mouseClick(dialog.reset_button, LEFT)
    settle(qtbot, dialog)
    assert dialog.dataset.source.options.given() == {"column_missing": {"length": ["-99"]}}


def test_an_error_is_shown_in_place_and_can_be_corrected(qtbot, opened):
    dialog = opened(text="a;b\n1,234;5,678\n2,345;6,789\n")
    assert "ambiguous" in dialog.notes.toPlainText()
    assert not dialog.open_button.isEnabled()
    qtbot.keyClicks(dialog.form.decimal, "c")
    settle(qtbot, dialog)
    assert dialog.dataset.values[0, 0] == 1.234


def test_sheets_are_offered(qtbot, opened, tmp_path):
    np.savez(path := tmp_path / "two.npz", first=np.eye(3), second=np.eye(4))
    dialog = opened([path])
    assert dialog.dataset.values.shape == (3, 3)
    qtbot.keyClick(dialog.form.sheet, Qt.Key.Key_Down)
    settle(qtbot, dialog)
    give(qtbot, dialog, "ignored", 0)
    type_in(qtbot, dialog, dialog.form.missing, "-1")
    assert dialog.dataset.values.shape == (4, 3)
    assert dialog.dataset.source.options.sheet == "second"


def test_bands_and_no_data(qtbot, opened, tmp_path):
    paths = [tmp_path / f"scene_B{band}.tif" for band in (10, 2, 1)]
    for path in paths:
        tifffile.imwrite(path, np.arange(30, dtype=np.uint8).reshape(5, 6))
    dialog = opened(paths)
    give(qtbot, dialog, "ignored", 1)
    type_in(qtbot, dialog, dialog.form.nodata, "none at all")
    assert dialog.dataset is None
    type_in(qtbot, dialog, dialog.form.nodata, "0")
    assert (dialog.dataset.features, dialog.scaling) == (["B1", "B10"], "none")
    assert "1 of 30 pixels" in dialog.notes.toPlainText()


def test_cancel_while_reading_ends_the_thread(qtbot, opened):
    dialog = OpenDataDialog(None, text="a,b\n" + "1.5,2.5\n" * 500_000)
    qtbot.addWidget(dialog)
    dialog.open()
    with qtbot.waitSignal(dialog.rejected):
        qtbot.mouseClick(dialog.cancel_button, LEFT)
    assert dialog.dataset is None


def test_text_stays_text_and_every_control_has_a_tip(opened):
    dialog = opened(text="<b>x</b>,y\n1.5,2\n3,4.5\n")
    assert "&lt;b&gt;" in dialog.model.index(0, NAME).data(Qt.ItemDataRole.ToolTipRole)
    controls = dialog.findChildren((QPushButton, QComboBox, QSpinBox))
    assert all(control.toolTip() for control in controls)
    assert dialog.width() <= 1366 and dialog.height() <= 700
