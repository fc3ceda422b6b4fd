"""Which lattice fits the data? A sweep over lattices, all trained and measured alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.sweep import DEFAULT_SEEDS, SweepPlan
from gridlab.lab.sweep_results import Trial
from gridlab.maps.shapes import default_units, format_shape, shape_for
from gridlab.measures.evidence import ROWS_A_UNIT
from gridlab.training.som_settings import SomSettings

MOST_ROWS = 30_000  # of more, a seeded sample is trained on and measured
# The same on every lattice, and narrow, so that each is free to fold where the data ask for it.
SIGMA_END = 0.5
_MOST_UNITS = 256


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

    @classmethod
    def of(cls, trial: Trial) -> "Candidate":
        return cls(*map(trial.setting, cls._fields))

    @property
    def dimensions(self) -> int:
        return sum(side > 1 for side in self.shape)

    def __str__(self) -> str:
        words = [format_shape(self.shape)]
        if len(self.shape) == 1:
            words.insert(0, "chain of")
        if self.lattice == "hexagonal":
            words.append("hexagonal")
        if self.wrapped:
            words.append("wrapped")
        return " ".join(words)


def default_candidates(rows: int) -> list[Candidate]:
    """1-D to 4-D and hexagonal, with about the same number of units."""
    units = min(max(min(default_units(rows), rows // (ROWS_A_UNIT + 1)), 16), _MOST_UNITS)
    chain, sheet, *blocks = (Candidate(shape_for(units, axes)) for axes in range(1, 5))
    return [chain, sheet, Candidate(sheet.shape, "hexagonal"), *blocks]


@dataclass(frozen=True)
class Comparison:
    data: Dataset
    experiment: Experiment  # gives the scaling, the maximum age and the first seed
    candidates: Sequence[Candidate]
    seeds: int = DEFAULT_SEEDS
    details: bool = False

    def __post_init__(self) -> None:
        if len(set(self.candidates)) < 2:
            raise GridlabError("A comparison needs at least two different lattices.")

    @property
    def plan(self) -> SweepPlan:
        common = SomSettings(seed=self.experiment.training.seed, sigma_end=SIGMA_END)
        variants = {
            str(each): self.experiment.changed(training=common.changed(**each._asdict()))
            for each in self.candidates
        }
        return SweepPlan(
            self.data, Candidate._fields, variants, self.seeds, self.details, MOST_ROWS
        )

    def trials(self) -> Iterator[Trial]:
        return self.plan.trials()
