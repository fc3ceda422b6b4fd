"""The rows that a map is trained on."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows × features in the file's own units, with NaN for a missing value."""

    values: np.ndarray
    features: list[str]
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    name: str = "data"
    # The built-in distribution that the rows were drawn from, which can give more of them.
    distribution: str | None = None
    # The rows are all there is, not a sample of something larger.
    finite: bool = False
