"""Where a gallery entry's data come from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gridlab.data import distributions
from gridlab.data.dataset import Dataset
from gridlab.data.options import ReadOptions
from gridlab.data.read import read_data
from gridlab.data.stand_ins import STAND_INS
from gridlab.settings import Settings


class Drawn(Settings):
    """A sample of a built-in distribution."""

    distribution: str

    def generate(self, seed: int) -> Dataset:
        return distributions.generate(self.distribution, seed=seed)


class Listed(Settings):
    """A finite set, written out as each row under its label."""

    name: str
    label: str
    rows: dict[str, list[float]]

    def generate(self, seed: int) -> Dataset:
        values = np.array(list(self.rows.values()), np.float32)
        features = [f"x{number + 1}" for number in range(values.shape[1])]
        labels = {self.label: np.array(list(self.rows), object)}
        return Dataset(values, features, labels, self.name, finite=True)


class UserFiles(Settings):
    """The user's own file, or a synthetic stand-in."""

    asks_for: str
    several: bool = False
    stand_in: str
    # As many as the paper has. A file with more is read with the options `trimmed`.
    features: int
    trimmed: ReadOptions

    def generate(self, seed: int) -> Dataset:
        return STAND_INS[self.stand_in](seed)

    def read(self, files: Sequence[Path]) -> Dataset:
        paths = sorted(files)  # one-band files are named in the order of their bands
        data = read_data(paths)
        if len(data.features) <= self.features:
            return data
        return read_data(paths, **self.trimmed.given())
