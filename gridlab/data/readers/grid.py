"""Rows of cells, from text or a sheet, become a table."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import is_missing, is_number
from gridlab.data.readers.numerals import TEXT, parse_columns
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.structure import TableLayout, find_layout, is_rule, used_width
from gridlab.data.readers.table import Column, Table, check_size, column_names, list_lines
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, stage

EMPTY = "empty"
_NOTES = re.compile(r"(foot)?notes?|remarks?|comments?|sources?|legend", re.I)
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,20}", re.I)
_STATISTIC = re.compile(
    r"(median|min(imum)?|max(imum)?|s\.?d|st(d|dev|andard)|sem?|var(iance)?|cv|count|n)\b.{0,20}",
    re.I,
)
_MOST_STATISTICS = 10


def read_grid(rows: Iterator[Row], options: ReadOptions) -> Table:
    head = take_head(rows, options)
    grid = CellGrid(find_layout(head, options.header), options)
    return grid.table(*grid.columns(chain(head, rows)))


def take_head(rows: Iterator[Row], options: ReadOptions) -> list[Row]:
    """Enough rows to tell the layout."""
    head: list[Row] = []
    cells = 0
    for row in rows:
        check_size(1, len(row[1]))
        head.append(row)
        cells += len(row[1])
        if len(head) > (options.header or 0) + (30 if cells > 100_000 else 1000):
            break
    return head


def gather(rows: Iterable[list[str]], width: int) -> list[np.ndarray]:
    """Rows of `width` cells as columns, in arrays that hold no Python objects."""
    parts: list[list[np.ndarray]] = [[] for _ in range(width)]
    block: list[str] = []
    count = 0

    def flush() -> None:
        check_interrupted()
        check_size(count, width)
        for index, part in enumerate(parts):
            part.append(np.array(block[index::width], TEXT))
        block.clear()

    for cells in rows:
        block += cells
        count += 1
        if len(block) >= max(1 << 16, 32 * width):
            flush()
    flush()
    columns = []
    for part in parts:
        columns.append(np.concatenate(part))
        part.clear()
    return columns


@dataclass
class CellGrid:
    """Passes the rows of data, records what the other lines were, and makes the table."""

    layout: TableLayout
    options: ReadOptions
    separator: str = ""

    def __post_init__(self) -> None:
        self.short: list[int] = []
        self.only_separators: list[int] = []
        self.left_out: dict[str, list[int]] = defaultdict(list)

    def columns(self, rows: Iterable[Row]) -> tuple[list[Column], np.ndarray]:
        """The columns, and each row's line."""
        texts, lines = self.texts(rows)
        with stage(0.6, 1):
            return self.parse(texts), lines

    def texts(self, rows: Iterable[Row]) -> tuple[list[np.ndarray], np.ndarray]:
        lines = array("q")
        return gather(self._data(rows, lines), self.layout.width), np.array(lines)

    def parse(self, texts: list[np.ndarray], rows: np.ndarray | None = None) -> list[Column]:
        names = column_names(self.layout.header, self.layout.width)
        return parse_columns(names, texts, self.options.decimal, self.separator, rows)

    def table(self, columns: list[Column], lines: np.ndarray) -> Table:
        layout, notes = self.layout, []
        labels = tuple(each.name for index, each in enumerate(columns) if index in layout.labels)
        if not self.options.keep_footer and (footer := _footer(columns, layout.numeric)):
            self.left_out["a note"] += lines[-footer:].tolist()
            self.short = [line for line in self.short if line < lines[-footer]]
            columns, lines = [column.take(slice(-footer)) for column in columns], lines[:-footer]
        # A separator at the end of each line leaves a column with neither a name nor cells.
        columns = [
            column
            for column, name in zip(columns, chain(layout.header, repeat("")), strict=False)
            if name or column.present or any(column.cells(slice(1000)))
        ]
        most = 1 if self.options.keep_footer else _MOST_STATISTICS
        while count := _summary_rows(columns, min(most, len(lines) - 2)):
            for line in lines[-count:].tolist():
                self.left_out["a total or mean of the rows above"].append(line)
                notes.append(f"Line {line} sums up the rows above it, and is left out.")
            columns, lines = [column.take(slice(-count)) for column in columns], lines[:-count]
        if self.short:
            notes.append(
                f"{list_lines(self.short)}: fewer than {layout.width} cells. "
                "The last columns count as missing there."
            )
        skipped = np.searchsorted(self.only_separators, lines) if self.only_separators else [0]
        left_out = sorted((sorted(at), why) for why, at in self.left_out.items() if at)
        comma = any("," in column.marks for column in columns)
        decimal = self.options.decimal or ("," if comma else ".")
        return Table(
            columns,
            named=bool(layout.header),
            labels=labels,
            lines=lines,
            row_numbers=np.arange(1, len(lines) + 1) + skipped if np.any(skipped) else None,
            found={"header": layout.header_line, "decimal": decimal},
            notes=tuple(notes),
            left_out=tuple(f"{list_lines(at)}: {why}." for at, why in left_out),
        )

    def _data(self, rows: Iterable[Row], lines: "array[int]") -> Iterator[list[str]]:
        layout, width = self.layout, self.layout.width
        needed = used_width(layout.header) or width
        for line, cells in rows:
            if line == layout.header_line:
                continue
            if reason := self._why_no_data(line, cells):
                self.left_out[reason].append(line)
                if (
                    reason == EMPTY
                    and len(cells) > 1
                    and line > (layout.header_line or layout.start)
                ):
                    self.only_separators.append(line)
                continue
            if len(cells) != width:
                if used_width(cells) > width:
                    raise GridlabError(
                        f"Line {line} has {used_width(cells)} cells, but the table has {width} "
                        "columns. A cell that holds the separator must be in quotes."
                    )
                if len(cells) < needed:
                    self.short.append(line)
                cells = cells[:width] + [""] * (width - len(cells))
            lines.append(line)
            yield cells

    def _why_no_data(self, line: int, cells: list[str]) -> str:
        layout = self.layout
        if not any(cells):
            return EMPTY
        if line < layout.start:
            return "a further header row" if 0 < layout.header_line < line else "above the table"
        first = cells[0]
        full = len(cells) == layout.width and cells[-1][-1:].isalnum()
        if full and first[:1] != "#" and cells != layout.header:
            return ""  # The usual row, decided first for speed.
        if cells == layout.header and not all(map(is_number, cells)):
            return "the header again"
        if is_rule(cells):
            return "a ruled line"
        if is_missing(first):
            return ""
        lead, colon, _ = first.partition(": ")
        if colon and _NOTES.fullmatch(lead) and not (full or self.options.keep_footer):
            return "a note"  # though a comma in it may stand before a year
        in_numbers = layout.numeric[:1] == [0]
        if first.startswith("#") and (in_numbers or len(cells) != layout.width):
            return "a comment"
        if layout.width > 1 and used_width(cells) == 1 and not is_number(first):
            prose = ": " in first or (len(cells) == 1 and first.count(" ") > 2)
            return "a note" if in_numbers or prose else ""
        if used_width(cells) > layout.width and _is_prose(first) and not any(map(is_number, cells)):
            return "a note"  # with separators in its sentence
        return ""


def _is_prose(cell: str) -> bool:
    return ":" in cell or cell.count(" ") > 2


def _footer(columns: list[Column], numeric: list[int]) -> int:
    """How many of the last rows are notes. They hold no number, and one is plainly no record."""
    count, plain = 0, False
    for row in range(len(columns[0].numbers) - 1, 1, -1) if numeric and len(columns) > 1 else ():
        if count > 200 or any(not np.isnan(column.numbers[row]) for column in columns):
            break
        cells = [column.cells(slice(row, row + 1))[0] for column in columns]
        words = sum(not columns[index].missing[row] for index in numeric)
        filled = [cell for cell in cells if cell]
        if len(filled) > 1 and not (0 < 2 * words <= len(numeric) and _is_prose(cells[0])):
            break
        if all(map(is_missing, filled)):
            break
        count += 1
        beside = columns[cells.index(filled[0])].present <= count  # Its column is otherwise empty.
        worded = _is_prose(filled[0]) or bool(_NOTES.fullmatch(filled[0]))
        plain = plain or words > 0 or beside or worded
    return count if plain else 0


def _summary_rows(columns: list[Column], most: int) -> int:
    """How many of the last rows are a total or a mean, and the statistics that stand beside it.

    Their names must say so, and their numbers bear it out: Total is a firm, and Max a person.
    """
    found, totals = 0, []
    for count in range(1, most + 1):
        row = len(columns[0].numbers) - count
        names = [column.cells(slice(row, row + 1))[0] for column in columns]
        if any(map(_SUMMARY.fullmatch, names)):
            totals.append(row)
        elif not any(map(_STATISTIC.fullmatch, names)):
            break
        summed = any(_agrees(columns, total, row, (np.sum, np.mean)) for total in totals)
        others = (np.sum, np.mean, np.median, np.min, np.max, len, partial(np.std, ddof=1))
        if summed and _agrees(columns, row, row, others):
            found = count
    return found


def _agrees(
    columns: list[Column], row: int, rows: int, statistics: Sequence[Callable[..., Any]]
) -> bool:
    """Whether most numbers of a row are among these statistics of the first `rows`."""
    agree = []
    for column in columns:
        above = column.numbers[:rows][np.isfinite(column.numbers[:rows])]
        if len(above) > 1 and np.isfinite(stated := column.numbers[row]):
            agree.append(any(np.isclose(stated, each(above), rtol=0.005) for each in statistics))
    return bool(2 * sum(agree) >= len(agree) > 0)
