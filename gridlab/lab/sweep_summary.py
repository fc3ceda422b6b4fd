"""A sweep in words, for the window and the command alike."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gridlab.data.readable import count, true_minus
from gridlab.lab.lattice_comparison import Candidate
from gridlab.lab.lattice_recommendation import recommend
from gridlab.lab.sweep_results import Sweep, Trial, by_label, mean_and_deviation
from gridlab.measures.catalogue import Measure
from gridlab.training.methods import METHODS

_NAMED = 5  # trade-offs that a sentence lists


def compares_lattices(sweep: Sweep) -> bool:
    return sweep.names == Candidate._fields


def subject(sweep: Sweep) -> str:
    """What was varied."""
    if compares_lattices(sweep):
        return "Lattices"
    return " and ".join(map(sweep.title_of, sweep.names))


def spread(measure: Measure[Any], trials: Sequence[Trial]) -> str:
    """The mean ± the standard deviation, to as many places as that warrants."""
    mean, deviation = mean_and_deviation(trials, measure.key)
    if math.isnan(mean) or deviation <= 1e-9 * abs(mean):
        return measure.text(mean)
    factor, sign = (100, "%") if measure.format.endswith("%") else (1, "")
    places = max(1 - math.floor(math.log10(factor * deviation)), 0)
    text = f"{factor * mean:,.{places}f} ± {factor * deviation:,.{places}f}{sign}"
    return true_minus(text)


def grades(trials: Sequence[Trial]) -> str:
    tally = Counter(trial.grade.value for trial in trials)
    return ", ".join(f"{runs} {grade}" for grade, runs in tally.most_common())


def conclusion(sweep: Sweep) -> str:
    if len(sweep.trials) < sweep.planned:
        return f"Cancelled after {len(sweep.trials):,} of {sweep.planned:,} runs."
    if compares_lattices(sweep) and len(by_label(sweep.trials)) > 1:
        return recommend(sweep.trials).text
    best = sweep.best_trade_offs()
    if not best:
        return "No run has both a quantization and a topographic error."
    if len(by_label(sweep.trials)) == 1:
        return f"Only {best[0]} was tried."
    if len(best) == 1:
        return f"{best[0]} has the lowest mean quantization and topographic errors."
    ends = f"{best[0]} fits closest, and {best[-1]} folds least."
    if len(best) == len(by_label(sweep.trials)):
        return f"Each value is a trade-off that no other beats: {ends}"
    if len(best) > _NAMED:
        return f"Of the {len(best)} best trade-offs, {ends}"
    return f"The best trade-offs, from the closest fit to the fewest folds: {'; '.join(best)}."


def settings_used(sweep: Sweep) -> str:
    first = sweep.trials[0]
    settings = ", ".join(f"{title} {value}" for title, value in sweep.shared_settings().items())
    rows = count(int(first.figures.get("rows") or 0), "row")
    method = METHODS[first.used.training.kind].title
    return f"Every run is on the same {rows} of {sweep.data}. {method}: {settings}."
