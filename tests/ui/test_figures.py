"""Views and strips of epochs, saved for print."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from gridlab.ui.dialogs.figure import FigureDialog, StripDialog
from tests.ui.test_views import pixels
from tests.ui.user import write_table


def texts(path):
    return [each.text for each in ElementTree.parse(path).iterfind(".//{*}text")]


def export(user, action, path, **numbers):
    user.press(action)
    for name, value in numbers.items():
        user.dialog(FigureDialog).numbers[name].setValue(value)
    return user.save_figure(path)


def test_a_figure_has_its_size_and_is_fitted_and_white_in_the_dark_theme(user, tmp_path):
    user.press("Dark")
    user.som(shape="4x8")
    user.press("Run to End")
    before = [pixels(view) for view in (user.window.grid.view, user.window.history.view)]
    with Image.open(export(user, "Grid as Image", tmp_path / "a.png", width=85, dpi=300)) as image:
        assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(85, abs=0.1)
        assert image.info["dpi"][0] == pytest.approx(300, abs=1)
        inked = (np.asarray(image) < 255).any(axis=2)
    for used in (inked.any(axis=0), inked.any(axis=1)):
        first, *_, last = np.flatnonzero(used)
        assert first > 0
        assert last - first > 0.85 * len(used)
    pdf = export(user, "History as Image", tmp_path / "a.pdf", width=120, height=60).read_bytes()
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf).groups()
    assert np.array(box, float) / 72 * 25.4 == pytest.approx([120, 60], abs=0.4)
    for view, was in zip((user.window.grid.view, user.window.history.view), before, strict=True):
        np.testing.assert_array_equal(pixels(view), was)


def test_the_input_space_gets_a_legend_in_the_chosen_size(user, tmp_path):
    user.seek(3)
    path = export(user, "Input space as Image", tmp_path / "a.svg", points=14)
    assert f"{user.frame.colouring.title}:" in texts(path)
    sizes = {each.get("font-size") for each in ElementTree.parse(path).iterfind(".//{*}text")}
    assert len(sizes) == 1
    assert float(sizes.pop()) == pytest.approx(14 * user.window.logicalDpiX() / 72, abs=0.1)


def test_a_control_character_in_a_label_leaves_an_svg_well_formed(user, tmp_path):
    table = write_table(tmp_path / "table.csv")
    table.write_text(table.read_text().replace(",b", ",b\x08<&"))
    user.open(table)
    user.press("Run to End")
    user.pick(user.window.grid.colour, "Label: kind")
    assert "b\ufffd<&" in texts(export(user, "Grid as Image", tmp_path / "a.svg"))


def test_a_strip_shows_the_chosen_epochs_and_leaves_the_run_alone(user, tmp_path):
    user.seek(8)
    state = user.frame.state
    user.press("Strip of Epochs")
    dialog = user.dialog(StripDialog)
    dialog.epochs.setText("2, 9")
    user.wait(lambda: "from 0 to 8" in dialog.note.text())
    assert not dialog.save.isEnabled()
    dialog.epochs.setText("8, 0 3")
    written = texts(user.save_figure(tmp_path / "strip.svg"))
    assert [text for text in written if "Epoch" in text] == ["Epoch 0", "Epoch 3", "Epoch 8"]
    units = [int(text.split()[0]) for text in written if text.endswith("units")]
    assert 4 == units[0] < units[1] < units[2] == state.lattice.units
    assert written.count(f"{user.frame.colouring.title}:") == 1
    assert user.frame.state is state
    assert user.display.progress.reached == 8
