"""Sweeps: experiments × seeds, trained on all cores and measured on the same rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.parallel import side_by_side
from gridlab.lab.prepared import PreparedData
from gridlab.lab.sweep_results import Sweep, Trial, fingerprint, group_of
from gridlab.maps.map import Map
from gridlab.measures.topography import topography
from gridlab.training.methods import METHODS
from gridlab.training.settings import MAX_SEED, TrainingSettings
from gridlab.training.training_set import TrainingSet

DEFAULT_SEEDS = 5
MOST_RUNS = 10_000
# Larger data are not copied to other processes. Their runs spend their time in kernels anyway.
_PORTABLE_BYTES = 32 << 20
# Seeds have an axis of their own, and no measure of a sweep depends on the clusters.
_FIXED = ("seed", "coarseness", "n_clusters")


def variable_settings(experiment: Experiment) -> dict[str, str]:
    """The settings that a sweep can vary, with their titles."""
    return {
        name: field.title
        for group in (experiment.training, experiment)
        for name, field in type(group).model_fields.items()
        if field.title and name not in _FIXED
    }


def varied(experiment: Experiment, changes: Mapping[str, Any]) -> Experiment:
    """`experiment` with other values, and with what those imply, such as IGG's paper rule."""
    training = experiment.training
    fields = type(training).model_fields
    own = {name: value for name, value in changes.items() if name in fields}
    kept = {
        name: value
        for name, value in training
        if value != fields[name].default and training.applies(name)
    }
    rest = {name: value for name, value in changes.items() if name not in own}
    return experiment.changed(training=training.asked(**kept | own), **rest)


def read_values(text: str) -> list[str | None]:
    """Values with commas between them. `auto` leaves a setting to be worked out."""
    values = [value.strip() for value in text.split(",") if value.strip()]
    return [None if value.lower() in ("auto", "none") else value for value in values]


@dataclass(frozen=True, eq=False)
class _Runner:
    """Trains and measures one run. It holds only what another process would need to."""

    variants: dict[str, Experiment]
    values: np.ndarray
    # Both by the scaling that was asked for.
    rows: dict[Any, TrainingSet]
    scalings: dict[Any, Any]
    finite: bool
    details: bool

    def __call__(self, job: tuple[int, str]) -> Trial:
        offset, label = job
        first = self.variants[label]
        settings = first.training.changed(seed=(first.training.seed + offset) % (MAX_SEED + 1))
        # A copy, since a training set keeps what it has worked out for the run at hand.
        trainer = METHODS[settings.kind](replace(self.rows[first.scaling]))
        state = trainer.run(trainer.start(settings))
        map = Map.trained(state.lattice, state.weights, trainer.rows.transform)
        measured = topography(map, self.values, first.max_age, finite=self.finite)
        used = first.changed(training=state.settings, scaling=self.scalings[first.scaling])
        return Trial.measured(label, first.changed(training=settings), used, measured, self.details)


@dataclass(frozen=True, eq=False)
class SweepPlan:
    """The runs of a sweep."""

    data: Dataset
    names: tuple[str, ...]  # of the settings that differ
    variants: dict[str, Experiment]  # by label; each has the first seed
    seeds: int = DEFAULT_SEEDS
    details: bool = False
    most_rows: int | None = None  # of more, one seeded sample is trained on and measured

    def __post_init__(self) -> None:
        _check_size(len(self.variants), self.seeds)

    @classmethod
    def of(
        cls,
        data: Dataset,
        experiment: Experiment,
        vary: Mapping[str, Iterable[Any]],
        seeds: int = DEFAULT_SEEDS,
        details: bool = False,
    ) -> "SweepPlan":
        """Every combination of the values in `vary`."""
        titles = variable_settings(experiment)
        if not isinstance(vary, Mapping) or not 1 <= len(vary) <= 2:
            raise GridlabError("A sweep varies one or two settings, each over a list of values.")
        lists = [_checked_values(name, values, titles) for name, values in vary.items()]
        _check_size(math.prod(map(len, lists)), seeds)
        variants = {}
        for values in product(*lists):
            variant = varied(experiment, dict(zip(vary, values, strict=True)))
            texts = (f"{titles[name]} {group_of(variant, name).shown(name)}" for name in vary)
            variants[", ".join(texts)] = variant
        return cls(data, tuple(vary), variants, seeds, details)

    @property
    def runs(self) -> int:
        return len(self.variants) * self.seeds

    def trials(self) -> Iterator[Trial]:
        """Every variant with the first seed, then with the next. It heeds `watched`."""
        values = self.data.values
        if self.most_rows and len(values) > self.most_rows:
            chosen = np.random.default_rng(0).choice(len(values), self.most_rows, replace=False)
            values = values[np.sort(chosen)]
        scalings = {each.scaling: each for each in self.variants.values()}
        rows = {key: self._training_set(each, values) for key, each in scalings.items()}
        used = {key: each.scaling_for(self.data) for key, each in scalings.items()}
        run = _Runner(self.variants, values, rows, used, self.data.finite, self.details)
        jobs = list(product(range(self.seeds), self.variants))
        yield from side_by_side(run, jobs, portable=values.nbytes <= _PORTABLE_BYTES)

    def _training_set(self, experiment: Experiment, values: np.ndarray) -> TrainingSet:
        prepared = PreparedData.of(self.data, experiment)
        if values is self.data.values:
            return prepared.rows
        return TrainingSet.within(values, prepared.transform)

    def result(self, trials: Iterable[Trial]) -> Sweep:
        return Sweep(
            data=self.data.name,
            fingerprint=fingerprint(self.data),
            names=self.names,
            planned=self.runs,
            trials=tuple(trials),
        )


def _checked_values(name: str, values: Any, titles: Mapping[str, str]) -> list[Any]:
    if name not in titles:
        raise GridlabError(f"“{name}” is none of the settings to vary: {', '.join(titles)}.")
    listed = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not listed:
        raise GridlabError(f"{titles[name]} ({name}) needs a list of values.")
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def _check_size(variants: int, seeds: int) -> None:
    if not isinstance(seeds, Integral) or seeds < 1:
        raise GridlabError(f"The number of seeds must be a whole number from 1 up, not {seeds!r}.")
    if variants * seeds > MOST_RUNS:
        raise GridlabError(f"A sweep has at most {MOST_RUNS:,} runs, not {variants * seeds:,}.")


def sweep(
    data: Dataset,
    experiment: Experiment | TrainingSettings,
    vary: Mapping[str, Iterable[Any]],
    seeds: int = DEFAULT_SEEDS,
    *,
    details: bool = False,
) -> Sweep:
    """Train and measure every combination of one or two settings' values, with each seed.

    The seeds count up from the experiment's. `details` adds the measures that cost more than Φ.
    """
    if isinstance(experiment, TrainingSettings):
        experiment = Experiment(training=experiment)
    if not isinstance(data, Dataset) or not isinstance(experiment, Experiment):
        raise GridlabError("A sweep takes a Dataset, as from read_data, and an Experiment.")
    plan = SweepPlan.of(data, experiment, vary, seeds, details)
    return plan.result(plan.trials())
