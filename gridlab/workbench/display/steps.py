"""Why the latest step went as it did: its evidence, and a line that says it in words."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.order import sample_order
from gridlab.lab.run import Run
from gridlab.maps.lattice import Grid
from gridlab.maps.pairs import find_keys, pair_keys
from gridlab.measures.verdict import count
from gridlab.training.igg import growth
from gridlab.training.state import State

_RECALLED_SAMPLES = 5000
_RECALLED_PRODUCTS = 1 << 28  # so that a step on a large map stays instant


class Boundary(NamedTuple):
    """The units that could grow and their errors E (Blackmore eq. 1), the greatest first."""

    units: np.ndarray
    errors: np.ndarray


class Birth(NamedTuple):
    """A new unit, the equation that gave it its weight, and the units that entered into that."""

    unit: int
    equation: int
    sources: tuple[int, ...]


class Spans(NamedTuple):
    """The distance between the weights of each two neighbours, in the thresholds' measure."""

    pairs: np.ndarray
    connected: np.ndarray  # before the rewiring
    lengths: np.ndarray
    connect: float
    disconnect: float

    @property
    def joined(self) -> np.ndarray:
        return ~self.connected & (self.lengths < self.connect)

    @property
    def cut(self) -> np.ndarray:
        return self.connected & (self.lengths > self.disconnect)


@dataclass(frozen=True, eq=False)
class Step:
    title: str = ""
    line: str = ""
    boundary: Boundary | None = None
    births: tuple[Birth, ...] = ()
    spans: Spans | None = None
    second: int | None = None  # the last sample's second winner
    passing: bool = False  # the run is playing, so there is no time to read evidence


def playing_step(state: State[Any]) -> Step:
    if isinstance(state.lattice, Grid):
        line = "Each epoch organises the units, grows new ones where the error is greatest, and "
        return Step("Playing", f"{line}rewires. Pause and press Phase to see why.", passing=True)
    return Step("Playing", _pull(state), passing=True)


def latest_step(run: Run) -> Step:
    """The step that led to the present of a run at rest."""
    state, segment = run.state, run.segment
    if segment.edit and state is segment.states[0]:
        return Step("Changed", "The run goes on from this change. Edit ▸ Undo takes it back.")
    if run.finished:
        seen = f"{count(state.moment.epoch, 'epoch')} and {count(state.samples, 'sample')}"
        return Step("Finished", f"It took {seen}. The timeline goes back to any of them.")
    if not state.samples:
        units = count(state.lattice.units, "unit")
        line = f"{units}, not trained yet. Press Play, or go by Phase or Sample to see each step."
        return Step("Start", line)
    if not isinstance(state.lattice, Grid) or 0 < state.moment.step < state.epoch_samples:
        return Step("Organise", _pull(state))
    if state.settings.rule != "paper":
        return _automatic(state)
    if state.moment.step == 0:
        return _rewired(state, run.prepared.transform.unit)
    if state.moment.step > state.epoch_samples:
        return _grown(state, run.prepared.transform.unit)
    return _organised(state, run.prepared.transform.unit)


def _pull(state: State[Any]) -> str:
    sigma, epsilon = state.schedule.at(state.samples)
    if state.settings.batch:
        return (
            "Each epoch moves every unit to the mean of the rows that it and the units around it "
            f"win, now within about σ = {sigma:.2f} steps."
        )
    return (
        f"Each sample pulls its nearest unit ε = {epsilon:.1%} of the way toward it, and the units "
        f"within about σ = {sigma:.2f} steps of that one a little less."
    )


def _automatic(state: State[Any]) -> Step:
    if state.moment.step == state.epoch_samples:
        return Step("Organise", f"The units have seen {count(state.epoch_samples, 'sample')}.")
    events = state.events
    if state.moment.step:
        return Step("Grow", f"{count(len(events.grown), 'new unit')}.")
    return Step("Rewire", f"{len(events.joined):,} joined and {len(events.cut):,} cut.")


def _boundary(state: State[Any], unit: float) -> Boundary:
    """As it was before any growth in this epoch."""
    old = state.lattice.units - len(state.events.grown)
    units = np.flatnonzero(growth.boundary(Grid(state.lattice.positions[:old], np.empty((0, 2)))))
    units = units[np.argsort(-state.errors[units], kind="stable")]
    return Boundary(units, state.errors[units] * unit**2)


def _organised(state: State[Any], unit: float) -> Step:
    seen = count(state.epoch_samples, "sample")
    if state.events.error_unit is None:
        return Step("Organise", f"{seen} have moved the units. The grid is full, so none grows.")
    boundary = _boundary(state, unit)
    line = (
        f"Each of {seen} added its squared distance to its winner's error E (eq. 1). Of the "
        f"{len(boundary.units):,} boundary units, unit {boundary.units[0]} has the most, "
        f"{boundary.errors[0]:.3g}, so it grows next."
    )
    return Step("Organise", line, boundary)


def _births(state: State[Any], parent: int) -> tuple[Birth, ...]:
    positions = state.lattice.positions
    old = positions[: len(positions) - len(state.events.grown)]

    def beside(unit: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(np.abs(old - positions[unit]).sum(axis=1) == 1).tolist())

    return tuple(
        Birth(unit, 2, beside(unit))
        if len(beside(unit)) > 1
        else Birth(unit, 3, (parent, *beside(parent)))
        for unit in state.events.grown
    )


def _listed(units: list[int]) -> str:
    *others, last = map(str, units)
    return f"Units {', '.join(others)} and {last} start" if others else f"Unit {last} starts"


def _grown(state: State[Any], unit: float) -> Step:
    boundary = _boundary(state, unit)
    parent = int(boundary.units[0])
    births = _births(state, parent)
    line = f"Unit {parent} fills the free cells beside it."
    if means := [birth.unit for birth in births if birth.equation == 2]:
        line += f" {_listed(means)} at the mean of the adjacent units (eq. 2)."
    if beyond := [birth.unit for birth in births if birth.equation == 3]:
        line += f" {_listed(beyond)} beyond it, so that it is the mean of its neighbours (eq. 3)."
    return Step("Grow", line, boundary, births)


def _spans(state: State[Any], unit: float) -> Spans:
    settings, grid, events = state.settings, state.lattice, state.events
    pairs = growth.neighbour_pairs(grid)
    pairs = pairs[pairs[:, 1] < grid.units - len(events.grown)]

    def among(others: Any) -> np.ndarray:
        keys = pair_keys(np.array(others, int).reshape(-1, 2), grid.units)
        return find_keys(pair_keys(pairs, grid.units), np.sort(keys)) >= 0

    connected = (among(grid.connections) & ~among(events.joined)) | among(events.cut)
    lengths = np.linalg.norm(np.subtract(*state.weights[pairs.T]), axis=1)
    if settings.thresholds == "relative":
        lengths = lengths / ((lengths[connected] if connected.any() else lengths).mean() or 1)
    else:
        lengths = lengths * unit
    return Spans(pairs, connected, lengths, settings.connect, settings.disconnect)


def _rewired(state: State[Any], unit: float) -> Step:
    spans, events = _spans(state, unit), state.events
    measure = " times the mean connection" if state.settings.thresholds == "relative" else ""
    joined = f"{count(len(events.joined), 'pair')} joined" if events.joined else "none joined"
    cut = f"{len(events.cut):,} cut" if events.cut else "none cut"
    line = (
        f"Neighbours whose weights are nearer than {spans.connect:g}{measure} are joined, and "
        f"those farther than {spans.disconnect:g} are cut: {joined}, {cut}."
    )
    if events.grown:
        line += " New units wait an epoch."
    return Step("Rewire", line, spans=spans)


def sample_step(run: Run, before: State[Any]) -> Step:
    """The one sample that led from `before` to the present, and the link that it stands for."""
    rows, winner = run.prepared.rows.values, run.state.events.winner
    recalled = min(before.samples, _RECALLED_SAMPLES, _RECALLED_PRODUCTS // before.weights.size)
    order = sample_order(before.settings.seed, len(rows), before.samples - recalled, recalled + 1)
    nearest = nearest_units(rows[order], before.weights, 2)
    second = next(int(unit) for unit in nearest[-1] if unit != winner)
    pair, units = np.array([(winner, second)]), before.lattice.units
    earlier = int(np.sum(pair_keys(nearest[:-1], units) == pair_keys(pair, units)))
    link = "makes a Hebbian link between them"
    if earlier:
        link = f"renews their Hebbian link, as {earlier:,} of the {recalled:,} before it did"
    steps = int(before.lattice.weak_distances(pair)[0])
    fold = f" They are {steps} steps apart on the lattice: a fold." if steps > 1 else ""
    epsilon = before.schedule.at(before.samples)[1]
    line = (
        f"Unit {winner} is nearest, and moves {epsilon:.1%} of the way. Unit {second} is second, "
        f"so the sample {link}.{fold}"
    )
    return Step("Sample", line, second=second)
