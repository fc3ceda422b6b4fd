"""Which lattice fits the data? Several are trained over several seeds and measured alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.prepared import PreparedData
from gridlab.maps.shapes import default_units, format_shape, shape_for
from gridlab.measures.catalogue import Figures, figures_of
from gridlab.measures.evidence import ROWS_A_UNIT
from gridlab.measures.phi import Phi
from gridlab.measures.topography import Topography, topography
from gridlab.training.methods import train
from gridlab.training.settings import MAX_SEED
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

MOST_ROWS = 30_000  # of more, a seeded sample is trained on and measured
DEFAULT_SEEDS = 5
_MOST_UNITS = 256
# The same on every lattice, and narrow, so that each is free to fold where the data ask for it.
_SIGMA_END = 0.5
# Links that no row has made yet are put at up to this many times those that one row has made.
_UNSEEN = 2


class Candidate(NamedTuple):
    shape: tuple[int, ...]
    lattice: str = "rectangular"
    wrapped: bool = False

    @classmethod
    def parse(cls, text: str) -> "Candidate":
        """From a shape and any of the words `hexagonal` and `wrapped`, or as `str` writes it."""
        words = text.lower().replace("chain of", "").split()
        settings = SomSettings.of(
            shape=" ".join(word for word in words if word not in ("hexagonal", "wrapped")),
            lattice="hexagonal" if "hexagonal" in words else "rectangular",
            wrapped="wrapped" in words,
        )
        assert settings.shape
        return cls(settings.shape, settings.lattice, settings.wrapped)

    @property
    def dimensions(self) -> int:
        return sum(side > 1 for side in self.shape)

    def __str__(self) -> str:
        words = " hexagonal" * (self.lattice == "hexagonal") + " wrapped" * self.wrapped
        return "chain of " * (len(self.shape) == 1) + format_shape(self.shape) + words


def default_candidates(rows: int) -> list[Candidate]:
    """1-D to 4-D and hexagonal, with about the same number of units."""
    units = min(max(min(default_units(rows), rows // (ROWS_A_UNIT + 1)), 16), _MOST_UNITS)
    chain, sheet, *blocks = (Candidate(shape_for(units, axes)) for axes in range(1, 5))
    return [chain, sheet, Candidate(sheet.shape, "hexagonal"), *blocks]


@dataclass(frozen=True, eq=False)
class Trial:
    """One lattice trained with one seed."""

    candidate: Candidate
    experiment: Experiment
    phi: Phi
    figures: Figures
    # The least and the most that Φ(0) may come to on many more rows.
    bounds: tuple[float, float]
    sparse: bool  # the rows are too few for the bounds themselves


@dataclass(frozen=True)
class Comparison:
    data: Dataset
    experiment: Experiment  # gives the scaling, the maximum age and the first seed
    candidates: Sequence[Candidate]
    seeds: int = DEFAULT_SEEDS

    def __post_init__(self) -> None:
        if len(set(self.candidates)) < 2:
            raise GridlabError("A comparison needs at least two different lattices.")

    def trials(self) -> Iterator[Trial]:
        """Every lattice with the first seed, then with the next. It heeds `watched`."""
        prepared, values = PreparedData.of(self.data, self.experiment), self.data.values
        rows = prepared.rows
        if len(values) > MOST_ROWS:
            chosen = np.random.default_rng(0).choice(len(values), MOST_ROWS, replace=False)
            values = values[np.sort(chosen)]
            rows = TrainingSet.within(values, prepared.transform)
            prepared.release()
        for offset in range(self.seeds):
            seed = (self.experiment.training.seed + offset) % (MAX_SEED + 1)
            for candidate in self.candidates:
                settings = SomSettings.of(**candidate._asdict(), seed=seed, sigma_end=_SIGMA_END)
                measured = topography(train(rows, settings), values, self.experiment.max_age)
                yield Trial(
                    candidate,
                    self.experiment.changed(training=settings),
                    measured.phi,
                    figures_of(measured),
                    _bounds(measured),
                    measured.evidence.sparse,
                )


def _bounds(measured: Topography) -> tuple[float, float]:
    """More rows can only add folds and close tears. Links with one witness tell how many."""
    evidence, phi, links = measured.evidence, measured.phi, measured.made
    rare_folds = np.count_nonzero(links.witnesses[links.alive][phi.behind(1)] == 1)
    chance_tears = 2 * (_UNSEEN * evidence.single_witness + evidence.blurred) / phi.units
    return phi(0) - min(chance_tears, phi(-1)), phi(0) + 2 * _UNSEEN * int(rare_folds) / phi.units


def by_candidate(trials: Sequence[Trial]) -> dict[Candidate, list[Trial]]:
    groups: dict[Candidate, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.candidate, []).append(trial)
    return groups
