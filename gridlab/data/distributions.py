"""Built-in distributions. Each gives as many rows as are asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gridlab.data import manifolds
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
    listed: bool = True  # in the window's Data menu; the others serve the gallery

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


def _whole(points: manifolds.Points, rng: Rng, rows: int) -> Sample:
    return points(rng, rows), np.zeros(rows, int)


def _in_noise(points: manifolds.Points, share: float, rng: Rng, rows: int) -> Sample:
    """`points`, with a share of the rows spread evenly over the unit square."""
    noise = rng.random(rows) < share
    return np.where(noise[:, None], rng.random((rows, 2)), points(rng, rows)), noise.astype(int)


def _manifold(
    title: str, features: tuple[str, ...], points: manifolds.Points, listed: bool = True
) -> Distribution:
    return Distribution(title, features, partial(_whole, points), listed=listed)


def _logistic(rate: float, steps: int, listed: bool = False) -> Distribution:
    title = f"Logistic map{' twice' * (steps == 2)}, λ = {rate:g}"
    points = partial(manifolds.logistic, rate, steps)
    return _manifold(title, ("x(n)", f"x(n+{steps})"), points, listed)


def _in_ten_dimensions(title: str, points: manifolds.Points) -> Distribution:
    features = tuple(f"x{number}" for number in range(1, 11))
    return _manifold(f"{title} in 10-D", features, partial(manifolds.embedded, points, 10))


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

_XY, _XYZ = ("x", "y"), ("x", "y", "z")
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
    "strip": Distribution("Strip, 1 × 0.1", _XY, partial(_boxes, [[(0, 1), (0, 0.1)]])),
    "noisy-curve": Distribution(
        "Curve in noise", _XY, partial(_in_noise, manifolds.wave, 0.01), ("curve", "noise")
    ),
    "horseshoe": _manifold("Horseshoe", _XY, manifolds.horseshoe, listed=False),
    "logistic-0.5": _logistic(0.5, 1),
    "logistic-3": _logistic(3, 1),
    "logistic-3.95": _logistic(3.95, 1, listed=True),
    "logistic-twice-3": _logistic(3, 2),
    "logistic-twice-3.95": _logistic(3.95, 2),
    "helix": _manifold("Helix", _XYZ, manifolds.helix),
    "swiss-roll": _manifold("Swiss roll", _XYZ, manifolds.swiss_roll),
    "sphere": _manifold("Sphere", _XYZ, manifolds.sphere),
    "torus": _manifold("Torus", _XYZ, manifolds.torus),
    "helix-10d": _in_ten_dimensions("Helix", manifolds.helix),
    "swiss-roll-10d": _in_ten_dimensions("Swiss roll", manifolds.swiss_roll),
    "cube-10d": _in_ten_dimensions("Cube", manifolds.cube),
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
