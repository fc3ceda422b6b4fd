"""What a sample of rows can tell about a map's topology, and what it cannot."""

from dataclasses import dataclass

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.readable import count
from gridlab.maps.map import Map
from gridlab.maps.pairs import find_keys, pair_keys
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.links import Links, Placement
from gridlab.measures.phi import Phi

ROWS_A_UNIT = 4
# A connection that should have about this many witnesses, and has none, is torn whatever the rest.
_EXPECTED_WITNESSES = 200
_WELL_SUPPORTED = 3
# Rounded values lie on a grid, which can miss a border between units closer than this many steps.
_ROUNDING_STEPS = 3
_ROWS_FOR_ROUNDING = 2000


@dataclass(frozen=True)
class Evidence:
    """The counts that a verdict rests on. Witnesses are distinct rows."""

    units: int
    rows: int
    linking_rows: int  # those whose values fix their place
    distinct_rows: int  # among the linking ones
    idle_units: int  # those that win no row
    folds: int  # links between units that are not lattice neighbours
    fold_rows: int
    longest_fold: int
    unwitnessed: int  # m: connections that no row witnesses
    single_witness: int  # f₁: those that exactly one does
    tears: int  # unwitnessed connections that too few rows cannot explain
    blurred: int  # unwitnessed connections that rounding can explain
    aged_out: int  # witnessed connections whose links ageing has dropped
    parts: int
    severed: int  # links between parts that are cut apart, where those are well supported

    @property
    def sparse(self) -> bool:
        return self.distinct_rows < ROWS_A_UNIT * self.units

    @property
    def witnesses_text(self) -> str:
        noun = "distinct row" if self.distinct_rows < self.linking_rows else "row"
        return count(self.distinct_rows, noun)

    @property
    def enough_data(self) -> bool:
        """Whether the rows settle if the map is torn, and could have shown a fold."""
        if self.unwitnessed:
            return self.tears > 0
        return not self.sparse or self.folds > 0 or self.severed > 0


def weigh(map: Map, values: np.ndarray, placement: Placement, links: Links, phi: Phi) -> Evidence:
    lattice, units = map.lattice, map.lattice.units
    link = find_keys(pair_keys(lattice.connections, units), links.keys)
    witnesses = np.append(links.witnesses, 0)[link]
    unseen = lattice.connections[witnesses == 0]
    single = int(np.count_nonzero(witnesses == 1))
    distinct = int(links.witnesses.sum())

    tears = blurred = 0
    if len(unseen) and distinct >= ROWS_A_UNIT * units:
        sharp = unseen[~_blurred_by_rounding(map, values)[unseen].any(axis=1)]
        blurred = len(unseen) - len(sharp)
        # Sampling alone leaves about as many connections with one witness as with none.
        if len(sharp) > 2 * single + 5:
            tears = len(sharp)
        else:
            tears = int(np.count_nonzero(_expected(map, links, sharp) >= _EXPECTED_WITNESSES))

    folds = phi.behind(1)
    return Evidence(
        units=units,
        rows=len(values),
        linking_rows=int(links.strengths.sum()),
        distinct_rows=distinct,
        idle_units=int(np.count_nonzero(group_sizes(placement.winners, units) == 0)),
        folds=int(folds.sum()),
        fold_rows=int(links.strengths[links.alive][folds].sum()),
        longest_fold=phi.k_plus + 1,
        unwitnessed=len(unseen),
        single_witness=single,
        tears=tears,
        blurred=blurred,
        aged_out=int(np.count_nonzero(~np.append(links.alive, True)[link])),
        parts=int(lattice.parts.max()) + 1,
        severed=_severed(lattice.parts, links),
    )


def _expected(map: Map, links: Links, connections: np.ndarray) -> np.ndarray:
    """The witnesses that a connection would have if its units' rows spread evenly over theirs."""
    units = map.lattice.units
    around = np.bincount(links.pairs.ravel(), links.witnesses.repeat(2), units)
    degree = np.bincount(map.connections.ravel(), minlength=units)
    return (around / np.maximum(degree, 1))[connections].mean(axis=1)


def _blurred_by_rounding(map: Map, values: np.ndarray) -> np.ndarray:
    """For each unit, whether rounding is coarse beside the distance to a connected unit."""
    sample = map.warp(spread_sample(values, _ROWS_FOR_ROUNDING)).astype(float)
    gaps = np.diff(np.sort(sample, axis=0), axis=0)
    scale = map.scale * map.transform.unit  # which keeps the squares of extreme data in range
    step = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf) / scale
    offsets = np.diff(map.warped_weights[map.connections], axis=1)[:, 0] / scale
    # The rounding step along a connection, times its length.
    blur = np.linalg.norm(offsets * np.where(np.isfinite(step), step, 0), axis=1)
    short = map.connections[(offsets**2).sum(axis=1) < _ROUNDING_STEPS * blur]
    return np.bincount(short.ravel(), minlength=map.lattice.units) > 0


def _severed(parts: np.ndarray, links: Links) -> int:
    ends = parts[links.pairs]
    across = (ends[:, 0] != ends[:, 1]) & links.alive
    return int(across.sum()) if links.witnesses[across].sum() >= _WELL_SUPPORTED else 0
