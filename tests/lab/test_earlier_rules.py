"""What an earlier rule trained is shown as it was saved, and carried on by today's rule."""

from dataclasses import replace

import numpy as np
import pytest

import gridlab
from gridlab.lab import timeline
from gridlab.lab.exports.recipe import as_python
from gridlab.training.methods import METHODS
from gridlab.workbench.player import Player
from tests.lab.sessions.make import som, started


def digests(run):
    return [state.weights.tobytes() for each in run.timeline.segments for state in each.states]


@pytest.fixture
def session(tmp_path, monkeypatch):
    """Saved half way, with a branch, and opened once the rule has changed."""
    run = started(gridlab.generate("square", 100), som(epochs=9))
    run.run_to(gridlab.Moment(2, 30))
    run.edit(gridlab.Drag(unit=0, to=(0.9, 0.9)))
    run.run_to(gridlab.Moment(5, 10))
    gridlab.Session(run).save(tmp_path / "a.gridlab")

    class Changed(METHODS["som"]):
        @classmethod
        def revision(cls, settings):
            return 99

        def step(self, state, most):
            return replace(super().step(state, most), weights=0 * state.weights)

    monkeypatch.setitem(METHODS, "som", Changed)
    return gridlab.Session.load(tmp_path / "a.gridlab")


def test_every_way_of_moving_shows_only_what_was_stored(session):
    run, player, stored = session.run, Player(session), digests(session.run)
    moves = [
        lambda: run.seek(gridlab.Moment(3, 50)),
        lambda: run.step_back("sample"),
        lambda: run.step_back("phase"),
        lambda: list(player.scrub(1.5)),
        lambda: list(player.step("sample")),
        lambda: run.seek_sample(420),
    ]
    for move in moves:
        move()
        assert run.state.weights.tobytes() in stored
    run.seek(gridlab.Moment(0))
    run.run_to(gridlab.Moment(5, 10))
    assert digests(run) == stored and run.state.weights.tobytes() == stored[-1]
    with pytest.raises(gridlab.GridlabError, match="another rule"):
        as_python(run)


def test_carrying_on_uses_todays_rule_and_keeps_the_past(session, tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_CHECKPOINTS", 1)
    stored = digests(session.run)
    session.run.run_to()
    session.save(tmp_path / "b.gridlab")
    run = gridlab.Session.load(tmp_path / "b.gridlab").run
    assert run.finished and not np.any(run.state.weights)
    assert [each.archived for each in run.timeline.segments] == [True, True, False]
    assert digests(run)[: len(stored)] == stored
