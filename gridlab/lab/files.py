"""Writing a file so that a failure leaves the earlier one whole."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gridlab.errors import GridlabError

_PARTS = ".gridlab-????????.part*"
_ABANDONED_SECONDS = 3600  # a file that is still being written changes far more often


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` once it is on the disk."""
    check_writable(path)
    target = path.resolve()
    temporary = target.with_name(f".gridlab-{secrets.token_hex(4)}.part{target.suffix[:16]}")
    with _explained(path):
        _remove_abandoned(target.parent)
        try:
            temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                _copy_permissions(target, temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


def _remove_abandoned(folder: Path) -> None:
    """Delete the temporary files that kills have left."""
    for part in folder.glob(_PARTS):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
                part.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    before, written = old.stat(), new.stat()
    if before.st_gid != written.st_gid:
        try:
            shutil.chown(new, group=before.st_gid)
        except PermissionError:  # the old group's rights must not pass to another group
            new.chmod(before.st_mode & 0o707)
            return
    shutil.copystat(old, new)  # unlike copymode, it keeps an access list
    os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise if writing `path` is bound to fail, or would overwrite one of `inputs`."""
    with _explained(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # raises for a loop of links, a closed folder or too long a name
            if any(_same_file(path, each) for each in inputs):
                raise _cannot_write(path, "it is the input, which gridlab never overwrites")
            if not path.is_file():
                raise _cannot_write(path, "it is not a file")
        folder = path.resolve().parent
        if not folder.is_dir():
            raise _cannot_write(path, f"there is no folder {folder}")
        if not all(os.access(each, os.W_OK) for each in (folder, path) if each.exists()):
            raise _cannot_write(path, os.strerror(errno.EACCES))


def _same_file(path: Path, other: Path) -> bool:
    # A session from another machine may name an input in a folder that is closed on this one.
    with suppress(OSError, ValueError):
        return path.samefile(other)
    return False


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _cannot_write(path, error.strerror or str(error)) from error


def _cannot_write(path: Path, cause: str) -> GridlabError:
    return GridlabError(f"Cannot write {path}: {cause[:1].lower()}{cause[1:]}.")
