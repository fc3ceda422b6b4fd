"""A second table with the features of the one that a map was trained on."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gridlab.data.components import chunk_extremes
from gridlab.data.dataset import Dataset, Encoding
from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.assemble import Input, build
from gridlab.data.readers.codes import as_measured
from gridlab.data.readers.roles import choose_roles
from gridlab.data.readers.table import Column, Table
from gridlab.data.source import Source
from gridlab.errors import GridlabError

_INVENTED = re.compile(r"column\d+")


def assemble_like(table: Table, trained: Dataset, source: Source, name: str) -> Dataset:
    if not table.rows:
        raise GridlabError("The table has no rows.")
    inherited = trained.source.options if trained.source else ReadOptions()
    options = source.options
    options = options.model_copy(update={"missing": inherited.missing + options.missing})
    if table.sparse:
        held = {column.name for column in table.columns}
        zeros = np.zeros(table.rows)
        absent = [Column.of_numbers(name, zeros) for name in trained.features if name not in held]
        table = replace(table, columns=table.columns + absent)
    choices = choose_roles(table, options)
    encoding_of = {feature: each for each in trained.encodings for feature in each.features}
    wanted = {
        encoding.column if (encoding := encoding_of.get(feature)) else feature: encoding
        for feature in trained.features
    }
    names = Names([column.name for column in table.columns])
    exported = {"unit", "cluster", "error"} <= names.exact.keys()
    sought = [_as_exported(column, names, wanted) if exported else column for column in wanted]
    found = [names.by_name(column) for column in sought]
    features = [index for index, choice in enumerate(choices) if choice.role == "feature"]
    notes = []
    # Where one side has no names, only the order can match the columns.
    invented = all(_INVENTED.fullmatch(column) for column in wanted)
    nameless = invented or not table.named or trained.source is None or trained.image is not None
    shifted = invented and not table.named and not inherited.features and found != features
    if len(features) == len(wanted) and (shifted or (nameless and set(found) == {None})):
        indices = features
        notes.append("The columns cannot be matched by name, so they are taken in their order.")
    else:
        indices = names.match(sought, "this table")
    inputs: list[Input] = []
    ends = dict(zip(trained.features, _ends(trained.values), strict=True))
    for (column, encoding), index in zip(wanted.items(), indices, strict=True):
        codes = inherited.column_missing.get(column)
        cells = table.columns[index].without(options.missing + (choices[index].codes or []))
        cells = cells.without(codes or [])
        if not encoding:
            cells = as_measured(cells, options, find_codes=codes != [], beside=ends[column])
        inputs.append((replace(cells, name=column), encoding))
    plain = {index for index, (_, encoding) in zip(indices, inputs, strict=True) if not encoding}
    labels = [
        choice.column
        for index, choice in enumerate(choices)
        if index not in plain and choice.role != "ignored"
    ]
    return build(table, inputs, labels, source, name, notes)


def _ends(values: np.ndarray) -> np.ndarray:
    """Features × their least and greatest value."""
    extremes = chunk_extremes(values)
    return np.column_stack([np.fmin.reduce(extremes), np.fmax.reduce(extremes)])


def _as_exported(column: str, names: Names, wanted: Mapping[str, Encoding | None]) -> str:
    """An export of rows renames a column that is called like one of its own, or a formula."""
    encoding = wanted[column]
    # An ordered column comes twice: its words, and then its ranks under one more "_data".
    again = "_data" if encoding and encoding.kind == "ordered" else ""
    renamed = (name for name in (f"{column}_data", f"'{column}") if name not in wanted)
    return next((name for name in renamed if name + again in names.exact), column)
