"""What a map from another tool does not say about itself."""

from pathlib import Path
from typing import Any

from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from gridlab.ui.files import choose_to_open
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Choice

_LATTICES = {"rectangular": "rectangular", "hexagonal": "hexagonal"}
_SCALINGS = {
    None: "check the weights",
    "none": "as they are",
    "standardise": "standardised",
    "range": "scaled to 0…1",
}


class ForeignMapDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path, data_paths: list[Path]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a map from another tool")
        self._needs_lattice = path.suffix.lower() == ".npy"
        self.choose, self._chosen = QPushButton("Choose the data…"), plain_label()
        self.choose.setToolTip(tooltip("The rows that the map is measured on."))
        self.choose.clicked.connect(lambda: choose_to_open(self, "The map's data", self._take))
        self.lattice = Choice("MiniSom's weights do not say how its units were arranged.", 16)
        self.lattice.offer(_LATTICES, "rectangular")
        self.scaling = Choice("What had been done to the data when the map was trained.", 16)
        self.scaling.offer(_SCALINGS, None)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Map", plain_label(path.name))
        form.addRow("Data", self.choose)
        form.addRow("", self._chosen)
        form.addRow("Lattice", self.lattice)
        form.setRowVisible(self.lattice, self._needs_lattice)
        form.addRow("Trained on the data", self.scaling)
        form.addRow(self.buttons)
        self._take(data_paths)

    def _take(self, paths: list[Path]) -> None:
        self.data_paths = paths
        self._chosen.setText(", ".join(path.name for path in paths) or "none chosen yet")
        if ok := self.buttons.button(QDialogButtonBox.StandardButton.Ok):
            ok.setEnabled(bool(paths))

    def how(self) -> dict[str, Any]:
        """The arguments of `imported_session`."""
        return {
            "lattice": self.lattice.key() if self._needs_lattice else None,
            "scaling": self.scaling.key(),
        }
