"""A table whose rows are the features, as spectra and gene tables are often saved."""

from dataclasses import replace

import numpy as np

from gridlab.data.names import shorten
from gridlab.data.readers.table import Column, Table, check_size, column_names
from gridlab.errors import GridlabError


def transposed(table: Table) -> Table:
    """Each column of numbers becomes a row. The first column may name the features."""
    check_size(len(table.columns), table.rows, bytes_a_cell=20)
    first, *others = table.columns
    steps = np.diff(first.numbers)
    axis = not table.declared and table.rows > 2 and ((steps > 0).all() or (steps < 0).all())
    named = bool(axis or first.coded or not first.numeric)
    candidates = others if named else table.columns
    kept = [column for column in candidates if len(column.strays) < column.present]
    if not kept:
        raise GridlabError("The table has no column of numbers to make a row of.")
    if doubt := next((column.doubt for column in kept if column.doubt), ""):
        raise GridlabError(doubt)
    names = column_names([*(first.cells(slice(None)) if named else [])], table.rows)
    numbers = np.column_stack([column.numbers for column in kept])
    columns = list(map(Column.of_numbers, names, numbers))
    for row in np.unique(np.concatenate([column.strays for column in kept])):
        cells = np.array([column.cells(slice(row, row + 1))[0] for column in kept], object)
        missing = np.array([column.missing[row] for column in kept])
        columns[row] = replace(columns[row], text=cells, missing=missing)
    label = column_names([*names, "name"], len(names) + 1)[-1]
    if table.named:
        columns.append(Column.of_words(label, [column.name for column in kept]))
    lost = shorten(", ".join(column.name for column in candidates if column not in kept))
    left_out = (*table.left_out, f"{lost}: no numbers.") if lost else table.left_out
    table = replace(table, columns=columns, named=named, declared=True, left_out=left_out)
    return replace(table, labels=(), lines=None, row_numbers=None, cofactors={})
