"""A measurement, with the rows behind it laid out for the views."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.measurement import Measurement
from gridlab.lab.segmentation import Segmentation
from gridlab.maps.map import Map
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.clusters import Clusters, ClusterTree
from gridlab.measures.topography import Topography
from gridlab.workbench.display.choices import Choices

_PICTURE_PIXELS = 400_000


@dataclass(frozen=True, eq=False)
class Measured:
    measurement: Measurement
    data: Dataset
    rows: np.ndarray  # those of the measured rows that the views mark
    pixel_nearest: np.ndarray | None  # height × width × 2 units
    tree: ClusterTree | None = None
    segmentation: Segmentation | None = None

    @property
    def topography(self) -> Topography:
        return self.measurement.topography

    @property
    def settled(self) -> bool:
        """Whether all the rows were measured, not just the live sample."""
        return self.measurement.rows is None

    @property
    def clusters(self) -> Clusters | None:
        return self.segmentation.clusters if self.segmentation else None

    # The marked rows

    @cached_property
    def nearest(self) -> np.ndarray:
        """The two nearest units of each of `rows`."""
        return self.row_nearest[self.rows] if self.settled else self.row_nearest

    @property
    def winners(self) -> np.ndarray:
        return self.nearest[:, 0]

    # All the measured rows of the data, without those that were drawn only to settle Φ

    @property
    def row_nearest(self) -> np.ndarray:
        return self.topography.placement.nearest[: len(self.data.values)]

    @property
    def row_errors(self) -> np.ndarray:
        return self.topography.placement.errors[: len(self.data.values)]

    @cached_property
    def row_clusters(self) -> np.ndarray:
        assert self.clusters
        return self.clusters.of_rows(self.row_nearest)

    @cached_property
    def hits(self) -> np.ndarray:
        return group_sizes(self.row_nearest[:, 0], self.measurement.map.lattice.units)

    # What a selection of units stands for

    def chosen_clusters(self, choices: Choices) -> tuple[int, ...]:
        """The selected clusters, for as long as the selected units are just theirs."""
        if not (self.segmentation and choices.clusters):
            return ()
        if max(choices.clusters) >= self.segmentation.count:
            return ()
        same = np.array_equal(self.segmentation.units_of(choices.clusters), choices.selected)
        return choices.clusters if same else ()

    def row_units(self, choices: Choices) -> np.ndarray:
        """The unit that each row is selected with."""
        return self._units(self.row_nearest, bool(self.chosen_clusters(choices)))

    def marked_units(self, choices: Choices) -> np.ndarray:
        """The same for each of `rows`."""
        return self._marked_owners if self.chosen_clusters(choices) else self.winners

    @property
    def pixel_units(self) -> np.ndarray | None:
        """The unit of each pixel of the live picture, or −1 where it has no data."""
        return None if self.pixel_nearest is None else self.pixel_nearest[..., 0]

    @cached_property
    def pixel_owners(self) -> np.ndarray | None:
        """The unit whose cluster each pixel is in."""
        if (nearest := self.pixel_nearest) is None:
            return None
        return self._units(nearest.reshape(-1, 2), True).reshape(nearest.shape[:2])

    @cached_property
    def _marked_owners(self) -> np.ndarray:
        return self._units(self.nearest, True)

    def _units(self, nearest: np.ndarray, by_cluster: bool) -> np.ndarray:
        """A border may run through a unit's field. A row beyond it goes with its second unit."""
        first, second = nearest[:, 0], nearest[:, 1]
        if not (by_cluster and self.clusters):
            return first
        return np.where(
            self.clusters.of_rows(nearest) == self.clusters.of_units[first], first, second
        )


def pixel_nearest(data: Dataset, map: Map) -> np.ndarray | None:
    if (scene := data.image) is None:
        return None
    step = picture_step(data)
    valid = scene.valid[::step, ::step]
    units = np.full((*valid.shape, 2), -1, np.int32)
    units[valid] = map.two_nearest(scene.reduced[::step, ::step][valid])
    return units


def picture_step(data: Dataset) -> int:
    assert data.image
    return int(np.ceil(np.sqrt(data.image.valid.size / _PICTURE_PIXELS)))
