"""A run's segments as tables: their profile, and the rows that two runs put in different ones."""

from collections.abc import Sequence

import numpy as np

from gridlab.data.labels import groupings, label_kinds
from gridlab.lab.exports.table_file import Columns, OutputColumn
from gridlab.lab.run import Run
from gridlab.lab.segmentation import Segmentation
from gridlab.measures.clustering.profiles import LabelProfile, Profile


def profiles_of(run: Run, segmentation: Segmentation) -> tuple[Profile, list[LabelProfile]]:
    """Of the features, and of every label that groups the rows."""
    data, kinds = run.data, label_kinds(run.data)
    nearest = run.topography().placement.nearest[: len(data.values)]
    members = segmentation.clusters.of_rows(nearest), segmentation.count
    return Profile.of(*members, run.prepared.without_outliers()), [
        LabelProfile.of(*members, name, kinds[name], data.labels[name]) for name in groupings(kinds)
    ]


def segments_table(run: Run) -> Columns:
    segmentation = run.segmentation()
    profile, labels = profiles_of(run, segmentation)
    return [
        *named_clusters(segmentation.names, np.arange(segmentation.count)),
        OutputColumn("rows", profile.sizes),
        OutputColumn("share", profile.shares),
        *(column for label in labels for column in _label_columns(label)),
        *(
            OutputColumn(*each, own=False)
            for each in zip(profile.features, profile.means.T, strict=True)
        ),
    ]


def named_clusters(names: Sequence[str], numbers: np.ndarray) -> Columns:
    return [OutputColumn("cluster", numbers), OutputColumn("cluster_name", numbers, words=names)]


def _label_columns(label: LabelProfile) -> Columns:
    if not label.commonest:
        return [OutputColumn(f"{label.name}_{label.kind}", label.figures[:-1], own=False)]
    return [
        OutputColumn(f"{label.name}_commonest", np.array(label.commonest[:-1], object), own=False),
        OutputColumn(f"{label.name}_share", label.figures[:-1], own=False),
    ]
