"""The panes that judge the map: Φ with its verdict, and the history."""

import html
import math
from collections.abc import Callable, Sequence

from PyQt6.QtWidgets import QHBoxLayout, QTextBrowser, QVBoxLayout, QWidget

from gridlab.lab.display.frame import Display
from gridlab.lab.display.measured import Measured
from gridlab.measures.verdict import Outcome
from gridlab.training.igg import stop_reason
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.history_view import MEASURES, HistoryView
from gridlab.ui.views.phi_view import PhiView


def _signed(value: float, form: str = "") -> str:
    return "undefined" if math.isnan(value) else format(value, form).replace("-", "−")


def verdict_markup(measured: Measured | None, name: str = "") -> str:
    """The verdict and the figures behind it."""
    prefix = f"<b>{html.escape(name)}.</b> " if name else ""
    if measured is None:
        return f"<p>{prefix}Measuring…</p>"
    topography, product, colours = measured.reading.topography, measured.reading.product, ink()
    shade = {Outcome.PRESERVED: colours.good, Outcome.DEFECTIVE: colours.fold}.get(
        topography.outcome, colours.text
    )
    headline, _, findings = html.escape(topography.verdict).partition(": ")
    if product is not None and math.isnan(product):
        findings += " P is undefined, because two units have the same weight."
    pathless = topography.k_minus == 1 - topography.phi.units
    if (drawn := topography.evidence.rows - len(measured.data.values)) > 0:
        findings += f" To settle this, {drawn:,} more rows were drawn from the distribution."
    figures = {
        "Φ(0)": f"{topography.phi(0):.3g}",
        "k⁺": str(topography.k_plus),
        "k⁻": _signed(topography.k_minus) + " (no path)" * pathless,
        "P": "…" if product is None else _signed(product, ".4f"),
        "QE": f"{topography.quantization_error:.3g}",
        "TE": _signed(topography.topographic_error, ".1%"),
        "ρ": f"{topography.description_error:.3g}",
    }
    line = " &nbsp; ".join(
        f"<span style='color:{colours.faint}'>{key}</span>&nbsp;{value}"
        for key, value in figures.items()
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
        self.text.setToolTip(
            tooltip(
                "Φ(0) is 0 if and only if the topology is preserved. k⁺ and k⁻ are the ranges of "
                "the "
                "largest fold and tear. P is the topographic product, QE the quantization error, "
                "TE the "
                "topographic error, and ρ the description error."
            )
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.text, 1)
        self._markup = ""

    def show_measures(self, measures: Sequence[Measured | None]) -> None:
        self.plot.show_phi(*(each.reading.topography if each else None for each in measures))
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
        current = measured and measured.settled and measured.reading.state is display.frame.state
        self.note.setText(
            "" if current else "live, on a sample" if display.playing else "measuring…"
        )


class HistoryPane(Pane):
    def __init__(self, state: ViewState, seek: Callable[[float], None]) -> None:
        super().__init__("History")
        self._state = state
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
        return [name if name in MEASURES else "phi0" for name in self._state.choices.history]

    def refresh(self, display: Display) -> None:
        names, progress, state = self._names(), display.progress, display.frame.state
        self.view.show_history(progress.records, display.rival_records, names, progress.epochs)
        self.view.show_epoch(state.progress)
        if self.changed(names, reason := stop_reason(state)):
            self.left.offer(MEASURES, names[0])
            self.right.offer(MEASURES, names[1])
            self.reason.setText(reason or "")
            self.reason.setVisible(bool(reason))
