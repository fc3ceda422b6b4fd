"""The fast way through a large, regular file of UTF-8.

It gives the table that `read_grid` would, or None where a row needs that closer look.
"""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from itertools import accumulate
from os import SEEK_END
from threading import Lock
from typing import BinaryIO, NamedTuple

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import is_missing
from gridlab.data.readers.grid import EMPTY, ends_in_summary
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.roles import named_like_id, named_like_label
from gridlab.data.readers.table import Column, Table, check_size, list_lines
from gridlab.kernels.threads import in_chunks, of_chunks
from gridlab.progress import check_interrupted, report, stage

_BLOCK_BYTES = 1 << 20


class _Irregular(Exception):
    """A line or a cell needs the closer look."""


class _Text:
    """A file's lines in blocks, which any thread may read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._turn = file, Lock()
        file.seek(0)
        self._edges = [len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0]
        end = file.seek(0, SEEK_END)
        while self._edges[-1] < end:
            file.seek(self._edges[-1] + _BLOCK_BYTES)
            file.readline()
            self._edges.append(min(file.tell(), end))

    def __len__(self) -> int:
        return len(self._edges) - 1

    def block(self, index: int) -> np.ndarray:
        """Its bytes, which end in a line break."""
        start, stop = self._edges[index : index + 2]
        text = np.empty(stop - start + 1, np.uint8)
        with self._turn:
            self._file.seek(start)
            read = self._file.readinto(text.data[:-1])  # type: ignore[attr-defined]
        text[read] = ord("\n")
        return text[: read + (text[read - 1] != ord("\n"))]


class _Block(NamedTuple):
    lengths: np.ndarray  # of its lines, each with its break
    kept: np.ndarray  # whether each is a row
    first_row: int


def read_rest(file: BinaryIO, sample: Table, options: ReadOptions) -> Table | None:
    """Read the whole file in the layout of `sample`, the table of its first rows."""
    numbered = any(column.numeric and column.present for column in sample.columns)
    if "separator" not in sample.found or sample.notes or sample.lines is None or not numbered:
        return None
    separator, given = str(sample.found["separator"]), options.decimal or "".join(sample.marks)
    # Among semicolons no mark is usual, so one that the sample did not show needs the closer look.
    decimal = given or ("\0" if separator == ";" else ".")
    if len(separator.encode()) > 1 or len(decimal) > 1 or separator == decimal:
        return None
    text = _Text(file)
    blocks, lines, empty = _blocks(text, int(sample.lines[0]), separator)
    check_size(len(lines), len(sample.columns), bytes_a_cell=18)
    plain = np.array([_is_plain(column, decimal) for column in sample.columns])
    try:
        with stage(0, 0.9):
            arrays = _read_blocks(text, blocks, separator, decimal, plain)
    except (_Irregular, UnicodeDecodeError):
        return None
    names = [column.name for column in sample.columns]
    with stage(0.9, 1):
        columns = typed_columns(names, arrays, given or None, separator != ";")
    mixed = not options.decimal and any(column.marks - {decimal} for column in columns)
    if mixed or _needs_closer_look(columns, sample):
        return None
    columns = [
        replace(a, marks=a.marks | b.marks) for a, b in zip(columns, sample.columns, strict=True)
    ]
    left_out = [each for each in sample.left_out if not each.endswith(f": {EMPTY}.")]
    left_out += [f"{list_lines(empty.tolist())}: {EMPTY}."] if len(empty) else []
    return replace(sample, columns=columns, lines=lines, left_out=tuple(left_out))


def _bare(decimal: str) -> re.Pattern[str]:
    """A number with nothing around it. Leading zeros would make it a code."""
    return re.compile(
        rf"(?!0\d+$)[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII
    )


def _is_plain(column: Column, decimal: str) -> bool:
    spelt = named_like_id(column.name) or (named_like_label(column.name) and not column.whole)
    if column.coded or not column.present or spelt:
        return False
    bare = _bare(decimal)
    return all(is_missing(cell) or bare.fullmatch(cell) for cell in column.cells(slice(None)))


def _blocks(
    text: _Text, first_line: int, separator: str
) -> tuple[list[_Block], np.ndarray, np.ndarray]:
    """The blocks, the numbers of the lines with rows, and those of the empty lines."""

    def measure(index: int, _: int) -> tuple[np.ndarray, np.ndarray]:
        check_interrupted()
        return _measure_lines(text.block(index), separator)

    lengths, blanks = zip(*of_chunks(measure, len(text), 1), strict=True)
    kept = ~(blank := np.concatenate(blanks))
    kept[: first_line - 1] = False
    masks = np.split(kept, np.cumsum([len(each) for each in lengths])[:-1])
    firsts = accumulate((int(np.count_nonzero(mask)) for mask in masks), initial=0)
    blocks = list(map(_Block, lengths, masks, firsts))
    return blocks, 1 + np.flatnonzero(kept), 1 + np.flatnonzero(blank)


def _measure_lines(text: np.ndarray, separator: str) -> tuple[np.ndarray, np.ndarray]:
    """Each line's length, and whether it holds only spaces, quotes and separators."""
    filler = np.zeros(256, bool)
    filler[list(f'{separator} \t"\r\n'.encode())] = True
    ends = np.flatnonzero(text == ord("\n")) + 1
    starts = np.append(0, ends[:-1])
    blank = filler[text[starts]] & filler[text[np.maximum(ends - 3, starts)]]
    if blank.any():  # by its two ends, which spares most blocks this pass
        blank = np.logical_and.reduceat(filler[text], starts)
    return ends - starts, blank


def _read_blocks(
    source: _Text,
    blocks: list[_Block],
    separator: str,
    decimal: str,
    plain: np.ndarray,
) -> list[np.ndarray]:
    """The columns: numbers for the plain ones, and text for the others."""
    from gridlab.kernels.cells import split_cells

    numbers = np.empty((len(plain), sum(np.count_nonzero(block.kept) for block in blocks)))
    texts = {
        column: np.empty(numbers.shape[1], object) for column in np.flatnonzero(~plain).tolist()
    }
    bare = _bare(decimal)

    def number(cell: str) -> float:
        cell = cell.strip()
        if not is_missing(cell) and not bare.fullmatch(cell):
            raise _Irregular
        return np.nan if is_missing(cell) else float(cell.replace(decimal, "."))

    def read(index: int, _: int) -> None:
        report(index / len(blocks))
        (lengths, kept, first), text = blocks[index], source.block(index)
        rows = np.count_nonzero(kept)
        text = text if rows == len(kept) else text[kept.repeat(lengths)]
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
    """Whether there may be a doubt, a note, a total, or an ID too long for a double."""
    for column, before in zip(columns, sample.columns, strict=True):
        if (
            before.doubt
            or column.doubt
            or (before.numeric and len(column.strays) > len(before.strays))
        ):
            return True
        if not np.array_equal(column.numbers[: sample.rows], before.numbers, equal_nan=True):
            return True
        if column.text is None and before.whole and np.fmax.reduce(abs(column.numbers)) >= 1e15:
            return True
    alone = np.logical_and.reduce([column.missing for column in columns[1:]]) & ~columns[0].missing
    noted = columns[0].text is not None and any(": " in cell for cell in columns[0].cells(alone))
    return noted or ends_in_summary(columns)
