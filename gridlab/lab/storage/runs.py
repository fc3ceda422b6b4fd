"""A run in a session file. What is read is checked, since the kernels trust their indices."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from gridlab.data.transforms import Transform
from gridlab.lab.edits import Retune
from gridlab.lab.prepared import PreparedData
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.storage.archive import Archive
from gridlab.lab.storage.schema import (
    Measures,
    Place,
    StoredLattice,
    StoredRun,
    StoredSegment,
    StoredState,
    require,
)
from gridlab.lab.storage.segmentations import pack_named, unpack_named
from gridlab.lab.timeline import Segment, Timeline, state_bytes
from gridlab.maps.lattice import REGULAR, Grid, Lattice, Regular
from gridlab.maps.map import Map
from gridlab.maps.shapes import MAX_UNITS
from gridlab.measures.catalogue import Figures
from gridlab.training.methods import METHODS
from gridlab.training.settings import TrainingSettings
from gridlab.training.state import Moment, State

Arrays = dict[str, np.ndarray]

_CHECKPOINT_BYTES = 16 << 20  # of a run, beyond the states that are always saved
# In the training space. Farther out, a unit that only pads the online kernel's tiles could win.
_FARTHEST = 1e17

_adapter = cache(TypeAdapter[Any])


class RunPacker:
    def __init__(self, run: Run, snapshots: Sequence[Snapshot]) -> None:
        self.run = run
        segments = run.timeline.segments
        size = sum(state_bytes(state) for segment in segments for state in segment.states)
        stride = math.ceil(size / _CHECKPOINT_BYTES)
        self.states: dict[Segment, list[State[Any]]] = {}
        for segment in segments:
            forks = {child.start for child in run.timeline.children(segment)}
            kept = [
                *segment.states[:: 1 if segment.archived else stride],
                segment.states[-1],
                *(state for state in segment.states if state.moment in forks),
                *(each.state for each in snapshots if each.segment is segment),
                *([run.state] if segment is run.segment else []),
            ]
            by_moment = {state.moment: state for state in kept}
            self.states[segment] = [by_moment[moment] for moment in sorted(by_moment)]

    def place(self, segment: Segment, state: State[Any]) -> Place:
        moments = [stored.moment for stored in self.states[segment]]
        return Place(segment=list(self.states).index(segment), state=moments.index(state.moment))

    def pack(self, prepared_sets: list[PreparedData], arrays: Arrays, prefix: str) -> StoredRun:
        run, segments = self.run, list(self.states)
        if run.imported:
            arrays[f"{prefix}/imported"] = run.imported.weights
        for number, states in enumerate(self.states.values()):
            arrays |= {
                f"{prefix}/segment{number}/{name}": a for name, a in _stacked(states).items()
            }
        return StoredRun(
            experiment=run.first,
            imported=run.imported is not None,
            spacing=run.timeline.spacing,
            segments=[
                StoredSegment(
                    parent=segments.index(segment.parent) if segment.parent else None,
                    edit=segment.edit,
                    material=prepared_sets.index(segment.prepared),
                    revision=segment.revision,
                    settings=segment.settings,
                    resolved=states[0].settings,
                    states=[_pack_state(state) for state in states],
                    marks=segment.marks,
                    records=[
                        (*moment, pack_record(each)) for moment, each in segment.records.items()
                    ],
                )
                for segment, states in self.states.items()
            ],
            leaf=segments.index(run.leaf),
            present=self.place(run.segment, run.state),
            named=pack_named(run.named, arrays, prefix),
        )


def _stacked(states: list[State[Any]]) -> Arrays:
    """The states' arrays end to end. A grown grid's lattice comes too."""
    arrays = {
        "sizes": np.array([(each.lattice.units, len(each.lattice.connections)) for each in states]),
        "weights": np.concatenate([each.weights for each in states]),
        "errors": np.concatenate([each.errors for each in states]),
    }
    if isinstance(states[0].lattice, Grid):
        for name in ("positions", "connections"):
            arrays[name] = np.concatenate(
                [getattr(each.lattice, name) for each in states], dtype=np.int32
            )
    return arrays


def _pack_state(state: State[Any]) -> StoredState:
    regular = isinstance(state.lattice, Regular)
    return StoredState(
        epoch=state.moment.epoch,
        step=state.moment.step,
        samples=state.samples,
        epoch_samples=state.epoch_samples,
        lattice=StoredLattice.model_validate(state.lattice, from_attributes=True)
        if regular
        else None,
        schedule=state.schedule,
        events=state.events,
        memory=_adapter(METHODS[state.settings.kind].memory).dump_python(state.memory),
    )


def pack_record(record: Figures) -> Measures:
    return {name: value if math.isfinite(value) else None for name, value in record.items()}


def unpack_record(measures: Measures) -> Figures:
    """A record may lack any measure but those that place and name it."""
    require(
        all(
            measures[name] is not None
            for name in ("epoch", "samples", "units", "phi0", "quantization_error")
        ),
        "measures",
    )
    return {name: math.nan if value is None else value for name, value in measures.items()}


def extremes(values: np.ndarray) -> np.ndarray:
    """Each column's least and greatest value, NaN if it has none."""
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)], float)


def within_reach(extremes: np.ndarray, transform: Transform) -> bool:
    """Whether the kernels can train with `transform` on values with these extremes."""
    with np.errstate(all="ignore"):
        gain = 1 / (transform.scale * transform.unit)
        sizes = np.abs(transform.warp(extremes, "missing") - transform.centre) * gain
    return bool(np.isfinite(gain).all() and gain.min() > 0 and not (sizes > _FARTHEST).any())


def within(run: Run, place: Place) -> tuple[Segment, State[Any]]:
    segment = run.timeline.segments[place.segment]
    return segment, segment.states[place.state]


def unpack_run(stored: StoredRun, prepared_sets: list[PreparedData], arrays: Archive) -> Run:
    segments: list[Segment] = []
    for number, each in enumerate(stored.segments):
        prepared = prepared_sets[each.material]
        parent = None if each.parent is None else segments[each.parent]
        require(
            each.settings.kind == each.resolved.kind == stored.experiment.training.kind, "methods"
        )
        require((parent is None) == (each.edit is None) == (number == 0), "branches")
        states = _unpack_states(each, arrays.under(f"segment{number}"), prepared)
        if parent:
            fork = parent.stored_before(states[0].moment, lambda state: state.moment)
            require(fork.moment == states[0].moment, "branches")
            require(parent.prepared.data.features == prepared.data.features, "branches")
            changes = each.edit.changes if isinstance(each.edit, Retune) else {}
            require(parent.settings.changed(**changes) == each.settings, "edits")
        records = {
            Moment(epoch, step): unpack_record(measures) for epoch, step, measures in each.records
        }
        segments.append(
            Segment(
                prepared,
                each.settings,
                states,
                parent,
                each.edit,
                each.marks,
                records,
                each.revision,
            )
        )
        method = METHODS[each.settings.kind]
        require(all(map(method.can_step, states)), "checkpoints, schedules and settings")

    imported = None
    if stored.imported:
        imported = Map(
            segments[0].states[0].lattice, arrays["imported"], segments[0].prepared.transform.scale
        )
        require(imported.weights.shape == segments[0].states[0].weights.shape, "weights")
        require(within_reach(extremes(imported.weights), segments[0].prepared.transform), "weights")
    run = Run(stored.experiment, Timeline(segments, stored.spacing), imported)
    run.named = unpack_named(stored.named, arrays, len(run.data.features))
    run.leaf = segments[stored.leaf]
    run.go_to(*within(run, stored.present))
    return run


def _unpack_states(
    stored: StoredSegment, arrays: Archive, prepared: PreparedData
) -> list[State[Any]]:
    settings, features = stored.resolved, len(prepared.data.features)
    sizes, weights, errors = arrays["sizes"], arrays["weights"], arrays["errors"]
    require((sizes.dtype, weights.dtype, errors.dtype) == ("i8", "f4", "f8"), "number types")
    require(sizes.shape == (len(stored.states), 2) and sizes.min() >= 0, "sizes")
    require(
        weights.shape == (sizes[:, 0].sum(), features) and errors.shape == weights.shape[:1],
        "sizes",
    )
    require(weights.min() >= -_FARTHEST and weights.max() <= _FARTHEST, "weights")
    with np.errstate(over="ignore"):
        require(np.isfinite(prepared.transform.outward(extremes(weights))).all(), "weights")
    require(errors.min() >= 0 and errors.max() < np.inf, "errors")
    unit_ends, connection_ends = sizes.cumsum(axis=0)[:-1].T
    lattices: list[Lattice]
    if stored.states[0].lattice:
        lattices = [_regular(**dict(each.lattice or {})) for each in stored.states]
    else:
        positions, connections = arrays["positions"], arrays["connections"]
        require(positions.dtype == connections.dtype == "i4", "number types")
        places = np.split(positions.astype(np.int64), unit_ends)
        lattices = list(map(_grown_grid, places, np.split(connections, connection_ends)))
    parts = zip(
        stored.states,
        lattices,
        np.split(weights, unit_ends),
        np.split(errors, unit_ends),
        strict=True,
    )
    states = [_unpack_state(settings, *part) for part in parts]
    require(all(a.moment < b.moment for a, b in pairwise(states)), "checkpoints")
    return states


@lru_cache(maxsize=16)
def _regular(kind: str, shape: tuple[int, ...], wrapped: bool) -> Regular:
    return REGULAR[kind](shape, wrapped)


def _grown_grid(positions: np.ndarray, connections: np.ndarray) -> Grid:
    grid = Grid.checked(positions, connections)
    lengths = np.abs(np.diff(positions[grid.connections], axis=1)).sum(axis=(1, 2))
    require((lengths == 1).all() and np.abs(positions).max() <= MAX_UNITS, "connections")
    return grid


def _unpack_state(
    settings: TrainingSettings,
    stored: StoredState,
    lattice: Lattice,
    weights: np.ndarray,
    errors: np.ndarray,
) -> State[Any]:
    events, schedule = stored.events, stored.schedule
    named = [events.winner, events.error_unit, *chain(events.moved, *events.joined, *events.cut)]
    require(len(weights) == lattice.units, "sizes")
    require(all(unit is None or 0 <= unit < lattice.units for unit in named), "events")
    old = lattice.units - len(events.grown)
    require(old >= 2 and events.grown == tuple(range(old, lattice.units)), "events")
    require(0 <= schedule.start <= stored.samples and 0 <= schedule.end < 1 << 62, "schedules")
    sigmas = (*schedule.sigma, schedule.guide.preserved or 1)
    require(all(0.001 < sigma <= 2 * MAX_UNITS for sigma in sigmas), "schedules")
    require(all(0 < epsilon < 1.001 for epsilon in schedule.epsilon), "schedules")
    moment = Moment(stored.epoch, stored.step)
    memory = _adapter(METHODS[settings.kind].memory).validate_python(stored.memory)
    return State(
        settings,
        lattice,
        weights,
        errors,
        schedule,
        stored.epoch_samples,
        moment,
        stored.samples,
        events,
        memory,
    )
