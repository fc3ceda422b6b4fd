"""How time and memory grow with the problem, and what the first start costs."""

import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

from bench import duration, figure, met, table
from ours import batch_som
from worker import Worker, fair_environment
from workloads import HUGE, WORKLOADS

import gridlab

_MOST_MEMORY = 3  # times the data's size
_MOST_COMPILING = 20  # seconds


def _tasks(workload, values):
    online, batch = gridlab.SOM(workload.shape, epochs=1, random_state=0), batch_som(workload.shape)
    return {
        "online, an epoch": lambda: online.fit(values),
        "batch, 10 epochs": lambda: batch.fit(values),
        "Φ": lambda: gridlab.topography(batch.map_, values),
    }


def _peak_resident():
    # On Linux ru_maxrss starts from the parent's peak, and VmHWM does not.
    if (status := Path("/proc/self/status")).exists():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024
    import resource  # Windows has none

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def measured_task(workload, traced):
    """Each task's time, and its peak of arrays if `traced`; then the process's peak memory."""
    values = workload.values()
    for work in _tasks(workload._replace(side=4), values[:1000]).values():
        work()

    def measure():
        figures = {}
        for name, work in _tasks(workload, values).items():
            if traced:
                tracemalloc.start()
            start = time.perf_counter()
            work()
            figures[name] = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return figures, _peak_resident()

    return measure


def _measured(workload, traced):
    with closing(Worker()) as worker:
        worker.prepare("scaling.measured_task", workload, traced)
        return worker.turn()[1]


def _megabytes(size):
    return f"{figure(size / 1e6)} MB"


def _described(workload):
    return f"{workload.rows:,} × {workload.features} on {workload.side}×{workload.side}"


def _size(workload):
    return 4 * workload.rows * workload.features


def scaling(bench):
    usual = WORKLOADS["M"]
    rows = []
    for workload in (
        usual,
        usual._replace(rows=10 * usual.rows),
        usual._replace(side=round(usual.side * 10**0.5)),
        usual._replace(features=10 * usual.features),
    ):
        figures, peak = _measured(workload, True)
        cells = [f"{duration(seconds)}, {_megabytes(size)}" for seconds, size in figures.values()]
        rows.append([_described(workload), _megabytes(_size(workload)), *cells, _megabytes(peak)])
    title = "Ten times the rows, units and features: time, and peak memory beside the data"
    table(title, ["workload", "data", *figures, "whole process"], rows)


def huge(bench):
    figures, peak = _measured(HUGE, False)
    ratio = peak / _size(HUGE)
    row = [_megabytes(_size(HUGE)), *(duration(seconds) for seconds, _ in figures.values())]
    row += [_megabytes(peak), f"{ratio:.2f}×", f"{_MOST_MEMORY}×", met(ratio <= _MOST_MEMORY)]
    header = ["data", *figures, "peak of the whole process", "of the data", "target", ""]
    table(_described(HUGE), header, [row])


def cold_compile(bench):
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "gridlab", "compile"],
            stdout=subprocess.PIPE,
            text=True,
            env=fair_environment() | {"NUMBA_CACHE_DIR": cache},
        ) as process:
            stages = [(line.strip(), time.perf_counter() - start) for line in process.stdout]
    if process.returncode:
        sys.exit("gridlab compile failed.")
    rows = [[stage, duration(seconds), "", ""] for stage, seconds in stages]
    rows[-1][2:] = duration(_MOST_COMPILING), met(stages[-1][1] < _MOST_COMPILING)
    table("`gridlab compile` with an empty cache", ["stage", "after", "target", ""], rows)
