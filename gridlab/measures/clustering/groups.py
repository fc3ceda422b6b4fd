"""Sums over groups of rows, such as a unit's or a cluster's. A row of group −1 is left out."""

from typing import NamedTuple

import numpy as np


def group_sizes(groups: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(groups + 1, minlength=count + 1)[1:]


def group_means(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """NaN for a group with no value."""
    known = (groups >= 0) & ~np.isnan(values)
    groups, values = groups[known], values[known]
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, values, count) / np.bincount(groups, minlength=count)


class Crossing(NamedTuple):
    """The cells of a contingency table that hold rows. An ID has as many classes as rows."""

    groups: np.ndarray
    classes: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, classes: np.ndarray) -> "Crossing":
        known, width = (groups >= 0) & (classes >= 0), int(classes.max(initial=0)) + 1
        keys = groups[known].astype(np.int64) * width + classes[known]
        cells, rows = np.unique(keys, return_counts=True)
        return cls(*np.divmod(cells, max(width, 1)), rows)

    def table(self, groups: int, classes: int) -> np.ndarray:
        table = np.zeros((groups, classes), int)
        table[self.groups, self.classes] = self.rows
        return table

    def commonest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each group's commonest class, or −1, and that class's share of the group."""
        order = np.lexsort((-self.rows, self.groups))
        most = order[np.diff(self.groups[order], prepend=-1) > 0]
        groups, sizes = self.groups[most], np.bincount(self.groups, self.rows, count)
        classes, shares = np.full(count, -1), np.full(count, np.nan)
        classes[groups], shares[groups] = self.classes[most], self.rows[most] / sizes[groups]
        return classes, shares

    @property
    def adjusted_rand(self) -> float:
        """Hubert and Arabie's index."""
        margins = (np.bincount(side, self.rows) for side in (self.groups, self.classes))
        both, first, second, total = (
            float(np.sum(n * (n - 1.0))) for n in (self.rows, *margins, self.rows.sum())
        )
        if first == second == both:
            return 1.0
        chance = first * second / total
        return (both - chance) / ((first + second) / 2 - chance)

    def partners(self) -> dict[int, int]:
        """Groups paired with classes one to one, those that share most rows first."""
        paired: dict[int, int] = {}
        for cell in np.argsort(-self.rows, kind="stable"):
            group, partner = int(self.groups[cell]), int(self.classes[cell])
            if group not in paired and partner not in paired.values():
                paired[group] = partner
        return paired
