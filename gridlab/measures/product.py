"""The topographic product P (Bauer and Pawelzik)."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.kernels.order import sample_order
from gridlab.kernels.product import product_terms
from gridlab.kernels.rows import fingerprints
from gridlab.maps.map import Map

EXACT_UNITS = 1100  # P takes time in the square of the units, so reports estimate it past these
_LEAST_SAMPLE = 64  # units


class Product(NamedTuple):
    value: float
    error: float  # the standard error of an estimate, and 0 for the exact value


def topographic_product(map: Map) -> float:
    """P, averaged over all orders of tied distances. It is NaN where two units share a weight.

    Below 0 the lattice has too few dimensions for the weights, and above 0 too many.
    """
    return _product(map, np.arange(map.lattice.units)).value


def estimated_product(map: Map) -> Product:
    """P itself up to EXACT_UNITS. Past them, the mean of its terms over a fixed sample of units."""
    units = map.lattice.units
    if units <= EXACT_UNITS:
        return Product(topographic_product(map), 0.0)
    return _product(map, sample_order(0, units, 0, max(EXACT_UNITS**2 // units, _LEAST_SAMPLE)))


def _product(map: Map, chosen: np.ndarray) -> Product:
    lattice, weights, units = map.lattice, map.scaled_weights, map.lattice.units
    if len(np.unique(fingerprints(weights))) < units:
        return Product(math.nan, 0.0)
    terms = product_terms(weights, lattice.positions, lattice.periods, chosen) / (units - 1)
    variance = terms.var(ddof=1) * (1 / len(chosen) - 1 / units)  # drawn without replacement
    return Product(float(terms.mean()), math.sqrt(variance))
