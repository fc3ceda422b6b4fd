"""The quantities that a grid can be coloured by."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.labels import as_numbers, coded, label_kind
from gridlab.data.names import shorten
from gridlab.data.readable import cell_text, rounded
from gridlab.lab.colour_scale import limits
from gridlab.lab.colours import category_colours, position_colours
from gridlab.lab.painted import PAINTED
from gridlab.maps.map import Map
from gridlab.measures.clustering.groups import Crossing, group_means
from gridlab.measures.u_matrix import u_matrix
from gridlab.settings import Settings
from gridlab.workbench.display.measured import Measured

_TITLES = {
    "umatrix": "U-matrix",
    "hits": "Hits",
    "error": "Error",
    "phi": "Share of Φ(0)",
    "trust": "Trust",
    "cluster": "Cluster",
    "position": "Position",
}


@dataclass(frozen=True, eq=False)
class Colouring:
    """A value a unit, NaN where it has none: a quantity within `limits`, or a category's index."""

    key: str
    title: str
    values: np.ndarray
    limits: tuple[float, float] | None = None
    names: tuple[str, ...] = ()
    palette: np.ndarray | None = None  # a colour a category
    of_rows: np.ndarray | None = None  # the category of each marked row, or −1

    @property
    def known(self) -> bool:
        return self.limits is not None or self.palette is not None

    def describe(self, unit: int) -> str:
        if np.isnan(value := self.values[unit]) or not (self.names or self.limits):
            return ""
        if self.limits and not self.names:
            spread = self.limits[1] - self.limits[0]
            return f"{self.title}: {rounded(value, spread, 3) if value % 1 else cell_text(value)}"
        return f"{self.title}: {shorten(self.names[int(value)])}"


def colourings(data: Dataset) -> dict[str, str]:
    """Every colouring on offer, by key."""
    labels = {f"label:{name}": f"Label: {name}" for name in data.labels}
    return _TITLES | labels | {f"feature:{name}": f"Feature: {name}" for name in data.features}


def valid_colouring(data: Dataset, settings: Settings, wanted: str) -> str:
    """`wanted`, or else what suits the data and the method."""
    if wanted in colourings(data):
        return wanted
    if data.image:
        return "position"
    if data.source is None and "region" in data.labels:
        return "label:region"
    return "cluster" if getattr(settings, "rule", None) == "automatic" else "umatrix"


def colouring(key: str, data: Dataset, map: Map, measured: Measured | None) -> Colouring:
    kind, _, name = key.partition(":")
    units = map.lattice.units
    if kind == "position":
        title = "Position on the lattice"
        return Colouring(key, title, np.arange(float(units)), palette=position_colours(map.lattice))
    if kind == "feature":
        return _quantity(key, name, map.weights[:, data.features.index(name)], units)
    if kind == "umatrix":
        return _quantity(key, f"Distance to neighbours{_scaled(map)}", u_matrix(map), units)
    if measured is None or (kind == "cluster" and measured.clusters is None):
        return Colouring(key, "Not measured yet", np.full(units, np.nan))
    if kind == "label":
        return _label(key, name, measured, units)
    if kind == "cluster" and (segmentation := measured.segmentation):
        clusters, title = segmentation.clusters, segmentation.noun.title()
        of_rows = clusters.of_rows(measured.nearest)
        return _categories(key, title, clusters.of_units, segmentation.names, of_rows, units)
    topography = measured.topography
    if kind == "hits":
        return _quantity(key, "Rows won", measured.hits, units)
    if kind == "trust":
        trust = _padded(topography.unit_trust, units)
        return Colouring(key, "Neighbours that can be trusted", trust, (0.0, 1.0))
    if kind == "error":
        errors = group_means(topography.placement.winners, topography.placement.errors, units)
        return _quantity(key, f"Mean distance of rows{_scaled(map)}", errors, units)
    phi, connections = topography.phi, topography.map.connections
    ends = np.concatenate([topography.links[phi.behind(1)], connections[phi.behind(-1)]])
    return _quantity(
        key, "Share of Φ(0)", np.bincount(ends.ravel(), minlength=phi.units) / phi.units, units
    )


def _scaled(map: Map) -> str:
    return " (scaled)" if (map.scale != 1).any() else ""


def _padded(values: np.ndarray, units: int) -> np.ndarray:
    """Units that have grown since the last measurement have no value yet."""
    return np.append(values, np.full(units - len(values), np.nan))


def _quantity(key: str, title: str, values: np.ndarray, units: int) -> Colouring:
    return Colouring(key, title, _padded(values, units), limits(values))


def _categories(
    key: str, title: str, codes: np.ndarray, names: tuple[str, ...], of_rows: np.ndarray, units: int
) -> Colouring:
    values = _padded(np.where(codes < 0, np.nan, codes), units)
    return Colouring(key, title, values, None, names, category_colours(len(names)), of_rows)


def _coded(column: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's index among the distinct values, or −1. Paint is last, to recolour no class."""
    codes, classes = coded(column)
    names = [cell_text(each) for each in classes]
    order = np.argsort([name == PAINTED for name in names], kind="stable")
    return np.append(np.argsort(order), -1)[codes], tuple(names[index] for index in order)


def _label(key: str, name: str, measured: Measured, units: int) -> Colouring:
    column, winners = measured.data.labels[name][measured.rows], measured.winners
    kind = label_kind(name, column)
    if kind == "rate":
        rates = 100 * group_means(winners, as_numbers(column), units)
        return _quantity(key, f"{name} rate, %", rates, units)
    if kind == "mean" or (kind == "id" and column.dtype.kind in "iuf"):
        return _quantity(
            key, f"Mean {name}", group_means(winners, as_numbers(column), units), units
        )
    codes, names = _coded(column)
    commonest, _ = Crossing.of(winners, codes).commonest(units)
    return _categories(key, name, commonest, names, codes, units)


def unit_texts(name: str, measured: Measured) -> dict[int, str]:
    """What each unit carries: its commonest label, or up to three that are as common."""
    codes, names = _coded(measured.data.labels[name][measured.rows])
    tallies: dict[int, list[tuple[str, int]]] = {}
    for (unit, code), count in Counter(
        zip(measured.winners.tolist(), codes.tolist(), strict=True)
    ).most_common():
        if unit >= 0 and code >= 0:
            tallies.setdefault(unit, []).append((names[code], count))
    return {
        unit: " ".join(text for text, count in tally[:3] if count == tally[0][1])
        for unit, tally in tallies.items()
    }
