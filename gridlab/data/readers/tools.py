"""The tables of other tools, which state their columns' roles: Weka, Orange, ESOM and libsvm."""

import re
from pathlib import Path

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers import delimited
from gridlab.data.readers.arrays import dense
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.structure import TableLayout, used_width
from gridlab.data.readers.table import Column, Table, column_names
from gridlab.errors import GridlabError

_ORANGE_NUMBERS = {"c", "continuous", "numeric", "n", ""}
_ORANGE_TYPES = {"d", "discrete", "s", "string", "text", "t", "time"} | _ORANGE_NUMBERS
_ORANGE_FLAG = re.compile(r"(?<!\S)(c|class|m|meta|i|ignore|w|weight)(?!\S)")
_LIBSVM_ROW = re.compile(rb"[-+]?[\d.]+( qid:\d+)?( [1-9]\d*:[-+\d.eE]+){2,}\s*\n")


def read_arff(path: Path, options: ReadOptions) -> Table:
    from scipy.io.arff import loadarff

    with delimited.open_text(path) as file:
        try:
            rows, described = loadarff(file)
        except (NotImplementedError, ValueError) as error:
            raise GridlabError(
                f"Cannot read {path.name} as ARFF ({error}). Sparse rows, string attributes and "
                "categories outside ASCII are not read. In Weka, save it as CSV."
            ) from error
    names = column_names([name.strip("'\"") for name in described], len(described.names()))
    columns = typed_columns(names, [rows[name] for name in described], options.decimal)
    kinds = zip(names, described.types(), strict=True)
    return Table(columns, labels=tuple(name for name, kind in kinds if kind != "numeric"))


def orange_layout(head: list[Row]) -> TableLayout | None:
    """Names, types and flags. A type may list the categories. Other .tab files are plain text."""
    if len(head) < 4:
        return None
    (line, names), (_, types), (last, flags) = head[:3]
    if not set(types) & _ORANGE_TYPES - {""} or any(
        kind not in _ORANGE_TYPES and " " not in kind for kind in types
    ):
        return None
    labels = [index for index, kind in enumerate(types) if kind not in _ORANGE_NUMBERS]
    labels += [index for index, flag in enumerate(flags) if _ORANGE_FLAG.search(flag)]
    return TableLayout(used_width(names), last + 1, line, names, labels=labels)


def esom_layout(head: list[Row]) -> TableLayout | None:
    """Four lines start with %: rows, columns, each column's type (1 trains), and the names."""
    marked = [(line, cells) for line, cells in head if cells and cells[0].startswith("%")]
    if len(marked) < 4:
        return None
    (_, types), (line, names) = marked[2:4]
    types = " ".join(types).lstrip("%").split()
    names = [name for name in (names[0].lstrip("% "), *names[1:]) if name]
    labels = [index for index, kind in enumerate(types) if kind != "1"]
    return TableLayout(len(types), line + 1, line, names, labels=labels)


def is_libsvm(path: Path, start: bytes) -> bool:
    return bool(_LIBSVM_ROW.match(start))


def read_libsvm(path: Path, options: ReadOptions) -> Table:
    from sklearn.datasets import load_svmlight_file

    with path.open("rb") as file:
        matrix, classes = load_svmlight_file(file, zero_based=True)
    # Named by the file's own indices, a second file's features match wherever these start.
    first = int(not np.any(matrix.indices == 0))
    vectors = enumerate(dense(matrix).T[first:], first)
    columns = [Column.of_numbers(f"feature{index}", vector) for index, vector in vectors]
    columns.append(Column.of_numbers("class", classes))
    return Table(columns, declared=True, labels=("class",), sparse=True)
