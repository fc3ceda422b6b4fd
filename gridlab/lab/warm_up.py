"""Compiles the kernels ahead of their first use, by doing a little of everything."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Self

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.kernels.compiler import CACHE
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.training.igg_settings import IggSettings
from gridlab.training.settings import TrainingSettings
from gridlab.training.som_settings import SomSettings

# The opening experiment needs the first to play and the second to show Φ.
STAGES = ("training", "measures", "the rest")


def is_warm() -> bool:
    """Whether there is nothing to gain: all is in the cache, or there can be no cache."""
    return CACHE is None or (CACHE / "complete").exists()


def warm_up() -> Iterator[str]:
    """Compile everything, yielding the name of each stage once it is done."""
    # Enough rows, clusters and units that no kernel is passed over as needless.
    values = generate("blobs", 1000).values
    run = _trained(values, IggSettings(max_units=64))
    yield STAGES[0]
    run.measure()
    run.clusters()
    yield STAGES[1]
    values = generate("horseshoe", 1000).values.astype(np.float64)  # a curve has to be unfolded
    values[0, 0] = np.nan
    for settings in (IggSettings(max_units=9), SomSettings(shape=(8, 8), method="batch")):
        run = _trained(values, settings)
        run.measure()
        run.clusters()
    Run.start(generate("swiss-roll", 1000), Experiment(training=SomSettings(start="unfolded")))
    if CACHE:
        (CACHE / "complete").touch()
    yield STAGES[2]


def _trained(values: np.ndarray, settings: TrainingSettings) -> Run:
    run = Run.start(Dataset(values, ["x", "y"]), Experiment(training=settings, max_age=9))
    run.run_to()
    return run


def own_program() -> list[str]:
    """The command that starts gridlab again."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, "-P", "-m", "gridlab"]


class WarmUp:
    """Compiles in a child process, which cannot stall a window and can be ended at any time."""

    def __enter__(self) -> Self:
        self._pending = [] if is_warm() else list(STAGES)
        self._child = None
        self.compiled: list[str] = []  # the stages that the child has reported
        if self._pending:
            self._child = subprocess.Popen(
                [*own_program(), "compile", "--attended"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self._listener = threading.Thread(target=self._listen, args=[self._child.stdout])
            self._listener.start()
        return self

    def _listen(self, lines: Iterator[bytes]) -> None:
        for _ in lines:
            self.compiled.append(self._pending.pop(0))
        self._pending.clear()  # if the child failed, each kernel compiles on its first use

    def reached(self, stage: str) -> bool:
        return stage not in self._pending

    def __exit__(self, *_: object) -> None:
        if self._child:
            with self._child:
                self._child.kill()
                self._listener.join()
