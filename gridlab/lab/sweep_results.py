"""What a sweep found. It is plain data, so a session saves it as it is."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from gridlab.data.components import spread_sample
from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.exports.table_file import TABLE_SUFFIXES, OutputColumn, write_table
from gridlab.maps.shapes import format_shape
from gridlab.measures.catalogue import details_of, figures_of, nulled
from gridlab.measures.grade import Grade
from gridlab.measures.phi import Phi
from gridlab.measures.topography import Topography
from gridlab.settings import Settings

_FINGERPRINT_ROWS = 1000
_CURVE_POINTS = 60  # on each side; they thin out with |k|
# Links that no row has made yet are put at up to this many times those that one row has made.
_UNSEEN = 2


def fingerprint(data: Dataset) -> str:
    """Tells the data that a sweep ran on from others."""
    sample = spread_sample(data.values, _FINGERPRINT_ROWS).astype(np.float32)
    return hashlib.sha256(repr(data.values.shape).encode() + sample.tobytes()).hexdigest()[:16]


def group_of(experiment: Experiment, name: str) -> Settings:
    """The settings that hold the one of this name."""
    return experiment if name in Experiment.model_fields else experiment.training


class Trial(Settings):
    """One run of a sweep."""

    label: str
    experiment: Experiment  # as it was asked for, with its seed
    used: Experiment  # with the automatic values filled in
    figures: dict[str, int | float | None]  # None where a measure is undefined
    enough_data: bool
    grade: Grade
    verdict: str
    curve: tuple[tuple[int, float], ...] = Field(min_length=2)  # k and Φ(k)
    # The least and the most that Φ(0) may come to on many more rows.
    bounds: tuple[float, float]
    sparse: bool  # the rows are too few for the bounds themselves

    @classmethod
    def measured(
        cls,
        label: str,
        experiment: Experiment,
        used: Experiment,
        t: Topography,
        details: bool,
    ) -> Self:
        figures = figures_of(t) | {"features": t.map.weights.shape[1]}
        return cls(
            label=label,
            experiment=experiment,
            used=used,
            figures=nulled(figures | details_of(t) if details else figures),
            enough_data=t.enough_data,
            grade=t.diagnosis.grade,
            verdict=t.verdict,
            curve=_thinned(t.phi),
            bounds=_bounds(t),
            sparse=t.evidence.sparse,
        )

    @property
    def seed(self) -> int:
        return self.experiment.training.seed

    def setting(self, name: str) -> Any:
        """The value that the run had."""
        return getattr(group_of(self.used, name), name, None)


def _thinned(phi: Phi) -> tuple[tuple[int, float], ...]:
    k, values = phi.curve()
    steps = np.geomspace(1, np.abs(k).max(), _CURVE_POINTS).round()
    kept = np.isin(np.abs(k), [0, *steps, -k[0], k[-1]])
    return tuple(zip(k[kept].tolist(), values[kept].tolist(), strict=True))


def _bounds(measured: Topography) -> tuple[float, float]:
    """More rows can only add folds and close tears. Links with one witness tell how many."""
    evidence, phi, links = measured.evidence, measured.phi, measured.made
    rare_folds = np.count_nonzero(links.witnesses[links.alive][phi.behind(1)] == 1)
    chance_tears = 2 * (_UNSEEN * evidence.single_witness + evidence.blurred) / phi.units
    return phi(0) - min(chance_tears, phi(-1)), phi(0) + 2 * _UNSEEN * int(rare_folds) / phi.units


def by_label(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.label, []).append(trial)
    return groups


def values_of(trials: Sequence[Trial], key: str) -> np.ndarray:
    """One measure of each run, with NaN where it is undefined."""
    return np.array([trial.figures.get(key) for trial in trials], float)


def mean_and_deviation(trials: Sequence[Trial], key: str) -> tuple[float, float]:
    """Over the runs in which the measure is defined."""
    values = values_of(trials, key)
    known = values[np.isfinite(values)]
    return (float(known.mean()), float(known.std())) if len(known) else (np.nan, np.nan)


class Sweep(Settings):
    data: str  # their name
    fingerprint: str
    names: tuple[str, ...] = Field(min_length=1)  # of the settings that were varied
    planned: int  # runs; a cancelled sweep has fewer trials
    trials: tuple[Trial, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for trial in self.trials:
            fields = type(trial.experiment.training).model_fields | Experiment.model_fields
            same_method = type(trial.used.training) is type(self.trials[0].experiment.training)
            if not same_method or not set(self.names) <= fields.keys() - {"training", "kind"}:
                raise ValueError("a sweep's settings are not those of its runs")
        return self

    def title_of(self, name: str) -> str:
        return str(type(group_of(self.trials[0].experiment, name)).model_fields[name].title)

    def best_trade_offs(self) -> list[str]:
        """The variants that no other beats in both mean errors, the closest fit first."""
        points = {
            label: tuple(
                mean_and_deviation(trials, key)[0]
                for key in ("quantization_error", "topographic_error")
            )
            for label, trials in by_label(self.trials).items()
        }
        defined = {label: point for label, point in points.items() if np.isfinite(point).all()}
        best: list[str] = []
        for label in sorted(defined, key=defined.__getitem__):
            last = defined[best[-1]] if best else (np.inf, np.inf)
            if defined[label][1] < last[1] or defined[label] == last:
                best.append(label)
        return best

    def _settings_in_effect(self) -> list[str]:
        """Every setting that bore on some run, but for the seed."""
        names = {
            name: None
            for trial in self.trials
            for group in (trial.used.training, trial.used)
            for name, value in group
            if type(group).model_fields[name].title and group.applies(name) and value is not None
        }
        return [name for name in names if name not in ("seed", "coarseness", "n_clusters")]

    def shared_settings(self) -> dict[str, str]:
        """What all the runs were trained with, by title."""
        first = self.trials[0]
        return {
            self.title_of(name): group_of(first.used, name).shown(name)
            for name in self._settings_in_effect()
            if all(trial.setting(name) == first.setting(name) for trial in self.trials)
        }

    def table(self) -> list[dict[str, Any]]:
        """A row for each run: the varied settings, the seed, the measures, the other settings."""
        others = [name for name in self._settings_in_effect() if name not in self.names]
        return [
            {name: _cell(trial.setting(name)) for name in self.names}
            | {"seed": trial.seed, **trial.figures, "enough_data": trial.enough_data}
            | {"grade": trial.grade.value, "verdict": trial.verdict}
            | {name: _cell(trial.setting(name)) for name in others}
            for trials in by_label(self.trials).values()
            for trial in trials
        ]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the table as CSV or Parquet."""
        check_table_name(Path(path))
        rows = self.table()
        columns = [OutputColumn(name, _column([row.get(name) for row in rows])) for name in rows[0]]
        write_table(columns, Path(path))


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise GridlabError(f"Cannot write {path}: the name must end in .csv or .parquet.")


def _cell(value: Any) -> Any:
    return format_shape(value).replace("×", "x") if isinstance(value, tuple) else value


def _column(cells: list[Any]) -> np.ndarray:
    if any(isinstance(cell, str) for cell in cells):
        return np.array(["" if cell is None else cell for cell in cells], object)
    return np.array(cells, float if None in cells else None)
