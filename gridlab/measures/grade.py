"""The grade of a map, and its cause. docs/verdict.md lists the rules."""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING

import numpy as np

from gridlab.maps.lattice import Regular
from gridlab.measures.defects import Defects, lattice_dimension, shortcuts, twist
from gridlab.measures.structure import sampled_variance

if TYPE_CHECKING:
    from gridlab.measures.topography import Topography

# Shares of the rows. Where the data have more dimensions than the lattice, some folds are forced.
_TANGLED, _TANGLED_AND_SCATTERED = 0.03, 0.10
_WINDING = 0.015
_SEAM = 0.005
_CUT_APART, _CUTS = 0.10, 0.02
_CRUMPLED = 0.10
# Shares of the connections.
_MOSTLY_TORN, _MISSHAPEN, _GAPS = 0.5, 0.25, 0.05
_BRIDGING = 0.01
_AGED_OUT = 0.05
_TWISTED = 0.4
_SHORTCUT_LINES = 2  # right across the sheet
_SHRUNKEN, _SHRUNKEN_UNITS = 0.9, 25  # of what four centres explain; on at least so many units
# Of the variance that is left unexplained in shuffled columns.
_LITTLE_STRUCTURE, _FEW_GROUPS = 0.85, 0.6
_LEAST_SHUFFLED = 10  # rows


class Grade(StrEnum):
    PRESERVED = "preserved"
    SOUND = "sound"
    POOR = "poor"
    UNDECIDED = "undecided"


class Cause(Enum):
    NONE = auto()
    # Of a sound map
    LOCAL = auto()
    UNSETTLED = auto()
    DIMENSION = auto()
    SEAM = auto()
    GAPS = auto()
    CUTS = auto()
    LITTLE_STRUCTURE = auto()
    # Of a poor one
    SHRUNKEN = auto()
    TOO_FEW_AXES = auto()
    TOO_MANY_AXES = auto()
    TANGLED = auto()
    TWISTED = auto()
    OUT_OF_ORDER = auto()
    ACROSS_LAYERS = auto()
    MISSHAPEN = auto()
    CUT_APART = auto()
    # Of no decision
    FEW_ROWS = auto()
    MISSING_VALUES = auto()
    AGEING = auto()


@dataclass(frozen=True)
class Diagnosis:
    grade: Grade
    cause: Cause
    defects: Defects | None = None  # None where the grade did not need them
    data_axes: int = 0  # the data's dimension, to the nearest whole number


def is_preserved(t: "Topography") -> bool:
    e = t.evidence
    return t.phi(0) == 0 and not e.severed and t.enough_data and e.linking_rows > 0


def diagnose(t: "Topography") -> Diagnosis:
    if _is_shrunken(t):
        return Diagnosis(Grade.POOR, Cause.SHRUNKEN)
    if is_preserved(t):
        return Diagnosis(Grade.PRESERVED, Cause.NONE)
    defects = Defects.of(t.map, t.made, t.phi, t.evidence, t.hits)
    axes = t.map.weights.shape[1] if math.isnan(t.dimension) else max(round(t.dimension), 1)
    if cause := _fault(t, defects, axes):
        return Diagnosis(Grade.POOR, cause, defects, axes)
    if cause := _doubt(t, axes):
        return Diagnosis(Grade.UNDECIDED, cause, defects, axes)
    return Diagnosis(Grade.SOUND, _blemish(t, defects, axes), defects, axes)


def _fault(t: "Topography", d: Defects, data_axes: int) -> Cause | None:
    """What another run would clearly do better, if anything."""
    lattice, axes = t.map.lattice, lattice_dimension(t.map.lattice)
    regular = isinstance(lattice, Regular)
    wrapped = isinstance(lattice, Regular) and lattice.wrapped
    tangled = d.far_folded >= _TANGLED and d.far_folded + d.scattered >= _TANGLED_AND_SCATTERED
    curved = data_axes == axes < t.map.weights.shape[1]
    if axes == 1 and data_axes > 1 and d.far_folded >= _WINDING:
        return Cause.TOO_FEW_AXES
    if regular and axes > data_axes and (d.torn >= _MISSHAPEN or d.folded >= _CRUMPLED):
        return Cause.TOO_MANY_AXES
    if axes == 1 and curved and d.far_folded >= _SEAM and d.bridging >= _BRIDGING:
        return Cause.ACROSS_LAYERS
    if tangled:
        return Cause.TANGLED
    if d.cut >= _CUT_APART:
        return Cause.CUT_APART
    if axes == data_axes == 2 and d.folded and not wrapped and twist(t.map, t.hits) >= _TWISTED:
        return Cause.TWISTED if regular else Cause.OUT_OF_ORDER
    if axes > 1 and curved and _cuts_across(t, d):
        return Cause.ACROSS_LAYERS
    if regular and d.torn >= (_MISSHAPEN if axes == data_axes == 2 else _MOSTLY_TORN):
        return Cause.MISSHAPEN
    return None


def _cuts_across(t: "Topography", d: Defects) -> bool:
    """A sheet on a sphere has a seam too, but takes no shortcut."""
    if d.far_folded < _SEAM:
        return False
    share = shortcuts(t.map, t.values, t.placement.winners)
    return share * len(t.map.connections) >= _SHORTCUT_LINES * math.sqrt(t.evidence.units)


def _is_shrunken(t: "Topography") -> bool:
    """A wide σ reaches Φ ≡ 0 by drawing the map together, so this is asked before all else."""
    e = t.evidence
    # Four centres would fit a handful of rows better than any map does.
    if not isinstance(t.map.lattice, Regular) or not _SHRUNKEN_UNITS <= e.units <= e.distinct_rows:
        return False
    explained = sampled_variance(t.map, t.values, t.placement.winners)
    return explained < _SHRUNKEN and explained < _SHRUNKEN * t.fit.by_four


def _doubt(t: "Topography", data_axes: int) -> Cause | None:
    """Why a fault could be there and not show, if it could."""
    e = t.evidence
    if e.aged_out > _AGED_OUT * len(t.map.connections):
        return Cause.AGEING
    if e.distinct_rows < e.units and e.linking_rows < e.rows / 2:
        return Cause.MISSING_VALUES
    if t.finite:
        return None
    # A chain that winds through more dimensions has folds that few rows miss.
    winding = lattice_dimension(t.map.lattice) == 1 and data_axes > 1
    if e.distinct_rows < e.units or (winding and e.sparse):
        return Cause.FEW_ROWS
    return None


def _blemish(t: "Topography", d: Defects, data_axes: int) -> Cause:
    axes = lattice_dimension(t.map.lattice)
    if has_little_structure(t):
        return Cause.LITTLE_STRUCTURE
    if d.torn >= _GAPS:
        return Cause.GAPS
    if d.cut >= max(_CUTS, d.far_folded):
        return Cause.CUTS
    if d.far_folded >= _SEAM:
        return Cause.DIMENSION if data_axes > axes else Cause.SEAM
    return Cause.LOCAL if d.folded or t.enough_data else Cause.UNSETTLED


def has_little_structure(t: "Topography") -> bool:
    # A plane is shown whole, whether or not its two columns have to do with each other.
    columns = np.count_nonzero(np.ptp(t.map.weights, axis=0))
    if columns <= max(lattice_dimension(t.map.lattice), 2) or t.evidence.rows < _LEAST_SHUFFLED:
        return False
    if t.fit.coarsely < _FEW_GROUPS:  # a fine map fits a few groups as well when they are shuffled
        return False
    return 1 - t.fit.explained > _LITTLE_STRUCTURE * (1 - t.fit.shuffled)
