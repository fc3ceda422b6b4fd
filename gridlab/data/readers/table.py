"""A file's columns as read, before each is given its role."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.names import match_key
from gridlab.data.readers.cells import number_in, number_text
from gridlab.errors import GridlabError
from gridlab.memory import require_memory

MAX_COLUMNS = 100_000
MAX_CELLS = 400_000_000


def check_size(rows: int, columns: int, bytes_a_cell: int = 12) -> None:
    if columns > MAX_COLUMNS:
        raise GridlabError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise GridlabError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
    require_memory(bytes_a_cell * rows * columns, "read this table")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # NaN where the cell is missing or is not a number.
    numbers: np.ndarray
    missing: np.ndarray
    # The cells as written, or "" for a bare number; None if the numbers say it all.
    text: np.ndarray | None = None
    # Digits that a number would not keep: leading zeros, or more than a double holds.
    coded: bool = False
    # Why the numbers cannot be trusted. It matters only if the column trains.
    doubt: str = ""
    # The decimal marks that some cell leaves no doubt about.
    marks: frozenset[str] = frozenset()
    # The evident codes that were made missing, and how many cells were detection limits.
    codes: tuple[str, ...] = ()
    limits: int = 0

    @classmethod
    def of_words(cls, name: str, words: Sequence[str] | np.ndarray) -> "Column":
        text = np.array(words, object)
        return cls(name, np.full(len(text), np.nan), text == "", text)

    @classmethod
    def of_numbers(cls, name: str, numbers: np.ndarray) -> "Column":
        if numbers.dtype.kind in "iu" and numbers.size and abs(numbers / 1e15).max() >= 1:
            text = numbers.astype(np.dtypes.StringDType())
            return cls(name, numbers.astype(float), np.zeros(len(text), bool), text, coded=True)
        if numbers.dtype != np.float32:
            numbers = numbers.astype(float, copy=False)
        return cls(name, numbers, np.isnan(numbers))

    @cached_property
    def strays(self) -> np.ndarray:
        """The rows whose cell is neither a number nor missing."""
        if self.text is None:
            return np.empty(0, int)
        return np.flatnonzero(np.isnan(self.numbers) & ~self.missing)

    @cached_property
    def present(self) -> int:
        return len(self.missing) - int(np.count_nonzero(self.missing))

    @cached_property
    def numeric(self) -> bool:
        """Numbers throughout, but for a few stray cells or an unknown word for "missing"."""
        strays = len(self.strays)
        if strays == 0 or 2 * strays >= self.present:
            return strays == 0
        return 10 * strays <= self.present or len(set(self.cells(self.strays[:1000]))) <= 2

    @cached_property
    def whole(self) -> bool:
        blocks = (self.numbers[rows] for rows in row_blocks(len(self.numbers), cells=1 << 13))
        return self.numeric and not any(
            (np.floor(block) < block).any() or np.isinf(block).any() for block in blocks
        )

    def cells(self, rows: slice | np.ndarray) -> list[str]:
        if self.text is None:
            return [number_text(value) for value in self.numbers[rows].tolist()]
        cells = self.text[rows].tolist()
        if all(cells):
            return cells
        values = self.numbers[rows].tolist()
        return [cell or number_text(value) for cell, value in zip(cells, values, strict=True)]

    def take(self, rows: slice | np.ndarray) -> "Column":
        text = None if self.text is None else self.text[rows]
        return replace(self, numbers=self.numbers[rows], missing=self.missing[rows], text=text)

    def without(self, codes: Sequence[str]) -> "Column":
        """The column with `codes` missing. Numbers match by value: -99 matches -99.0."""
        if not codes:
            return self
        values = [value for code in codes if not math.isnan(value := number_in(code))]
        hit = np.isin(self.numbers, np.array(values, self.numbers.dtype))
        if words := {match_key(code) for code in codes if math.isnan(number_in(code))}:
            for block in row_blocks(len(self.strays)):
                rows = self.strays[block]
                hit[rows] = [match_key(cell) in words for cell in self.cells(rows)]
        numbers = np.where(hit, np.nan, self.numbers)
        return replace(self, numbers=numbers, missing=self.missing | hit)

    def as_label(self) -> np.ndarray:
        if not self.coded and not len(self.strays) and not self.doubt:
            complete = self.whole and self.present == len(self.numbers)
            if complete and abs(self.numbers).max() < 2**53:
                return self.numbers.astype(np.int64)
            return self.numbers.copy()
        label = np.empty(len(self.numbers), object)
        for rows in row_blocks(len(label)):
            cells = self.cells(rows)
            shared: dict[str, str] = {}
            label[rows] = list(map(shared.setdefault, cells, cells))
        return label


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    # The columns' names come from the file.
    named: bool = True
    # The format itself tells features from labels, so no number is taken for an ID.
    declared: bool = False
    # The columns that the format keeps apart from the features.
    labels: tuple[str, ...] = ()
    # Each row's line in the file, if it has lines.
    lines: np.ndarray | None = None
    # Each row's number, if empty rows were left out between them.
    row_numbers: np.ndarray | None = None
    # The format leaves out zeros, and so a column of nothing else.
    sparse: bool = False
    cofactors: dict[str, float] = field(default_factory=dict)
    # The layout options as they were given or worked out.
    found: dict[str, str | int] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].numbers) if self.columns else 0

    @property
    def marks(self) -> frozenset[str]:
        return frozenset().union(*(column.marks for column in self.columns))

    def place(self, row: int) -> str:
        return f"row {row + 1}" + ("" if self.lines is None else f" (line {self.lines[row]})")


def column_names(header: Sequence[str], width: int) -> list[str]:
    """A distinct name for each of `width` columns; a column without one gets its number."""
    names: dict[str, None] = {}
    for index in range(width):
        name = " ".join(header[index].split()) if index < len(header) else ""
        name = name or f"column{index + 1}"
        while name in names:
            name = f"{name} ({index + 1})"
        names[name] = None
    return list(names)


def list_lines(lines: Sequence[int]) -> str:
    """For example "Line 4" or "Lines 4, 9, 12, 13, 20 and 8 more"."""
    shown = ", ".join(str(line) for line in lines[:5])
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"{'Lines' if len(lines) > 1 else 'Line'} {shown}{more}"
