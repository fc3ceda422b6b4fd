"""What all the panes share: the user's choices, and the unit under the pointer."""

from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from gridlab.workbench.display.choices import Choices


class ViewState(QObject):
    chosen = pyqtSignal()
    hovered = pyqtSignal()
    row_clicked = pyqtSignal()

    def __init__(self, parent: QObject | None = None, choices: Choices | None = None) -> None:
        super().__init__(parent)
        self.choices = choices or Choices()
        self.hover: int | None = None

    def choose(self, **changes: Any) -> None:
        self.adopt(self.choices.model_copy(update=changes))

    def adopt(self, choices: Choices) -> None:
        if choices != self.choices:
            self.choices = choices
            self.chosen.emit()

    def point_at(self, unit: int | None) -> None:
        if unit != self.hover:
            self.hover = unit
            self.hovered.emit()

    def select(self, units: list[int], *, add: bool = False) -> None:
        """Select `units`. With `add`, each joins the selection, or leaves it if it was there."""
        kept = set(self.choices.selected) if add else set()
        self.choose(selected=tuple(sorted(kept.symmetric_difference(units))), clusters=(), row=None)

    def marked(self, units: int) -> tuple[int, ...]:
        """The selected units and the one under the pointer, of a map with so many units."""
        marked = {*self.choices.selected, *([] if self.hover is None else [self.hover])}
        return tuple(sorted(unit for unit in marked if unit < units))
