"""What has happened along a run's present branch."""

from collections.abc import Iterator
from typing import Any

from gridlab.lab.measurement import Measurement
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.timeline import Mark, Segment
from gridlab.measures.catalogue import Figures
from gridlab.training.state import State


def _stretches(run: Run) -> Iterator[tuple[Segment, float]]:
    """The branch's segments, each with the epoch at which the branch leaves it."""
    path = run.leaf.path()
    return zip(path, [*(each.states[0].progress for each in path[1:]), float("inf")], strict=True)


def records(run: Run) -> list[Figures]:
    return [
        record
        for segment, end in _stretches(run)
        for _, record in sorted(segment.records.items())
        if record["epoch"] <= end
    ]


def marks(run: Run) -> list[Mark]:
    edits = [Mark(each.states[0].progress, "edit") for each in run.leaf.path()[1:]]
    return edits + [
        mark for each, end in _stretches(run) for mark in each.marks if mark.progress <= end
    ]


def snapshot_marks(snapshots: list[Snapshot], path: list[Segment]) -> list[Mark]:
    return [Mark(each.state.progress, "snapshot") for each in snapshots if each.segment in path]


def unrecorded(run: Run) -> Iterator[tuple[Segment, State[Any]]]:
    """The checkpoints of the branch that the history lacks."""
    slot = run.timeline.slot
    for segment, end in _stretches(run):
        states = segment.states
        for before, state in zip([None, *states], states, strict=False):
            due = before is None or slot(before) != slot(state) or run.trainer.reached(state)
            if due and state.progress <= end and state.moment not in segment.records:
                yield segment, state


def record(run: Run, segment: Segment, state: State[Any]) -> Measurement:
    measurement = Measurement.live(run.map_of(state), state, segment.prepared, run.max_age)
    run.timeline.record(segment, state.moment, measurement.record())
    return measurement


def complete(run: Run) -> list[Figures]:
    """The history, with every checkpoint measured."""
    for segment, state in list(unrecorded(run)):
        record(run, segment, state)
    return records(run)
