"""Conditions on rows, such as `age < 18 or country in (FR, "New Zealand")`.

The text is only ever matched against this grammar. It is not run, and reaches no query.

    any  = all {"or" all}
    all  = one {"and" one}
    one  = "(" any ")" | column test
    test = ("<" | "<=" | ">" | ">=" | "=" | "!=") value | ["not"] "in" "(" value {"," value} ")"
         | "is" ["not"] "missing"
"""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gridlab.data.names import Names, match_key, shorten
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_MARKS = {*_COMPARISONS, "(", ")", ",", "and", "or", "not", "in", "is", ""}
_TOKEN = re.compile(r""""(?:[^"]|"")*"|'(?:[^']|'')*'|[<>=!]=|[<>=(),]|[^\s<>=!(),"]+|\S""")
_LONGEST, _DEEPEST = 10_000, 50


class UnknownColumn(GridlabError):
    pass


def matching_rows(condition: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Which rows meet the condition. A missing value meets no test but `is missing`."""
    if len(condition) > _LONGEST:
        raise GridlabError(f"A condition has at most {_LONGEST:,} characters.")
    parser = _Parser(condition, columns)
    rows = parser.any_of(0)
    parser.expect("", "“and”, “or” or the end")
    return rows


class _Parser:
    def __init__(self, text: str, columns: Mapping[str, np.ndarray]) -> None:
        self.text, self.names, self.columns = text, Names(list(columns)), list(columns.values())
        self.tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]  # the next is the last

    def take(self, mark: str) -> bool:
        if found := self.tokens[-1].lower() == mark:
            self.tokens.pop()
        return found

    def expect(self, mark: str, wanted: str = "") -> None:
        if not self.take(mark):
            raise self.unexpected(wanted or f"“{mark}”")

    def unexpected(self, wanted: str) -> GridlabError:
        found = f"has “{shorten(self.tokens[-1])}”" if self.tokens[-1] else "ends"
        return GridlabError(
            f"The condition “{shorten(self.text, 100)}” {found} where {wanted} should be. "
            'Write it like: age < 18 or "home town" in (Oslo, Bergen) or income is missing'
        )

    def any_of(self, depth: int) -> np.ndarray:
        if depth > _DEEPEST:
            raise GridlabError(f"A condition has at most {_DEEPEST} brackets within each other.")
        rows = self.all_of(depth)
        while self.take("or"):
            rows = rows | self.all_of(depth)
        return rows

    def all_of(self, depth: int) -> np.ndarray:
        rows = self.one(depth)
        while self.take("and"):
            rows = rows & self.one(depth)
        return rows

    def one(self, depth: int) -> np.ndarray:
        check_interrupted()
        if self.take("("):
            rows = self.any_of(depth + 1)
            self.expect(")")
            return rows
        name = self.words("a column's name")
        if (index := self.names.by_name(name)) is None:
            raise UnknownColumn(
                f'The condition names "{shorten(name)}", which is no feature or label. '
                f"Those are {self.names}."
            )
        return self.test(name, self.columns[index])

    def test(self, name: str, cells: np.ndarray) -> np.ndarray:
        present = ~np.isnan(cells) if cells.dtype.kind in "biuf" else cells != ""
        if self.take("is"):
            negated = self.take("not")
            self.expect("missing")
            return present if negated else ~present
        if (mark := self.tokens[-1]) in _COMPARISONS:
            self.tokens.pop()
            return present & _compare(name, cells, mark, self.words("a value"))
        negated = self.take("not")
        self.expect("in", "a test such as <, = or “in”")
        self.expect("(")
        rows = _compare(name, cells, "=", self.words("a value"))
        while self.take(","):
            rows |= _compare(name, cells, "=", self.words("a value"))
        self.expect(")")
        return present & (~rows if negated else rows)

    def words(self, wanted: str) -> str:
        """A text in quotes, or the bare words up to the next mark."""
        token = self.tokens[-1]
        if len(token) > 1 and token[0] == token[-1] and token[0] in "\"'":
            return self.tokens.pop()[1:-1].replace(2 * token[0], token[0])
        words = []
        while self.tokens[-1].lower() not in _MARKS and self.tokens[-1][0] not in '"!':
            words.append(self.tokens.pop())
        if not words:
            raise self.unexpected(wanted)
        return " ".join(words)


def _number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return np.nan


def _compare(name: str, cells: np.ndarray, mark: str, value: str) -> np.ndarray:
    holds, number = _COMPARISONS[mark], _number(value)
    if cells.dtype.kind in "biuf":
        if np.isnan(number):
            raise GridlabError(f'"{name}" holds numbers, and “{shorten(value)}” is not one.')
        whole = cells.dtype.kind != "f" and value.lstrip("-").isdecimal() and abs(number) < 2**63
        with np.errstate(over="ignore"):
            return holds(cells, int(value) if whole else number)  # a long ID keeps its digits
    # Among texts, a code such as 007 equals only itself, but is ordered as the number that it is.
    by_size = holds not in (operator.eq, operator.ne) and not np.isnan(number)
    answers = {}
    for cell in set(cells):
        if by_size and not np.isnan(size := _number(str(cell))):
            answers[cell] = holds(size, number)
        else:
            answers[cell] = holds(match_key(str(cell)), match_key(value))
    return np.fromiter(map(answers.__getitem__, cells), bool, len(cells))
