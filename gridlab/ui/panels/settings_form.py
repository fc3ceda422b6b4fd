"""Controls for settings, generated from their declarations."""

from collections.abc import Iterable
from typing import Any, get_args

from pydantic.fields import FieldInfo
from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from gridlab.maps.shapes import format_shape
from gridlab.settings import Settings, marked, options_of
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Choice, NumberBox

FRESH_MARK = "↻"
_SHAPES = ["auto", "10×10", "16×16", "32×32", "100×100", "20×10", "64", "100", "7×6×6", "4×4×4×4"]


class _ShapeBox(Choice):
    def __init__(self, help: str) -> None:
        super().__init__(help)
        self.setEditable(True)
        self.setCompleter(None)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        self.offer({text: text for text in _SHAPES}, None)
        line = self.lineEdit()
        assert line
        self.line = line
        line.editingFinished.connect(self._commit)

    def _commit(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            self.picked.emit(self.line.text().strip() or "auto")

    def show_value(self, shape: tuple[int, ...] | None, automatic: tuple[int, ...]) -> None:
        self.line.setPlaceholderText(f"auto: {format_shape(automatic)}")
        if not self.line.isModified():
            self.setCurrentIndex(self.findText(format_shape(shape or ())))
            self.line.setText(format_shape(shape or ()))


class SettingsForm(QWidget):
    changed = pyqtSignal(str, object)

    def __init__(self, model: type[Settings], names: Iterable[str], prefix: str = "") -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self.controls: dict[str, QWidget] = {}
        for name in names:
            field, fresh = model.model_fields[name], marked(model, name, "fresh")
            title, help = f"{field.title}", f"{field.description}"
            if fresh:
                title += f" {FRESH_MARK}"
                help += f"\n{FRESH_MARK} A change starts a fresh run."
            control = self.controls[name] = self._control(name, field, help)
            control.setObjectName(prefix + name)
            control.setAccessibleName(field.title)
            label = plain_label(title, wrap=True)
            label.setToolTip(control.toolTip())
            label.setFixedWidth(self.fontMetrics().horizontalAdvance("Disconnect above") + 4)
            if isinstance(control, QLineEdit):  # text needs the whole width
                self._form.addRow(control)
            else:
                self._form.addRow(label, control)

    def _control(self, name: str, field: FieldInfo, help: str) -> QWidget:
        kinds = (field.annotation, *get_args(field.annotation))
        if name == "shape":
            shape = _ShapeBox(help)
            shape.picked.connect(
                lambda text: self.changed.emit(name, None if text == "auto" else text)
            )
            return shape
        if field.annotation is str:
            line = QLineEdit()
            line.setToolTip(tooltip(help))
            line.editingFinished.connect(lambda: self._commit_text(name, line))
            return line
        if field.annotation is bool:
            check = QCheckBox()
            check.setToolTip(tooltip(help))
            check.clicked.connect(lambda on: self.changed.emit(name, on))
            return check
        if options := options_of(field):
            choice = Choice(help)
            automatic = {None: "auto"} if type(None) in kinds else {}
            choice.offer(automatic | {option: option for option in options}, field.default)
            choice.picked.connect(lambda option: self.changed.emit(name, option))
            return choice
        box = NumberBox(f"{help}\nClear it for the default.", whole=int in kinds)
        bounds = {
            key: getattr(each, key)
            for each in field.metadata
            for key in ("ge", "gt", "le")
            if hasattr(each, key)
        }
        box.limit(bounds.get("ge", bounds.get("gt", -float("inf"))), bounds.get("le", float("inf")))
        box.entered.connect(lambda text: self.changed.emit(name, text))
        return box

    def _commit_text(self, name: str, line: QLineEdit) -> None:
        if line.isModified():
            line.setModified(False)
            self.changed.emit(name, line.text() or None)

    def show_settings(self, settings: Settings, automatic: dict[str, Any]) -> None:
        """`automatic` has what each setting that is left at None comes to."""
        for name, control in self.controls.items():
            value = getattr(settings, name)
            self._form.setRowVisible(control, settings.applies(name))
            if isinstance(control, _ShapeBox):
                control.show_value(value, automatic[name])
            elif isinstance(control, Choice):
                control.show_key(value, automatic.get(name) if name == "scaling" else None)
            elif isinstance(control, QLineEdit):
                # A text that was refused stays, to be mended.
                if control.property("shown") != value:
                    control.setProperty("shown", value)
                    control.setText(value)
                    control.setCursorPosition(0)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            elif isinstance(control, NumberBox):
                control.show_value(value, automatic.get(name), settings.unset(name))
