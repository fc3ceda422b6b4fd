"""Sets of unordered pairs of units. A pair's key is lower index · units + higher index."""

import numpy as np

from gridlab.kernels.compiler import as_input


def pair_keys(pairs: np.ndarray, units: int) -> np.ndarray:
    first, second = pairs[:, 0], pairs[:, 1]
    return np.minimum(first, second).astype(np.int64) * units + np.maximum(first, second).astype(
        np.int64
    )


def pairs_of(keys: np.ndarray, units: int) -> np.ndarray:
    return np.column_stack(np.divmod(keys, units))


def unique_pairs(pairs: np.ndarray, units: int) -> np.ndarray:
    """Each pair once, the lower index first, sorted, and without a unit paired with itself."""
    keys = np.sort(pair_keys(pairs[pairs[:, 0] != pairs[:, 1]], units))
    return as_input(pairs_of(keys[np.diff(keys, prepend=-1) > 0], units))


def find_keys(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each of `wanted` is in the sorted `keys`, or −1."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, places, -1)
