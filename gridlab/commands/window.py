"""`gridlab [FILE]`: the window."""

import argparse
import os
import sys

from gridlab.commands.starting import quick_imports
from gridlab.commands.terminal import Files
from gridlab.errors import GridlabError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", action=Files, metavar="FILE", help="a session or data to open"
    )


def run(args: argparse.Namespace) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, displays)):
        raise GridlabError(
            "There is no display to open the window on. `gridlab train` works without one: "
            "see `gridlab train --help`."
        )
    with quick_imports():
        from gridlab.commands.options.recipe import as_command
        from gridlab.ui.application import run_application

    return run_application(args.files, as_command)
