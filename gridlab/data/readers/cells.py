"""What the text of a cell means: a number as people write it, a missing value, or neither."""

import math
import re
import unicodedata
from functools import lru_cache

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "#na", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "nil"}
    | {"missing", "?", "-", "--", "–", "—", ".", "..", "...", "\\n"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_DRESSED = re.compile(r"(\(|[-+]|)(?:[$€£¥] ?)?([-+]?)([\d.,].*?|inf|infinity|∞) ?[$€£¥%]?([-)]?)")
_PLAIN = re.compile(r"-?\d{1,99}([.,]\d{1,99})?", re.ASCII)  # the usual number, for speed
_NEGATIVE = {"": False, "+": False, "-": True, "()": True}


def _digits(mark: str, groups: str) -> re.Pattern[str]:
    grouped = (
        rf"[1-9]\d{{0,2}}([{groups}])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:[{groups}]\d\d)+,\d{{3}}"
    )
    if mark == ",":  # Only the decimal point comes with Indian grouping (12,34,567).
        grouped = grouped.rpartition("|")[0]
    return re.compile(rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?", re.ASCII)


_WITH_POINT = _digits(".", ", '")
_WITH_COMMA = _digits(",", ". '")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS or not cell.strip("*")


@lru_cache(maxsize=4096)
def readings(cell: str) -> tuple[float, float]:
    """The cell's value if the decimal mark is a point, and if it is a comma; NaN for no number."""
    if len(cell) > 400:
        return math.nan, math.nan
    if not cell.isascii() and "²" not in cell and "³" not in cell:
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    match = _DRESSED.fullmatch(cell.lower())
    negative = _NEGATIVE.get(match[1] + match[2] + match[4]) if match else None
    if match is None or negative is None:
        return math.nan, math.nan
    sign, digits = -1.0 if negative else 1.0, match[3]
    if digits in ("inf", "infinity", "∞"):
        return sign * math.inf, sign * math.inf
    point = comma = math.nan
    bare = digits.replace(" ", "").replace("'", "")
    if _WITH_POINT.fullmatch(digits):
        point = sign * float(bare.replace(",", ""))
    if _WITH_COMMA.fullmatch(digits):
        comma = sign * float(bare.replace(".", "").replace(",", "."))
    return point, comma


def number_in(cell: str) -> float:
    """The cell's value under whichever decimal mark fits, a point first; NaN for no number."""
    point, comma = readings(cell)
    return comma if math.isnan(point) else point


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or not math.isnan(number_in(cell))


def unit_of(cell: str) -> str:
    """The unit that follows the number in a cell such as "12.5 kg", or ""."""
    match = re.fullmatch(r"(.{0,40}?\d) ?((?:[^\W\d]|°)(?:[^\W\d]|[°/²³]){0,7})", cell)
    return match[2] if match and is_number(match[1]) else ""


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def natural_key(text: str) -> list[tuple[int, str]]:
    """Sorts B2 before B10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)]
