"""Incremental Grid Growing: organise, grow, rewire. docs/growing.md explains the automatic rule."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from pydantic import NonNegativeInt

from gridlab.data.readable import count
from gridlab.kernels.graphs import within_steps
from gridlab.kernels.online import REACH_IN_SIGMAS, Neighbourhood
from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.shapes import default_units
from gridlab.measures.catalogue import Measure
from gridlab.training.igg import automatic, growth, laying_out
from gridlab.training.igg.atlas import Atlas, Layout
from gridlab.training.igg.automatic import Coverage
from gridlab.training.igg_settings import MAX_IGG_SIGMA, IggSettings
from gridlab.training.schedule import Schedule
from gridlab.training.settings import MAX_EPOCHS
from gridlab.training.starts import random_rows
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.trainer import Trainer

IggState = State[IggSettings]

_USUAL_GROWTH = 1.8  # units an epoch by the paper's rule, for telling how long a run will be
_CALMING = 0.25  # ε's factor with each epoch after the last layout, so that smoothing lasts


@dataclass(frozen=True)
class Growth:
    calm_epochs: NonNegativeInt = 0  # whole epochs since the grid last grew
    need: float | None = None  # what the latest epoch showed more units to be worth
    fits: tuple[automatic.Fit, ...] = ()  # of the recent sizes, which that is told from
    flaw: str = ""  # why this epoch lays the grid out anew, if it does
    just_laid_out: bool = False  # then this epoch's growth is left to stand
    laid_out_for: tuple[int, int] | None = None  # the units and rows of a layout at full size
    seam: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] = ()  # links across a surface's cut


@lru_cache(maxsize=4)
def _neighbourhood(grid: Lattice, sigma: float) -> Neighbourhood:
    """Steps along the connections, so that parts which are cut apart stop pulling on each other."""
    reach = int(REACH_IN_SIGMAS * sigma)
    return Neighbourhood.listed(*within_steps(grid.connections, grid.units, reach))


def _epoch_samples(settings: IggSettings, units: int) -> int:
    assert settings.samples_per_unit
    return max(settings.samples_per_unit * units, settings.least_samples)


def _schedule(settings: IggSettings, start: int, samples: int, memory: Growth) -> Schedule:
    assert settings.sigma_start and settings.sigma_end
    calming = _CALMING ** min(memory.calm_epochs + 1, 4) if memory.laid_out_for else 1
    epsilon = (calming * settings.epsilon_start, calming * settings.epsilon_end)
    return Schedule(start, start + samples - 1, (settings.sigma_start, settings.sigma_end), epsilon)


def _satisfied(state: IggState) -> bool:
    return state.memory.need is not None and state.memory.need < 1


def _as_tuples(pairs: np.ndarray) -> tuple[tuple[int, int], ...]:
    return tuple(map(tuple, pairs.tolist()))


def _next_epoch(
    state: IggState, grid: Lattice, weights: np.ndarray, memory: Growth, events: Events
) -> IggState:
    samples = _epoch_samples(state.settings, grid.units)
    return replace(
        state,
        lattice=grid,
        weights=weights,
        schedule=_schedule(state.settings, state.samples, samples, memory),
        epoch_samples=samples,
        moment=Moment(state.moment.epoch + 1),
        memory=memory,
        events=events,
    )


class IggTrainer(Trainer[IggSettings]):
    title, settings, size, memory = "IGG", IggSettings, "max_units", Growth
    help = "Incremental Grid Growing: the grid grows, joins and cuts to fit the data."
    measures = (  # not σ, which is the same whenever an epoch begins
        Measure(
            "growth_need",
            "Need",
            "Need for growth",
            "Automatic IGG grows while this is above 1.",
            lambda state: math.nan if state.memory.need is None else state.memory.need,
        ),
    )

    def start(self, settings: IggSettings) -> IggState:
        settings, grid = self._resolved(settings), growth.first_grid()
        weights = random_rows(self.rows.values, grid.units, settings.seed)
        samples = _epoch_samples(settings, grid.units)
        schedule = _schedule(settings, 0, samples, Growth())
        return State(
            settings, grid, weights, np.zeros(grid.units), schedule, samples, memory=Growth()
        )

    def _resolved(self, settings: IggSettings) -> IggSettings:
        settings = settings.resolved(len(self.rows.values))
        self.rows.check_room(self._limit(settings))
        return settings

    def _limit(self, settings: IggSettings) -> int:
        return settings.max_units or default_units(len(self.rows.values))

    def _room(self, state: IggState) -> int:
        if not state.settings.max_units and _satisfied(state):
            return 0
        return max(self._limit(state.settings) - state.lattice.units, 0)

    def phase(self, state: IggState) -> Phase:
        step = state.moment.step
        if (
            step == 0
            and not self._room(state)
            and state.memory.calm_epochs >= state.settings.settling_epochs
        ):
            return Phase.FINISHED
        if step < state.epoch_samples:
            return Phase.ORGANISE
        if step == state.epoch_samples and self._room(state):
            return Phase.GROW
        if state.memory.flaw:
            return Phase.LAY_OUT
        if step == state.epoch_samples and state.settings.rule == "automatic":
            return Phase.SMOOTH
        return Phase.REWIRE

    def expected_epochs(self, state: IggState) -> float:
        if self.phase(state) is Phase.FINISHED:
            return state.moment.epoch
        room = self._room(state)
        growing = room / _USUAL_GROWTH
        if state.settings.rule == "automatic":
            growing = math.log1p(room / state.lattice.units) / math.log1p(automatic.GROWTH)
            growing += not state.memory.laid_out_for
        settling = state.settings.settling_epochs - (0 if room else state.memory.calm_epochs)
        return state.moment.epoch + growing + max(settling, 1)

    def step(self, state: IggState, most: int) -> IggState:
        match self.phase(state):
            case Phase.GROW:
                return self._grow(state)
            case Phase.SMOOTH:
                return self._smooth(state)
            case Phase.REWIRE:
                return self._rewire(state)
            case Phase.LAY_OUT:
                return self._lay_out(state)
        state = self.organise(state, most, _neighbourhood(state.lattice, max(state.schedule.sigma)))
        if state.moment.step == state.epoch_samples and state.settings.rule == "automatic":
            state = self._judged(state)
        if self.phase(state) is Phase.GROW:
            unit = growth.error_unit(state.lattice, state.errors)
            state = replace(state, events=replace(state.events, error_unit=unit))
        return state

    def _sizes(self, state: IggState) -> tuple[int, int]:
        return state.lattice.units, len(self.rows.values)

    def _judged(self, state: IggState) -> IggState:
        """`state` with what the organised grid shows: whether to grow, and to lay it out anew."""
        memory = state.memory
        if memory.laid_out_for == self._sizes(state):
            # Smoothing can draw too few units across a border between clusters, so more may grow.
            free = not state.settings.max_units and state.lattice.units < self._limit(
                state.settings
            )
            if not free or Coverage.of(self.rows, state.weights).misplaced <= 1:
                return state
        coverage = Coverage.of(self.rows, state.weights)
        need, fits = coverage.need(memory.fits)
        memory = replace(memory, need=need, fits=fits, laid_out_for=None)
        if not self._room(replace(state, memory=memory)):
            memory = replace(memory, flaw="Growth had ended")
        elif not memory.just_laid_out:
            memory = replace(memory, flaw=coverage.flaw(state.lattice))
        return replace(state, memory=replace(memory, just_laid_out=False))

    def _grow(self, state: IggState) -> IggState:
        unit = growth.error_unit(state.lattice, state.errors)
        if state.settings.rule == "paper":
            grid, weights = growth.grow(state.lattice, state.weights, unit, self._room(state))
            why = ""
        else:
            coverage = Coverage.of(self.rows, state.weights)
            grid, weights = automatic.grow(coverage, state.lattice, state.errors, self._room(state))
            new = count(grid.units - state.lattice.units, "unit")
            why = f"{new} grew beside the boundary units with the most error."
        grown = tuple(range(state.lattice.units, grid.units))
        return replace(
            state,
            lattice=grid,
            weights=weights,
            errors=np.append(state.errors, np.zeros(len(grown))),
            moment=Moment(state.moment.epoch, state.epoch_samples + 1),
            events=Events(error_unit=unit, grown=grown, why=why),
        )

    def _smooth(self, state: IggState) -> IggState:
        assert isinstance(state.lattice, Grid)
        atlas, layout = (
            Atlas.of(self.rows, state.settings.seed),
            Layout(state.lattice, state.weights),
        )
        return replace(
            state,
            weights=laying_out.smoothed(atlas, layout, self.rows.values, state.schedule.sigma[1]),
            moment=Moment(state.moment.epoch, state.epoch_samples + 1),
            events=Events(why="Batch steps evened the weights out, and pushed them off any fold."),
        )

    def _rewired(self, state: IggState) -> growth.Rewired:
        settings, organised = state.settings, state.lattice.units - len(state.events.grown)
        if settings.rule == "automatic":
            return automatic.rewire(state.lattice, state.weights)
        relative = settings.thresholds == "relative"
        unit = 1.0 if relative else self.rows.transform.unit
        connect, disconnect = settings.connect / unit, settings.disconnect / unit
        return growth.rewire(state.lattice, state.weights, organised, connect, disconnect, relative)

    def _rewire(self, state: IggState) -> IggState:
        grown = state.events.grown
        grid, weights, joined, cut = self._rewired(state)
        memory = replace(state.memory, calm_epochs=0 if grown else state.memory.calm_epochs + 1)
        events = Events(
            error_unit=state.events.error_unit if grown else None,
            grown=grown,
            joined=_as_tuples(joined),
            cut=_as_tuples(cut),
        )
        return _next_epoch(state, grid, weights, memory, events)

    def _lay_out(self, state: IggState) -> IggState:
        settings, units, grown = state.settings, state.lattice.units, state.events.grown
        atlas, rng = (
            Atlas.of(self.rows, settings.seed),
            np.random.default_rng([settings.seed, units]),
        )
        if grown:
            layout = laying_out.rough(atlas, units, rng)
        else:
            layout = laying_out.careful(
                atlas, units, self.rows.values, state.schedule.sigma[1], rng
            )
        grid, weights = laying_out.renumbered(layout, state.weights)
        memory = replace(
            state.memory,
            calm_epochs=0,
            flaw="",
            just_laid_out=True,
            laid_out_for=None if grown else self._sizes(state),
            seam=_as_tuples(Coverage.of(self.rows, weights).seam(grid)) if atlas.seamed else (),
        )
        moved = np.flatnonzero((state.lattice.positions != grid.positions).any(axis=1))
        why = f"{state.memory.flaw}, so the {units:,} units were laid out anew along the links."
        events = Events(grown=grown, moved=tuple(moved.tolist()), laid_out=True, why=why)
        return _next_epoch(state, grid, weights, memory, events)

    def retuned(self, state: IggState, settings: IggSettings) -> IggState:
        """An epoch that has begun keeps its length."""
        settings = self._resolved(settings)
        samples = (
            state.epoch_samples
            if state.moment.step
            else _epoch_samples(settings, state.lattice.units)
        )
        schedule = _schedule(settings, state.schedule.start, samples, state.memory)
        return replace(state, settings=settings, schedule=schedule, epoch_samples=samples)

    def prolonged(self, state: IggState) -> dict[str, int]:
        return {"settling_epochs": min(state.memory.calm_epochs + 5, MAX_EPOCHS)}

    @classmethod
    def revision(cls, settings: IggSettings) -> int:
        return 2 if settings.rule == "automatic" else 1

    def adopted(self, state: IggState) -> IggState:
        """An unfinished grid of the first automatic rule has its last layout still to come."""
        if self.phase(state) is Phase.FINISHED:
            return state
        return replace(state, memory=replace(state.memory, calm_epochs=0, flaw=""))

    @classmethod
    def remark(cls, state: IggState) -> str | None:
        """Why the grid has stopped growing, once it has."""
        units, limit = state.lattice.units, state.settings.max_units
        if limit:
            return f"Growth stopped at the limit of {limit:,} units." if units >= limit else None
        if not state.memory.calm_epochs or state.events.grown:
            return None
        if _satisfied(state):
            return (
                f"Growth stopped at {units:,} units: they follow the clusters, and more would "
                "remove no more error than chance does."
            )
        return (
            f"Growth stopped at {units:,} units, the most that it takes unasked for this many "
            "rows. More might still fit the data or the clusters' borders better."
        )

    @classmethod
    def can_step(cls, state: IggState) -> bool:
        schedule, length, step = state.schedule, state.epoch_samples, state.moment.step
        return (
            isinstance(state.lattice, Grid)
            and state.settings == state.settings.resolved(1)
            and step <= length + 1
            and all(max(pair) < state.lattice.units for pair in state.memory.seam)
            and state.samples == schedule.start + min(step, length)
            and max(schedule.sigma) <= MAX_IGG_SIGMA
            and schedule.stable_until(schedule.start + length - 1)
        )
