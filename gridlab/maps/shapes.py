"""The shapes that a regular lattice may have, and how they are written."""

import math
import operator
import re
from collections.abc import Sequence

from gridlab.errors import GridlabError

MAX_UNITS = 65_536
MAX_AXES = 16
_MOST_BY_DEFAULT = 1024


def check_shape(shape: Sequence[int], kind: str, wrapped: bool) -> tuple[int, ...]:
    try:
        sides = tuple(operator.index(side) for side in shape)
    except TypeError:
        raise GridlabError(f"A shape is whole numbers, such as (16, 16), not {shape!r}.") from None
    if not 1 <= len(sides) <= MAX_AXES or min(sides) < 1:
        raise GridlabError(f"A shape has 1 to {MAX_AXES} sides, each of at least one unit.")
    if not 2 <= math.prod(sides) <= MAX_UNITS:
        raise GridlabError(f"A map has 2 to {MAX_UNITS:,} units, not {math.prod(sides):,}.")
    if kind == "hexagonal" and len(sides) != 2:
        raise GridlabError(f"A hexagonal lattice has two sides, and {format_shape(sides)} has not.")
    if kind == "hexagonal" and wrapped and sides[0] % 2:
        raise GridlabError("A hexagonal lattice wraps only with an even number of rows.")
    return sides


def parse_shape(text: str) -> tuple[int, ...]:
    """(7, 6, 6) from "7x6x6" or "7 × 6 × 6"."""
    sides = re.split(r"\s*[xX×*,]\s*|\s+", text.strip())
    if not all(side.isdecimal() for side in sides):
        raise GridlabError(f"“{text}” is not a shape. Write it like 100, 16x16 or 7x6x6.")
    return tuple(int(side) for side in sides)


def format_shape(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape))


def default_units(rows: int) -> int:
    """About 5√rows, capped."""
    return min(max(round(5 * math.sqrt(rows)), 4), _MOST_BY_DEFAULT)


def shape_for(units: int, axes: int, even: bool = False) -> tuple[int, ...]:
    """The most nearly cubic shape with about that many units; `even` makes its first side so."""
    sides: list[int] = []
    for left in range(axes, 0, -1):
        sides.append(max(2, round((units / math.prod(sides)) ** (1 / left))))
    sides.sort(reverse=True)
    return (sides[0] + sides[0] % 2 * even, *sides[1:])
