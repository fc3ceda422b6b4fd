"""The preview's buttons that act on the selected lines of its table."""

from typing import Any

from PyQt6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from gridlab.data.preparation import Curve
from gridlab.data.readable import count
from gridlab.data.readers.roles import Role
from gridlab.ui.dialogs.preview.columns import ColumnsModel

_ROLE_TIPS: dict[Role, str] = {
    "feature": "Train on the selected lines.",
    "label": "Keep the selected columns with the rows, but do not train on them.",
    "ignored": "Leave the selected lines out.",
    "categorical": "Train on the selected columns as categories. Each weighs as one column.",
    "ordered": "Train on the selected columns as ranked categories, which Order lists.",
}


_CURVE_TIPS: dict[Curve, str] = {
    "none": "Train on the selected columns as they are.",
    "log": "Train on the logarithms of the selected columns, so that ratios count.",
    "asinh": "Like the logarithm far from 0, but it takes 0 and negative values too.",
    "rank": "Train on the ranks of the selected columns, which spreads their values evenly.",
}


def button(text: str, tip: str, action: Any) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setAutoDefault(False)
    made.clicked.connect(action)
    return made


class LineButtons(QWidget):
    def __init__(self, model: ColumnsModel, preparing: bool) -> None:
        super().__init__()
        self._model = model
        self.roles = {
            role: button(f"&{role.capitalize()}", tip, lambda *_, r=role: self._give(r))
            for role, tip in _ROLE_TIPS.items()
        }
        self.curves = {
            curve: button(curve.capitalize(), tip, lambda *_, c=curve: self._transform(c))
            for curve, tip in _CURVE_TIPS.items()
        }
        self.suggest = button(
            "",
            "Give each badly skewed column the transform that its line suggests.",
            lambda: model.set_curves(model.suggestions),
        )
        self._preparing = preparing
        lines: list[list[QWidget]] = [[QLabel("Make the selection:"), *self.roles.values()]]
        if preparing:
            lines.append([QLabel("Transform it by:"), *self.curves.values(), self.suggest])
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for row, line in enumerate(lines):
            for column, widget in enumerate(line):
                grid.addWidget(widget, row, column, 1, 2 if widget is self.suggest else 1)

    def enable(self, roles: bool) -> None:
        model = self._model
        for each in self.roles.values():
            each.setEnabled(roles and bool(model.selected))
        for each in self.curves.values():
            each.setEnabled(any(map(model.curvable, model.selected)))
        suggested = len(model.suggestions)
        self.suggest.setText(f"Take {count(suggested, 'suggestion')}" if suggested else "")
        self.suggest.setVisible(self._preparing and suggested > 0)

    def _give(self, role: Role) -> None:
        self._model.set_role(self._model.selected, role)

    def _transform(self, curve: Curve) -> None:
        model = self._model
        rows = filter(model.curvable, model.selected)
        model.set_curves({model.summaries[row].name: curve for row in rows})
