"""The rows of a text file through duckdb.

duckdb turns the bare numbers of full rows into arrays. It only marks any other row, which `Grid`
then reads as it does the first rows. So an odd row costs the time of one row.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

import numpy as np

from gridlab.data.readers.cells import MISSING_WORDS, is_bare, is_missing
from gridlab.data.readers.engine import connect, fetch_columns, literal, path_literal
from gridlab.data.readers.grid import EMPTY, Grid
from gridlab.data.readers.roles import named_like_id, named_like_label
from gridlab.data.readers.splitting import Row, split_rows
from gridlab.data.readers.table import Column, check_size
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, report, stage

_BLOCK = 1 << 19
# In the copy, this stands for a line break within a cell.
_BREAK = "\x1e"


def read_columns(
    file: TextIO, size: int, grid: Grid, head: list[Row]
) -> tuple[list[Column], np.ndarray]:
    """The columns, and each row's line."""
    sample = replace(grid).columns(head)[0]
    shown = frozenset().union(*(column.marks for column in sample))
    marks = [_bare_mark(column, shown, grid) for column in sample]
    separator = grid.separator if grid.separator.isascii() else "\t"
    with TemporaryDirectory() as folder, (path := Path(folder, "rows")).open("w+b") as copy:
        with stage(0, 0.25):
            lengths, lines = _write_copy(file, size, grid.separator, separator, copy)
        filled = lengths > 1
        grid.left_out[EMPTY] += lines[~filled].tolist()
        starts, lines = (np.cumsum(lengths) - lengths)[filled], lines[filled]
        check_size(len(lines), len(sample), bytes_a_cell=18)
        with stage(0.25, 0.8):
            *arrays, odd = _query(path, separator, sample, marks)
        if len(odd) != len(lines):
            raise GridlabError("The file's quotes leave it unclear where its rows end.")
        odd |= lines <= head[-1][0]
        odd_rows = split_rows(_lines_at(copy, starts[odd]), separator)
        numbered = zip(lines[odd].tolist(), (cells for _, cells in odd_rows), strict=True)
        texts, careful_lines = grid.texts(numbered)
        kept = ~odd
        kept[np.searchsorted(lines, careful_lines)] = True
        careful = np.flatnonzero(odd[kept])
        first, stop = int(kept.argmax()), len(kept) - int(kept[::-1].argmax())
        rows = slice(first, stop) if kept[first:stop].all() else kept  # A slice copies nothing.
        with stage(0.8, 1):
            columns = _merged(grid, [array[rows] for array in arrays], texts, careful, marks)
        for index, (column, mark) in enumerate(zip(columns, marks, strict=True)):
            if mark is not None and (column.coded or not column.numeric):  # It is text after all.
                only = [None if at == index else "" for at in range(len(marks))]
                text = _query(path, separator, sample, only)[index][rows]
                columns[index] = replace(column, text=text)
    return columns, lines[rows]


def _bare_mark(column: Column, shown: frozenset[str], grid: Grid) -> str | None:
    """The decimal mark of a column of bare numbers, "" if that is open, and None for any other."""
    marks = grid.options.decimal or "".join(column.marks or shown)
    usual = "" if marks or grid.separator == ";" else "."
    mark = marks if len(marks) == 1 else usual
    if _spelt(column) and not column.whole:
        return None
    bare = all(is_bare(cell, mark) or is_missing(cell) for cell in column.cells(slice(None)))
    return mark if bare and not column.coded else None


def _spelt(column: Column) -> bool:
    return named_like_id(column.name) or named_like_label(column.name)


def _write_copy(
    file: TextIO, size: int, separator: str, new_separator: str, copy: BinaryIO
) -> tuple[np.ndarray, np.ndarray]:
    """Write UTF-8 with a row on each line and regular quotes, which duckdb reads in parallel.

    Returns the length of each line of the copy, and its first line in the file.
    """
    lengths, lines, line = [], [], 1
    while text := file.read(_BLOCK):
        report(copy.tell() / size)
        text += file.readline()
        if '"' in text:
            text += "".join(_to_closing_quote(text, file))
        elif separator == " ":
            text = "\n".join([" ".join(each.split()) for each in text.split("\n")])
        block = np.frombuffer(bytearray(text.removesuffix("\n") + "\n", "utf-8"), np.uint8)
        quotes = np.flatnonzero(block == ord('"')) if '"' in text else np.empty(0, int)
        if separator != new_separator or (len(quotes) and not _regular(block, quotes, separator)):
            block = _rewritten(text, file, line, separator, new_separator)
            quotes = np.flatnonzero(block == ord('"'))
        breaks = np.flatnonzero(block == ord("\n"))
        inside = np.searchsorted(quotes, breaks) % 2 == 1
        block[breaks[inside]] = ord(_BREAK)
        lengths.append(np.diff(breaks[~inside], prepend=-1))
        lines.append(line + np.append(0, np.flatnonzero(~inside)[:-1] + 1))
        line += len(breaks)
        copy.write(block.data)
    copy.flush()
    return np.concatenate(lengths), np.concatenate(lines)


def _to_closing_quote(text: str, file: TextIO) -> Iterator[str]:
    quotes = text.count('"')
    for line in islice(file, 100 if quotes % 2 else 0):
        yield line
        if (quotes := quotes + line.count('"')) % 2 == 0:
            return


def _regular(block: np.ndarray, quotes: np.ndarray, separator: str) -> bool:
    """Whether quotes stand only around whole cells, or doubled within them (RFC 4180)."""
    beside = np.append(block[quotes[::2] - 1], block[quotes[1::2] + 1])
    fitting = np.isin(beside, list(f'{separator}"\n'.encode())).all()
    return separator != " " and len(quotes) % 2 == 0 and bool(fitting)


def _rewritten(text: str, file: TextIO, line: int, separator: str, new: str) -> np.ndarray:
    """The block's rows as the csv module reads them. The last may go on in `file`."""
    own, rewritten = io.StringIO(text), io.StringIO()
    writer = csv.writer(rewritten, delimiter=new, lineterminator="\n")
    for _, cells in split_rows(chain(own, file), separator, first_line=line):
        writer.writerow(cells)
        if own.tell() == len(text):
            break
    return np.frombuffer(bytearray(rewritten.getvalue(), "utf-8"), np.uint8)


def _query(
    path: Path, separator: str, sample: list[Column], marks: list[str | None]
) -> list[np.ndarray]:
    """Each column's numbers, or its text where it has no mark. Then, which rows are odd."""
    width = len(marks)
    missing = ", ".join(map(literal, sorted(MISSING_WORDS)))
    selected, numbers, odd = [], [], [f"c{width - 1} IS NULL", f"c{width} IS NOT NULL"]
    for index, (column, mark) in enumerate(zip(sample, marks, strict=True)):
        cell, value = f"c{index}", f"v{index}"
        if mark is None:
            selected.append(f"replace(trim({cell}, ' \t{_BREAK}'), '{_BREAK}', '\n') AS {value}")
            continue
        digits = f"replace({cell}, ',', '.')" if mark == "," else cell
        selected.append(f"try_cast({digits} AS DOUBLE) AS {value}")
        numbers.append(f"{value} IS NULL")
        odd.append(f"({value} IS NULL AND lower(trim({cell})) NOT IN ({missing}))")
        odd.append(f"contains({cell}, '_')")  # To duckdb, 1_0 is ten.
        if mark != ".":
            odd.append(f"contains({cell}, '.')")
        if column.whole:  # A number would not keep a leading zero, a long ID or its spelling.
            odd.append(f"({cell} >= '00' AND {cell} < '0:') OR abs({value}) >= 1e15")
            odd += [f"try_cast({value} AS BIGINT)::VARCHAR != {cell}"] * _spelt(column)
    odd.append(f"({' AND '.join(numbers or ['true'])})")
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(width + 1))
    with connect() as database:
        return fetch_columns(
            database,
            f"SELECT {', '.join(selected)}, coalesce({' OR '.join(odd)}, false) AS odd "
            f"FROM read_csv({path_literal(path)}, columns = {{{columns}}}, auto_detect = false, "
            f"header = false, delim = {literal(separator)}, quote = '\"', escape = '\"', "
            "new_line = '\\n', nullstr = '\x1f', null_padding = true, strict_mode = false, "
            "hive_partitioning = false, max_line_size = 16000000)",
        )


def _lines_at(copy: BinaryIO, starts: np.ndarray) -> Iterator[str]:
    for start in starts.tolist():
        copy.seek(start)
        yield copy.readline().decode().replace(_BREAK, "\n")


def _merged(
    grid: Grid,
    arrays: list[np.ndarray],
    texts: list[np.ndarray],
    careful: np.ndarray,
    marks: list[str | None],
) -> list[Column]:
    """duckdb's `arrays`, with the cells in `texts` at the rows `careful`."""
    for index, array in enumerate(arrays):
        if marks[index] is None:
            array[careful] = texts[index]
            texts[index] = array
    columns = grid.parse(texts, careful)
    shown = frozenset().union(*(column.marks for column in columns))
    for index, (part, numbers, mark) in enumerate(zip(columns, arrays, marks, strict=True)):
        if mark is None:
            continue
        check_interrupted()
        numbers[careful] = np.nan
        missing, doubt = np.isnan(numbers), part.doubt
        belied = mark and not grid.options.decimal and mark not in (part.marks or shown or {mark})
        if belied and (numbers % 1 > 0).any():
            doubt = f'The column "{part.name}" is ambiguous: points and commas both occur in the '
            doubt += "file's numbers. Set the decimal mark."
        numbers[careful], missing[careful] = part.numbers, part.missing
        text = None
        if len(part.strays) or part.coded or (_spelt(part) and not part.whole):
            text = np.full(len(numbers), "", object)
            text[careful] = part.text
        column = replace(part, numbers=numbers, missing=missing, text=text, doubt=doubt)
        columns[index] = replace(column, coded=part.coded and column.whole)
    return columns
