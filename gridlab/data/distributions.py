"""Built-in distributions. Each gives as many rows as are asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from gridlab.data import manifolds, outlines
from gridlab.data.dataset import Dataset
from gridlab.data.draw import DEFAULT_ROWS, Draw
from gridlab.data.formula import Formula
from gridlab.errors import GridlabError
from gridlab.memory import require_memory

Rng = np.random.Generator
# The rows, and for each the index of the region that it came from.
Sample = tuple[np.ndarray, np.ndarray]
Box = Sequence[tuple[float, float]]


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
    points = 0.5 + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points, np.zeros(rows, int)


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
    title = f"{'Logistic map' if steps == 1 else 'Logistic map twice'}, λ = {rate:g}"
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
    "disc": _manifold("Disc", _XY, manifolds.disc),
    "ell": _manifold("L", _XY, manifolds.ell),
    "plate": _manifold("Plate with holes", _XY, manifolds.plate),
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
    "s-curve": _manifold("S-curve", _XYZ, manifolds.s_curve),
    "tube": _manifold("Tube", _XYZ, manifolds.tube),
    "sphere": _manifold("Sphere", _XYZ, manifolds.sphere),
    "torus": _manifold("Torus", _XYZ, manifolds.torus),
    "helix-10d": _in_ten_dimensions("Helix", manifolds.helix),
    "swiss-roll-10d": _in_ten_dimensions("Swiss roll", manifolds.swiss_roll),
    "cube-10d": _in_ten_dimensions("Cube", manifolds.cube),
}


# Those that the user makes, with their titles.
OWN = {"formula": "A formula", "text": "Typed text", "picture": "A drawing or picture"}


def distribution_of(draw: Draw) -> Distribution:
    shape = _shape(draw)
    own = len(shape.features)
    features = draw.features or own
    if features < own:
        raise GridlabError(f"This shape needs at least {own} features, not {features}.")
    width = np.ptp(shape.draw(np.random.default_rng(0), 2000), axis=0).max() if draw.noise else 0

    def sample(rng: Rng, rows: int) -> Sample:
        require_memory(24 * rows * features, f"draw {rows:,} rows")
        values, region = shape.sample(rng, rows)
        if features > own:
            values = manifolds.embedded(lambda *_: values, features, rng, rows)
        return rng.normal(values, draw.noise * width) if draw.noise else values, region

    if features > own:
        names = tuple(f"x{number}" for number in range(1, features + 1))
        return Distribution(f"{shape.title} in {features}-D", names, sample, shape.regions)
    return replace(shape, sample=sample)


def _shape(draw: Draw) -> Distribution:
    match draw.name:
        case "formula":
            formula = Formula(draw.formula)
            return _manifold("Formula", formula.features, formula.points)
        case "text":
            return _manifold(
                f"“{draw.text}”", _XY, partial(outlines.within, outlines.letters(draw.text))
            )
        case "picture":
            return _manifold(
                "Drawing", _XY, partial(outlines.within, outlines.unpacked(draw.picture))
            )
        case name if name not in DISTRIBUTIONS:
            raise GridlabError(
                f"“{name}” is none of the distributions: {', '.join([*DISTRIBUTIONS, *OWN])}."
            )
        case name if draw.rate and draw.applies("rate"):
            return _logistic(draw.rate, 2 if "twice" in name else 1)
    return DISTRIBUTIONS[draw.name]


def generate(name: str, rows: int = DEFAULT_ROWS, seed: int = 0, **settings: Any) -> Dataset:
    """A sample of a distribution. `settings` are those of `Draw`; a `picture` may be a path."""
    picture = settings.get("picture")
    if isinstance(picture, PathLike) or (isinstance(picture, str) and "." in picture):
        settings["picture"] = outlines.packed(outlines.dark_pixels(picture))
    draw = Draw.of(name=name, rows=rows, seed=seed, **settings)
    if idle := [
        name
        for name in draw.model_dump(exclude_defaults=True)
        if name != "name" and not draw.applies(name)
    ]:
        raise GridlabError(f"The distribution “{name}” has no use for {' or '.join(idle)}.")
    distribution = distribution_of(draw)
    values, region = distribution.sample(np.random.default_rng(draw.seed), draw.rows)
    labels = {"region": np.array(distribution.regions)[region]} if distribution.regions else {}
    return Dataset(
        values.astype(np.float32), list(distribution.features), labels, distribution.title, draw
    )
