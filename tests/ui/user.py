"""Works the window with real mouse and key events."""

import time

import numpy as np
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
    QTabBar,
    QWidget,
)

from gridlab.commands.options.recipe import as_command
from gridlab.ui.dialogs.figure import FigureDialog
from gridlab.ui.dialogs.open_data import OpenDataDialog
from gridlab.ui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
Modifier = Qt.KeyboardModifier
Key = Qt.Key


def write_table(path, rows=600, features=5, seed=0):
    """Three far-apart groups, named in the last column."""
    rng = np.random.default_rng(seed)
    groups = np.arange(rows) % 3
    values = 12 * np.eye(3, features)[groups] + rng.normal(size=(rows, features))
    header = ",".join([*(f"f{k}" for k in range(features)), "kind"])
    lines = [
        ",".join([*map("{:.5f}".format, row), "abc"[group]])
        for row, group in zip(values, groups, strict=True)
    ]
    path.write_text("\n".join([header, *lines]))
    return path


def _surface(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def _point(position):
    return position.toPoint() if isinstance(position, QPointF) else position


class User:
    def __init__(self, files=(), empty=False, size=(1366, 740)):
        self.window = window = MainWindow(as_command)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(*size)
        window.show()
        if empty:
            window.worker.start()
        else:
            window.start(files)
        self.settle()

    @property
    def display(self):
        return self.window.display

    @property
    def frame(self):
        return self.display.frame

    @property
    def choices(self):
        return self.window.state.choices

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if result := condition():
                return result
            assert time.monotonic() < deadline, "the window hangs"
            time.sleep(0.002)

    def settle(self):
        """Wait until nothing is left to train, measure or draw."""
        worker = self.window.worker
        for _ in range(2):  # an answer from the worker may start another job
            self.wait(lambda: worker.idle and self.display is worker.display)

    # Hands

    def click(self, widget, position=None, modifier=Modifier.NoModifier, settle=True):
        QTest.mouseClick(_surface(widget), LEFT, modifier, _point(position) or QPoint())
        if settle:
            self.settle()

    def drag(self, widget, start, end, modifier=Modifier.NoModifier, settle=True):
        surface, start, end = _surface(widget), _point(start), _point(end)
        QTest.mousePress(surface, LEFT, modifier, start)
        for step in range(1, 5):
            QTest.mouseMove(surface, start + (end - start) * (step / 4))
        QTest.mouseRelease(surface, LEFT, modifier, end)
        if settle:
            self.settle()

    def hover(self, widget, position):
        for point in (_point(position) + QPoint(1, 0), _point(position)):
            QTest.mouseMove(
                widget.window().windowHandle(), _surface(widget).mapTo(widget.window(), point)
            )
        self.settle()

    def press(self, name, settle=True):
        """Click an action: on the toolbar if it is there, otherwise in its menu."""
        action = self.window.menus.actions[name]
        if button := self.window.toolbar.widgetForAction(action):
            self.click(button, settle=settle)
        else:
            self.pick_from_menu(action, settle)

    def pick_from_menu(self, action, settle=True):
        menu = next(each for each in action.associatedObjects() if isinstance(each, QMenu))
        menu.popup(self.window.mapToGlobal(QPoint(20, 20)))
        self.click(menu, menu.actionGeometry(action).center(), settle=False)
        menu.hide()
        if settle:
            self.settle()

    def pick(self, combo, text, settle=True):
        index = combo.model().index(text if isinstance(text, int) else combo.findText(text), 0)
        assert index.isValid(), f"{text} is not on offer"
        self.click(combo, QPoint(combo.width() - 8, combo.height() // 2), settle=False)
        view = combo.view()
        view.scrollTo(index)
        QTest.mouseMove(view.viewport(), view.visualRect(index).center())
        view.setCurrentIndex(index)
        QTest.keyClick(view, Key.Key_Return)
        if settle:
            self.settle()

    def type(self, widget, text, settle=True):
        line = widget if isinstance(widget, QLineEdit) else widget.findChild(QLineEdit)
        line.selectAll()
        QTest.keyClick(line, Key.Key_Delete)
        QTest.keyClicks(line, str(text))
        QTest.keyClick(widget, Key.Key_Return)
        if settle:
            self.settle()

    def setting(self, name):
        panel = self.window.experiment
        if not any(each.isVisible() for each in panel.findChildren(QWidget, name)):
            self.click(panel.more, settle=False)
        return next(each for each in panel.findChildren(QWidget, name) if each.isVisible())

    def set(self, settle=True, **values):
        for name, value in values.items():
            control = self.setting(name)
            if isinstance(control, QCheckBox):
                self.click(control, QPoint(6, control.height() // 2), settle=settle)
            elif isinstance(control, QComboBox) and not control.isEditable():
                self.pick(control, value, settle)
            else:
                self.type(control, value, settle)

    def show(self, pane):
        for bar in self.window.findChildren(QTabBar):
            for tab in range(bar.count()):
                if bar.isVisible() and bar.tabText(tab) == pane.windowTitle():
                    self.click(bar, bar.tabRect(tab).center())
        return pane

    # Dialogs

    def dialogs(self, kind):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def dialog(self, kind):
        return self.wait(lambda: self.dialogs(kind))[-1]

    def boxes(self):
        return self.dialogs(QMessageBox)

    def answer(self, text="OK", settle=True):
        """Click a button of the message box, and return what the box said."""
        box = self.dialog(QMessageBox)
        said = box.text()
        button = next(each for each in box.buttons() if each.text().replace("&", "") == text)
        self.click(button, settle=settle)
        return said

    def give_path(self, path, settle=True):
        dialog = self.dialog(QFileDialog)
        for _ in range(2):  # now and then a new dialog stays open after the first try
            # Typing would do this too, but only in a window that has the keyboard's focus.
            dialog.findChild(QListView, "listView").clearSelection()
            self.type(dialog.findChild(QLineEdit, "fileNameEdit"), path, settle=False)
            if not dialog.isVisible():
                break
        if settle:
            self.settle()

    def preview(self):
        dialog = self.dialog(OpenDataDialog)
        self.wait(lambda: not dialog.loader.busy)
        return dialog

    # Errands

    def open(self, path):
        self.press("Open")
        self.give_path(path)
        if path.suffix != ".gridlab":
            self.click(self.preview().open_button)

    def save_as(self, path):
        self.press("Save As")
        self.give_path(path)
        assert path.exists()
        return path

    def save_figure(self, path):
        dialog = self.dialog(FigureDialog)
        self.wait(dialog.save.isEnabled)
        self.click(dialog.save)
        self.give_path(path)
        return path

    def som(self, data=None, **settings):
        if data:
            self.pick(self.window.experiment.source, data)
        self.click(self.window.experiment.methods["som"])
        self.set(**settings)

    def seek(self, epoch):
        self.type(self.window.timeline.epoch, epoch)

    def reopened(self, launch, path):
        """Save, quit, and open the session in a new window."""
        self.save_as(path)
        self.press("Quit", settle=False)
        self.wait(self.window.worker.isFinished)
        return launch(path)
