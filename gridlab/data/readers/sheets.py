"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import number_text
from gridlab.data.readers.grid import read_grid
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.table import Table, check_size
from gridlab.errors import GridlabError
from gridlab.progress import report


def read(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def read_sheet(name: str) -> Table:
        rows = _rows(book.get_sheet_by_name(name, load_merged_cells=False))
        return read_grid(rows, options)

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
            return choose_sheet([sheet.name for sheet in sheets], options.sheet, read_sheet)
    except CalamineError as error:
        raise GridlabError(f"{path.name} is not a workbook that can be read: {error}.") from error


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
            if sum(column.present for column in table.columns if column.numeric) > 2 <= table.rows:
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
