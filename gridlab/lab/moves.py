"""Which rows two runs put in different segments."""

from dataclasses import dataclass

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.measures.clustering.groups import Crossing


def same_rows(one: Dataset, other: Dataset) -> bool:
    """Whether row n of one is row n of the other, whichever columns they were trained on."""
    if one is other:
        return True
    if len(one.values) != len(other.values):
        return False
    shared = set(one.features) & set(other.features)
    if not shared:
        sums = [each.source.checksum if each.source else None for each in (one, other)]
        return bool(sums[0]) and sums[0] == sums[1]
    first, second = (each.values[:, each.features.index(min(shared))] for each in (one, other))
    return np.array_equal(first, second, equal_nan=True)


@dataclass(frozen=True, eq=False)
class Moves:
    """Each segment is paired with the one of the other run that shares most rows with it.

    A row has moved if it is in a segment of one run and not in that segment's partner.
    """

    before: np.ndarray  # each row's segment in the first run, or −1
    after: np.ndarray
    table: np.ndarray  # the rows in each pair of segments
    partners: dict[int, int]
    moved: np.ndarray  # those rows
    adjusted_rand: float

    @classmethod
    def of(cls, before: np.ndarray, after: np.ndarray, counts: tuple[int, int]) -> "Moves":
        crossing = Crossing.of(before, after)
        partners = crossing.partners()
        expected = np.array([partners.get(number, -1) for number in range(counts[0])])[before]
        moved = np.flatnonzero((before >= 0) & (after >= 0) & (after != expected))
        return cls(before, after, crossing.table(*counts), partners, moved, crossing.adjusted_rand)

    def between(self, before: int, after: int) -> np.ndarray:
        return np.flatnonzero((self.before == before) & (self.after == after))
