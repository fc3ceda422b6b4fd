"""The cells of regular lines of text. No library at hand was within twice pandas' time."""

import numpy as np

from gridlab.kernels.compiler import inlined, kernel
from gridlab.kernels.simd import item

_BREAK, _RETURN, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _E = b'\n\r "+-0e'
_TOO_LONG = np.uint64(2**64 - 1)
_POWERS = 10.0 ** np.arange(23)  # all that a double holds exactly


@inlined
def _halves(value: float) -> tuple[float, float]:
    high = 134217729.0 * value
    high -= high - value
    return high, value - high


@inlined
def _product(a: float, b: float) -> tuple[float, float]:
    """a · b, and what rounding took from it (Dekker)."""
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return a * b, ((a1 * b1 - a * b) + a1 * b2 + a2 * b1) + a2 * b2


@inlined
def _rounded(digits: np.uint64, exponent: int) -> float:
    """The double nearest to digits · 10 ** exponent, or NaN where that is not sure."""
    if abs(exponent) >= len(_POWERS):
        return np.nan
    high, power = float(digits), _POWERS[abs(exponent)]
    if digits < np.uint64(1 << 53):
        return high / power if exponent < 0 else high * power
    if exponent >= 0:
        return np.nan
    quotient = high / power
    whole, lost = _product(quotient, power)
    rest = (high - whole - lost + np.int64(digits - np.uint64(high))) / power
    below, above = quotient + rest * (1 - 1e-9), quotient + rest * (1 + 1e-9)
    return below if below == above else np.nan


@inlined
def _digits(text: np.ndarray, at: int, digits: np.uint64) -> tuple[np.uint64, int]:
    """`digits` with those at `at` appended, and where they end. Past 19 it is _TOO_LONG."""
    digit = np.uint64(item(text, at) - _ZERO)
    while digit < np.uint64(10):
        digits = digits * np.uint64(10) + digit if digits < np.uint64(10**18) else _TOO_LONG
        at += 1
        digit = np.uint64(item(text, at) - _ZERO)
    return digits, at


@inlined
def _number(text: np.ndarray, at: int, decimal: int) -> tuple[float, int]:
    """The bare number at `at`, perhaps in quotes, or else NaN; and where it ends."""
    while item(text, at) == _SPACE:
        at += 1
    quoted = item(text, at) == _QUOTE
    negative = item(text, at + quoted) == _MINUS
    start = at + quoted + (negative | (item(text, at + quoted) == _PLUS))
    digits, at = _digits(text, start, np.uint64(0))
    seen, exponent = at > start, 0
    coded = (item(text, start) == _ZERO) & (at > start + 1) & (item(text, at) != decimal)
    if item(text, at) == decimal:
        start = at + 1
        digits, at = _digits(text, start, digits)
        seen, exponent = seen | (at > start), start - at
    if item(text, at) | 32 == _E:
        sign = -1 if item(text, at + 1) == _MINUS else 1
        start = at + 1 + ((sign < 0) | (item(text, at + 1) == _PLUS))
        stated, at = _digits(text, start, np.uint64(0))
        seen &= (at > start) & (stated < np.uint64(1000))
        exponent += sign * int(np.int64(stated))
    if coded or not seen or digits == _TOO_LONG or (quoted and item(text, at) != _QUOTE):
        return np.nan, at
    return (1 - 2 * negative) * _rounded(digits, exponent), at + quoted


@inlined
def _copy_cell(
    text: np.ndarray, at: int, separator: int, out: np.ndarray, end: int
) -> tuple[int, int]:
    """Append the cell at `at` to `out`. Returns where both then stand, or −1 in an open quote."""
    while text[at] == _SPACE:
        at += 1
    if text[at] != _QUOTE:
        while True:
            byte = text[np.uint64(at)]
            if (byte == separator) | (byte == _BREAK) | (byte == _RETURN):
                return at, end
            out[np.uint64(end)] = byte
            at, end = at + 1, end + 1
    at += 1
    while text[at] != _QUOTE or text[at + 1] == _QUOTE:
        if text[at] == _BREAK:
            return -1, end
        out[end] = text[at]
        at, end = at + 1 + (text[at] == _QUOTE), end + 1
    return at + 1, end


@kernel
def split_cells(
    text: np.ndarray,
    separator: int,
    decimal: int,
    plain: np.ndarray,
    numbers: np.ndarray,
    first: int,
    words: np.ndarray,
) -> int:
    """Read lines, each of which ends in a break, into `numbers[:, first:]`: columns × rows.

    A cell that is no bare number in a `plain` column becomes NaN, and a line of `words`. Returns
    the length of those, or −1 if a line has not one cell for each column.
    """
    at = used = 0
    row = first
    while at < len(text):
        if row >= numbers.shape[1]:
            return -1
        for column in range(len(plain)):
            last = column == len(plain) - 1
            value, after = _number(text, at, decimal)
            stop = item(text, after)
            if not plain[column] or (stop != separator and stop != _BREAK and stop != _RETURN):
                value = np.nan
            if np.isnan(value):
                after, used = _copy_cell(text, at, separator, words, used)
                if after < 0:
                    return -1
                words[used] = _BREAK
                used += 1
            while last and item(text, after) in (_SPACE, _RETURN, separator):
                after += 1
            if item(text, after) != (_BREAK if last else separator):
                return -1
            numbers[np.uint64(column), np.uint64(row)], at = value, after + 1
        row += 1
    return used
