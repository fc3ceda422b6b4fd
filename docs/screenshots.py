"""Makes the pictures of the README and the tour again: python -m docs.screenshots"""

import os
import tempfile
from pathlib import Path

from PyQt6.QtCore import QPointF
from PyQt6.QtWidgets import QWidget

from gridlab.ui.application import create_application
from gridlab.ui.dialogs.compare import CompareDialog
from gridlab.ui.dialogs.figure import StripDialog
from tests.ui.user import Modifier, User

IMAGES = Path(__file__).parent / "images"


def shoot(user: User, name: str, widget: QWidget | None = None) -> None:
    window = user.window
    window.status.clearMessage()
    user.wait(lambda: not any(view.glide.under_way for view in window.grid.views))
    (widget or window).grab().save(str(IMAGES / f"{name}.png"))


def growth(user: User) -> None:
    user.press("Run to End")
    shoot(user, "window")
    user.press("Strip of Epochs")
    user.dialog(StripDialog).numbers["dpi"].setValue(200)
    (IMAGES / "strip.png").unlink(missing_ok=True)
    user.save_figure(IMAGES / "strip.png")
    user.press("Side by Side")
    shoot(user, "side-by-side")
    start_again(user)
    user.set(rule="paper")
    user.seek(9)
    user.press("Step Phase")
    user.press("Step Phase")
    shoot(user, "step")
    start_again(user)


def start_again(user: User) -> None:
    user.press("New", settle=False)
    user.answer("Discard")


def folds(user: User) -> None:
    window = user.window
    user.som("Square", shape="100")
    user.press("Run to End")
    user.click(window.phi.report.plot, window.phi.report.plot.position_of(20))
    shoot(user, "folds")
    user.press("Select None")
    user.press("Snapshot")
    user.type(window.snapshots.name, "Chain")
    user.set(shape="10x10")
    user.press("Run to End")
    user.click(window.snapshots.compare)
    shoot(user, "compare", user.dialog(CompareDialog))
    user.dialog(CompareDialog).close()


def table(user: User) -> None:
    window, grid = user.window, user.window.grid
    user.pick(window.experiment.source, "Example: wine", settle=False)
    user.answer("Discard")
    user.press("Dark")
    user.set(lattice="hexagonal", shape="6x7")
    user.press("Run to End")
    user.pick(grid.text, f"Pies: {next(iter(user.frame.data.labels))}")
    corner = QPointF(8, 8)
    user.drag(
        grid.view,
        grid.view.position_of(0) - corner,
        grid.view.position_of(8) + corner,
        Modifier.ShiftModifier,
    )
    user.show(window.inspector)
    shoot(user, "table")
    user.press("Light")


def digits(user: User) -> None:
    window = user.window
    start_again(user)
    user.pick(window.experiment.source, "Example: digits")
    user.press("Run to End")
    window.grid.toggle_filling()
    shoot(user, "digits")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        application = create_application()
        user = User(size=(1366, 768))
        user.press("Restore Layout")
        for chapter in (growth, folds, table, digits):
            chapter(user)
        user.window.quit()
