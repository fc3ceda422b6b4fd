"""Lists of names as people type them: separated by commas, in quotes if they hold one."""

import csv
from collections.abc import Iterable
from io import StringIO


def split_list(text: str) -> list[str]:
    rows = csv.reader(StringIO(text, newline=""), skipinitialspace=True)
    return [item for row in rows for item in row if item]


def join_list(items: Iterable[object]) -> str:
    return ",".join(quote_item(str(item)) for item in items)


def quote_item(item: str, special: str = ',"\r\n') -> str:
    if item.startswith(" ") or any(mark in item for mark in special):
        return '"' + item.replace('"', '""') + '"'
    return item
