"""A run in a session file. What is read is checked, since the kernels trust their indices."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gridlab.lab.archive import Archive
from gridlab.lab.material import Material
from gridlab.lab.reading import Record
from gridlab.lab.run import Run
from gridlab.lab.session_schema import Measures, Place, StoredRun, StoredSegment, StoredState
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.timeline import Segment, Timeline, state_bytes
from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.map import Map
from gridlab.maps.shapes import MAX_UNITS
from gridlab.training.igg_settings import MAX_IGG_SIGMA, IggSettings
from gridlab.training.som import som_lattice
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Fit, Moment, State

Arrays = dict[str, np.ndarray]

_CHECKPOINT_BYTES = 16 << 20  # of a run, beyond the states that are always saved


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
                *segment.states[::stride],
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

    def pack(self, materials: list[Material], arrays: Arrays, prefix: str) -> StoredRun:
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
                    material=materials.index(segment.material),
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
    return StoredState(
        epoch=state.moment.epoch,
        step=state.moment.step,
        samples=state.samples,
        epoch_samples=state.epoch_samples,
        calm_epochs=state.calm_epochs,
        schedule=state.schedule,
        events=state.events,
        growth_need=state.growth_need,
        fits=state.fits,
    )


def pack_record(record: Record) -> Measures:
    return {
        name: value if math.isfinite(value) else None for name, value in record._asdict().items()
    }


def unpack_record(measures: Measures) -> Record:
    values: dict[str, Any] = {
        name: math.nan if value is None else value for name, value in measures.items()
    }
    return Record(**values)


def within(run: Run, place: Place) -> tuple[Segment, State[Any]]:
    segment = run.timeline.segments[place.segment]
    return segment, segment.states[place.state]


def unpack_run(stored: StoredRun, materials: list[Material], arrays: Archive) -> Run:
    segments: list[Segment] = []
    for number, each in enumerate(stored.segments):
        material = materials[each.material]
        states = _unpack_states(each, arrays.under(f"segment{number}"), len(material.data.features))
        parent = None if each.parent is None else segments[each.parent]
        _require(
            each.settings.kind == each.resolved.kind == stored.experiment.training.kind, "methods"
        )
        _require((parent is None) == (each.edit is None) == (number == 0), "branches")
        if parent:
            _require(any(state.moment == states[0].moment for state in parent.states), "branches")
            _require(len(parent.material.data.features) == len(material.data.features), "branches")
        records = {
            Moment(epoch, step): unpack_record(measures) for epoch, step, measures in each.records
        }
        segments.append(
            Segment(material, each.settings, states, parent, each.edit, each.marks, records)
        )

    imported = None
    if stored.imported:
        imported = Map(
            segments[0].states[0].lattice, arrays["imported"], segments[0].material.space.scale
        )
        _require(imported.weights.shape == segments[0].states[0].weights.shape, "weights")
    run = Run(stored.experiment, Timeline(segments, stored.spacing), imported)
    run.leaf = segments[stored.leaf]
    run.go_to(*within(run, stored.present))
    return run


def _unpack_states(stored: StoredSegment, arrays: Archive, features: int) -> list[State[Any]]:
    settings, sizes = stored.resolved, arrays["sizes"].astype(np.int64)
    weights, errors = (
        arrays["weights"].astype(np.float32, copy=False),
        arrays["errors"].astype(float),
    )
    _require(settings == settings.resolved(1), "settings")
    _require(sizes.shape == (len(stored.states), 2) and sizes.min() >= 0, "sizes")
    _require(
        weights.shape == (sizes[:, 0].sum(), features) and errors.shape == weights.shape[:1],
        "sizes",
    )
    _require(np.isfinite(weights).all(), "weights")
    unit_ends, connection_ends = sizes.cumsum(axis=0)[:-1].T
    lattices: list[Lattice]
    if isinstance(settings, SomSettings):
        _require((sizes[:, 0] == math.prod(settings.shape or ())).all(), "sizes")
        lattices = [som_lattice(settings)] * len(sizes)
    else:
        positions = np.split(arrays["positions"].astype(np.int64), unit_ends)
        lattices = list(
            map(_grown_grid, positions, np.split(arrays["connections"], connection_ends))
        )
    parts = zip(
        stored.states,
        lattices,
        np.split(weights, unit_ends),
        np.split(errors, unit_ends),
        strict=True,
    )
    states = [_unpack_state(settings, *part) for part in parts]
    _require(all(a.moment < b.moment for a, b in pairwise(states)), "checkpoints")
    return states


def _grown_grid(positions: np.ndarray, connections: np.ndarray) -> Grid:
    grid = Grid.checked(positions, connections)
    lengths = np.abs(np.diff(positions[grid.connections], axis=1)).sum(axis=(1, 2))
    _require((lengths == 1).all() and np.abs(positions).max() <= MAX_UNITS, "connections")
    return grid


def _unpack_state(
    settings: SomSettings | IggSettings,
    stored: StoredState,
    lattice: Lattice,
    weights: np.ndarray,
    errors: np.ndarray,
) -> State[Any]:
    events, schedule, grown = stored.events, stored.schedule, isinstance(settings, IggSettings)
    named = [
        events.winner,
        events.error_unit,
        *sum(events.joined + events.cut, events.grown + events.moved),
    ]
    _require(len(weights) == lattice.units, "sizes")
    _require(all(unit is None or 0 <= unit < lattice.units for unit in named), "events")
    _require(stored.step <= stored.epoch_samples + (1 if grown else -1), "checkpoints")
    _require(0 <= schedule.start <= stored.samples and 0 <= schedule.end < 1 << 62, "schedules")
    _require(
        all(
            0.001 < sigma <= (MAX_IGG_SIGMA if grown else 2 * MAX_UNITS) for sigma in schedule.sigma
        ),
        "schedules",
    )
    _require(all(0 < epsilon < 1.001 for epsilon in schedule.epsilon), "schedules")
    moment = Moment(stored.epoch, stored.step)
    return State(
        settings,
        lattice,
        weights,
        errors,
        schedule,
        stored.epoch_samples,
        moment,
        stored.samples,
        stored.calm_epochs,
        events,
        stored.growth_need,
        tuple(Fit(*fit) for fit in stored.fits),
    )


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit together")
