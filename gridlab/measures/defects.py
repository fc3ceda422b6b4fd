"""How far a map's defects reach, and how many rows stand behind them (Villmann et al., §3.1)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gridlab.data.components import spread_indices, spread_sample
from gridlab.kernels.graphs import path_lengths
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Lattice
from gridlab.maps.map import Map
from gridlab.measures.evidence import Evidence
from gridlab.measures.links import Links
from gridlab.measures.phi import Phi
from gridlab.measures.structure import completed_sample, squared_distances

_LOCAL_STEPS = 2  # a fold is global past this, and past a quarter of a sheet's side
_LOCAL_ON_A_CHAIN = 4
_LONG_DETOUR = 3
_NEAREST_UNITS = 4
_PROBED_PAIRS = 1 << 22  # so that a large map has fewer
_PROBED_UNITS = 400
_WALKED_ROWS, _STEP_ROWS = 1500, 6
_WAY_ROUND = 4  # times the straight way; half round a circle is 1.6
_TWIST_CENTRES, _RING_UNITS, _LEAST_RING = 100, 20, 8
_FLAT = 0.95  # of a ring's variance in its plane
_WIDE = 0.4  # twice a triangle's area over its longest side squared; 0.87 if equilateral
_LEAST_WIDE = 0.08  # of a ring's triangles, or its units lie in too few directions


@dataclass(frozen=True)
class Defects:
    """Each is a share, from 0 to 1."""

    folded: float  # of the linking rows: on any fold
    far_folded: float  # on a global fold within one part
    cut: float  # on a link between parts
    scattered: float  # of a row's unit's nearest units: those that are as far on the lattice
    torn: float  # of the connections: without a witness, beyond what chance leaves
    bridging: float  # with ends that the data join only by a long way, or not at all

    @classmethod
    def of(cls, map: Map, links: Links, phi: Phi, e: Evidence, hits: np.ndarray) -> "Defects":
        lattice, pairs = map.lattice, links.pairs[links.alive]
        shares = links.strengths[links.alive] / max(e.linking_rows, 1)
        within = _in_one_part(lattice, pairs)
        connections = max(len(lattice.connections), 1)
        torn = max(e.tears - e.single_witness, 0) / connections
        return cls(
            folded=float(shares[phi.behind(1)].sum()),
            far_folded=float(shares[within & (phi.spans > _local(lattice))].sum()),
            cut=float(shares[~within].sum()) if e.severed else 0,
            scattered=_scattered(map, hits),
            torn=torn,
            bridging=min(np.count_nonzero(phi.detours > _LONG_DETOUR) / connections, torn),
        )


def lattice_dimension(lattice: Lattice) -> int:
    return int(np.count_nonzero(np.ptp(lattice.positions, axis=0)))


def _local(lattice: Lattice) -> float:
    """The longest fold that is local."""
    if (axes := lattice_dimension(lattice)) == 1:
        return _LOCAL_ON_A_CHAIN
    return max(_LOCAL_STEPS, lattice.units ** (1 / axes) / 4)


def _in_one_part(lattice: Lattice, pairs: np.ndarray) -> np.ndarray:
    return lattice.parts[pairs[:, 0]] == lattice.parts[pairs[:, 1]]


def _scattered(map: Map, hits: np.ndarray) -> float:
    """A small table's rows make too few links to show every fold. The weights show the others."""
    live = np.flatnonzero(hits)
    if len(live) <= _NEAREST_UNITS:
        return 0.0
    probes = min(_PROBED_UNITS, _PROBED_PAIRS // len(live))
    probed, weights = spread_sample(live, probes), map.scaled_weights
    squares = squared_distances(weights[probed], weights[live])
    squares[probed[:, None] == live] = np.inf
    nearest = live[np.argpartition(squares, _NEAREST_UNITS - 1)[:, :_NEAREST_UNITS]]
    pairs = np.column_stack([probed.repeat(_NEAREST_UNITS), nearest.ravel()])
    far = map.lattice.weak_distances(pairs) > _local(map.lattice)
    return float(np.average(far & _in_one_part(map.lattice, pairs), weights=hits[pairs[:, 0]]))


def shortcuts(map: Map, values: np.ndarray, winners: np.ndarray) -> float:
    """The share of connections between places that the rows join only by a long way round.

    It goes from row to nearest rows, and so needs fewer of them than Φ does to show a tear.
    """
    rows, _ = completed_sample(map, values, winners, _WALKED_ROWS)
    if len(rows) <= 2 * _STEP_ROWS or not len(map.connections):
        return 0.0
    squares = squared_distances(rows, rows)
    nearest = np.argpartition(squares, _STEP_ROWS)[:, : _STEP_ROWS + 1]
    stride = np.sqrt(np.take_along_axis(squares, nearest, axis=1).max(axis=1)).mean()
    edges = np.column_stack([np.arange(len(rows)).repeat(_STEP_ROWS + 1), nearest.ravel()])
    ends = nearest_units(map.scaled_weights, rows, 1)[:, 0][map.connections].astype(np.int64)
    steps = path_lengths(edges, len(rows), ends)
    straight = np.sqrt(squares[ends[:, 0], ends[:, 1]]) + stride
    return float(np.mean((steps < len(rows)) & (steps * stride > _WAY_ROUND * straight)))


def twist(map: Map, hits: np.ndarray) -> float:
    """How far the directions around some unit come in another order on a sheet than in the data.

    It is 0 where the order is kept or mirrored as a whole, and 0.5 where it is lost. Folds cannot
    tell this: a cross with two arms swapped has hardly more of them than one that is right.
    """
    parts = map.lattice.parts
    largest = np.bincount(parts, hits).argmax()
    live = spread_sample(np.flatnonzero((hits > 0) & (parts == largest)), _PROBED_UNITS)
    weights, places = map.scaled_weights[live], map.positions[live].astype(float)
    places = places[:, np.ptp(map.positions, axis=0) > 0]
    if (size := min(len(live) // 4, _RING_UNITS)) < _LEAST_RING:
        return 0.0
    centres = spread_indices(len(live), _TWIST_CENTRES)
    by_distance = np.argsort(squared_distances(weights[centres], weights))
    # Around each centre, a ring of units: from the nearest quarter of all out to the nearest half.
    rings = by_distance[:, spread_sample(np.arange(len(live) // 4, len(live) // 2), size)]
    offsets = weights[rings] - weights[centres, None]
    variances, axes = np.linalg.eigh(offsets @ offsets.mT)
    flat = variances[:, -2:].sum(axis=1) >= _FLAT * variances.sum(axis=1)
    in_data = _directions(axes[..., -2:] * np.sqrt(variances[:, None, -2:].clip(0)))[flat]
    middles = places[by_distance[:, : _NEAREST_UNITS + 1]].mean(axis=1, keepdims=True)
    on_map = _directions(places[rings] - middles)[flat]

    triangles = np.array(list(combinations(range(size), 3))).T
    turns, longest = _turns_and_sides(in_data, triangles)
    wide = np.abs(turns) > _WIDE * longest
    agreement = turns * wide * _turns_and_sides(on_map, triangles)[0]
    fewer = np.minimum((agreement > 1e-6).sum(axis=1), (agreement < -1e-6).sum(axis=1))
    telling = wide.mean(axis=1) >= _LEAST_WIDE
    return float((fewer[telling] / wide[telling].sum(axis=1)).max(initial=0))


def _directions(points: np.ndarray) -> np.ndarray:
    """As points on the complex unit circle."""
    return np.exp(1j * np.arctan2(points[..., 1], points[..., 0])).astype(np.complex64)


def _turns_and_sides(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice each triangle's area, above 0 if anticlockwise; and its longest side squared."""
    first, second, third = (points[:, corners] for corners in triangles)
    sides = [second - first, third - second, first - third]
    return (sides[0].conj() * sides[1]).imag, np.abs(sides).max(axis=0) ** 2
