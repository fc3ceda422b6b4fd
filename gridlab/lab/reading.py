"""Measures for display. They have their own random stream and never steer training."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridlab.data.distributions import DISTRIBUTIONS
from gridlab.lab.material import Material
from gridlab.maps.map import Map
from gridlab.measures.product import topographic_product
from gridlab.measures.topography import Topography, settled_topography, topography
from gridlab.training.state import State

# P takes time in the square of the units, so larger maps get it only at rest.
LIVE_PRODUCT_UNITS = 1100


class Record(NamedTuple):
    """One line of a run's history."""

    epoch: float
    samples: int
    units: int
    parts: int
    sigma: float
    rows: int
    quantization_error: float
    topographic_error: float
    description_error: float
    phi0: float
    k_plus: int
    k_minus: int
    topographic_product: float
    growth_need: float  # automatic IGG grows while this is above 1


@dataclass(frozen=True, eq=False)
class Reading:
    """The measures of one state."""

    state: State[Any]
    topography: Topography
    # The rows of the data that the topography begins with; None for all. Drawn rows may follow.
    rows: np.ndarray | None
    product: float | None = None

    @classmethod
    def live(
        cls, map: Map, state: State[Any], material: Material, max_age: int | None
    ) -> "Reading":
        """A quick look, always on the same rows."""
        data, rows = material.data, material.live_rows
        values = data.values if len(rows) == len(data.values) else data.values[rows]
        reading = cls(state, topography(map, values, max_age, finite=data.finite), rows)
        return reading.with_product() if map.lattice.units <= LIVE_PRODUCT_UNITS else reading

    @classmethod
    def full(
        cls, map: Map, state: State[Any], material: Material, max_age: int | None
    ) -> "Reading":
        """On every row, and on as many more as a distribution needs. P is left for later."""
        data = material.data
        if data.distribution not in DISTRIBUTIONS:
            return cls(state, topography(map, data.values, max_age, finite=data.finite), None)
        rng = np.random.default_rng([state.settings.seed, state.samples, 1])
        draw = partial(DISTRIBUTIONS[data.distribution].draw, rng)
        return cls(state, settled_topography(map, data.values, draw, max_age), None)

    @property
    def map(self) -> Map:
        return self.topography.map

    def with_product(self) -> "Reading":
        return (
            self
            if self.product is not None
            else replace(self, product=topographic_product(self.map))
        )

    def record(self) -> Record:
        state, measured = self.state, self.topography
        return Record(
            epoch=state.progress,
            samples=state.samples,
            units=state.lattice.units,
            parts=measured.evidence.parts,
            sigma=state.schedule.at(state.samples)[0],
            rows=measured.evidence.rows,
            quantization_error=measured.quantization_error,
            topographic_error=measured.topographic_error,
            description_error=measured.description_error,
            phi0=measured.phi(0),
            k_plus=measured.k_plus,
            k_minus=measured.k_minus,
            topographic_product=math.nan if self.product is None else self.product,
            growth_need=math.nan if state.growth_need is None else state.growth_need,
        )
