"""A run's results as tables."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.scene import Scene
from gridlab.lab import history
from gridlab.lab.exports.segment_tables import named_clusters
from gridlab.lab.exports.table_file import Columns, OutputColumn
from gridlab.lab.measurement import history_measures
from gridlab.lab.moves import Moves
from gridlab.lab.placed import Placed
from gridlab.lab.run import Run
from gridlab.maps.pairs import pair_keys, pairs_of
from gridlab.measures.clustering.groups import group_sizes
from gridlab.measures.links import Placement
from gridlab.measures.odd_rows import culprits


def rows_table(
    run: Run,
    units: Collection[int] | None = None,
    clusters: Collection[int] | None = None,
    lines: np.ndarray | None = None,
) -> Columns:
    run.prepared.check_present()
    return _chosen(placed_table(run, run.data), units, clusters, lines)


def placed_table(run: Run, data: Dataset, more: Sequence[OutputColumn] = ()) -> Columns:
    """Where each row of `data` falls on the run's map. A row with no value falls nowhere."""
    map, segmentation = run.map, run.segmentation()
    values, names = _pixels(data.image) if data.image else _numbered(data)
    nearest = map.two_nearest(values)
    winners = nearest[:, 0]
    results = [
        OutputColumn("unit", winners),
        *(OutputColumn(each.name, each.cells[winners]) for each in _positions(map.positions)),
        *named_clusters(segmentation.names, segmentation.clusters.of_rows(nearest)),
        OutputColumn("error", map.distances(values, winners)),
    ]
    return [
        *names,
        *(each._replace(cells=np.ma.array(each.cells, mask=winners < 0)) for each in results),
        *more,
        *_features(data.features, values),
    ]


def told_table(run: Run, data: Dataset, lines: np.ndarray | None = None) -> Columns:
    """Another file's rows, with all that the map can tell of them."""
    if data.image:
        return placed_table(run, data)
    training = Placement.of(run.map, run.data.values)
    placed = Placed.of(run.map, data, run.data, training)
    # A sample, which stands in for a data file that has moved, must not pass for the training rows.
    told = [] if run.prepared.absent else [OutputColumn("odd", placed.odd), _odd_features(placed)]
    guesses = placed.filled if run.prepared.absent else placed.predictions | placed.filled
    told += [OutputColumn(name, _whole(cells)) for name, cells in guesses.items()]
    return _chosen(placed_table(run, data, told), lines=lines)


def odd_rows_table(run: Run, lines: np.ndarray | None = None) -> Columns:
    """The oddest first. An image's are the pixels that it was trained on, by their numbers."""
    rows = Placed.training_rows(run.map, run.data, run.topography().placement)
    lines = rows.oddest if lines is None else lines
    data = replace(run.data, image=None) if run.data.image and run.data.image.sampled else run.data
    return _chosen(placed_table(run, data, [_odd_features(rows)]), lines=lines)


def _odd_features(rows: Placed) -> OutputColumn:
    texts, odd = np.full(len(rows.odd), "", object), np.flatnonzero(rows.odd)
    features = rows.trained.features
    texts[odd] = [
        "; ".join(features[feature] for feature in named if feature >= 0)
        for named in culprits(rows.map, rows.data.values[odd], rows.winners[odd]).tolist()
    ]
    return OutputColumn("odd_features", texts)


def moves_table(
    data: Dataset, moves: Moves, names: Sequence[Sequence[str]], lines: np.ndarray
) -> Columns:
    """Rows with their segment in each of two runs, whose segments have these `names`."""
    table = _numbered(data)[1]
    for side, own, clusters in zip(("from", "to"), names, (moves.before, moves.after), strict=True):
        table += [
            each._replace(name=f"{side}_{each.name}") for each in named_clusters(own, clusters)
        ]
    return _chosen(table, lines=lines)


def _numbered(data: Dataset) -> tuple[np.ndarray, Columns]:
    labels = [OutputColumn(name, _whole(cells), own=False) for name, cells in data.labels.items()]
    return data.values, [OutputColumn("row", data.row_numbers), *labels]


def _whole(cells: np.ndarray) -> np.ndarray:
    """Codes are floats only to hold their gaps, and must not come out as 12345.0."""
    if cells.dtype.kind != "f":
        return cells
    filled = np.where(gaps := np.isnan(cells), 0, cells)
    whole = gaps.any() and (np.floor(filled) == filled).all() and abs(filled).max() < 2**53
    return np.ma.array(filled.astype(np.int64), mask=gaps) if whole else cells


def _pixels(scene: Scene) -> tuple[np.ndarray, Columns]:
    values, places = scene.every_pixel()
    return values, [OutputColumn("pixel_x", places[:, 1]), OutputColumn("pixel_y", places[:, 0])]


def units_table(
    run: Run,
    units: Collection[int] | None = None,
    clusters: Collection[int] | None = None,
    lines: np.ndarray | None = None,
) -> Columns:
    map = run.map
    table = [OutputColumn("unit", np.arange(map.lattice.units)), *_positions(map.positions)]
    if clusters is not None:
        run.prepared.check_present()
    if not run.prepared.absent:  # a sample's hits and clusters would pass for the data's
        segmentation = run.segmentation()
        table += named_clusters(segmentation.names, segmentation.clusters.of_units)
        table.append(
            OutputColumn("hits", group_sizes(map.nearest(run.data.values), map.lattice.units))
        )
    return _chosen(table + _features(run.data.features, map.weights), units, clusters, lines)


def links_table(run: Run) -> Columns:
    measured = run.topography()
    lattice = measured.map.lattice
    links, connections = (
        pair_keys(pairs, lattice.units) for pairs in (measured.links, lattice.connections)
    )
    keys = np.union1d(links, connections)
    pairs, strengths = pairs_of(keys, lattice.units), np.zeros(len(keys), np.int64)
    strengths[np.searchsorted(keys, links)] = measured.strengths
    return [
        OutputColumn("unit_1", pairs[:, 0]),
        OutputColumn("unit_2", pairs[:, 1]),
        OutputColumn("linked", np.isin(keys, links)),
        OutputColumn("connected", np.isin(keys, connections)),
        OutputColumn("strength", strengths),
        OutputColumn("lattice_distance", lattice.weak_distances(pairs)),
    ]


def phi_table(run: Run) -> Columns:
    k, phi = run.topography().phi.curve()
    return [OutputColumn("k", k), OutputColumn("phi", phi)]


def history_table(run: Run) -> Columns:
    records = history.complete(run)
    return [
        OutputColumn(name, np.array([record.get(name, np.nan) for record in records]))
        for name in ("epoch", "samples", *history_measures())
    ]


def _positions(positions: np.ndarray) -> Columns:
    if (positions % 1 == 0).all():
        positions = positions.astype(np.int64)
    return [OutputColumn(f"position_{axis}", cells) for axis, cells in enumerate(positions.T, 1)]


def _features(names: list[str], values: np.ndarray) -> Columns:
    return [
        OutputColumn(name, cells, own=False) for name, cells in zip(names, values.T, strict=True)
    ]


def _chosen(
    table: Columns,
    units: Collection[int] | None = None,
    clusters: Collection[int] | None = None,
    lines: np.ndarray | None = None,
) -> Columns:
    """Only these `lines`, in their order, and of them those of these units and clusters."""
    if lines is not None:
        table = [each._replace(cells=each.cells[lines]) for each in table]
    for name, wanted in (("unit", units), ("cluster", clusters)):
        if wanted is not None:
            cells = next(each.cells for each in table if each.own and each.name == name)
            table = _chosen(table, lines=np.isin(np.asarray(cells), list(wanted)))
    return table
