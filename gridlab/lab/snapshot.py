"""A named point of a run."""

from dataclasses import dataclass
from typing import Any

from gridlab.lab.experiment import Experiment
from gridlab.lab.measurement import Measurement
from gridlab.lab.run import Run
from gridlab.lab.timeline import Segment
from gridlab.measures.catalogue import Figures
from gridlab.training.state import State


@dataclass(eq=False)
class Snapshot:
    name: str
    note: str
    run: Run
    segment: Segment
    state: State[Any]
    experiment: Experiment
    record: Figures
    verdict: str

    @classmethod
    def of(cls, run: Run, name: str, measurement: Measurement) -> "Snapshot":
        verdict = measurement.topography.verdict
        return cls(
            name,
            "",
            run,
            run.segment,
            measurement.state,
            run.experiment,
            measurement.record(),
            verdict,
        )
