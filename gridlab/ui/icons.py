"""Icons from Material Design, which follow the theme."""

from importlib.resources import files

import qtawesome
from PyQt6.QtGui import QIcon

from gridlab.ui.theme import ink


def icon(name: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=ink().text, color_disabled=ink().faint)


def application_icon() -> QIcon:
    return QIcon(str(files("gridlab.resources") / "icon.png"))
