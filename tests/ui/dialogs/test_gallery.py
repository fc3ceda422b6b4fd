import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QLineEdit

from gridlab.lab.papers.gallery import entries, entry_named
from gridlab.ui.dialogs.gallery import GalleryDialog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def dialog(qtbot):
    dialog = GalleryDialog(None)
    qtbot.addWidget(dialog)
    dialog.show()
    dialog.built = []
    dialog.chosen.connect(lambda entry, files: dialog.built.append(entry.session(files)))
    return dialog


def click_entry(qtbot, dialog, name):
    item = dialog.list.item(entries().index(entry_named(name)))
    dialog.list.scrollToItem(item)
    at = dialog.list.visualItemRect(item).center()
    qtbot.mouseClick(dialog.list.viewport(), LEFT, pos=at)
    return at


@pytest.mark.parametrize("way", ["button", "double click", "Enter"])
def test_an_entry_is_described_and_opens_once(qtbot, dialog, way):
    at = click_entry(qtbot, dialog, "spanning-tree")
    assert dialog.watch.text() == entry_named("spanning-tree").watch
    assert not dialog.stand_in_button.isVisible()
    if way == "button":
        qtbot.mouseClick(dialog.open_button, LEFT)
    elif way == "Enter":
        qtbot.keyClick(dialog.list, Qt.Key.Key_Return)
    else:
        qtbot.mouseDClick(dialog.list.viewport(), LEFT, pos=at)
    (session,) = dialog.built
    assert session.data.name == "Spanning tree" and session.rival
    assert not dialog.isVisible()


def test_landsat_offers_a_synthetic_picture(qtbot, dialog):
    click_entry(qtbot, dialog, "landsat")
    qtbot.mouseClick(dialog.stand_in_button, LEFT)
    (session,) = dialog.built
    assert session.data.image and "Synthetic" in session.data.name


def test_speech_asks_for_a_file(qtbot, dialog, tmp_path):
    path = tmp_path / "spectra.csv"
    np.savetxt(path, np.random.default_rng(0).random((40, 21)), delimiter=",")
    click_entry(qtbot, dialog, "speech")
    qtbot.mouseClick(dialog.open_button, LEFT)
    assert not dialog.built
    name = dialog.findChild(QFileDialog).findChild(QLineEdit)
    name.setText(str(path))
    qtbot.keyClick(name, Qt.Key.Key_Return)
    (session,) = dialog.built
    assert session.data.values.shape == (40, 19)
