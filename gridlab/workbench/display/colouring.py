"""The quantities that a grid can be coloured by."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.colours import category_colours, position_colours
from gridlab.lab.painted import PAINTED
from gridlab.maps.map import Map
from gridlab.settings import Settings
from gridlab.workbench.display.measured import Measured

_MOST_CODES = 12  # a numeric label with more values than this is a quantity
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
        return f"{self.title}: {self.names[int(value)] if self.names else f'{value:.5g}'}"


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
    if getattr(settings, "rule", None) == "automatic":
        return "cluster"
    return "label:region" if data.source is None and "region" in data.labels else "umatrix"


def limits(values: np.ndarray) -> tuple[float, float]:
    """The range of the values that are not outliers, so that one cannot flatten the colours."""
    known = np.sort(values[np.isfinite(values)])
    if not len(known):
        return 0.0, 1.0
    low, high = known[len(known) // 10], known[-1 - len(known) // 10]
    if high - low > 1e-5 * max(abs(low), abs(high)):  # or the colours would show rounding
        known = known[(known >= low - (high - low)) & (known <= high + (high - low))]
    return float(known[0]), float(known[-1])


def colouring(key: str, data: Dataset, map: Map, measured: Measured | None) -> Colouring:
    kind, _, name = key.partition(":")
    units = map.lattice.units
    if kind == "position":
        title = "Position on the lattice"
        return Colouring(key, title, np.arange(float(units)), palette=position_colours(map.lattice))
    if kind == "feature":
        return _quantity(key, name, map.weights[:, data.features.index(name)], units)
    if kind == "umatrix":
        return _quantity(key, f"Distance to neighbours{_scaled(map)}", _u_matrix(map), units)
    if measured is None or (kind == "cluster" and measured.clusters is None):
        return Colouring(key, "Not measured yet", np.full(units, np.nan))
    if kind == "label":
        return _label(key, name, measured, units)
    if kind == "cluster" and (clusters := measured.clusters):
        names = tuple(str(cluster) for cluster in range(clusters.count))
        return _categories(
            key, "Cluster", clusters.of_units, names, clusters.of_rows(measured.nearest), units
        )
    topography = measured.measurement.topography
    if kind == "hits":
        return _quantity(key, "Rows won", measured.hits, units)
    if kind == "trust":
        trust = _padded(topography.unit_trust, units)
        return Colouring(key, "Neighbours that can be trusted", trust, (0.0, 1.0))
    if kind == "error":
        errors = _means(topography.placement.winners, topography.placement.errors, units)
        return _quantity(key, f"Mean distance of rows{_scaled(map)}", errors, units)
    phi, connections = topography.phi, topography.map.connections
    ends = np.concatenate([topography.links[phi.behind(1)], connections[phi.behind(-1)]])
    return _quantity(
        key, "Share of Φ(0)", np.bincount(ends.ravel(), minlength=phi.units) / phi.units, units
    )


def _scaled(map: Map) -> str:
    return " (scaled)" if (map.scale != 1).any() else ""


def _padded(values: np.ndarray, units: int) -> np.ndarray:
    """Units that have grown since the last reading have no value yet."""
    return np.append(values, np.full(units - len(values), np.nan))


def _quantity(key: str, title: str, values: np.ndarray, units: int) -> Colouring:
    return Colouring(key, title, _padded(values, units), limits(values))


def _categories(
    key: str, title: str, codes: np.ndarray, names: tuple[str, ...], of_rows: np.ndarray, units: int
) -> Colouring:
    values = _padded(np.where(codes < 0, np.nan, codes), units)
    return Colouring(key, title, values, None, names, category_colours(len(names)), of_rows)


def _means(owners: np.ndarray, values: np.ndarray, units: int) -> np.ndarray:
    known = (owners >= 0) & ~np.isnan(values)
    owners, values = owners[known], values[known]
    with np.errstate(invalid="ignore"):
        return np.bincount(owners, values, units) / np.bincount(owners, minlength=units)


def _u_matrix(map: Map) -> np.ndarray:
    """Each unit's mean distance to the units that it is connected to."""
    first, second = map.connections.T
    offsets = (map.warped_weights[first] - map.warped_weights[second]) / map.scale
    lengths = np.sqrt(np.einsum("cf,cf->c", offsets, offsets))
    if len(lengths) and np.ptp(lengths) < 1e-4 * lengths.max():  # they differ only by rounding
        lengths[:] = np.float32(lengths.mean())
    return _means(map.connections.ravel(), lengths.repeat(2), map.lattice.units)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return str(cell)


def _coded(column: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's index among the distinct values, or −1 for an empty one.

    They are sorted, but paint comes last and so recolours no class.
    """
    cells = column.tolist()
    distinct = sorted(filter(_text, set(cells)), key=lambda cell: (cell == PAINTED, cell))
    index = {cell: code for code, cell in enumerate(distinct)}
    return np.array([index.get(cell, -1) for cell in cells], int), tuple(map(_text, distinct))


def _label(key: str, name: str, measured: Measured, units: int) -> Colouring:
    column, winners = measured.data.labels[name][measured.rows], measured.winners
    if column.dtype.kind in "iuf" and len(np.unique(column)) > _MOST_CODES:
        return _quantity(key, f"Mean {name}", _means(winners, column.astype(float), units), units)
    codes, names = _coded(column)
    known = (codes >= 0) & (winners >= 0)
    cells, counts = np.unique(
        winners[known].astype(np.int64) * len(names) + codes[known], return_counts=True
    )
    owner, code = np.divmod(cells, max(len(names), 1))
    order = np.lexsort((-counts, owner))
    most = order[np.diff(owner[order], prepend=-1) > 0]
    commonest = np.full(units, -1)
    commonest[owner[most]] = code[most]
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
