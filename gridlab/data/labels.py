"""What a label column holds, and so how it is summed up."""

from typing import Literal

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.dataset import Dataset
from gridlab.data.readable import cell_text
from gridlab.data.readers.roles import named_like_id, named_like_label

# "id" tells rows apart and does not group them, as a date or free text does too.
LabelKind = Literal["id", "rate", "mean", "classes", "constant"]

MOST_CODES = 12  # a numeric label with more values than this is a quantity
_MOST_CLASSES = 100
_LOOKED_AT = 20_000
_YES, _NO = {"yes", "y", "true"}, {"no", "n", "false"}


def label_kind(name: str, cells: np.ndarray) -> LabelKind:
    if cells.dtype.kind in "biuf":
        return _numeric_kind(name, cells[~np.isnan(cells)])
    texts = [text for text in spread_sample(cells, _LOOKED_AT).tolist() if text != ""]
    distinct = set(texts)
    if len(distinct) > min(_MOST_CLASSES, max(len(texts) / 2, MOST_CODES)):
        return "id"
    if len(distinct) > MOST_CODES and named_like_id(name):
        return "id"
    # The sample may miss a rare text.
    if len(distinct) <= 1 and len(set(cells.tolist()) - {""}) <= 1:
        return "constant"
    words = {str(text).lower() for text in distinct}
    return "rate" if words & _YES and words & _NO and words <= _YES | _NO else "classes"


def _numeric_kind(name: str, numbers: np.ndarray) -> LabelKind:
    if (numbers == numbers[:1]).all():
        return "constant"
    if ((numbers == 0) | (numbers == 1)).all():
        return "rate"
    sample = spread_sample(numbers, _LOOKED_AT)
    distinct = np.unique(sample)
    if (distinct % 1 != 0).any():
        return "mean"
    if named_like_id(name) and len(distinct) > min(MOST_CODES, len(sample) / 2):
        return "id"
    if len(distinct) <= MOST_CODES:
        return "classes"
    return "id" if len(distinct) == len(sample) else "mean"


def label_kinds(data: Dataset) -> dict[str, LabelKind]:
    return {name: label_kind(name, cells) for name, cells in data.labels.items()}


def groupings(kinds: dict[str, LabelKind]) -> list[str]:
    """The labels that say something of a group of rows, with the likeliest outcome first.

    That is one with a name such as "class", or else the last, where tables mostly keep it.
    """
    names = [name for name, kind in kinds.items() if kind not in ("id", "constant")]
    outcome = [name for name in names if named_like_label(name)][:1] or names[-1:]
    return list(dict.fromkeys([*outcome, *names]))


def as_numbers(cells: np.ndarray) -> np.ndarray:
    """A label that is a rate or a mean, with NaN where it is empty."""
    if cells.dtype.kind in "biuf":
        return cells.astype(float)
    codes, classes = coded(cells)
    return np.array([*(str(each).lower() in _YES for each in classes), np.nan])[codes]


def coded(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's index among the sorted distinct values, or −1 if it is empty, and those values.

    Texts stay objects: an array of fixed width would give every row the room of the longest.
    """
    if cells.dtype.kind in "biuf":
        classes = np.unique(cells[~np.isnan(cells)])
        return np.where(np.isnan(cells), -1, np.searchsorted(classes, cells)), classes
    texts = cells.tolist()
    distinct = sorted(filter(cell_text, set(texts)), key=str)
    index = {text: code for code, text in enumerate(distinct)}
    codes = np.fromiter((index.get(text, -1) for text in texts), int, len(texts))
    return codes, np.array(distinct, object)
