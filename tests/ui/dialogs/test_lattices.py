from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PyQt6 import sip
from PyQt6.QtCore import QPointF, Qt

from gridlab.data.distributions import generate
from gridlab.lab.experiment import Experiment
from gridlab.ui.dialogs.lattices import LatticeDialog
from gridlab.ui.figures import Style, figure

LEFT = Qt.MouseButton.LeftButton


def started(qtbot, lattices, seeds=2, data=None):
    dialog = LatticeDialog(None, data or generate("square", 4000), Experiment())
    dialog.show()
    dialog.lattices.setText(lattices)
    dialog.seeds.setValue(seeds)
    qtbot.mouseClick(dialog.start_button, LEFT)
    return dialog


def wait(qtbot, dialog):
    # qtbot's own reference is weak, and a dialog with no parent could be collected in mid-paint.
    qtbot.addWidget(dialog, before_close_func=lambda _: dialog)
    qtbot.waitUntil(dialog.start_button.isEnabled, timeout=120_000)
    return dialog


def test_it_recommends_and_a_click_on_a_seed_opens_that_run(qtbot):
    dialog = wait(qtbot, started(qtbot, "64, 8x8, 4x4x4"))
    assert dialog.verdict.text().startswith("Recommended: 8×8")
    assert len(dialog.curves.lines) == 6
    table, row = dialog.table, dialog.table.topLevelItem(0)
    assert "±" in row.text(1)
    with qtbot.waitSignal(dialog.chosen) as chosen:
        for item in (row, row.child(1)):
            qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(item).center())
    assert (chosen.args[0].training.shape, chosen.args[0].training.seed) == ((64,), 1)


@pytest.mark.parametrize("point", [2, -8], ids=["on a symbol", "on the line"])
def test_a_click_on_a_curve_opens_its_run(qtbot, point):
    dialog = wait(qtbot, started(qtbot, "64, 8x8", seeds=1))
    curves = dialog.curves
    curves.grab()  # the view takes its range as it is painted
    x, y = next(iter(curves.lines.values())).T
    at = curves.mapFromScene(curves.getViewBox().mapViewToScene(QPointF(x[point], y[point])))
    opened = []
    dialog.chosen.connect(opened.append)
    qtbot.mouseClick(curves.viewport(), LEFT, pos=at)
    assert [each.training.shape for each in opened] == [(64,)]


def test_a_cancelled_comparison_recommends_nothing_and_can_start_again(qtbot):
    dialog = started(qtbot, "4000, 64x64", seeds=50)
    qtbot.mouseClick(dialog.cancel_button, LEFT)
    assert wait(qtbot, dialog).verdict.text().startswith("Cancelled")
    dialog.lattices.setText("16, 4x4")
    dialog.seeds.setValue(1)
    qtbot.mouseClick(dialog.start_button, LEFT)
    assert len(wait(qtbot, dialog).trials) == 2


@pytest.mark.parametrize("end", [LatticeDialog.close, sip.delete])
def test_no_thread_outlives_the_dialog(qtbot, end):
    dialog = started(qtbot, "4000, 64x64", seeds=50)
    worker = dialog.background.task
    assert worker.is_alive()
    end(dialog)
    assert not worker.is_alive()
    qtbot.wait(10)


@pytest.mark.parametrize(("text", "told"), [("64, <b>", "“<b>”"), ("8x8, 8×8", "two different")])
def test_a_bad_list_is_explained(qtbot, text, told):
    assert told in wait(qtbot, started(qtbot, text)).verdict.text()


def test_a_failure_on_the_thread_is_explained(qtbot):
    data = generate("square", 1)
    assert "Too few rows" in wait(qtbot, started(qtbot, "4, 2x2", data=data)).verdict.text()


def test_it_says_when_it_uses_a_sample(qtbot):
    dialog = LatticeDialog(None, replace(generate("square", 40_000), name="big"), Experiment())
    qtbot.addWidget(dialog)
    assert "sample of 30,000 of the 40,000 rows" in dialog.note.text()


def test_the_exported_curves_need_no_stroke_that_svg_readers_may_lack(qtbot):
    dialog = wait(qtbot, started(qtbot, "64, 8x8", seeds=1))
    with qtbot.waitSignal(dialog.exported) as exported:
        qtbot.mouseClick(dialog.export_button, LEFT)
    svg = figure(exported.args[1], Path("curves.svg"), Style()).decode()
    assert "chain of 64" in svg
    groups = ElementTree.fromstring(svg).iterfind(".//{*}g")
    stroked = [shape for group in groups if group.get("stroke") != "none" for shape in group]
    assert {shape.get("vector-effect") for shape in stroked} - {None} == {"none"}
