"""Build the wheel, see that it is whole, and run it away from the checkout.

It borrows the dependencies of the Python that runs it, so nothing is downloaded.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = {"gridlab": "gridlab", "resources": "gridlab/resources"}
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]

# An error in the window's first experiment never gives a display, and so ends in a time-out.
WINDOW = """
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication
from gridlab.commands.options.recipe import as_command
from gridlab.ui.icons import application_icon
from gridlab.ui.window import MainWindow

application = QApplication([])
assert not application_icon().pixmap(16).isNull()
window = MainWindow(as_command)
window.show()
window.start([])
while window.worker.display is None:
    QTest.qWait(50)
window.quit()
"""


def build(scratch: Path) -> Path:
    """Built from a copy, since setuptools would put in what an earlier build left behind."""
    source, expected = scratch / "source", set()
    for folder, place in FOLDERS.items():
        copy = source / folder
        shutil.copytree(ROOT / folder, copy, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        files = filter(Path.is_file, copy.rglob("*"))
        expected |= {f"{place}/{path.relative_to(copy).as_posix()}" for path in files}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.check_call([*PIP, "wheel", "--no-deps", "--no-build-isolation", source], cwd=scratch)
    [wheel] = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    if held != expected:
        sys.exit(f"The wheel and the checkout differ in: {', '.join(sorted(held ^ expected))}")
    return wheel


def run(wheel: Path, scratch: Path) -> None:
    site, home = scratch / "site", scratch / "home"
    subprocess.check_call([*PIP, "install", "--no-deps", "--target", site, wheel])
    home.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
        "HOME": str(home),
        "PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")]),
        "QT_QPA_PLATFORM": "offscreen",
    }
    for arguments in (["-m", "gridlab", "reproduce"], ["-c", WINDOW]):
        # -S leaves out the hook by which an editable install would supply what the wheel lacks.
        subprocess.check_call([sys.executable, "-S", *arguments], cwd=home, env=env, timeout=900)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(build(Path(scratch)), Path(scratch))
    print("The wheel is whole, and runs `gridlab reproduce` and the window.")
