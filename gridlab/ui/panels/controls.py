"""Small controls that the panels share. Each reports only what the user does to it."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from PyQt6.QtCore import QEvent, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QMenu,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
)

from gridlab.ui.icons import icon
from gridlab.ui.messages import tooltip
from gridlab.ui.theme import ink


def native(hint: str) -> str:
    """A hint with the keys as this system names them: on macOS, Qt's Ctrl is ⌘."""
    if sys.platform == "darwin":
        return hint.replace("Ctrl+", "⌘").replace("Ctrl", "⌘")
    return hint


class Choice(QComboBox):
    """A list of options by key."""

    picked = pyqtSignal(object)

    def __init__(self, help: str, characters: int = 8) -> None:
        super().__init__()
        self.setToolTip(tooltip(help))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: Mapping[Any, str] = {}
        self._keys: list[Any] = []
        self.activated.connect(self._pick)

    def _pick(self, index: int) -> None:
        if 0 <= index < len(self._keys):  # the options may have changed under an open list
            self.picked.emit(self._keys[index])

    def offer(self, options: Mapping[Any, str], current: Any) -> None:
        if options != self._options:
            self._options, self._keys = options, list(options)
            self.clear()
            self.addItems(options.values())
        self.show_key(current)

    def show_key(self, key: Any, automatic: str | None = None) -> None:
        """`automatic` is what the option None comes to."""
        self.setCurrentIndex(self._keys.index(key) if key in self._options else -1)
        if automatic:
            self.setItemText(self._keys.index(None), f"auto: {automatic}")

    def key(self) -> Any:
        return self._keys[self.currentIndex()]

    def paintEvent(self, _: QPaintEvent | None) -> None:
        """As Qt's own, but a name that is too long ends in an ellipsis."""
        option, style = QStyleOptionComboBox(), self.style()
        assert style
        self.initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = style.subControlRect(box, option, field, self).width() - 2
        metrics = self.fontMetrics()
        option.currentText = metrics.elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room
        )
        with QStylePainter(self) as painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        if view := self.view():
            view.setMinimumWidth(min(view.sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """The wheel scrolls the panel; it must not change a setting in passing."""
        if event:
            event.ignore()


class Menu(QMenu):
    """Fusion's own border is a shade of the window's colour, which the dark theme hides."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(QColor(ink().faint))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class NumberBox(QAbstractSpinBox):
    """Takes any text, so that the setting's own check can say what is wrong with it."""

    entered = pyqtSignal(object)  # the text, or None where it was cleared

    def __init__(self, help: str, whole: bool) -> None:
        super().__init__()
        self.setToolTip(tooltip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        line = self.lineEdit()
        assert line
        self.line, self._whole = line, whole
        self._text, self._value, self._range = "", 0.0, (-float("inf"), float("inf"))
        self.editingFinished.connect(self._commit)

    def limit(self, low: float, high: float) -> None:
        self._range = low, high

    def show_value(
        self, value: float | None, automatic: float | None = None, unset: str = "auto"
    ) -> None:
        self._value = value if value is not None else automatic or 0
        self._text = "" if value is None else self._written(value)
        self.line.setPlaceholderText(
            unset if automatic is None else f"{unset}: {self._written(automatic, 3)}"
        )
        if not self.line.isModified():
            self.line.setText(self._text)

    def _written(self, value: float, digits: int = 12) -> str:
        return str(round(value)) if self._whole else f"{value:.{digits}g}"

    def _commit(self) -> None:
        self.line.setModified(False)
        if (text := self.line.text().strip()) != self._text:
            self._text = text
            cleared = text.lower() in ("", "auto", "automatic", "none")
            self.entered.emit(None if cleared else text if self._whole else text.replace(",", "."))

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        value = (
            self._value + steps
            if self._whole
            else float(f"{(self._value or 0.1) * 1.1**steps:.2g}")
        )
        self._value = min(max(value, self._range[0]), self._range[1])
        self.line.setText(self._written(self._value))
        self._commit()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            event.ignore()


class Button(QToolButton):
    """A flat button with an icon, or with its text where it has none."""

    def __init__(
        self,
        text: str,
        help: str,
        then: Callable[[bool], object],
        picture: str = "",
        toggles: bool = False,
    ) -> None:
        super().__init__()
        self.setText(text)
        self.setToolTip(tooltip(native(help)))
        self.setAutoRaise(bool(picture) or toggles)
        self.setCheckable(toggles)
        self.clicked.connect(then)
        self._picture = picture
        self._set_icon()

    def _set_icon(self) -> None:
        if self._picture:
            self.setIcon(icon(self._picture))

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self._set_icon()
        super().changeEvent(event)
