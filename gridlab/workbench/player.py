"""Moves a session's runs through time, a rival in step with the run in front."""

import math
import time
from collections.abc import Iterator

from gridlab.lab.edits import Retune
from gridlab.lab.run import Run, Stride
from gridlab.lab.session import Session
from gridlab.lab.timeline import moment_at

PACED_SECONDS = 15  # how long a whole run plays at speed 1
FRAME_SECONDS = 1 / 90
_LEAST_SLICE = 16  # samples


class Player:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.speed: float | None = None  # None at rest; infinity for as fast as can be
        self._due = self._then = self._samples_a_second = 0.0

    @property
    def _leader(self) -> Run:
        """The run in front or, once that has finished, a rival that has not."""
        run, rival = self.session.run, self.session.rival
        return rival if rival and run.finished and not rival.finished else run

    @property
    def finished(self) -> bool:
        return self._leader.finished

    def play(self, speed: float) -> None:
        self._leader.prepared.check_present()
        if self.finished:
            self.prolong()
        self.speed, self._due, self._then = speed, self._leader.state.progress, time.monotonic()

    def change_speed(self, speed: float) -> None:
        if self.speed:
            self.play(speed)

    def finish(self) -> None:
        if not self.finished:
            self.play(math.inf)

    def prolong(self) -> None:
        run = self.session.run
        run.edit(Retune(changes=run.trainer.prolonged(run.state)))

    def pause(self) -> None:
        self.speed = None

    def tick(self) -> float:
        """Train for up to a frame's time. Returns the seconds that are left to wait."""
        assert self.speed
        run, now = self._leader, time.monotonic()
        deadline, due = now + FRAME_SECONDS, math.inf
        if math.isfinite(self.speed):
            pace = self.speed * run.trainer.expected_epochs(run.state) / PACED_SECONDS
            # Time lost to slow work is not made up for, and a jump on the timeline is followed.
            self._due += pace * min(now - self._then, 0.1)
            due = self._due = min(
                max(self._due, run.state.progress - 1), run.state.progress + pace * 0.1
            )
        self._then = now
        while not run.finished and (left := deadline - time.monotonic()) > FRAME_SECONDS / 8:
            if not self._slice(run, due, left):
                break
        self.align()
        if self.finished:
            self.pause()
        elif self._leader is not run:
            self._due = self._leader.state.progress
        return max(deadline - time.monotonic(), 0) if math.isfinite(due) else 0

    def _slice(self, run: Run, due: float, seconds: float) -> bool:
        """Train toward the epoch `due` for about so long. Returns False if it is there already."""
        before, began = run.state, time.monotonic()
        samples = max(self._samples_a_second * seconds, _LEAST_SLICE)
        until = moment_at(before, min(due, before.progress + samples / before.epoch_samples))
        if until <= before.moment:
            return False
        run.advance(until)
        if (seen := run.state.samples - before.samples) >= _LEAST_SLICE and (
            took := time.monotonic() - began
        ):
            self._samples_a_second = seen / took
        return True

    def align(self) -> None:
        """Bring the rival to as many samples as the run in front has seen."""
        run, rival = self.session.run, self.session.rival
        if not rival or rival.prepared.absent:
            return
        farthest = rival.leaf.states[-1]
        if not run.finished or farthest.samples <= run.state.samples:
            rival.seek_sample(run.state.samples)
        else:  # past the end of the run in front, the rival goes on alone
            rival.go_to(rival.leaf, farthest)

    def step(self, stride: Stride) -> Iterator[None]:
        self.pause()
        run = self._leader
        until = run.after(stride)
        while not run.finished and run.state.moment < until:
            run.advance(until)
            yield
        self.align()

    def step_back(self, stride: Stride) -> None:
        self.pause()
        self.session.run.step_back(stride)
        self.align()

    def scrub(self, progress: float) -> Iterator[None]:
        run = self.session.run
        self.pause()
        if run.prepared.absent:
            run.jump(progress, lambda state: state.progress)
            return
        yield from run.scrub(progress)
        self.align()

    def reset(self) -> None:
        """Go back to the start, under the present settings and data."""
        run = self.session.run
        self.pause()
        if run.leaf.parent and not run.imported:
            self.session.replace_run(Run.start(run.prepared, run.experiment))
        else:
            root = run.timeline.root
            run.go_to(root, root.states[0])
        self.align()


class Speedometer:
    """The samples a second of a playing run, taken over half a second at a time."""

    def __init__(self) -> None:
        self._since: float | None = None
        self._seen, self._rate = 0, 0.0

    def read(self, samples: int, playing: bool) -> float:
        now = time.monotonic()
        if not playing or samples < self._seen:
            self._since, self._seen, self._rate = None, samples, 0.0
        elif self._since is None:
            self._since, self._seen = now, samples
        elif now - self._since > 0.5:
            self._rate = (samples - self._seen) / (now - self._since)
            self._since, self._seen = now, samples
        return self._rate
