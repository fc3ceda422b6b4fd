"""The rows of a text file through duckdb.

duckdb cuts full rows into cells, and reads their bare numbers. Any other row is odd, and `Grid`
reads it as it does the first rows. So an odd row costs the time of one row.
"""

import io
import re
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.readers.cells import MISSING_WORDS, is_missing
from gridlab.data.readers.engine import connect, fetch_columns, literal, path_literal
from gridlab.data.readers.grid import EMPTY, CellGrid
from gridlab.data.readers.lines import BREAK, SEPARATOR, Copy
from gridlab.data.readers.roles import named_like_id, named_like_label
from gridlab.data.readers.splitting import Row
from gridlab.data.readers.table import Column, check_size
from gridlab.progress import check_interrupted, stage

_MISSING = literal(rf"(?i) *({'|'.join(map(re.escape, sorted(MISSING_WORDS)))}|\*+) *")
_MANY = 0.002  # of the rows: past this, to ask duckdb again is quicker than to read them as odd
# duckdb plans ever more slowly for more columns, so a wider row is given to it as one list.
_WIDE = 200


def read_columns(
    file: TextIO, size: int, grid: CellGrid, head: list[Row]
) -> tuple[list[Column], np.ndarray]:
    """The columns, and each row's line."""
    sample = replace(grid).columns(head)[0]
    shown = grid.options.decimal or "".join(set().union(*(column.marks for column in sample)))
    # Among semicolons no mark is usual. With none, only whole numbers are bare.
    mark = max(shown, default="" if grid.separator == ";" else ".")
    bare = [index for index, column in enumerate(sample) if _is_bare(column, mark)]
    with (
        TemporaryDirectory() as folder,
        Path(folder, "rows").open("w+b") as written,
        _original(file) as original,
    ):
        with stage(0, 0.2):
            copy = Copy(file, size, grid.separator, original, written)
        check_size(int(np.count_nonzero(~copy.blank)), len(sample), bytes_a_cell=18)
        grid.left_out[EMPTY] += copy.lines[copy.blank].tolist()
        full, odd = (copy.widths == len(sample)) & ~copy.blank, ~copy.blank
        if not (bare and full.any()):
            return grid.columns(copy.rows(odd))
        fetch = partial(_fetch, copy, len(sample))
        words = f"replace(replace($, '{BREAK}', '\n'), '{SEPARATOR}', chr({ord(copy.separator)}))"

        def number(index: int, gaps: bool) -> str:
            return _number(sample[index], mark, gaps, copy.underscores)

        gaps = {index: bool(sample[index].missing.any()) for index in bare}
        with stage(0.2, 0.8):
            cells = fetch(
                {i: number(i, gaps[i]) if i in gaps else words for i in range(len(sample))}
            )
        with stage(0.8, 0.8):  # Gaps that begin late would make too many rows odd.
            late = {i for i in bare if not gaps[i] and np.isnan(cells[i]).mean() > _MANY}
            cells |= fetch({index: number(index, True) for index in late})
        odd[full] = _are_odd([(cells[i], gaps[i] or i in late) for i in bare], int(full.sum()))
        odd |= ~copy.blank & (copy.lines <= head[-1][0])
        texts, careful_lines = grid.texts(copy.rows(odd))
        kept = full & ~odd
        kept[np.searchsorted(copy.lines, careful_lines)] = True
        careful, places = np.flatnonzero(odd[kept]), _places(kept, full)

        def as_text(index: int) -> np.ndarray:
            text = cells[index][places]
            for rows in row_blocks(len(text)):
                text[rows] = list(map(str.strip, text[rows].tolist()))
            text[careful] = texts[index]
            return text

        texts = [texts[i] if i in gaps else as_text(i) for i in range(len(sample))]
        with stage(0.8, 1):
            columns = _merged(grid, {i: cells.pop(i)[places] for i in bare}, texts, careful, mark)
        with stage(1, 1):  # Late cells may show that a column is text after all.
            cells = fetch({index: words for index in bare if _needs_text(columns[index])})
        for index in cells:
            columns[index] = replace(columns[index], text=as_text(index))
    return columns, copy.lines[kept]


def _original(file: TextIO) -> BinaryIO:
    """The file's bytes. Pasted text has none, and duckdb cannot be told every name."""
    name = Path(getattr(file, "name", ""))
    usable = name.is_absolute() and str(name).isprintable() and "\\" not in name.as_posix()
    return name.open("rb") if usable else io.BytesIO()


def _places(kept: np.ndarray, full: np.ndarray) -> np.ndarray | slice:
    """The kept rows among the full ones. Any other takes some place, and is then written over."""
    places = np.maximum(np.cumsum(full)[kept] - 1, 0)
    in_a_row = len(places) and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if in_a_row else places  # A slice copies nothing.


def _is_bare(column: Column, mark: str) -> bool:
    """Whether the first rows hold numbers with nothing around them, or missing values."""
    bare = re.compile(rf"[-+]?(\d++[{mark}\d]?\d*|[{mark}\d]\d++)([eE][-+]?\d+)?", re.ASCII)
    others = filterfalse(bare.fullmatch, column.cells(slice(None)))
    return all(map(is_missing, others)) and not (column.present and _needs_text(column))


def _needs_text(column: Column) -> bool:
    if column.coded or not column.numeric:
        return True
    spelt = named_like_id(column.name) or named_like_label(column.name)
    return spelt and bool(len(column.strays) or not column.whole)


def _number(column: Column, mark: str, gaps: bool, underscores: bool) -> str:
    """SQL for the bare number in the cell $. A cell that makes its row odd gives infinity.

    One that is no number gives NaN. With `gaps`, only a missing value does, which is slower.
    """
    digits = "replace($, ',', '.')" if mark == "," else "$"
    number = f"try_cast({digits} AS DOUBLE)"
    if gaps:
        other = f"if(regexp_full_match($, {_MISSING}), 'nan', 'inf')::DOUBLE"
        number = f"if($ IN ('', 'NA'), 'nan'::DOUBLE, coalesce({number}, {other}))"
    odd = []
    if mark != ".":
        odd.append("contains($, '.')")
    if underscores:  # To duckdb, 1_0 is ten.
        odd.append("contains($, '_')")
    if column.whole:  # A number would not keep a leading zero, or a long ID.
        odd.append("$ BETWEEN '00' AND '0:' OR strlen($) > 15 AND $ SIMILAR TO '[0-9]+'")
    return f"if({' OR '.join(odd)}, 'inf'::DOUBLE, {number})" if odd else number


def _fetch(copy: Copy, width: int, sql: dict[int, str]) -> dict[int, np.ndarray]:
    """For each of these columns, what its SQL makes of the cells of the full rows."""
    if not sql:
        return {}
    separator = copy.separator
    longest = max(2_000_000, 2 * int(np.diff(copy.starts, append=copy.size).max()))
    count = np.count_nonzero((copy.widths == width) & ~copy.blank)  # The file may grow meanwhile.

    def read_csv(cells: int, delimiter: str) -> str:
        columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(cells))
        return (
            f"read_csv({path_literal(copy.path)}, columns = {{{columns}}},"
            f" delim = {literal(delimiter)}, compression = 'none',"
            " auto_detect = false, header = false, quote = '', escape = '', new_line = '\\n',"
            " nullstr = '\x1d', null_padding = true, strict_mode = false,"
            f" hive_partitioning = false, max_line_size = {longest})"
        )

    with connect() as database:
        if width <= _WIDE:
            selected = (f"{each.replace('$', f'c{i}')} AS v{i}" for i, each in sql.items())
            # A spare column shows the rows that are too long, but padding the others is slow.
            spare = int(copy.widths.max() > width)
            full = f"c{width - 1} IS NOT NULL" + (f" AND c{width} IS NULL" if spare else "")
            rows = read_csv(width + spare, separator)
            arrays = fetch_columns(
                database, f"SELECT {', '.join(selected)} FROM {rows} WHERE {full}"
            )
            return {index: array[:count] for index, array in zip(sql, arrays, strict=True)}
        found: dict[int, np.ndarray] = {}
        rows = f"SELECT string_split(c0, {literal(separator)}) AS row FROM {read_csv(1, chr(28))}"
        for kind in set(sql.values()):
            indices = [index for index, each in sql.items() if each == kind]
            chosen = f"list_select(row, '{[index + 1 for index in indices]}'::BIGINT[])"
            cells = f"SELECT unnest({chosen}) AS cell FROM ({rows}) WHERE len(row) = {width}"
            (flat,) = fetch_columns(database, f"SELECT {kind.replace('$', 'cell')} FROM ({cells})")
            found |= zip(indices, flat.reshape(-1, len(indices))[:count].T.copy(), strict=True)
        return found


def _are_odd(columns: list[tuple[np.ndarray, bool]], rows: int) -> np.ndarray:
    """A row is odd for a cell that is no bare number, or for having no number at all."""
    odd, has_number = np.zeros((2, rows), bool)
    for numbers, gaps in columns:
        finite = np.isfinite(numbers)
        odd |= np.isinf(numbers) if gaps else ~finite
        has_number |= finite
    return odd | ~has_number


def _merged(
    grid: CellGrid,
    numbers: dict[int, np.ndarray],
    texts: list[np.ndarray],
    careful: np.ndarray,
    mark: str,
) -> list[Column]:
    """Where a column has duckdb's `numbers`, its text is that of the rows `careful`."""
    columns = grid.parse(texts, careful)
    shown = frozenset().union(*(column.marks for column in columns))
    for index, values in numbers.items():
        check_interrupted()
        part, text = columns[index], None
        values[careful] = np.nan
        missing, doubt = np.isnan(values), part.doubt
        belied = not grid.options.decimal and mark not in (part.marks or shown or {mark})
        if belied and (values % 1 > 0).any():
            doubt = (
                f'The column "{part.name}" is ambiguous: the file has numbers with points and '
                "with commas. Set the decimal mark."
            )
        values[careful], missing[careful] = part.numbers, part.missing
        if len(part.strays):
            text = np.full(len(values), "", object)
            text[careful] = part.text
        column = replace(part, numbers=values, missing=missing, text=text, doubt=doubt)
        columns[index] = replace(column, coded=part.coded and column.whole)
    return columns
