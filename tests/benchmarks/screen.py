"""A virtual screen and an empty home for the scripts that drive the real window."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def virtual_screen(size="1920x1080"):
    """Starts Xvfb, and yields a scratch folder that also holds the preferences and autosaves."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24"]
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as xvfb,
        tempfile.TemporaryDirectory() as folder,
    ):
        os.environ.update(
            DISPLAY=f":{xvfb.stdout.readline().strip()}",
            QT_QPA_PLATFORM="xcb",
            XDG_CONFIG_HOME=folder,
            XDG_STATE_HOME=folder,
        )
        try:
            yield Path(folder)
        finally:
            xvfb.terminate()
