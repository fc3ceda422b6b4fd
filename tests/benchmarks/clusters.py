"""The figures of docs/clusters.md.

python -m tests.benchmarks.clusters [SECTION…], of those named at the end of this file
"""

import sys
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import special_ortho_group
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from gridlab import IGG, SOM
from gridlab.data.distributions import CROSS, FOUR_ARMS, generate
from gridlab.measures.clustering.hierarchy import Hierarchy
from gridlab.measures.clustering.sample import Sample
from tests.benchmarks import cluster_tables as tables
from tests.benchmarks.cluster_shapes import SINGLE_SHAPES, camps, far_group, many_blobs

FCPS = tables.DATA / "fcps"
SEEDS = range(5)


def read_fcps(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def moons(seed, rows, noise=0.07):
    return datasets.make_moons(rows, noise=noise, random_state=seed)


def rings(seed, rows, count=3):
    rng = np.random.default_rng(seed)
    ring = rng.choice(count, rows, p=np.arange(1, count + 1) / sum(range(count + 1)))
    points = (ring + 1) * np.exp(2j * np.pi * rng.random(rows))
    return np.column_stack([points.real, points.imag]) + rng.normal(0, 0.08, (rows, 2)), ring


def spirals(seed, rows, count=2, turns=1.5):
    rng = np.random.default_rng(seed)
    arm, radius = rng.integers(count, size=rows), np.sqrt(rng.uniform(0.02, 1, rows))
    points = radius * np.exp(2j * np.pi * (turns * radius + arm / count))
    return np.column_stack([points.real, points.imag]) + rng.normal(0, 0.015, (rows, 2)), arm


def unequal_blobs(seed, rows):
    rng = np.random.default_rng(seed)
    blob = rng.choice(4, rows, p=[0.6, 0.25, 0.1, 0.05])
    centres, spreads = np.array([(0, 0), (11, 0), (0, 9), (9, 8)]), np.array([2, 1, 0.3, 0.6])
    return rng.normal(centres[blob], spreads[blob, None]), blob


def wide_blobs(seed, rows, apart=8):
    """Five unit Gaussians in 50 features."""
    rng = np.random.default_rng(seed)
    blob = rng.integers(5, size=rows)
    return rng.normal(np.eye(50)[blob] * apart / 2**0.5), blob


def sheared_blobs(seed, rows):
    rng = np.random.default_rng(seed)
    blob = rng.integers(3, size=rows)
    return rng.normal(np.array([(0, 0), (7, 1), (2, 7)])[blob]) @ [[0.6, -0.6], [-0.4, 0.8]], blob


def shells(seed, rows):
    """Two spheres, one within the other."""
    rng = np.random.default_rng(seed)
    shell, points = rng.integers(2, size=rows), rng.normal(size=(rows, 3))
    radii = rng.normal(shell + 1, 0.08)
    return points * (radii / np.linalg.norm(points, axis=1))[:, None], shell


def wide_moons(seed, rows):
    X, y = moons(seed, rows, 0.05)
    return np.hstack([X, np.random.default_rng(seed).normal(0, 0.04, (rows, 48))]), y


def random_blobs(seed, rows):
    """Six of them in 8 features, each with a size and a spread of its own."""
    rng = np.random.default_rng(seed)
    blob = rng.choice(6, rows, p=rng.dirichlet(np.full(6, 4)))
    return rng.normal(rng.uniform(-10, 10, (6, 8))[blob], rng.uniform(0.3, 2, (6, 1))[blob]), blob


def cigars(seed, rows):
    """Three long Gaussians side by side in 5 features."""
    rng = np.random.default_rng(seed)
    cigar = rng.integers(3, size=rows)
    return rng.normal(np.outer(cigar, (0, 8, 0, 0, 0)), (5, 1, 1, 1, 1)), cigar


def lake(seed, rows):
    """A tight cluster and a wide one in 6 features, with mixtures of the two, as at a shore."""
    rng = np.random.default_rng(seed)
    land = rng.choice([0, 0.5, 1], rows, p=[0.2, 0.08, 0.72])
    land = np.where(land == 0.5, rng.random(rows), land)[:, None]
    return rng.normal(25 * land, 0.5 + 5 * land, (rows, 6)), land[:, 0] > 0.3


def arms(seed, rows):
    data = generate("arms", rows, seed)
    return data.values, data.labels["region"] == "arm 4"


def turned(family, seed, rows):
    """Rotated at random, with another unit and origin."""
    X, y = family(seed, rows)
    turn = special_ortho_group.rvs(X.shape[1], random_state=seed)
    return (X @ turn + 100) * 10.0 ** (3 * seed - 6), y


def beyond(points, boxes):
    """The largest distance from one of the points to the nearest box."""
    low, high = np.moveaxis(np.array(boxes, float), 2, 0)
    offsets = np.maximum(np.maximum(low - points[:, None], points[:, None] - high), 0)
    return np.linalg.norm(offsets, axis=2).min(axis=1).max()


def along_connections(map):
    first, second = map.weights[map.connections.T]
    return np.vstack([map.weights, *np.linspace(first, second, 11)])


def scores(X, y):
    return [adjusted_rand_score(y, IGG(random_state=seed).fit_predict(X)) for seed in SEEDS]


def peer(X, y):
    return adjusted_rand_score(y, HDBSCAN(copy=True).fit_predict(X))


def best_cut(X, y):
    """What gaps alone can tell, with the labels at hand to choose the cut."""
    tree = linkage(X, "single")
    return max(adjusted_rand_score(y, fcluster(tree, k, "maxclust")) for k in range(1, len(X)))


def line(*cells):
    print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells), "|")


def fcps():
    line("set", "raw", "worst seed", "standardised", "worst seed", "HDBSCAN, raw")
    table = []
    for path in sorted(FCPS.glob("*.csv")):
        X, y = read_fcps(path)
        raw, scaled = scores(X, y), scores(scale(X), y)
        table.append([np.mean(raw), min(raw), np.mean(scaled), min(scaled), peer(X, y)])
        line(path.stem, *table[-1])
    if table:
        line("mean", *np.mean(table, axis=0))
    else:
        print(f"The FCPS files are not in {FCPS}.")


def single():
    """Of 20 samples of one shape, how many have one cluster."""
    sizes = (100, 300, 1000)
    line("rows", *sizes)
    for name, draw in SINGLE_SHAPES.items():
        found = [
            [Hierarchy.of(Sample.of(draw(1000 + seed, rows))).count for seed in range(20)]
            for rows in sizes
        ]
        line(name, *(counts.count(1) for counts in found))


def families():
    """The mean index over five samples, and how many of them have the right count."""
    sizes = (100, 300, 1000, 100_000)
    plain = {
        "four arms": arms,
        "moons": moons,
        "three rings": rings,
        "two spirals": spirals,
        "unequal blobs": unequal_blobs,
        "50 features": wide_blobs,
        "three spirals": partial(spirals, count=3, turns=1),
        "sheared blobs": sheared_blobs,
        "two shells": shells,
        "moons in 50 features": wide_moons,
        "random blobs": random_blobs,
        "cigars": cigars,
        "lake and land": lake,
        "two camps of ratings": camps,
    }
    line("rows", *sizes, "1000, rotated and rescaled", "100, best cut of single linkage")
    for name, family in plain.items():
        cells = []
        for draw, rows in [*((family, rows) for rows in sizes), (partial(turned, family), 1000)]:
            index, right = [], 0
            for seed in SEEDS:
                X, y = draw(seed, rows)
                igg = IGG(random_state=seed).fit(X)
                index.append(adjusted_rand_score(y, igg.labels_))
                right += igg.clusters_.count == len(np.unique(y))
            cells.append(f"{np.mean(index):.2f} ({right})")
        line(name, *cells, np.mean([best_cut(*family(seed, 100)) for seed in SEEDS]))


def real():
    line("set", "raw", "HDBSCAN", "standardised", "HDBSCAN")
    for name in ("iris", "wine", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        line(name, *(each for V in (X, scale(X)) for each in (np.mean(scores(V, y)), peer(V, y))))


def small_groups():
    """The mean index over five samples."""
    for name, family, rows in (
        ("36 blobs, 5 to 7 deviations apart", many_blobs, 2000),
        ("100 far rows", far_group, 100_000),
    ):
        samples = [family(seed, rows) for seed in SEEDS]
        found = [adjusted_rand_score(y, IGG(random_state=0).fit_predict(X)) for X, y in samples]
        line(name, rows, np.mean(found))


def _by_set(kind, score):
    paths, rows = tables.groups()[kind], []
    if not paths:
        print(f"The {kind} sets are not in {tables.DATA}.")
        return
    for path in paths:
        rows.append(score(path))
        line(path.stem + " *" * (len(rows) % 3 == 0), *rows[-1])
    if len(rows) > 1:
        line(f"{kind}, tuned on", *np.delete(rows, np.s_[2::3], axis=0).mean(axis=0))
        line(f"{kind}, held out *", *np.mean(rows[2::3], axis=0))
        line(f"{kind}, all", *(f"{mean:.3f}" for mean in np.mean(rows, axis=0)))


def public():
    line("set", "automatic", "true count, IGG", "true count, SOM")
    for kind in tables.groups():
        _by_set(kind, tables.cluster_scores)


def predictions():
    line("set", "accuracy", "5 nearest neighbours", "error of fills, against KNNImputer's")
    _by_set("real", tables.prediction_scores)


def customers():
    line("six segments", "explained, against k-means", "patches", "agreement between seeds")
    for method in (SOM, IGG):
        figures = tables.segment_scores(tables.read_customers(), method, SEEDS)
        line(
            method.__name__, *(f"{np.mean(v):.3g} ({min(v):.3g} to {max(v):.3g})" for v in figures)
        )


def grids():
    """100 units on 20 seeds."""
    line("data", "right number of parts", "within the data", "farthest outside")
    for name, boxes, parts in (("cross", CROSS, 1), ("arms", FOUR_ARMS, 2)):
        maps = [
            IGG(max_units=100, random_state=seed).fit(generate(name, seed=seed).values).map_
            for seed in range(20)
        ]
        outside = np.array([beyond(along_connections(map), boxes) for map in maps])
        right = sum(map.lattice.parts.max() + 1 == parts for map in maps)
        line(name, right, np.sum(outside == 0), f"{outside.max():.3f}")


if __name__ == "__main__":
    every = (public, customers, predictions, fcps, real, single, families, small_groups, grids)
    sections = {each.__name__: each for each in every}
    for section in sys.argv[1:] or sections:
        print(f"\n{section}")
        sections[section]()
