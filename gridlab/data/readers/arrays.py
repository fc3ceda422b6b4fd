"""NumPy's, SciPy's and MATLAB's arrays. Pickled objects are never loaded."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.sheets import choose_sheet
from gridlab.data.readers.table import MAX_CELLS, Table, check_size, column_names
from gridlab.errors import GridlabError


def read_numpy(path: Path, options: ReadOptions) -> Table:
    arrays = load_arrays(path, as_saved=options.sheet is not None)
    return _table(arrays[""], options) if "" in arrays else _archive_table(arrays, options)


def read_matlab(path: Path, options: ReadOptions) -> Table:
    return _archive_table(load_matlab(path), options)


def load_arrays(path: Path, as_saved: bool = False) -> dict[str, np.ndarray]:
    """The arrays by name. A file's one array, or its sparse matrix, has the name ""."""
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            if sum(member.file_size for member in loaded.zip.infolist()) > 8 * MAX_CELLS:
                raise GridlabError(f"{path.name} unpacks to more than {8 * MAX_CELLS:,} bytes.")
            if as_saved or not {"format", "shape", "data"} <= set(loaded.files):
                return {name: np.asarray(loaded[name]) for name in loaded.files}
    except GridlabError:
        raise
    except ValueError as error:
        raise GridlabError(
            f"{path.name} is damaged, or holds Python objects instead of an array of numbers."
        ) from error
    from scipy.sparse import load_npz

    return {"": dense(load_npz(path))}


def load_matlab(path: Path) -> dict[str, np.ndarray]:
    """The variables and their structures' fields, the largest first."""
    from scipy.io import loadmat

    try:
        pending = list(loadmat(path, simplify_cells=True).items())
    except NotImplementedError:
        raise GridlabError(f"{path.name} is in MATLAB's format 7.3. Save it with -v7.") from None
    arrays = {}
    for name, value in pending:
        if isinstance(value, dict):
            pending += [(f"{name}.{field}", inner) for field, inner in value.items()]
        elif hasattr(value, "shape") and not name.startswith("__"):
            arrays[name] = dense(value) if hasattr(value, "toarray") else value
    return dict(sorted(arrays.items(), key=lambda item: -item[1].size))


def dense(matrix: Any) -> np.ndarray:
    check_size(*matrix.shape)
    if hasattr(matrix, "check_format"):  # SciPy trusts the indices unless it is asked.
        matrix.check_format()
    return matrix.toarray(order="F")


def _archive_table(arrays: dict[str, np.ndarray], options: ReadOptions) -> Table:
    """One array as the table, with each vector of its length as a further column."""
    vectors = {name: a for name, a in arrays.items() if a.ndim == 1 and not a.dtype.names}
    names = sorted(arrays, key=lambda name: name in vectors)
    table = choose_sheet(names, options.sheet, lambda name: _table(arrays[name], options))
    chosen = str(table.found["sheet"])
    fitting = {name: array for name, array in vectors.items() if len(array) == table.rows}
    if chosen in vectors:
        columns = typed_columns(list(fitting), list(fitting.values()), options.decimal)
        return replace(table, columns=columns, named=True, declared=False)
    taken = [column.name for column in table.columns]
    names = column_names([*taken, *fitting], len(taken) + len(fitting))[len(taken) :]
    labels = typed_columns(names, list(fitting.values()), options.decimal)
    return replace(table, columns=table.columns + labels, labels=tuple(names))


def _table(array: np.ndarray, options: ReadOptions) -> Table:
    fields = array.dtype.names or ()
    if array.ndim == 0 or array.dtype.kind == "c":
        raise GridlabError("The array is not a table of real numbers.")
    width = len(fields) or math.prod(array.shape[1:])
    check_size(len(array), width)
    # A copy, so that the file is not held open.
    array = np.array(array) if isinstance(array, np.memmap) else array
    if any(array[name].ndim > 1 or array[name].dtype.kind in "cV" for name in fields):
        raise GridlabError("Each field of a structured array must hold one number or text a row.")
    vectors = [array[name] for name in fields] or list(array.reshape(len(array), width).T)
    notes = []
    if array.ndim > 2:
        shape = " × ".join(map(str, array.shape))
        notes.append(f"The {shape} array is read as {len(array):,} rows of {width:,} features.")
    if array.ndim == 3:
        notes.append("If it is a picture of height × width × bands, set the format to image.")
    columns = typed_columns(column_names(fields, width), vectors, options.decimal)
    return Table(columns, named=bool(fields), declared=not fields, notes=tuple(notes))
