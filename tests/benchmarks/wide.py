"""Everything off the main path, timed beside the main path."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from bench import duration, met, table
from ours import batch_som, warm
from workloads import WORKLOADS, Workload

import gridlab
from gridlab.data.dataset import Dataset
from gridlab.lab.experiment import Experiment
from gridlab.lab.lattice_comparison import Comparison, default_candidates
from gridlab.training.som_settings import SomSettings

_USUAL = Workload(50_021, 17, 17)
_ONLINE_SAMPLES = 100_000


def _with_gaps(values):
    return np.where(np.random.default_rng(0).random(values.shape) < 0.1, np.nan, values)


# Each case: its data, and what it changes about the SOM.
_CASES = {
    "50,021 × 17 on 17×17": (_USUAL.values, {}),
    "hexagonal": (_USUAL.values, {"lattice": "hexagonal"}),
    "wrapped": (_USUAL.values, {"wrapped": True}),
    "7×6×6 units": (_USUAL.values, {"shape": (7, 6, 6)}),
    "a chain of 289": (_USUAL.values, {"shape": (289,)}),
    "13×7 units": (_USUAL.values, {"shape": (13, 7)}),
    "float64": (lambda: _USUAL.values().astype(float), {}),
    "3 features": (_USUAL._replace(features=3).values, {}),
    "50 features": (_USUAL._replace(features=50).values, {}),
    "150 rows, 8×8 units": (_USUAL._replace(rows=150).values, {"shape": (8, 8)}),
}


def case_task(case, task):
    make, changes = _CASES.get(case) or (lambda: gridlab.read_data(case).values, {})
    values, arguments = make(), {"shape": _USUAL.shape, **changes}
    epochs = max(1, round(_ONLINE_SAMPLES / len(values)))
    online = gridlab.SOM(epochs=epochs, random_state=0, **arguments)
    batch = batch_som(**arguments)
    map = batch.fit(values).map_
    work = {
        "online": lambda: online.fit(values),
        "batch": lambda: batch.fit(values),
        "nearest": lambda: map.two_nearest(values),
        "phi": lambda: gridlab.topography(map, values),
    }[task]
    return _timed(work, _ONLINE_SAMPLES / (epochs * len(values)) if task == "online" else 1)


def _timed(work, factor=1):
    """The call to time. It gives what to multiply its time by, instead of a large result."""
    return warm(lambda: (work(), factor)[1])


def _dataset(values):
    return Dataset(values, [f"x{column}" for column in range(values.shape[1])])


def _ageing(values, folder):
    map = batch_som(_USUAL.shape).fit(values).map_
    return lambda: gridlab.topography(map, values, max_age=50)


def _grown_phi(values, folder):
    map = gridlab.IGG(max_units=289, random_state=0).fit(values).map_
    parts = map.positions, map.connections, map.weights
    return lambda: gridlab.topography(gridlab.Map.grid(*parts), values)


def _comparison(values, folder):
    experiment = Experiment(training=SomSettings())
    comparison = Comparison(_dataset(values), experiment, default_candidates(len(values)), seeds=1)
    return lambda: list(comparison.trials())


def _saving(values, folder):
    experiment = Experiment(training=SomSettings(shape=_USUAL.shape))
    session = gridlab.Session.start(_dataset(values), experiment)
    session.run.run_to()
    return lambda: session.save(folder / "session.gridlab")


def _opening(values, folder):
    _saving(values, folder)()
    return lambda: gridlab.Session.load(folder / "session.gridlab")


def _train_command(data):
    command = [sys.executable, "-m", "gridlab", "train", data, "--som", "17x17"]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def _train_file(values, folder):
    np.savetxt(folder / "rows.csv", values, "%.6g", ",")
    return _train_command(folder / "rows.csv")


_JOBS = {
    "Φ with ageing links": _ageing,
    "Φ of a grown grid, with its Delaunay graph": _grown_phi,
    "the lattice comparison, a seed": _comparison,
    "saving a session": _saving,
    "opening it": _opening,
    "`gridlab train rows.csv --som 17x17`, the whole process": _train_file,
    "`gridlab train square --som 17x17`, the whole process": lambda *_: _train_command("square"),
}


def job_task(job, folder):
    return _timed(_JOBS[job](_USUAL.values(), folder))


def gaps_task(workload, task, missing):
    values = workload.values()
    som = gridlab.SOM(workload.shape, random_state=0)
    map, values = som.fit(values).map_, _with_gaps(values) if missing else values
    work = {
        "the default fit": lambda: som.fit(values),
        "batch": lambda: batch_som(workload.shape).fit(values),
        "two nearest": lambda: map.two_nearest(values),
        "Φ": lambda: gridlab.topography(map, values),
    }
    return _timed(work[task])


def gaps(bench):
    def ratio(*given):
        tasks = {missing: ("wide.gaps_task", *given, missing) for missing in (False, True)}
        results = bench.race(tasks, turns=1)
        return results[True][0] / results[False][0]

    tasks, rows = ("the default fit", "batch", "two nearest", "Φ"), []
    for name, workload in WORKLOADS.items():
        ratios = [ratio(workload, task) for task in tasks]
        rows.append([name, *(f"{each:.1f}×" for each in ratios), met(max(ratios) <= 2)])
    table("With 10% of the values missing, against complete rows", ["workload", *tasks, "2×"], rows)


def wide(bench):
    def timed(*task):
        seconds, factor = bench.alone(*task)
        return duration(seconds * factor)

    cases = {case: case for case in _CASES} | {path.name: path for path in bench.options.image}
    tasks = ("online", "batch", "nearest", "phi")
    table(
        "Other lattices and data",
        ["case", f"online, {_ONLINE_SAMPLES:,} samples", "batch, 10 epochs", "two nearest", "Φ"],
        ([name, *(timed("wide.case_task", cases[name], task) for task in tasks)] for name in cases),
    )
    with tempfile.TemporaryDirectory() as folder:
        rows = ([job, timed("wide.job_task", job, Path(folder))] for job in _JOBS)
        table("Other work, on 50,021 × 17 and 289 units", ["work", "time"], rows)
