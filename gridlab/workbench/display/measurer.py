"""Keeps a run measured: quick glances while it plays, and everything once it rests."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gridlab.lab import history
from gridlab.lab.measurement import Measurement
from gridlab.lab.run import Run
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.colouring import valid_colouring
from gridlab.workbench.display.measured import Measured, pixel_nearest
from gridlab.workbench.display.projection import shown_rows

Task = Callable[[], object]


class Measurer:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._measured: Measured | None = None

    @property
    def measured(self) -> Measured | None:
        """The latest measures, unless they no longer fit the data or the units."""
        run, measured = self._run, self._measured
        if measured and (
            measured.data is not run.data
            or measured.topography.max_age != run.max_age
            or measured.measurement.state.lattice.units > run.state.lattice.units
        ):
            self._measured = None
        return self._measured

    @property
    def full_measurement(self) -> Measurement | None:
        """The measures of the present state on all rows, once they are there."""
        measured = self.measured
        fits = measured and self._run.is_current(measured.measurement)
        return measured.measurement if measured and fits else None

    def glance(self, choices: Choices) -> None:
        """Measure the newest checkpoint, which the history needs anyway, or else the present."""
        run, last = self._run, self.measured
        due = [
            state
            for segment, state in history.unrecorded(run)
            if segment is run.segment
            and state.moment <= run.state.moment
            and (last is None or last.measurement.state.moment < state.moment)
        ]
        if due:
            self._take(history.record(run, run.segment, due[-1]), choices)
        else:
            self._take(Measurement.live(run.map, run.state, run.prepared, run.max_age), choices)

    def next_task(self, choices: Choices) -> Task | None:
        """The most wanted measure of a run at rest, or None when all are there."""
        run = self._run
        lacking = (partial(history.record, run, *each) for each in history.unrecorded(run))
        return self._present_task(choices) or next(lacking, None)

    def settle(self, choices: Choices) -> None:
        """Take every measure of the present state."""
        while task := self._present_task(choices):
            task()

    def _present_task(self, choices: Choices) -> Task | None:
        run, measured = self._run, self.measured
        if measured is None or self.full_measurement is None:
            return lambda: self._take(run.measurement(), choices)
        if measured.tree is None:
            return partial(self._add_clusters, measured)
        return None if measured.measurement.complete else partial(self._complete, measured)

    def _take(self, measurement: Measurement, choices: Choices) -> None:
        data = self._run.data
        if measurement.rows is None and not self._run.untrained:
            measurement.topography.verdict  # noqa: B018  (worked out here, not by the window)
        rows = shown_rows(data) if measurement.rows is None else measurement.rows
        measured = Measured(measurement, data, rows, pixel_nearest(data, measurement.map))
        if valid_colouring(data, measurement.state.settings, choices.colour) == "cluster":
            self._add_clusters(measured)  # at once, or the grid would blink
        else:
            self._measured = measured

    def _add_clusters(self, measured: Measured) -> None:
        self._measured = replace(measured, tree=self._run.cluster_tree(measured.measurement.state))

    def _complete(self, measured: Measured) -> None:
        self._measured = replace(measured, measurement=self._run.measure())
