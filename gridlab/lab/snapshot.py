"""A named point of a run."""

from dataclasses import dataclass
from typing import Any

from gridlab.lab.experiment import Experiment
from gridlab.lab.reading import Reading, Record
from gridlab.lab.run import Run
from gridlab.lab.timeline import Segment
from gridlab.training.state import State


@dataclass(eq=False)
class Snapshot:
    name: str
    note: str
    run: Run
    segment: Segment
    state: State[Any]
    experiment: Experiment
    record: Record
    verdict: str

    @classmethod
    def of(cls, run: Run, name: str, reading: Reading) -> "Snapshot":
        verdict = reading.topography.verdict
        return cls(
            name, "", run, run.segment, reading.state, run.experiment, reading.record(), verdict
        )
