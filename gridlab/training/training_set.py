"""Rows as the training kernels take them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridlab.data.components import column_means, spread_sample
from gridlab.data.outliers import STRETCH, fenced, widest_span
from gridlab.data.transforms import Transform
from gridlab.data.warps import Warp
from gridlab.errors import GridlabError
from gridlab.kernels.compiler import as_input
from gridlab.kernels.nearest import Groups, group_rows
from gridlab.kernels.rows import narrowed, refuse_infinity
from gridlab.maps.lattice import Lattice
from gridlab.measures.clustering.hierarchy import Hierarchy
from gridlab.measures.clustering.sample import Sample
from gridlab.measures.clusters import ClusterTree
from gridlab.memory import require_memory

MAX_WEIGHTS = 1 << 28  # units × features
_BYTES_A_WEIGHT = 40  # at the peak of training and measuring


def _centre(sample: np.ndarray) -> np.ndarray:
    """The mean, or the median where an outlier has drawn the mean away from all the other rows."""
    mean, few = column_means(sample), spread_sample(sample, 15)
    few = np.sort(np.where(np.isfinite(few), few, mean), axis=0)
    low, median, high = few[[len(few) // 4, len(few) // 2, (3 * len(few) - 1) // 4]]
    return np.where(abs(mean - median) / 1000 > high - low, median, mean)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The rows that have at least one value, in the training space."""

    values: np.ndarray
    gaps: bool
    transform: Transform
    size: float  # of the largest value
    _groups: dict[int, Groups | None] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, values: np.ndarray, scale: np.ndarray | None = None) -> "TrainingSet":
        """Rows that need no warp but for their far outliers."""
        scale = np.ones(values.shape[1]) if scale is None else scale
        rows = cls.centred(values, Transform(np.zeros(len(scale)), scale))
        one_unit = bool((scale == 1).all())
        # The largest size comes free, and spares most data the search. An outlier draws the
        # centre a tenth of the way at most.
        if one_unit and rows.size * rows.transform.unit < 0.9 * STRETCH * widest_span(values):
            return rows
        warp = fenced(Warp(), values, one_unit)
        return cls.centred(values, replace(rows.transform, warping=warp)) if warp.fenced else rows

    @classmethod
    def centred(cls, values: np.ndarray, transform: Transform) -> "TrainingSet":
        """With the warp and the scale of `transform`, and a centre and unit that suit float32."""
        warped = transform.warp(values, "missing")
        centre = _centre(spread_sample(warped, 512))
        for column in np.flatnonzero(centre == 0):  # the sample may have missed a sparse column
            if np.isnan(warped[0, column]):
                centre[column] = column_means(warped[:, [column]])[0]
        transform = replace(transform, centre=centre, unit=1.0)
        if 1e-6 < (rows := cls._narrowed(warped, transform)).size < 1e12:
            return rows
        refuse_infinity(warped)
        size = float(np.nanmax(np.abs(transform.scaled(warped))))
        return cls._narrowed(warped, replace(transform, unit=2.0 ** math.frexp(size)[1]))

    @classmethod
    def within(cls, values: np.ndarray, transform: Transform) -> "TrainingSet":
        return cls._narrowed(transform.warp(values, "missing"), transform)

    @classmethod
    def _narrowed(cls, warped: np.ndarray, transform: Transform) -> "TrainingSet":
        require_memory(4 * warped.size + 48 * len(warped), "train on and measure these rows")
        gain = 1 / (transform.scale * transform.unit)
        narrow, missing, size = narrowed(warped, transform.centre, gain)
        if (empty := missing == warped.shape[1]).any():
            narrow, missing = narrow[~empty], missing[~empty]
        if len(narrow) < 2:
            raise GridlabError(
                f"Too few rows: training needs 2 with a value, and the data have {len(narrow)}."
            )
        return cls(as_input(narrow), bool(missing.any()), transform, size)

    def groups(self, units: int) -> Groups | None:
        """The rows grouped for searches among that many units. Every batch epoch asks again."""
        if units not in self._groups:
            self._groups.clear()
            self._groups[units] = group_rows(self.values, units)
        return self._groups[units]

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy.of(Sample.of(self.values))

    def cluster_tree(self, weights: np.ndarray, lattice: Lattice | None = None) -> ClusterTree:
        """The clusters for weights in the training space."""
        return ClusterTree.of(self.hierarchy, weights, lattice=lattice)

    def check_room(self, units: int) -> None:
        if units * (features := self.values.shape[1]) > MAX_WEIGHTS:
            raise GridlabError(
                f"{units:,} units of {features:,} features are past the limit of "
                f"{MAX_WEIGHTS:,} weights. Choose fewer units."
            )
        require_memory(_BYTES_A_WEIGHT * units * features, f"train {units:,} units")
