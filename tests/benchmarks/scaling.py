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
from worker import Worker, clock, fair_environment
from workloads import HUGE, WORKLOADS

import gridlab
from gridlab.measures.catalogue import figures_of

_MOST_MEMORY = 3  # times the data's size
_MOST_HUGE = 14.6  # seconds
_MOST_COMPILING = 20  # seconds


def _tasks(workload, values):
    som = gridlab.SOM(workload.shape, random_state=0)
    return {
        "the default fit": lambda: som.fit(values),
        "Φ": lambda: gridlab.topography(som.map_, values).phi(0),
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
    for work in _tasks(workload._replace(side=71), values[:5000]).values():
        work()

    def measure():
        figures = {}
        for name, work in _tasks(workload, values).items():
            if traced:
                tracemalloc.start()
            start = clock()
            work()
            figures[name] = clock() - start, tracemalloc.get_traced_memory()[1]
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
    row += [met(sum(seconds for seconds, _ in figures.values()) <= _MOST_HUGE)]
    row += [_megabytes(peak), f"{ratio:.2f}×", met(ratio <= _MOST_MEMORY)]
    header = ["data", *figures, f"both in {_MOST_HUGE} s", "peak of the process", "of the data"]
    header.append(f"{_MOST_MEMORY}×")
    table(_described(HUGE), header, [row])


def measuring_task(workload):
    values = workload.values()
    map = gridlab.SOM(workload.shape, method="coarse-to-fine", random_state=0).fit(values).map_

    def measure():
        measured = gridlab.topography(gridlab.Map.rectangular(workload.shape, map.weights), values)
        return figures_of(measured), measured.verdict

    return measure


def measuring(bench):
    """What `gridlab train` works out at the end, on ten times the units each time."""
    usual, rows, before = WORKLOADS["M"], [], None
    for side in (8, 25, 81, 255):
        seconds, (figures, _) = bench.alone("scaling.measuring_task", usual._replace(side=side))
        product = f"{figures['topographic_product']:.4f} ± {figures['product_error']:.4f}"
        growth = [f"{seconds / before:.1f}×", met(seconds <= 5 * before)] if before else ["", ""]
        rows.append([f"{side}×{side}", product, duration(seconds), *growth])
        before = seconds
    header = ["units", "P", "time", "of the line above", "5×"]
    table("Every measure and the verdict, on M's rows", header, rows)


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
