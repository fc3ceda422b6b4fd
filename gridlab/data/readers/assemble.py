"""From a table and its columns' roles to a data set."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.dataset import Dataset, Encoding
from gridlab.data.names import Names, match_key, shorten
from gridlab.data.readers.cells import natural_key, number_in, number_text
from gridlab.data.readers.roles import LIKE_CLASSES, TRAINING_ROLES, ColumnRole
from gridlab.data.readers.table import Column, Table, check_size
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, report

MAX_LEVELS = 1000

# A column that trains, under its feature's name, and how its categories become numbers.
Input = tuple[Column, Encoding | None]


def assemble(table: Table, choices: list[ColumnRole], source: Source, name: str) -> Dataset:
    if table.rows < 2:
        raise GridlabError(f"There are too few rows: {table.rows}. Training needs at least 2.")
    names = Names([choice.column.name for choice in choices])
    listed = [index for wanted in source.options.features for index in names.find(wanted)]
    ordered = [choices[index] for index in dict.fromkeys([*listed, *range(len(choices))])]
    inputs = [
        (choice.column, _encoding(choice)) for choice in ordered if choice.role in TRAINING_ROLES
    ]
    if not any(column.present for column, _ in inputs):
        if any(choice.column.numeric and choice.column.present for choice in choices):
            raise GridlabError("No column of numbers is a feature. Choose at least one.")
        raise GridlabError(
            f"The table has no numbers to train on in its columns ({names}). Check the separator "
            "and the decimal mark, or make a column of text categorical."
        )
    # A categorical or ordered column stays a label too, so that exports show its words.
    labels = [each for each in choices if each.role in ("label", "categorical", "ordered")]
    notes = [
        f'"{each.column.name}" is a label: it is mostly numbers, but {_strays(table, each.column)}.'
        for each in labels
        if each.reason == "text"
        and 2 * len(each.column.strays) <= each.column.present
        and not source.options.features
    ]
    notes += [
        f'"{each.column.name}" is a label: its few whole numbers look like classes.'
        for each in labels
        if each.reason == LIKE_CLASSES and each.role == "label" and not source.options.features
    ]
    return build(table, inputs, [each.column for each in labels], source, name, notes)


def build(
    table: Table,
    inputs: list[Input],
    labels: list[Column],
    source: Source,
    name: str,
    notes: Sequence[str],
) -> Dataset:
    notes = [*table.notes, *notes, *_notes_on_codes([column for column, _ in inputs] + labels)]
    features = [
        feature
        for column, encoding in inputs
        for feature in (encoding.features if encoding else [column.name])
    ]
    check_size(table.rows, len(features))
    vectors: list[np.ndarray] = []
    for column, encoding in inputs:
        check_interrupted()
        if encoding:
            vectors += _encode(table, column, encoding, notes)
        else:
            vectors.append(_numbers(table, column, notes))
    values = np.empty((table.rows, len(vectors)), np.result_type(*{v.dtype for v in vectors}))
    for rows in row_blocks(table.rows, min(len(vectors), 256)):
        report(rows.start / table.rows)
        values[rows] = np.array([vector[rows] for vector in vectors]).T
    return Dataset(
        values,
        features,
        {column.name: column.as_label() for column in labels},
        name,
        source=source,
        encodings=tuple(encoding for _, encoding in inputs if encoding),
        notes=tuple(notes),
        left_out=table.left_out,
        cofactors={name: table.cofactors[name] for name in features if name in table.cofactors},
        numbering=table.row_numbers,
    )


def _notes_on_codes(columns: list[Column]) -> Iterator[str]:
    if coded := [f'{" and ".join(each.codes)} in "{each.name}"' for each in columns if each.codes]:
        yield f"Evident codes count as missing: {shorten(', '.join(coded), 200)}."
    if limited := [f'{each.limits:,} in "{each.name}"' for each in columns if each.limits]:
        listed = shorten(", ".join(limited), 200)
        yield f"A detection limit <x counts as x/2, and >x as x: {listed}."


def _strays(table: Table, column: Column, rows: np.ndarray | None = None) -> str:
    rows = column.strays if rows is None else rows
    more = f", and {len(rows) - 1:,} more do likewise" if len(rows) > 1 else ""
    return f'{table.place(rows[0])} holds "{shorten(column.cells(rows[:1])[0])}"{more}'


def _numbers(table: Table, column: Column, notes: list[str]) -> np.ndarray:
    if column.doubt:
        raise GridlabError(column.doubt)
    if len(column.strays) == column.present > 0:
        raise GridlabError(
            f'The column "{column.name}" holds no numbers: {_strays(table, column)}. '
            "Make it a label, or a categorical or ordered feature."
        )
    if (infinite := np.isinf(column.numbers)).any():
        place = table.place(int(infinite.argmax()))
        raise GridlabError(
            f'There is an infinity in {place}, column "{column.name}".'
            " Correct it, or give inf and -inf as missing-value codes."
        )
    if len(column.strays):
        notes.append(
            f'In "{column.name}", what is not a number counts as missing: {_strays(table, column)}.'
        )
    return column.numbers


def _level_key(level: str) -> str:
    """Equal for "Male" and "male", and for 1 and 1.0."""
    value = number_in(level)
    return match_key(level) if math.isnan(value) or len(level) > 15 else number_text(value)


def levels_of(column: Column) -> list[str]:
    """The column's categories: numbers by size, then words in natural order."""
    levels: dict[str, str] = {}
    for rows in row_blocks(len(column.missing), cells=1 << 14):
        cells = dict.fromkeys(column.cells(rows.start + np.flatnonzero(~column.missing[rows])))
        for cell in cells:
            levels.setdefault(_level_key(cell), cell)
        if len(levels) > MAX_LEVELS:
            raise GridlabError(
                f'The column "{column.name}" has more than {MAX_LEVELS:,} categories, the limit.'
            )
    return sorted(
        levels.values(),
        key=lambda level: (np.nan_to_num(number_in(level), nan=np.inf), natural_key(level)),
    )


def _encoding(choice: ColumnRole) -> Encoding | None:
    if choice.role == "feature":
        return None
    name, found = choice.column.name, levels_of(choice.column)
    if choice.role == "categorical":
        return Encoding(name, "categorical", tuple(found))
    levels = choice.levels or found
    keys = {_level_key(level) for level in levels}
    if unranked := [level for level in found if _level_key(level) not in keys]:
        raise GridlabError(f'The order of "{name}" lacks {shorten(", ".join(unranked))}.')
    if len(keys) < len(levels):
        raise GridlabError(f'The order of "{name}" lists a category twice.')
    return Encoding(name, "ordered", tuple(levels))


def _encode(table: Table, column: Column, encoding: Encoding, notes: list[str]) -> list[np.ndarray]:
    rank_of = {_level_key(level): rank for rank, level in enumerate(encoding.levels)}
    ranks = np.empty(table.rows, np.float32)
    for rows in row_blocks(table.rows):
        cells = column.cells(rows)
        known = {cell: rank_of.get(_level_key(cell), math.nan) for cell in set(cells)}
        ranks[rows] = [known[cell] for cell in cells]
    ranks[column.missing] = np.nan
    if len(unknown := np.flatnonzero(np.isnan(ranks) & ~column.missing)):
        notes.append(
            f'In "{column.name}", a category that the map was not trained on counts as missing: '
            f"{_strays(table, column, unknown)}."
        )
    if encoding.kind == "ordered":
        return [ranks]
    zero_or_missing = ranks * 0
    return [zero_or_missing + (ranks == rank) for rank in range(len(encoding.levels))]
