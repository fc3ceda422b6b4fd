"""A text file in the one form that duckdb is given: UTF-8, a row a line, no quotes.

A file that has this form already serves as its own copy.
"""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np

from gridlab.data.readers.splitting import split_rows
from gridlab.progress import check_interrupted, report

_BLOCK = 1 << 19
# In the copy, these stand for a line break and for the separator within a cell.
BREAK, SEPARATOR = "\x1e", "\x1f"
_UNDERSCORE = re.compile(r"_(?<=\d_)\d")


class Copy:
    def __init__(
        self, file: TextIO, size: int, separator: str, original: BinaryIO, copy: BinaryIO
    ) -> None:
        self.separator = separator if " " <= separator <= "~" else "\t"
        self.underscores = False  # whether one stands between two digits
        self._copy = original  # until a block differs from it
        parts, line, place = [], 1, 0
        while text := file.read(_BLOCK):
            report(place / size)
            text += file.readline()
            text += "".join(_to_closing_quote(text, file))
            text += "" if text.endswith("\n") else "\n"
            self.underscores |= "_" in text and bool(_UNDERSCORE.search(text))
            block = self._unquoted(text, separator) or self._split(text, file, line, separator)
            codes = np.frombuffer(block, np.uint8)
            starts = np.append(0, np.flatnonzero(codes == ord("\n")) + 1)
            cells = 1 + np.add.reduceat(codes == ord(self.separator), starts[:-1], dtype=np.int32)
            lines = line + np.arange(len(starts))
            if BREAK.encode() in block:
                lines += np.searchsorted(np.flatnonzero(codes == ord(BREAK)), starts)
            parts.append((place + starts[:-1], lines[:-1], cells, np.diff(starts) == 1))
            if self._copy is original and original.read(len(block)) != block:
                original.seek(0)
                for start in range(0, place, _BLOCK):
                    check_interrupted()
                    copy.write(original.read(min(_BLOCK, place - start)))
                self._copy = copy
            if self._copy is copy:
                copy.write(block)
            line, place = int(lines[-1]), place + len(block)
        copy.flush()
        self.path, self.size = Path(self._copy.name), place
        # For each row: its place in the copy, its first line in the file, and its count of cells.
        self.starts, self.lines, self.widths, self.blank = map(
            np.concatenate, zip(*parts, strict=True)
        )

    def rows(self, which: np.ndarray) -> Iterator[tuple[int, list[str]]]:
        for start, line in zip(
            self.starts[which].tolist(), self.lines[which].tolist(), strict=True
        ):
            self._copy.seek(start)
            row = self._copy.readline()[:-1].decode().replace(BREAK, "\n").split(self.separator)
            yield line, [cell.replace(SEPARATOR, self.separator).strip() for cell in row]

    def _unquoted(self, text: str, separator: str) -> bytes | None:
        """The block, if quotes stand only around whole cells or doubled in them (RFC 4180)."""
        if separator != self.separator or (separator == " " and '"' in text):
            return None
        if separator == " ":
            return b"\n".join([b" ".join(line.split()) for line in text.encode().split(b"\n")])
        if '"' not in text:
            return text.encode()
        codes = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
        quotes = np.flatnonzero(codes == ord('"'))
        beside = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
        if len(quotes) % 2 or not np.isin(beside, list(f'{separator}"\n'.encode())).all():
            return None
        runs = np.diff(quotes, prepend=0, append=len(codes))
        inside = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
        for mark, stand_in in (("\n", BREAK), (separator, SEPARATOR)):
            codes[inside & (codes == ord(mark))] = ord(stand_in)
        codes[quotes[2::2][np.diff(quotes)[1::2] == 1]] = 0xFF  # doubled; no byte of UTF-8
        return codes.tobytes().replace(b'"', b"").replace(b"\xff", b'"')

    def _split(self, text: str, file: TextIO, line: int, separator: str) -> bytes:
        """The block as the first rows are read. Its last row may go on in `file`."""
        own, rows = io.StringIO(text), []
        for _, cells in split_rows(chain(own, file), separator, first_line=line):
            row = self.separator.join([cell.replace(self.separator, SEPARATOR) for cell in cells])
            rows.append(row.replace("\n", BREAK) + "\n")
            if own.tell() == len(text):
                break
        return "".join(rows).encode()


def _to_closing_quote(text: str, file: TextIO) -> Iterator[str]:
    codes = np.frombuffer(text.encode() if '"' in text else b"", np.uint8)
    for line in islice(file, 100 if np.count_nonzero(codes == ord('"')) % 2 else 0):
        yield line
        if line.count('"') % 2:
            return
