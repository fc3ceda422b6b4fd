"""The gallery: the papers' experiments, each one click away."""

from pathlib import Path

from PyQt6.QtCore import QSize, pyqtSignal
from PyQt6.QtGui import QIcon, QPixmap
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from gridlab.lab.papers.gallery import Entry, entries
from gridlab.lab.papers.sources import UserFiles
from gridlab.ui.files import choose_to_open
from gridlab.ui.messages import plain_label


def _text(text: str = "", bold: bool = False) -> QLabel:
    label = plain_label(text, wrap=True)
    font = label.font()
    font.setBold(bold)
    label.setFont(font)
    return label


def _icon(entry: Entry) -> QIcon:
    pixmap = QPixmap()
    pixmap.loadFromData(entry.thumbnail)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or the style tints it
    return icon


class GalleryDialog(QDialog):
    chosen = pyqtSignal(object, list)  # the Entry, and the user's files for it

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self.resize(1220, 580)

        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setIconSize(QSize(104, 104))
        self.list.setGridSize(QSize(134, 156))
        self.list.setWordWrap(True)
        self.list.setToolTip("The experiments. A double click or Enter opens one.")
        for entry in entries():
            item = QListWidgetItem(_icon(entry), entry.title.replace(" = ", "\xa0=\xa0"), self.list)
            item.setSizeHint(QSize(128, 150))
            item.setToolTip(entry.source)

        self.title, self.source = _text(bold=True), _text()
        self.watch, self.found, self.asks_for = _text(), _text(), _text()
        details = QVBoxLayout()
        details.addWidget(self.title)
        details.addWidget(self.source)
        for heading, body in (("What to watch", self.watch), ("In the paper", self.found)):
            details.addSpacing(12)
            details.addWidget(_text(heading, bold=True))
            details.addWidget(body)
        details.addStretch()
        details.addWidget(self.asks_for)

        self.open_button, self.stand_in_button = QPushButton(), QPushButton("Use synthetic data")
        self.stand_in_button.setToolTip("Open the experiment on generated data of the same kind.")
        close = QPushButton("Close")
        close.setToolTip("Close the gallery without opening anything.")
        buttons = QDialogButtonBox()
        buttons.addButton(self.stand_in_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(self.open_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(close, QDialogButtonBox.ButtonRole.RejectRole)

        columns = QHBoxLayout()
        columns.addWidget(self.list, 7)
        columns.addLayout(details, 3)
        columns.setSpacing(14)
        layout = QVBoxLayout(self)
        layout.addLayout(columns)
        layout.addWidget(buttons)
        details.setSpacing(4)
        self.open_button.setDefault(True)  # Enter in the list presses it

        self.list.currentRowChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self._open)
        self.open_button.clicked.connect(self._open)
        self.stand_in_button.clicked.connect(lambda: self._choose([]))
        buttons.rejected.connect(self.reject)
        self.list.setCurrentRow(0)
        self.list.setFocus()

    @property
    def entry(self) -> Entry:
        return entries()[self.list.currentRow()]

    def _describe(self) -> None:
        entry = self.entry
        for label, text in (
            (self.title, entry.title),
            (self.source, entry.source),
            (self.watch, entry.watch),
            (self.found, entry.found),
        ):
            label.setText(text)
        asks_for = entry.data.asks_for if isinstance(entry.data, UserFiles) else ""
        self.asks_for.setText(asks_for and f"This entry needs your data. {asks_for}")
        self.stand_in_button.setVisible(bool(asks_for))
        self.open_button.setText("Open with my file…" if asks_for else "Open")
        self.open_button.setToolTip(asks_for or "Open the experiment in the window, ready to play.")

    def _open(self) -> None:
        if isinstance(self.entry.data, UserFiles):
            choose_to_open(self, self.entry.title, self._choose)
        else:
            self._choose([])

    def _choose(self, files: list[Path]) -> None:
        self.chosen.emit(self.entry, files)
        self.accept()
