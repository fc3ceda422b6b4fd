"""Cells that stand for something else than they say: missing codes and detection limits."""

import re
from dataclasses import replace

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.cells import number_text, readings
from gridlab.data.readers.table import Column

# Runs of nines, well logs' -999.25, and the ends of the integer types.
_CODE = re.compile(r"-99(\.9+)?|-?9{3,}(\.9+)?|-999\.25|-?3276[78]|65535|-?214748364[78]|1e\+20")
_FILL = 1e30  # NetCDF's 9.97e36, the end of the floats, and their kin
_SIGNS = "<≤>≥"


def evident_codes(numbers: np.ndarray) -> list[float]:
    """The usual codes for a missing value that lie far outside the other numbers."""
    codes: list[float] = []
    rest = numbers
    while rest.size and (ends := code_like_ends(rest)):
        codes += ends
        rest = rest[(rest != ends[0]) & (rest != ends[-1])]
        if len(codes) > 8:  # Such numbers are the column's own.
            return []
    if not codes:
        return []
    low, high = map(float, _ends(rest)) if rest.size else (np.nan, np.nan)
    if np.isnan(low):
        return [float(code) for code in codes if code < 0]
    codes = [code for code in codes if not _is_price(code, rest)]
    # A column of huge numbers, such as the masses of stars, has no fill among them.
    codes = [code for code in codes if not 1e19 < abs(float(code)) < 1e6 * max(high, -low)]
    far_below = 0 if low >= 0 else low - (high - low)
    far_above = 5 * max(high, -low)
    return [code for code in map(float, codes) if code < far_below or code > far_above > 0]


def code_like_ends(numbers: np.ndarray) -> list[float]:
    return [end for end in _ends(numbers) if _looks_like_code(end)]


def _is_price(code: float, rest: np.ndarray) -> bool:
    """Among 19, 49 and 199, or 4.99 and 24.99, a run of nines is one more price."""
    if not str(code).startswith("9") or code >= _FILL:
        return False
    prices = np.unique(rest[:10_000][rest[:10_000] > 0])
    nines = sum(number_text(each).endswith("9") for each in prices)
    return nines >= 3 and nines > 0.7 * len(prices)


def _ends(numbers: np.ndarray) -> tuple[float, float]:
    if numbers.dtype.kind != "f":  # many times quicker on an image's integers
        return numbers.min(), numbers.max()
    return np.fmin.reduce(numbers, axis=None), np.fmax.reduce(numbers, axis=None)


def _looks_like_code(value: float) -> bool:
    # str gives a float32 the digits that it was written with.
    return _FILL <= abs(float(value)) < np.inf or bool(
        _CODE.fullmatch(str(value).removesuffix(".0"))
    )


def as_measured(
    column: Column, options: ReadOptions, find_codes: bool = True, beside: np.ndarray | None = None
) -> Column:
    """The column as a feature: evident codes are missing, and detection limits are numbers.

    In a second file, a code must be evident `beside` the ends of the values that were trained on.
    """
    if column.text is not None and len(column.strays) and not options.drop_limits:
        column = _with_limits(column)
    if not find_codes or options.keep_codes:
        return column
    codes = evident_codes(column.numbers) if beside is None else _beside(column.numbers, beside)
    texts = tuple(map(number_text, codes))
    return replace(column.without(list(texts)), codes=texts) if codes else column


def _beside(numbers: np.ndarray, trained: np.ndarray) -> list[float]:
    low, high = ends = trained.astype(numbers.dtype)
    return [code for code in evident_codes(np.append(numbers, ends)) if not low <= code <= high]


def _with_limits(column: Column) -> Column:
    """Below the limit x is x/2, and above it x."""
    cells = column.cells(column.strays)
    known = {}
    for cell in set(cells):
        point, comma = readings(cell.lstrip(_SIGNS + "= ")) if cell[0] in _SIGNS else (np.nan,) * 2
        limit = comma if np.isnan(point) or ("," in column.marks and not np.isnan(comma)) else point
        known[cell] = limit / 2 if cell[0] in "<≤" and limit > 0 else limit
    numbers = column.numbers.copy()
    numbers[column.strays] = [known[cell] for cell in cells]
    limits = np.count_nonzero(~np.isnan(numbers[column.strays]))
    return replace(column, numbers=numbers, limits=int(limits)) if limits else column
