"""The ages of Hebbian links, row by row."""

import numpy as np

from gridlab.kernels.compiler import as_input, kernel


def final_ages(winners: np.ndarray, made: np.ndarray, links: np.ndarray, units: int) -> np.ndarray:
    """Each link's age after rows with these `winners` have `made` (renewed) these links in turn.

    A link ages whenever one of its ends wins, so its age is their wins since it was last renewed
    (Villmann et al., §4.2).
    """
    wins, renewed = np.zeros(units, np.int64), np.zeros(len(links), np.int64)
    _renew(as_input(winners, np.int64), as_input(made, np.int64), as_input(links), wins, renewed)
    return wins[links].sum(axis=1) - renewed


@kernel
def _renew(
    winners: np.ndarray, made: np.ndarray, links: np.ndarray, wins: np.ndarray, renewed: np.ndarray
) -> None:
    for row in range(len(winners)):
        wins[winners[row]] += 1
        renewed[made[row]] = wins[links[made[row], 0]] + wins[links[made[row], 1]]
