"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import number_text
from gridlab.data.readers.grid import read_grid
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.table import Table, check_size
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, report

_CORNER = re.compile(rb'(?:<c r="|<dimension ref="\w+:)([A-Z]+)(\d+)"')


def fits(path: Path, start: bytes) -> bool:
    return start.startswith(b"PK\3\4") and (b"xl/" in start or b"[Content_Types]" in start)


def read(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def read_sheet(name: str) -> Table:
        if mostly_empty:
            return read_grid(_scattered_rows(path, name), options)
        return read_grid(_rows(book.get_sheet_by_name(name, load_merged_cells=False)), options)

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        mostly_empty = is_zipfile(path) and _mostly_empty(path)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        return choose_sheet([sheet.name for sheet in sheets], options.sheet, read_sheet)


def _mostly_empty(path: Path) -> bool:
    """Whether a far cell makes a sheet's rectangle, which calamine would fill, vastly too large."""
    with ZipFile(path) as book:
        for sheet in book.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", sheet.filename):
                with book.open(sheet) as file:
                    start = file.read(1 << 12)
                    file.seek(max(0, sheet.file_size - (1 << 16)))
                    corners = _CORNER.findall(start + file.read())
                width = max((_column_number(letters) for letters, _ in corners), default=0)
                height = max((int(row) for _, row in corners), default=0)
                if width * height > max(sheet.file_size, 1 << 21):
                    return True
    return False


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _scattered_rows(path: Path, name: str) -> Iterator[Row]:
    """The rows and columns that hold something, by a reader that is slower but fills nothing."""
    from openpyxl import load_workbook

    rows = {}
    with path.open("rb") as file:
        sheet = load_workbook(file, read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        for line, cells in enumerate(sheet.values, 1):
            if filled := {at: _text(cell) for at, cell in enumerate(cells) if cell is not None}:
                check_interrupted()
                rows[line] = filled
    used = sorted(set().union(*rows.values()))
    check_size(len(rows), len(used))
    return ((line, [filled.get(at, "") for at in used]) for line, filled in rows.items())


class SheetError(GridlabError):
    """One sheet cannot be read. Another of `sheets` may be."""

    sheets: tuple[str, ...] = ()


def choose_sheet(names: Sequence[str], wanted: str | None, read: Callable[[str], Table]) -> Table:
    """The wanted sheet, or else the first that holds a table of numbers."""
    if not names:
        raise GridlabError("The file holds no table.")
    try:
        if wanted is not None:
            name = names[Names(names, "sheet").find(wanted)[0]]
            table = read(name)
        else:
            name, table = _first_with_numbers(names, read)
    except GridlabError as cause:
        error = SheetError(str(cause))
        error.sheets = tuple(names)
        raise error from cause
    return replace(table, sheets=tuple(names), found=table.found | {"sheet": name})


def _first_with_numbers(names: Sequence[str], read: Callable[[str], Table]) -> tuple[str, Table]:
    for name in names if len(names) > 1 else ():
        with suppress(GridlabError):
            table = read(name)
            numbers = sum(column.present for column in table.columns if column.numeric)
            if numbers > 2 and table.rows >= 2:
                return name, table
    return names[0], read(names[0])


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is None:
        return
    check_size(sheet.height, sheet.width)
    # The rows start at the sheet's first, but the columns at the first that is used.
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line % 256 == 0:
            report(0.6 * line / (sheet.end[0] + 1))
        yield line, [_text(cell) for cell in cells]


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    text = number_text(cell)
    # With a fourth decimal, no one can take the point for a thousands mark.
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
