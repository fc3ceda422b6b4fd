"""NumPy's .npy and .npz files. Pickled objects are never loaded."""

import math
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.sheets import choose_sheet
from gridlab.data.readers.table import MAX_CELLS, Table, check_size, column_names
from gridlab.errors import GridlabError


def read(path: Path, options: ReadOptions) -> Table:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return _table(loaded, options)
        with loaded:
            if sum(member.file_size for member in loaded.zip.infolist()) > 8 * MAX_CELLS:
                raise GridlabError(f"{path.name} unpacks to more than {8 * MAX_CELLS:,} bytes.")
            arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
    except GridlabError:
        raise
    except (ValueError, EOFError, BadZipFile, TokenError, zlib.error) as error:
        raise GridlabError(
            f"{path.name} is damaged, or holds Python objects instead of an array of numbers."
        ) from error
    return _archive_table(arrays, options)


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
    columns = typed_columns(column_names(fields, width), vectors, options.decimal)
    return Table(columns, named=bool(fields), declared=not fields, notes=tuple(notes))
