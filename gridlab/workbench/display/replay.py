"""Frames of other moments of a run, for a strip of epochs."""

import copy
from collections.abc import Sequence

from gridlab.lab.run import Run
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
