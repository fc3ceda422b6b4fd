"""Text files and pasted text. The first rows give the layout, and duckdb reads the bulk."""

import io
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from gridlab.data.options import SEPARATORS, ReadOptions
from gridlab.data.readers import bulk, sompak
from gridlab.data.readers.grid import CellGrid, take_head
from gridlab.data.readers.splitting import Row, find_separator, split_rows
from gridlab.data.readers.structure import TableLayout, find_layout
from gridlab.data.readers.table import Table
from gridlab.errors import GridlabError

# The layout that a format's own first rows state, if they do.
Stated = Callable[[list[Row]], TableLayout | None]


def read(path: Path, options: ReadOptions, stated: Stated = lambda head: None) -> Table:
    with open_text(path) as file:
        return _read(file, path.stat().st_size, options, stated)


def read_pasted(text: str, options: ReadOptions) -> Table:
    file = io.StringIO(text.lstrip("\ufeff"), newline=None)
    return _read(file, len(text), options, lambda head: None)


def open_text(path: Path) -> TextIO:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:  # ASCII tells nothing, so the sample ends at the first other.
        sample = file.read(1 << 18)
        blocks = iter(partial(file.read, 1 << 18), b"")
        sample += next((b for b in blocks if not b.isascii()), b"") if sample.isascii() else b""
        while not sample[-2:].isascii() and (rest_of_character := file.read(2)):
            sample += rest_of_character
    # Held to these, it is right; left free, it takes short files for rare code pages.
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    matches = from_bytes(sample, cp_isolation=encodings, threshold=math.inf)
    # What is valid UTF-8 is UTF-8, however odd its signs look. UTF-16 shows by its zeros.
    if b"\0" not in sample and any("utf_8" in each.could_be_from_charset for each in matches):
        return path.open(encoding="utf_8_sig")
    if (match := matches.best()) is None:
        raise GridlabError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return path.open(encoding=match.encoding)


def _read(file: TextIO, size: int, options: ReadOptions, stated: Stated) -> Table:
    lines = list(islice(file, 200))
    if sum(line.count("\0") for line in lines) > 0.01 * sum(map(len, lines)) + 2:
        raise GridlabError("The file is not text, nor in any other format that gridlab reads.")
    if sompak.recognise(lines, options):
        return sompak.read_lines(chain(lines, file), options)
    name = options.separator or find_separator(lines)
    separator = SEPARATORS.get(name, name)
    rows = split_rows(chain(lines, file), separator)
    head = take_head(rows, options)
    layout = stated(head) if options.header is None else None
    grid = CellGrid(
        layout or find_layout(head, options.header, separator == " "), options, separator
    )
    if next(rows, None) is None:
        table = grid.table(*grid.columns(head))
    else:
        file.seek(0)
        table = grid.table(*bulk.read_columns(file, size, grid, head))
    return replace(table, found=table.found | {"separator": separator})
