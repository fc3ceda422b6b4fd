"""SOM_PAK's data files: the dimension, then rows of that many numbers and any labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import is_number
from gridlab.data.readers.grid import gather
from gridlab.data.readers.numerals import parse_columns
from gridlab.data.readers.table import Table, check_size, column_names
from gridlab.errors import GridlabError
from gridlab.progress import stage

_HEADER = re.compile(r"\s*([1-9]\d{0,6})(\s+(hexa|rect)\s.*)?\s*", re.IGNORECASE | re.DOTALL)
_FIELD = re.compile(r"(weight|fixed)=.*")


def recognise(head: list[str], options: ReadOptions) -> bool:
    if options.separator or options.header:
        return False
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    if len(lines) < 2 or not (header := _HEADER.fullmatch(lines[0])):
        return False
    dimension, cells = int(header[1]), lines[1].split()
    if dimension == 1 and len(cells) == 1:
        # As likely a plain column that starts with 1, unless the rest are not whole numbers.
        return options.header is None and all("." in line for line in lines[1:])
    values = [cell for cell in cells[:dimension] if cell in ("x", "NaN") or is_number(cell)]
    return len(values) == dimension


def read_lines(lines: Iterable[str], options: ReadOptions) -> Table:
    names: list[str] = []
    numbers: list[int] = []

    def records() -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(lines, 1):
            words = line.split()
            if line.startswith("#"):  # Elsewhere on a line, # is a label.
                names.extend(words[1:] if words[0] == "#n" else [])
            elif words:
                yield number, words

    def rows() -> Iterator[list[str]]:
        for number, words in remaining:
            if len(words) < dimension:
                raise GridlabError(
                    f"Line {number} has {len(words)} values, but the file's first line promises "
                    f"{dimension}. In SOM_PAK's format, a missing value is written as x."
                )
            numbers.append(number)
            values = ["" if word == "x" else word for word in words[:dimension]]
            yield [*values, " ".join(filterfalse(_FIELD.fullmatch, words[dimension:]))]

    remaining = records()
    dimension = int(next(remaining)[1][0])
    check_size(1, dimension)
    texts = gather(rows(), dimension + 1)
    header = [*column_names(names[:dimension], dimension), "label"]
    with stage(0.6, 1):
        columns = parse_columns(column_names(header, len(header)), texts, options.decimal)
    label = columns.pop()
    if (written := texts[-1] != "").any():
        columns.append(replace(label, numbers=np.full(len(written), np.nan), missing=~written))
    return Table(columns, named=bool(names), declared=True, lines=np.array(numbers))
