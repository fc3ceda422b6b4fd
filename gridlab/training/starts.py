"""The first weights of a map."""

import numpy as np

from gridlab.data.components import principal_components, spread_sample
from gridlab.kernels.order import sample_order
from gridlab.maps.lattice import Regular
from gridlab.training.settings import MAX_SEED

_TIED = 0.9  # components whose deviations are in this ratio count as equal
_CORNER_VALUES = 1 << 18


def random_rows(values: np.ndarray, units: int, seed: int) -> np.ndarray:
    """Rows drawn from the data. A missing value becomes 0, the centre of the training space."""
    # No run has this seed, so the start is independent of the order of the samples.
    return np.nan_to_num(values[sample_order(seed + MAX_SEED + 1, len(values), 0, units)])


def starting_weights(values: np.ndarray, lattice: Regular, start: str, seed: int) -> np.ndarray:
    if start == "random":
        return random_rows(values, lattice.units, seed)
    grid = _unit_grid(lattice)[:, : values.shape[1]]
    if start == "components":
        mean, axes, deviations, _ = principal_components(values, grid.shape[1])
        if len(axes) > 1 and deviations[1] > _TIED * deviations[0] and not lattice.wrapped:
            rows = min(max(_CORNER_VALUES // values.shape[1], 250), 4000)
            axes[:2] = _cornered(spread_sample(values, rows) - mean, axes[:2])
    else:
        sample = np.nan_to_num(spread_sample(values, 20_000))
        mean, axes = sample.mean(axis=0), np.eye(grid.shape[1], values.shape[1])
        deviations = sample[:, : len(axes)].std(axis=0)
    return (mean + np.einsum("ua,af->uf", grid * deviations, axes)).astype(np.float32)


def _cornered(centred: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Turn two equal components, whose directions are chance, so that corners meet corners.

    A sheet that starts at 45° to a square is slow to choose a way to turn, and can freeze twisted.
    The fourth moment of x + iy points at the data's corners.
    """
    x, y = np.einsum("rf,af->ar", np.where(np.isnan(centred), 0, centred), axes.copy())
    angle = np.angle(-np.mean((x + 1j * y) ** 4)) / 4
    return np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))]) @ axes


def _unit_grid(lattice: Regular) -> np.ndarray:
    """The positions with variance 1, the longest axis first. A wrapped axis becomes a circle."""
    positions = lattice.positions
    columns = []
    for axis in np.argsort(-np.ptp(positions, axis=0), kind="stable"):
        if lattice.wrapped and lattice.shape[axis] > 2:
            angles = 2 * np.pi * positions[:, axis] / lattice.periods[axis]
            columns += [np.cos(angles), np.sin(angles)]
        elif lattice.shape[axis] > 1:
            columns.append(positions[:, axis])
    grid = np.column_stack(columns)
    return (grid - grid.mean(axis=0)) / grid.std(axis=0)
