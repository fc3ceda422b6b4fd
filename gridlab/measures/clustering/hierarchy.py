"""The clusters of a sample of rows: basins of density, merged unless a valley parts them."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.valleys import closeness, squared_distances
from gridlab.measures.clustering.blobs import blob_splits, hinted_split
from gridlab.measures.clustering.cuts import Cuts
from gridlab.measures.clustering.fisher import Split
from gridlab.measures.clustering.mixture import LEAST_ROWS
from gridlab.measures.clustering.neighbours import nearest_rows
from gridlab.measures.clustering.sample import Sample
from gridlab.measures.clustering.straight import straight_valley
from gridlab.measures.clustering.valley import (
    DOUBTFUL,
    LINKS,
    NEIGHBOURS,
    Neighbours,
    Valley,
    significant,
)

_CLIMB = 6  # a row follows the nearest denser row among this many neighbours
# That row's own neighbours must reach about as far, or a sparse edge would climb over a gap.
_STRETCH = 1.25
_HINT = 2.0  # the score from which a valley is a better guess than a compact cut


class Contact(NamedTuple):
    """Where two basins touch, and how sparse the rows are there."""

    sparseness: float
    basins: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    sample: Sample
    neighbours: Neighbours
    basins: np.ndarray  # of each row
    merges: np.ndarray  # a spanning tree of the basins, in the order of merging
    firmness: np.ndarray  # the merges again by number, the last to be undone first
    valleys: int  # how many clusters the significant valleys make
    doubtful: int  # how many more valleys fall just short
    splits: list[np.ndarray]  # the rows that leave those clusters as blobs, a cluster at a time

    @classmethod
    def of(cls, sample: Sample) -> "Hierarchy":
        rows = len(sample.dithered)
        squares = squared_distances(sample.dithered, sample.dithered)
        np.fill_diagonal(squares, np.inf)
        smoothing = max(_CLIMB, int(0.7 * rows**0.5))
        wanted = min(max(smoothing, NEIGHBOURS), max(rows - 1, 1))
        neighbours = Neighbours(*nearest_rows(squares, wanted))
        sparseness = neighbours.reach[:, :smoothing].mean(axis=1)
        neighbours = neighbours.first(NEIGHBOURS)
        basins = _basins(neighbours.first(_CLIMB), sparseness)
        table = closeness(squares, basins)
        contacts = _contacts(basins, neighbours.first(LINKS), sparseness, table)
        merges, scores, sizes = _Merger(basins, table, sample.dithered, neighbours, contacts).run()

        # From the first significant border on, every merge joins true clusters.
        made = int(np.argmax(np.append(scores, np.inf) >= significant(rows)))
        firmness = np.append(np.lexsort((sizes[:made], scores[:made])), range(made, len(merges)))
        valleys, doubtful = len(table) - made, int(np.sum(scores[:made] > _HINT))
        found = cls(sample, neighbours, basins, merges, firmness.astype(int), valleys, doubtful, [])
        blobs = (blob_splits(sample.dithered, rows) for rows in _members(found.labels()))
        return replace(found, splits=_surest_first(chain.from_iterable(blobs)))

    @property
    def count(self) -> int:
        """Of the clusters at coarseness 0."""
        return self.valleys + len(self.splits)

    def labels(self, coarseness: float = 0) -> np.ndarray:
        """Each row's cluster at a coarseness."""
        return self.divided(self.count_at(coarseness))

    def count_at(self, coarseness: float) -> int:
        """The count goes geometrically to 1, or to several times as many."""
        end = 1 if coarseness > 0 else 4 * self.count + 8
        return round(self.count * (end / self.count) ** abs(coarseness))

    def divided(self, count: int) -> np.ndarray:
        """Each row's cluster among `count`. Every step up parts one cluster in two.

        Valleys come first, then blobs, then the borders that fell just short, and compact cuts.
        """
        labels, splits = self._by_valleys(min(count, self.valleys)), self.splits
        if count > self.count:
            splits = splits + self._hints
        if count > self.valleys + len(splits):
            splits = splits + self.cuts.first(count - self.valleys - len(splits))
        for new, rows in zip(range(self.valleys, count), splits, strict=False):
            labels[rows] = new
        return labels

    def _by_valleys(self, count: int) -> np.ndarray:
        return self._groups(self.merges[self.firmness[: len(self.merges) + 1 - count]])

    @property
    def uncut(self) -> int:
        """The most clusters that there can be without a compact cut."""
        return self.count + len(self._hints)

    @cached_property
    def _hints(self) -> list[np.ndarray]:
        """The rows that leave at each doubtful valley, and then at each doubtful pair of blobs."""
        labels, hints = self.labels(), []
        for count in range(self.valleys, self.valleys + self.doubtful):
            merge = self.merges[self.firmness[len(self.merges) - count]]
            finer = self._by_valleys(count + 1)
            sides = [finer == finer[self.basins == basin][0] for basin in merge]
            host, other = (np.bincount(labels[side]).argmax() for side in sides)
            leaving = np.flatnonzero(min(sides, key=np.sum) & (labels == host))
            # The blobs may have parted the two already, and a few outliers are no segment.
            if host == other and len(leaving) >= LEAST_ROWS:
                hints.append(leaving)
                labels[leaving] = labels.max() + 1
        blobs = [hinted_split(self.sample.dithered, rows) for rows in _members(labels)]
        return hints + _surest_first(each for each in blobs if each)

    @cached_property
    def cuts(self) -> Cuts:
        return Cuts(self.sample.points, self.neighbours.rows[:, :LINKS], self.divided(self.uncut))

    def _groups(self, merges: np.ndarray) -> np.ndarray:
        return connected_parts(merges, len(self.merges) + 1)[self.basins]

    def last_apart(self, row_a: int, row_b: int) -> np.ndarray:
        """Each row's group just before two rows were merged, or at first if they share a basin."""

        def merged(count: int) -> bool:
            groups = self._groups(self.merges[:count])
            return bool(groups[row_a] == groups[row_b])

        count = bisect_left(range(len(self.merges) + 1), True, key=merged)
        return self._groups(self.merges[: max(count - 1, 0)])

    def valley(self, first: np.ndarray, second: np.ndarray) -> Valley:
        """The valley between two sets of rows."""
        rows = np.concatenate([first, second])
        points, sides = self.sample.dithered[rows], np.repeat([0, 1], [len(first), len(second)])
        table = closeness(squared_distances(points, points), sides)
        return _valley(first, second, table, self.sample.dithered, self.neighbours)

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest row, and whether it is as near as that row's neighbours are."""
        if not len(points):
            return np.zeros(0, int), np.zeros(0, bool)
        rows = nearest_units(points, self.sample.dithered, 1)[:, 0]
        distances = np.linalg.norm(points - self.sample.dithered[rows], axis=1)
        return rows, distances <= self.neighbours.reach[rows, :_CLIMB][:, -1] + 1e-4


def _members(labels: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]


def _surest_first(splits: Iterable[Split]) -> list[np.ndarray]:
    return [split.rows for split in sorted(splits, key=lambda split: -split.score)]


def _valley(
    first: np.ndarray,
    second: np.ndarray,
    table: np.ndarray,
    points: np.ndarray,
    neighbours: Neighbours,
) -> Valley:
    """The deeper of the valleys along the border's own shape and along a straight axis."""
    valley = Valley.between(first, second, table, neighbours)
    straight = straight_valley(first, second, points, neighbours)
    return straight if straight and straight.score > valley.score else valley


def _basins(near: Neighbours, sparseness: np.ndarray) -> np.ndarray:
    rows = np.arange(len(sparseness))
    rank = np.argsort(np.argsort(sparseness, kind="stable"))
    denser = (rank[near.rows] < rank[:, None]) & (
        near.reach <= _STRETCH * near.reach[near.rows, -1]
    )
    uphill = np.column_stack([rows, near.rows[rows, denser.argmax(axis=1)]])
    return connected_parts(uphill[denser.any(axis=1)], len(rows))


def _contacts(
    basins: np.ndarray, links: Neighbours, sparseness: np.ndarray, table: np.ndarray
) -> list[Contact]:
    """The best pass between each two basins that touch, then bridges until all are connected."""
    # A link's length tells of a gap that is too narrow to show in the density.
    passes = np.maximum(sparseness[:, None], sparseness[links.rows]) + links.reach / 2
    pairs = np.column_stack([basins.repeat(passes.shape[1]), basins[links.rows].ravel()])
    order = np.argsort(passes.ravel(), kind="stable")
    pairs = np.sort(pairs[order])
    first = np.unique(pairs @ (len(table), 1), return_index=True)[1]
    first = first[pairs[first, 0] != pairs[first, 1]]
    pairs, heights = pairs[first], passes.ravel()[order[first]]
    while (parts := connected_parts(pairs, len(table))).max():
        outside = np.where(parts[:, None] == parts[basins], 0, table)
        for part in range(parts.max() + 1):
            members = np.flatnonzero(parts == part)
            member, row = divmod(outside[members].argmax(), len(basins))
            pairs = np.vstack([pairs, (members[member], basins[row])])
            heights = np.append(heights, np.inf)
    return [Contact(height, (a, b)) for height, (a, b) in zip(heights, pairs.tolist(), strict=True)]


class _Merger:
    """Merges groups across the densest pass first. A border with a valley waits its turn.

    A group's borders are tested again whenever it grows, so what decides in the end is the whole
    border between two whole clusters.
    """

    def __init__(
        self,
        basins: np.ndarray,
        table: np.ndarray,
        points: np.ndarray,
        neighbours: Neighbours,
        contacts: list[Contact],
    ) -> None:
        self.table, self.points, self.neighbours = table, points, neighbours
        self.members = [np.flatnonzero(basins == basin) for basin in range(len(table))]
        self.touching: list[dict[int, Contact]] = [{} for _ in self.members]
        self.untested: dict[tuple[int, int], Contact] = {}
        self.waiting: dict[tuple[int, int], float] = {}
        for contact in contacts:
            self._touch(*contact.basins, contact)

    def run(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each merge's two basins, its valley's score and the rows of its smaller side."""
        merges, scores, sizes, level = [], [], [], DOUBTFUL
        while self.untested or self.waiting:
            if self.untested:
                a, b = min(self.untested, key=self.untested.__getitem__)
                del self.untested[a, b]
                if (score := self._score(a, b)) > level:
                    self.waiting[a, b] = score
                    continue
            else:
                a, b = min(self.waiting, key=self.waiting.__getitem__)
                level = score = self.waiting[a, b]
            merges.append(self.touching[a][b].basins)
            scores.append(score)
            sizes.append(min(len(self.members[a]), len(self.members[b])))
            self._merge(a, b)
        return np.array(merges, int).reshape(-1, 2), np.array(scores), np.array(sizes)

    def _score(self, a: int, b: int) -> float:
        first, second = self.members[a], self.members[b]
        table = self.table[[a, b]][:, np.concatenate([first, second])]
        return _valley(first, second, table, self.points, self.neighbours).score

    def _touch(self, a: int, b: int, contact: Contact) -> None:
        contact = min(contact, self.touching[a].get(b, contact))
        self.touching[a][b] = self.touching[b][a] = self.untested[min(a, b), max(a, b)] = contact

    def _merge(self, a: int, b: int) -> None:
        self.members[a] = np.concatenate([self.members[a], self.members[b]])
        self.table[a] += self.table[b]
        borders = []
        for group in (a, b):
            for other, contact in self.touching[group].items():
                pair = min(group, other), max(group, other)
                self.untested.pop(pair, None)
                self.waiting.pop(pair, None)
                del self.touching[other][group]
                borders.append((other, contact))
            self.touching[group] = {}
        for other, contact in borders:
            if other != b:
                self._touch(a, other, contact)
