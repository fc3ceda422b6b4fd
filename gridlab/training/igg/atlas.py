"""An atlas: a chart of each cluster of the rows, and grids that are laid over them."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Grid
from gridlab.training.igg import growth
from gridlab.training.igg.arranging import arranged
from gridlab.training.igg.cells import covers
from gridlab.training.igg.parting import parts_of
from gridlab.training.training_set import TrainingSet
from gridlab.training.unfolding.chart import Chart, charted_rows
from gridlab.training.unfolding.flattening import plane
from gridlab.training.unfolding.landmarks import MOST_LANDMARKS, fullest_rows, norms

_LINKING_ROWS = 4000  # that tell which sides of two parts face each other
_FEWEST_LANDMARKS = 60  # that a cluster is allowed, however small its share of the rows

_latest: "WeakKeyDictionary[TrainingSet, tuple[int, Atlas]]" = WeakKeyDictionary()


class Layout(NamedTuple):
    grid: Grid
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Atlas:
    charts: list[Chart]
    claims: np.ndarray  # each chart's share of the units
    centres: np.ndarray  # where each belongs in a picture of all the rows, whose radius is 1
    linking: np.ndarray  # some rows of all the charts

    @classmethod
    def of(cls, rows: TrainingSet, seed: int) -> "Atlas":
        """It follows from the rows and the seed alone, so no state needs to carry it."""
        if rows not in _latest or _latest[rows][0] != seed:
            _latest[rows] = seed, cls._surveyed(rows, np.random.default_rng(seed))
        return _latest[rows][1]

    @classmethod
    def _surveyed(cls, rows: TrainingSet, rng: np.random.Generator) -> "Atlas":
        values = charted_rows(rows.values)
        labels = parts_of(rows, values, rng)
        members = [values[labels == label] for label in np.unique(labels)]
        members = [each[fullest_rows(each)] for each in members]
        # A grid is drawn by row and column: the first axis runs right, and the second up.
        view = plane(np.nan_to_num(np.vstack(members)))[:, ::-1] * (-1, 1)
        view /= np.median(norms(view)) or 1
        views = np.split(view, np.cumsum([len(each) for each in members])[:-1])
        hits = np.unique(labels, return_counts=True)[1]
        charts = []
        for own, seen, share in zip(members, views, hits / hits.sum(), strict=True):
            most = max(round(MOST_LANDMARKS * math.sqrt(share)), _FEWEST_LANDMARKS)
            charts.append(Chart.of(own, rng, most, seen))
        height, width = charts[0].places.std(axis=0)
        if len(charts) == 1 and values.shape[1] > 2 and height > width:  # screens are wide
            charts[0] = replace(charts[0], places=charts[0].places[:, ::-1] * (-1, 1))
        # A chart's masses count its own rows, and those with many gaps were left out.
        claims = np.array(
            [
                c.masses.sum() * (n / len(c.values)) ** (2 / 3)
                for c, n in zip(charts, hits, strict=True)
            ]
        )
        centres = np.array([each.mean(axis=0) for each in views])
        return cls(
            charts, claims / claims.sum(), centres, spread_sample(np.vstack(members), _LINKING_ROWS)
        )

    @property
    def solid(self) -> bool:
        """Whether most units belong to rows that no sheet can hold."""
        return bool(self.claims[[chart.solid for chart in self.charts]].sum() > 0.5)

    @property
    def seamed(self) -> bool:
        return any(chart.cut for chart in self.charts)

    def shares(self, units: int) -> np.ndarray:
        """The units of each chart: one each while they last, and the rest by their claims."""
        order = np.argsort(-self.claims, kind="stable")
        shares = np.zeros(len(order), int)
        shares[order[:units]] = 1
        wanting = np.maximum(self.claims * units - shares, 1e-9)
        ends = np.round(np.cumsum(wanting) / wanting.sum() * (units - shares.sum()))
        return shares + np.diff(ends, prepend=0).astype(int)

    def layouts(self, units: int, tries: int, kept: int, rng: np.random.Generator) -> list[Layout]:
        """The `kept` most promising grids of so many units, from `tries` for each chart."""
        shares = self.shares(units)
        options = []
        for chart, share in zip(self.charts, shares, strict=True):
            if share:
                grains = chart.grains(share, 4000 * share // units)
                found = covers(grains.places, share, tries, rng)[:kept]
                options.append(
                    [(each.cells, chart.means(grains, each.units, share)) for each in found]
                )
        targets = self.centres[shares > 0] * 0.45 * math.sqrt(units)
        layouts = []
        for rank in range(max(map(len, options))):
            cells, means = zip(*(each[rank % len(each)] for each in options), strict=True)
            weights = np.vstack([_known(*part) for part in zip(cells, means, strict=True)])
            links = (
                nearest_units(self.linking, weights, 2) if len(cells) > 1 else np.empty((0, 2), int)
            )
            positions = arranged(cells, targets, links)
            pairs = growth.neighbour_pairs(Grid(positions, np.empty((0, 2), int)))
            layouts.append(Layout(Grid(positions, pairs), weights))
        return layouts


def _known(cells: np.ndarray, means: np.ndarray) -> np.ndarray:
    """`means`, where a cell with no grain takes the nearest other's."""
    empty = np.isnan(means).all(axis=1)
    if empty.any() and not empty.all():
        means[empty] = means[~empty][nearest_units(cells[empty], cells[~empty], 1)[:, 0]]
    return np.nan_to_num(means)
