"""Frames of other moments of a run, for a strip of epochs."""

import copy
from collections.abc import Sequence

from gridlab.lab.run import Run
from gridlab.progress import report
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.presenter import Presenter


def frames_at(run: Run, choices: Choices, epochs: Sequence[int]) -> list[Frame]:
    """The run as each of `epochs` begins, on all its rows. The run itself stays where it is."""
    run = copy.copy(run)  # another cursor on the same timeline
    presenter, frames = Presenter(run), []
    for number, epoch in enumerate(epochs):
        for _ in run.scrub(min(epoch, run.leaf.states[-1].progress)):
            pass
        presenter.measurer.settle(choices)
        frames.append(presenter.frame(choices, playing=False))
        report(number / len(epochs))
    return frames
