"""Hebbian links: each row links its two nearest units (Villmann et al., §3.2 and §4.2)."""

from dataclasses import dataclass

import numpy as np

from gridlab.kernels.links import final_ages
from gridlab.kernels.nearest import linking_units
from gridlab.kernels.rows import distances_to_units, fingerprints, repeats
from gridlab.maps.map import Map
from gridlab.maps.pairs import pair_keys, pairs_of


@dataclass(frozen=True, eq=False)
class Placement:
    """Where each row falls on a map."""

    nearest: np.ndarray  # rows × 2 units; −1 for a row with no value
    errors: np.ndarray  # the distance to the winner
    linking: np.ndarray  # whether the row's values fix its place well enough to make a link

    @classmethod
    def of(cls, map: Map, values: np.ndarray) -> "Placement":
        warped = map.warp(values)
        nearest, linking = linking_units(warped, map.warped_weights, map.scale)
        if map.transform.warping.fenced:  # a far outlier does not place its row, but makes it odd
            errors = map.distances(values, nearest[:, 0])
        else:
            errors, _ = distances_to_units(warped, map.warped_weights, map.scale, nearest[:, 0])
        return cls(nearest, errors, linking)

    @property
    def winners(self) -> np.ndarray:
        return self.nearest[:, 0]


@dataclass(frozen=True, eq=False)
class Links:
    """Every link that a row has made, whether or not it outlived ageing."""

    keys: np.ndarray
    pairs: np.ndarray
    strengths: np.ndarray  # the rows behind each link
    witnesses: np.ndarray  # the distinct ones among them
    alive: np.ndarray

    @classmethod
    def of(
        cls,
        placement: Placement,
        values: np.ndarray,
        units: int,
        max_age: int | None,
        shuffle: bool,
    ) -> "Links":
        hashes = fingerprints(values)[placement.linking]
        earlier = repeats(hashes)
        nearest = (
            placement.nearest if placement.linking.all() else placement.nearest[placement.linking]
        )
        made = pair_keys(nearest, units)
        keys, strengths = np.unique(made, return_counts=True)
        echoes = np.bincount(np.searchsorted(keys, np.sort(made[earlier > 0])), minlength=len(keys))
        pairs = pairs_of(keys, units)

        alive = np.ones(len(keys), bool)
        if max_age is not None:
            order = _shuffled(hashes, earlier) if shuffle else slice(None)
            link = np.searchsorted(keys, made)
            alive = final_ages(nearest[:, 0][order], link[order], pairs, units) <= max_age
        return cls(keys, pairs, strengths, strengths - echoes, alive)


def _shuffled(hashes: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """A random order that follows from the rows' values, whatever their order in the file."""
    return np.argsort(hashes + earlier.astype(np.uint64) * (hashes << np.uint64(17) | np.uint64(1)))
