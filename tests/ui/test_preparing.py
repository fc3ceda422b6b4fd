import numpy as np
import pandas as pd
import pytest
import tifffile
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QLineEdit

from gridlab import read_source
from gridlab.ui.dialogs.preview.columns import CLIP, HISTOGRAM, NAME, TRANSFORM, WEIGHT
from gridlab.ui.dialogs.preview.histogram import COUNTS

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def soil(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(200, 2)), columns=["zinc", "lead"])
    frame["depth"] = rng.normal(5, 1, 200)
    frame["site"] = np.repeat(["bank", "field"], 100)
    frame["id"] = 1000 + np.arange(200)
    frame.to_csv(path := tmp_path / "soil.csv", index=False)
    return path


def click_cell(user, dialog, row, column=NAME, **how):
    point = dialog.table.visualRect(dialog.model.index(row, column)).center()
    QTest.mouseClick(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=point, **how)
    return point


def type_in(user, field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    QTest.qWait(1)
    user.preview()


def edit_cell(user, dialog, row, column, text):
    point = click_cell(user, dialog, row, column)
    QTest.mouseDClick(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    type_in(user, next(e for e in dialog.table.findChildren(QLineEdit) if e.isVisible()), text)


def columns_again(user):
    user.click(user.window.experiment.columns_button)
    return user.preview()


def test_columns_are_prepared_in_the_preview_and_seen_on_their_labels(user, soil):
    user.press("Open")
    user.give_path(soil)
    dialog = user.preview()
    cell = dialog.model.index
    assert [cell(row, TRANSFORM).data() for row in (0, 2)] == ["none (try log)", "none"]
    assert np.argmax(cell(0, HISTOGRAM).data(COUNTS)) < 3
    user.click(dialog.buttons.suggest)
    user.preview()
    assert np.argmax(cell(0, HISTOGRAM).data(COUNTS)) > 6
    edit_cell(user, dialog, 2, CLIP, "much")
    assert "not a clip" in dialog.status.text()
    edit_cell(user, dialog, 2, CLIP, "..6")
    edit_cell(user, dialog, 2, WEIGHT, "0.5")
    type_in(user, dialog.rows.condition, "height > 1")
    assert not dialog.open_button.isEnabled() and '"height"' in dialog.notes.toPlainText()
    type_in(user, dialog.rows.condition, "id < 1010")
    user.click(dialog.open_button)
    user.press("Run to End")

    asked = {"transform": {"zinc": "log", "lead": "log"}, "clip": {"depth": (None, 6)}}
    assert user.frame.experiment.preparation.given() == asked | {"weight": {"depth": 0.5}}
    assert user.frame.data.row_numbers[0] == 11
    weights = user.frame.map.weights
    assert weights[:, :2].min() > 0 and weights[:, 2].max() < 6.001

    pane = user.window.input
    user.pick(pane.axes[0], "zinc")
    ticks = pane.view.getAxis("bottom").fixed
    np.testing.assert_allclose(10 ** np.array(list(ticks)), np.array(list(ticks.values()), float))
    user.pick(pane.axes[0], "id (label)")
    user.pick(pane.axes[1], "site (label)")
    points = user.frame.projection.points
    assert points[:, 0].tolist() == list(range(1010, 1200))
    assert np.round(points[:, 1]).tolist() == [0] * 90 + [1] * 100
    assert pane.view.getAxis("left").fixed == {0: "bank", 1: "field"}
    assert not pane.view.grab().isNull() and not pane.tools["drag"].isEnabled()

    dialog = columns_again(user)
    assert [dialog.model.index(2, column).data() for column in (CLIP, WEIGHT)] == ["..6", "0.5"]
    click_cell(user, dialog, 0)
    click_cell(user, dialog, 1, modifier=SHIFT)
    user.click(dialog.buttons.curves["rank"])
    QTest.keyClicks(dialog.rows.normalise, "cos")
    user.click(user.preview().open_button)
    experiment = user.frame.experiment
    assert experiment.preparation.transform == {"zinc": "rank", "lead": "rank"}
    assert (experiment.preparation.normalise, experiment.scaling) == ("cosine", None)


def test_the_preview_and_the_panel_name_a_far_outlier(user, soil):
    frame = pd.read_csv(soil)
    frame.loc[6, "depth"] = 1e9
    frame.to_csv(soil, index=False)
    user.open(soil)
    assert "row 7 of" in user.window.experiment.summary.toolTip()
    dialog = columns_again(user)
    assert '1e+09 in row 7 of "depth"' in dialog.notes.toPlainText()
    user.click(dialog.rows.robust, dialog.rows.robust.rect().topLeft() + QPoint(6, 10))
    assert "outlier" not in user.preview().notes.toPlainText()
    user.click(dialog.open_button)
    assert user.frame.map.scale[2] > 1e6


@pytest.mark.parametrize("fate", ["moved", "changed"])
def test_columns_are_chosen_from_the_sessions_rows_when_the_file_is_not_as_it_was(user, soil, fate):
    user.open(soil)
    before, contents = user.frame.data, soil.read_bytes()
    if fate == "moved":
        soil.unlink()
    else:
        pd.read_csv(soil).iloc[50:].to_csv(soil, index=False)
    dialog = columns_again(user)
    assert dialog.open_button.isEnabled() and "200 rows" in dialog.status.text()
    assert "the session holds" in dialog.notes.toPlainText()
    click_cell(user, dialog, 1)
    user.click(dialog.role_buttons["label"])
    click_cell(user, user.preview(), 3)
    user.click(dialog.role_buttons["categorical"])
    user.click(user.preview().open_button)
    data = user.frame.data
    assert data.features == ["zinc", "depth", "site=bank", "site=field"]
    np.testing.assert_array_equal(data.values[:, :2], before.values[:, [0, 2]])
    np.testing.assert_array_equal(data.labels["lead"], before.values[:, 1])
    soil.write_bytes(contents)
    np.testing.assert_array_equal(read_source(data.source).values, data.values)


def test_selected_rows_are_left_out_and_put_back(user, soil):
    user.open(soil)
    user.press("Run to End")
    inspector, view = user.window.inspector, user.window.input.view
    user.show(inspector)
    table = inspector.table
    user.click(table, table.visualRect(table.model().index(2, 0)).center())
    user.click(inspector.leave_out)
    assert user.frame.data.row_numbers[:3].tolist() == [1, 2, 4]

    user.press("Run to End")
    data, units = user.frame.data, user.frame.map.nearest(user.frame.data.values)
    user.click(view, view.position_of(int(np.bincount(units).argmax())))
    kept = data.row_numbers[units != user.choices.selected[0]].tolist()
    user.click(inspector.leave_out)
    assert len(kept) < 199 and user.frame.data.row_numbers.tolist() == kept
    assert read_source(user.frame.data.source).row_numbers.tolist() == kept

    user.click(columns_again(user).rows.put_back)
    user.click(user.preview().open_button)
    assert len(user.frame.data.values) == 200


def test_an_example_and_an_image_that_has_moved_can_be_prepared(user, tmp_path):
    pixels = np.random.default_rng(0).integers(1, 200, (20, 20, 3), dtype=np.uint8)
    tifffile.imwrite(path := tmp_path / "scene.tif", pixels)
    user.pick(user.window.experiment.source, "Example: iris")
    for rows in (150, 400):
        dialog = columns_again(user)
        click_cell(user, dialog, 1)
        user.click(dialog.buttons.curves["log"])
        user.click(user.preview().open_button)
        assert list(user.frame.map.transform.warping.curves) == [1]
        assert len(user.frame.data.values) == rows
        if rows == 150:
            user.open(path)
            path.unlink()
