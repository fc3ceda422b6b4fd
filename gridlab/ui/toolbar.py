"""The toolbar: the menus' most used actions, and the speed."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QToolBar

from gridlab.ui.icons import icon
from gridlab.ui.messages import plain_label
from gridlab.ui.transport import Transport
from gridlab.workbench.display.frame import Display

# An action's name, its word on the toolbar, and its icon.
_MOVES = [
    ("Reset", "Reset", "reset"),
    ("Step Back", "Back", "back"),
    ("Play", "Play", "play"),
    ("Step Sample", "Sample", "sample"),
    ("Step Phase", "Phase", "phase"),
    ("Step Epoch", "Epoch", "epoch"),
    ("Run to End", "End", "end"),
]
_TOOLS = [
    ("Snapshot", "Snapshot", "snapshot"),
    ("Side by Side", "Side by Side", "beside"),
    ("Swap", "Swap", "swap"),
    ("Gallery", "Gallery", "gallery"),
    ("Which Lattice Fits My Data?", "Lattices", "lattices"),
    ("Sweep a Setting", "Sweep", "sweep"),
]


class ToolBar(QToolBar):
    def __init__(self, actions: dict[str, QAction], transport: Transport) -> None:
        super().__init__("Run")
        self.setObjectName("Run")
        self.setMovable(False)
        self.setIconSize(self.iconSize() * 0.8)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._play = actions["Play"]
        self._icons = {actions[name]: picture for name, _, picture in _MOVES + _TOOLS}
        for name, word, _ in _MOVES + _TOOLS:
            actions[name].setIconText(word)
        self.addActions(actions[name] for name, _, _ in _MOVES)
        self.addSeparator()
        for widget in (plain_label(" Speed "), transport.slider, transport.label):
            self.addWidget(widget)
        self.addSeparator()
        self.addActions(actions[name] for name, _, _ in _TOOLS)
        if button := self.widgetForAction(self._play):
            button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Carry on") + 44)
        self.paint_icons()

    def paint_icons(self) -> None:
        for action, picture in self._icons.items():
            action.setIcon(icon(picture))

    def show_display(self, display: Display) -> None:
        word = "Pause" if display.playing else "Carry on" if display.finished else "Play"
        if word != self._play.iconText():
            self._play.setText(f"&{word}")
            self._play.setIconText(word)
            self._icons[self._play] = "pause" if display.playing else "play"
            self.paint_icons()
