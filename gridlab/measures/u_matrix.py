"""How far apart the units are that the lattice connects, as the quantization error counts it."""

import numpy as np

from gridlab.maps.map import Map
from gridlab.measures.clustering.groups import group_means


def connection_lengths(map: Map) -> np.ndarray:
    first, second = map.connections.T
    offsets = (map.warped_weights[first] - map.warped_weights[second]) / map.scale
    return np.sqrt(np.einsum("cf,cf->c", offsets, offsets))


def u_matrix(map: Map) -> np.ndarray:
    """Each unit's mean distance to the units that it is connected to."""
    lengths = connection_lengths(map)
    if len(lengths) and np.ptp(lengths) < 1e-4 * lengths.max():  # they differ only by rounding
        lengths[:] = np.float32(lengths.mean())
    return group_means(map.connections.ravel(), lengths.repeat(2), map.lattice.units)
