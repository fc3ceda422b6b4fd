"""Choosing columns again from the rows that a session holds, when their file cannot give them."""

from dataclasses import replace

from gridlab.data.dataset import Dataset
from gridlab.data.leaving_out import leave_out
from gridlab.data.options import ReadOptions
from gridlab.data.read import Loaded
from gridlab.data.readers.numerals import typed_columns
from gridlab.data.readers.preview import Preview, Summary, make_preview
from gridlab.data.readers.table import Table
from gridlab.data.source import Source
from gridlab.errors import GridlabError


def training_columns(data: Dataset) -> dict[str, str]:
    """The column that each feature comes from."""
    encoded = {feature: each.column for each in data.encodings for feature in each.features}
    return {feature: encoded.get(feature, feature) for feature in data.features}


def held_options(data: Dataset) -> ReadOptions:
    """The options under which `held_preview` gives `data` as they are."""
    if data.image:
        return data.image.source.options
    return ReadOptions.of(
        features=list(dict.fromkeys(training_columns(data).values())),
        categorical=[each.column for each in data.encodings if each.kind == "categorical"],
        ordered={each.column: each.levels for each in data.encodings if each.kind == "ordered"},
    )


def held_preview(data: Dataset, options: ReadOptions, before: Loaded | None) -> Preview:
    """A preview as if the file had just the columns and rows of `data`."""
    if data.image:
        return Preview(
            None, [Summary(name, "feature", "feature") for name in data.features], (), data
        )
    # The missing codes were found when the file was read, and rows go once they have numbers.
    plain = options.model_copy(update={"keep_codes": True, "leave_out": None, "leave_out_rows": []})
    preview = make_preview(Source(options=plain), before or Loaded(_table(data), Source()))
    if chosen := preview.dataset:
        try:
            preview.dataset = leave_out(
                _rejoined(chosen, data, options), options.leave_out, options.leave_out_rows
            )
        except GridlabError as error:
            preview.dataset, preview.error = None, str(error)
    return preview


def _table(data: Dataset) -> Table:
    """A column of categories is among the labels too, in its own words."""
    encoded = {feature for each in data.encodings for feature in each.features}
    features = zip(data.features, data.values.T, strict=True)
    columns = {name: cells for name, cells in features if name not in encoded} | data.labels
    return Table(typed_columns(list(columns), list(columns.values()), None))


def _rejoined(chosen: Dataset, held: Dataset, options: ReadOptions) -> Dataset:
    """`chosen` with the history of `held`, and a source that gives it once the file is back."""
    source = held.source
    if source:
        old, kept = source.options, {*chosen.labels, *chosen.features}
        gone = [
            name for name in (*training_columns(held).values(), *held.labels) if name not in kept
        ]
        changes = held_options(chosen).model_dump(
            include={"features", "categorical", "ordered"}
        ) | {
            "labels": [
                name for name in chosen.labels if name not in training_columns(chosen).values()
            ],
            "ignored": list(dict.fromkeys(old.ignored + gone)),
            "missing": old.missing + options.missing,
            "column_missing": old.column_missing
            | {
                name: old.column_missing.get(name, []) + codes
                for name, codes in options.column_missing.items()
            },
        }
        source = replace(source, options=old.model_copy(update=changes))
    return replace(
        held,
        values=chosen.values,
        features=chosen.features,
        labels=chosen.labels,
        encodings=chosen.encodings,
        source=source,
    )
