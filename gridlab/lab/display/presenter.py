"""Turns one run into frames, and keeps its measures."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from gridlab.lab import history
from gridlab.lab.display.choices import Choices
from gridlab.lab.display.colouring import colouring, unit_texts, valid_colouring
from gridlab.lab.display.fields import field_borders
from gridlab.lab.display.frame import ClusterReport, Frame, SampleStep
from gridlab.lab.display.measured import Measured, pixel_units
from gridlab.lab.display.projection import Projection, valid_axes
from gridlab.lab.reading import Reading
from gridlab.lab.run import Run
from gridlab.lab.session import title
from gridlab.maps.map import Map
from gridlab.measures.clusters import cluster_tree
from gridlab.measures.clusters_profile import agreement, profile
from gridlab.training.state import Events, State

T = TypeVar("T")

_LIVE_FIELD_UNITS = 1100


class Presenter:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.measured: Measured | None = None
        self.before_sample: tuple[State[Any], Map] | None = None  # the state it led to, and the map
        self._max_age = run.max_age
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def _keep(self, name: str, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, worked out again only when `key` changes."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make()
        return self._kept[name][1]

    def projection(self, choices: Choices) -> Projection:
        run = self.run
        axes = valid_axes(run.data, choices.axes)
        return self._keep("projection", (run.data, axes), lambda: Projection.of(run.material, axes))

    def _map(self) -> Map:
        return self._keep("map", self.run.state, lambda: self.run.map)

    def _current(self) -> Measured | None:
        """The measures, unless they no longer fit the data or the units."""
        run, measured = self.run, self.measured
        if measured and (
            measured.data is not run.data
            or self._max_age != run.max_age
            or measured.reading.state.lattice.units > run.state.lattice.units
        ):
            self.measured = None
        return self.measured

    def full_reading(self) -> Reading | None:
        measured = self._current()
        fits = measured and measured.settled and measured.reading.state is self.run.state
        return measured.reading if measured and fits else None

    def _take(self, reading: Reading, choices: Choices) -> None:
        rows = self.projection(choices).rows if reading.rows is None else reading.rows
        data = self.run.data
        measured = Measured(reading, data, rows, pixel_units(data, reading.map))
        if self._colour(choices) == "cluster":  # at once, or the grid would blink
            self._cluster(measured)
        else:
            self.measured = measured
        self._max_age = self.run.max_age

    def _colour(self, choices: Choices) -> str:
        automatic = getattr(self.run.state.settings, "rule", None) == "automatic"
        return valid_colouring(self.run.data, choices.colour, automatic)

    def glance(self, choices: Choices) -> None:
        """Measure a run that is under way: its newest checkpoint, or else the present."""
        run, last = self.run, self._current()
        since = last.reading.state.moment if last else None
        due = [
            (segment, state)
            for segment, state in history.unrecorded(run)
            if segment is run.segment
            and state.moment <= run.state.moment
            and (not since or since < state.moment)
        ]
        if due:
            self._take(history.record(run, *due[-1]), choices)
        else:
            self._take(Reading.live(self._map(), run.state, run.material, run.max_age), choices)

    def _cluster(self, measured: Measured) -> None:
        values = measured.data.values if measured.settled else measured.data.values[measured.rows]
        self.measured = replace(measured, tree=cluster_tree(measured.reading.map, values))

    def settle(self, choices: Choices) -> None:
        while task := self._present_task(choices):
            task()

    def next_task(self, choices: Choices) -> Callable[[], object] | None:
        """The most wanted measure of a run at rest, or None when all are there."""
        missing = (
            partial(history.record, self.run, *each) for each in history.unrecorded(self.run)
        )
        return self._present_task(choices) or next(missing, None)

    def _present_task(self, choices: Choices) -> Callable[[], object] | None:
        run, reading = self.run, self.full_reading()
        if reading is None or (measured := self.measured) is None:
            return lambda: self._take(
                Reading.full(self._map(), run.state, run.material, run.max_age), choices
            )
        if measured.tree is None:
            return lambda: self._cluster(measured)
        if reading.product is None:
            return lambda: setattr(
                self, "measured", replace(measured, reading=reading.with_product())
            )
        return None

    def frame(self, choices: Choices, playing: bool) -> Frame:
        run, state, map = self.run, self.run.state, self._map()
        projection = self.projection(choices)
        projection.bounds  # noqa: B018  (worked out here, not on the window's thread)
        points = self._keep("points", (map, projection), lambda: projection.of_units(map))
        measured = self._clustered()
        key = self._colour(choices)
        # A colouring that comes from the measures stays as it is while only the weights move.
        basis = map if key == "umatrix" or key.startswith("feature:") else (map.lattice, measured)
        name, fields = choices.unit_labels, None
        if (
            choices.fields
            and projection.whole
            and not (playing and len(points) > _LIVE_FIELD_UNITS)
        ):
            fields = self._keep(
                "fields", (map, projection), lambda: field_borders(projection, points)
            )
        return Frame(
            run=run,
            title=title(run),
            data=run.data,
            experiment=run.experiment,
            state=state,
            phase=run.trainer.phase(state),
            map=map,
            projection=projection,
            points=points,
            events=self._pointed_out(playing),
            sample=self._sample(projection),
            fields=fields,
            colouring=self._keep(
                "colouring", (key, basis), lambda: colouring(key, run.data, map, measured)
            ),
            texts=self._keep("texts", (name, measured), lambda: unit_texts(name, measured))
            if measured and name and name in run.data.labels
            else {},
            measured=measured,
            marked_points=self._marked_points(projection, measured) if measured else None,
            cluster_report=self._cluster_report(measured, choices) if measured else None,
            selected_rows=self._keep("selected", (measured, units), lambda: measured.rows_of(units))
            if measured and (units := choices.selected)
            else np.empty((0, 2), int),
            parts=int(state.lattice.parts.max()) + 1,
        )

    def _clustered(self) -> Measured | None:
        measured, coarseness = self._current(), self.run.first.coarseness
        if measured is None or (tree := measured.tree) is None:
            return measured
        return self._keep(
            "clusters",
            (measured, coarseness),
            lambda: replace(measured, clusters=tree.clusters(coarseness)),
        )

    def _marked_points(self, projection: Projection, measured: Measured) -> Any:
        if measured.settled:
            return projection.points
        return self._keep("marked", projection, lambda: projection.of_rows(measured.rows))

    def _cluster_report(self, measured: Measured, choices: Choices) -> ClusterReport | None:
        if not (measured.settled and measured.clusters and measured.tree):
            return None
        data, nearest = measured.data, measured.reading.topography.placement.nearest
        clusters = measured.clusters
        of_rows = self._keep(
            "rows", clusters, lambda: clusters.of_rows(nearest[: len(data.values)])
        )
        label = (
            choices.agreement if choices.agreement in data.labels else next(iter(data.labels), None)
        )
        border = None
        if choices.border and max(choices.border) < len(clusters.of_units):
            tree, pair, coarseness = measured.tree, choices.border, self.run.first.coarseness
            border = self._keep("border", (clusters, pair), lambda: tree.explain(*pair, coarseness))
        rows = measured.rows
        return ClusterReport(
            self._keep("profiles", clusters, lambda: profile(of_rows, data)),
            label,
            self._keep(
                "agreement",
                (clusters, label),
                lambda: agreement(of_rows[rows], data.labels[label][rows]),
            )
            if label is not None
            else None,
            border,
        )

    def _pointed_out(self, playing: bool) -> Events:
        """While a run plays, an epoch's growth stays lit through the first half of the next."""
        state = self.run.state
        if not playing:
            return state.events
        start = self.run.segment.stored_before(state.moment.epoch, lambda stored: stored.progress)
        fresh = start.progress == state.moment.epoch and state.progress % 1 < 0.5
        return start.events if fresh and start.moment <= state.moment else state.events

    def _sample(self, projection: Projection) -> SampleStep | None:
        state, events = self.run.state, self.run.state.events
        if not self.before_sample or self.before_sample[0] is not state:
            return None
        if events.row is None or events.winner is None:
            return None
        material = self.run.material
        point = projection.project(material.space.outward(material.rows.values[[events.row]]))[0]
        return SampleStep(point, events.winner, projection.of_units(self.before_sample[1]))
