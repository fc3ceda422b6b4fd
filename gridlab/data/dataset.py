"""The rows that a map is trained on."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gridlab.data.draw import Draw
from gridlab.data.names import Names
from gridlab.data.scene import Scene
from gridlab.data.source import Source


@dataclass(frozen=True)
class Encoding:
    """How a column of categories became numbers.

    A categorical column has a 0/1 feature per level. An ordered one has one feature: the level's
    rank, from 0.
    """

    column: str
    kind: Literal["categorical", "ordered"]
    levels: tuple[str, ...]

    @property
    def features(self) -> list[str]:
        if self.kind == "ordered":
            return [self.column]
        return [f"{self.column}={level}" for level in self.levels]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows × features in the file's own units, with NaN for a missing value.

    The rows are in the file's order. One may lack every feature: it stays, so that no ID shifts.
    """

    values: np.ndarray
    features: list[str]
    # A label is an array of integers, of floats, or of `str` objects as the file wrote them.
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    name: str = "data"
    # How the rows were drawn from a distribution, which can give more of them.
    draw: Draw | None = None
    # The rows are all there is, not a sample of something larger.
    finite: bool = False
    source: Source | None = None
    encodings: tuple[Encoding, ...] = ()
    # The picture whose valid pixels are the rows.
    image: Scene | None = None
    # Sentences for the user on what reading had to assume, or could not use.
    notes: tuple[str, ...] = ()
    # Sentences that name the lines of the file that are not rows, and why.
    left_out: tuple[str, ...] = ()
    # The features whose usual transform is asinh(x / cofactor), as in cytometry.
    cofactors: dict[str, float] = field(default_factory=dict)
    # The rows' numbers, where they are not simply 1, 2, 3 and so on.
    numbering: np.ndarray | None = None

    @property
    def row_numbers(self) -> np.ndarray:
        """From 1. A row that was left out, such as one of only commas, keeps its number."""
        return np.arange(1, len(self.values) + 1) if self.numbering is None else self.numbering

    def take(self, rows: np.ndarray | slice) -> "Dataset":
        labels = {name: label[rows] for name, label in self.labels.items()}
        numbering = self.row_numbers[rows]
        return replace(self, values=self.values[rows], labels=labels, numbering=numbering)

    def like(self, trained: "Dataset") -> "Dataset":
        """With the features of `trained`, in their order: columns by name, bands by order."""
        names = Names(self.features, "band" if self.image else "feature")
        order = names.match(trained.features, self.name, in_order=bool(self.image))
        in_place = self.image or self.features == trained.features
        values = self.values if in_place else self.values[:, order]
        return replace(self, values=values, features=trained.features)
