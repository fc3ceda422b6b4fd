"""The preview's controls for whole rows: which are left out, and how the rest are prepared."""

from typing import Any, get_args

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from gridlab.data.options import ReadOptions
from gridlab.data.preparation import Normalisation, Preparation
from gridlab.data.readable import count
from gridlab.ui.messages import tooltip


class RowsForm(QWidget):
    left_out = pyqtSignal()
    prepared = pyqtSignal()

    def __init__(self, preparing: bool) -> None:
        super().__init__()
        self._rows: list[int] = []
        self.condition, self.put_back = QLineEdit(), QPushButton()
        self.condition.setPlaceholderText("such as: age < 18 or income is missing")
        self.condition.setToolTip(tooltip(str(ReadOptions.model_fields["leave_out"].description)))
        self.condition.editingFinished.connect(self.left_out)
        self.put_back.setToolTip("Bring back the rows that were left out by selecting them.")
        self.put_back.setAutoDefault(False)
        self.put_back.clicked.connect(self._put_back)
        self.normalise, self.robust = QComboBox(), QCheckBox("Ro&bust to outliers and rare flags")
        self.normalise.addItems(get_args(Normalisation))
        self.normalise.currentIndexChanged.connect(self.prepared)
        self.robust.toggled.connect(self.prepared)
        for name, field in Preparation.model_fields.items():
            if name in ("normalise", "robust"):
                getattr(self, name).setToolTip(tooltip(str(field.description)))

        where, normalise = QLabel("Leave out rows wh&ere"), QLabel("Normalise rows")
        where.setBuddy(self.condition)
        normalise.setBuddy(self.normalise)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        for widget in (
            where,
            self.condition,
            self.put_back,
            normalise,
            self.normalise,
            self.robust,
        ):
            line.addWidget(widget)
        line.setStretch(1, 1)
        self._for_tables = where, self.condition
        for widget in (normalise, self.normalise, self.robust):
            widget.setVisible(preparing)

    def set_image(self, image: bool) -> None:
        for widget in self._for_tables:
            widget.setEnabled(not image)

    def set_options(self, options: ReadOptions) -> None:
        self.condition.setText(options.leave_out or "")
        self._rows = options.leave_out_rows
        self.put_back.setText(f"Put back {count(len(self._rows), 'row')}")
        self.put_back.setVisible(bool(self._rows))

    def options(self) -> dict[str, Any]:
        return {"leave_out": self.condition.text().strip() or None, "leave_out_rows": self._rows}

    def set_preparation(self, preparation: Preparation) -> None:
        self.blockSignals(True)
        self.normalise.setCurrentText(preparation.normalise)
        self.robust.setChecked(preparation.robust)
        self.blockSignals(False)

    def preparation(self) -> dict[str, Any]:
        return {"normalise": self.normalise.currentText(), "robust": self.robust.isChecked()}

    def _put_back(self) -> None:
        self._rows = []
        self.put_back.hide()
        self.left_out.emit()
