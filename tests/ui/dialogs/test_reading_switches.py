import numpy as np
from PyQt6.QtCore import QPoint, Qt

from gridlab.ui.dialogs.open_data import OpenDataDialog
from gridlab.ui.dialogs.preview.columns import CODES
from tests.ui.dialogs.test_open_data import LEFT, edit_cell, give, settle


def shown(qtbot, **source):
    qtbot.addWidget(dialog := OpenDataDialog(None, **source))
    dialog.open()
    settle(qtbot, dialog)
    return dialog


def tick(qtbot, dialog, box):
    qtbot.mouseClick(box, LEFT, pos=QPoint(8, box.height() // 2))
    settle(qtbot, dialog)


def test_a_table_is_transposed_and_its_code_kept(qtbot):
    dialog = shown(qtbot, text="gene,s1,s2,s3\nTP53,1.5,-9999,2\nMYC,4,5,6\nEGFR,3,1,2\n")
    tick(qtbot, dialog, dialog.form.transpose)
    assert dialog.dataset.features == ["TP53", "MYC", "EGFR"]
    assert np.isnan(dialog.dataset.values[1, 0]) and "-9999" in dialog.notes.toPlainText()
    edit_cell(qtbot, dialog, 0, CODES, " ")
    give(qtbot, dialog, "label", 2)
    assert dialog.dataset.values[1].tolist() == [-9999, 5]


def test_a_switch_under_more(qtbot):
    dialog = shown(qtbot, text="a,b\n1.5,<4\n2,3\n3,5\n")
    assert dialog.dataset.values[0, 1] == 2
    (menu := dialog.form.more.menu()).popup(dialog.pos())
    menu.setActiveAction(dialog.form.switches["drop_limits"])
    qtbot.keyClick(menu, Qt.Key.Key_Return)
    settle(qtbot, dialog)
    assert np.isnan(dialog.dataset.values[0, 1])


def test_an_array_becomes_a_picture(qtbot, tmp_path):
    np.save(path := tmp_path / "cube.npy", np.random.default_rng(0).random((4, 3, 5)))
    dialog = shown(qtbot, paths=[path])
    tick(qtbot, dialog, dialog.form.picture)
    give(qtbot, dialog, "ignored", 0)
    assert dialog.dataset.image.reduced.shape == (4, 3, 4) and dialog.scaling == "none"
    tick(qtbot, dialog, dialog.form.picture)
    assert dialog.dataset.values.shape == (4, 15)
