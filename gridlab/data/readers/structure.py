"""Where a table's header and data begin, below any titles."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from gridlab.data.readers.cells import is_missing, is_number, number_in, unit_of
from gridlab.data.readers.splitting import Row
from gridlab.errors import GridlabError

_UNIT = re.compile(r"[(\[].*[)\]]|[kcmµn]?[gmsl](/\w+)?|°.?|%|units?", re.IGNORECASE)
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_RULE = re.compile(r"[+: ]*[-=_]{3}[-=_+: ]*|```\w*")


@dataclass
class TableLayout:
    width: int
    # The first line that may hold data.
    start: int
    header_line: int = 0
    header: list[str] = field(default_factory=list)
    # The columns that hold numbers, going by the first rows.
    numeric: list[int] = field(default_factory=list)
    # The columns that the format itself keeps from training.
    labels: list[int] = field(default_factory=list)


def used_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1]:
        width -= 1
    return width


def is_rule(cells: list[str]) -> bool:
    """A line drawn across the table."""
    return all(_RULE.fullmatch(cell) for cell in cells if cell)


def _measures(cell: str) -> bool:
    return is_number(cell.lstrip("<>≤≥ ")) or bool(unit_of(cell))


def _unit(cell: str) -> str:
    return "%" if cell.endswith("%") else "" if is_number(cell) else unit_of(cell)


def find_layout(head: list[Row], header_line: int | None, spaced: bool = False) -> TableLayout:
    """`head` is the first rows. In `spaced` text, a title has as many cells as words."""
    rows = [(line, cells) for line, cells in head if any(cells) and not is_rule(cells)]
    header = next((cells for line, cells in rows if line == header_line), None)
    if header_line and header is None:
        raise GridlabError(f"Line {header_line} cannot be the header: it holds no names.")
    rows = [row for row in rows if row[0] > (header_line or 0)]
    if not rows:
        raise GridlabError("There are too few rows: the table has no data.")
    body = [cells for _, cells in rows if not cells[0].startswith("#")] or [rows[-1][1]]
    body = body[len(body) // 2 :]
    lengths = Counter(map(len, body))
    width = max(lengths, key=lambda length: (lengths[length], length))
    body = [cells for cells in body if len(cells) == width][-max(10, 5000 // width) :]
    numeric = [index for index in range(width) if _holds_numbers([row[index] for row in body])]
    if header_line and header:
        layout = TableLayout(width, header_line + 1, header_line, header, numeric)
    elif numeric:
        layout = _Finder(rows, body, numeric, spaced).layout(header_line is None)
    else:
        line, cells = next(row for row in rows if len(row[1]) >= width)
        recurs = any(
            a == b for row in body if row is not cells for a, b in zip(cells, row, strict=False)
        )
        named = header_line is None and not recurs
        layout = TableLayout(width, line + 1, line, cells) if named else TableLayout(width, line)
    _fit_header(layout, body)
    return layout


def _holds_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    numbers = sum(map(_measures, present))
    return numbers > 0 and 2 * numbers >= len(present)


def _fit_header(layout: TableLayout, body: list[list[str]]) -> None:
    header = list(layout.header)
    if header and header[0].startswith("#") and header[0] != "#":
        header[0] = header[0].lstrip("# ")
    elif header[:1] == ["#"] and len(header) > layout.width:
        del header[0]
    used = max(map(used_width, body))
    if header and len(header) == used - 1:
        firsts = [row[0] for row in body]
        # R writes no name above its row names, which are words or row numbers.
        names_rows = 0 not in layout.numeric or (
            all(cell.isdecimal() for cell in firsts)
            and len(firsts[0]) < 10
            and all(np.diff([number_in(cell) for cell in firsts]) > 0)
        )
        if len(set(firsts)) == len(firsts) and names_rows:
            header.insert(0, "")
    if header and len(header) < used:
        raise GridlabError(
            f"The header on line {layout.header_line} has {len(header)} names, but the rows have "
            f"{used} cells. Check the separator and the decimal mark, or set the header row to 0."
        )
    layout.header, layout.width = header, max(layout.width, used_width(header))


@dataclass
class _Finder:
    rows: list[Row]
    body: list[list[str]]
    numeric: list[int]
    spaced: bool

    def layout(self, seek_header: bool) -> TableLayout:
        width = len(self.body[0])
        filled = sorted(sum(map(bool, cells)) for cells in self.body)[len(self.body) // 2]
        # A line of metadata, such as "Rows,150", has a number too, but fills two cells at most.
        first = next(
            (
                index
                for index, (_, cells) in enumerate(self.rows)
                if sum(map(bool, cells)) >= min(filled, 3) and self._is_data(cells)
            ),
            len(self.rows) - 1,
        )
        line, cells = self.rows[first]
        above = self.rows[:first]
        names = [row for row in above if self._may_name(row[1], width, filled)]
        if seek_header and names:
            line, cells = max(names, key=lambda row: _header_rank(row, self._numbers(row[1])))
            # Further rows of names, such as units, end where a row could be data.
            starts = (
                n
                for n, row in above
                if self._numbers(row) or (not self._words(row) and set(row) - {"", "-"})
            )
            start = next((n for n in starts if n > line), None)
            return TableLayout(width, start or self.rows[first][0], line, cells, self.numeric)
        # With an empty corner, two names are too few to have been taken for the first row.
        top = first - bool(above and len(above[-1][1]) == width and not above[-1][1][0])
        for index in dict.fromkeys([top, first]) if seek_header else ():
            (at, row), below = self.rows[index], [row for _, row in self.rows[index + 1 :]]
            # A second row may name the columns again, as wavenumbers do wavelengths.
            twice = len(below) > 4 and self._numbers_as_names(below[0], below[1:])
            if self._numbers_as_names(row, below[twice:]):
                return TableLayout(width, self.rows[index + twice][0] + 1, at, row, self.numeric)
        if seek_header and above and not self.spaced:
            last_line, last = above[-1]
            if 1 < used_width(last) == len(last) and self._words(last) and last[0][:1] != "#":
                return TableLayout(
                    width, line, last_line, last, self.numeric
                )  # Too short: refused.
        for earlier, row in reversed(above):
            if (
                self._words(row)
                or (len(row) != width and not is_number(row[0]))
                or (used_width(row) <= 2 and 0 not in self.numeric)
            ):
                break
            line = earlier
        return TableLayout(width, line, numeric=self.numeric)

    def _under_numbers(self, cells: list[str]) -> list[str]:
        return [cells[i] for i in self.numeric if i < len(cells) and not is_missing(cells[i])]

    def _words(self, cells: list[str]) -> int:
        """How many cells hold words where the columns hold numbers. "6h" is one above 1.5."""
        return sum(
            not _measures(cell)
            or (bool(unit := _unit(cell)) and all(_unit(row[i]) != unit for row in self.body))
            for i in self.numeric
            if i < len(cells) and not is_missing(cell := cells[i])
        )

    def _numbers(self, cells: list[str]) -> int:
        """How many hold numbers there. In a row of units, 1 stands for none."""
        return sum(is_number(cell) and cell != "1" for cell in self._under_numbers(cells))

    def _is_data(self, cells: list[str]) -> bool:
        width = len(self.body[0])
        if cells[0].startswith("#") and (0 in self.numeric or len(cells) != width):
            return False
        return 2 * self._words(cells) < len(self._under_numbers(cells))

    def _may_name(self, cells: list[str], width: int, filled: int) -> bool:
        count = len(cells) - (cells[0] == "#" and len(cells) > width)
        if self.spaced:
            fits = count == width or (count == width - 1 and cells[0] != "#")
        else:
            fits = count >= filled - 1 and 2 * sum(map(bool, cells)) >= filled
        lone_title = len(cells) == 1 < width
        return fits and not lone_title and (self._words(cells) > 0 or count < width)

    def _numbers_as_names(self, cells: list[str], below: list[list[str]]) -> bool:
        """Whether a row of numbers names the columns: years, wavelengths, or 0, 1, 2, ..."""
        below = [row for row in below if len(row) == len(cells)][: max(20, 20_000 // len(cells))]
        columns = [i for i in self.numeric if i < len(cells) and is_number(cells[i])]
        if len(below) < 2 or len(columns) < 2:
            return False
        names = np.array([number_in(cells[i]) for i in columns])
        data = np.array([[number_in(row[i]) for i in columns] for row in below])
        if not np.isfinite(names).all() or np.isinf(data).any():
            return False
        steps = np.diff(names)
        if not ((steps > 0).all() or (steps < 0).all()):
            return False
        low, high = np.fmin.reduce(data), np.fmax.reduce(data)
        outside = (names < low - (high - low)) | (names > high + (high - low))
        cornered = self._words(cells) > 0 or (not cells[0] and all(row[0] for row in below))
        counts = [cells[i] for i in columns] == [str(n) for n in range(len(columns))]
        even = len(columns) > 2 and np.allclose(steps, steps[0])
        fractions = (np.floor(data) < data).mean() > 0.5
        whole = fractions and len(columns) > 4 and all(cells[i].isdecimal() for i in columns)
        if whole and (outside.all() or (names[0] == 1 and (steps == 1).all())):
            return True
        if counts:
            alike = (np.diff(data, axis=1) == 1).all(axis=1).mean() > 0.2
            apart = len(columns) > 4 or (len(columns) > 2 and (names + 1 < low).all())
            return bool(cornered or fractions or (apart and not alike))
        like_years = ((data >= 1800) & (data < 2200)).all(axis=1).mean() > 0.05
        if not like_years and all(_YEAR.fullmatch(cells[i]) for i in columns):
            return True
        # A few uneven wavelengths, above reflectances.
        aloof = len(columns) > 2 and len(below) >= 10 and (names > high + 20 * (high - low)).all()
        enough = cornered or aloof or len(columns) > 7 or (even and len(below) > 4)
        return bool((outside.all() and enough) or (cornered and even and len(columns) > 3))


def _header_rank(row: Row, numbers: int) -> tuple[bool, bool, int, bool, int]:
    """Names beat units, group titles and numbers; otherwise the row nearest to the data wins."""
    line, cells = row
    cells = [cell for cell in cells if cell]
    units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
    return (
        not cells[0].startswith("#") or cells[0] == "#",
        not units,
        len(set(cells)),
        not numbers,
        line,
    )
