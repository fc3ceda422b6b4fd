"""Built-in distributions. Each gives as many rows as are asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError

Rng = np.random.Generator
# The rows, and for each the index of the region that it came from.
Sample = tuple[np.ndarray, np.ndarray]
Box = Sequence[tuple[float, float]]

DEFAULT_ROWS = 20_000


@dataclass(frozen=True)
class Distribution:
    title: str
    features: tuple[str, ...]
    sample: Callable[[Rng, int], Sample]
    regions: tuple[str, ...] = ()

    def draw(self, rng: Rng, rows: int) -> np.ndarray:
        return self.sample(rng, rows)[0].astype(np.float32)


def _boxes(boxes: Sequence[Box], rng: Rng, rows: int) -> Sample:
    """Uniform over boxes that do not overlap."""
    low, high = np.moveaxis(np.array(boxes, float), 2, 0)
    volumes = (high - low).prod(axis=1)
    region = rng.choice(len(boxes), rows, p=volumes / volumes.sum())
    return rng.uniform(low[region], high[region]), region


def _ring(rng: Rng, rows: int) -> Sample:
    radius, angle = np.sqrt(rng.uniform(0.35**2, 0.5**2, rows)), rng.uniform(0, 2 * np.pi, rows)
    return 0.5 + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), np.zeros(
        rows, int
    )


def _blobs(rng: Rng, rows: int) -> Sample:
    centres = np.array([(0.2, 0.2), (0.8, 0.25), (0.25, 0.8), (0.75, 0.8)])
    region = rng.integers(len(centres), size=rows)
    return rng.normal(centres[region], 0.05), region


_LOW, _MIDDLE, _HIGH = (0, 0.4), (0.4, 0.6), (0.6, 1)
CROSS = [(_MIDDLE, _MIDDLE), (_LOW, _MIDDLE), (_HIGH, _MIDDLE), (_MIDDLE, _LOW), (_MIDDLE, _HIGH)]
# Blackmore and Miikkulainen, §IV: a gap parts the fourth arm from the rest.
FOUR_ARMS = [
    [(0, 1), (0, 1), (0, 1), (0, 1)],
    [(1, 5), (0, 1), (0, 1), (0, 1)],
    [(0, 1), (1, 5), (0, 1), (0, 1)],
    [(0, 1), (0, 1), (1, 5), (0, 1)],
    [(0, 1), (0, 1), (0, 1), (2, 6)],
]

_XY = ("x", "y")
DISTRIBUTIONS = {
    "square": Distribution("Square", _XY, partial(_boxes, [[(0, 1), (0, 1)]])),
    "cross": Distribution(
        "Cross", _XY, partial(_boxes, CROSS), ("centre", "left", "right", "bottom", "top")
    ),
    "arms": Distribution(
        "Four arms in 4-D",
        ("x1", "x2", "x3", "x4"),
        partial(_boxes, FOUR_ARMS),
        ("centre", "arm 1", "arm 2", "arm 3", "arm 4"),
    ),
    "ring": Distribution("Ring", _XY, _ring),
    "blobs": Distribution("Blobs", _XY, _blobs, ("blob 1", "blob 2", "blob 3", "blob 4")),
}


def generate(name: str, rows: int = DEFAULT_ROWS, seed: int = 0) -> Dataset:
    """A sample of a built-in distribution."""
    if name not in DISTRIBUTIONS:
        raise GridlabError(f"“{name}” is none of the distributions: {', '.join(DISTRIBUTIONS)}.")
    distribution = DISTRIBUTIONS[name]
    values, region = distribution.sample(np.random.default_rng(seed), rows)
    labels = {"region": np.array(distribution.regions)[region]} if distribution.regions else {}
    return Dataset(
        values.astype(np.float32), list(distribution.features), labels, distribution.title, name
    )
