"""Random points on curves, surfaces and solids whose dimension is known."""

from collections.abc import Callable

import numpy as np

Rng = np.random.Generator
Points = Callable[[Rng, int], np.ndarray]


def logistic(rate: float, steps: int, rng: Rng, rows: int) -> np.ndarray:
    """A uniform x beside its image after `steps` iterations (Villmann et al., eq. 13 and 15)."""
    x = image = rng.random(rows)
    for _ in range(steps):
        image = rate * image * (1 - image)
    return np.column_stack([x, image])


def wave(rng: Rng, rows: int) -> np.ndarray:
    """One period of a sine, across the unit square."""
    t = rng.random(rows)
    return np.column_stack([0.05 + 0.9 * t, 0.5 + 0.3 * np.sin(2 * np.pi * t)])


def horseshoe(rng: Rng, rows: int) -> np.ndarray:
    """A curve in the unit square: two legs, half a unit apart, and the half circle between."""
    radius, leg = 0.25, 0.6
    along = rng.uniform(-1, 1, rows) * (leg + radius * np.pi / 2)  # from the bottom of the bend
    angle = np.clip(along / radius, -np.pi / 2, np.pi / 2)
    height = 0.35 - radius * np.cos(angle) + np.abs(along - radius * angle)
    return np.column_stack([0.5 + radius * np.sin(angle), height])


def helix(rng: Rng, rows: int) -> np.ndarray:
    """Three turns."""
    t = rng.random(rows)
    return np.column_stack([np.cos(6 * np.pi * t), np.sin(6 * np.pi * t), 3 * t])


def swiss_roll(rng: Rng, rows: int) -> np.ndarray:
    """The usual one: a turn and a half, 21 wide."""
    angle = 1.5 * np.pi * rng.uniform(1, 3, rows)
    return np.column_stack([angle * np.cos(angle), rng.uniform(0, 21, rows), angle * np.sin(angle)])


def sphere(rng: Rng, rows: int) -> np.ndarray:
    points = rng.normal(size=(rows, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def torus(rng: Rng, rows: int) -> np.ndarray:
    around, across = rng.uniform(0, 2 * np.pi, (2, rows))
    radius = 1 + 0.4 * np.cos(across)
    return np.column_stack([radius * np.cos(around), radius * np.sin(around), 0.4 * np.sin(across)])


def cube(rng: Rng, rows: int) -> np.ndarray:
    return rng.random((rows, 3))


def embedded(points: Points, dimensions: int, rng: Rng, rows: int) -> np.ndarray:
    """`points` turned into more dimensions, the same way in every draw."""
    values = points(rng, rows)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, values.shape[1]))).Q
    return np.einsum("ra,fa->rf", values, axes)


def within(
    inside: Callable[[np.ndarray, np.ndarray], np.ndarray], rng: Rng, rows: int
) -> np.ndarray:
    """Uniform over the points (x, y) of the unit square that are `inside`."""
    points = np.empty((0, 2))
    while len(points) < rows:
        drawn = rng.random((2 * rows, 2))
        points = np.vstack([points, drawn[inside(*drawn.T)]])
    return points[:rows]


def disc(rng: Rng, rows: int) -> np.ndarray:
    return within(lambda x, y: np.hypot(x - 0.5, y - 0.5) < 0.5, rng, rows)


def ell(rng: Rng, rows: int) -> np.ndarray:
    """The letter L."""
    return within(lambda x, y: (x < 0.35) | (y < 0.35), rng, rows)


def plate(rng: Rng, rows: int) -> np.ndarray:
    """A plate with two round holes."""

    def inside(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (y < 0.6) & (np.hypot(np.abs(x - 0.5) - 0.22, y - 0.3) > 0.14)

    return within(inside, rng, rows)


def s_curve(rng: Rng, rows: int) -> np.ndarray:
    """The usual one: a sheet 2 wide, bent into two arcs of three quarters of a turn."""
    angle = 3 * np.pi * rng.uniform(-0.5, 0.5, rows)
    height = np.sign(angle) * (np.cos(angle) - 1)
    return np.column_stack([np.sin(angle), rng.uniform(0, 2, rows), height])


def tube(rng: Rng, rows: int) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi, rows)
    return np.column_stack([np.cos(angle), np.sin(angle), rng.uniform(0, 3, rows)])
