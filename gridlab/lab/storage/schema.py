"""The JSON document of a session file. docs/sessions.md describes the format."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from gridlab.data.dataset import Encoding
from gridlab.lab.edits import Edit
from gridlab.lab.experiment import Experiment
from gridlab.lab.timeline import Mark
from gridlab.training.methods import MethodSettings
from gridlab.training.schedule import Schedule
from gridlab.training.state import Events

VERSION = 1

Count = Annotated[int, Field(ge=0, lt=1 << 62)]
Measures = dict[str, int | float | None]  # a history record; null where a measure is undefined


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class StoredSource(Stored):
    paths: list[str]
    options: dict[str, Any]
    checksum: str
    text: str | None
    example: str | None


class StoredImage(Stored):
    height: Annotated[Count, Field(gt=0)]
    width: Annotated[Count, Field(gt=0)]
    step: Annotated[Count, Field(gt=0)]
    pixels: Count
    sampled: bool
    georeference: list[tuple[Count, Count, Count, str | int | float | list[int | float]]]
    source: StoredSource


class Description(Stored):
    """The types of what gridlab.data.storage writes, which it does not check itself."""

    name: str
    features: list[str]
    labels: list[str]
    distribution: str | None
    finite: bool
    source: StoredSource | None
    encodings: list[Encoding]
    image: StoredImage | None
    notes: list[str]
    left_out: list[str]


class StoredData(Stored):
    description: dict[str, Any]
    # "inside" the session; a "sample" of a file that it refers to; or "beside" it, in `file`.
    place: Literal["inside", "sample", "beside"] = "inside"
    file: Annotated[str, Field(pattern=r"^[0-9a-f]{16}\.data$")] | None = None


class StoredMaterial(Stored):
    data: Count
    unit: Annotated[FiniteFloat, Field(gt=0)]


class StoredState(Stored):
    epoch: Annotated[Count, Field(lt=1 << 32)]  # so that a float still tells its parts apart
    step: Count
    samples: Count
    epoch_samples: Annotated[Count, Field(gt=0, lt=1 << 36)]
    calm_epochs: Count
    schedule: Schedule
    events: Events
    growth_need: FiniteFloat | None = None
    fits: tuple[tuple[Count, Count, FiniteFloat], ...] = ()


class StoredSegment(Stored):
    parent: Count | None
    edit: Edit | None
    material: Count
    settings: MethodSettings
    resolved: MethodSettings
    states: Annotated[list[StoredState], Field(min_length=1)]
    marks: list[Mark]
    records: list[tuple[Count, Count, Measures]]


class Place(Stored):
    segment: Count
    state: Count


class StoredRun(Stored):
    experiment: Experiment
    imported: bool
    spacing: Annotated[float, Field(ge=2**-10, le=2**40)]
    segments: Annotated[list[StoredSegment], Field(min_length=1)]
    leaf: Count
    present: Place


class StoredSnapshot(Stored):
    name: str
    note: str
    run: Count
    place: Place
    experiment: Experiment
    measures: Measures
    verdict: str


class Document(Stored):
    format: Literal["gridlab session"] = "gridlab session"
    version: int = VERSION
    data: list[StoredData]
    materials: list[StoredMaterial]
    runs: Annotated[list[StoredRun], Field(min_length=1)]  # the first is in front
    rival: Count | None
    snapshots: list[StoredSnapshot]
    view: dict[str, Any]
