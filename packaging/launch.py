#!/usr/bin/env python3
"""Run gridlab from a checkout, installing what it needs first.

    python3 packaging/launch.py [ARGS]          the window, or any gridlab command
    python3 packaging/launch.py --test [ARGS]   pytest, in the checkout, with no display
    python3 packaging/launch.py --bundle        build the desktop bundle into dist/
    python3 packaging/launch.py --linters       only install ruff, mypy and import-linter

Standard library only, in syntax that Python 3.6 parses, so that it reaches the version check.
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"gridlab needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Run this command with a newer one, such as python3.12."
    )

ROOT = Path(__file__).resolve().parent.parent

WINDOWLESS_COMMANDS = {"train", "measure", "reproduce", "compile", "export", "place", "sweep"}
WINDOWLESS_OPTIONS = {"-h", "--help", "--version", "--linters"}
# The optional dependencies that an option needs. The window and the commands need none.
EXTRAS = {"--test": "test", "--bundle": "bundle", "--linters": "lint"}

# What Qt's wheels link to and do not ship, with the Debian package that holds it.
OFFSCREEN_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
XCB_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
FONT_PACKAGE = "fonts-dejavu-core"


class SetupError(Exception):
    """Set-up cannot go on; the message says what the user can do."""


def say(message: str, end: str = "\n") -> None:
    print(message, end=end, file=sys.stderr, flush=True)


def run(command: list[str]) -> bool:
    """Run a set-up command, leaving stdin and stdout to gridlab. True if it succeeded."""
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


# Qt's system libraries


def needed_libraries(args: list[str], env: Mapping[str, str]) -> dict[str, str]:
    """The libraries that Qt will load on Linux when gridlab is run with these arguments."""
    if args[:1] == ["--test"]:
        return OFFSCREEN_LIBRARIES
    if args[:1] == ["--bundle"]:
        return OFFSCREEN_LIBRARIES | XCB_LIBRARIES  # PyInstaller packs only what it finds.
    if (args and args[0] in WINDOWLESS_COMMANDS) or WINDOWLESS_OPTIONS.intersection(args):
        return {}
    platform = env.get("QT_QPA_PLATFORM") or ("wayland" if env.get("WAYLAND_DISPLAY") else "xcb")
    if not platform.startswith("xcb"):
        return OFFSCREEN_LIBRARIES
    return OFFSCREEN_LIBRARIES | XCB_LIBRARIES if env.get("DISPLAY") else {}


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def has_fonts() -> bool:
    return any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]"))


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def apt_line(packages: list[str]) -> str:
    sudo = "" if is_root() else "sudo "
    return f"{sudo}apt-get update && {sudo}apt-get install -y {' '.join(packages)}"


def may_use_sudo() -> bool:
    if not (shutil.which("sudo") and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    say("Install them with sudo? [y/N] ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def apt_install(packages: list[str]) -> bool:
    if not (is_root() or may_use_sudo()):
        return False
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if not is_root():
        apt.insert(0, "sudo")
    run([*apt, "update"])  # One broken source fails this, yet the install may work.
    return run([*apt, "install", "-y", "--no-install-recommends", *packages])


def ensure_libraries(libraries: Mapping[str, str]) -> None:
    missing = [name for name in libraries if not can_load(name)]
    if not shutil.which("apt-get"):
        if missing:
            raise SetupError(
                "Qt needs system libraries that are missing. Install the packages of your "
                f"distribution that provide them, then run this again:\n  {' '.join(missing)}"
            )
        return
    packages = [libraries[name] for name in missing]
    if libraries and not has_fonts():
        packages.append(FONT_PACKAGE)
    if packages:
        say(f"Qt needs system packages that are missing: {' '.join(packages)}")
        if not apt_install(packages):
            raise SetupError(f"Install them, then run this again:\n  {apt_line(packages)}")


# The Python environment


class Environment:
    """The checkout's `.venv`, with a record of what it was built from."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.requirements = root / "requirements.lock"
        # Marks the folder as ours to empty, and is locked during an install.
        self.marker = self.folder / "gridlab-owned"
        # Written last, so that an interrupted install has none.
        self.stamp = self.folder / "gridlab-installed"

    def wanted(self) -> list[str]:
        """Two digests: of what calls for a new environment, and of the project's metadata."""
        base = ascii((sys.version, sys.base_prefix, str(self.root))).encode()
        parts = base + self.requirements.read_bytes(), (self.root / "pyproject.toml").read_bytes()
        return [hashlib.sha256(part).hexdigest() for part in parts]

    def installed(self) -> list[str]:
        """Those digests, and the extras that are there."""
        if self.stamp.exists() and self.python.exists():
            return self.stamp.read_text().split()
        return []

    def ensure(self, extra: str = "") -> None:
        wanted = [*self.wanted(), *extra.split()]
        if set(wanted) <= set(self.installed()):
            return
        self.folder.mkdir(exist_ok=True)
        if any(self.folder.iterdir()) and not self.marker.exists():
            raise SetupError(
                f"{self.folder} was not made by this launcher, which would overwrite it. "
                "Rename or delete it, then run this again."
            )
        with self.marker.open("a") as marker:
            wait_for_lock(marker.fileno())
            installed = self.installed()  # Another launcher may have done the work meanwhile.
            if set(wanted) <= set(installed):
                return
            self.stamp.unlink(missing_ok=True)
            if installed[:1] != wanted[:1]:
                say(f"Setting up {self.folder}. This takes a minute or two, once.")
                self.create()
                self.pip_install("setuptools")
            elif extra:
                say(f"Installing the {extra} tools.")
            project = f"{self.root}[{extra}]" if extra else str(self.root)
            self.pip_install("--no-build-isolation", "-e", project)
            kept = installed[2:] if installed[:2] == wanted[:2] else []
            self.stamp.write_text("\n".join(wanted + kept))

    def create(self) -> None:
        if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
            package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
            fix = apt_line([package]) if shutil.which("apt-get") else "its venv and pip packages"
            raise SetupError(f"This Python cannot make an environment. It needs:\n  {fix}")
        import venv

        for entry in self.folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            elif entry != self.marker:
                entry.unlink()
        venv.create(self.folder, with_pip=True, symlinks=os.name != "nt")

    def pip_install(self, *args: str) -> None:
        # -I: a package on PYTHONPATH must not pass for an installed one.
        pip = [str(self.python), "-I", "-m", "pip", "--disable-pip-version-check"]
        # Building numba or Qt from source would take long and then fail.
        builds = ["--only-binary=:all:", "--no-binary=flowio"]  # plain Python, with no wheel
        options = ["--quiet", "--no-user", *builds, "-c", str(self.requirements)]
        if not run([*pip, "install", *options, *args]):
            raise SetupError(
                "The install failed; pip's reason is above. If it found no matching version, "
                "either the network is down or that package has no build for this Python and "
                "system. Run the same command to try again."
            )


def wait_for_lock(descriptor: int) -> None:
    """Lock an open file until it is closed, so that two launchers never install at once."""
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)  # Gives up after ten seconds.
        except OSError:
            raise SetupError("Another launcher is installing. Try again when it is done.") from None
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another launcher to finish installing.")
            fcntl.flock(descriptor, fcntl.LOCK_EX)


# Starting


def hand_over(command: list[str]) -> int:
    """Become the command, so that its exit code and Ctrl-C are its own."""
    if sys.platform == "win32":
        # Windows has no real exec. Its console sends Ctrl-C to the child as well.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(command)
    return os.execv(command[0], command)


def main(args: list[str]) -> int:
    environment = Environment(ROOT)
    try:
        if sys.platform == "linux":
            ensure_libraries(needed_libraries(args, os.environ))
        environment.ensure(EXTRAS.get(args[0], "") if args else "")
    except SetupError as error:
        say(str(error))
        return 1
    except (OSError, subprocess.CalledProcessError) as error:
        say(f"Could not set up {environment.folder}: {error}")
        return 1
    except KeyboardInterrupt:
        say("\nSet-up was interrupted. Run the same command to start it again.")
        return 130
    # -P: a folder named gridlab, or a stray numpy.py, in the working folder must not be imported.
    python = [str(environment.python), "-P", "-m"]
    if args[:1] == ["--linters"]:
        return 0
    if args[:1] == ["--bundle"]:
        os.chdir(ROOT)
        recipe = str(ROOT / "packaging" / "gridlab.spec")
        return hand_over([*python, "PyInstaller", "--noconfirm", *args[1:], recipe])
    if args[:1] == ["--test"]:
        os.chdir(ROOT)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        return hand_over([*python, "pytest", *args[1:]])
    return hand_over([*python, "gridlab", *args])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
