"""A named point of a run."""

from dataclasses import dataclass
from typing import Any

from gridlab.data.names import shorten
from gridlab.lab.edits import Retune
from gridlab.lab.experiment import Experiment
from gridlab.lab.measurement import Measurement
from gridlab.lab.run import Run
from gridlab.lab.segmentation import Segmentation
from gridlab.lab.timeline import Segment
from gridlab.maps.lattice import Regular
from gridlab.measures.catalogue import Figures
from gridlab.training.methods import METHODS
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
    named: Segmentation | None = None

    def __post_init__(self) -> None:
        """It has the settings that its map trained under, and none that were only set since."""
        self.segment, self.state = self.segment.before_idle_retunes(self.state)
        trained = self.segment.last_trained(self.state).settings
        self.experiment = self.experiment.model_copy(update={"training": trained})

    @classmethod
    def of(cls, run: Run, name: str, measurement: Measurement, note: str = "") -> "Snapshot":
        verdict = "Not trained yet." if run.untrained else measurement.topography.verdict
        state, record = measurement.state, measurement.record()
        return cls(name, note, run, run.segment, state, run.experiment, record, verdict, run.named)

    @property
    def sampled(self) -> bool:
        """Whether its figures are of only some of the rows."""
        return (
            self.record["rows"] < len(self.segment.prepared.data.values)
            or self.segment.prepared.absent
        )


def method_of(state: State[Any]) -> str:
    name = METHODS[state.settings.kind].title
    if isinstance(state.lattice, Regular):
        return f"{name} {state.lattice!r}".replace(" rectangular", "")
    return name


def traits_of(segment: Segment, state: State[Any], experiment: Experiment) -> list[str]:
    """What a map is, in a few words each: only what is not the default."""
    settings = segment.last_trained(state).settings
    traits = [method_of(state)]
    for group in (settings, experiment):
        for name, field in group.declared().items():
            told = name in ("shape", "lattice", "wrapped")  # by the method's name
            if not told and getattr(group, name) != field.default:
                traits.append(f"{field.title} {group.shown(name)}")
    if experiment.preparation.given():
        traits.append(shorten(str(experiment.preparation)))
    edits = (each.edit for each in segment.path() if not isinstance(each.edit, Retune | None))
    traits += dict.fromkeys(map(str, edits))
    return [*traits, f"epoch {state.progress:,.4g}", segment.prepared.data.name]
