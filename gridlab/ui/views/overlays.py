"""What is marked on a map in any view: links, defects, growth, and the selection."""

import html
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from gridlab.data.readable import count
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.legend import number
from gridlab.ui.views.painting import haloed, lines, pen, rings
from gridlab.workbench.display.frame import Frame

Note = tuple[str, str]  # a few words, in the colour of what they explain
_HALOED_UP_TO = 60


def paint(
    painter: QPainter,
    frame: Frame,
    state: ViewState,
    units: np.ndarray,
    radius: float,
    fine: bool,
) -> list[Note]:
    colours, choices, notes = ink(), state.choices, []
    if frame.measured and choices.links:
        notes.append(("Hebbian links, by strength", colours.link))
    if len(frame.seam):
        notes.append(("seam", colours.tear))
    k = choices.defect
    if k is None and frame.step.folds and frame.measured:
        k = 1 if frame.measured.measurement.state is frame.state else None
    if frame.measured and k is not None:
        measured = frame.measured.topography
        if k >= 0:
            folds = measured.links[measured.phi.behind(max(k, 1))]
            _marked_lines(painter, units[folds], pen(colours.fold, 2.2), fine)
            notes.append((f"Φ({max(k, 1)}): {count(len(folds), 'fold')}", colours.fold))
        if k <= 0:
            tears = measured.map.connections[measured.phi.behind(min(k, -1))]
            _marked_lines(painter, units[tears], pen(colours.tear, 3.5), fine)
            notes.append(
                (f"Φ(−{max(-k, 1)}): {count(len(tears), 'torn connection')}", colours.tear)
            )
    notes += _paint_events(painter, frame, units, radius)
    if choices.border and max(choices.border) < len(units):
        _marked_lines(painter, units[None, list(choices.border)], pen(colours.text, 4))
    return notes


def _marked_lines(
    painter: QPainter, segments: np.ndarray, stroke: QPen, fine: bool = False
) -> None:
    for each in haloed(stroke) if len(segments) <= _HALOED_UP_TO else [stroke]:
        lines(painter, segments, each, fine)


def _marked_rings(painter: QPainter, points: np.ndarray, radius: float, stroke: QPen) -> None:
    for each in haloed(stroke) if len(points) <= _HALOED_UP_TO else [stroke]:
        rings(painter, points, radius, each)


def paint_links(
    painter: QPainter, frame: Frame, units: np.ndarray, widest: float, fine: bool
) -> None:
    """Pale bands as wide as their links are strong, for the lattice to be drawn over."""
    if not frame.measured:
        return
    measured = frame.measured.topography
    links, strengths = measured.links, measured.strengths
    grades = np.ceil(4 * np.sqrt(strengths / strengths.max(initial=1)))
    crowded = len(links) > 1500 and not fine
    for grade in range(1, 5):
        stroke = pen(ink().link, 0 if crowded else widest * grade / 4, 0.3 + 0.08 * grade)
        lines(painter, units[links[grades == grade]], stroke, fine)


def _paint_events(painter: QPainter, frame: Frame, units: np.ndarray, radius: float) -> list[Note]:
    events, colours, notes = frame.events, ink(), []
    thick = float(np.clip(0.6 * radius, 1.8, 4))
    if events.laid_out or not (frame.step.passing or frame.state.moment.step):
        events = replace(events, error_unit=None, grown=())  # the growth has had its turn
    if events.error_unit is not None:
        _marked_rings(painter, units[[events.error_unit]], radius + 2, pen(colours.fold, 2.2))
        notes.append((f"most error: unit {events.error_unit}", colours.fold))
    if events.grown:
        _marked_rings(
            painter, units[list(events.grown)], radius + 2, pen(colours.good, min(thick, 2.2))
        )
        notes.append((count(len(events.grown), "new unit"), colours.good))
    if events.joined:
        _marked_lines(painter, units[np.array(events.joined)], pen(colours.unit, thick))
        notes.append((f"{len(events.joined):,} joined", colours.unit))
    if events.cut:
        _marked_lines(painter, units[np.array(events.cut)], pen(colours.tear, thick, dashed=True))
        notes.append((f"{len(events.cut):,} cut", colours.tear))
    if events.moved:
        notes.append((f"{len(events.moved):,} moved to other cells", colours.faint))
    if frame.sample and (second := frame.step.second) is not None:
        winner = frame.sample.winner
        _marked_lines(painter, units[None, [winner, second]], pen(colours.link, 3.5))
        _marked_rings(painter, units[[winner]], radius + 3, pen(colours.unit, 2.5))
        _marked_rings(painter, units[[second]], radius + 3, pen(colours.link, 2))
        notes.append((f"winner: unit {winner}", colours.unit))
        notes.append((f"second: unit {second}, and their link", colours.link))
    return notes


def paint_notes(painter: QPainter, area: QRectF, notes: list[Note]) -> None:
    """Write the notes along the top of `area`, each on a patch of background."""
    metrics, x, y = painter.fontMetrics(), area.left() + 4, area.top() + 2
    backing = QColor(ink().paper)
    backing.setAlphaF(0.85)
    for text, colour in notes:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) - 16)
        width = metrics.horizontalAdvance(text) + 8
        if x + width > area.right() and x > area.left() + 4:
            x, y = area.left() + 4, y + metrics.height() + 2
        patch = QRectF(x, y, width, metrics.height() + 2)
        painter.fillRect(patch, backing)
        painter.setPen(QColor(colour))
        painter.drawText(patch, Qt.AlignmentFlag.AlignCenter, text)
        x += width + 2


def describe(frame: Frame, unit: int) -> str:
    position = ", ".join(f"{value:.4g}" for value in frame.map.positions[unit].round(2))
    facts = [f"Unit {unit} at ({position})", frame.colouring.describe(unit)]
    if frame.measured and frame.measured.settled and frame.colouring.key != "hits":
        hits = frame.measured.hits
        facts.append(f"Rows won: {hits[unit]:,}" if unit < len(hits) else "")
    facts.append(frame.texts.get(unit, ""))
    if (boundary := frame.step.boundary) is not None:
        facts += [f"Error E: {error:.3g}" for error in boundary.errors[boundary.units == unit]]
    if frame.glyphs and frame.glyphs.kind == "bars":
        spans = frame.form.high - frame.form.low
        weights = zip(frame.data.features, frame.map.weights[unit], spans, strict=True)
        facts += [f"{name}: {number(weight, span)}" for name, weight, span in weights]
    return "\n".join(filter(None, facts))


def markup(text: str, longest: int) -> str:
    """`text` for pyqtgraph, which reads labels as HTML."""
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…")
