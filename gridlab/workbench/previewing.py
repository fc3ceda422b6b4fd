"""What the preview shows of a file and its preparation. This runs off the window's thread."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.curves import suggested_curve
from gridlab.data.dataset import Dataset
from gridlab.data.held import held_options, held_preview, training_columns
from gridlab.data.outliers import outlier_notes
from gridlab.data.preparation import PER_COLUMN, Curve, Preparation
from gridlab.data.read import Loaded
from gridlab.data.readers.preview import Preview, make_preview
from gridlab.data.scaling import ScalingMethod, by_feature, fit_transform
from gridlab.data.source import Source
from gridlab.data.warps import Warp
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted

_SAMPLED, _BINS = 5000, 24


class Shape(NamedTuple):
    """How a feature's values lie, once they are clipped and curved."""

    counts: np.ndarray
    suggestion: Curve | None


@dataclass(frozen=True)
class Outlook:
    """A preview, and what preparing makes of it."""

    source: Source
    preview: Preview
    # Why the rows come from the session and not from their file; None if they are the file's.
    held_because: str | None
    preparation: Preparation = field(default_factory=Preparation)
    warp: Warp = field(default_factory=Warp)
    notes: tuple[str, ...] = ()
    error: str = ""
    shapes: dict[str, Shape] = field(default_factory=dict)


def outlooks(
    source: Source,
    scaling: ScalingMethod,
    asked: Preparation,
    before: Outlook | None,
    held: Dataset | None,
) -> Iterator[Outlook]:
    """First what it takes to open the data, and then the same with its histograms."""
    if before and before.source is source:
        outlook = Outlook(source, before.preview, before.held_because)
    else:
        outlook = _read(source, before, held)
    if (data := outlook.preview.dataset) is None:
        yield replace(outlook, error=outlook.preview.error)
        return
    outlook = replace(outlook, preparation=_applicable(asked, data))
    try:
        warp = fit_transform(data, scaling, outlook.preparation).warping
        notes = outlier_notes(warp, data.values, data.features, data.row_numbers)
        outlook = replace(outlook, warp=warp, notes=notes)
    except GridlabError as error:
        outlook = replace(outlook, error=str(error))
    yield outlook
    yield replace(outlook, shapes=_shapes(data, outlook.warp))


def _read(source: Source, before: Outlook | None, held: Dataset | None) -> Outlook:
    loaded: Loaded | None = before.preview.loaded if before else None
    because = before.held_because if before else None
    if held and not before and (because := _unavailable(held)) is not None:
        source = replace(source, options=held_options(held))
    if held and because is not None:
        return Outlook(source, held_preview(held, source.options, loaded), because)
    preview = make_preview(source, loaded)
    if held and preview.loaded and preview.loaded.source.checksum != source.checksum:
        preview = Preview(error="The file has changed just now. Cancel, and try again.")
    return Outlook(source, preview, None)


def _unavailable(held: Dataset) -> str | None:
    if not held.source:
        return ""
    try:
        held.source.verify()
    except (GridlabError, OSError) as error:
        return (
            f"{error} These are the rows and columns that the session holds. "
            "To work on other contents, open their file."
        )
    return None


def spelt_out(asked: Preparation, data: Dataset) -> Preparation:
    """The same for `data`, with every column under its own name."""
    columns = list(training_columns(data).values())
    changes: dict[str, Any] = {
        option: {
            columns[feature]: value
            for feature, value in by_feature(data, getattr(asked, option)).items()
        }
        for option in PER_COLUMN
    }
    return asked.changed(**changes)


def _applicable(asked: Preparation, data: Dataset) -> Preparation:
    """Without the columns that do not train."""
    columns = set(training_columns(data).values())
    changes: dict[str, Any] = {
        option: {name: value for name, value in getattr(asked, option).items() if name in columns}
        for option in PER_COLUMN
    }
    return asked.changed(**changes)


def _shapes(data: Dataset, warp: Warp) -> dict[str, Shape]:
    sample = replace(warp, rows=None).forward(spread_sample(data.values, _SAMPLED), "missing")
    curved, shapes = warp.curves, {}
    for feature, name in enumerate(data.features):
        check_interrupted()
        values = sample[:, feature].astype(float)
        if len(values := values[np.isfinite(values)]):
            shares = (values - values.min()) / (np.ptp(values) or 1.0)
            counts = np.histogram(shares, _BINS, (0, 1))[0]
            shapes[name] = Shape(counts, None if feature in curved else suggested_curve(values))
    return shapes
