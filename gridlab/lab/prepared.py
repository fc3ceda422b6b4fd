"""A data set together with the transform that a run trains it with."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.data.outliers import outlier_notes
from gridlab.data.scaling import fit_transform
from gridlab.data.transforms import Transform
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.training.training_set import TrainingSet

LIVE_ROWS = 20_000


@dataclass(eq=False)
class PreparedData:
    data: Dataset
    transform: Transform
    # The data are only a sample kept in the session: their file has not been found.
    absent: bool = False

    @classmethod
    def of(cls, data: Dataset, experiment: Experiment) -> "PreparedData":
        fitted = fit_transform(data, experiment.scaling, experiment.preparation)
        rows = TrainingSet.centred(data.values, fitted)
        prepared = cls(data, rows.transform)
        prepared.rows = rows
        return prepared

    @cached_property
    def rows(self) -> TrainingSet:
        return TrainingSet.within(self.data.values, self.transform)

    @cached_property
    def live_rows(self) -> np.ndarray:
        """The rows that are measured while a run plays, and for its history."""
        return spread_indices(len(self.data.values), LIVE_ROWS)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user on what preparing set aside."""
        data = self.data
        return outlier_notes(self.transform.warping, data.values, data.features, data.row_numbers)

    def without_outliers(self) -> Dataset:
        """The data to take means and ranges of."""
        values = self.transform.warping.without_far(self.data.values)
        return replace(self.data, values=values)

    def release(self) -> None:
        """Free the training copy until it is next needed."""
        self.__dict__.pop("rows", None)

    def take(self, data: Dataset) -> None:
        """Put the real data in place of the sample."""
        self.data, self.absent = data, False
        self.release()
        self.__dict__.pop("live_rows", None)
        self.__dict__.pop("notes", None)

    def check_present(self) -> None:
        if self.absent:
            raise GridlabError(
                f"The data file of this session, {self.data.name}, has moved or changed. "
                "Locate it to train on."
            )
