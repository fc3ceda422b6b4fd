"""A view as a figure for print: PDF, SVG or PNG, at a chosen size and font, on white."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from PyQt6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRectF, QSizeF
from PyQt6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QRegion,
)
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QApplication, QGraphicsView, QWidget

from gridlab.errors import GridlabError
from gridlab.ui.theme import ink, on_white

SUFFIXES = (".pdf", ".svg", ".png")
_MM_AN_INCH = 25.4
_VECTOR_RATIO = 4  # pixels a unit of the images within a PDF or an SVG
_TRIAL_HEIGHT = 2000  # pixels, with room for any legend, while the content is being measured
_MOST_PIXELS = 60_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # which Qt writes as they are


class Style(NamedTuple):
    width: float = 170  # mm
    height: float = 0  # mm; 0 for as much as the content takes
    font: str = ""  # "" for the window's
    points: float = 9
    dpi: int = 400  # of a PNG
    marks: bool = True  # whether the latest step's marks and evidence are drawn


def _shown(widget: QWidget) -> Iterator[QWidget]:
    """The widget and those in it, but for the parts of a plot."""
    yield widget
    if not isinstance(widget, QGraphicsView):
        for child in widget.children():
            if isinstance(child, QWidget) and not child.isHidden():
                yield from _shown(child)


def paint(widget: QWidget, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(widget.rect().adjusted(-1, -1, 1, 1), QColor(ink().paper))
        for part in _shown(widget):
            corner = part.mapTo(widget, QPoint())
            if isinstance(part, QGraphicsView):
                part.render(painter, QRectF(part.rect().translated(corner)), part.rect())
            else:
                part.render(painter, corner, QRegion(), QWidget.RenderFlag(0))


def image_of(widget: QWidget, ratio: float) -> QImage:
    image = QImage(widget.size() * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    paint(widget, image)
    return image


def _rearrange(widget: QWidget) -> None:
    """Have every part take up its present size, font and colours now, not at the next paint."""
    for part in _shown(widget):
        QApplication.sendEvent(part, QEvent(QEvent.Type.PaletteChange))
        if layout := part.layout():
            layout.activate()
        if hasattr(part, "rearrange"):
            part.rearrange()


@contextmanager
def _dressed(widget: QWidget, style: Style, ratio: float) -> Iterator[None]:
    """The view itself takes on the style, and is itself again before the screen is next painted."""
    font = QFont(style.font or widget.fontInfo().family())  # no alias, which an SVG could not name
    font.setPointSizeF(style.points)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # its widths must scale
    pixels_a_mm = widget.logicalDpiX() / _MM_AN_INCH
    width = round(style.width * pixels_a_mm)
    with ExitStack() as undo:
        undo.callback(_rearrange, widget)
        undo.callback(widget.setGeometry, widget.geometry())
        undo.callback(widget.setMinimumSize, widget.minimumSize())
        undo.callback(widget.setMaximumSize, widget.maximumSize())
        undo.callback(widget.setFont, QFont())
        undo.enter_context(on_white())
        parts: list[Any] = list(_shown(widget))
        for part in parts:
            if part is not widget:
                undo.callback(part.setMinimumSize, part.minimumSize())
                part.setMinimumSize(1, 1)
            if hasattr(part, "fine"):
                undo.callback(setattr, part, "fine", part.fine)
                part.fine = ratio
            if not style.marks and getattr(part, "frame", None):
                undo.callback(setattr, part, "frame", part.frame)
                part.frame = part.frame.unmarked()
        widget.setFont(font)
        height = style.height * pixels_a_mm
        widget.setFixedSize(width, round(height) or _TRIAL_HEIGHT)
        _rearrange(widget)
        image_of(widget, 0.1)  # an axis learns the width of its numbers by painting them
        _rearrange(widget)
        if not height:
            widget.setFixedSize(width, round(parts[0].height_for(width)))
            _rearrange(widget)
        yield


def preview(widget: QWidget, style: Style, width: float) -> tuple[QImage, float]:
    """The figure at most so many pixels wide and high, and its height in mm."""
    with _dressed(widget, style, 2):
        ratio = width / max(widget.width(), widget.height())
        return image_of(widget, ratio), style.width * widget.height() / widget.width()


def figure(widget: QWidget, path: Path, style: Style) -> QImage | bytes:
    """What `pictures.write_picture` needs to write the view to `path`."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise GridlabError(f"Cannot write {path}: the name must end in .pdf, .svg or .png.")
    ratio = style.dpi / widget.logicalDpiX() if suffix == ".png" else _VECTOR_RATIO
    with _dressed(widget, style, ratio):
        if suffix == ".pdf":
            return _pdf(widget, path.stem, style)
        if suffix == ".svg":
            return _svg(widget, path.stem)
        if widget.width() * widget.height() * ratio**2 > _MOST_PIXELS:
            raise GridlabError(
                f"This PNG would have over {_MOST_PIXELS:,} pixels. Choose a smaller size or "
                "resolution, or PDF."
            )
        image = image_of(widget, ratio)
    image.setDotsPerMeterX(round(1000 * image.width() / style.width))
    return image


def _pdf(widget: QWidget, title: str, style: Style) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    size = QSizeF(widget.size()) * (style.width / widget.width())
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("gridlab")
    writer.setResolution(widget.logicalDpiX())
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    paint(widget, writer)
    return buffer.data().data()


def _svg(widget: QWidget, title: str) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 can clip
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setTitle(title)
    generator.setDescription("")
    paint(widget, generator)
    return _NOT_XML.sub("\ufffd", buffer.data().data().decode()).encode()
