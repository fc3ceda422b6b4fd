"""Paints on each unit what it stands for."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, QSizeF
from PyQt6.QtGui import QColor, QPainter

from gridlab.ui.theme import ink
from gridlab.ui.views.painting import blended, boxes, code, image_of, lines, packed, pen
from gridlab.workbench.display.colouring import Colouring
from gridlab.workbench.display.glyphs import SECTORS, Glyphs

SMALLEST_CELL = 6  # pixels
_FILL = 0.88  # of a unit's side


def ground(glyphs: Glyphs, colours: np.ndarray) -> np.ndarray:
    """The units' colours, pale enough for the glyphs to be read on them."""
    if glyphs.kind == "pies":
        return np.full_like(colours, code(ink().blank))
    photographs = glyphs.kind == "pictures" and not glyphs.strokes
    return blended(colours, "white" if photographs else ink().paper, 0.56)


def paint(
    painter: QPainter,
    glyphs: Glyphs,
    colouring: Colouring,
    units: np.ndarray,
    side: float,
    area: QRectF,
    fine: float,
) -> None:
    """Each glyph in a square of `side` pixels around its unit."""
    left, top, right, bottom = area.adjusted(-side, -side, side, side).getCoords()
    shown = ((units > (left, top)) & (units < (right, bottom))).all(axis=1)
    if not shown.any():
        return
    units, values = units[shown], glyphs.values[shown]
    across = max(round(side * (fine or painter.device().devicePixelRatioF())), 4)  # type: ignore[union-attr]
    if glyphs.kind == "pictures":
        pixels = _pictures(values, glyphs.strokes, across)
        # A whole number of pixels from unit to unit keeps every picture in the middle of its own.
        _paint_tiles(painter, pixels, units, side / round(max(pixels.shape[1:]) / _FILL), fine)
    elif glyphs.kind == "pies":
        assert colouring.palette is not None
        pixels = _pies(values, packed(colouring.palette), min(across, 200))
        _paint_tiles(painter, pixels, units, side / (pixels.shape[1] + 1), 0)
    elif glyphs.kind == "lines":
        _paint_lines(painter, values, units, _FILL * side, across, bool(fine))
    else:
        _paint_bars(painter, values, units, _FILL * side)


def _pictures(values: np.ndarray, strokes: bool, across: int) -> np.ndarray:
    stride = max(max(values.shape[1:]) // across, 1)  # finer than the screen is wasted
    values = values[:, ::stride, ::stride]
    opacity = values if strokes else 1 - values
    return (255 * opacity).astype(np.uint32) << 24 | code(
        ink().text if strokes else "black"
    ) & 0xFFFFFF


def _pies(categories: np.ndarray, palette: np.ndarray, across: int) -> np.ndarray:
    y, x = np.indices((across, across)) - (across - 1) / 2
    sector = (np.arctan2(x, -y) / (2 * np.pi) * SECTORS // 1 % SECTORS).astype(int)
    disc = (255 * np.clip(across / 2 - np.hypot(x, y), 0, 1)).astype(np.uint32) << 24 | 0xFFFFFF
    return np.append(palette, np.uint32(0))[categories][:, sector] & disc


def _paint_tiles(
    painter: QPainter, pixels: np.ndarray, units: np.ndarray, size: float, fine: float
) -> None:
    """Units × height × width pixels of `size` each, as one image: a thousand would be slow."""
    _, height, width = pixels.shape
    origin = units.min(axis=0)
    x, y = np.round((units - origin) / size).astype(int).T
    canvas = np.zeros((y.max() + height, x.max() + width), np.uint32)
    within = np.arange(height)[:, None] * canvas.shape[1] + np.arange(width)
    canvas.ravel()[(y * canvas.shape[1] + x)[:, None, None] + within] = pixels
    image = image_of(canvas)
    corner = origin - np.array([width, height]) * size / 2
    target = QRectF(QPointF(*corner), QSizeF(image.size()) * size)
    if fine:  # crisp pixels, which viewers of PDF and SVG would otherwise blur
        image = image.scaled(image.size() * math.ceil(size * fine))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(target, image)
    painter.restore()


def _paint_lines(
    painter: QPainter, values: np.ndarray, units: np.ndarray, side: float, across: int, fine: bool
) -> None:
    values = values[:, :: math.ceil(values.shape[1] / across)]
    x = units[:, :1] + side * np.linspace(-0.5, 0.5, values.shape[1])
    points = np.stack([x, units[:, 1:] + side * (0.5 - values)], axis=2)
    segments = np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 2)
    lines(painter, segments, pen(ink().text, min(side / 18, 1.6)), fine)


def _paint_bars(painter: QPainter, values: np.ndarray, units: np.ndarray, side: float) -> None:
    pitch = side / values.shape[1]
    heights = side * (0.04 + 0.96 * values)
    x = units[:, :1] - side / 2 + pitch * np.arange(values.shape[1])
    widths = np.full_like(x, 0.75 * pitch if pitch > 3 else pitch)
    bars = np.stack([x, units[:, 1:] + side / 2 - heights, widths, heights], axis=2)
    boxes(painter, bars.reshape(-1, 4), QColor(blended(code(ink().text), ink().paper, 0.2).item()))
