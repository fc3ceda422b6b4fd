"""Snapshots as the window lists them."""

from itertools import count

import numpy as np

from gridlab.data.components import principal_components
from gridlab.lab.snapshot import Snapshot, method_of
from gridlab.workbench.display.frame import SnapshotCard

_numbers = count()


class Cards:
    def __init__(self) -> None:
        self._cards: dict[Snapshot, SnapshotCard] = {}

    def of(self, snapshots: list[Snapshot]) -> tuple[SnapshotCard, ...]:
        self._cards = {each: self._cards.get(each) or self._card(each) for each in snapshots}
        return tuple(
            card._replace(name=each.name, note=each.note) for each, card in self._cards.items()
        )

    def find(self, *numbers: int) -> list[Snapshot]:
        """Those of the snapshots that are still there."""
        return [each for each, card in self._cards.items() if card.number in numbers]

    def _card(self, snapshot: Snapshot) -> SnapshotCard:
        points = snapshot.state.weights
        if points.shape[1] > 2:
            points = np.einsum("uf,af->ua", points, principal_components(points, 2).axes)
        points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
        about = (
            f"{method_of(snapshot.state)} on {snapshot.segment.prepared.data.name}",
            snapshot.record,
            snapshot.verdict,
            snapshot.sampled,
        )
        return SnapshotCard(
            next(_numbers), "", "", *about, points, snapshot.state.lattice.connections
        )
