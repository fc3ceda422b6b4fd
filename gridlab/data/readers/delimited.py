"""Text files and pasted text."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from gridlab.data.options import SEPARATORS, ReadOptions
from gridlab.data.readers import bulk, sompak
from gridlab.data.readers.grid import read_grid
from gridlab.data.readers.splitting import find_separator, split_rows
from gridlab.data.readers.table import Table
from gridlab.errors import GridlabError
from gridlab.memory import require_memory
from gridlab.progress import check_interrupted, report, stage

BULK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16


def read(path: Path, options: ReadOptions) -> Table:
    size = path.stat().st_size
    if size > BULK_BYTES and (table := _read_in_bulk(path.open("rb"), options)):
        return table
    with open_text(path) as file:
        if size > BULK_BYTES:  # another encoding or line end may be all that stood in the way
            require_memory(2 * size, "read this table")
            if table := _read_in_bulk(_in_utf8(file), options):
                return table
            file.seek(0)
        return _read_lines(_watched(file, size), options)


def read_pasted(text: str, options: ReadOptions) -> Table:
    lines = _watched(io.StringIO(text, newline=None), len(text))
    return _read_lines(lines, options)


def open_text(path: Path) -> io.TextIOWrapper:
    from charset_normalizer import from_path

    # Held to these, it is right; left free, it takes short files for rare code pages.
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    match = from_path(path, cp_isolation=encodings, threshold=1.0).best()
    if match is None:
        raise GridlabError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return path.open(encoding=match.encoding)


def _watched(lines: Iterable[str], size: int) -> Iterator[str]:
    done = reported = 0
    for line in lines:
        yield line if done else line.lstrip("\ufeff")
        done += len(line)
        if done - reported > 1 << 18:
            report(0.6 * done / size)  # the columns are parsed after this
            reported = done


def _read_lines(lines: Iterator[str], options: ReadOptions) -> Table:
    head = list(islice(lines, 200))
    if sum(line.count("\0") for line in head) > 0.01 * sum(map(len, head)) + 2:
        raise GridlabError("The file is not text, nor in any other format that gridlab reads.")
    if options.separator is None and options.header is None and sompak.recognise(head):
        return sompak.read_lines(chain(head, lines), options)
    name = options.separator or find_separator(head)
    separator = SEPARATORS.get(name, name)
    table = read_grid(split_rows(chain(head, lines), separator), options, separator)
    return replace(table, found=table.found | {"separator": separator})


def _in_utf8(file: io.TextIOWrapper) -> io.BytesIO:
    content = io.BytesIO()
    while text := file.read(_HEAD_BYTES):
        check_interrupted()
        content.write(text.encode())
    content.seek(0)
    return content


def _read_in_bulk(content: BinaryIO, options: ReadOptions) -> Table | None:
    """Learn the layout from the first rows and read the rest in bulk, if the file allows it."""
    with io.TextIOWrapper(content, "utf-8-sig") as file:
        try:
            head = file.readlines(_HEAD_BYTES) + list(islice(file, 20))
            with stage(0, 0):
                sample = _read_lines(iter(head), options)
        except (UnicodeDecodeError, GridlabError):
            return None
        if file.newlines not in ("\n", "\r\n"):
            return None
        return bulk.read_rest(content, sample, options)
