"""A table as a CSV or Parquet file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridlab.data.readers.engine import connect, watch_query
from gridlab.lab.files import replacing
from gridlab.progress import check_interrupted, report, stage

TABLE_SUFFIXES = (".csv", ".parquet")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


class OutputColumn(NamedTuple):
    name: str
    cells: np.ndarray  # NaN or masked where there is no value
    own: bool = True  # named by gridlab, and not by the user's file
    words: Sequence[str] = ()  # where the cells are only numbers for these


Columns = list[OutputColumn]


def write_table(table: Columns, path: Path) -> None:
    import duckdb

    csv = path.suffix.lower() == ".csv"
    names = _distinct([each._replace(name=as_text(each.name)) for each in table] if csv else table)
    columns = dict(zip(names, (_cells(each, csv) for each in table), strict=True))
    report(0.5)
    with replacing(path) as temporary, connect() as database:
        # Names and cells go in as data, and the path as an argument: none is part of a query.
        database.register("result", columns)
        result = database.table("result")
        write = result.write_csv if csv else result.write_parquet
        try:
            with stage(0.5, 1):
                watch_query(database, lambda: write(str(temporary), use_tmp_file=False))
        except duckdb.IOException as error:
            # The system's own words come last, after the name of the temporary file.
            raise OSError(str(error).rpartition(": ")[2].partition('"')[0]) from error
        report(1)


def _cells(column: OutputColumn, csv: bool) -> np.ndarray:
    cells = column.cells
    if column.words:
        words = map(as_text, column.words) if csv else column.words
        return np.array([*words, ""], object)[np.ma.filled(cells, -1)]
    if cells.dtype.kind in "biuf":
        return cells
    check_interrupted()
    texts: Iterable[str] = map(str, cells.tolist())
    return np.fromiter(map(as_text, texts) if csv else texts, object, len(cells))


def as_text(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for a formula."""
    return "'" + cell if cell.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell


def _distinct(table: Columns) -> list[str]:
    """Names that differ in more than case. gridlab's own never change, so scripts can use them."""
    taken = {column.name.lower() for column in table if column.own}
    names = []
    for name, _, own, _ in table:
        while not own and name.lower() in taken:
            name += "_data"
        taken.add(name.lower())
        names.append(name)
    return names
