"""Parquet files."""

import re
from pathlib import Path

from gridlab.data.options import ReadOptions
from gridlab.data.readers.engine import connect, fetch_columns, path_literal
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.table import Table, check_size, column_names
from gridlab.errors import GridlabError
from gridlab.progress import stage

_NUMBER = re.compile(r"DOUBLE|FLOAT|DECIMAL\(.*\)|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)")


def read(path: Path, options: ReadOptions) -> Table:
    import duckdb

    file = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    try:
        with connect() as database:
            described = database.execute(f"DESCRIBE SELECT * FROM {file}").fetchall()
            rows = database.execute(f"SELECT count(*) FROM {file}").fetchall()[0][0]
            check_size(rows, len(described))
            selected = []
            for position, (_, kind, *_) in enumerate(described, 1):
                exact = bool(_NUMBER.fullmatch(kind))
                if exact and kind.endswith(("BIGINT", "HUGEINT")):  # Long IDs keep their digits.
                    query = f"SELECT max(abs(#{position}::DOUBLE)) FROM {file}"
                    exact = (database.execute(query).fetchall()[0][0] or 0) < 1e15
                target = "VARCHAR" if not exact else "FLOAT" if kind == "FLOAT" else "DOUBLE"
                selected.append(f"#{position}::{target} AS c{position}")
            query = f"SELECT {', '.join(selected)} FROM {file}"
            with stage(0, 0.8):
                arrays = fetch_columns(database, query)
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise GridlabError(
            f"{path.name} is not a Parquet file that can be read: {reason}"
        ) from error
    # pandas stores its index under a name of its own.
    header = ["index" if name == "__index_level_0__" else name for name, *_ in described]
    with stage(0.8, 1):
        return Table(typed_columns(column_names(header, len(header)), arrays, options.decimal))
