"""Turns one run into frames, working out only what has changed since the last."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from gridlab.lab.grid_geometry import grid_geometry
from gridlab.lab.run import Run
from gridlab.lab.session import title
from gridlab.maps.map import Map
from gridlab.training.state import Events, State
from gridlab.workbench.display.analysis import Analysis
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.colouring import Colouring, colouring, unit_texts, valid_colouring
from gridlab.workbench.display.fields import field_borders
from gridlab.workbench.display.frame import Frame, SampleStep
from gridlab.workbench.display.glyphs import Glyphs, RowForm, pies
from gridlab.workbench.display.measured import Measured
from gridlab.workbench.display.measurer import Measurer
from gridlab.workbench.display.projection import Projection, valid_axes
from gridlab.workbench.display.steps import Step, latest_step, playing_step, sample_step
from gridlab.workbench.display.tree import has_tree, row_tree

T = TypeVar("T")

_LIVE_FIELD_UNITS = 1100


class Presenter:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.measurer = Measurer(run)
        self.analysis = Analysis(run, self._keep)
        self.before_sample: tuple[State[Any], State[Any]] | None = None  # after it, and before
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def _keep(self, name: str, key: Hashable, make: Callable[..., T], *arguments: Any) -> T:
        """`make(*arguments)`, worked out again only when `key` changes."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make(*arguments)
        return self._kept[name][1]

    def frame(self, choices: Choices, playing: bool) -> Frame:
        run, state, keep = self.run, self.run.state, self._keep
        map = keep("map", state, run.map_of, state)
        axes = valid_axes(run.data, choices.axes)
        projection = keep(
            "projection", (run.prepared, run.data, axes), Projection.of, run.prepared, axes
        )
        projection.bounds  # noqa: B018  (worked out here, not on the window's thread)
        points = keep("points", (map, projection), projection.of_units, map)
        fields = None
        if (
            choices.fields
            and projection.whole
            and not (playing and len(points) > _LIVE_FIELD_UNITS)
        ):
            fields = keep("fields", (map, projection), field_borders, projection, points)

        measured, texts = self.analysis.segmented(self.measurer.measured), {}
        if measured and (label := choices.unit_labels) and label in run.data.labels:
            texts = keep("texts", (measured, label), unit_texts, label, measured)
        grid_geometry(state.lattice)  # also kept ready for the window
        form = keep("form", run.data, lambda: RowForm.of(run.prepared.without_outliers()))
        colours, tree = self._colouring(choices, map, measured), None
        if choices.tree and has_tree(run.data):
            tree = keep("tree", run.prepared, lambda: row_tree(map.scaled(run.data.values)))
        return Frame(
            run=run,
            title=title(run),
            data=run.data,
            notes=run.prepared.notes,
            experiment=run.experiment,
            state=state,
            phase=run.trainer.phase(state),
            map=map,
            projection=projection,
            points=points,
            events=self._pointed_out(playing),
            sample=self._sample(projection),
            step=self._step(playing),
            fields=fields,
            colouring=colours,
            texts=texts,
            form=form,
            glyphs=self._glyphs(choices, form, map, colours, measured),
            tree=tree,
            measured=measured,
            marked_points=self._marked_points(projection, measured) if measured else None,
            cluster_report=self.analysis.report(measured, choices),
            listing=self.analysis.listing(map, measured, choices),
            placed=self.analysis.placed(measured, projection),
            untrained=run.untrained,
            trained=run.trained,
            edits=run.edits,
        )

    def _colouring(self, choices: Choices, map: Map, measured: Measured | None) -> Colouring:
        data = self.run.data
        key = valid_colouring(data, self.run.state.settings, choices.colour)
        # A colouring that comes from the measures stays as it is while only the weights move.
        basis = map if key == "umatrix" or key.startswith("feature:") else (map.lattice, measured)
        return self._keep("colouring", (key, basis), colouring, key, data, map, measured)

    def _glyphs(
        self,
        choices: Choices,
        form: RowForm,
        map: Map,
        colours: Colouring,
        measured: Measured | None,
    ) -> Glyphs | None:
        kind = form.valid_kind(choices.glyph, colours)
        if kind == "plain" or choices.unit_labels in self.run.data.labels:
            return None
        if kind == "pies":
            assert measured
            rows = colours.of_rows, measured.winners
            return self._keep("glyphs", colours, pies, *rows, map.lattice.units)
        return self._keep("glyphs", (kind, form, map), form.glyphs, kind, map.weights)

    def _marked_points(self, projection: Projection, measured: Measured) -> np.ndarray:
        if measured.settled:
            return projection.points
        return self._keep("marked", projection, projection.of_rows, measured.rows)

    def _pointed_out(self, playing: bool) -> Events:
        """While a run plays, an epoch's growth stays lit through the first half of the next."""
        state = self.run.state
        if self.run.finished:
            return Events()
        if not playing:
            return state.events
        start = self.run.segment.stored_before(state.moment.epoch, lambda stored: stored.progress)
        fresh = start.progress == state.moment.epoch and state.progress % 1 < 0.5
        return start.events if fresh and start.moment <= state.moment else state.events

    def _before_sample(self) -> State[Any] | None:
        """The state before the present one, if a step of one sample has led here."""
        state = self.run.state
        if not self.before_sample or state.events.row is None or self.run.finished:
            return None
        after, before = self.before_sample
        return before if after is state and before.lattice is state.lattice else None

    def _step(self, playing: bool) -> Step:
        run, state = self.run, self.run.state
        if playing:
            return playing_step(state, self._pointed_out(playing))
        if before := self._before_sample():
            return self._keep("sample", state, sample_step, run, before)
        return self._keep("step", (state, run.leaf), latest_step, run)

    def _sample(self, projection: Projection) -> SampleStep | None:
        before, events = self._before_sample(), self.run.state.events
        if before is None or events.row is None or events.winner is None:
            return None
        prepared = self.run.prepared
        row = prepared.transform.unscaled(prepared.rows.values[[events.row]])
        point = projection.project(row)[0]
        return SampleStep(point, events.winner, projection.of_units(self.run.map_of(before)))
