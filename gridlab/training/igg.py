"""Incremental Grid Growing: organise, grow, rewire."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from gridlab.kernels.graphs import within_steps
from gridlab.kernels.online import REACH_IN_SIGMAS, Neighbourhood
from gridlab.maps.lattice import Lattice
from gridlab.training import growth
from gridlab.training.igg_settings import IggSettings
from gridlab.training.schedule import Schedule
from gridlab.training.settings import MAX_EPOCHS
from gridlab.training.starts import random_rows
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.trainer import Trainer

IggState = State[IggSettings]

_USUAL_GROWTH = 1.8  # units an epoch, for telling how long a run will be


@lru_cache(maxsize=4)
def _neighbourhood(grid: Lattice, sigma: float) -> Neighbourhood:
    """Steps along the connections, so that parts which are cut apart stop pulling on each other."""
    reach = int(REACH_IN_SIGMAS * sigma)
    return Neighbourhood.listed(*within_steps(grid.connections, grid.units, reach))


def _epoch_samples(settings: IggSettings, units: int) -> int:
    return max(settings.samples_per_unit * units, settings.least_samples)


def _schedule(settings: IggSettings, start: int, samples: int) -> Schedule:
    sigma = (settings.sigma_start, settings.sigma_end)
    return Schedule(
        start, start + samples - 1, sigma, (settings.epsilon_start, settings.epsilon_end)
    )


def _room(state: IggState) -> int:
    assert state.settings.max_units
    return max(state.settings.max_units - state.lattice.units, 0)


def stop_reason(state: State[Any]) -> str | None:
    """Why the grid has stopped growing; None while it grows, and for a SOM."""
    if not isinstance(state.settings, IggSettings) or _room(state):
        return None
    return f"Growth stopped at the limit of {state.settings.max_units:,} units."


class IggTrainer(Trainer[IggSettings]):
    def start(self, settings: IggSettings) -> IggState:
        settings, grid = self._resolved(settings), growth.first_grid()
        weights = random_rows(self.rows.values, grid.units, settings.seed)
        samples = _epoch_samples(settings, grid.units)
        schedule = _schedule(settings, 0, samples)
        return State(settings, grid, weights, np.zeros(grid.units), schedule, samples)

    def _resolved(self, settings: IggSettings) -> IggSettings:
        settings = settings.resolved(len(self.rows.values))
        self.rows.check_room(settings.max_units or 0)
        return settings

    def phase(self, state: IggState) -> Phase:
        step = state.moment.step
        if step == 0 and not _room(state) and state.calm_epochs >= state.settings.settling_epochs:
            return Phase.FINISHED
        if step < state.epoch_samples:
            return Phase.ORGANISE
        return Phase.GROW if step == state.epoch_samples and _room(state) else Phase.REWIRE

    def expected_epochs(self, state: IggState) -> float:
        if self.phase(state) is Phase.FINISHED:
            return state.moment.epoch
        settling = state.settings.settling_epochs - (0 if _room(state) else state.calm_epochs)
        return state.moment.epoch + _room(state) / _USUAL_GROWTH + max(settling, 1)

    def step(self, state: IggState, most: int) -> IggState:
        match self.phase(state):
            case Phase.GROW:
                return self._grow(state)
            case Phase.REWIRE:
                return self._rewire(state)
        state = self.organise(state, most, _neighbourhood(state.lattice, max(state.schedule.sigma)))
        if self.phase(state) is Phase.GROW:
            unit = growth.error_unit(state.lattice, state.errors)
            state = replace(state, events=replace(state.events, error_unit=unit))
        return state

    def _grow(self, state: IggState) -> IggState:
        unit = growth.error_unit(state.lattice, state.errors)
        grid, weights = growth.grow(state.lattice, state.weights, unit, _room(state))
        grown = tuple(range(state.lattice.units, grid.units))
        return replace(
            state,
            lattice=grid,
            weights=weights,
            errors=np.append(state.errors, np.zeros(len(grown))),
            moment=Moment(state.moment.epoch, state.epoch_samples + 1),
            events=Events(error_unit=unit, grown=grown),
        )

    def _rewire(self, state: IggState) -> IggState:
        settings, events = state.settings, state.events
        relative = settings.thresholds == "relative"
        unit = 1.0 if relative else self.rows.space.unit
        grid, joined, cut = growth.rewire(
            state.lattice,
            state.weights,
            state.lattice.units - len(events.grown),
            settings.connect / unit,
            settings.disconnect / unit,
            relative,
        )
        samples = _epoch_samples(settings, grid.units)
        return replace(
            state,
            lattice=grid,
            schedule=_schedule(settings, state.samples, samples),
            epoch_samples=samples,
            moment=Moment(state.moment.epoch + 1),
            calm_epochs=0 if events.grown else state.calm_epochs + 1,
            events=Events(
                error_unit=events.error_unit if events.grown else None,
                grown=events.grown,
                joined=tuple(map(tuple, joined.tolist())),
                cut=tuple(map(tuple, cut.tolist())),
            ),
        )

    def retuned(self, state: IggState, settings: IggSettings) -> IggState:
        """An epoch that has begun keeps its length."""
        settings = self._resolved(settings)
        samples = (
            state.epoch_samples
            if state.moment.step
            else _epoch_samples(settings, state.lattice.units)
        )
        schedule = _schedule(settings, state.schedule.start, samples)
        return replace(state, settings=settings, schedule=schedule, epoch_samples=samples)

    def prolonged(self, state: IggState) -> dict[str, int]:
        return {"settling_epochs": min(state.calm_epochs + 5, MAX_EPOCHS)}
