"""What the window draws. Nothing in here changes once it is handed over."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.lab import history
from gridlab.lab.experiment import Experiment
from gridlab.lab.grid_geometry import grid_geometry
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.sweep_results import Sweep
from gridlab.lab.timeline import Branch, Mark
from gridlab.maps.map import Map
from gridlab.measures.catalogue import Figures
from gridlab.training.state import Events, Phase, State
from gridlab.workbench.display.analysis import ClusterReport, PlacedRows
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.colouring import Colouring
from gridlab.workbench.display.glyphs import Glyphs, RowForm
from gridlab.workbench.display.listing import Listing
from gridlab.workbench.display.measured import Measured
from gridlab.workbench.display.projection import Projection
from gridlab.workbench.display.steps import Step
from gridlab.workbench.display.tree import RowTree

if TYPE_CHECKING:  # the gallery is imported only once it is opened
    from gridlab.lab.papers.gallery import Entry


class SampleStep(NamedTuple):
    """One sample's effect, in the projection's axes."""

    point: np.ndarray
    winner: int
    before: np.ndarray  # where the units were


@dataclass(frozen=True, eq=False)
class Frame:
    """One run at one moment."""

    run: object  # only to tell runs apart
    title: str
    data: Dataset
    notes: tuple[str, ...]  # on the far outliers
    experiment: Experiment
    state: State[Any]
    phase: Phase
    map: Map
    projection: Projection
    points: np.ndarray  # the units, projected
    events: Events  # the growth and rewiring to point out
    sample: SampleStep | None
    step: Step
    fields: np.ndarray | None
    colouring: Colouring
    texts: dict[int, str]
    form: RowForm
    glyphs: Glyphs | None
    tree: RowTree | None
    measured: Measured | None  # of this state, or of one a little earlier
    marked_points: np.ndarray | None  # the rows of `measured`, projected
    cluster_report: ClusterReport | None
    listing: Listing | None
    placed: PlacedRows | None
    untrained: bool
    trained: Experiment  # what the last step was taken under, with automatic values filled in
    edits: tuple[str, ...]  # on the way here

    @property
    def batch(self) -> bool:
        return self.state.settings.batch

    @property
    def parts(self) -> int:
        return int(self.state.lattice.parts.max()) + 1

    @cached_property
    def cluster_borders(self) -> np.ndarray:
        """The neighbours on the grid that are in different clusters."""
        measured, lattice = self.measured, self.map.lattice
        if measured and measured.clusters and measured.measurement.map.lattice is lattice:
            return grid_geometry(lattice).borders(measured.clusters.of_units)
        return np.empty((0, 2), int)

    @cached_property
    def seam(self) -> np.ndarray:
        """The pairs of units that the data link across the cut of a closed surface."""
        return np.array(getattr(self.state.memory, "seam", ()), int).reshape(-1, 2)

    @property
    def marked(self) -> bool:
        """Whether the views point out anything of the latest step."""
        events, step = self.events, self.step
        changes = events.grown or events.joined or events.cut or events.moved
        return bool(changes or self.sample or step.boundary or step.spans)

    def unmarked(self) -> "Frame":
        """The map alone, with nothing of the latest step."""
        return replace(self, events=Events(), sample=None, step=Step())


class SnapshotCard(NamedTuple):
    number: int  # stays with the snapshot for as long as the session is open
    name: str
    note: str
    title: str
    record: Figures
    verdict: str
    sampled: bool
    points: np.ndarray  # of the units, for a thumbnail
    connections: np.ndarray


class Progress(NamedTuple):
    """A run's branch from end to end, in epochs."""

    epochs: float
    reached: float
    marks: tuple[Mark, ...]
    records: tuple[Figures, ...]
    branches: tuple[Branch, ...]
    branch: int

    @classmethod
    def of(cls, run: Run, snapshots: list[Snapshot]) -> "Progress":
        tip = run.leaf.states[-1]
        return cls(
            epochs=max(run.trainer.expected_epochs(tip), tip.progress),
            reached=tip.progress,
            marks=(*history.marks(run), *history.snapshot_marks(snapshots, run.leaf.path())),
            records=tuple(history.records(run)),
            branches=tuple(run.timeline.branches(run.leaf)),
            branch=run.timeline.segments.index(run.leaf),
        )


@dataclass(frozen=True, eq=False)
class Display:
    """The whole session."""

    session: object  # only to tell sessions apart
    choices: Choices
    frame: Frame
    rival: Frame | None
    rival_choices: Choices
    progress: Progress
    rival_records: tuple[Figures, ...]
    snapshots: tuple[SnapshotCard, ...]
    sweeps: tuple[Sweep, ...]
    playing: bool
    finished: bool
    at_rest: bool  # nothing is left to train or to measure
    samples_a_second: float
    can_undo: bool
    can_redo: bool
    absent: bool
    generated: bool  # whether the data began as a distribution
    exports: tuple[str, ...]
    entry: "Entry | None"  # of the gallery
    path: Path | None
    unsaved: bool
