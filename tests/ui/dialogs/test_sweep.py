from xml.etree import ElementTree

import pandas as pd
import pytest
from PyQt6 import sip
from PyQt6.QtCore import QPointF

from gridlab import generate
from gridlab.lab.sweep_results import fingerprint
from gridlab.ui.dialogs.sweep import SweepDialog
from gridlab.ui.views.painting import to_pixels
from tests.ui.user import write_table


@pytest.fixture
def user(launch, tmp_path):
    user = launch()
    user.open(write_table(tmp_path / "groups.csv", rows=300))
    return user


def opened(user, action="Sweep a Setting"):
    user.press(action)
    return user.dialog(SweepDialog)


def swept(user, dialog, seeds=2):
    dialog.form.seeds.setValue(seeds)
    user.click(dialog.start_button)
    user.wait(dialog.start_button.isEnabled)
    user.settle()
    return dialog


def click_run(user, plot, number, point=0):
    plot.grab()  # the view takes its range as it is painted
    trial, at = plot.runs[number]
    user.click(plot, QPointF(*to_pixels(plot.box, at)[point]))
    return trial


def test_sigma_is_swept_opened_exported_and_saved_by_mouse(user, launch, tmp_path):
    user.som(shape="6x6")
    dialog = swept(user, opened(user))
    assert dialog.sweep.names == ("sigma_end",) and len(dialog.sweep.trials) == 12
    assert "Shape 6×6" in dialog.note.text() and dialog.trade_off.best
    assert user.display.unsaved

    user.pick(dialog.measure, "Quantization error")
    trial = click_run(user, dialog.plot, -1)
    assert user.frame.experiment == trial.experiment and user.display.finished
    shown = user.frame.measured.measurement.figures
    assert shown["quantization_error"] == trial.figures["quantization_error"]

    user.click(dialog.figure_button)
    user.save_figure(tmp_path / "s.svg")
    user.click(dialog.table_button)
    user.give_path(tmp_path / "s.csv")
    text = " ".join(" ".join(ElementTree.parse(tmp_path / "s.svg").getroot().itertext()).split())
    assert "Quantization error" in text and "ringed: the best trade-offs" in text
    assert len(pd.read_csv(tmp_path / "s.csv")) == 12

    found = dialog.sweep
    dialog.close()
    user = user.reopened(launch, tmp_path / "swept.gridlab")
    dialog = opened(user)
    assert dialog.sweep == found
    row = dialog.table.topLevelItem(0)
    for item in (row, row.child(1)):
        user.click(dialog.table, dialog.table.visualItemRect(item).center())
    assert user.frame.experiment.training.seed == 1
    user.click(dialog.delete_button)
    assert user.display.sweeps == () and dialog.sweep is None


def test_two_settings_of_igg_with_the_further_measures(user):
    user.set(max_units=12)
    dialog = opened(user)
    user.pick(dialog.form.settings[0], "Disconnect above")
    user.pick(dialog.form.settings[1], "Scaling")
    dialog.form.values[1].setText("none, range")
    dialog.form.details.setChecked(True)
    swept(user, dialog, seeds=1)
    assert "Rule paper" in dialog.note.text()
    user.pick(dialog.measure, "Trustworthiness")
    assert all(0.5 < at[0, 1] <= 1 for _, at in dialog.plot.runs) and dialog.plot.runs
    assert not dialog.plots.grab().isNull()


def test_the_lattices_are_compared_at_once_and_a_curve_opens_its_run(user):
    dialog = opened(user, "Which Lattice Fits My Data?")
    user.wait(dialog.start_button.isEnabled)
    assert len(dialog.plot.runs) == 25 and "σ at end 0.5" in dialog.note.text()
    assert dialog.conclusion.text().startswith(("Recommended", "The evidence does not decide"))
    longest = max(range(25), key=lambda number: dialog.plot.runs[number][1][-1, 0])
    click_run(user, dialog.plot, longest, -1)
    assert len(user.frame.experiment.training.shape) == 1


def test_a_run_of_other_data_is_not_opened_on_these(user):
    user.som(shape="4x4")
    dialog = swept(user, opened(user), seeds=1)
    dialog.sweep = dialog.sweep.changed(fingerprint=fingerprint(generate("square")))
    click_run(user, dialog.plot, 0)
    assert "no longer holds" in user.answer()
    assert user.frame.untrained


@pytest.mark.parametrize(("text", "told"), [("1, <b>", "<b>"), ("", "list of values")])
def test_bad_values_are_explained(user, text, told):
    dialog = opened(user)
    dialog.form.values[0].setText(text)
    assert told in swept(user, dialog).conclusion.text()


@pytest.mark.parametrize("end", ["cancel", "close", "delete"])
def test_a_long_sweep_stops_and_leaves_no_thread(user, end):
    user.som(shape="60x60")
    dialog = opened(user)
    dialog.form.seeds.setValue(100)
    user.click(dialog.start_button)
    task = dialog.background.task
    assert task.is_alive()
    if end == "cancel":
        user.click(dialog.cancel_button)
        assert dialog.conclusion.text().startswith("Cancelled") and dialog.start_button.isEnabled()
        task.join(30)
    elif end == "close":
        dialog.close()
    else:
        sip.delete(dialog)
    assert not task.is_alive()
