"""The fast way through a large, regular UTF-8 file.

It gives the table that `read_grid` would, or None where a row needs that closer look.
"""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridlab.data.monitor import Monitor
from gridlab.data.options import ReadOptions
from gridlab.data.readers.grid import ends_in_summary
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.roles import named_like_id
from gridlab.data.table import Column, Table, check_size

# The usual spellings of a missing number. Any other sends the file the slow way.
_MISSING = ("", "NA", "N/A", "n/a", "?", "null", "NULL", "None", "-", ".", "#N/A")
_BLOCK_BYTES = 1 << 20


class _Irregular(Exception):
    """A line or a cell needs the closer look."""


class _Block(NamedTuple):
    start: int
    size: int
    first_row: int
    rows: int


def read_rest(path: Path, sample: Table, options: ReadOptions, monitor: Monitor) -> Table | None:
    """Read the whole file in the layout of `sample`, the table of its first rows."""
    if "separator" not in sample.found or sample.notes or sample.lines is None or not sample.rows:
        return None
    separator, decimal = str(sample.found["separator"]), str(sample.found["decimal"])
    if len(separator.encode()) > 1 or separator == decimal:
        return None
    blocks = _blocks(path, int(sample.lines[0]), monitor)
    lines = sample.lines[0] + np.arange(sum(block.rows for block in blocks))
    check_size(len(lines), len(sample.columns), bytes_a_cell=18)
    plain = np.array([_is_plain(column, decimal) for column in sample.columns])
    try:
        arrays = _read_blocks(path, blocks, separator, decimal, plain, monitor.part(0, 0.9))
    except (_Irregular, UnicodeDecodeError):
        return None
    names = [column.name for column in sample.columns]
    columns = typed_columns(names, arrays, options.decimal, monitor.part(0.9, 1))
    # Only the sample was judged with all the columns' decimal marks in view.
    columns = [replace(column, doubt="") for column in columns]
    if _needs_closer_look(columns, sample):
        return None
    return replace(sample, columns=columns, lines=lines)


def _bare(decimal: str) -> re.Pattern[str]:
    return re.compile(rf"[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?|nan|NaN")


def _is_plain(column: Column, decimal: str) -> bool:
    if column.coded or not column.present or named_like_id(column.name):
        return False
    bare = _bare(decimal)
    return all(cell in _MISSING or bare.fullmatch(cell) for cell in column.cells(slice(None)))


def _blocks(path: Path, first_line: int, monitor: Monitor) -> list[_Block]:
    """The file from a line on, in blocks of whole lines, without the blank ones at its end."""
    blocks, row = [], 0
    with path.open("rb") as file:
        file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
        for _ in range(first_line - 1):
            file.readline()
        while text := file.read(_BLOCK_BYTES) + file.readline():
            monitor.check()
            start, text = file.tell() - len(text), text.removesuffix(b"\n")
            if text := text if file.peek(1) else text.rstrip(b"\r\n"):
                rows = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))) + 1
                blocks.append(_Block(start, len(text), row, rows))
                row += rows
    return blocks


def _read_blocks(
    path: Path,
    blocks: list[_Block],
    separator: str,
    decimal: str,
    plain: np.ndarray,
    monitor: Monitor,
) -> list[np.ndarray]:
    """The columns: numbers for the plain ones, and text for the others."""
    from gridlab.kernels.cells import split_cells
    from gridlab.kernels.threads import in_chunks

    numbers = np.empty((len(plain), sum(block.rows for block in blocks)))
    texts = {
        column: np.empty(numbers.shape[1], object) for column in np.flatnonzero(~plain).tolist()
    }
    bare = _bare(decimal)

    def number(cell: str) -> float:
        cell = cell.strip()
        if cell not in _MISSING and not bare.fullmatch(cell):
            raise _Irregular
        return np.nan if cell in _MISSING else float(cell.replace(decimal, "."))

    def read(index: int, _: int) -> None:
        monitor.report(index / len(blocks))
        start, size, first, rows = blocks[index]
        text = np.append(np.fromfile(path, np.uint8, size, offset=start), np.uint8(ord("\n")))
        words = np.empty_like(text)
        used = split_cells(text, ord(separator), ord(decimal), plain, numbers, first, words)
        if used < 0:
            raise _Irregular
        if used:
            cells = np.array(words[: used - 1].tobytes().decode().split("\n"), object)
            row, column = np.nonzero(np.isnan(numbers[:, first : first + rows].T))
            odd = plain[column]
            known = {cell: number(cell) for cell in set(cells[odd])}
            numbers[column[odd], first + row[odd]] = list(map(known.__getitem__, cells[odd]))
            for target, part in zip(texts.values(), cells[~odd].reshape(rows, -1).T, strict=True):
                target[first : first + rows] = part

    in_chunks(read, len(blocks), 1)
    return [texts.get(column, values) for column, values in enumerate(numbers)]


def _needs_closer_look(columns: list[Column], sample: Table) -> bool:
    """Whether there may be an empty row, a note, a total, or an ID too long for a double."""
    for column, before in zip(columns, sample.columns, strict=True):
        if before.doubt or (before.numeric and len(column.strays) > len(before.strays)):
            return True
        if not np.array_equal(column.numbers[: sample.rows], before.numbers, equal_nan=True):
            return True
        if column.text is None and before.whole and np.fmax.reduce(abs(column.numbers)) >= 1e15:
            return True
    empty = np.logical_and.reduce([column.missing for column in columns])
    return bool(empty.any()) or ends_in_summary(columns)
