"""Kill a process at random moments of saving, and open what it leaves.

    python tests/benchmarks/kills.py [KILLS]

Every other process saves as the autosave does, with its data in a file of their own.
"""

import os
import random
import signal
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab.experiment import Experiment
from gridlab.lab.session import Session


def save_for_ever(session, path, data_folder, started):
    os.write(started, b"!")
    for number in count():
        session.view = {"save": number}
        # Other data each time, so that a kill can also fall into the writing of their file.
        session.run.prepared.data = replace(session.data)
        session.save(path, data_folder=data_folder)


def kill_while_saving(session, path, data_folder, seconds):
    waiting, started = os.pipe()
    if (child := os.fork()) == 0:
        try:
            save_for_ever(session, path, data_folder, started)
        finally:
            os._exit(1)
    os.close(started)
    os.read(waiting, 1)
    os.close(waiting)
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "Saving failed."


def main(kills):
    # Many bytes and few checkpoints, so that most of a save is spent in writing.
    data = Dataset(np.random.default_rng(0).random((20_000, 50)), [f"x{n}" for n in range(50)])
    training = {"kind": "som", "shape": (20, 20), "epochs": 2, "method": "batch"}
    session = Session.start(data, Experiment.of(training=training))
    session.run.run_to()
    rng, torn, renewed = random.Random(0), 0, 0
    for kill in range(kills):
        with tempfile.TemporaryDirectory() as name:
            path = Path(name, "run.gridlab")
            start = time.perf_counter()
            session.save(path)
            seconds = rng.uniform(0, 4 * (time.perf_counter() - start))
            kill_while_saving(session, path, path.parent if kill % 2 else None, seconds)
            found = Session.load(path)
            np.testing.assert_array_equal(found.map.weights, session.map.weights)
            np.testing.assert_array_equal(found.data.values, session.data.values)
            torn += any(path.parent.glob(".*.part*"))
            renewed += bool(found.view)
    assert torn, "No kill fell into a write."
    print(
        f"{kills} kills, and every session opened whole. {torn} fell into a write, and "
        f"{renewed} came after at least one more save."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
