"""Writing a file so that a failure leaves the earlier one whole."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gridlab.errors import GridlabError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` once it is on the disk."""
    target = path.resolve()
    temporary = target.with_name(f".{target.stem[:40]}.{secrets.token_hex(4)}.part{target.suffix}")
    try:
        check_writable(path)
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise _cannot_write(path, error.strerror or str(error)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise if writing `path` is bound to fail, or would overwrite one of `inputs`."""
    if path.exists():
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise _cannot_write(path, "it is the input, which gridlab never overwrites")
        if not path.is_file():
            raise _cannot_write(path, "it is not a file")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise _cannot_write(path, f"there is no folder {folder}")
    if not all(os.access(each, os.W_OK) for each in (folder, path) if each.exists()):
        raise _cannot_write(path, os.strerror(errno.EACCES))


def _cannot_write(path: Path, cause: str) -> GridlabError:
    return GridlabError(f"Cannot write {path}: {cause[0].lower()}{cause[1:]}.")
