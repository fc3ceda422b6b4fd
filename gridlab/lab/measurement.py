"""Measures for display. They have their own random stream and never steer training."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridlab.data.distributions import DEFAULT_ROWS, distribution_of
from gridlab.data.draw import Draw
from gridlab.lab.prepared import PreparedData
from gridlab.maps.map import Map
from gridlab.measures.catalogue import MEASURES, Figures, Measure, figures_of
from gridlab.measures.topography import Topography, settled_topography, topography
from gridlab.training.methods import METHODS
from gridlab.training.state import State

# P takes time in the square of the units, so larger maps get the slow measures only at rest.
_LIVE_UNITS = 1100


def history_measures() -> dict[str, Measure[Any]]:
    """What a history can hold: the map's measures, and those of every method's states."""
    return MEASURES | {each.key: each for method in METHODS.values() for each in method.measures}


class _FurtherRows:
    """More rows of a distribution: the same ones for every map, however they are asked for."""

    def __init__(self, draw: Draw) -> None:
        self._draw, self._rng = distribution_of(draw).draw, np.random.default_rng([0, 0, 1])
        self._left = self._draw(self._rng, DEFAULT_ROWS)

    def draw(self, rows: int) -> np.ndarray:
        blocks = range(len(self._left), rows, DEFAULT_ROWS)
        values = np.vstack([self._left, *(self._draw(self._rng, DEFAULT_ROWS) for _ in blocks)])
        self._left = values[rows:]
        return values[:rows]


@dataclass(frozen=True, eq=False)
class Measurement:
    """The measures of one state."""

    state: State[Any]
    topography: Topography
    # The rows of the data that the topography begins with; None for all. Drawn rows may follow.
    rows: np.ndarray | None
    figures: Figures

    @classmethod
    def live(
        cls, map: Map, state: State[Any], prepared: PreparedData, max_age: int | None
    ) -> "Measurement":
        """A quick look, always on the same rows."""
        data, rows = prepared.data, prepared.live_rows
        values = data.values if len(rows) == len(data.values) else data.values[rows]
        measured = topography(map, values, max_age, finite=data.finite)
        return cls(state, measured, rows, figures_of(measured, map.lattice.units <= _LIVE_UNITS))

    @classmethod
    def full(
        cls,
        map: Map,
        state: State[Any],
        prepared: PreparedData,
        max_age: int | None,
        least_rows: int = 0,
    ) -> "Measurement":
        """On every row, and on as many more as a distribution needs. The slow measures wait."""
        data = prepared.data
        if data.draw:
            rows = _FurtherRows(data.draw)
            values = data.values
            if least_rows > len(values):
                values = np.vstack([values, rows.draw(least_rows - len(values))])
            measured = settled_topography(map, values, rows.draw, max_age)
        else:
            measured = topography(map, data.values, max_age, finite=data.finite)
        return cls(state, measured, None, figures_of(measured, slow=False))

    @property
    def map(self) -> Map:
        return self.topography.map

    @property
    def complete(self) -> bool:
        return self.figures.keys() == MEASURES.keys()

    def completed(self) -> "Measurement":
        return self if self.complete else replace(self, figures=figures_of(self.topography))

    def record(self) -> Figures:
        """One line of a run's history."""
        state = self.state
        own = {each.key: each.of(state) for each in METHODS[state.settings.kind].measures}
        return {"epoch": state.progress, "samples": state.samples} | self.figures | own
