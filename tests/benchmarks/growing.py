"""The figures of docs/growing.md: python -m tests.benchmarks.growing [TABLE...]."""

import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import procrustes
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from gridlab import IGG, SOM, topography
from gridlab.data import manifolds, outlines
from gridlab.data.distributions import DISTRIBUTIONS
from gridlab.data.read import read_data
from gridlab.training.igg.growth import neighbour_pairs

SHARED = Path(__file__).parents[3] / "shared" / "data"
UNITS, ROWS, FRESH = (100, 256), 20_000, 100_000
SHAPES = ("square", "cross", "ring", "disc", "ell", "swiss-roll", "s-curve")


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def drawn(points, seed, rows=ROWS):
    """Rows to train on, and fresh ones."""
    values = points(np.random.default_rng(seed), rows + FRESH)
    return values[:rows], values[rows:]


def grown(values, units, seed):
    return IGG(max_units=units, random_state=seed).fit(values).map_


def square_som(values, units, seed, sigma=0.5):
    side = math.isqrt(units)
    return SOM(shape=(side, side), sigma=(side / 2, sigma), random_state=seed).fit(values).map_


def shapes():
    line("shape", "units", "Φ ≡ 0", "in 10 features", "one part", "connected", "QE ÷ SOM's")
    for name in SHAPES:
        flat = DISTRIBUTIONS[name].draw
        for units in UNITS:
            clean, whole, connected, ratios = [0, 0], 0, [], []
            for seed in range(20):
                for turned, points in enumerate((flat, partial(manifolds.embedded, flat, 10))):
                    values, fresh = drawn(points, seed)
                    map = grown(values, units, seed)
                    measured = topography(map, fresh)
                    clean[turned] += measured.phi(0) == 0
                    whole += not map.lattice.parts.any()
                    connected.append(len(map.connections) / len(neighbour_pairs(map.lattice)))
                    if not turned:
                        som = topography(square_som(values, units, seed), fresh)
                        ratios.append(measured.quantization_error / som.quantization_error)
            errors = f"{np.median(ratios):.3f}, at most {max(ratios):.3f}"
            line(name, units, *clean, f"{whole} of 40", f"{min(connected):.0%}", errors)


def _letter(text):
    return partial(outlines.within, outlines.letters(text))


def _six_holes(x, y):
    return (y < 2 / 3) & (np.hypot(x % (1 / 3) - 1 / 6, y % (1 / 3) - 1 / 6) > 0.1)


def _wheel(x, y):
    radius, angle = np.hypot(x - 0.5, y - 0.5), np.arctan2(y - 0.5, x - 0.5)
    return (radius < 0.5) & ((np.abs(radius - 0.26) > 0.11) | (np.cos(3 * angle) > 0.5))


def _crescent(x, y):
    return (np.hypot(x - 0.5, y - 0.5) < 0.5) & (np.hypot(x - 0.75, y - 0.5) > 0.38)


def rolled(flat):
    """Points of the unit square wound on a spiral, with their distances along it kept."""
    angle = np.sqrt(6**2 + 120 * flat[:, 0])
    return np.column_stack([angle * np.cos(angle), 60 * flat[:, 1], angle * np.sin(angle)])


def unseen():
    """Shapes that played no part in choosing the constants."""
    flats = [_letter(text) for text in "HMPQXZ5&"]
    flats += [partial(manifolds.within, inside) for inside in (_six_holes, _wheel, _crescent)]
    line("shapes", "units", "runs", "Φ ≡ 0", "Φ(0)", "one part", "Procrustes disparity")
    for title, bend in (("flat", np.asarray), ("rolled up", rolled)):
        for units in UNITS:
            phis, disparities, whole = [], [], 0
            for points in flats:
                for seed in range(3):
                    flat, fresh = drawn(points, seed)
                    map = grown(bend(flat), units, seed)
                    phis.append(topography(map, bend(fresh)).phi(0))
                    disparities.append(procrustes(flat, map.positions[map.nearest(bend(flat))])[2])
                    whole += not map.lattice.parts.any()
            phi, apart = (f"{np.median(x):.3f}, at most {max(x):.3f}" for x in (phis, disparities))
            line(title, units, len(phis), phis.count(0), phi, whole, apart)


def _noisy(points, noise, rng, rows):
    values = points(rng, rows)
    return values + rng.normal(0, noise, values.shape)


def harder():
    cases = [
        (f"{name}, {rows:,} rows", DISTRIBUTIONS[name].draw, rows)
        for rows in (2000, 500)
        for name in ("cross", "ring", "swiss-roll")
    ]
    cases.append(("Gaussian", lambda rng, rows: rng.normal(size=(rows, 2)), ROWS))
    for name, noise in (("cross", 0.02), ("swiss-roll", 0.5), ("s-curve", 0.1)):
        points = partial(_noisy, DISTRIBUTIONS[name].draw, noise)
        cases.append((f"{name}, noise {noise}", points, ROWS))
    line("median Φ(0)", *(f"{method}, {units}" for units in UNITS for method in ("IGG", "SOM")))
    for title, points, rows in cases:
        samples, cells = [drawn(points, seed, rows) for seed in range(5)], []
        for units in UNITS:
            for method in (grown, square_som):
                phis = [
                    topography(method(values, units, seed), fresh).phi(0)
                    for seed, (values, fresh) in enumerate(samples)
                ]
                cells.append(f"{np.median(phis):.2f}")
        line(title, *cells)


def _real_sets():
    speech = read_data(SHARED / "speech" / "fsdd_logmel19.csv")
    yield "speech", scale(speech.values[:, [name.startswith("mel") for name in speech.features]])
    yield "Landsat", read_data(SHARED / "images" / "L7_ETMs.tif").values
    yield "digits", load_digits().data
    for name in ("banknote", "flowsom"):
        yield name, scale(np.load(SHARED / "clusters" / f"real-{name}.npz")["X"])


def _held_out(method, values, units):
    """The quantization and topographic errors on rows that were held out, over five splits."""
    errors = []
    for seed in range(5):
        rows = np.random.default_rng(seed).permutation(values.astype(np.float32))
        end = min(ROWS, len(rows) * 7 // 10)
        measured = topography(method(rows[:end], units, seed), rows[end : end + FRESH])
        errors.append((measured.quantization_error, measured.topographic_error))
    return np.mean(errors, axis=0)


def real():
    """Past the SOM's best quantization error, its topographic error there counts."""
    line("set", "units", "QE", "TE", "SOM's TE at that QE", "ratio")
    ratios = {units: [] for units in UNITS}
    for name, values in _real_sets():
        for units in UNITS:
            soms = [partial(square_som, sigma=s) for s in (1, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1)]
            curve = np.array([_held_out(som, values, units) for som in soms])
            curve = curve[curve[:, 0].argmin() :: -1]
            qe, te = _held_out(grown, values, units)
            theirs = np.interp(qe, *curve.T)
            ratios[units].append(te / theirs)
            line(name, units, f"{qe:.3f}", f"{te:.3f}", f"{theirs:.3f}", f"{te / theirs:.2f}")
    for units, each in ratios.items():
        line("geometric mean", units, "", "", "", f"{np.exp(np.log(each).mean()):.2f}")


TABLES = {table.__name__: table for table in (shapes, unseen, harder, real)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        TABLES[name]()
        print()
