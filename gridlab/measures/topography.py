"""Everything that one pass over the data tells about a map."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from gridlab.errors import GridlabError
from gridlab.maps.map import Map
from gridlab.maps.pairs import find_keys, pair_keys
from gridlab.measures import structure
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.evidence import Evidence, weigh
from gridlab.measures.findings import findings
from gridlab.measures.grade import Diagnosis, diagnose
from gridlab.measures.links import Links, Placement
from gridlab.measures.neighbours import Ranks, rank_measures, unit_trust
from gridlab.measures.phi import Phi
from gridlab.measures.product import Product, estimated_product
from gridlab.measures.verdict import advice, sentence

# Drawing from a distribution stops here even if the verdict is still open.
_MOST_ROWS_A_UNIT = 2000
_MOST_DRAWN_ROWS = 4_000_000


@dataclass(frozen=True, eq=False)
class Topography:
    """A map's Φ and errors on some rows, and how far they can be trusted.

    Only Φ and its evidence are worked out at once. All else waits until it is first asked for.
    """

    map: Map
    values: np.ndarray
    placement: Placement
    made: Links
    phi: Phi
    evidence: Evidence
    finite: bool
    max_age: int | None

    @property
    def links(self) -> np.ndarray:
        """The Hebbian links, as sorted pairs of units."""
        return self.made.pairs[self.made.alive]

    @property
    def strengths(self) -> np.ndarray:
        """The rows behind each of `links`."""
        return self.made.strengths[self.made.alive]

    @property
    def k_plus(self) -> int:
        return self.phi.k_plus

    @property
    def k_minus(self) -> int:
        return self.phi.k_minus

    @property
    def enough_data(self) -> bool:
        return self.finite or self.evidence.enough_data

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self)

    @property
    def grade(self) -> str:
        """One of "preserved", "sound", "poor" and "undecided"."""
        return self.diagnosis.grade.value

    @cached_property
    def verdict(self) -> str:
        """The grade, a colon, and one sentence on why."""
        return f"{self.grade.capitalize()}: {sentence(self)}"

    @property
    def next_step(self) -> str:
        return advice(self)

    @property
    def details(self) -> str:
        """The counts behind the verdict, and what the rows cannot tell."""
        return " ".join(findings(self.evidence, self.finite))

    @cached_property
    def _ranks(self) -> Ranks:
        return rank_measures(self.map, self.values, self.placement.winners)

    @property
    def trustworthiness(self) -> float:
        """How far rows that are near on the map are near in the data."""
        return self._ranks.trustworthiness

    @property
    def continuity(self) -> float:
        """How far rows that are near in the data are near on the map."""
        return self._ranks.continuity

    @cached_property
    def unit_trust(self) -> np.ndarray:
        folds = self.phi.behind(1)
        return unit_trust(self.map, self.hits, self.links[folds], self.strengths[folds])

    @cached_property
    def explained_variance(self) -> float:
        return structure.explained_variance(self.map, self.values, self.placement.winners)

    @cached_property
    def fit(self) -> structure.VarianceFit:
        return structure.compared_fit(self.map, self.values, self.placement.winners)

    @property
    def shuffled_variance(self) -> float:
        """What as fine a fit explains once each column is shuffled on its own."""
        return self.fit.shuffled

    @cached_property
    def dimension(self) -> float:
        """An estimate of the data's own dimension."""
        return structure.dimension(self.map, self.values, self.placement.winners)

    @cached_property
    def product(self) -> Product:
        return estimated_product(self.map)

    @cached_property
    def hits(self) -> np.ndarray:
        """The rows that each unit wins."""
        return group_sizes(self.placement.winners, self.phi.units)

    @cached_property
    def quantization_error(self) -> float:
        """The mean distance of a row from its unit."""
        return float(np.nanmean(self.placement.errors))

    @cached_property
    def topographic_error(self) -> float:
        """The share of linking rows whose two nearest units are not weak neighbours."""
        if not self.evidence.linking_rows:
            return math.nan
        apart = self.map.lattice.weak_distances(self.made.pairs) > 1
        return int(self.made.strengths[apart].sum()) / self.evidence.linking_rows

    @cached_property
    def description_error(self) -> float:
        """ρ (eq. 16): the largest distance of a row of the dense part from its unit.

        Ageing forgets what a unit meets less often than once in `max_age` wins. So with ageing,
        that share of each unit's rows, the farthest, is not of the dense part, nor is a row whose
        link has died.
        """
        errors, winners = self.placement.errors, self.placement.winners
        if self.max_age is not None:
            keys = pair_keys(self.placement.nearest, self.phi.units)
            rows = np.flatnonzero(find_keys(keys, self.made.keys[self.made.alive]) >= 0)
            rows = rows[np.lexsort((-errors[rows], winners[rows]))]
            ranks = np.arange(len(rows)) - np.searchsorted(winners[rows], winners[rows])
            errors = errors[rows[ranks >= self.hits[winners[rows]] // (self.max_age + 1)]]
        return float(np.nanmax(errors, initial=0))


def topography(
    map: Map, X: Any, max_age: int | None = None, shuffle: bool = True, *, finite: bool = False
) -> Topography:
    """Measure `map` on the rows of `X`.

    With `max_age`, links age and only the dense part of the data counts. Ageing assumes a random
    order, which `shuffle` gives. `finite` says that the rows are all there is, not a sample.
    """
    values = map.check_rows(X)
    if max_age is not None and not (isinstance(max_age, Integral) and max_age >= 0):
        raise GridlabError(f"max_age must be None or a whole number from 0 up, not {max_age!r}.")
    placement = Placement.of(map, values)
    if not (placement.winners >= 0).any():
        raise GridlabError("There is no row with a value to measure the map on.")
    links = Links.of(placement, values, map.lattice.units, max_age, shuffle)
    phi = Phi.of(map.lattice, links.pairs[links.alive])
    evidence = weigh(map, values, placement, links, phi)
    return Topography(map, values, placement, links, phi, evidence, finite, max_age)


def settled_topography(
    map: Map, values: np.ndarray, draw: Callable[[int], np.ndarray], max_age: int | None
) -> Topography:
    """Measure on `values` and on as many more rows from `draw` as settle the verdict."""
    most = min(_MOST_ROWS_A_UNIT * map.lattice.units, _MOST_DRAWN_ROWS)
    while not (result := topography(map, values, max_age)).enough_data and len(values) < most:
        values = np.concatenate([values, draw(min(3 * len(values), most - len(values)))])
    return result
