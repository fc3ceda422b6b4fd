"""What the Inspector lists, written to a file or left out of the data."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.errors import GridlabError
from gridlab.lab.exports.kinds import EXPORTS, export
from gridlab.lab.exports.table_file import write_table
from gridlab.lab.exports.tables import odd_rows_table, rows_table, told_table, units_table
from gridlab.lab.run import Run
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.listing import Listing


@dataclass(frozen=True, eq=False)
class ListedRows:
    """A listing as the user saw it. The run may have played on since."""

    frame: Frame
    listing: Listing
    choices: Choices

    def _cursor(self, run: Run) -> Run:
        """At the map that the list was made on."""
        if run.data is not self.frame.data:
            raise GridlabError("The data have changed since these rows were listed. Try again.")
        cursor = copy.copy(run)
        of_rows = self.frame.measured if self.listing.kind != "units" else None
        cursor.state = of_rows.measurement.state if of_rows else self.frame.state
        return cursor

    def _selection(self) -> dict[str, Any]:
        """The selected clusters, or else units, as the argument that restricts an export."""
        measured = self.frame.measured
        if measured and (clusters := measured.chosen_clusters(self.choices)):
            return {"clusters": clusters}
        return {"units": self.choices.selected or None}

    def write(self, run: Run, path: Path) -> None:
        """The listed lines in their order, or the whole selection where they are a sample of it."""
        EXPORTS["rows"].check_path(path, ())
        run, listing = self._cursor(run), self.listing
        if listing.kind == "placed" and self.frame.placed:
            # In the file's order, unless the user has sorted them.
            lines = listing.lines if self.choices.sort else np.sort(listing.lines)
            write_table(told_table(run, self.frame.placed.placed.data, lines), path)
        elif listing.kind == "units":
            write_table(units_table(run, lines=listing.lines), path)
        elif listing.kind == "odd":
            write_table(odd_rows_table(run, listing.lines), path)
        elif listing.sample is not None or (run.data.image and run.data.image.sampled):
            export(run, "rows", path, **self._selection())
        else:
            write_table(rows_table(run, lines=listing.lines), path)

    def numbers(self, run: Run, picked: list[int]) -> np.ndarray:
        """The picked lines' rows, or else all that are listed or that those are a sample of."""
        run, listing = self._cursor(run), self.listing
        entries = listing.lines[picked] if picked else listing.lines
        if listing.sample is None:
            return run.data.row_numbers[entries]
        if picked or listing.kind == "odd" or self.choices.search.strip():
            return run.data.row_numbers[listing.sample[entries]]
        return rows_table(run, **self._selection())[0].cells
