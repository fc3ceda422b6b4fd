"""The clusters of a map's units, at every coarseness. docs/clusters.md explains the method."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np

from gridlab.errors import GridlabError
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Lattice
from gridlab.maps.map import Map
from gridlab.maps.pairs import find_keys
from gridlab.measures.clustering.cuts import best_halves, spread
from gridlab.measures.clustering.hierarchy import Hierarchy
from gridlab.measures.clustering.sample import Sample
from gridlab.measures.clustering.segments import absorb_strays, fitted, make_up
from gridlab.measures.clustering.valley import Valley, significant

MOST_CLUSTERS = 256  # that can be asked for
_CUT = "Two segments of one cluster: this border is a cut of a continuum, with no clear gap."
_BLOBS = (
    "Two clusters: too few rows lie between them to prove a valley, but they are two groups that "
    "no single shape explains."
)


@dataclass(frozen=True, eq=False)
class Clusters:
    of_units: np.ndarray  # numbered from 0, the one with the most rows first
    # Where a border runs through a unit's field: the sorted keys of the (nearest, second) pairs
    # whose rows mostly belong with the second.
    crossings: np.ndarray
    # For each cluster, the natural one that it lies in. Two that share it are cut from a continuum.
    wholes: np.ndarray

    @property
    def count(self) -> int:
        return int(self.of_units.max()) + 1

    @property
    def cuts(self) -> int:
        """How many of the clusters come from cutting a continuum, and not from a gap."""
        return self.count - len(np.unique(self.wholes))

    @property
    def text(self) -> str:
        """What kind of clusters these are, in a sentence."""
        wholes = self.count - self.cuts
        if self.count == 1:
            return "The rows are one cluster."
        if not self.cuts:
            return f"{self.count} clusters, which the rows themselves set apart."
        if wholes == 1:
            return f"{self.count} segments, cut from one continuum: no gap parts them."
        return (
            f"{self.count} segments of {wholes} clusters. Those within one cluster are cuts of a "
            "continuum: no gap parts them."
        )

    def of_rows(self, nearest: np.ndarray) -> np.ndarray:
        """Each row's cluster from its rows × 2 nearest units, or −1 for a row with no value."""
        crossed = find_keys(_keys(nearest, len(self.of_units)), self.crossings) >= 0
        units = np.where(crossed, nearest[:, 1], nearest[:, 0])
        return np.where(units < 0, -1, self.of_units[units])


@dataclass(frozen=True, eq=False)
class Quality:
    """How well each number of clusters describes the sampled rows."""

    counts: np.ndarray  # 1, 2, 3…
    explained: np.ndarray  # the share of the variance that lies between the clusters
    natural: int  # the automatic count. Up to it the borders are real, and past it they are cuts


@dataclass(frozen=True, eq=False)
class Border:
    """The evidence for or against a border between two units."""

    text: str
    separate: bool  # whether the two are in different clusters
    score: float  # of the valley; a significant one parts two clusters at coarseness 0
    # A profile to plot: the sampled rows counted in bins across the border, which lies at 0. The
    # first unit's side is negative, and the farthest row is at ±1. With too few rows it has no bin.
    edges: np.ndarray
    counts: np.ndarray
    valley: tuple[float, float] | None  # its extent on that axis


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """A map's units among the clusters of the rows."""

    hierarchy: Hierarchy
    nearest: np.ndarray  # the two nearest units of each sampled row
    points: np.ndarray  # the weights among the sample's points
    connections: np.ndarray  # along which segments keep together

    @classmethod
    def of(
        cls,
        hierarchy: Hierarchy,
        weights: np.ndarray,
        scale: np.ndarray | None = None,
        lattice: Lattice | None = None,
    ) -> "ClusterTree":
        sample = hierarchy.sample
        nearest = nearest_units(sample.values, weights, 2, scale)
        connections = np.zeros((0, 2), int) if lattice is None else lattice.connections
        return cls(hierarchy, nearest, sample.placed(weights), connections)

    @cached_property
    def idle(self) -> np.ndarray:
        """Whether each unit wins none of the sampled rows."""
        return np.bincount(self.nearest[:, 0], minlength=len(self.points)) == 0

    @cached_property
    def idle_places(self) -> tuple[np.ndarray, np.ndarray]:
        """Each idle unit's nearest row, and whether it lies among the rows."""
        return self.hierarchy.locate(self.points[self.idle])

    def owners(self, labels: np.ndarray) -> np.ndarray:
        """The label that most of each unit's rows have, or else that of the row nearest to it."""
        owners, count = np.empty(len(self.points), int), labels.max() + 1
        owners[self.idle] = labels[self.idle_places[0]]
        cells, votes = np.unique(self.nearest[:, 0] * count + labels, return_counts=True)
        units, held = np.divmod(cells, count)
        order = np.lexsort((-votes, units))
        most = order[np.diff(units[order], prepend=-1) > 0]
        owners[units[most]] = held[most]
        return owners

    def _parted(self, coarseness: float, n_clusters: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The cluster of each sampled row, and of each unit."""
        check_coarseness(coarseness)
        check_n_clusters(n_clusters)
        if n_clusters is None:
            labels = self.hierarchy.labels(coarseness)
            return labels, self.owners(labels)
        labels = self.hierarchy.divided(count := self._count_for(n_clusters))
        if count > self.hierarchy.count and count > self.hierarchy.uncut:
            labels, owners = self._segments(labels)
        else:
            owners = self.owners(labels)
        empty = ~np.isin(owners, owners[~self.idle])[self.idle]  # in a cluster of idle units only
        beside = self.nearest[self.idle_places[0][empty], 0]
        owners[np.flatnonzero(self.idle)[empty]] = owners[beside]
        make_up(n_clusters, labels, owners, self.nearest[:, 0], self.points)
        return labels, owners

    def _count_for(self, n_clusters: int) -> int:
        """A natural cluster that wins no unit does not count, so the next one stands in for it."""

        def shown(count: int) -> int:
            return len(np.unique(self.owners(self.hierarchy.divided(count))))

        count = n_clusters
        while count < self.hierarchy.count and shown(count) < n_clusters:
            if shown(count + 1) > n_clusters:
                break
            count += 1
        return count

    def _segments(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cuts, cells = self.hierarchy.cuts, _keys(self.nearest, len(self.points))
        labels = fitted(self.hierarchy.sample.points, labels, cuts, cells)
        owners = self.owners(labels)
        absorb_strays(owners, _containing(labels, cuts.wholes), self.connections, self.points)
        return labels, owners

    def clusters(self, coarseness: float = 0, n_clusters: int | None = None) -> Clusters:
        """`n_clusters` clusters, or else those at a coarseness from −1 (finest) to 1 (just one).

        There are never more clusters than units that win a row.
        """
        labels, owners = self._parted(coarseness, n_clusters)
        keys, pair = np.unique(_keys(self.nearest, len(owners)), return_inverse=True)
        first, second = (np.bincount(pair, labels == owners[unit]) for unit in self.nearest.T)
        crossed = second > first
        kept, numbers = np.unique(owners, return_inverse=True)
        placed = np.where(crossed[pair], self.nearest[:, 1], self.nearest[:, 0])
        sizes = np.bincount(numbers[placed], minlength=len(kept))
        order = np.argsort(-sizes, kind="stable")
        wholes = _containing(labels, self.hierarchy.labels())
        return Clusters(np.argsort(order)[numbers], keys[crossed], wholes[kept[order]])

    def quality(self, most: int = 12) -> Quality:
        """The quality of 1 to `most` clusters."""
        sample, left = self.hierarchy.sample, []
        points = sample.points[sample.fair]
        for count in range(1, most + 1):
            labels = self.clusters(0, count).of_rows(self.nearest[sample.fair])
            left.append(sum(spread(points[labels == label]) for label in np.unique(labels)))
        explained = 1 - np.array(left) / left[0] if left[0] else np.zeros(most)
        return Quality(np.arange(1, most + 1), explained, self.clusters().count)

    def split(self, units: np.ndarray) -> np.ndarray:
        """Those of `units`, by number, that leave when they are parted in two: the smaller half.

        None leave if all have the same weights.
        """
        units = np.asarray(units)
        if len(units) < 2:
            raise GridlabError("A single unit cannot be split.")
        side = best_halves(self.points[units]).side
        return units[side if 2 * side.sum() <= len(side) else ~side]

    def explain(
        self, unit_a: int, unit_b: int, coarseness: float = 0, n_clusters: int | None = None
    ) -> Border:
        """The valley between the two units' clusters, or the last that was tried between them."""
        labels, owners = self._parted(coarseness, n_clusters)
        owners = owners[[unit_a, unit_b]]
        separate = bool(owners[0] != owners[1])
        if not separate:
            rows = np.flatnonzero(labels == owners[0])
            ends = self.points[[unit_a, unit_b]]
            ends = rows[nearest_units(ends, self.hierarchy.sample.points[rows], 1)[:, 0]]
            labels = self.hierarchy.last_apart(*ends)
            owners = labels[ends]
            if owners[0] == owners[1]:
                text = "One cluster: the rows at both units lie on the slopes of one density peak."
                return Border(text, False, 0.0, np.zeros(1), np.zeros(0, int), None)
        valley = self.hierarchy.valley(*(np.flatnonzero(labels == owner) for owner in owners))
        margins = valley.margins / (np.abs(valley.margins).max(initial=0) or 1)
        counts, edges = np.histogram(margins, int(np.clip(len(margins) ** 0.5, 8, 48)))
        extent = (margins[valley.ranks[1]], margins[valley.ranks[2]]) if valley.ranks else None
        text = _in_words(valley, separate, significant(len(labels)))
        if separate and valley.score < significant(len(labels)):
            wholes = self.owners(self.hierarchy.labels())[[unit_a, unit_b]]
            text = _CUT if wholes[0] == wholes[1] else _BLOBS
        return Border(text, separate, valley.score, edges, counts, extent)


def _in_words(valley: Valley, separate: bool, needed: float) -> str:
    verdict = "Two clusters" if separate else "One cluster"
    enough = valley.score >= needed
    if separate != enough:
        verdict += " at this coarseness"
    if not valley.ranks:
        return f"{verdict}: the rows thin out between the two sides no more than by chance."
    return (
        f"{verdict}: the valley between the two sides holds {valley.rows:,} of the rows tested, "
        f"against {valley.flank_rows:,.0f} in as wide a stretch of its thinner flank. That scores "
        f"{valley.score:.1f}, {'beyond' if enough else 'short of'} the {needed:.1f} that "
        "rules out chance."
    )


def _containing(labels: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """For each label, the whole that most of its rows lie in."""
    votes = np.zeros((labels.max() + 1, wholes.max() + 1), int)
    np.add.at(votes, (labels, wholes), 1)
    return votes.argmax(axis=1)


def _keys(nearest: np.ndarray, units: int) -> np.ndarray:
    return nearest[:, 0].astype(np.int64) * units + nearest[:, 1]


def check_coarseness(coarseness: float) -> None:
    if not (isinstance(coarseness, Real) and -1 <= coarseness <= 1):
        raise GridlabError(f"The coarseness is a number from −1 to 1, not {coarseness!r}.")


def check_n_clusters(n_clusters: int | None) -> None:
    if n_clusters is None:
        return
    if not (isinstance(n_clusters, Integral) and 1 <= n_clusters <= MOST_CLUSTERS):
        raise GridlabError(
            f"n_clusters is a whole number from 1 to {MOST_CLUSTERS}, not {n_clusters!r}."
        )


def cluster_tree(map: Map, values: np.ndarray) -> ClusterTree:
    """The clusters of `values`, rows in the map's own units, as the map's units stand for them."""
    sample = Sample.of(map.warp(values), map.scale)
    return ClusterTree.of(Hierarchy.of(sample), map.warped_weights, map.scale, map.lattice)
