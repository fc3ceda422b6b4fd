"""A second table with the features of the one that a map was trained on."""

import re
from dataclasses import replace

from gridlab.data.dataset import Dataset
from gridlab.data.names import Names
from gridlab.data.options import ReadOptions
from gridlab.data.readers.assemble import Input, build
from gridlab.data.readers.roles import choose_roles
from gridlab.data.readers.table import Table
from gridlab.data.source import Source
from gridlab.errors import GridlabError

_INVENTED = re.compile(r"column\d+")


def assemble_like(table: Table, trained: Dataset, source: Source, name: str) -> Dataset:
    if not table.rows:
        raise GridlabError("The table has no rows.")
    inherited = trained.source.options if trained.source else ReadOptions()
    options = source.options
    options = options.model_copy(update={"missing": inherited.missing + options.missing})
    choices = choose_roles(table, options)
    encoding_of = {feature: each for each in trained.encodings for feature in each.features}
    wanted = {
        encoding.column if (encoding := encoding_of.get(feature)) else feature: encoding
        for feature in trained.features
    }
    names = Names([column.name for column in table.columns])
    # An export of rows has renamed the features that were called like its own columns.
    exported = {"unit", "cluster", "error"} <= names.exact.keys()
    renamed = names.exact.keys() - wanted.keys() if exported else set()
    sought = [f"{column}_data" if f"{column}_data" in renamed else column for column in wanted]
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
    for (column, encoding), index in zip(wanted.items(), indices, strict=True):
        codes = inherited.column_missing.get(column, [])
        inputs.append((replace(choices[index].column.without(codes), name=column), encoding))
    plain = {index for index, (_, encoding) in zip(indices, inputs, strict=True) if not encoding}
    labels = [
        choice.column
        for index, choice in enumerate(choices)
        if index not in plain and choice.role != "ignored"
    ]
    return build(table, inputs, labels, source, name, notes)
