"""A chart: rows with a place in the plane, as on a map of a country."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.training.unfolding.flattening import Flat, flattened, plane, spreads
from gridlab.training.unfolding.landmarks import (
    MOST_LANDMARKS,
    Landmarks,
    norms,
    sums_by,
)

_GRAINS_A_UNIT = 24
_NEIGHBOURS = 8
_BLUR = 0.4  # in links


def charted_rows(values: np.ndarray) -> np.ndarray:
    """As many rows as a chart takes, spread over the file."""
    return spread_sample(values, int(np.clip((1 << 22) // values.shape[1], 4000, 20_000)))


@dataclass(frozen=True, eq=False)
class Grains:
    """Points strewn over a chart as thickly as units should lie, each between two rows."""

    places: np.ndarray
    rows: np.ndarray  # grains × 2
    shares: np.ndarray  # of the way from the first row to the second


@dataclass(frozen=True, eq=False)
class Chart:
    values: np.ndarray
    places: np.ndarray  # centred, and turned so that straight borders run along the axes
    masses: np.ndarray  # each row's claim to units
    cut: bool  # whether a closed surface was opened along a seam
    solid: bool  # whether it is only a shadow of rows that fill more dimensions

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        rng: np.random.Generator,
        most: int = MOST_LANDMARKS,
        view: np.ndarray | None = None,
    ) -> "Chart":
        """The chart lies like `view`, a picture of the same rows, as nearly as it can."""
        landmarks = Landmarks.of(values, rng, most)
        if len(landmarks.points) < 4:
            places, cut, solid = plane(landmarks.rows), False, False
        else:
            flat = flattened(landmarks, rng)
            places, cut = _placed(landmarks, flat), len(flat.links) < len(landmarks.links)
            solid = flat.solid
        places = _turned_like(places, plane(landmarks.rows) if view is None else view)
        return cls(values, _squared_up(places), landmarks.masses, cut, solid)

    @cached_property
    def _neighbours(self) -> np.ndarray:
        from scipy.spatial import KDTree

        ranks = np.arange(min(_NEIGHBOURS + 1, len(self.places))) + 1
        return KDTree(self.places).query(self.places, ranks)[1]

    def grains(self, units: int, plenty: int = 0) -> Grains:
        """Enough for so many units. Where rows are few, grains fill the holes that chance left."""
        rng, count = np.random.default_rng(0), _GRAINS_A_UNIT * units
        sparse = len(self.places) < count
        count = max(count, plenty)
        ends = np.cumsum(self.masses)
        first = np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])
        second = first
        if sparse:
            second = self._neighbours[first, rng.integers(self._neighbours.shape[1], size=count)]
        shares = rng.random(count) / 2
        places = self.places[first] + shares[:, None] * (self.places[second] - self.places[first])
        if self.solid:  # the fine detail of a shadow's outline is chance
            places += rng.normal(0, _BLUR, places.shape)
        return Grains(places, np.column_stack([first, second]), shares)

    def means(self, grains: Grains, units: np.ndarray, count: int) -> np.ndarray:
        """Each unit's mean row, given each grain's unit or −1. It is NaN where none is known."""
        from scipy.sparse import csr_array

        held = units >= 0
        shares = np.column_stack([1 - grains.shares, grains.shares])[held].ravel()
        places = (units[held].repeat(2), grains.rows[held].ravel())
        members = csr_array((shares, places), (count, len(self.values)))
        with np.errstate(invalid="ignore"):
            return members @ np.nan_to_num(self.values) / (members @ ~np.isnan(self.values))


def _placed(landmarks: Landmarks, flat: Flat) -> np.ndarray:
    """Each row's place, by a linear fit to the links of its landmark."""
    count, features = landmarks.points.shape
    offsets, moves = (np.subtract(*each[flat.links.T]) for each in (landmarks.points, flat.places))
    products = np.einsum("lf,la->lfa", offsets, moves).reshape(len(offsets), -1)
    right = sums_by(flat.links.ravel(), products.repeat(2, axis=0), count).reshape(count, -1, 2)
    left = spreads(landmarks, flat.links)
    ridge = 0.02 * np.einsum("lff->l", left)[:, None, None] * np.eye(features)
    slopes = np.linalg.solve(left + ridge, right)
    winners = landmarks.nearest[:, 0]
    moves = np.einsum("rf,rfa->ra", landmarks.rows - landmarks.points[winners], slopes[winners])
    return flat.places[winners] + moves / np.maximum(norms(moves), 1)[:, None]


def _turned_like(places: np.ndarray, view: np.ndarray) -> np.ndarray:
    places = places - places.mean(axis=0)
    left, _, right = np.linalg.svd(np.einsum("ra,rb->ab", places, view))
    return np.einsum("ra,ab->rb", places, left @ right)


def _squared_up(places: np.ndarray) -> np.ndarray:
    """Turned by up to 45°, to where the shadows on the two axes have the sharpest edges."""
    points = places[:, 0] + 1j * places[:, 1]
    few = spread_sample(points, 8000)
    width = 4 * np.abs(few).mean() / len(few) ** (1 / 2.5) or 1.0

    def sharpness(angle: float) -> float:
        turned, total = few * np.exp(1j * angle) / width, 0.0
        for shadow in (turned.real, turned.imag):
            counts = np.bincount((4 * (shadow - shadow.min())).astype(int))
            steps = np.convolve(counts, [1, 2, 2, 1, -1, -2, -2, -1])
            total += np.sum(steps**2)
        return total

    angle = max(np.radians(np.arange(-45, 45, 3)), key=sharpness)
    angle = max(angle + np.radians(np.arange(-2, 2.1, 0.5)), key=sharpness)
    points = points * np.exp(1j * angle)
    return np.column_stack([points.real, points.imag])
