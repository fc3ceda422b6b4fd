"""Frames of other moments than the present: for a strip of epochs, a film or a comparison."""

import copy
from collections.abc import Sequence

from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.maps.lattice import Grid
from gridlab.progress import report
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.presenter import Presenter


def frames_at(run: Run, choices: Choices, epochs: Sequence[int]) -> list[Frame]:
    """The run at each of `epochs`; a growing grid once it has organised. The run stays put."""
    run = copy.copy(run)  # another cursor on the same timeline
    presenter, frames, end = Presenter(run), [], run.leaf.states[-1].progress
    for number, epoch in enumerate(epochs):
        for _ in run.scrub(min(epoch, end)):
            pass
        if isinstance(run.state.lattice, Grid) and epoch + 1 <= end:
            run.seek(run.after("phase"))
        presenter.measurer.settle(choices)
        frames.append(presenter.frame(choices, playing=False))
        report(number / len(epochs))
    return frames


def film(run: Run, choices: Choices, count: int) -> list[Frame]:
    """Frames at even steps from the start of the present branch to as far as it has come."""
    run = copy.copy(run)
    presenter, frames, end = Presenter(run), [], run.leaf.states[-1].progress
    for number in range(count if end else 1):
        for _ in run.scrub(end * number / (count - 1)):
            pass
        presenter.measurer.glance(choices)
        frames.append(presenter.frame(choices, playing=True))
        report(number / count)
    return frames


def cursor_at(snapshot: Snapshot) -> Run:
    run = copy.copy(snapshot.run)
    run.first, run.named = snapshot.experiment, snapshot.named
    run.least_rows = int(snapshot.record["rows"])
    run.return_to(snapshot.segment, snapshot.state)
    return run


def compared_frames(runs: Sequence[Run], choices: Choices) -> list[Frame]:
    """With all their measures, on the same rows."""
    presenters = [Presenter(run) for run in runs]
    while any(each.measurer.full_measurement is None for each in presenters):
        for presenter in presenters:
            presenter.measurer.settle(choices)
        match_rows(presenters)
    return [each.frame(choices, playing=False) for each in presenters]


def match_rows(presenters: Sequence[Presenter]) -> None:
    """Have maps that stand side by side measured on the same rows of a distribution."""
    if len(presenters) < 2:
        return
    measurements = filter(None, (each.measurer.full_measurement for each in presenters))
    rows = max((each.topography.evidence.rows for each in measurements), default=0)
    for presenter in presenters:
        presenter.run.least_rows = max(presenter.run.least_rows, rows)
