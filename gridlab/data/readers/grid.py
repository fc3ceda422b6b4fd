"""Rows of cells, from text or a sheet, become a table."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import is_missing, is_number
from gridlab.data.readers.numerals import TEXT, parse_columns
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.structure import Layout, find_layout, is_rule, used_width
from gridlab.data.readers.table import Column, Table, check_size, column_names, list_lines
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, stage

EMPTY = "empty"
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,20}", re.I)


def read_grid(rows: Iterator[Row], options: ReadOptions, separator: str = "") -> Table:
    head: list[Row] = []
    cells = 0
    for row in rows:
        check_size(1, len(row[1]))
        head.append(row)
        cells += len(row[1])
        if len(head) > (options.header or 0) + (30 if cells > 100_000 else 1000):
            break
    layout = find_layout(head, options.header, spaced=separator == " ")
    sieve = _Sieve(layout)
    texts = gather(sieve.data(chain(head, rows)), layout.width)
    names = column_names(layout.header, layout.width)
    with stage(0.6, 1):
        columns = parse_columns(names, texts, options.decimal, separator != ";")
    # A separator at the end of each line leaves a column with neither a name nor cells.
    columns = [
        column
        for column, name in zip(columns, chain(layout.header, [""] * layout.width), strict=False)
        if name or column.present or any(column.cells(slice(1000)))
    ]
    lines, notes = np.array(sieve.lines), []
    while len(lines) > 2 and ends_in_summary(columns):
        sieve.left_out["a total or mean of the rows above"].insert(0, int(lines[-1]))
        notes.append(f"Line {lines[-1]} sums up the rows above it, and is left out.")
        columns, lines = [column.take(slice(-1)) for column in columns], lines[:-1]
    if sieve.short:
        notes.append(
            f"{list_lines(sieve.short)}: fewer than {layout.width} cells. "
            "The last columns count as missing there."
        )
    return Table(
        columns,
        named=bool(layout.header),
        lines=lines,
        found={
            "header": layout.header_line,
            "decimal": options.decimal
            or ("," if any("," in each.marks for each in columns) else "."),
        },
        notes=tuple(notes),
        left_out=tuple(f"{list_lines(at)}: {why}." for why, at in sieve.left_out.items()),
    )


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


class _Sieve:
    """Passes the rows of data, and records what the other lines were."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.lines = array("q")
        self.short: list[int] = []
        self.left_out: dict[str, list[int]] = defaultdict(list)

    def data(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        width = self.layout.width
        needed = used_width(self.layout.header) or width
        for line, cells in rows:
            if line == self.layout.header_line:
                continue
            if reason := self._why_no_data(line, cells):
                self.left_out[reason].append(line)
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
            self.lines.append(line)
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
        in_numbers = layout.numeric[:1] == [0]
        if first.startswith("#") and (in_numbers or len(cells) != layout.width):
            return "a comment"
        if layout.width > 1 and used_width(cells) == 1 and not is_number(first):
            prose = ": " in first or (len(cells) == 1 and first.count(" ") > 2)
            return "a note" if in_numbers or prose else ""
        return ""


def ends_in_summary(columns: list[Column]) -> bool:
    """Whether the last row is called a total or a mean, and its numbers bear that out."""
    if not any(_SUMMARY.fullmatch(column.cells(slice(-1, None))[0]) for column in columns):
        return False
    agree = []
    for column in columns:
        above = column.numbers[:-1][np.isfinite(column.numbers[:-1])]
        if len(above) and np.isfinite(last := column.numbers[-1]):
            agree.append(np.isclose(last, [above.sum(), above.mean()], rtol=0.005).any())
    return bool(2 * sum(agree) >= len(agree) > 0)
