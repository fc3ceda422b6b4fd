"""What a comparison of lattices recommends, if anything."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.lab.lattice_comparison import Candidate
from gridlab.lab.sweep_results import Trial, by_label, mean_and_deviation
from gridlab.measures.evidence import ROWS_A_UNIT

_LEAST_LEAD = 0.1  # in Φ(0): a fault at one unit in ten
_STANDARD_ERRORS = 2
_MANY_FOLDS = 1  # in Φ(1): one at every unit
_OUTGROWN = " It still folds a lot: the data may have more dimensions than any lattice here."
_UNDECIDED = "The evidence does not decide"


class Recommendation(NamedTuple):
    candidate: Candidate | None
    text: str


def recommend(trials: Sequence[Trial]) -> Recommendation:
    """The lattice with the lowest Φ(0), unless more rows or other seeds could overturn that."""
    groups = {Candidate.of(group[0]): group for group in by_label(trials).values()}
    best, *others = sorted(groups, key=lambda each: _mean(groups[each], "phi0"))
    if any(trial.sparse for trial in trials):
        return Recommendation(
            None,
            f"{_UNDECIDED}: there are under {ROWS_A_UNIT} distinct rows a unit, and so few rows "
            "hide folds and fake tears. Use more rows, or smaller lattices.",
        )

    close = [other for other in others if not _leads(groups[best], groups[other])]
    # Two lattices of one dimension may tie, and that dimension still be the answer.
    rivals = [other for other in close if other.dimensions != best.dimensions]
    phi, folds = _mean(groups[best], "phi0"), _mean(groups[best], "phi_folds")
    has_most_dimensions = all(best.dimensions >= other.dimensions for other in others)
    mostly_folds = folds > _MANY_FOLDS and folds > phi / 2
    hint = _OUTGROWN if has_most_dimensions and mostly_folds else ""
    if rivals or close == others:
        return Recommendation(
            None,
            f"{_UNDECIDED}: {best} has the lowest Φ(0), {phi:.2f}, but more rows or other seeds "
            f"could put {' or '.join(map(str, rivals or close))} ahead of it.{hint}",
        )

    # The runner-up that is named has another dimension, if any has.
    behind = [other for other in others if other not in close]
    of_other_dimensions = [other for other in behind if other.dimensions != best.dimensions]
    beaten = (of_other_dimensions or behind)[0]
    text = (
        f"Recommended: {best}, a {best.dimensions}-D lattice. Its Φ(0) is {phi:.2f} against "
        f"{_mean(groups[beaten], 'phi0'):.2f} for {beaten}, a lead that neither the seeds nor the "
        "number of rows explains."
    )
    if close:
        text += f" The evidence does not tell it from {' or '.join(map(str, close))}."
    if hint:
        text += hint
    elif phi >= _LEAST_LEAD:
        text += " It is the best of those tried, but does not preserve the topology everywhere."
    return Recommendation(best, text)


def _mean(trials: Sequence[Trial], figure: str) -> float:
    return mean_and_deviation(trials, figure)[0]


def _leads(trials: Sequence[Trial], others: Sequence[Trial]) -> bool:
    """Whether the worst that more rows could make of `trials` beats the best for `others`."""
    worst = np.array([trial.bounds[1] for trial in trials])
    best = np.array([trial.bounds[0] for trial in others])
    error = math.sqrt(sum(each.var() / max(len(each) - 1, 1) for each in (worst, best)))
    return bool(best.mean() - worst.mean() > max(_LEAST_LEAD, _STANDARD_ERRORS * error))
