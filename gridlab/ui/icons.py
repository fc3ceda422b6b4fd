"""Icons in the theme's colour. They are our own few, since an icon font adds 0.4 s to the start."""

import tomllib
from functools import cache
from importlib.resources import files

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon, QPainter, QPixmap
from PyQt6.QtSvg import QSvgRenderer

from gridlab.ui.theme import ink

_RESOURCES = files("gridlab.resources")
_SHAPES = tomllib.loads((_RESOURCES / "icons.toml").read_text("utf-8"))
_PIXELS = 64  # enough for a screen at 300%


def icon(name: str) -> QIcon:
    return _drawn(name, ink().text)


@cache
def _drawn(name: str, colour: str) -> QIcon:
    shapes = _SHAPES[name].replace('class="solid"', f'fill="{colour}"')
    pen = f'stroke="{colour}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    svg = f'<svg viewBox="0 0 24 24"><g fill="none" {pen}>{shapes}</g></svg>'
    picture = QPixmap(_PIXELS, _PIXELS)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    return QIcon(picture)


def application_icon() -> QIcon:
    return QIcon(str(_RESOURCES / "icon.png"))
