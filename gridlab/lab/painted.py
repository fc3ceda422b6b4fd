"""Data after a stroke of the brush, kept as what the stroke changed."""

from collections import deque
from dataclasses import replace
from functools import cached_property

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.prepared import PreparedData

PAINTED = "painted"  # the label of rows from the brush
_AT_HAND = 3  # of the data sets painted on one original; the others are made again when needed


class PaintedData(PreparedData):
    """The rows of `before` without those `removed`, and then those `added`."""

    def __init__(self, before: PreparedData, removed: np.ndarray, added: np.ndarray) -> None:
        self.before, self.removed, self.added = before, removed, added
        self.transform, self.absent = before.transform, False
        self._at_hand: deque[PaintedData] = (
            before._at_hand if isinstance(before, PaintedData) else deque()
        )

    @cached_property
    def data(self) -> Dataset:  # type: ignore[override]
        strokes: list[PaintedData] = []
        known: PreparedData = self
        while isinstance(known, PaintedData) and "data" not in vars(known):
            strokes.append(known)
            known = known.before
        data = known.data
        for stroke in reversed(strokes):
            data = stroke._applied(data)
        self._at_hand.append(self)
        if len(self._at_hand) > _AT_HAND:
            oldest = self._at_hand.popleft()
            oldest.release()
            del oldest.data
        return data

    def _applied(self, data: Dataset) -> Dataset:
        """They are no longer a file's or a distribution's."""
        labels = {name: np.delete(cells, self.removed) for name, cells in data.labels.items()}
        if len(self.added):
            paint = np.full(len(self.added), PAINTED, object)
            labels = {name: np.append(_texts(cells), paint) for name, cells in labels.items()}
        kept = np.delete(data.values, self.removed, axis=0)
        with np.errstate(over="ignore"):  # what is too far is refused afterwards
            values = np.vstack([kept, self.added], dtype=kept.dtype)
        name = data.name.removesuffix(", painted") + ", painted"
        if (numbering := data.numbering) is not None:
            new = numbering[-1] + 1 + np.arange(len(self.added))
            data = replace(data, numbering=np.append(np.delete(numbering, self.removed), new))
        return replace(data, values=values, labels=labels, name=name, draw=None, source=None)


def _texts(cells: np.ndarray) -> np.ndarray:
    # An array of `str` would give every cell the room of the longest.
    return cells if cells.dtype == object else cells.astype(str).astype(object)


def lineage(prepared: PreparedData) -> list[PreparedData]:
    """The data that were not painted, and every stroke's from there to these."""
    line = [prepared]
    while isinstance(last := line[-1], PaintedData):
        line.append(last.before)
    return line[::-1]
