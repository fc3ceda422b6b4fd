"""The self-organizing map, online and batch."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gridlab.kernels.batch import smooth, sum_by_unit
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.online import Neighbourhood
from gridlab.maps.lattice import REGULAR, Lattice, Regular
from gridlab.training.schedule import Schedule
from gridlab.training.settings import MAX_EPOCHS
from gridlab.training.som_settings import SomSettings
from gridlab.training.starts import starting_weights
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.trainer import Trainer

SomState = State[SomSettings]


def som_lattice(settings: SomSettings) -> Regular:
    assert settings.shape
    return REGULAR[settings.lattice](settings.shape, settings.wrapped)


@lru_cache(maxsize=4)
def _neighbourhood(lattice: Lattice) -> Neighbourhood:
    return Neighbourhood.euclidean(lattice.positions, lattice.periods)


def _schedule(settings: SomSettings, epoch_samples: int) -> Schedule:
    assert settings.epochs and settings.sigma_start and settings.sigma_end
    # The last update uses the last values: a batch's is at the start of the last epoch.
    end = settings.epochs * epoch_samples - (epoch_samples if settings.method == "batch" else 1)
    sigma = (settings.sigma_start, settings.sigma_end)
    return Schedule(0, end, sigma, (settings.epsilon_start, settings.epsilon_end))


class SomTrainer(Trainer[SomSettings]):
    def start(self, settings: SomSettings) -> SomState:
        values = self.rows.values
        settings = settings.resolved(len(values))
        lattice = som_lattice(settings)
        self.rows.check_room(lattice.units)
        weights = starting_weights(values, lattice, settings.start, settings.seed)
        schedule = _schedule(settings, len(values))
        return State(settings, lattice, weights, np.zeros(lattice.units), schedule, len(values))

    def phase(self, state: SomState) -> Phase:
        return (
            Phase.ORGANISE if state.moment.epoch < self.expected_epochs(state) else Phase.FINISHED
        )

    def expected_epochs(self, state: SomState) -> float:
        assert state.settings.epochs
        return state.settings.epochs

    def step(self, state: SomState, most: int) -> SomState:
        if state.settings.method == "batch":
            state = self._batch_epoch(state)
        else:
            state = self.organise(state, most, _neighbourhood(state.lattice))
        if state.moment.step == state.epoch_samples:
            state = replace(state, moment=Moment(state.moment.epoch + 1))
        return state

    def _batch_epoch(self, state: SomState) -> SomState:
        values, lattice = self.rows.values, state.lattice
        assert isinstance(lattice, Regular)
        winners = nearest_units(values, state.weights, 1)[:, 0]
        sums = sum_by_unit(values, self.rows.gaps, winners, lattice.units)
        table, cells = np.zeros((*lattice.table_shape, sums.shape[1])), tuple(lattice.cells.T)
        table[cells] = sums
        sigma, _ = state.schedule.at(state.samples)
        smoothed = smooth(table, lattice.spacing, lattice.wrapped, sigma)[cells]
        totals, counts = np.hsplit(smoothed, [values.shape[1]])
        # A unit that no neighbourhood reaches keeps its weight.
        weights = np.divide(totals, counts, out=state.weights.copy(), where=counts > 0)
        return replace(
            state,
            weights=weights,
            moment=Moment(state.moment.epoch, state.epoch_samples),
            samples=state.samples + state.epoch_samples,
            events=Events(),
        )

    def retuned(self, state: SomState, settings: SomSettings) -> SomState:
        """σ and ε go on from where they are or, if their start has changed, from that."""
        old, new = state.settings, settings.resolved(state.epoch_samples)
        plan = _schedule(new, state.epoch_samples)
        sigma, epsilon = state.schedule.at(state.samples)
        sigma = sigma if new.sigma_start == old.sigma_start else plan.sigma[0]
        epsilon = epsilon if new.epsilon_start == old.epsilon_start else plan.epsilon[0]
        end = max(plan.end, state.samples)
        schedule = Schedule(state.samples, end, (sigma, plan.sigma[1]), (epsilon, plan.epsilon[1]))
        return replace(state, settings=new, schedule=schedule)

    def prolonged(self, state: SomState) -> dict[str, int]:
        return {"epochs": min(state.moment.epoch + (state.moment.epoch + 1) // 2, MAX_EPOCHS)}
