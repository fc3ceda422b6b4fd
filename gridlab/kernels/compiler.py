"""How every kernel is compiled: free of the GIL, and cached where it cannot go stale."""

import hashlib
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import platformdirs
from llvmlite import binding
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_REORDER_SUMS = {"reassoc", "contract"}
_ROOM = 32 << 20  # bytes, several times what all the kernels take


def _remove_damaged(folder: Path) -> None:
    """numba raises for an entry that a power cut left short. A whole pickle ends in a full stop."""
    for path in folder.glob("*/*.nb[ic]"):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 1, 0))
            whole = file.read() == b"."
        if not whole:
            path.unlink(missing_ok=True)
            (folder / "complete").unlink(missing_ok=True)


def _cache_folder() -> Path | None:
    # numba notices a change only in a kernel's own file, so the folder is named after them all.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    # It also names the compiler and the processor, so that one marker can say "all is compiled".
    target = (
        numba.__version__,
        sys.version,
        numba.config.CPU_NAME or binding.get_host_cpu_name(),
        __file__,
    )
    sources += repr(target).encode()
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("gridlab"))
    folder = root / f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_damaged(folder)
        with tempfile.TemporaryFile(dir=folder) as probe:  # numba raises where it cannot save
            probe.write(bytes(1 << 20))
    except OSError:
        return None
    return folder if shutil.disk_usage(folder).free > _ROOM else None


CACHE = _cache_folder()


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on its first call."""
    shared, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE)
    try:
        return helper(function, nogil=True, no_cpython_wrapper=False, cache=bool(CACHE), **options)
    finally:
        numba.config.CACHE_DIR = shared


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise. NaN keeps its meaning."""
    return kernel(function, fastmath=_REORDER_SUMS)


def helper(function: Function, **options: Any) -> Function:
    """A function that only kernels call. It is cached as a part of them."""
    options.setdefault("no_cpython_wrapper", True)
    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)


def inlined(function: Function, **options: Any) -> Function:
    """A piece of an inner loop.

    It counts no references, which would cost an atomic operation for each array at each call, and
    so it cannot make arrays.
    """
    return helper(function, forceinline=True, _nrt=False, **options)


def summing_inlined(function: Function) -> Function:
    return inlined(function, fastmath=_REORDER_SUMS)


def as_input(array: Any, dtype: Any = None) -> np.ndarray:
    """A read-only C-ordered view: any other flags would compile the kernel once more."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def as_rows(values: np.ndarray) -> np.ndarray:
    """Data as the kernels take it: float32 where that loses nothing, otherwise float64."""
    return as_input(values, np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)


class _CompileListener(event.Listener):
    def __init__(self, notify: Callable[[bool], None]) -> None:
        self._notify = notify
        self._depth = 0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._notify(True)

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._notify(False)


def watch_compiling(notify: Callable[[bool], None]) -> Any:
    """A context in which `notify` hears when a compile starts (True) and ends (False)."""
    return event.install_listener("numba:compile", _CompileListener(notify))
