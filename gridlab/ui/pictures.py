"""A view as a PNG or SVG file, and a run as a GIF."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QBuffer, QPoint, QRectF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QGraphicsView, QProgressDialog, QWidget

from gridlab.errors import GridlabError
from gridlab.lab.files import replacing
from gridlab.progress import check_interrupted
from gridlab.ui.panels.pane import SideBySide
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame

FILM_FRAMES = 60
_PNG_WIDTH = 2400  # pixels: 300 dpi across a page
_MOST_PIXELS = 60_000_000


@contextmanager
def _fine(widget: QWidget, ratio: float) -> Iterator[None]:
    """Have the views draw for print: at `ratio` pixels a unit, and with no shortcuts."""
    views: list[Any] = [
        each for each in (widget, *widget.findChildren(QWidget)) if hasattr(each, "fine")
    ]
    for view in views:
        view.fine = ratio
    try:
        yield
    finally:
        for view in views:
            view.fine = 0


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    views = [widget] if isinstance(widget, QGraphicsView) else widget.findChildren(QGraphicsView)
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(widget.rect(), QColor(ink().paper))
        for view in views:
            if view is widget or not view.isHidden():
                view.render(
                    painter,
                    QRectF(view.rect().translated(view.mapTo(widget, QPoint()))),
                    view.rect(),
                )
        if not views:
            widget.render(painter)


def as_image(widget: QWidget, ratio: float) -> QImage:
    image = QImage(widget.size() * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    with _fine(widget, ratio):
        _paint(widget, image)
    return image


def capture(widget: QWidget, path: Path) -> QImage | bytes:
    """What `write_picture` needs to write the view to `path`."""
    if path.suffix.lower() == ".png":
        area = widget.width() * widget.height()
        return as_image(
            widget,
            max(
                min(max(round(_PNG_WIDTH / widget.width()), 2), int((_MOST_PIXELS / area) ** 0.5)),
                1,
            ),
        )
    if path.suffix.lower() != ".svg":
        raise GridlabError(f"Cannot write {path}: the name must end in .png or .svg.")

    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 can clip
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setTitle(path.stem)
    generator.setDescription("")
    with _fine(widget, 4):
        _paint(widget, generator)
    return buffer.data().data()


def write_picture(picture: QImage | bytes, path: Path) -> None:
    with replacing(path) as temporary:
        if isinstance(picture, QImage):
            _pillow(picture).save(temporary, "PNG", dpi=(300, 300))
        else:
            temporary.write_bytes(picture)


def _pillow(image: QImage) -> Any:
    from PIL import Image

    bits = image.constBits()
    assert bits
    return Image.frombytes(
        "RGB", (image.width(), image.height()), bits.asstring(image.sizeInBytes()), "raw", "BGRX"
    )


def write_gif(images: Sequence[QImage], path: Path) -> None:
    frames = []
    for image in images:
        check_interrupted()
        frames.append(_pillow(image).quantize())  # by median cut, with no dither
    durations = [130] * (len(frames) - 1) + [2000]
    with replacing(path) as temporary:
        frames[0].save(
            temporary, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


class Filming(QProgressDialog):
    """Draws the frames of a run one at a time, so that the window stays alive."""

    filmed = pyqtSignal(object)

    def __init__(self, parent: QWidget, frames: Sequence[Frame], choices: Choices) -> None:
        super().__init__("Drawing the frames…", "Cancel", 0, len(frames) + 1, parent)
        self._frames = frames
        self._images: list[QImage] = []
        state = ViewState(self, choices.model_copy(update={"selected": (), "border": None}))
        self._views = InputView(state), GridView(state)
        self._stage = SideBySide(*self._views)
        self._stage.setParent(self, Qt.WindowType.Window)
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.resize(960, 480)
        self._stage.show()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._draw_next)
        self._timer.start(1)
        self.canceled.connect(self.reject)
        self.finished.connect(self._timer.stop)

    def _draw_next(self) -> None:
        frame = self._frames[len(self._images)]
        self._views[0].heading = f"{frame.title} · epoch {frame.state.moment.epoch}"
        for view in self._views:
            view.show_frame(frame)
        self._images.append(as_image(self._stage, 1))
        if len(self._images) == len(self._frames):
            self.filmed.emit(self._images)
            self.accept()
        else:
            self.setValue(len(self._images))
