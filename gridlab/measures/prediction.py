"""What a map can tell of new rows: their labels, and the values that they lack."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import GridlabError
from gridlab.maps.map import Map


class Prediction(NamedTuple):
    labels: np.ndarray  # the likeliest class of each row
    confidence: np.ndarray  # its probability


@dataclass(frozen=True, eq=False)
class Classifier:
    """The classes of labelled rows, as a map's units hold them."""

    map: Map
    classes: np.ndarray  # sorted
    counts: np.ndarray  # units × classes

    @classmethod
    def of(cls, map: Map, X: Any, labels: np.ndarray) -> "Classifier":
        """From rows that all have a label."""
        units = map.nearest(X)
        if not (placed := units >= 0).any():
            raise GridlabError("No row has both a value and a label, so nothing can be predicted.")
        classes, codes = np.unique(labels, return_inverse=True)
        counts = np.zeros((len(map.weights), len(classes)))
        np.add.at(counts, (units[placed], codes[placed]), 1)
        return cls(map, classes, counts)

    def probabilities(self, X: Any) -> np.ndarray:
        """Rows × classes. A row with no value gets the classes' shares."""
        units, shares = self.map.nearest(X), self.counts.sum(axis=0) / self.counts.sum()
        votes = np.where(units[:, None] < 0, 0, self.counts[units]) + shares
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Prediction:
        probabilities = self.probabilities(X)
        return Prediction(self.classes[probabilities.argmax(axis=1)], probabilities.max(axis=1))


def impute(map: Map, X: Any) -> np.ndarray:
    """A copy of the rows with each gap filled. A row with no value stays as it is."""
    values = np.array(map.check_rows(X))
    units = map.nearest(values)
    return np.where(np.isnan(values) & (units[:, None] >= 0), map.weights[units], values)
