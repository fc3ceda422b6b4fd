"""Numbers as a person reads them."""

import math
from typing import Any

import numpy as np

_MOST_DECIMALS = 8
_LARGEST = 1e15  # past it a float no longer holds every whole number


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def true_minus(text: str) -> str:
    """Numbers with a minus sign in place of the hyphen."""
    return text.replace("-", "−")


def rounded(value: float, spread: float, digits: int = 2) -> str:
    """`value` to the decimal that gives its column's `spread` so many digits."""
    if not math.isfinite(value):
        return ""
    spread = spread if 0 < spread < math.inf else abs(value) or 1
    decimals = max(digits - 1 - math.floor(math.log10(spread)), 0)
    value = round(float(value), decimals) + 0.0  # adding 0 takes the sign off −0
    if decimals > _MOST_DECIMALS or abs(value) >= _LARGEST:
        text = f"{value:.{digits + 2}g}"
    elif abs(value) < 10_000:  # a year takes no comma
        text = f"{value:.{decimals}f}"
    else:
        text = f"{value:,.{decimals}f}"
    return true_minus(text)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if math.isnan(share):
        return ""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def percent_in_words(share: float) -> str:
    """The same, for use within a sentence."""
    return percent(share).replace("<", "under ").replace(">", "over ")


def cell_text(cell: Any) -> str:
    """A cell much as a file would have it, and nothing for a gap."""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if not isinstance(cell, float | np.floating):
        return str(cell)
    if np.isnan(cell):
        return ""
    size = abs(float(cell))
    if size.is_integer() and size < _LARGEST:
        return str(int(cell))
    # The digits that the type is sure of, so that 0.1 + 0.2 reads 0.3.
    digits = 7 if isinstance(cell, np.float32) else 12
    if 10**-_MOST_DECIMALS <= size < _LARGEST:
        return np.format_float_positional(cell, digits, fractional=False, trim="-")
    return f"{cell:.6g}"
