"""A data set together with the space that a run trains it in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.data.scaling import Scaling, ScalingMethod, default_scaling
from gridlab.errors import GridlabError
from gridlab.training.training_set import Space, TrainingSet

LIVE_ROWS = 20_000


@dataclass(eq=False)
class PreparedData:
    data: Dataset
    space: Space
    # The data are only a sample kept in the session: their file has not been found.
    absent: bool = False

    @classmethod
    def of(cls, data: Dataset, scaling: ScalingMethod | None) -> "PreparedData":
        rows = TrainingSet.of(
            data.values, Scaling.fit(data, scaling or default_scaling(data)).scale
        )
        prepared = cls(data, rows.space)
        prepared.rows = rows
        return prepared

    @cached_property
    def rows(self) -> TrainingSet:
        return TrainingSet.within(self.data.values, self.space)

    @cached_property
    def live_rows(self) -> np.ndarray:
        """The rows that are measured while a run plays, and for its history."""
        return spread_indices(len(self.data.values), LIVE_ROWS)

    def release(self) -> None:
        """Free the training copy until it is next needed."""
        self.__dict__.pop("rows", None)

    def take(self, data: Dataset) -> None:
        """Put the real data in place of the sample."""
        self.data, self.absent = data, False
        self.release()
        self.__dict__.pop("live_rows", None)

    def check_present(self) -> None:
        if self.absent:
            raise GridlabError(
                f"The data file of this session, {self.data.name}, has moved or changed. "
                "Locate it to train on."
            )
