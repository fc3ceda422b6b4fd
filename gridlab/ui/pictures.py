"""Pictures into files, and a run as a GIF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QProgressDialog, QWidget

from gridlab.lab.files import replacing
from gridlab.progress import check_interrupted
from gridlab.ui.figures import image_of
from gridlab.ui.panels.pane import SideBySide
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame

FILM_FRAMES = 60


def write_picture(picture: QImage | bytes, path: Path) -> None:
    with replacing(path) as temporary:
        if isinstance(picture, QImage):
            dpi = picture.dotsPerMeterX() * 0.0254
            _pillow(picture).save(temporary, "PNG", dpi=(dpi, dpi))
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
        state = ViewState(self, choices.unselected())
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
        self._views[1].glide.finish()
        self._images.append(image_of(self._stage, 1))
        if len(self._images) == len(self._frames):
            self.filmed.emit(self._images)
            self.accept()
        else:
            self.setValue(len(self._images))
