"""Lines of text become rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from gridlab.data.options import SEPARATORS
from gridlab.data.readers.cells import is_number
from gridlab.errors import GridlabError

# A row's line in the file, counted from 1, and its cells without surrounding space.
Row = tuple[int, list[str]]

_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)')
# The csv module's own limit, 128 KB, is below the length of texts that people keep in a cell.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))


def split_rows(
    lines: Iterable[str], separator: str, careful: bool = True, first_line: int = 1
) -> Iterator[Row]:
    if separator == " ":
        return enumerate(map(split_words, lines), first_line)
    return _split_delimited(lines, separator, careful, first_line)


def split_words(line: str) -> list[str]:
    if line.isascii() and '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"').strip() for quoted, bare in _WORD.findall(line)]


def _split_delimited(
    lines: Iterable[str], separator: str, careful: bool, number: int
) -> Iterator[Row]:
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if careful and len(record) > 1:
                # A stray quote would swallow the lines after it without a word.
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, list(map(str.strip, cells))
            number += len(record)
            record.clear()
    except csv.Error as error:
        raise GridlabError(f"Line {number} opens a quote that is not closed rightly.") from error


def find_separator(head: list[str]) -> str:
    """The separator that cuts the most digits into numbers, in rows of one length."""
    if stated := re.fullmatch(r'"?sep=(.)"?\s*', head[0] if head else "", re.IGNORECASE):
        return stated[1]
    lines = [line for line in head if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    scores = {mark: _score(lines, mark) for mark in "\t;|, "}
    best = max(scores, key=lambda mark: scores[mark])
    lone_name = bool(lines) and best not in lines[0] and not is_number(lines[0].strip())
    if best == "," and lone_name and all(is_number(line.strip()) for line in lines[1:]):
        return ";"  # One named column with decimal commas.
    return best if any(scores[best]) else SEPARATORS["comma"]


def _score(lines: list[str], separator: str) -> tuple[float, float]:
    rows = [cells for _, cells in islice(split_rows(lines, separator, careful=False), 200)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if 2 * widths.total() < len(rows) or not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    digits = 0
    for cells in rows[-max(5, 2000 // width) :]:
        numbers = [cell for cell in cells if is_number(cell)]
        # Spaces also occur inside cells: then the real separator is left inside the words.
        if separator != " " or not any(
            re.search(r"[,;|]", cell) for cell in set(cells).difference(numbers)
        ):
            digits += sum(map(str.isdigit, "".join(numbers)))
    regular = count / len(rows)
    # Rows of several lengths count against a separator, but a title or a short row does not.
    return digits * (1 if regular >= 0.8 else regular), round(regular, 1) * (separator != " ")
