"""How often the grade is right, on real tables and on shapes; and how much a sweep saves.

python tests/benchmarks/verdicts.py [tables] [shapes] [sweep] [--data FOLDER]
"""

import argparse
import time
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import gridlab
from gridlab import Dataset, Experiment, IggSettings, Session, SomSettings, generate, topography
from gridlab.lab.papers.gallery import entry_named

SEEDS = range(100, 110)  # the thresholds were set on seeds from 0 up
NARROW = {"start": "random", "sigma_start": 0.6, "sigma_end": 0.5}
# A schedule under which about a third of the crosses twist.
HASTY = {
    "sigma_end": 0.25,
    "epsilon_start": 0.15,
    "samples_per_unit": 60,
    "least_samples": 1500,
    "disconnect": 2.7,
}


def measured(run):
    return topography(run.map_of(run.trainer.run(run.state)), run.data.values)


def trained(data, settings):
    return measured(Session.start(data, Experiment(training=settings)).run)


def read(path):
    if path.suffix != ".npz":
        return gridlab.read_data(path)
    values = np.load(path)["X"]
    values = values[:, values.std(axis=0) > 0]
    return Dataset(values, [f"x{number}" for number in range(values.shape[1])])


def tables(folder):
    """The thresholds were set on every other file, from the first."""
    paths = sorted(folder.glob("tables/*")) + sorted(folder.glob("clusters/real-*"))
    totals = {"tuned on": [], "held out": []}
    print(f"{'':32}sound  poor if narrow  little structure: real, shuffled")
    for number, path in enumerate(paths):
        data, tally = read(path), np.zeros(4, int)
        for seed in SEEDS:
            shuffled = replace(
                data, values=np.random.default_rng(seed).permuted(data.values, axis=0)
            )
            usual = trained(data, SomSettings(seed=seed))
            tally += (
                usual.grade in ("sound", "preserved"),
                trained(data, SomSettings(seed=seed, **NARROW)).grade == "poor",
                "little structure" in usual.verdict,
                "little structure" in trained(shuffled, SomSettings(seed=seed)).verdict,
            )
        totals["held out" if number % 2 else "tuned on"].append(tally / len(SEEDS))
        print(f"{path.name:32}", *(f"{each:<8}" for each in tally), flush=True)
    totals["all"] = totals["tuned on"] + totals["held out"]
    for name, shares in totals.items():
        print(f"{name:32}", *(f"{each:<8.1%}" for each in np.mean(shares, axis=0)))


def arms_in_order(t, regions):
    """By the data's own labels, of which the verdict knows nothing."""
    places = t.map.positions[t.placement.winners]
    centre = places[regions == "centre"].mean(axis=0)
    arms = ("left", "top", "right", "bottom")
    order = sorted(arms, key=lambda arm: np.arctan2(*places[regions == arm].mean(axis=0) - centre))
    return abs(order.index("left") - order.index("right")) == 2


def shapes(_):
    found = {}

    def note(name, t):
        found.setdefault(name, Counter())[f"{t.grade}, {t.diagnosis.cause.name.lower()}"] += 1

    for seed in SEEDS:
        for name in ("twist", "chain"):
            entry = entry_named(name)
            note(
                name, measured(next(iter(entry.maps.values())).run(entry.dataset(seed=seed), seed))
            )
        for name in ("swiss-roll", "cross"):
            sheet = SomSettings(shape=(16, 16), start="components", seed=seed)
            note(f"sheet on {name}", trained(generate(name, seed=seed), sheet))
    for seed in range(SEEDS.start, SEEDS.start + 60):
        data = generate("cross", seed=seed)
        t = trained(data, IggSettings(rule="paper", max_units=100, seed=seed, **HASTY))
        note("right cross" if arms_in_order(t, data.labels["region"]) else "twisted cross", t)
    for name, tally in found.items():
        print(f"{name:22}{dict(tally.most_common())}")


def sweep(_):
    """Against the same runs one after another, each with the measures that a sweep takes."""
    cases = {
        "σ, square": (generate("square"), SomSettings(shape=(16, 16)), "sigma_end", [0.3, 0.5, 1]),
        "σ, digits": (gridlab.load_example("digits"), SomSettings(), "sigma_end", [0.3, 0.5, 1]),
        "σ, iris": (gridlab.load_example("iris"), SomSettings(), "sigma_end", [0.3, 0.5, 1]),
        "units, IGG, cross": (generate("cross"), IggSettings(), "max_units", [60, 100]),
        "disconnect, cross": (generate("cross"), IggSettings(), "disconnect", [2, 2.7, 4]),
    }
    for name, (data, settings, setting, values) in cases.items():
        gridlab.sweep(data, settings, {setting: values}, seeds=1)
        ratios = []
        for _ in range(3):
            began = time.perf_counter()
            trials = gridlab.sweep(data, settings, {setting: values}, seeds=10).trials
            swept = time.perf_counter()
            for trial in trials:
                run = Session.start(data, trial.experiment).run
                run.run_to()
                t = topography(run.map, data.values)
                assert t.verdict == trial.verdict
                gridlab.topographic_product(t.map)
            ratios.append((swept - began) / (time.perf_counter() - swept))
        print(f"{name:20}{swept - began:6.2f} s, {np.median(ratios):.2f} of the runs in turn")


if __name__ == "__main__":
    sections = {each.__name__: each for each in (tables, shapes, sweep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for section in arguments.sections:
        sections[section](arguments.data)
