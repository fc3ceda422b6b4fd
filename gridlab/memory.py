"""Refusing work that the memory at hand cannot hold.

Linux grants more memory than it has and kills the process that uses it, with no MemoryError.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from gridlab.errors import GridlabError

_SMALL = 16 << 20  # not worth the look
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, which version 2 leaves unnamed: the limit, the use, and the file cache within it.
_ACCOUNTS = {
    "": ("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


class NotEnoughMemory(GridlabError):
    """Work was refused before it began."""


def require_memory(size: int, purpose: str) -> None:
    """Raise unless `size` more bytes are at hand. `purpose` is such as "open run.gridlab"."""
    if size < _SMALL:
        return
    free = min([psutil.virtual_memory().available, *_room_in_groups()])
    if size > free:
        raise NotEnoughMemory(
            f"There is not enough memory to {purpose}: that takes about {size >> 20:,} MB, "
            f"and {max(free, 0) >> 20:,} MB are free."
        )


def _room_in_groups() -> Iterator[int]:
    """What is left under the caps of a container or a batch job, which psutil does not see."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller in _ACCOUNTS:
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):  # there is no cap at this level
                    yield _room(_GROUPS / controller / level, *_ACCOUNTS[controller])


def _room(folder: Path, limit: str, used: str, cached: tuple[str, ...]) -> int:
    room = int((folder / limit).read_text()) - int((folder / used).read_text())
    counts = map(str.split, (folder / "memory.stat").read_text().splitlines())
    return room + sum(int(count) for name, count in counts if name in cached)
