"""A run's results as tables."""

from collections.abc import Collection

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.scene import Scene
from gridlab.lab import history
from gridlab.lab.exports.table_file import Column, Columns
from gridlab.lab.measurement import history_measures
from gridlab.lab.run import Run
from gridlab.maps.pairs import pair_keys, pairs_of


def rows_table(run: Run, units: Collection[int] | None = None) -> Columns:
    run.prepared.check_present()
    return _of_units(placed_table(run, run.data), units)


def placed_table(run: Run, data: Dataset) -> Columns:
    """Where each row of `data` falls on the run's map. A row with no value falls nowhere."""
    map = run.map
    values, names = _pixels(data.image) if data.image else _numbered(data)
    nearest = map.two_nearest(values)
    winners = nearest[:, 0]
    results = [
        Column("unit", winners),
        *(Column(each.name, each.cells[winners]) for each in _positions(map.positions)),
        Column("cluster", run.clusters().of_rows(nearest)),
        Column("error", map.distances(values, winners)),
    ]
    return [
        *names,
        *(Column(each.name, np.ma.array(each.cells, mask=winners < 0)) for each in results),
        *_features(data.features, values),
    ]


def _numbered(data: Dataset) -> tuple[np.ndarray, Columns]:
    labels = [Column(name, _whole(cells), own=False) for name, cells in data.labels.items()]
    return data.values, [Column("row", data.row_numbers), *labels]


def _whole(cells: np.ndarray) -> np.ndarray:
    """Codes are floats only to hold their gaps, and must not come out as 12345.0."""
    if cells.dtype.kind != "f":
        return cells
    filled = np.where(gaps := np.isnan(cells), 0, cells)
    whole = gaps.any() and (np.floor(filled) == filled).all() and abs(filled).max() < 2**53
    return np.ma.array(filled.astype(np.int64), mask=gaps) if whole else cells


def _pixels(scene: Scene) -> tuple[np.ndarray, Columns]:
    values, places = scene.every_pixel()
    return values, [Column("pixel_x", places[:, 1]), Column("pixel_y", places[:, 0])]


def units_table(run: Run, units: Collection[int] | None = None) -> Columns:
    map = run.map
    table = [Column("unit", np.arange(map.lattice.units)), *_positions(map.positions)]
    if not run.prepared.absent:  # a sample's hits and clusters would pass for the data's
        hits = np.bincount(map.nearest(run.data.values) + 1, minlength=map.lattice.units + 1)[1:]
        table += [Column("cluster", run.clusters().of_units), Column("hits", hits)]
    return _of_units(table + _features(run.data.features, map.weights), units)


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
        Column("unit_1", pairs[:, 0]),
        Column("unit_2", pairs[:, 1]),
        Column("linked", np.isin(keys, links)),
        Column("connected", np.isin(keys, connections)),
        Column("strength", strengths),
        Column("lattice_distance", lattice.weak_distances(pairs)),
    ]


def phi_table(run: Run) -> Columns:
    k, phi = run.topography().phi.curve()
    return [Column("k", k), Column("phi", phi)]


def history_table(run: Run) -> Columns:
    records = history.complete(run)
    return [
        Column(name, np.array([record.get(name, np.nan) for record in records]))
        for name in ("epoch", "samples", *history_measures())
    ]


def _positions(positions: np.ndarray) -> Columns:
    if (positions % 1 == 0).all():
        positions = positions.astype(np.int64)
    return [Column(f"position_{axis}", cells) for axis, cells in enumerate(positions.T, 1)]


def _features(names: list[str], values: np.ndarray) -> Columns:
    return [Column(name, cells, own=False) for name, cells in zip(names, values.T, strict=True)]


def _of_units(table: Columns, units: Collection[int] | None) -> Columns:
    if units is None:
        return table
    unit = next(each.cells for each in table if each.own and each.name == "unit")
    chosen = np.isin(np.asarray(unit), list(units))
    return [each._replace(cells=each.cells[chosen]) for each in table]
