"""What the Inspector lists: rows or units, searched and sorted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.dataset import Dataset
from gridlab.data.labels import LabelKind
from gridlab.data.readable import cell_text, percent, rounded
from gridlab.data.readers.engine import connect
from gridlab.lab.placed import Placed
from gridlab.lab.segmentation import Segmentation
from gridlab.maps.map import Map
from gridlab.measures.odd_rows import why_odd
from gridlab.workbench.display.measured import Measured

WHY_ODD = "What makes it odd"


class Field(NamedTuple):
    header: str
    cells: np.ndarray
    rows: np.ndarray | None = None  # each entry's cell, where the entries are a sample
    text: Callable[[Any], str] = cell_text
    worded: bool = False  # the cells are only numbers for words, which `text` gives

    def at(self, entries: Any) -> Any:
        return self.cells[entries if self.rows is None else self.rows[entries]]

    @property
    def numeric(self) -> bool:
        return self.cells.dtype.kind in "iuf" and not self.worded


@dataclass(frozen=True, eq=False)
class Listing:
    """An entry is a measured row, a placed row or a unit. `lines` are those listed, in order."""

    kind: str
    fields: list[Field]
    lines: np.ndarray
    units: np.ndarray  # of each entry
    sample: np.ndarray | None = None  # each entry's row, where they are only some of the rows

    def row(self, entry: int) -> int:
        return entry if self.sample is None else int(self.sample[entry])

    def lines_of(self, row: int) -> np.ndarray:
        return np.flatnonzero(
            (self.lines if self.sample is None else self.sample[self.lines]) == row
        )

    def only(self, kept: np.ndarray) -> "Listing":
        """The lines whose entries are `kept`."""
        return replace(self, lines=self.lines[kept[self.lines]])

    def searched(self, search: str) -> "Listing":
        """The lines with `search` in a text, or with that number in a cell."""
        if not (wanted := search.strip().casefold()):
            return self
        found, number = np.zeros(len(self.lines), bool), None
        with suppress(ValueError):
            number = float(wanted.replace("−", "-"))
        for field in self.fields:
            if not field.numeric:
                texts = map(field.text, field.at(self.lines).tolist())
                found |= np.fromiter((wanted in text.casefold() for text in texts), bool)
            elif number is not None:
                with np.errstate(over="ignore"):
                    found |= field.at(self.lines) == number
        return replace(self, lines=self.lines[found])

    def sorted(self, header: str, descending: bool) -> "Listing":
        """Empty cells come last either way."""
        field = next((each for each in self.fields if each.header == header), None)
        if field is None or not len(self.lines):
            return self
        cells = field.at(self.lines)
        if cells.dtype.kind in "biuf":
            keys = cells.astype(float)
            order = np.argsort(-keys if descending else keys, kind="stable")
        else:
            order = _text_order(cells, descending)
        return replace(self, lines=self.lines[order])


def _text_order(cells: np.ndarray, descending: bool) -> np.ndarray:
    """numpy would hold the interpreter's lock, and so the window, for the whole sort."""
    with connect() as database:
        database.register("texts", {"cell": cells, "line": np.arange(len(cells))})
        way = "DESC" if descending else "ASC"
        query = (
            f"SELECT line FROM texts ORDER BY nullif(lower(cell::TEXT), '') {way} NULLS LAST, line"
        )
        return np.asarray(database.sql(query).fetchnumpy()["line"])


def _named(segmentation: Segmentation, numbers: np.ndarray) -> Field:
    names = (*segmentation.names, "")  # −1 picks the last
    return Field(segmentation.noun.title(), numbers, text=names.__getitem__, worded=True)


def _unit_text(unit: int) -> str:
    return str(unit) if unit >= 0 else ""


def _error_field(errors: np.ndarray) -> Field:
    typical = float(np.nan_to_num(errors[:1000]).mean())
    return Field("Error", errors, text=partial(rounded, spread=typical, digits=3))


def _why_field(rows: Placed) -> Field:
    def why(row: int) -> str:
        if row < 0:
            return ""
        return why_odd(rows.map, rows.data.values[row], rows.winners[row], rows.trained.features)

    odd = np.where(rows.odd, np.arange(len(rows.odd)), -1)
    return Field(WHY_ODD, odd, text=why, worded=True)


def _told_field(name: str, cells: np.ndarray) -> Field:
    """A predicted label, its confidence, or a feature with its gaps filled."""
    if name.endswith("_confidence"):
        return Field(name, cells, text=percent)
    if cells.dtype.kind == "f" and (np.nan_to_num(cells) % 1).any():
        return Field(name, cells, text=partial(rounded, spread=float(np.nanstd(cells)), digits=3))
    return Field(name, cells)


def _around(
    results: list[Field], data: Dataset, kinds: dict[str, LabelKind], rows: np.ndarray | None
) -> list[Field]:
    """The row's number and its ID, then gridlab's results, then the rest of the file's columns."""
    own = {"Row", *(field.header for field in results)}

    def of_file(name: str, cells: np.ndarray) -> Field:
        # The sort goes by header, so a column of the file must not pass for a result.
        return Field(f"{name} (data)" if name in own else name, cells, rows)

    key = [name for name in data.labels if kinds.get(name) == "id"][:1]
    return [
        Field("Row", data.row_numbers, rows),
        *(of_file(name, data.labels[name]) for name in key),
        *results,
        *(of_file(name, cells) for name, cells in data.labels.items() if name not in key),
        *map(of_file, data.features, data.values.T),
    ]


def rows_listing(measured: Measured, kinds: dict[str, LabelKind]) -> Listing:
    data, winners = measured.data, measured.row_nearest[:, 0]
    results = [Field("Unit", winners, text=_unit_text), _error_field(measured.row_errors)]
    if measured.segmentation:
        results.insert(0, _named(measured.segmentation, measured.row_clusters))
    sample = measured.rows if len(winners) < len(data.values) else None
    fields = _around(results, data, kinds, sample)
    return Listing("rows", fields, np.arange(len(winners)), winners, sample)


def odd_listing(
    rows: Placed, segmentation: Segmentation | None, kinds: dict[str, LabelKind]
) -> Listing:
    results = [_error_field(rows.errors), _why_field(rows)]
    if segmentation:
        results.append(_named(segmentation, segmentation.clusters.of_rows(rows.nearest)))
    return Listing("odd", _around(results, rows.data, kinds, None), rows.oddest, rows.winners)


def placed_listing(
    placed: Placed, segmentation: Segmentation, kinds: dict[str, LabelKind]
) -> Listing:
    """The rows that fit nowhere come first."""
    results = [
        _named(segmentation, segmentation.clusters.of_rows(placed.nearest)),
        _error_field(placed.errors),
        *([_why_field(placed)] if len(placed.oddest) else []),
        *starmap(_told_field, (placed.predictions | placed.filled).items()),
        Field("Unit", placed.winners, text=_unit_text),
    ]
    lines = np.concatenate([placed.oddest, np.flatnonzero(~placed.odd)])
    return Listing("placed", _around(results, placed.data, kinds, None), lines, placed.winners)


def units_listing(map: Map, data: Dataset, measured: Measured | None) -> Listing:
    units = np.arange(len(map.weights))

    def position(unit: int) -> str:
        return ", ".join(f"{value:g}" for value in np.round(map.positions[unit], 2))

    fields = [Field("Unit", units), Field("Position", units, text=position, worded=True)]
    if measured and measured.settled and len(measured.hits) == len(units):
        if segmentation := measured.segmentation:
            fields.append(_named(segmentation, segmentation.clusters.of_units))
        fields.append(Field("Hits", measured.hits))
    # To the data's precision: a weight of −5.71e-21 among values of 0 to 16 is 0.
    sample = map.transform.warping.without_far(spread_sample(data.values, 256)).astype(float)
    ranges = np.nan_to_num(np.fmax.reduce(sample) - np.fmin.reduce(sample))
    ranges = np.fmax(ranges, np.ptp(map.weights, axis=0))
    ranges = np.where(ranges > 1e-9 * map.scale, ranges, map.scale)
    for name, weights, spread in zip(data.features, map.weights.T, ranges, strict=True):
        fields.append(Field(name, weights, text=partial(rounded, spread=spread, digits=4)))
    return Listing("units", fields, units, units)
