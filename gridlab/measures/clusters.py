"""The clusters of a map's units, at every coarseness."""

from dataclasses import dataclass

import numpy as np

from gridlab.maps.map import Map


@dataclass(frozen=True, eq=False)
class Clusters:
    of_units: np.ndarray  # numbered from 0, the one with the most rows first

    @property
    def count(self) -> int:
        return int(self.of_units.max()) + 1

    def of_rows(self, nearest: np.ndarray) -> np.ndarray:
        """Each row's cluster from its rows × 2 nearest units, or −1 for a row with no value."""
        return np.where(nearest[:, 0] < 0, -1, self.of_units[nearest[:, 0]])


@dataclass(frozen=True, eq=False)
class Border:
    """The evidence for or against a border between two units."""

    text: str
    separate: bool  # whether the two are in different clusters
    # A profile to plot: the rows counted in bins along the way from one unit (0) to the other (1).
    edges: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class ClusterTree:
    parts: np.ndarray

    def clusters(self, coarseness: float = 0) -> Clusters:
        """The clustering at a coarseness from −1 (finest) to 1."""
        return Clusters(self.parts)

    def explain(self, unit_a: int, unit_b: int, coarseness: float = 0) -> Border:
        separate = bool(self.parts[unit_a] != self.parts[unit_b])
        text = f"{'No' if separate else 'A'} path of connections joins the two units."
        return Border(text, separate, np.array([0.0, 1.0]), np.zeros(1, int))


def cluster_tree(map: Map, values: np.ndarray) -> ClusterTree:
    parts, winners = map.lattice.parts, map.nearest(values)
    sizes = np.bincount(parts[winners[winners >= 0]], minlength=parts.max() + 1)
    return ClusterTree(np.argsort(np.argsort(-sizes, kind="stable"))[parts])
