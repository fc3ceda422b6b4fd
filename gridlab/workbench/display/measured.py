"""A reading, with the rows behind it laid out for the views."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.measurement import Measurement
from gridlab.maps.map import Map
from gridlab.measures.clusters import Clusters, ClusterTree

_PICTURE_PIXELS = 400_000


@dataclass(frozen=True, eq=False)
class Measured:
    measurement: Measurement
    data: Dataset
    rows: np.ndarray  # those of the measured rows that the views mark
    pixel_units: np.ndarray | None
    tree: ClusterTree | None = None
    clusters: Clusters | None = None

    @property
    def settled(self) -> bool:
        """Whether all the rows were measured, not just the live sample."""
        return self.measurement.rows is None

    @cached_property
    def nearest(self) -> np.ndarray:
        """The two nearest units of each of `rows`."""
        nearest = self.measurement.topography.placement.nearest
        return nearest[self.rows] if self.settled else nearest

    @property
    def winners(self) -> np.ndarray:
        return self.nearest[:, 0]

    @cached_property
    def hits(self) -> np.ndarray:
        """The rows that each unit wins, without those that were drawn only to settle Φ."""
        topography = self.measurement.topography
        winners = topography.placement.winners[: len(self.data.values)]
        return np.bincount(winners + 1, minlength=topography.phi.units + 1)[1:]

    def rows_of(self, units: tuple[int, ...]) -> np.ndarray:
        """Each measured row of the data that one of `units` wins, and that unit."""
        winners = self.measurement.topography.placement.winners[: len(self.data.values)]
        found = np.flatnonzero(np.isin(winners, np.array(units, int), kind="table"))
        return np.column_stack([found if self.settled else self.rows[found], winners[found]])


def pixel_units(data: Dataset, map: Map) -> np.ndarray | None:
    """The unit of each pixel of the live picture, or −1 where it has no data."""
    if (scene := data.image) is None:
        return None
    step = picture_step(data)
    valid = scene.valid[::step, ::step]
    units = np.full(valid.shape, -1, np.int32)
    units[valid] = map.nearest(scene.reduced[::step, ::step][valid])
    return units


def picture_step(data: Dataset) -> int:
    assert data.image
    return int(np.ceil(np.sqrt(data.image.valid.size / _PICTURE_PIXELS)))
