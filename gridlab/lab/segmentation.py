"""A map's clusters as the user's own segments: named, merged, split and painted."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from gridlab.data.readable import count
from gridlab.errors import GridlabError
from gridlab.kernels.nearest import nearest_units
from gridlab.measures.clustering.groups import Crossing, group_sizes
from gridlab.measures.clusters import MOST_CLUSTERS, Border, Clusters, ClusterTree, Quality

LONGEST_NAME = 200


class Cut(NamedTuple):
    """The settings that choose a place in the hierarchy of clusters."""

    coarseness: float
    n_clusters: int | None


def letters(number: int) -> str:
    """A, B … Z, AA: a cluster called 3 would read as the class of the digit 3."""
    rounds, place = divmod(number, len(ascii_uppercase))
    return (letters(rounds - 1) if rounds else "") + ascii_uppercase[place]


def suggested_count(quality: Quality) -> int:
    """The curve's elbow: the number that stands highest above the line between its ends."""
    explained = quality.explained
    above = explained - np.linspace(explained[0], explained[-1], len(explained))
    return max(int(quality.counts[above.argmax()]), 2)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Clusters with names, on one map. Every change gives a new one."""

    clusters: Clusters
    given: tuple[str, ...]  # the user's name for each cluster, or ""
    weights: np.ndarray  # of the map that `clusters` divides, in the training space
    cut: Cut
    by_hand: bool = False  # whether the members are no longer those that `cut` gave

    @classmethod
    def of(
        cls, tree: ClusterTree, weights: np.ndarray, cut: Cut, named: "Segmentation | None"
    ) -> "Segmentation":
        """The user's `named` segments where `cut` stands for them, or else the tree's clusters."""
        if named and named.answers(cut):
            return named.carried_to(weights)
        clusters = tree.clusters(*cut)
        given = named.carried_to(weights).lent_to(clusters, tree) if named else {}
        return cls(clusters, tuple(given.get(n, "") for n in range(clusters.count)), weights, cut)

    def answers(self, cut: Cut) -> bool:
        return cut == self.cut or cut.n_clusters == self.count

    @property
    def count(self) -> int:
        return len(self.given)

    @property
    def asked_count(self) -> int | None:
        """The `n_clusters` that stands for these segments."""
        return self.count if self.count <= MOST_CLUSTERS else None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The given names, and letters for the rest: A is cluster 0."""
        names = []
        for number, given in enumerate(self.given):
            name = letters(number)
            while name in self.given:
                name += "′"
            names.append(given or name)
        return tuple(names)

    @property
    def noun(self) -> str:
        """A cluster is parted from the others by a gap. A segment need not be."""
        return "segment" if self.by_hand or self.clusters.cuts else "cluster"

    @property
    def text(self) -> str:
        """What kind of segments these are, in a sentence."""
        if not self.by_hand:
            return self.clusters.text
        return f"{count(self.count, 'segment')}, shaped by hand."

    def units_of(self, numbers: Collection[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.clusters.of_units, list(numbers)))

    def same_as(self, other: "Segmentation | None") -> bool:
        return (
            other is not None
            and self.given == other.given
            and np.array_equal(self.clusters.of_units, other.clusters.of_units)
            and np.array_equal(self.weights, other.weights)
        )

    def explain(self, unit_a: int, unit_b: int, tree: ClusterTree) -> Border:
        """The evidence for a border between two units."""
        if not self.by_hand:
            return tree.explain(unit_a, unit_b, *self.cut)
        border = tree.explain(unit_a, unit_b)
        text = f"The segments were shaped by hand. This is what the rows say.\n{border.text}"
        return replace(border, text=text)

    # Changes

    def renamed(self, number: int, name: str) -> "Segmentation":
        """An empty name brings the letter back."""
        self._check([number])
        name = " ".join(name.split())
        if len(name) > LONGEST_NAME or not name.isprintable():
            raise GridlabError(f"A segment's name has up to {LONGEST_NAME} printable characters.")
        if name == self.names[number]:
            return self
        if name and name in self.given:
            raise GridlabError(f"Another segment is called “{name}”. To join the two, merge them.")
        return replace(self, given=(*self.given[:number], name, *self.given[number + 1 :]))

    def merged(self, numbers: Collection[int]) -> "Segmentation":
        """One segment of several, in the place of the first and with the first given name."""
        self._check(numbers)
        numbers = sorted(set(numbers))
        if len(numbers) < 2:
            raise GridlabError("Merging takes two segments or more.")
        given = list(self.given)
        given[numbers[0]] = next(filter(None, (given[number] for number in numbers)), "")
        of_units = self.clusters.of_units.copy()
        of_units[self.units_of(numbers)] = numbers[0]
        merged = replace(self, given=tuple(given), by_hand=True)
        return merged._with_units(of_units, self.clusters.crossings)

    def split(self, number: int, tree: ClusterTree) -> "Segmentation":
        """A segment in two. The larger part keeps the name, and the other comes last."""
        self._check([number])
        leaving = tree.split(self.units_of([number]))
        if not len(leaving):
            raise GridlabError(f"The units of “{self.names[number]}” are alike: none parts.")
        # The crossings stay, so that no row enters or leaves the two parts together.
        return self._moved(leaving, None, self.clusters.crossings)

    def painted(self, units: Collection[int], number: int | None = None) -> "Segmentation":
        """With `units`, and all the rows that they win, in a segment: a new one for None."""
        self._check([] if number is None else [number])
        total, crossings = len(self.weights), self.clusters.crossings
        moved = np.array(list(units), int)
        if not len(moved) or moved.min() < 0 or moved.max() >= total:
            raise GridlabError(f"Painting takes some of the units 0 to {total - 1}.")
        touched = np.isin(np.divmod(crossings, total), moved).any(axis=0)
        return self._moved(moved, number, crossings[~touched])

    def _check(self, numbers: Collection[int]) -> None:
        for number in numbers:
            if number not in range(self.count):
                raise GridlabError(
                    f"There is no segment {number!r}: they are 0 to {self.count - 1}."
                )

    def _moved(self, units: np.ndarray, to: int | None, crossings: np.ndarray) -> "Segmentation":
        clusters, given, of_units = self.clusters, self.given, self.clusters.of_units.copy()
        if to is None:
            to, given = self.count, (*given, "")
            whole = clusters.wholes[of_units[units[0]]]
            clusters = replace(clusters, wholes=np.append(clusters.wholes, whole))
        of_units[units] = to
        widened = replace(self, clusters=clusters, given=given, by_hand=True)
        return widened._with_units(of_units, crossings)

    def _with_units(self, of_units: np.ndarray, crossings: np.ndarray) -> "Segmentation":
        """A segment that is left with no unit goes, and those after it move up."""
        kept, numbers = np.unique(of_units, return_inverse=True)
        clusters = Clusters(numbers, crossings, self.clusters.wholes[kept])
        return replace(self, clusters=clusters, given=tuple(self.given[number] for number in kept))

    # Other maps and other cuts

    def carried_to(self, weights: np.ndarray) -> "Segmentation":
        """On the run's map at another moment: a unit has the segment that its weight falls in."""
        if np.array_equal(weights, self.weights):
            return self
        of_units = self.clusters.of_rows(nearest_units(weights, self.weights, 2))
        return replace(self, weights=weights)._with_units(of_units, np.zeros(0, np.int64))

    def lent_to(self, clusters: Clusters, tree: ClusterTree) -> dict[int, str]:
        """The names for other clusters of this map that are, for the most part, the same rows."""
        own, other = self.clusters.of_rows(tree.nearest), clusters.of_rows(tree.nearest)
        shared = Crossing.of(own, other)
        sizes = np.maximum(
            group_sizes(own, self.count)[shared.groups],
            group_sizes(other, clusters.count)[shared.classes],
        )
        return {
            int(theirs): self.given[ours]
            for ours, theirs, rows, size in zip(*shared, sizes, strict=True)
            if rows > size / 2
        }
