"""What working with segments costs: python -m tests.benchmarks.segments [ROWS [FEATURES]]

It prints the seconds of each step, and the longest that the window's thread was held during it.
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QTimer

import gridlab
from gridlab.ui.application import create_application
from tests.ui.user import User


def table(rows, features, seed):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 3))
    values = hidden @ np.random.default_rng(0).normal(size=(3, features))
    values += 0.3 * rng.standard_t(6, values.shape)
    labels = {
        "id": np.array([f"c{number}" for number in rng.permutation(rows)], object),
        "target": (hidden[:, 0] > 0).astype(int),
    }
    return gridlab.Dataset(values.astype(np.float32), [f"f{k}" for k in range(features)], labels)


def steps(user, run, other, folder):
    window, choose = user.window, user.window.state.choose
    pane = user.show(window.clusters)

    def job(work):
        window.worker.submit(work)

    def place(bench):
        bench.presenter().analysis.placed_file = other

    yield "six segments", lambda: user.type(pane.number, 6, settle=False)
    yield "the curve", lambda: choose(cluster_page="count")
    yield "the profile", lambda: choose(cluster_page="profile")
    yield "name one", lambda: window.segmenting.edit(user.frame, lambda s: s.renamed(0, "First"))
    yield "paint", lambda: window.segmenting.edit(user.frame, lambda s: s.painted(range(9), 0))
    user.show(window.inspector)
    yield "sort by a number", lambda: choose(sort=("Error", True))
    yield "sort by the ID", lambda: choose(sort=("id", False))
    yield "search", lambda: choose(sort=None, search="c777")
    yield "odd rows", lambda: choose(search="", listed="odd")
    yield "place a tenth", lambda: (job(place), choose(listed="placed"))
    yield "write that", lambda: job(lambda _: gridlab.place(run, other, folder / "placed.csv"))
    yield "the report", lambda: job(lambda _: gridlab.export(run, "report", folder / "r.html"))


def main(rows=1_000_000, features=16):
    settings = gridlab.SomSettings(shape=(16, 16))
    session = gridlab.Session.start(table(rows, features, 1), gridlab.Experiment(training=settings))
    session.run.run_to()
    user, ticks, timer = User(empty=True), [], QTimer()
    user.window.worker.open(lambda: session, "Opening")
    user.settle()
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(2)
    print(f"{rows:,} × {features}{'seconds':>20}{'CPU':>7}{'held, ms':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for name, step in steps(user, session.run, table(rows // 10, features, 2), Path(folder)):
            ticks[:], cpu = [time.perf_counter()], time.process_time()
            step()
            user.settle()
            ticks.append(time.perf_counter())
            seconds, cpu = ticks[-1] - ticks[0], time.process_time() - cpu
            held = 1000 * max(after - before for before, after in pairwise(ticks))
            print(f"{name:<26}{seconds:>8.2f}{cpu:>7.2f}{held:>10.0f}")
    user.window.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        application = create_application()
        main(*map(int, sys.argv[1:]))
