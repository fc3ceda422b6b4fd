"""The fast way through a large, regular UTF-8 file.

It gives the table that `read_grid` would, or None where a row needs that closer look.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from gridlab.data.monitor import Monitor
from gridlab.data.options import ReadOptions
from gridlab.data.readers.engine import connect, fetch_columns, literal, path_literal
from gridlab.data.readers.grid import ends_in_summary
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.roles import named_like_id
from gridlab.data.table import Column, Table, check_size

# The usual spellings of a missing number. Any other sends the file the slow way.
_MISSING = ("", "NA", "N/A", "n/a", "?", "null", "NULL", "None", "-", ".", "#N/A")


def read_rest(path: Path, sample: Table, options: ReadOptions, monitor: Monitor) -> Table | None:
    """Read the whole file in the layout of `sample`, the table of its first rows."""
    if "separator" not in sample.found or sample.notes or sample.lines is None or not sample.rows:
        return None
    import duckdb

    lines = np.arange(sample.lines[0], _count_lines(path, monitor) + 1)
    check_size(len(lines), len(sample.columns), bytes_a_cell=22)  # duckdb holds a copy
    plain = [_is_plain(column, str(sample.found["decimal"])) for column in sample.columns]
    try:
        with connect() as database:
            query = _query(path, sample, plain, int(sample.lines[0]))
            arrays = fetch_columns(database, query, monitor.part(0, 0.9))
    except duckdb.Error:
        return None
    if len(arrays[0]) != len(lines):
        return None  # Blank lines, or cells of several lines: the rows' lines are unknown.
    names = [column.name for column in sample.columns]
    columns = typed_columns(names, arrays, options.decimal, monitor.part(0.9, 1))
    # Only the sample was judged with all the columns' decimal marks in view.
    columns = [replace(column, doubt="") for column in columns]
    if _needs_closer_look(columns, sample):
        return None
    return replace(sample, columns=columns, lines=lines)


def _is_plain(column: Column, decimal: str) -> bool:
    if column.coded or not column.present or named_like_id(column.name):
        return False
    bare = re.compile(rf"[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?|nan|NaN")
    return all(cell in _MISSING or bare.fullmatch(cell) for cell in column.cells(slice(None)))


def _query(path: Path, sample: Table, plain: list[bool], first: int) -> str:
    kinds = ", ".join(
        f"'c{index}': '{'DOUBLE' if is_plain else 'VARCHAR'}'"
        for index, is_plain in enumerate(plain)
    )
    selected, nulls = "*", "nullstr = [" + ", ".join(map(literal, _MISSING)) + "]"
    decimal = f"decimal_separator = {literal(str(sample.found['decimal']))}"
    if not all(plain):
        # duckdb's list of NULL words holds for every column, and would blank the label "NA".
        kinds, nulls = kinds.replace("DOUBLE", "VARCHAR"), "nullstr = ''"
        words = ", ".join(map(literal, _MISSING))
        digits = "c{0}" if sample.found["decimal"] == "." else "translate(c{0}, ',.', '.x')"
        # Not IN: duckdb makes a join of that, and a join does not keep the rows' order.
        absent = f"CASE WHEN NOT list_contains([{words}], c{{0}}) THEN error('no number') END"
        number = f"coalesce(TRY_CAST({digits} AS DOUBLE), {absent})"
        selected = ", ".join(
            (number if is_plain else "c{0}").format(index) for index, is_plain in enumerate(plain)
        )
    return (
        f"SELECT {selected} FROM read_csv({path_literal(path)}, auto_detect = false, "
        f"header = false, skip = {first - 1}, columns = {{{kinds}}}, {nulls}, {decimal}, "
        f"delim = {literal(str(sample.found['separator']))}, quote = '\"', escape = '\"', "
        "hive_partitioning = false, compression = 'none')"
    )


def _count_lines(path: Path, monitor: Monitor) -> int:
    """The number of the last line that is not blank."""
    breaks, last = 0, b""
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            monitor.check()
            breaks += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            last = last[-4096:] + block[-4096:]
    return breaks + 1 - last[len(last.rstrip()) :].count(b"\n")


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
