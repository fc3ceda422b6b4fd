"""Painting many things at once, from arrays of pixel coordinates."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PyQt6 import sip
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QImage, QPainter, QPen

from gridlab.ui.theme import ink
from gridlab.workbench.display.colouring import Colouring

# Antialiased pens wider than a pixel are twenty times slower, so only so many lines get them.
FINE_UP_TO = 700
_FAR_PIXELS = 1e6  # Qt's rasteriser is only sure within 32-bit fixed point


def pen(colour: str | QColor, width: float, alpha: float = 1.0, dashed: bool = False) -> QPen:
    shade = QColor(colour)
    shade.setAlphaF(alpha)
    style = Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine
    return QPen(shade, width, style, Qt.PenCapStyle.RoundCap)


def unclip(painter: QPainter) -> None:
    """Qt's SVG writer keeps a clip after it has been lifted, but takes a wider one."""
    painter.setClipRect(QRectF(-1e4, -1e4, 2e4, 2e4))


def _array(kind: type, numbers: np.ndarray) -> sip.array:
    array = sip.array(kind, len(numbers))  # type: ignore[call-arg, var-annotated]
    np.frombuffer(array, np.float64)[:] = numbers.ravel()  # type: ignore[call-overload]
    return array


def to_pixels(box: pg.ViewBox, points: np.ndarray) -> np.ndarray:
    """From a plot's coordinates to its widget's."""
    area, ((left, right), (bottom, top)) = box.mapRectToScene(box.rect()), box.viewRange()
    if box.yInverted():
        bottom, top = top, bottom
    pixels = np.empty(points.shape)  # a column at a time: numpy is slow along a short last axis
    pixels[..., 0] = (points[..., 0] - left) * (area.width() / (right - left)) + area.left()
    pixels[..., 1] = (points[..., 1] - top) * (area.height() / (bottom - top)) + area.top()
    return np.clip(pixels, -_FAR_PIXELS, _FAR_PIXELS, out=pixels)


def curve(painter: QPainter, points: np.ndarray, stroke: QPen) -> None:
    """A line through the points, broken where one is NaN."""
    segments = np.stack([points[:-1], points[1:]], axis=1)
    lines(painter, segments[np.isfinite(segments).all(axis=(1, 2))], stroke)


def haloed(stroke: QPen) -> tuple[QPen, QPen]:
    """Pens to draw a mark with in turn, so that it stands out on any colour."""
    return pen(ink().paper, stroke.widthF() + 2.2, 0.9), stroke


def lines(painter: QPainter, segments: np.ndarray, stroke: QPen, fine: bool = False) -> None:
    """Segments × 2 ends × (x, y). A crowd of them gets a hairline, unless it must be `fine`."""
    if not len(segments):
        return
    if len(segments) > FINE_UP_TO and not fine:
        stroke = QPen(stroke.color(), 0)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, fine or len(segments) <= 5 * FINE_UP_TO)
    painter.setPen(stroke)
    painter.drawLines(_array(QLineF, segments))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def dots(painter: QPainter, points: np.ndarray, stroke: QPen, fine: bool = False) -> None:
    if not len(points):
        return
    if len(points) > FINE_UP_TO and not fine:
        stroke = QPen(stroke.color(), round(stroke.widthF()), cap=Qt.PenCapStyle.SquareCap)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(stroke)
    painter.drawPoints(_array(QPointF, points))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def rings(painter: QPainter, points: np.ndarray, radius: float, stroke: QPen) -> None:
    if len(points) > FINE_UP_TO // 2:
        dots(painter, points, pen(stroke.color(), min(radius, 4)))
        return
    painter.setPen(stroke)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y in points.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def boxes(painter: QPainter, rectangles: np.ndarray, colour: QColor) -> None:
    """Fill rectangles × (left, top, width, height)."""
    if not len(rectangles):
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # or seams would show
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRects(_array(QRectF, rectangles))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def between(ends: np.ndarray, half: float) -> np.ndarray:
    """The line that parts the two `ends` of each pair, `half` their distance to either side."""
    along = (ends[:, 1] - ends[:, 0])[:, None, ::-1] * [(1, -1), (-1, 1)]
    return ends.mean(axis=1, keepdims=True) + half * along


def squares(points: np.ndarray, side: float) -> np.ndarray:
    return np.column_stack([points - side / 2, np.full((len(points), 2), side)])


def scaled_font(font: QFont, factor: float) -> QFont:
    font = QFont(font)
    font.setPointSizeF(factor * font.pointSizeF())
    return font


def write_at(
    painter: QPainter,
    point: np.ndarray,
    text: str,
    colour: str,
    backing: str | int | None = None,
    room: float = 1e4,
) -> None:
    """Text around `point`. What `room` pixels cannot hold gives way to an ellipsis."""
    metrics = painter.fontMetrics()
    if len(text) > 2 and metrics.horizontalAdvance(text) > room:
        short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room))
        text = short if len(short) > 1 else f"{text[0]}…"
    patch = QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.ascent())
    patch.moveCenter(QPointF(*point))
    if backing is not None:
        painter.fillRect(patch, QColor(backing))
    painter.setPen(QColor(colour))
    painter.drawText(patch, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def contrasting(colour: int) -> str:
    """The colour to write in on `colour`."""
    shade = QColor(int(colour))
    light = 0.3 * shade.redF() + 0.59 * shade.greenF() + 0.11 * shade.blueF() > 0.5
    return "black" if light else "white"


def image_of(pixels: np.ndarray) -> QImage:
    """An image of its own from height × width colours, each 0xAARRGGBB."""
    height, width = pixels.shape
    flat = np.ascontiguousarray(pixels, np.uint32)
    image = QImage(flat.data, width, height, 4 * width, QImage.Format.Format_ARGB32)  # type: ignore[call-overload]
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def cloud(
    points: np.ndarray, colours: np.ndarray, area: QRectF, ratio: float, alpha: float
) -> QImage:
    """Points as an image of `area` at `ratio` pixels a unit. Overlapping points add up."""
    width, height = max(int(area.width() * ratio), 1), max(int(area.height() * ratio), 1)
    size = max(round(ratio * (3 if len(points) < 3000 else 2 if len(points) < 40_000 else 1)), 1)
    x, y = (
        (points[:, 0] - area.left()) * ratio - size / 2,
        (points[:, 1] - area.top()) * ratio - size / 2,
    )
    inside = (x >= 0) & (x < width - size) & (y >= 0) & (y < height - size)
    cells = y[inside].astype(np.intp) * width + x[inside].astype(np.intp)
    layers = (255 * (1 - (1 - alpha) ** np.arange(16))).astype(np.uint32) << 24
    shades = colours if colours.ndim == 0 else colours[inside]
    shades = shades & 0xFFFFFF | layers[np.minimum(np.bincount(cells)[cells], 15)]
    pixels = np.zeros(height * width, np.uint32)
    for offset in (np.arange(size)[:, None] * width + np.arange(size)).flat:
        pixels[cells + offset] = shades
    image = image_of(pixels.reshape(height, width))
    image.setDevicePixelRatio(ratio)
    return image


def packed(colours: np.ndarray) -> np.ndarray:
    """Opaque 0xAARRGGBB from … × 3 bytes."""
    red, green, blue = np.moveaxis(colours.astype(np.uint32), -1, 0)
    return 0xFF000000 | red << 16 | green << 8 | blue


def code(colour: str) -> np.ndarray:
    return np.array(QColor(colour).rgb(), np.uint32)


def blended(colours: np.ndarray, toward: str, share: float) -> np.ndarray:
    """Packed colours, each a `share` of the way to another."""
    channels = colours[..., None] >> np.array([16, 8, 0]) & 0xFF
    return packed(channels + share * (np.array(QColor(toward).getRgb()[:3]) - channels))


@cache
def viridis() -> np.ndarray:
    return packed(pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False))


def unit_colours(colouring: Colouring) -> np.ndarray:
    """A colour a unit. One with no value is nearly the colour of the background."""
    values = colouring.values
    if colouring.limits:
        low, high = colouring.limits
        table, places = viridis(), np.clip((values - low) / (high - low or 1), 0, 1) * 255
    else:
        table, places = (
            packed(np.zeros((0, 3)) if colouring.palette is None else colouring.palette),
            values,
        )
    return np.append(table, code(ink().blank))[np.nan_to_num(places, nan=-1).astype(int)]


def turned(points: np.ndarray, turn: tuple[float, float]) -> np.ndarray:
    """3-D points seen from a direction, with the third axis upright."""
    azimuth, elevation = turn
    right = (np.cos(azimuth), -np.sin(azimuth), 0)
    up = (
        np.sin(azimuth) * np.sin(elevation),
        np.cos(azimuth) * np.sin(elevation),
        np.cos(elevation),
    )
    return np.einsum("pa,sa->ps", points, np.array([right, up]))


def cell_image(table: np.ndarray, fine: bool) -> QImage:
    """A pixel a cell, to be stretched; more if `fine`, since SVG viewers blur."""
    image = image_of(table)
    return image.scaled(image.size() * (600 // max(table.shape) + 1)) if fine else image
