"""The panes that judge the map: Φ with its verdict, and the history."""

import html
import math
from collections.abc import Callable, Sequence

from PyQt6.QtWidgets import QHBoxLayout, QTextBrowser, QVBoxLayout, QWidget

from gridlab.lab.measurement import history_measures
from gridlab.measures.catalogue import MEASURES
from gridlab.measures.verdict import Outcome
from gridlab.training.methods import METHODS
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.history_view import HistoryView
from gridlab.ui.views.phi_view import PhiView
from gridlab.workbench.display.frame import Display
from gridlab.workbench.display.measured import Measured


def verdict_markup(measured: Measured | None, name: str = "") -> str:
    """The verdict and the figures behind it."""
    prefix = f"<b>{html.escape(name)}.</b> " if name else ""
    if measured is None:
        return f"<p>{prefix}Measuring…</p>"
    topography, figures = measured.measurement.topography, measured.measurement.figures
    colours = ink()
    shade = {Outcome.PRESERVED: colours.good, Outcome.DEFECTIVE: colours.fold}.get(
        topography.outcome, colours.text
    )
    headline, _, findings = html.escape(topography.verdict).partition(": ")
    if math.isnan(figures.get("topographic_product", 0)):
        findings += " P is undefined, because two units have the same weight."
    if (drawn := topography.evidence.rows - len(measured.data.values)) > 0:
        findings += f" To settle this, {drawn:,} more rows were drawn from the distribution."
    texts = {
        key: each.text(figures[key]) if key in figures else "…"
        for key, each in MEASURES.items()
        if each.headline
    }
    if topography.k_minus == 1 - topography.phi.units:
        texts["k_minus"] += " (no path)"
    line = " &nbsp; ".join(
        f"<span style='color:{colours.faint}'>{MEASURES[key].symbol}</span>&nbsp;{text}"
        for key, text in texts.items()
    )
    return (
        f"<p style='margin:0'>{prefix}{line}</p>"
        f"<p style='margin:4px 0 8px 0'><b style='color:{shade}'>{headline}:</b> {findings}</p>"
    )


class PhiReport(QWidget):
    """The bars of Φ beside the verdict, for one map or two."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.plot, self.text = PhiView(state), QTextBrowser()
        self.text.setFrameShape(self.text.Shape.NoFrame)
        self.text.setPlaceholderText("The verdict appears here.")
        helps = (f"{each.symbol}: {each.help}" for each in MEASURES.values() if each.headline)
        self.text.setToolTip(tooltip("\n".join(helps)))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.text, 1)
        self._markup = ""

    def show_measures(self, measures: Sequence[Measured | None]) -> None:
        self.plot.show_phi(*(each.measurement.topography if each else None for each in measures))
        markup = "".join(map(verdict_markup, measures, "AB" if len(measures) > 1 else [""]))
        if markup != self._markup and (bar := self.text.verticalScrollBar()):
            self._markup, position = markup, bar.value()
            self.text.setHtml(markup)
            bar.setValue(position)


class PhiPane(Pane):
    def __init__(self, state: ViewState, explain: Callable[[], None]) -> None:
        super().__init__("Topographic function Φ")
        self.report = PhiReport(state)
        self.picture = self.report.plot
        self.setWidget(self.report)
        self.note = plain_label()
        self.note.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self.add_controls(
            [
                self.note,
                Button("Help", "How to read Φ.", lambda _: explain(), "help"),
            ]
        )

    def refresh(self, display: Display) -> None:
        measured = display.frame.measured
        measures = [measured, *([display.rival.measured] if display.rival else [])]
        if self.changed(measures, ink()):
            self.report.show_measures(measures)
        current = (
            measured and measured.settled and measured.measurement.state is display.frame.state
        )
        self.note.setText(
            "" if current else "live, on a sample" if display.playing else "measuring…"
        )


class HistoryPane(Pane):
    def __init__(self, state: ViewState, seek: Callable[[float], None]) -> None:
        super().__init__("History")
        self._state = state
        self._titles = {key: each.title for key, each in history_measures().items()}
        self.picture = self.view = HistoryView()
        self.view.sought.connect(seek)
        self.reason = plain_label(wrap=True)
        self.reason.setContentsMargins(6, 1, 6, 1)
        self.reason.hide()
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.reason)
        self.setWidget(page)
        self.left, self.right = (
            Choice(f"The measure on the {side} axis.", 14) for side in ("left", "right")
        )
        self.left.picked.connect(lambda name: state.choose(history=(name, self._names()[1])))
        self.right.picked.connect(lambda name: state.choose(history=(self._names()[0], name)))
        self.add_controls([self.left, self.right])

    def _names(self) -> list[str]:
        return [name if name in self._titles else "phi0" for name in self._state.choices.history]

    def refresh(self, display: Display) -> None:
        names, progress, state = self._names(), display.progress, display.frame.state
        self.view.show_history(progress.records, display.rival_records, names, progress.epochs)
        self.view.show_epoch(state.progress)
        if self.changed(names, reason := METHODS[state.settings.kind].remark(state)):
            self.left.offer(self._titles, names[0])
            self.right.offer(self._titles, names[1])
            self.reason.setText(reason or "")
            self.reason.setVisible(bool(reason))
