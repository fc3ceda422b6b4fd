"""The sections that set gridlab against its peers."""

from functools import cache, partial

import numpy as np
from bench import duration, figure, met, table
from ours import batch_som
from workloads import BATCH_EPOCHS, WORKLOADS, Workload

import gridlab
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

_HEADER = ["workload", "peer", "gridlab", "peer's", "ratio", "target", ""]
_LEAST_SAMPLES = 200_000
_GROWN_UNITS = 1000
# On M itself dbgsom stops at 141 units. Its settings are known to reach 1,000 on these.
_GROWN_ON = {"S": WORKLOADS["S"], "100,000 × 16": Workload(100_000, 16, 0)}
_CHECKED_ROWS = 5000


def _workloads(names, uniform):
    return [(name, WORKLOADS[name]._replace(uniform=uniform)) for name in names]


@cache
def _trained(workload):
    return batch_som(workload.shape).fit(workload.values()).map_.weights


def _row(name, results, peers, target, shown=duration, quality=None):
    """gridlab against the fastest of `peers`; nothing if none of them ran."""
    if ran := [peer for peer in peers if peer in results]:
        peer = min(ran, key=lambda peer: results[peer][0])
        (ours, our_result), (theirs, their_result) = results["gridlab"], results[peer]
        row = [name, peer, shown(ours), shown(theirs), f"{theirs / ours:.1f}×", f"{target}×"]
        qualities = [quality(our_result), quality(their_result)] if quality else []
        yield [*row, met(theirs / ours >= target), *qualities]


def _errors(workload, weights):
    map = gridlab.Map.rectangular(workload.shape, weights)
    measured = gridlab.topography(map, workload.values())
    return f"{measured.quantization_error:.4g}, {measured.topographic_error:.3f}"


def _rate(samples, seconds):
    return figure(samples / seconds)


def online(bench, uniform=False):
    def rows():
        for name, workload in _workloads("SML" if uniform else "SMLX", uniform):
            epochs = _LEAST_SAMPLES // workload.rows if name == "S" else 1
            given, side = (workload, epochs), workload.side
            # numbasom pulls within a radius from side/2 to 1, as wide as a Gaussian of half that σ.
            # gridlab's default σ is chi-som's; it moves more units, and leaves a smoother map.
            ours = {"σ as the peer's": (side / 4, 0.5), "default σ": (side / 2, 1)}
            tasks = {label: ("ours.online", *given, sigma) for label, sigma in ours.items()}
            tasks["numbasom"] = ("peers.numbasom_online", *given)
            if name == "L":
                tasks["chi-som"] = ("peers.chisom_online", *given)
            results = bench.race(tasks)
            shown, quality = partial(_rate, epochs * workload.rows), partial(_errors, workload)
            for label, peer, target in (
                ("σ as the peer's", "numbasom", 10),
                ("default σ", "numbasom", 10),
                ("default σ", "chi-som", 2),
            ):
                sides, target = results | {"gridlab": results[label]}, 1 if uniform else target
                yield from _row(f"{name}, {label}", sides, [peer], target, shown, quality)

    header = [*_HEADER, "QE, TE", "peer's QE, TE"]
    return _report("Online training, samples a second", header, rows(), uniform)


def _start(workload):
    """The weights that gridlab starts from. It is timed finding them; the peers are given them."""
    rows = TrainingSet.of(workload.values())
    return rows.transform.outward(
        SomTrainer(rows).start(SomSettings(shape=workload.shape, epochs=1)).weights
    )


def batch(bench, uniform=False):
    def shown(seconds):
        return duration(seconds / BATCH_EPOCHS)

    def rows():
        for name, workload in _workloads("SML" if uniform else "SMLX", uniform):
            start = _start(workload)
            results = bench.race(
                {
                    "gridlab": ("ours.batch", workload),
                    "faiss": ("peers.separable_batch", workload, start, "faiss"),
                    "numpy": ("peers.separable_batch", workload, start, "numpy"),
                    "fastersom": ("peers.fastersom_batch", workload, start),
                }
            )
            quality = partial(_errors, workload)
            for peers, target in ((["faiss", "numpy"], 2), (["fastersom"], 4)):
                yield from _row(name, results, peers, 1 if uniform else target, shown, quality)

    header = [*_HEADER, "QE, TE", "peer's QE, TE"]
    return _report("Batch training, an epoch", header, rows(), uniform)


def _wrong_pairs(workload, found):
    values, weights = workload.values()[:_CHECKED_ROWS].astype(float), _trained(workload)
    exact = np.argsort((weights**2).sum(axis=1) - 2 * values @ weights.T, axis=1)[:, :2]
    return f"{(found[:_CHECKED_ROWS] != exact).any(axis=1).mean():.2%}"


def nearest(bench, uniform=False):
    def rows():
        for name, workload in _workloads("SML" if uniform else "SMLX", uniform):
            given = (workload, _trained(workload))
            peers = {peer: ("peers.nearest", *given, peer) for peer in ("faiss", "numpy")}
            results = bench.race({"gridlab": ("ours.nearest", *given), **peers})
            target = 1 if uniform else 2 if name == "L" else 3
            yield from _row(name, results, peers, target, quality=partial(_wrong_pairs, workload))

    header = [*_HEADER, "wrong pairs", "peer's wrong pairs"]
    return _report("The two nearest units", header, rows(), uniform)


def _against_dbgsom(bench, task, target, uniform):
    for name, workload in _workloads("SM", uniform):
        given = (workload, _trained(workload))
        results = bench.race(
            {"gridlab": (f"ours.{task}", *given), "dbgsom": (f"peers.dbgsom_{task}", *given)}
        )
        yield from _row(name, results, ["dbgsom"], 1 if uniform else target)


def phi(bench, uniform=False):
    rows = _against_dbgsom(bench, "phi", 20, uniform)
    return _report("Φ from data and map", _HEADER, rows, uniform)


def product(bench, uniform=False):
    rows = _against_dbgsom(bench, "product", 2, uniform)
    return _report("The topographic product", _HEADER, rows, uniform)


def _grown(workload, weights):
    map, values = gridlab.Map.rectangular([len(weights)], weights), workload.values()
    return f"{len(weights):,}, {map.distances(values, map.nearest(values)).mean():.4g}"


def growth(bench):
    def rows():
        for name, workload in _GROWN_ON.items():
            given = (workload, _GROWN_UNITS)
            results = bench.race(
                {"gridlab": ("ours.growth", *given), "dbgsom": ("peers.dbgsom_growth", *given)}
            )
            yield from _row(name, results, ["dbgsom"], 2, quality=partial(_grown, workload))

    table(f"Growth to {_GROWN_UNITS:,} units", [*_HEADER, "units, QE", "peer's units, QE"], rows())


def uniform(bench):
    def least(rows, name):
        ratios = [float(row[4].rstrip("×")) for row in rows if row[0].startswith(name)]
        return f"{min(ratios)}×{' **missed**' * (min(ratios) < 1)}" if ratios else ""

    sections = {"online": online, "batch": batch, "two nearest": nearest, "Φ": phi}
    found = {task: section(bench, uniform=True) for task, section in sections.items()}
    rows = ([task, *(least(rows, name) for name in "SML")] for task, rows in found.items())
    table("Uniform data, against the fastest peer", ["task", *"SML"], rows)


def _report(title, header, rows, uniform):
    """Print the table, unless its rows go into the one on uniform data."""
    return list(rows) if uniform else table(title, header, rows)
