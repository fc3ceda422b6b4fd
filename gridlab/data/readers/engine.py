"""duckdb, as the readers of large tables use it: offline, cancellable and brief on the GIL."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from gridlab.progress import report

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

T = TypeVar("T")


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


def watch_query(database: "DuckDBPyConnection", query: Callable[[], T]) -> T:
    """What `query` returns. It runs on another thread, so that this one can report and cancel."""
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(query)
        try:
            while not wait([job], timeout=0.05).done:
                report(max(database.query_progress(), 0) / 100)
        finally:
            if not job.done():
                database.interrupt()
        return job.result()


def fetch_columns(database: "DuckDBPyConnection", query: str) -> list[np.ndarray]:
    """The result's columns: floats with NaN for NULL, or text with "" for NULL."""
    # Unlike a connection's, a relation's fetch lets go of the GIL as it goes.
    columns = list(watch_query(database, database.sql(query).fetchnumpy).values())
    for column in filter(np.ma.isMaskedArray, columns):
        np.asarray(column)[np.ma.getmaskarray(column)] = np.nan if column.dtype.kind == "f" else ""
    return [np.asarray(column) for column in columns]
