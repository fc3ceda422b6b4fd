"""Why the latest step went as it did: its evidence, and a line that says it in words."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridlab.data.readable import count
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.order import sample_order
from gridlab.lab.run import Run
from gridlab.maps.lattice import Grid
from gridlab.maps.pairs import pair_keys
from gridlab.training.igg import growth
from gridlab.training.state import Events, State

LAY_OUT = "Lay out"
_RECALLED_SAMPLES = 5000
_RECALLED_PRODUCTS = 1 << 28  # so that a step on a large map stays instant
_PLACES = {
    2: "at the mean of the adjacent units (eq. 2)",
    3: "beyond the parent (eq. 3)",
    None: "toward a row that the parent fits badly",
}


class Boundary(NamedTuple):
    """The units that could grow and their errors E (Blackmore eq. 1), the greatest first."""

    units: np.ndarray
    errors: np.ndarray


class Birth(NamedTuple):
    """A new unit, the equation that gave it its weight, and the units that entered into that."""

    unit: int
    equation: int | None  # None where it starts toward a row that its parent fits badly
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
    folds: bool = False  # whether the links that the layout gets wrong are the evidence
    second: int | None = None  # the last sample's second winner
    passing: bool = False  # the run is playing, so there is no time to read evidence


def playing_step(state: State[Any], events: Events) -> Step:
    if events.laid_out:
        return Step(LAY_OUT, events.why, passing=True)
    if isinstance(state.lattice, Grid):
        line = "Each epoch organises the units, grows new ones where the error is greatest, and "
        return Step("Playing", f"{line}rewires. Pause and press Phase to see why.", passing=True)
    return Step("Playing", _pull(state), passing=True)


def latest_step(run: Run) -> Step:
    """The step that led to the present of a run at rest."""
    state, segment = run.state, run.segment
    if segment.edit and state is segment.states[0]:
        return Step("Changed", "The run goes on from this change. Edit ▸ Undo takes it back.")
    if run.imported and run.map is run.imported:
        return Step("Start", "This map was given, not trained here. Play trains it further.")
    if run.finished:
        seen = f"{count(state.moment.epoch, 'epoch')} and {count(state.samples, 'sample')}"
        return Step("Finished", f"It took {seen}. The timeline goes back to any of them.")
    if not state.samples:
        units = count(state.lattice.units, "unit")
        line = f"{units}, not trained yet. Press Play, or go by Phase or Sample to see each step."
        return Step("Start", line)
    if not isinstance(state.lattice, Grid) or 0 < state.moment.step < state.epoch_samples:
        return Step("Organise", _pull(state))
    unit = run.prepared.transform.unit
    if state.moment.step == state.epoch_samples:
        return _organised(state, unit)
    if state.moment.step:
        return _grown(state, unit) if state.events.grown else Step("Smooth", state.events.why)
    if state.events.laid_out:
        return Step(LAY_OUT, state.events.why)
    if state.settings.rule == "paper":
        return _rewired(state, unit)
    joined = count(len(state.events.joined), "pair")
    return Step("Rewire", f"Adjacent units of one part are joined, to leave no slit: {joined}.")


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


def _boundary(state: State[Any], unit: float) -> Boundary:
    """As it was before any growth in this epoch."""
    old = state.lattice.units - len(state.events.grown)
    units = np.flatnonzero(growth.boundary(Grid(state.lattice.positions[:old], np.empty((0, 2)))))
    units = units[np.argsort(-state.errors[units], kind="stable")]
    return Boundary(units, state.errors[units] * unit**2)


def _organised(state: State[Any], unit: float) -> Step:
    seen, flaw = count(state.epoch_samples, "sample"), state.memory.flaw
    if state.events.error_unit is None:
        rest = "so a last layout comes next" if flaw else "so the weights only settle"
        return Step("Organise", f"{seen} have moved the units. Growth has ended, {rest}.")
    boundary = _boundary(state, unit)
    line = f"Each of {seen} added its squared distance to its winner's error E (eq. 1). "
    if state.settings.rule == "paper":
        line += (
            f"Of the {len(boundary.units):,} boundary units, unit {boundary.units[0]} has the "
            f"most, {boundary.errors[0]:.3g}, so it grows next."
        )
    else:
        line += "The boundary units with the most grow next."
    if flaw:
        line += f" {flaw}: a new layout is due."
    return Step("Organise", line, boundary, folds=bool(flaw))


def _births(state: State[Any]) -> tuple[Birth, ...]:
    grid, weights = state.lattice, state.weights
    old = grid.units - len(state.events.grown)
    occupants = {tuple(cell): unit for unit, cell in enumerate(grid.positions[:old].tolist())}

    def beside(unit: int) -> list[int]:
        cells = map(tuple, (grid.positions[unit] + growth.SIDES).tolist())
        return [occupants[cell] for cell in cells if cell in occupants]

    def birth(parent: int, unit: int) -> Birth:
        if len(around := beside(unit)) > 1:
            found, mean, terms = Birth(unit, 2, tuple(around)), unit, around
        else:
            found = Birth(unit, 3, (parent, *beside(parent)))
            mean, terms = parent, [unit, *beside(parent)]
        error = np.abs(weights[terms].mean(axis=0) - weights[mean]).max()
        holds = error <= 1e-5 * np.abs(weights[terms]).max()
        return found if holds else Birth(unit, None, (parent,))

    ties = grid.connections[grid.connections[:, 1] >= old].tolist()
    return tuple(sorted(birth(parent, unit) for parent, unit in ties))


def _starting(units: list[int]) -> str:
    *others, last = map(str, units)
    if len(units) > 3:
        return f"{len(units):,} start"
    return f"Units {', '.join(others)} and {last} start" if others else f"Unit {last} starts"


def _grown(state: State[Any], unit: float) -> Step:
    boundary, births = _boundary(state, unit), _births(state)
    line = state.events.why or f"Unit {boundary.units[0]} fills the free cells beside it."
    for equation, place in _PLACES.items():
        if units := [birth.unit for birth in births if birth.equation == equation]:
            line += f" {_starting(units)} {place}."
    return Step("Grow", line, boundary, births)


def _spans(state: State[Any], unit: float) -> Spans:
    settings, grid, events = state.settings, state.lattice, state.events
    connections = {*map(tuple, grid.connections.tolist())} - {*events.joined} | {*events.cut}
    before = Grid(grid.positions, np.array([*connections], int).reshape(-1, 2))
    relative, organised = settings.thresholds == "relative", grid.units - len(events.grown)
    pairs, connected, lengths = growth.spans(before, state.weights, organised, relative)
    known = np.isfinite(lengths)
    lengths = lengths[known] * (1 if relative else unit)
    return Spans(pairs[known], connected[known], lengths, settings.connect, settings.disconnect)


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
