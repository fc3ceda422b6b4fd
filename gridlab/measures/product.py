"""The topographic product P (Bauer and Pawelzik)."""

import math

import numpy as np

from gridlab.kernels.product import product_terms
from gridlab.maps.map import Map


def topographic_product(map: Map) -> float:
    """P, averaged over all orders of tied distances. It is NaN where two units share a weight.

    Below 0 the lattice has too few dimensions for the weights, and above 0 too many.
    """
    lattice, weights = map.lattice, map.scaled_weights
    if len(np.unique(weights, axis=0)) < lattice.units:
        return math.nan
    terms = product_terms(weights, lattice.positions, lattice.periods)
    return float(terms.sum()) / (lattice.units * (lattice.units - 1))
