"""The list of snapshots."""

import numpy as np
from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QIcon, QPainter, QPixmap
from PyQt6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gridlab.ui.messages import ask, plain_label, tooltip
from gridlab.ui.panels.controls import Button
from gridlab.ui.panels.pane import Pane
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import dots, lines, pen
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Display, SnapshotCard
from gridlab.workbench.workbench import Workbench

_SIDE = 38


def _thumbnail(card: SnapshotCard) -> QIcon:
    picture = QPixmap(2 * _SIDE, 2 * _SIDE)
    picture.fill(QColor(ink().paper))
    centred = card.points - (card.points.min(axis=0) + card.points.max(axis=0)) / 2
    points = _SIDE + centred / (np.abs(centred).max() or 1) * (_SIDE - 4) * (1, -1)
    with QPainter(picture) as painter:
        lines(painter, points[card.connections], pen(ink().connection, 1))
        if len(points) <= 150:
            dots(painter, points, pen(ink().unit, 4))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


def _figure(card: SnapshotCard) -> str:
    rows = f"{card.record['rows']:,} {'sampled' if card.sampled else 'rows'}"
    return f"Φ(0) {card.record['phi0']:.3g} on {rows}"


def _details(card: SnapshotCard) -> str:
    record = card.record
    figures = (
        f"Epoch {record['epoch']:.4g}, {record['units']:,} units, "
        f"QE {record['quantization_error']:.3g}"
    )
    return "\n".join(filter(None, [card.name, card.note, card.title, figures, card.verdict]))


class SnapshotsPane(Pane):
    compared = pyqtSignal(object)  # the two names and their frames

    def __init__(self, worker: Worker) -> None:
        super().__init__("Snapshots")
        self._worker = worker
        self._cards: tuple[SnapshotCard, ...] = ()
        self._icons: dict[object, QIcon] = {}
        self._edited: int | None = None
        self.list = QListWidget()
        self.list.setIconSize(QSize(_SIDE, _SIDE))
        self.list.setSelectionMode(self.list.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(_SIDE + 8)
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.list.itemActivated.connect(self._restore)
        self.hint = plain_label(
            "Press Snapshot to keep the map as it is now. You can return to it, and compare any "
            "two.",
            wrap=True,
            faint=True,
        )
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.name, self.note = QLineEdit(), QLineEdit()
        for field, word in ((self.name, "Name"), (self.note, "Note")):
            field.setPlaceholderText(word)
            field.setToolTip(tooltip(f"The selected snapshot's {word.lower()}."))
            field.textEdited.connect(self._rename)
        self.restore = Button(
            "Return",
            "Return to the selected snapshot. A double click does too.",
            lambda _: self._restore(),
            "return",
        )
        self.compare = Button(
            "Compare",
            "Compare two selected snapshots, or one with the present map.",
            lambda _: self._compare(),
            "beside",
        )
        self.delete = Button(
            "Delete",
            "Delete the selected snapshots.",
            lambda _: self._confirm_delete(),
            "delete",
        )
        self.add_controls([self.restore, self.compare, self.delete])
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(6, 0, 6, 2)
        layout.setSpacing(3)
        fields = QHBoxLayout()
        fields.addWidget(self.name)
        fields.addWidget(self.note)
        layout.addWidget(self.hint)
        layout.addWidget(self.list)
        layout.addLayout(fields)
        self.setWidget(page)
        self._follow_selection()

    def _selected(self) -> list[SnapshotCard]:
        return [
            self._cards[row] for row in sorted(index.row() for index in self.list.selectedIndexes())
        ]

    def refresh(self, display: Display) -> None:
        cards = display.snapshots
        if not self.changed([card[:3] for card in cards], display.session, ink()):
            return
        added = len(cards) > len(self._cards)
        if [card.number for card in cards] != [card.number for card in self._cards]:
            self.list.clear()
            self._cards = cards
            for _ in cards:
                self.list.addItem(QListWidgetItem())
        self._cards = cards
        keys = [(card.number, ink()) for card in cards]
        self._icons = {
            key: self._icons.get(key) or _thumbnail(card)
            for key, card in zip(keys, cards, strict=True)
        }
        for row, (key, card) in enumerate(zip(keys, cards, strict=True)):
            if item := self.list.item(row):
                item.setText(f"{card.name}\n{_figure(card)}")
                item.setIcon(self._icons[key])
                item.setToolTip(tooltip(_details(card)))
        if added:
            self.list.scrollToBottom()
        self._follow_selection()

    def take(self) -> None:
        self._worker.submit(
            lambda bench: bench.take_snapshot(), "Taking a snapshot", then=self._offer_naming
        )

    def _offer_naming(self, _: object) -> None:
        self.come_forward()
        if display := self._worker.display:
            self.refresh(display)
        self.list.setCurrentRow(self.list.count() - 1)
        self.name.setFocus()
        self.name.selectAll()

    def _follow_selection(self) -> None:
        selected = self._selected()
        self.hint.setVisible(not self._cards)
        self.list.setVisible(bool(self._cards))
        self.restore.setEnabled(len(selected) == 1)
        self.compare.setEnabled(len(selected) in (1, 2))
        self.delete.setEnabled(bool(selected))
        card = selected[0] if len(selected) == 1 else None
        for field, text in ((self.name, card and card.name), (self.note, card and card.note)):
            field.setVisible(card is not None)
            if card and card.number != self._edited:
                field.setText(text or "")
        self._edited = card.number if card else None

    def _rename(self) -> None:
        name, note = self.name.text().strip() or "Unnamed", self.note.text()
        if (number := self._edited) is not None:
            self._worker.submit(lambda bench: bench.rename_snapshot(number, name, note))

    def _restore(self) -> None:
        if selected := self._selected():
            self._worker.submit(
                lambda bench: bench.restore_snapshot(selected[0].number), "Returning"
            )

    def _compare(self) -> None:
        selected = self._selected()

        names = [card.name for card in selected]
        numbers: list[int | None] = [card.number for card in selected]
        if len(selected) == 1:
            names.append("Now")
            numbers.append(None)

        def frames(bench: Workbench) -> object:
            return list(zip(names, bench.snapshot_frames(*numbers), strict=True))

        self._worker.submit(frames, "Comparing", then=self.compared.emit)

    def _confirm_delete(self) -> None:
        selected = self._selected()
        numbers = [card.number for card in selected]
        what = f"“{selected[0].name}”" if len(selected) == 1 else f"{len(selected)} snapshots"
        ask(
            self,
            f"Delete {what}? An earlier run goes with its last snapshot.",
            {"Delete": lambda: self._worker.submit(lambda bench: bench.delete_snapshots(numbers))},
        )
