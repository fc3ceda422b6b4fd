"""A run's segments, its listed rows and a placed file, as the panes show them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.data.labels import LabelKind, groupings, label_kinds
from gridlab.lab.placed import Placed
from gridlab.lab.run import Run
from gridlab.lab.segmentation import Segmentation
from gridlab.maps.map import Map
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.clustering.profiles import LabelProfile, Profile
from gridlab.measures.clusters import Border, Quality
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.listing import (
    Listing,
    odd_listing,
    placed_listing,
    rows_listing,
    units_listing,
)
from gridlab.workbench.display.measured import Measured
from gridlab.workbench.display.projection import Projection

_DRAWN_PLACED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class ClusterReport:
    segmentation: Segmentation
    profile: Profile
    kinds: dict[str, LabelKind]
    label: LabelProfile | None
    labels: list[LabelProfile]  # all that group the rows, while the profile is in sight
    quality: Quality | None  # while its curve is in sight
    border: Border | None


@dataclass(frozen=True, eq=False)
class PlacedRows:
    placed: Placed
    sizes: np.ndarray  # the rows in each segment
    hits: np.ndarray  # and in each unit
    projection: Projection  # of the placed file
    drawn: np.ndarray
    points: np.ndarray  # of those, projected

    @classmethod
    def of(cls, placed: Placed, segmentation: Segmentation, projection: Projection) -> "PlacedRows":
        sizes = group_sizes(segmentation.clusters.of_rows(placed.nearest), segmentation.count)
        drawn = spread_indices(len(placed.errors), _DRAWN_PLACED_ROWS)
        hits = group_sizes(placed.winners, len(placed.map.weights))
        projection = projection.for_file(placed.data)
        return cls(placed, sizes, hits, projection, drawn, projection.of_rows(drawn))


class Analysis:
    """The part of a presenter that deals in segments. `keep` is the presenter's memory."""

    def __init__(self, run: Run, keep: Callable[..., Any]) -> None:
        self.run, self._keep = run, keep
        self.placed_file: Dataset | None = None

    def segmented(self, measured: Measured | None) -> Measured | None:
        if measured is None or (tree := measured.tree) is None:
            return measured
        run, weights = self.run, measured.measurement.state.weights
        arguments = tree, weights, run.cut, run.named
        segmentation = self._keep(
            "segments", (tree, run.cut, run.named), Segmentation.of, *arguments
        )
        key = measured, segmentation
        return self._keep("measured", key, lambda: replace(measured, segmentation=segmentation))

    def _kinds(self) -> dict[str, LabelKind]:
        return self._keep("label kinds", self.run.data, label_kinds, self.run.data)

    def report(self, measured: Measured | None, choices: Choices) -> ClusterReport | None:
        if not (measured and measured.settled and measured.segmentation) or self.run.untrained:
            return None
        key = measured.segmentation, choices.agreement, choices.border, choices.cluster_page
        return self._keep("report", key, self._report, measured, choices)

    def _report(self, measured: Measured, choices: Choices) -> ClusterReport:
        data, tree, segmentation = measured.data, measured.tree, measured.segmentation
        keep = self._keep
        assert tree and segmentation
        clusters, kinds = segmentation.clusters, self._kinds()
        members = measured.row_clusters, segmentation.count

        def label(name: str) -> LabelProfile:
            known = keep("labels", (clusters, data), dict)
            if name not in known:
                known[name] = LabelProfile.of(*members, name, kinds[name], data.labels[name])
            return known[name]

        offered = groupings(kinds)
        compared = choices.agreement if choices.agreement in kinds else next(iter(offered), None)
        border = None
        if (pair := choices.border) and max(pair) < len(clusters.of_units):
            border = keep("border", (clusters, pair), segmentation.explain, *pair, tree)
        return ClusterReport(
            segmentation,
            keep(
                "profile",
                (clusters, data),
                lambda: Profile.of(*members, self.run.prepared.without_outliers()),
            ),
            kinds,
            None if compared is None else label(compared),
            [label(name) for name in offered if choices.cluster_page == "profile"],
            keep("quality", tree, tree.quality) if choices.cluster_page == "count" else None,
            border,
        )

    def _placed(self, measured: Measured | None) -> Placed | None:
        if not (self.placed_file and measured and measured.settled and measured.segmentation):
            return None
        topography, file = measured.topography, self.placed_file
        arguments = topography.map, file, measured.data, topography.placement
        return self._keep("placed", (topography, file), Placed.of, *arguments)

    def placed(self, measured: Measured | None, projection: Projection) -> PlacedRows | None:
        if not (measured and (placed := self._placed(measured))):
            return None
        arguments = placed, measured.segmentation, projection
        return self._keep("placed rows", arguments, PlacedRows.of, *arguments)

    def listing(self, map: Map, measured: Measured | None, choices: Choices) -> Listing | None:
        """None while what is asked for has not been measured."""
        if not (whole := self._whole(map, measured, choices.listed)):
            return None
        selection = choices.selected, choices.clusters
        key = whole, selection, choices.search, choices.sort
        return self._keep("listing", key, _narrowed, whole, measured, choices)

    def _whole(self, map: Map, measured: Measured | None, kind: str) -> Listing | None:
        keep = self._keep
        if kind == "units":
            return keep("whole", (map, measured), units_listing, map, self.run.data, measured)
        if measured is None:
            return None
        if kind == "placed" and self.placed_file:
            if not (placed := self._placed(measured)):
                return None
            arguments = placed, measured.segmentation
            return keep("whole", arguments, placed_listing, *arguments, self._kinds())
        if kind != "odd":
            return keep("whole", measured, rows_listing, measured, self._kinds())
        if not measured.settled:
            return None
        return keep("whole", (measured, kind), _odd_listing, measured, self._kinds())


def _odd_listing(measured: Measured, kinds: dict[str, LabelKind]) -> Listing:
    topography = measured.topography
    rows = Placed.training_rows(topography.map, measured.data, topography.placement)
    return odd_listing(rows, measured.segmentation, kinds)


def _narrowed(listing: Listing, measured: Measured | None, choices: Choices) -> Listing:
    """Only rows and units follow the selection: odd and placed rows are what one selects from."""
    if choices.selected and listing.kind == "units":
        listing = listing.only(np.isin(listing.units, choices.selected))
    elif choices.selected and listing.kind == "rows" and measured:
        listing = listing.only(np.isin(measured.row_units(choices), choices.selected))
    listing = listing.searched(choices.search)
    return listing.sorted(*choices.sort) if choices.sort else listing
