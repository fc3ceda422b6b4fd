"""Columns of text become columns of numbers, each judged by all of its rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.readers.cells import MISSING_WORDS, is_missing, readings, unit_of
from gridlab.data.readers.table import Column
from gridlab.progress import check_interrupted, report

TEXT = np.dtypes.StringDType()
_CODE = re.compile(r"\n(?:0\d+|\d{16,})$", re.MULTILINE)
_NUMBER_START = re.compile(r"^(?:[^a-zA-Z\n]|[iI][nN][fF])", re.MULTILINE)
_UNPLAIN = {mark: re.compile(rf"[^-+0-9{mark}e\n]") for mark in ".,"}
# A decimal mark that cannot be a thousands mark.
_SURE = {
    mark: re.compile(rf"[{mark}](?!\d{{3}}$)|(?:\d{{4}}|(?<!\d)0?)[{mark}]", re.MULTILINE)
    for mark in ".,"
}


class _Readings:
    """A column's values under a decimal point and under a decimal comma."""

    def __init__(self, name: str, text: np.ndarray) -> None:
        self.point, self.comma = np.empty(len(text)), np.empty(len(text))
        missing, coded = np.zeros(len(text), bool), False
        unit = unit_of(next((cell for cell in text[:100].tolist() if not is_missing(cell)), ""))
        for rows in row_blocks(len(text), cells=1 << 13):
            check_interrupted()
            cells = text[rows].tolist()
            distinct = set(cells)
            words = "\n".join(distinct)
            if not _NUMBER_START.search(words):
                self.point[rows] = self.comma[rows] = np.nan
                if "*" in words or not MISSING_WORDS.isdisjoint(words.lower().split("\n")):
                    absent = set(filter(is_missing, distinct))
                    missing[rows] = list(map(absent.__contains__, cells))
                continue
            coded = coded or bool(_CODE.search("\n" + words))
            if self._read_plain(rows, "\n".join(cells)):
                missing[rows] = np.isnan(self.point[rows]) & np.isnan(self.comma[rows])
            else:
                index = {cell: position for position, cell in enumerate(distinct)}
                known = np.array(
                    [(*readings(c.removesuffix(unit).rstrip()), is_missing(c)) for c in index]
                )
                by_row = known[list(map(index.__getitem__, cells))]
                self.point[rows], self.comma[rows], missing[rows] = by_row.T
        either = np.where(np.isnan(self.point), self.comma, self.point)
        column = Column(name, either, missing, text)
        marks = frozenset(
            mark
            for mark, other in ((".", self.comma), (",", self.point))
            if column.numeric and (np.isnan(other) & ~np.isnan(either)).any()
        )
        self.column = replace(column, coded=coded and column.whole, marks=marks)

    def _read_plain(self, rows: slice, joined: str) -> bool:
        """The shortcut for a block of bare numbers, of which some prove the decimal mark."""
        mark = "," if "," in joined else "."
        if _UNPLAIN[mark].search(joined) or (mark in joined and not _SURE[mark].search(joined)):
            return False
        own, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        cells = joined.replace(",", ".").split("\n")
        try:
            own[rows] = [float(cell or "nan") for cell in cells]
        except ValueError:
            return False
        other[rows] = np.nan if mark in joined else own[rows]
        return True

    @cached_property
    def doubtful(self) -> np.ndarray:
        return np.flatnonzero((self.point < self.comma) | (self.point > self.comma))

    def under(self, mark: str) -> Column:
        """The column with `mark` deciding the cells that can be read both ways."""
        if mark == ".":
            return self.column
        return replace(self.column, numbers=np.where(np.isnan(self.comma), self.point, self.comma))

    def settle(self, elsewhere: set[str], point_is_usual: bool, rows: np.ndarray | None) -> Column:
        """Decide by the column's other cells, else by the marks of the other columns."""
        marks = self.column.marks or elsewhere
        if len(marks) == 1:
            return self.under(next(iter(marks)))
        doubtful = self.doubtful
        cells = self.column.cells(doubtful[:1000])
        if not cells or not self.column.numeric:
            return self.column
        if (
            point_is_usual
            and "," not in self.column.marks
            and not any("," in cell for cell in cells)
        ):
            return self.column
        row = doubtful[0]
        number = 1 + (rows[row] if rows is not None and len(rows) == len(self.point) else row)
        doubt = (
            f'"{cells[0]}" in row {number} of the column "{self.column.name}" is ambiguous: it '
            f"may be {self.point[row]:g} or {self.comma[row]:g}. Set the decimal mark."
        )
        return replace(self.column, doubt=doubt)


def parse_columns(
    names: Sequence[str],
    texts: Sequence[np.ndarray],
    decimal: str | None,
    separator: str = "",
    rows: np.ndarray | None = None,
) -> list[Column]:
    """A column that holds only some of the table's cells has them at `rows`."""
    columns: list[Column | _Readings] = []
    marks: set[str] = set()
    for index, (name, text) in enumerate(zip(names, texts, strict=True)):
        report(index / len(names))
        read = _Readings(name, text)
        marks |= (own := read.column.marks)
        if decimal or len(own) == 1:
            columns.append(read.under(decimal or next(iter(own))))
        else:
            columns.append(read)
    unsettled = [each for each in columns if isinstance(each, _Readings) and each.column.numeric]
    # Between commas, 47.215 has a decimal point, and so "12,480" a thousands mark.
    doubtful = (cell for each in unsettled for cell in each.column.cells(each.doubtful[:1]))
    if separator == "," and not marks and any("." in cell for cell in doubtful):
        marks = {"."}
    return [
        each if isinstance(each, Column) else each.settle(marks, separator != ";", rows)
        for each in columns
    ]


def _stripped(cells: np.ndarray) -> np.ndarray:
    text = np.empty(len(cells), TEXT)
    for rows in row_blocks(len(cells)):
        text[rows] = np.strings.strip(cells[rows].astype(TEXT))
    return text


def typed_columns(
    names: Sequence[str], arrays: Sequence[np.ndarray], decimal: str | None
) -> list[Column]:
    """Columns from arrays, of which some hold numbers already and the others text."""
    named = dict(zip(names, arrays, strict=True))
    texts = {name: _stripped(each) for name, each in named.items() if each.dtype.kind not in "biuf"}
    parsed = {each.name: each for each in parse_columns(list(texts), [*texts.values()], decimal)}
    return [parsed.get(name) or Column.of_numbers(name, array) for name, array in named.items()]
