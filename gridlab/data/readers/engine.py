"""duckdb, as the readers of large tables use it: offline, cancellable and brief on the GIL."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.monitor import Monitor
from gridlab.data.readers.numerals import TEXT
from gridlab.data.table import check_size

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@contextmanager
def connect() -> Iterator["DuckDBPyConnection"]:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config={**offline, "temp_directory": ""}) as database:
        database.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        yield database


def literal(text: str) -> str:
    """Text as an SQL string. Bound parameters would make duckdb import pandas, if it is there."""
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """duckdb takes a path for a pattern, in which brackets match a special character itself."""
    return literal(re.sub(r"[\[*?]", r"[\g<0>]", str(path)))


def fetch_columns(database: "DuckDBPyConnection", query: str, monitor: Monitor) -> list[np.ndarray]:
    """The result's columns: floats with NaN for NULL, or text with "" for NULL."""
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(database.execute, f"CREATE TABLE result AS {query}")
        try:
            while not wait([job], timeout=0.05).done:
                monitor.report(0.8 * max(database.query_progress(), 0) / 100)
        finally:
            if not job.done():
                database.interrupt()
        job.result()
    rows = database.execute("SELECT count(*) FROM result").fetchall()[0][0]
    empty = database.execute("SELECT * FROM result LIMIT 0").fetchnumpy().values()
    check_size(rows, len(empty))
    columns = [np.empty(rows, each.dtype if each.dtype.kind == "f" else TEXT) for each in empty]
    cost = sum(1 if column.dtype.kind == "f" else 10 for column in columns)
    for block in row_blocks(rows, cost, cells=1 << 21):
        monitor.report(0.8 + 0.2 * block.start / rows)
        where = f"rowid >= {block.start} AND rowid < {block.stop}"
        parts = database.execute(f"SELECT * FROM result WHERE {where}").fetchnumpy().values()
        for column, part in zip(columns, parts, strict=True):
            column[block] = np.ma.filled(
                np.ma.asarray(part), "" if column.dtype == TEXT else np.nan
            )
    return columns
