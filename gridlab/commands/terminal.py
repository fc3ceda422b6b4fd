"""A command's streams and Ctrl-C: neither may lose a result or end in a traceback."""

import argparse
import glob
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from gridlab.errors import GridlabError
from gridlab.progress import watched


class Files(argparse.Action):
    """Paths with their wildcards expanded, which the shells of Windows leave to the program."""

    def __call__(self, _: Any, namespace: Any, names: Any, __: Any = None) -> None:
        paths: list[Path] = []
        for name in names:
            pattern = name.replace("[", "[[]")
            found = [] if os.path.lexists(name) else sorted(glob.glob(pattern))  # noqa: PTH207
            paths += map(Path, found or [name])
        setattr(namespace, self.dest, paths)


class _Stream(io.TextIOBase):
    """Goes quiet once it cannot be written to, so that the work is still finished and saved."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.error: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def write(self, text: str) -> int:
        if self._stream and not self.error:
            try:
                self._stream.write(text)
                self._stream.flush()
            except OSError as error:
                self.error = error
                # Or Python would try the rest again at its exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


@contextmanager
def steady_streams() -> Iterator[None]:
    """A reader that has left, as `head` does, is no error. A result that is lost is one."""
    output: Any = _Stream(sys.stdout)
    errors: Any = _Stream(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            yield
        finally:  # --help leaves by SystemExit
            if output.error and not isinstance(output.error, BrokenPipeError):
                raise GridlabError(f"Cannot write to the standard output: {output.error.strerror}.")


@contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """The compiler's callbacks swallow a KeyboardInterrupt, so it also cancels the work."""
    pressed, hook = threading.Event(), sys.unraisablehook

    def press(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, press))
        sys.unraisablehook = lambda swallowed: None if pressed.is_set() else hook(swallowed)
        try:
            with watched(pressed.is_set):
                yield
        finally:
            sys.unraisablehook = hook
            if pressed.is_set():
                raise KeyboardInterrupt
