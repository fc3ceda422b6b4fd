"""What is marked on a map in any view: links, defects, growth, and the selection."""

import html

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from gridlab.measures.verdict import count
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.painting import haloed, lines, pen, rings
from gridlab.workbench.display.frame import Frame

Note = tuple[str, str]  # a few words, in the colour of what they explain
_HALOED_UP_TO = 60


def paint(
    painter: QPainter,
    frame: Frame,
    state: ViewState,
    area: QRectF,
    units: np.ndarray,
    radius: float,
    fine: bool,
) -> list[Note]:
    colours, choices, notes = ink(), state.choices, []
    if frame.measured and choices.links:
        _paint_links(painter, frame, units, fine)
        notes.append(("Hebbian links", colours.link))
    if frame.measured and (k := choices.defect) is not None:
        measured = frame.measured.measurement.topography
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
    notes += _paint_events(painter, frame, area, units, radius)
    if choices.border and max(choices.border) < len(units):
        _marked_lines(painter, units[None, list(choices.border)], pen(colours.text, 4))
    if marked := state.marked(len(units)):
        _marked_rings(painter, units[list(marked)], radius + 2, pen(colours.text, 2.5))
    return notes


def _marked_lines(
    painter: QPainter, segments: np.ndarray, stroke: QPen, fine: bool = False
) -> None:
    for each in haloed(stroke) if len(segments) <= _HALOED_UP_TO else [stroke]:
        lines(painter, segments, each, fine)


def _marked_rings(painter: QPainter, points: np.ndarray, radius: float, stroke: QPen) -> None:
    for each in haloed(stroke) if len(points) <= _HALOED_UP_TO else [stroke]:
        rings(painter, points, radius, each)


def _paint_links(painter: QPainter, frame: Frame, units: np.ndarray, fine: bool) -> None:
    assert frame.measured
    measured = frame.measured.measurement.topography
    links, strengths = measured.links, measured.strengths
    grades = np.ceil(4 * np.sqrt(strengths / strengths.max(initial=1)))
    crowded = len(links) > 1500 and not fine
    for grade in range(1, 5):
        stroke = pen(ink().link, 0 if crowded else 0.9 * grade, 0.2 + 0.18 * grade)
        lines(painter, units[links[grades == grade]], stroke, fine)


def _paint_events(
    painter: QPainter, frame: Frame, area: QRectF, units: np.ndarray, radius: float
) -> list[Note]:
    events, colours, notes = frame.events, ink(), []
    if events.error_unit is not None:
        _marked_rings(painter, units[[events.error_unit]], radius + 3, pen(colours.fold, 2.5))
        notes.append((f"most error: unit {events.error_unit}", colours.fold))
    if events.grown:
        # Eq. 3 can put a new unit outside the view. Its ring then stays at the edge.
        new = np.clip(units[list(events.grown)], *np.reshape(area.getCoords(), (2, 2)))
        _marked_rings(painter, new, radius + 3, pen(colours.good, 2.5))
        notes.append((count(len(events.grown), "new unit"), colours.good))
    if events.joined:
        _marked_lines(painter, units[np.array(events.joined)], pen(colours.unit, 4))
        notes.append((f"{len(events.joined):,} joined", colours.unit))
    if events.cut:
        cut = np.array(events.cut)  # a unit that has moved is no longer where it was cut
        _marked_lines(
            painter,
            units[cut[~np.isin(cut, events.moved).any(axis=1)]],
            pen(colours.tear, 3, dashed=True),
        )
        notes.append((f"{len(events.cut):,} cut", colours.tear))
    if events.moved:
        _marked_rings(painter, units[list(events.moved)], radius + 2, pen(colours.faint, 1.2))
        notes.append((f"{len(events.moved):,} moved on the grid", colours.faint))
    if frame.sample:
        _marked_rings(painter, units[[frame.sample.winner]], radius + 3, pen(colours.unit, 2.5))
        notes.append((f"winner: unit {frame.sample.winner}", colours.unit))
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
    position = ", ".join(f"{value:.4g}" for value in frame.map.positions[unit])
    facts = [f"Unit {unit} at ({position})", frame.colouring.describe(unit)]
    if frame.measured and frame.measured.settled and frame.colouring.key != "hits":
        hits = frame.measured.hits
        facts.append(f"Rows won: {hits[unit]:,}" if unit < len(hits) else "")
    return "\n".join(filter(None, facts))


def markup(text: str, longest: int) -> str:
    """`text` for pyqtgraph, which reads labels as HTML."""
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…")
