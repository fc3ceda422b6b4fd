"""Changes to a run that is under way. Each is plain data, so it can be saved and replayed."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gridlab.data.components import spread_sample
from gridlab.data.dataset import Dataset
from gridlab.data.transforms import Transform
from gridlab.errors import GridlabError
from gridlab.lab.painted import PaintedData
from gridlab.lab.prepared import PreparedData
from gridlab.settings import Settings

_PROBES = 25  # rows around which the density of the data is taken
_FARTHEST = 1e13  # in the training space, where squares must stay within float32


def _check_near(values: np.ndarray) -> None:
    if np.nanmax(np.abs(values)) > _FARTHEST:
        raise GridlabError("That is too far from the data.")


class Retune(Settings):
    """New values for some of the training settings. With none, today's rule takes over."""

    kind: Literal["retune"] = "retune"
    changes: dict[str, Any]

    def __str__(self) -> str:
        return f"A change of {', '.join(self.changes) or 'rule'}"


class Drag(Settings):
    """One unit put at a new place, given in the file's units."""

    kind: Literal["drag"] = "drag"
    unit: int = Field(ge=0)
    to: tuple[float, ...]

    def __str__(self) -> str:
        return f"unit {self.unit} dragged"

    def applied(self, weights: np.ndarray, transform: Transform) -> np.ndarray:
        if self.unit >= len(weights) or len(self.to) != weights.shape[1]:
            raise GridlabError(f"The map has no unit {self.unit} with {len(self.to)} features.")
        weights = weights.copy()
        weights[self.unit] = transform.inward(np.array(self.to))
        _check_near(weights)
        return weights


class Stroke(Settings):
    """A brush stroke over two-feature data: an ellipse of `radii` at each of `dabs`."""

    kind: Literal["stroke"] = "stroke"
    dabs: tuple[tuple[float, float], ...] = Field(min_length=1, max_length=10_000)
    radii: tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)]]
    erase: bool = False

    def __str__(self) -> str:
        return "data erased" if self.erase else "data painted"

    def applied(self, prepared: PreparedData) -> PaintedData:
        values = prepared.data.values
        if not paintable(prepared.data):
            raise GridlabError("Only a table or distribution with two features can be painted.")
        if self.erase:
            removed, added = np.flatnonzero(self._covers(values, self.dabs)), np.empty((0, 2))
        else:
            removed, added = np.empty(0, np.int64), self._fill(self._usual_rows(values))
        painted = PaintedData(prepared, removed, added)
        _check_near(painted.rows.values)
        return painted

    def _covers(self, points: np.ndarray, dabs: Any) -> np.ndarray:
        inside = np.zeros(len(points), bool)
        for dab in dabs:
            inside |= (((points - dab) / self.radii) ** 2).sum(axis=1) <= 1
        return inside

    def _usual_rows(self, values: np.ndarray) -> int:
        """The rows under the brush where there are any, so that paint is as dense as the data."""
        counts = [self._covers(values, [row]).sum() for row in spread_sample(values, _PROBES)]
        return int(np.clip(np.quantile(counts, 0.75), 3, 2000))

    def _fill(self, rows_a_dab: int) -> np.ndarray:
        """Points of even density: each dab adds only where no earlier one has."""
        rng = np.random.default_rng(np.ravel(self.dabs).view(np.uint32))
        parts = []
        for done, dab in enumerate(self.dabs):
            radius, angle = np.sqrt(rng.random(rows_a_dab)), 2 * np.pi * rng.random(rows_a_dab)
            points = dab + (radius * [np.cos(angle), np.sin(angle)]).T * self.radii
            earlier = np.reshape(self.dabs[:done], (-1, 2))
            near = earlier[(np.abs(earlier - dab) < np.multiply(2, self.radii)).all(axis=1)]
            parts.append(points[~self._covers(points, near)])
        return np.vstack(parts)


def paintable(data: Dataset) -> bool:
    return len(data.features) == 2 and data.image is None and not data.encodings


Edit = Annotated[Retune | Drag | Stroke, Field(discriminator="kind")]
