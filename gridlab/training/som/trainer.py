"""The self-organizing map, online, batch, or from coarse to fine."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.batch import batch_weights
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.online import Neighbourhood
from gridlab.maps.lattice import REGULAR, Lattice, Regular
from gridlab.maps.map import Map
from gridlab.measures.topography import topography
from gridlab.progress import check_interrupted
from gridlab.training.schedule import Guide, Schedule
from gridlab.training.settings import MAX_EPOCHS
from gridlab.training.som import coarse_to_fine, guidance, unfolded
from gridlab.training.som_settings import COARSE_TO_FINE, SomSettings
from gridlab.training.starts import starting_weights
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.trainer import Trainer
from gridlab.training.training_set import TrainingSet
from gridlab.training.unfolding.chart import Chart
from gridlab.training.unfolding.sheet import unfolded_weights

SomState = State[SomSettings]


def som_lattice(settings: SomSettings) -> Regular:
    assert settings.shape
    return REGULAR[settings.lattice](settings.shape, settings.wrapped)


@lru_cache(maxsize=4)
def _neighbourhood(lattice: Lattice) -> Neighbourhood:
    assert isinstance(lattice, Regular)
    return Neighbourhood.regular(lattice.shape, lattice.cells, lattice.spacing, lattice.wrapped)


def _schedule(settings: SomSettings, epoch_samples: int) -> Schedule:
    assert settings.epochs and settings.sigma_start and settings.sigma_end
    assert settings.epsilon_start and settings.epsilon_end
    # The last update uses the last values: a batch's is at the start of the last epoch.
    end = settings.epochs * epoch_samples - (epoch_samples if settings.method == "batch" else 1)
    sigma = (settings.sigma_start, settings.sigma_end)
    return Schedule(0, end, sigma, (settings.epsilon_start, settings.epsilon_end))


def _epochs(settings: SomSettings) -> int:
    return settings.epochs or coarse_to_fine.epochs(settings)


class SomTrainer(Trainer[SomSettings]):
    title, settings, size = "SOM", SomSettings, "shape"
    help = "A self-organizing map on a lattice A of fixed shape."
    memory = coarse_to_fine.Rescued | None

    @classmethod
    def can_step(cls, state: SomState) -> bool:
        settings, length, until = state.settings, state.epoch_samples, state.schedule.guide.until
        if settings != settings.resolved(1) or (until and not settings.guided):
            return False
        if settings.method == COARSE_TO_FINE:
            return coarse_to_fine.can_step(state)
        last = (settings.epochs or 0) * length - 1
        if until > state.samples:
            last = max(last, until + guidance.check_interval(settings, length))
        return (
            isinstance(state.lattice, Regular)
            and state.moment == divmod(state.samples, length)
            and (settings.batch or state.schedule.stable_until(last))
        )

    def start(self, settings: SomSettings, weights: np.ndarray | None = None) -> SomState:
        """Given `weights`, in the training space, stand in for those of `settings.start`."""
        if weights is None:
            return self._started(*unfolded.decided(self.rows, settings, _trained))
        if settings.sized(*self.rows.values.shape).method == COARSE_TO_FINE:
            settings = settings.changed(levels=1)
        return self._started(settings, weights)

    def _started(self, settings: SomSettings, source: np.ndarray | Chart | None) -> SomState:
        values = self.rows.values
        settings = settings.resolved(*values.shape)
        assert settings.shape
        self.rows.check_room(math.prod(settings.shape))
        if settings.method == COARSE_TO_FINE:
            first = coarse_to_fine.epoch_of(settings, 0)
            lattice, schedule, length = first.lattice, first.schedule(0), first.rows(len(values))
        else:
            lattice, length = som_lattice(settings), len(values)
            schedule = _schedule(settings, length)
        if source is None:
            source = starting_weights(values, lattice, settings.start, settings.seed)
        weights = unfolded_weights(source, lattice.shape) if isinstance(source, Chart) else source
        return State(settings, lattice, weights, np.zeros(lattice.units), schedule, length)

    def phase(self, state: SomState) -> Phase:
        going = (
            state.moment.epoch < _epochs(state.settings)
            or state.samples < state.schedule.guide.until
        )
        return Phase.ORGANISE if going else Phase.FINISHED

    def expected_epochs(self, state: SomState) -> float:
        left = max(state.schedule.guide.until - state.samples, 0)
        return max(_epochs(state.settings), state.progress + left / state.epoch_samples)

    @classmethod
    def remark(cls, state: SomState) -> str | None:
        return coarse_to_fine.remark(state) if state.settings.method == COARSE_TO_FINE else None

    def step(self, state: SomState, most: int) -> SomState:
        settings, guide = state.settings, state.schedule.guide
        if settings.method == COARSE_TO_FINE:
            return coarse_to_fine.step(self.rows, state)
        assert settings.epochs
        # Checks are counted back from the planned end, so that one of them falls on it.
        interval = guidance.check_interval(settings, state.epoch_samples)
        to_check = (settings.epochs * state.epoch_samples - state.samples - 1) % interval + 1
        check = state.samples + to_check
        if settings.method == "batch":
            state = replace(
                state,
                weights=self._batch_weights(state, self.rows.values),
                moment=Moment(state.moment.epoch, state.epoch_samples),
                samples=state.samples + state.epoch_samples,
                events=Events(),
            )
        else:
            most = min(most, to_check) if settings.guided else most
            state = self.organise(state, most, _neighbourhood(state.lattice))
        if state.moment.step == state.epoch_samples:
            state = replace(state, moment=Moment(state.moment.epoch + 1))
        if settings.guided and not guide.abandoned and state.samples == check:
            schedule, raised = guidance.steered(
                state.schedule, settings, check, interval, self._folded(state)
            )
            events = replace(state.events, sigma_raised=raised)
            state = replace(state, schedule=schedule, events=events)
        return state

    def run(self, state: SomState, until: Moment | None = None) -> SomState:
        """Short online epochs are presented many at a time, since nobody looks in between."""
        settings, length = state.settings, state.epoch_samples
        last = min(_epochs(settings), until.epoch if until else MAX_EPOCHS) - 1
        while settings.method == "online" and not settings.guided and not state.moment.step:
            epochs = min(last - state.moment.epoch, self.slice_length(state) // length)
            if epochs < 2:
                break
            check_interrupted()
            span = replace(state, epoch_samples=epochs * length)
            span = self.organise(span, span.epoch_samples, _neighbourhood(state.lattice))
            state = replace(span, epoch_samples=length, moment=Moment(span.moment.epoch + epochs))
        return super().run(state, until)

    def _folded(self, state: SomState) -> bool:
        """Whether Φ(1) > 0. Tears do not steer: few rows fake them, but never a fold."""
        values = spread_sample(self.rows.values, guidance.ROWS_A_CHECK)

        def folds(weights: np.ndarray) -> bool:
            map = Map(state.lattice, weights)
            return topography(map, values, state.settings.guide_max_age).phi(1) > 0

        # Online weights jitter around their batch mean, and a fold that the mean lacks is only
        # that. A map that σ was raised for must end without even those.
        ending = state.schedule.guide.held and state.moment.epoch >= (state.settings.epochs or 0)
        return folds(state.weights) and (ending or folds(self._batch_weights(state, values)))

    def _batch_weights(self, state: SomState, values: np.ndarray) -> np.ndarray:
        lattice = state.lattice
        assert isinstance(lattice, Regular)
        groups = self.rows.groups(lattice.units) if values is self.rows.values else None
        winners = nearest_units(values, state.weights, 1, groups=groups)[:, 0]
        sigma, _ = state.schedule.at(state.samples)
        return batch_weights(values, self.rows.gaps, winners, state.weights, lattice, sigma)

    def retuned(self, state: SomState, settings: SomSettings) -> SomState:
        """σ and ε go on from where they are or, if their start has changed, from that."""
        old = state.settings
        decided = {name: getattr(old, name) for name in ("shape", "method", "start", "levels")}
        new = settings.changed(**decided).resolved(state.epoch_samples)
        if new.method == COARSE_TO_FINE:
            return replace(state, settings=new)
        plan = _schedule(new, state.epoch_samples)
        sigma, epsilon = state.schedule.at(state.samples)
        sigma = sigma if new.sigma_start == old.sigma_start else plan.sigma[0]
        epsilon = epsilon if new.epsilon_start == old.epsilon_start else plan.epsilon[0]
        # What the guide has seen holds only for that course of σ, and that measure.
        afresh = old.differences(new).keys() & {
            "guided",
            "guide_max_age",
            "sigma_start",
            "sigma_end",
        }
        guide = Guide() if afresh else state.schedule.guide
        schedule = Schedule(
            state.samples,
            max(plan.end, state.samples, guide.until),
            (sigma, sigma if guide.held else plan.sigma[1]),
            (epsilon, plan.epsilon[1]),
            guide,
        )
        return replace(state, settings=new, schedule=schedule)

    def prolonged(self, state: SomState) -> dict[str, int]:
        if state.settings.method == COARSE_TO_FINE:
            return coarse_to_fine.prolonged(state)
        return {"epochs": min(state.moment.epoch + (state.moment.epoch + 1) // 2, MAX_EPOCHS)}


def _trained(rows: TrainingSet, settings: SomSettings, chart: Chart | None) -> SomState:
    trainer = SomTrainer(rows)
    return trainer.run(trainer._started(settings, chart))
