"""Leaving rows out of a data set, by a condition or by their numbers."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gridlab.data.conditions import UnknownColumn, matching_rows
from gridlab.data.dataset import Dataset
from gridlab.data.names import shorten
from gridlab.data.readable import count
from gridlab.data.source import Source
from gridlab.errors import GridlabError


def leave_out(data: Dataset, condition: str | None = None, rows: Iterable[int] = ()) -> Dataset:
    """`data` without the rows that meet `condition`, and those with these numbers, from 1.

    The other rows keep their numbers. The source says what was left out, so it gives them again.
    """
    numbers = sorted({int(row) for row in rows})
    kept = without(data, condition, numbers)
    if kept is data or not data.source:
        return kept
    before = data.source.options
    conditions = [each for each in (before.leave_out, condition) if each]
    changes = {
        "leave_out": " or ".join(conditions) or None,
        "leave_out_rows": sorted({*before.leave_out_rows, *numbers}),
    }
    return replace(kept, source=replace(data.source, options=before.model_copy(update=changes)))


def without(data: Dataset, condition: str | None, numbers: list[int], fewest: int = 2) -> Dataset:
    condition = (condition or "").strip()
    if not (condition or numbers):
        return data
    if data.image:
        raise GridlabError("An image's pixels are left out by its no-data value or its mask.")
    dropped, told = np.isin(data.row_numbers, numbers), []
    if numbers:
        if (last := max(numbers)) > data.row_numbers[-1] and not data.left_out:
            raise GridlabError(f"There is no row {last:,}: the last is {data.row_numbers[-1]:,}.")
        listed = shorten(", ".join(map(str, numbers[:40])), 100)
        told.append(f"{_rows(dropped)}, excluded by number: {listed}.")
    if condition:
        # A label comes last, so that a column of categories is compared by its words.
        columns = dict(zip(data.features, data.values.T, strict=True)) | data.labels
        met = matching_rows(condition, columns)
        told.append(f"{_rows(met)}, excluded by the condition {shorten(condition, 200)}.")
        dropped |= met
    if np.count_nonzero(~dropped) < fewest:
        raise GridlabError(f"That leaves out {_rows(dropped)} of {len(dropped):,}: too few remain.")
    kept = data.take(np.flatnonzero(~dropped))
    return replace(kept, draw=None, left_out=(*data.left_out, *told))


def without_like(data: Dataset, trained: Dataset) -> Dataset:
    """A second table under its own options, or else under the condition of the first."""
    own = (data.source or Source()).options
    data = without(data, own.leave_out, own.leave_out_rows, fewest=1)
    condition = (trained.source or Source()).options.leave_out if own.leave_out is None else None
    try:
        kept = without(data, condition, [], fewest=1)
    except UnknownColumn:
        note = f"No row is left out: this file lacks a column of “{shorten(condition or '', 200)}”."
        return replace(data, notes=(*data.notes, note))
    if gone := len(data.values) - len(kept.values):
        note = f"As in training, the condition leaves out {gone:,} of {len(data.values):,} rows."
        return replace(kept, notes=(*kept.notes, note))
    return data


def _rows(mask: np.ndarray) -> str:
    return count(int(mask.sum()), "row")
