"""Light and dark themes, and the colours that have a meaning."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from gridlab.lab.colours import CATEGORIES

__all__ = ["CATEGORIES", "Theme", "apply_theme", "chosen_palette", "ink", "on_white", "style_plot"]

Theme = Literal["system", "light", "dark"]
_ACCENT = "#1f7fc0"
Role = QPalette.ColorRole


class Ink(NamedTuple):
    paper: str
    window: str
    text: str
    faint: str
    data: str
    connection: str
    unit: str
    link: str
    fold: str
    tear: str
    good: str
    chosen: str
    blank: str


_LIGHT = Ink(
    "#ffffff",
    "#f2f3f5",
    "#1d2329",
    "#68727d",
    "#7d93aa",
    "#27313b",
    "#0072b2",
    "#009e73",
    "#d55e00",
    "#b0359a",
    "#007f5c",
    "#e69f00",
    "#dde1e6",
)
_DARK = Ink(
    "#17191d",
    "#26292f",
    "#e6e9ed",
    "#9aa3ad",
    "#63788e",
    "#d5dbe2",
    "#56b4e9",
    "#2fcf9f",
    "#ff8a3d",
    "#ec87d8",
    "#2fcf9f",
    "#f0e442",
    "#3a3f47",
)


_printing = ContextVar("printing", default=False)


def ink() -> Ink:
    dark = QApplication.palette().color(Role.Window).lightness() < 128
    return _DARK if dark and not _printing.get() else _LIGHT


@contextmanager
def on_white() -> Iterator[None]:
    """The light theme's ink for the views, whatever the theme."""
    token = _printing.set(True)
    try:
        yield
    finally:
        _printing.reset(token)


def apply_theme(theme: Theme) -> None:
    hints = QApplication.styleHints()
    assert hints
    dark = theme == "dark" or (theme == "system" and hints.colorScheme() == Qt.ColorScheme.Dark)
    colours = _DARK if dark else _LIGHT
    palette = QPalette(QColor("#363a42" if dark else "#f7f8f9"), QColor(colours.window))
    for roles, colour in [
        ((Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText), colours.text),
        ((Role.Base, Role.ToolTipBase), colours.paper),
        ((Role.AlternateBase,), colours.window),
        ((Role.PlaceholderText,), colours.faint),
        ((Role.Highlight, Role.Accent), _ACCENT),
        ((Role.HighlightedText,), "#ffffff"),
        ((Role.Link,), colours.unit),
    ]:
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, role, QColor("#6f7780" if dark else "#a3aab2")
        )
    QApplication.setPalette(palette)
    if dark:  # Fusion outlines a check box in a shade of the window, which hides it here
        palette.setColor(Role.Base, QColor("#4a505a"))
    QApplication.setPalette(palette, "QCheckBox")


def chosen_palette() -> QPalette:
    """Makes a pressed button plain to see, in either theme."""
    palette = QPalette()
    palette.setColor(Role.Button, QColor(_ACCENT))
    palette.setColor(Role.ButtonText, QColor("white"))
    return palette


class _PlotStyle(QObject):
    def __init__(self, plot: pg.PlotWidget) -> None:
        super().__init__(plot)
        plot.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.PaletteChange:
            _paint_plot(watched)
        return False


def _paint_plot(plot: pg.PlotWidget) -> None:
    colours = ink()
    plot.setBackground(colours.paper)
    if plot.plotItem is None:  # closed
        return
    for side in ("left", "bottom", "right", "top"):
        axis = plot.getAxis(side)
        axis.setPen(pg.mkPen(colours.faint, cosmetic=False))  # it scales in an export
        axis.setTextPen(getattr(axis, "shade", "") or colours.text)
    if plot.plotItem.legend:
        plot.plotItem.legend.setLabelTextColor(colours.text)


def style_plot(plot: pg.PlotWidget) -> None:
    """Give a plot the theme's colours, now and whenever the theme changes."""
    plot.setMenuEnabled(False)
    plot.plotItem.layout.setContentsMargins(6, 6, 8, 4)  # axis labels reach outside their cells
    for side in ("left", "bottom", "right"):
        plot.getAxis(side).enableAutoSIPrefix(False)
        # An axis that may shrink again changes the range, and so its ticks, for ever.
        plot.getAxis(side).setStyle(autoReduceTextSpace=False, maxTickLevel=1)
        plot.getAxis(side).setTickDensity(0.7)
    _paint_plot(plot)
    _PlotStyle(plot)
