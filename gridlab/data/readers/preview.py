"""How a file was read, for the user to check before training on it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.names import shorten
from gridlab.data.read import LAYOUT_OPTIONS, Loaded, load
from gridlab.data.readers.assemble import levels_of
from gridlab.data.readers.bands import Raster
from gridlab.data.readers.roles import ROLE_OPTIONS, ColumnRole, Role
from gridlab.data.readers.sheets import SheetError
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.progress import check_interrupted, stage


@dataclass
class Summary:
    """A table's column or an image's band. The user edits its role, codes and levels."""

    name: str
    role: Role
    default: Role
    reason: str = ""
    span: str = ""
    missing: int = 0
    first: str = ""
    codes: list[str] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)
    evident: list[str] | None = field(default_factory=list)


@dataclass
class Preview:
    """As much as could be read: an error leaves the columns to be shown and corrected."""

    loaded: Loaded | None = None
    summaries: list[Summary] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    dataset: Dataset | None = None
    error: str = ""


def make_preview(source: Source, before: Loaded | None) -> Preview:
    """`before` is an earlier load of the same file, which is used again if its layout fits."""
    preview = Preview()
    try:
        layout = source.options.model_dump(include=LAYOUT_OPTIONS)
        if before and before.source.options.model_dump(include=LAYOUT_OPTIONS) == layout:
            preview.loaded = loaded = before.using(source.options)
        else:
            with stage(0, 0.85):
                preview.loaded = loaded = load(source)
        choices = loaded.choices()
        if isinstance(loaded.content, Raster):
            preview.summaries = _describe_bands(loaded.content, source)
        else:
            preview.sheets = loaded.content.sheets
            for choice in choices:
                check_interrupted()
                preview.summaries.append(_describe(choice))
        with stage(0.85, 1):
            preview.dataset = loaded.dataset(choices)
    except GridlabError as error:
        preview.error = str(error)
        if isinstance(error, SheetError):
            preview.sheets = error.sheets
    return preview


def column_options(summaries: list[Summary], image: bool) -> dict[str, Any]:
    """The options that give the columns these roles, codes and levels."""
    if image:
        bands = [number for number, band in enumerate(summaries, 1) if band.role == "feature"]
        return {"bands": bands if len(bands) < len(summaries) else []}
    options: dict[str, Any] = {
        option: [each.name for each in summaries if each.role == role != each.default]
        for role, option in ROLE_OPTIONS.items()
    }
    if options["features"]:  # This option lists all the features, not only the changes.
        options["features"] = [each.name for each in summaries if each.role == "feature"]
    options["ordered"] = {each.name: each.levels for each in summaries if each.role == "ordered"}
    options["column_missing"] = {s.name: s.codes for s in summaries if s.codes != s.evident}
    return options


def _span(numbers: np.ndarray) -> str:
    low, high = np.fmin.reduce(numbers, initial=np.nan), np.fmax.reduce(numbers, initial=np.nan)
    if np.isnan(low):
        return ""
    return f"always {low:.7g}" if low == high else f"{low:.7g} to {high:.7g}"


def _describe(choice: ColumnRole) -> Summary:
    column = choice.column
    summary = Summary(column.name, choice.role, choice.default, choice.reason)
    summary.codes, summary.levels = [*(choice.codes or []), *column.codes], choice.levels
    # What needs no option. A column that was told to have no codes must be told so again.
    summary.evident = None if choice.codes == [] else list(column.codes)
    summary.first = ",  ".join(shorten(" ".join(c.split()), 30) for c in column.cells(slice(8)))
    summary.missing = len(column.missing) - column.present
    if choice.role in ("categorical", "ordered"):
        try:
            levels = levels_of(column)
        except GridlabError:  # Too many: making the data set reports that.
            return summary
        summary.span, summary.levels = f"{len(levels):,} categories", choice.levels or levels
    elif column.numeric or choice.role == "feature":
        summary.span = _span(column.numbers)
        summary.missing += len(column.strays)
    return summary


def _describe_bands(raster: Raster, source: Source) -> list[Summary]:
    """Ranges are taken from a grid of pixels, so that a large scene shows at once."""
    step = 1 + int(np.sqrt(np.prod(raster.shape) / 250_000))
    window = np.s_[::step, ::step]
    summaries = []
    every = raster.choose(source.options.model_copy(update={"bands": []}))
    for number, band in enumerate(every.bands, 1):
        valid = Raster([band]).valid(window)
        chosen = not source.options.bands or number in source.options.bands
        summary = Summary(band.name, "feature" if chosen else "ignored", "feature")
        span = _span(band.pixels[window][valid].astype(float))
        summary.span = f"about {span}" if step > 1 else span
        summary.missing = round(float(1 - valid.mean()) * band.pixels.size)
        summary.first = ",  ".join(f"{value:g}" for value in band.pixels[0, :8].tolist())
        summaries.append(summary)
    return summaries
