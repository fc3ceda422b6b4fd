"""The segments in two tables: a line for each, and a column for each."""

import numpy as np
from PyQt6.QtGui import QColor

from gridlab.data.readable import percent, true_minus
from gridlab.lab.colour_scale import deviation_tint
from gridlab.lab.colours import category_colours
from gridlab.ui.panels.tables import Cell, TableView
from gridlab.ui.views.painting import packed
from gridlab.workbench.display.analysis import ClusterReport, PlacedRows


def _size(rows: int, total: int) -> Cell:
    return Cell(f"{rows:,} ({percent(rows / max(total, 1))})", rows)


def _swatches(report: ClusterReport) -> list[int]:
    return list(packed(category_colours(report.segmentation.count)).tolist())


def list_segments(table: TableView, report: ClusterReport, placed: PlacedRows | None) -> None:
    segmentation, profile, label = report.segmentation, report.profile, report.label

    def cell(number: int, column: int) -> Cell:
        name = segmentation.names[number]
        cells = [
            Cell(name, tip=f"{name}: cluster {number} in exports. Double-click to name it."),
            _size(profile.sizes[number], profile.sizes.sum()),
        ]
        if placed:
            cells.append(_size(placed.sizes[number], placed.sizes.sum()))
        if label:
            figure = None if label.commonest else label.figures[number]
            cells.append(Cell(label.text(number), figure, tip=f"All rows: {label.text(-1)}"))
        if column < len(cells):
            return cells[column]
        return Cell("   ".join(profile.apart(number)), tip="\n".join(profile.apart(number, True)))

    headers = [segmentation.noun.title(), "Rows"]
    if placed:
        headers.append("Placed")
    if label:
        headers.append(label.title)
    table.fill([*headers, "What sets it apart"], segmentation.count, cell, _swatches(report))


def profile_segments(table: TableView, report: ClusterReport) -> None:
    """The sizes, the features with the most telling first, and then the labels."""
    profile, labels, names = report.profile, report.labels, report.segmentation.names
    sizes = np.append(profile.sizes, profile.sizes.sum())

    def cell(line: int, column: int) -> Cell:
        number = column - 1 if column <= len(names) else -1  # −1 is all rows
        if line == 0:
            return Cell(f"{sizes[number]:,}", sizes[number]) if column else Cell("Rows")
        if line > len(profile.features):
            label = labels[line - 1 - len(profile.features)]
            figure = None if label.commonest else label.figures[number]
            return Cell(label.text(number), figure) if column else Cell(label.title)
        feature = profile.telling[line - 1]
        if column == 0:
            return Cell(profile.features[feature])
        if number < 0:
            return Cell(profile.text(feature, profile.overall[feature]), profile.overall[feature])
        mean, deviation = profile.means[number, feature], profile.deviations[number, feature]
        tip = true_minus(f"{deviation:+.1f} standard deviations from the mean of all rows")
        return Cell(profile.text(feature, mean), mean, QColor(*deviation_tint(deviation)), tip)

    lines = 1 + len(profile.features) + len(labels)
    swatches = dict(enumerate(_swatches(report), 1))
    table.fill(["Mean", *names, "All rows"], lines, cell, header_swatches=swatches)
