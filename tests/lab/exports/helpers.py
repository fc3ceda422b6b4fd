"""Small files and runs for the tests of results."""

import numpy as np
import pandas as pd
import tifffile

from gridlab import read_data
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run

FEATURES = ["length", "mass", "age"]
# UTM zone 25 south, with pixels of 30 m.
GEO_TAGS = {
    33550: (12, (30.0, 30.0, 0.0)),
    33922: (12, (0.0, 0.0, 0.0, 288776.25, 9120760.75, 0.0)),
    34735: (3, (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 31985)),
}


def specimens(rows=120):
    """Two groups, in features of very different sizes."""
    rng = np.random.default_rng(0)
    group = np.arange(rows) % 2
    values = (rng.normal(size=(rows, 3)) + 6 * group[:, None]) * (0.01, 500, 3) + (1, 4000, 50)
    frame = pd.DataFrame(values.round(5), columns=FEATURES)
    frame.insert(0, "id", [f"s{row:03}" for row in range(rows)])
    return frame.assign(kind=np.array(["small", "large"])[group])


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def scene_file(path, shape=(270, 300), seed=0):
    """Three bands, more than one tile each way, with no data in a corner."""
    pixels = np.random.default_rng(seed).integers(1, 200, (*shape, 3), dtype=np.uint16)
    pixels[:, shape[1] // 2 :] += 1000
    pixels[:5, :7] = 0
    tags = [(code, kind, len(value), value) for code, (kind, value) in GEO_TAGS.items()]
    tifffile.imwrite(
        path,
        pixels,
        photometric="minisblack",
        planarconfig="contig",
        extratags=[*tags, (42113, 2, 0, "0")],
    )
    return pixels


def som(shape=(4, 3), scaling=None, **settings):
    training = {"kind": "som", "shape": shape, "epochs": 4} | settings
    return Experiment.of(training=training, scaling=scaling)


def trained(path, experiment=None):
    run = Run.start(read_data(path), experiment or som())
    run.run_to()
    return run


def plain_nearest(values, weights, scale=1.0):
    return (((values[:, None, :].astype(float) - weights) / scale) ** 2).sum(axis=2).argmin(axis=1)


def customers(rows=600, seed=0):
    """One cloud with no gap in it, an ID, a 0/1 label that follows the income, and a class."""
    rng = np.random.default_rng(seed)
    wealth, habit = rng.normal(size=(2, rows))
    noise = rng.normal(size=(3, rows))
    return pd.DataFrame(
        {
            "id": [f"c{row:03}" for row in range(rows)],
            "income": (52_000 + 9000 * wealth).round().astype(int),
            "spent": (600 + 100 * wealth + 40 * noise[0]).round(2),
            "visits": (12 + 3 * habit).round(1),
            "basket": (30 - 5 * habit + 2 * noise[1]).round(2),
            "target": (wealth + 2 * noise[2] > 0).astype(int),
            "group": np.where(habit > 0, "often", "seldom"),
        }
    )
