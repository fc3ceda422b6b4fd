"""The rows of another file on a trained map, and what the map can tell of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.labels import as_numbers, coded, groupings, label_kinds
from gridlab.maps.map import Map
from gridlab.measures.clustering.groups import group_means
from gridlab.measures.links import Placement
from gridlab.measures.odd_rows import Fences
from gridlab.measures.prediction import Classifier, impute
from gridlab.progress import check_interrupted


@dataclass(frozen=True, eq=False)
class Placed:
    map: Map
    data: Dataset
    nearest: np.ndarray  # rows × 2 units; −1 for a row with no value
    errors: np.ndarray
    trained: Dataset
    training: Placement  # where the rows of `trained` fall

    @classmethod
    def of(cls, map: Map, data: Dataset, trained: Dataset, training: Placement) -> "Placed":
        nearest = map.two_nearest(data.values)
        return cls(map, data, nearest, map.distances(data.values, nearest[:, 0]), trained, training)

    @classmethod
    def training_rows(cls, map: Map, data: Dataset, training: Placement) -> "Placed":
        rows = slice(len(data.values))  # rows that were drawn only to settle Φ may follow
        return cls(map, data, training.nearest[rows], training.errors[rows], data, training)

    @property
    def winners(self) -> np.ndarray:
        return self.nearest[:, 0]

    @cached_property
    def fences(self) -> Fences:
        return Fences.of(self.map, self.trained.values, self.training)

    @cached_property
    def odd(self) -> np.ndarray:
        """Whether each row fits nowhere, by the measure of the training rows."""
        return self.fences.passed(self.map, self.data.values, self.winners, self.errors)

    @cached_property
    def oddest(self) -> np.ndarray:
        """The odd rows, the largest error first."""
        odd = np.flatnonzero(self.odd)
        return odd[np.argsort(-self.errors[odd], kind="stable")]

    @cached_property
    def predictions(self) -> dict[str, np.ndarray]:
        """By column, each of the training rows' labels that groups them and is no feature."""
        features = {encoding.column for encoding in self.trained.encodings}
        kinds = label_kinds(self.trained)
        columns: dict[str, np.ndarray] = {}
        for name in groupings(kinds):
            check_interrupted()
            if name in features:
                continue
            if kinds[name] == "mean":
                columns[f"predicted_{name}"] = self._mean_nearby(name)
            else:
                columns |= self._likeliest(name)
        return columns

    @property
    def _training_winners(self) -> np.ndarray:
        return self.training.winners[: len(self.trained.values)]  # drawn rows may follow

    def _mean_nearby(self, name: str) -> np.ndarray:
        """The label's mean in the row's unit or, if that has no labelled row, in its second."""
        numbers = as_numbers(self.trained.labels[name])
        means = group_means(self._training_winners, numbers, len(self.map.weights))
        first, second = np.append(means, np.nan)[self.nearest.T]
        return np.where(np.isnan(first), second, first)

    def _likeliest(self, name: str) -> Iterator[tuple[str, np.ndarray]]:
        codes, classes = coded(self.trained.labels[name])
        known = (codes >= 0) & (self._training_winners >= 0)
        if not known.any():
            return
        values = self.trained.values if known.all() else self.trained.values[known]
        predicted = Classifier.of(self.map, values, codes[known]).predict(self.data.values)
        labels, nowhere = classes[predicted.labels], self.winners < 0
        if nowhere.any():
            labels = np.where(nowhere, "" if labels.dtype == object else np.nan, labels)
        yield f"predicted_{name}", labels
        yield f"{name}_confidence", np.where(nowhere, np.nan, predicted.confidence)

    @cached_property
    def filled(self) -> dict[str, np.ndarray]:
        """By column, the features that have a gap, with the map's values in the gaps."""
        values, features = self.data.values, self.trained.features
        gaps = np.isnan(values).any(axis=0)
        if not gaps.any():
            return {}
        filled = impute(self.map, values)
        columns = {features[index]: filled[:, index] for index in np.flatnonzero(gaps)}
        for encoding in self.trained.encodings:
            if encoding.features[0] in columns:
                parts = np.column_stack([columns.pop(name) for name in encoding.features])
                known = np.nan_to_num(parts)
                ranks = known[:, 0].round() if encoding.kind == "ordered" else known.argmax(axis=1)
                ranks = np.clip(ranks, 0, len(encoding.levels) - 1).astype(int)
                levels = np.array(encoding.levels, object)[ranks]
                columns[encoding.column] = np.where(np.isnan(parts[:, 0]), "", levels)
        return {f"{name}_filled": cells for name, cells in columns.items()}
