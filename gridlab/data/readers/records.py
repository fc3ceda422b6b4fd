"""Parquet and JSON files, whose columns have types."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridlab.data.options import ReadOptions
from gridlab.data.readers.engine import connect, fetch_columns, literal, path_literal, watch_query
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.table import Table, check_size, column_names
from gridlab.errors import GridlabError
from gridlab.progress import stage

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NUMBER = re.compile(r"DOUBLE|FLOAT|DECIMAL\(.*\)|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)")
# A column's name, its expression in SQL, and its type.
Field = tuple[str, str, Any]


def read_parquet(path: Path, options: ReadOptions) -> Table:
    file = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    with connect() as database:
        fields = _fields(database, file)
        table = _table(database, file, fields, options)
        query = f"SELECT value FROM parquet_kv_metadata({path_literal(path)}) WHERE key = 'pandas'"
        stated = database.sql(query).fetchall()
    index = json.loads(stated[0][0]).get("index_columns", []) if stated else []
    labels = [
        column.name
        for column, (name, *_) in zip(table.columns, fields, strict=True)
        if name in index
    ]
    return replace(table, labels=tuple(labels))


def read_json(path: Path, options: ReadOptions) -> Table:
    """A list of records, a record a line, or an object that holds such a list."""
    file = (
        f"read_json({path_literal(path)}, hive_partitioning = false, sample_size = -1, "
        "map_inference_threshold = -1, field_appearance_threshold = 0, "
        f"maximum_object_size = {min(path.stat().st_size + 16, 1 << 30)})"
    )
    with connect() as database:
        with stage(0, 0.5):
            watch_query(database, lambda: database.execute(f"CREATE TABLE json AS FROM {file}"))
        rows, fields = "json", _fields(database, "json")
        lists = [sql for _, sql, kind in fields if re.fullmatch(r"STRUCT.*\[\]", str(kind))]
        if _count(database, rows) == 1 and lists:
            rows = f"(SELECT unnest(record) FROM (SELECT unnest({lists[0]}) AS record FROM json))"
        fields = list(_flattened(_fields(database, rows)))
        if _count(database, rows) == 1 or all(kind.id == "list" for _, _, kind in fields):
            raise GridlabError(
                f'{path.name} is not a list of records, such as [{{"a": 1}}, {{"a": 2}}]. '
                'From pandas, save it with orient="records".'
            )
        with stage(0.5, 1):
            return _table(database, rows, fields, options)


def _fields(database: "DuckDBPyConnection", rows: str) -> list[Field]:
    relation = database.sql(f"FROM {rows}")
    described = enumerate(zip(relation.columns, relation.types, strict=True), 1)
    return [(name, f"#{position}", kind) for position, (name, kind) in described]


def _flattened(fields: list[Field]) -> Iterator[Field]:
    for name, sql, kind in fields:
        if kind.id == "struct":
            inner = [(f"{name}.{key}", f"{sql}[{literal(key)}]", of) for key, of in kind.children]
            yield from _flattened(inner)
        else:  # A column that mixes numbers and words has the type JSON, and its words quotes.
            yield name, f"({sql} ->> '$')" if str(kind) == "JSON" else sql, kind


def _count(database: "DuckDBPyConnection", rows: str) -> int:
    return database.sql(f"SELECT count(*) FROM {rows}").fetchall()[0][0]


def _table(
    database: "DuckDBPyConnection", rows: str, fields: list[Field], options: ReadOptions
) -> Table:
    check_size(_count(database, rows), len(fields))
    selected = []
    for position, (_, sql, kind) in enumerate(fields):
        exact = bool(_NUMBER.fullmatch(kind := str(kind)))
        if exact and kind.endswith(("BIGINT", "HUGEINT")):  # Long IDs keep their digits.
            query = f"SELECT max(abs({sql}::DOUBLE)) FROM {rows}"
            exact = (database.sql(query).fetchall()[0][0] or 0) < 1e15
        target = "VARCHAR" if not exact else "FLOAT" if kind == "FLOAT" else "DOUBLE"
        selected.append(f"{sql}::{target} AS c{position}")
    with stage(0, 0.8):
        arrays = fetch_columns(database, f"SELECT {', '.join(selected)} FROM {rows}")
    # pandas stores an index without a name under one of its own.
    header = ["index" if name == "__index_level_0__" else name for name, *_ in fields]
    with stage(0.8, 1):
        return Table(typed_columns(column_names(header, len(header)), arrays, options.decimal))
