"""Changes to a run's segments and to their number, which can be undone."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gridlab.lab.run import Run
from gridlab.lab.segmentation import Cut, Segmentation
from gridlab.training.state import State


class _Version(NamedTuple):
    named: Segmentation | None
    cut: Cut


class _Change(NamedTuple):
    run: Run
    state: State[Any]
    before: _Version
    after: _Version
    stroke: object


def _version(run: Run) -> _Version:
    return _Version(run.named, run.cut)


def _put(run: Run, version: _Version) -> None:
    run.measure_as(run.first.changed(**version.cut._asdict()))
    run.named = version.named


class SegmentEdits:
    """A change can be undone until the map moves on. Then Undo is the timeline's again."""

    def __init__(self) -> None:
        self._done: list[_Change] = []
        self._undone: list[_Change] = []

    def edit(
        self, run: Run, change: Callable[[Segmentation], Segmentation], stroke: object = None
    ) -> Segmentation:
        """As a `stroke` of the brush grows, it takes its own earlier place."""
        if stroke and self.can_undo(run) and self._done[-1].stroke is stroke:
            self.undo(run)
        before, old = _version(run), run.segmentation()
        if (new := change(old)) is not old:
            run.adopt(new)
            self._note(run, before, stroke)
        return new

    def cut(self, run: Run, **settings: Any) -> None:
        """Ask for another `n_clusters` or `coarseness`."""
        before = _version(run)
        run.measure_as(run.first.changed(**settings))
        if run.cut != before.cut:
            self._note(run, before)

    def _note(self, run: Run, before: _Version, stroke: object = None) -> None:
        kept = [each for each in self._done if each.state is each.run.state]
        self._done = [*kept, _Change(run, run.state, before, _version(run), stroke)]
        self._undone = []

    def can_undo(self, *runs: Run | None) -> bool:
        return bool(self._done) and _at(self._done[-1], runs, self._done[-1].after)

    def can_redo(self, *runs: Run | None) -> bool:
        return bool(self._undone) and _at(self._undone[-1], runs, self._undone[-1].before)

    def undo(self, *runs: Run | None) -> bool:
        """Returns whether one of `runs` had a change to undo."""
        if possible := self.can_undo(*runs):
            self._undone.append(last := self._done.pop())
            _put(last.run, last.before)
        return possible

    def redo(self, *runs: Run | None) -> bool:
        if possible := self.can_redo(*runs):
            self._done.append(last := self._undone.pop())
            _put(last.run, last.after)
        return possible


def _at(change: _Change, runs: tuple[Run | None, ...], version: _Version) -> bool:
    run = change.run
    return run in runs and run.state is change.state and _version(run) == version
