"""Which columns train, and which are only carried along."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.codes import as_measured
from gridlab.data.readers.table import Column, Table
from gridlab.errors import GridlabError

Role = Literal["feature", "categorical", "ordered", "label", "ignored"]
TRAINING_ROLES = ("feature", "categorical", "ordered")
ROLE_OPTIONS: dict[Role, str] = {
    "feature": "features",
    "categorical": "categorical",
    "ordered": "ordered",
    "label": "labels",
    "ignored": "ignored",
}

_LABEL_NAME = re.compile(
    r"(.* )?(class|label|target|category|cluster)s?|(class|label|cluster) (\d+|name|no|code)"
    r"|species|group|outcome|cls"
)
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode)|id .*|index|idx|row|no|nr|key|unnamed 0"
    r"|(zip|postal) code"
    r"|(sample|row|record|case|serial|subject|patient|customer|order|account|invoice|phone|obs)"
    r" ?(code )?(id|number|num|no|nr|code)"
)
_NO_INTEGER, _LIKE_EXPONENT = re.compile(r"[^-\d]"), re.compile(r"^\d+E\d+$")
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
_DEGREES, _METRES = r"( (dd|deg|degrees|wgs84))?", r"( (m|km|ft|utm))?"
# The names of a pair of coordinates, and their usual size. A plain x and y must be a map grid's.
_COORDINATES = [
    ([rf"(.* )?{axis}{_DEGREES}" for axis in ("lat(itude)?", "(lon|long|lng|longitude)")], 0, 360),
    ([rf"(.* )?{axis}{_METRES}" for axis in ("easting", "northing")], 0, np.inf),
    ([rf"{a} ?(coord\w*|loc|utm){_METRES}|(coord\w*|utm|point) ?{a}" for a in "xy"], 0, np.inf),
    ([rf"{axis}{_METRES}" for axis in "xy"], 10_000, 10**8),
]
_MOST_CLASSES = 12
LIKE_CLASSES = "like classes"


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def named_like_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(_words(name)))


def named_like_label(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(_words(name)))


def _as_written(column: Column) -> Column:
    """IDs and classes stay text where numbers would change them: 1.10 is not 1.1, nor 3E1 30."""
    name = _words(column.name)
    an_id = name.split()[-1:] == ["id"] or (named_like_id(name) and column.whole)
    if (
        column.text is None
        or column.coded
        or not column.numeric
        or not (an_id or named_like_label(name))
    ):
        return column
    written = set(column.cells(~column.missing))
    merged = len(written) > len(np.unique(column.numbers[~column.missing]))
    odd = any(map((_NO_INTEGER if an_id else _LIKE_EXPONENT).search, written))
    return replace(column, coded=True) if merged or odd else column


@dataclass(frozen=True, eq=False)
class ColumnRole:
    """A column, with its missing codes applied, and what becomes of it."""

    column: Column
    role: Role
    default: Role
    # Why that is the default, in a word or two.
    reason: str
    codes: list[str] | None  # as they were given
    levels: list[str]


def choose_roles(table: Table, options: ReadOptions) -> list[ColumnRole]:
    """A choice for each of the table's columns, in the table's order."""
    names = Names([column.name for column in table.columns])
    codes = {i: each for name, each in options.column_missing.items() for i in names.find(name)}
    levels = {i: each for name, each in options.ordered.items() for i in names.find(name)}
    columns = [
        _as_written(column.without(options.missing + codes.get(index, [])))
        for index, column in enumerate(table.columns)
    ]
    given: dict[int, Role] = {}
    for role, option in ROLE_OPTIONS.items():
        for index in (i for name in getattr(options, option) for i in names.find(name)):
            # Any other role refines a list of features, so that a range can have exceptions.
            if given.get(index, "feature") not in ("feature", role):
                raise GridlabError(
                    f'The column "{columns[index].name}" cannot be both {given[index]} and {role}.'
                )
            given[index] = role
    measured = [
        # Only limits, as in "<30" and ">30", are categories unless they are said to be numbers.
        as_measured(column, options, find_codes=codes.get(index) != [])
        if len(column.strays) < column.present or given.get(index) == "feature"
        else column
        for index, column in enumerate(columns)
    ]
    choices = []
    for index, (default, reason) in enumerate(_default_roles(table, measured)):
        role = given.get(index, "label" if options.features and default == "feature" else default)
        # A measurement that is only carried along is shown by its mean, which a code would ruin.
        carried = reason == "coordinate" or (default == "feature" and not measured[index].limits)
        measures = role == "feature" or (role == "label" and carried)
        column = measured[index] if measures else columns[index]
        choices.append(
            ColumnRole(column, role, default, reason, codes.get(index), levels.get(index, []))
        )
    return choices


def _default_roles(table: Table, columns: list[Column]) -> list[tuple[Role, str]]:
    reasons = [_why_no_feature(table, columns, index) for index in range(len(columns))]
    if all(reasons):  # Numbers that merely count up are features if there is nothing else.
        reasons = ["" if reason == "row counter" else reason for reason in reasons]
    features = {index: columns[index] for index, reason in enumerate(reasons) if not reason}
    if table.named and not table.declared:
        for index in _coordinates(features):
            reasons[index] = "coordinate"
    elif not table.declared and "text" not in reasons:
        for index in _classes(features, len(columns) - 1):
            reasons[index] = LIKE_CLASSES
    roles: dict[str, Role] = {"": "feature", "empty": "ignored"}
    return [(roles.get(reason, "label"), reason) for reason in reasons]


def _coordinates(features: dict[int, Column]) -> list[int]:
    """A pair of columns that say where a row lies, if at least two others say what is there."""
    words = {index: _words(column.name) for index, column in features.items()}
    found: list[int] = []
    for patterns, lowest, highest in _COORDINATES:
        pair = [
            index
            for pattern in patterns
            for index in islice((i for i in words if re.fullmatch(pattern, words[i])), 1)
            if lowest <= _usual_size(features[index]) <= highest
        ]
        # Near 0° N, 0° E is open sea. Such numbers are lateral and longitudinal, as "accel_lat" is.
        at_sea = highest == 360 and all(_usual_size(features[index]) < 3 for index in pair)
        found += pair if len(pair) == 2 and not at_sea else []
    others = [index for index in features if index not in found and words[index] != "z"]
    return found if len(others) >= 2 else []


def _usual_size(column: Column) -> float:
    return float(np.median(abs(column.numbers[~column.missing][:10_000])))


def _classes(features: dict[int, Column], last: int) -> list[int]:
    """The last or first column, if a few small whole numbers in it set it apart from the rest."""
    few = {}
    for index, column in features.items():
        if column.whole and len(np.unique(column.numbers[:1000])) <= _MOST_CLASSES:
            few[index] = np.unique(column.numbers)
    for index in (index for index in (last, 0) if index in few):
        levels, numbers = few[index], features[index].numbers
        plausible = 2 <= len(levels) <= min(_MOST_CLASSES, len(numbers) / 3)
        in_runs = np.count_nonzero(np.diff(numbers)) == len(levels) - 1
        alone = index == last and sum(len(each) > 1 for each in few.values()) == 1
        small = levels[0] >= -1 and levels[-1] <= _MOST_CLASSES
        if plausible and small and (in_runs or alone) and len(features) > 2 and len(numbers) >= 10:
            return [index]
    return []


def _why_no_feature(table: Table, columns: list[Column], index: int) -> str:
    column = columns[index]
    if not column.present:
        return "empty"
    if not column.numeric:
        return "text"
    if column.name in table.labels:
        return "stated by the file"
    if table.declared:
        return "code" if column.coded else ""
    words = _words(column.name)
    if named_like_label(column.name):
        return "named like a label"
    if _DATE_NAME.fullmatch(words):
        return "date"
    if not column.whole:
        return "ID" if column.coded else ""
    if column.coded or named_like_id(column.name) or (index == 0 and _is_id(table, columns)):
        return "ID"
    numbers = column.numbers
    if words == "year" and np.nanmin(numbers) >= 1000:
        return "date"
    if words in ("day", "month") and 25_000 < np.nanmin(numbers) < np.nanmax(numbers) < 55_000:
        return "date"  # as a spreadsheet counts its days
    counts = index == 0 or numbers[0] in (0, 1) or words == "year"
    if (
        counts
        and len(numbers) >= 5
        and numbers[1] - numbers[0] == 1
        and (np.diff(numbers) == 1).all()
    ):
        return "row counter"
    return "date" if _are_dates(numbers[:1000]) else ""


def _is_id(table: Table, columns: list[Column]) -> bool:
    """Whether the first column, of whole numbers, tells the rows apart instead of measuring."""
    numbers = columns[0].numbers[:10_000]
    distinct = len(np.unique(numbers))
    if distinct == len(numbers) and table.named and columns[0].name == "column1":
        return True  # The index that pandas and R write.
    if (
        distinct == len(numbers) == np.ptp(numbers) + 1
        and distinct >= 20
        and min(numbers) in (0, 1)
    ):
        return len(columns) > 1 and not (np.diff(numbers) == 1).all()  # A counter, shuffled.
    if table.named or distinct < max(10, 0.8 * len(numbers)):
        return False
    others = [np.fmax.reduce(abs(each.numbers[:1000]), initial=0) for each in columns[1:]]
    return bool(others) and np.nanmedian(numbers) > max(10_000, 20 * max(others))


def _are_dates(numbers: np.ndarray) -> bool:
    """Whether all are written like 20240131."""
    numbers = numbers[~np.isnan(numbers)]
    parts = np.array([numbers // 10_000, numbers // 100 % 100, numbers % 100]).T
    return len(numbers) >= 3 and bool(((parts >= (1900, 1, 1)) & (parts <= (2100, 12, 31))).all())
