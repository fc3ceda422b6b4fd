"""A SOM from coarse to fine: batch epochs on samples, while the lattice doubles up to its shape.

While σ is wide, a small lattice and a few rows a unit say all that a large one and every row would.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.kernels.batch import batch_weights
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.order import sample_order
from gridlab.maps.lattice import REGULAR, Regular
from gridlab.maps.shapes import format_shape
from gridlab.training.schedule import Schedule
from gridlab.training.settings import MAX_EPOCHS
from gridlab.training.som.rare_groups import with_units_for_rare_groups
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Moment, State
from gridlab.training.training_set import TrainingSet

_FIRST_EPOCHS, _MIDDLE_EPOCHS = 16, 8  # of a level
_FALLING_EPOCHS = 10  # at full size; any further ones keep the last σ
_WIDENING = 1.7  # σ after a doubling, over σ before it
_ROWS_A_UNIT, _LAST_ROWS_A_UNIT, _LEAST_ROWS, _LEAST_LAST_ROWS = 12, 32, 2000, 20_000
# Units drift toward their places over many epochs, so each goes this much of its step.
_OVERSHOOT = np.float32(1.3)


@dataclass(frozen=True)
class Rescued:
    """How many units the last epoch moved to rare groups of rows."""

    units: int


class Epoch(NamedTuple):
    lattice: Regular
    sigma: float  # in steps of that lattice
    last: bool

    def rows(self, total: int) -> int:
        """The size of its sample."""
        if self.last:
            return min(max(_LAST_ROWS_A_UNIT * self.lattice.units, _LEAST_LAST_ROWS), total)
        return min(max(_ROWS_A_UNIT * self.lattice.units, _LEAST_ROWS), total)

    def schedule(self, samples: int) -> Schedule:
        return Schedule(samples, samples, (self.sigma, self.sigma), (1.0, 1.0))


def _coarse_epochs(settings: SomSettings) -> int:
    assert settings.levels
    return _FIRST_EPOCHS + _MIDDLE_EPOCHS * (settings.levels - 2) if settings.levels > 1 else 0


def epochs(settings: SomSettings) -> int:
    assert settings.fine_epochs
    return _coarse_epochs(settings) + settings.fine_epochs


def epoch_of(settings: SomSettings, number: int) -> Epoch:
    assert settings.shape and settings.levels and settings.fine_epochs
    assert settings.sigma_start and settings.sigma_end
    coarse = _coarse_epochs(settings)
    if settings.levels == 1:
        level, done, length = 0, number, settings.fine_epochs
    elif number < _FIRST_EPOCHS:
        level, done, length = 0, number, _FIRST_EPOCHS
    elif number < coarse:
        passed, done = divmod(number - _FIRST_EPOCHS, _MIDDLE_EPOCHS)
        level, length = 1 + passed, _MIDDLE_EPOCHS
    else:
        level, done = settings.levels - 1, number - coarse
        length = min(settings.fine_epochs, _FALLING_EPOCHS)
    halvings = settings.levels - 1 - level
    end = min(1.0, settings.sigma_start) if halvings else settings.sigma_end
    start = _WIDENING * max(end, 1.0) if level else settings.sigma_start
    fallen = min(done / (length - 1), 1) if length > 1 else 1
    lattice = _lattice(settings.lattice, settings.shape, settings.wrapped, halvings)
    return Epoch(lattice, start * (end / start) ** fallen, number >= epochs(settings) - 1)


@lru_cache(maxsize=16)
def _lattice(kind: str, shape: tuple[int, ...], wrapped: bool, halvings: int) -> Regular:
    least = 4 if wrapped else 2  # an axis needs these to stay a circle, or a line
    sides = [max(round(side / 2**halvings), min(side, least)) for side in shape]
    if wrapped and kind == "hexagonal":
        sides[0] += sides[0] % 2
    return REGULAR[kind](sides, wrapped)


def stretched(weights: np.ndarray, old: Regular, new: Regular) -> np.ndarray:
    """The weights of `old`, interpolated along each axis at the units of `new`."""
    table = weights.reshape(*old.shape, -1)
    for axis, (before, after) in enumerate(zip(old.shape, new.shape, strict=True)):
        if before == after:
            continue
        places = (np.arange(after) + 0.5) * before / after - 0.5
        lower = np.floor(places).astype(int)
        if not old.wrapped:
            lower = lower.clip(0, before - 2)
        shares = (places - lower).astype(np.float32).reshape(-1, *[1] * (table.ndim - axis - 1))
        low, high = table.take(lower, axis, mode="wrap"), table.take(lower + 1, axis, mode="wrap")
        table = low + shares * (high - low)
    return table.reshape(new.units, -1)


def step(rows: TrainingSet, state: State[SomSettings]) -> State[SomSettings]:
    """One epoch."""
    settings, number, total = state.settings, state.moment.epoch, len(rows.values)
    assert isinstance(state.lattice, Regular)
    epoch = epoch_of(settings, number)
    lattice, count = epoch.lattice, epoch.rows(total)
    before = stretched(state.weights, state.lattice, lattice)
    if count == total:
        sample, groups = rows.values, rows.groups(lattice.units)
    else:
        order = sample_order(settings.seed, total, state.samples, count)
        sample, groups = rows.values.take(order, axis=0), None
    winners = nearest_units(sample, before, 1, groups=groups)[:, 0]
    weights = batch_weights(sample, rows.gaps, winners, before, lattice, epoch.sigma)
    memory = None
    if epoch.last:
        weights, moved = with_units_for_rare_groups(rows.values, weights, sample, winners)
        memory = Rescued(moved)
    elif lattice.shape == state.lattice.shape and number >= _FIRST_EPOCHS:
        weights = before + _OVERSHOOT * (weights - before)
    samples = state.samples + count
    return replace(
        state,
        lattice=lattice,
        weights=weights,
        errors=np.zeros(lattice.units),
        schedule=epoch.schedule(samples),
        epoch_samples=epoch_of(settings, number + 1).rows(total),
        moment=Moment(number + 1),
        samples=samples,
        memory=memory,
    )


def can_step(state: State[SomSettings]) -> bool:
    lattice = state.lattice
    planned = epoch_of(state.settings, max(state.moment.epoch - 1, 0)).lattice
    return (
        isinstance(lattice, Regular)
        and (lattice.kind, lattice.shape) == (planned.kind, planned.shape)
        and lattice.wrapped == planned.wrapped
        and not state.moment.step
    )


def prolonged(state: State[SomSettings]) -> dict[str, int]:
    done = state.moment.epoch - _coarse_epochs(state.settings)
    return {"fine_epochs": min(done + _FALLING_EPOCHS, MAX_EPOCHS)}


def remark(state: State[SomSettings]) -> str | None:
    lattice, shape = state.lattice, state.settings.shape
    assert isinstance(lattice, Regular) and shape
    if lattice.shape != shape:
        now, goal = format_shape(lattice.shape), format_shape(shape)
        return f"Coarse to fine: {now}, on the way to {goal}."
    if state.memory and state.memory.units:
        return f"Units moved to rare groups of rows that fitted badly: {state.memory.units:,}."
    return None
