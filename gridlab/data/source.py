"""Where a data set came from, so that it can be read again."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gridlab.data.options import ReadOptions
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted


@dataclass(frozen=True)
class Source:
    """Files by absolute path, a pasted table, or one of the examples by name."""

    paths: tuple[Path, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    checksum: str = ""
    text: str | None = None
    example: str | None = None

    def verify(self) -> None:
        """Raise unless the files are still there, as they were when read."""
        for path in self.paths:
            if not path.is_file():
                raise GridlabError(f"{path} is no longer there.")
        if self.paths and checksum(self.paths) != self.checksum:
            names = ", ".join(path.name for path in self.paths)
            raise GridlabError(f"The contents of {names} have changed since they were read.")


def checksum(paths: Sequence[Path]) -> str:
    """The length and CRC-32 of the files' bytes: enough to notice an edit, and quick."""
    size = crc = 0
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                check_interrupted()
                size, crc = size + len(block), zlib.crc32(block, crc)
    return f"{size}:{crc:08x}"
