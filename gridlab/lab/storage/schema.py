"""The JSON document of a session file. docs/sessions.md describes the format."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from gridlab.data.warps import Warp
from gridlab.lab.edits import Edit
from gridlab.lab.experiment import Experiment
from gridlab.lab.sweep_results import Sweep
from gridlab.lab.timeline import Mark
from gridlab.training.methods import MethodSettings
from gridlab.training.schedule import Schedule
from gridlab.training.state import Events

VERSION = 2

Count = Annotated[int, Field(ge=0, lt=1 << 62)]
Measures = dict[str, int | float | None]  # a history record; null where a measure is undefined


def require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit together")


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, raw: Any) -> Self:
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            problem = error.errors()[0]
            raise ValueError(f"at {'/'.join(map(str, problem['loc']))}: {problem['msg']}") from None


class StoredData(Stored):
    description: dict[str, Any]
    # "inside" the session; a "sample" of a file that it refers to; or "beside" it, in `file`.
    place: Literal["inside", "sample", "beside"] = "inside"
    file: Annotated[str, Field(pattern=r"^[0-9a-f]{16}\.data$")] | None = None


class StoredPreparation(Stored):
    data: Count
    unit: Annotated[FiniteFloat, Field(gt=0)]
    warp: Warp = Warp()


class StoredPainting(Stored):
    painted_on: Count


class StoredLattice(Stored):
    kind: str
    shape: tuple[int, ...]
    wrapped: bool


class StoredState(Stored):
    epoch: Annotated[Count, Field(lt=1 << 32)]  # so that a float still tells its parts apart
    step: Count
    samples: Count
    epoch_samples: Annotated[Count, Field(gt=0, lt=1 << 36)]
    lattice: StoredLattice | None  # None for a grown grid
    schedule: Schedule
    events: Events
    memory: Any


class StoredSegment(Stored):
    parent: Count | None
    edit: Edit | None
    material: Count
    revision: Annotated[Count, Field(gt=0)]
    settings: MethodSettings
    resolved: MethodSettings
    states: Annotated[list[StoredState], Field(min_length=1)]
    marks: list[Mark]
    records: list[tuple[Count, Count, Measures]]


class Place(Stored):
    segment: Count
    state: Count


class StoredSegmentation(Stored):
    names: list[str]  # "" where a cluster has only its letter
    wholes: list[Count]
    by_hand: bool
    coarseness: Annotated[float, Field(ge=-1, le=1)]
    n_clusters: Annotated[int, Field(ge=1)] | None


class StoredRun(Stored):
    experiment: Experiment
    imported: bool
    spacing: Annotated[float, Field(ge=2**-10, le=2**40)]
    segments: Annotated[list[StoredSegment], Field(min_length=1)]
    leaf: Count
    present: Place
    named: StoredSegmentation | None = None


class StoredSnapshot(Stored):
    name: str
    note: str
    run: Count
    place: Place
    experiment: Experiment
    measures: Measures
    verdict: str
    named: StoredSegmentation | None = None


class Document(Stored):
    format: Literal["gridlab session"] = "gridlab session"
    version: int = VERSION
    data: list[StoredData]
    materials: list[StoredPreparation | StoredPainting]
    runs: Annotated[list[StoredRun], Field(min_length=1)]  # the first is in front
    rival: Count | None
    snapshots: list[StoredSnapshot]
    view: dict[str, Any]
    sweeps: list[Sweep] = []
