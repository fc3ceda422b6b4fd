"""The arrangements of widgets that the panes share."""

from PyQt6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget


def with_foot(page: QWidget, body: QWidget, note: QWidget, *controls: QWidget) -> QWidget:
    """Fill `page` with `body`, over a line in which `note` has the room that `controls` leave."""
    foot = QHBoxLayout()
    foot.setContentsMargins(6, 2, 2, 2)
    foot.setSpacing(3)
    foot.addWidget(note, 1)
    for control in controls:
        foot.addWidget(control)
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    layout.addWidget(body, 1)
    layout.addLayout(foot)
    return page


def scroll_area() -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(area.Shape.NoFrame)
    return area
