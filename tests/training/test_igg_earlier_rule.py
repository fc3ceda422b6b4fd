"""Runs that 0.1.0 saved: its automatic rule is gone, and its paper's rule is today's."""

from pathlib import Path

import numpy as np
import pytest

from gridlab import Moment, Session
from gridlab.lab.edits import Retune
from gridlab.training.igg.growth import neighbour_pairs

UNFINISHED = Path(__file__).parents[1] / "lab" / "sessions" / "format-1.gridlab"
# 12 units on 300 rows of the cross, with 2 settling epochs.
FINISHED = Path(__file__).with_name("finished-0.1.0.gridlab")


def automatic_run(path):
    session = Session.load(path)
    return session.rival or session.run, session.runs().index(session.rival or session.run)


@pytest.mark.parametrize("path", [UNFINISHED, FINISHED], ids=["unfinished", "finished"])
def test_the_stored_checkpoints_are_shown_unchanged(path):
    run, number = automatic_run(path)
    assert run.segment.archived
    shown = []
    for moment in [state.moment for state in run.segment.states]:
        run.seek(moment)
        shown.append(run.state)
    with np.load(path) as stored:
        weights, cells = (stored[f"run{number}/segment0/{key}"] for key in ("weights", "positions"))
    np.testing.assert_array_equal(np.vstack([state.weights for state in shown]), weights)
    np.testing.assert_array_equal(np.vstack([state.lattice.positions for state in shown]), cells)


@pytest.mark.parametrize("path", [UNFINISHED, FINISHED], ids=["unfinished", "finished"])
def test_an_old_run_carries_on_by_todays_rule(path):
    run, _ = automatic_run(path)
    last = run.state
    assert run.finished == (path is FINISHED)
    if run.finished:
        run.edit(Retune(changes=run.trainer.prolonged(run.state)))
    run.run_to()
    old, new = run.timeline.segments
    assert old.states[-1] is last and not new.archived
    assert "laid out" in {mark.kind for mark in new.marks}
    assert len(run.state.lattice.connections) == len(neighbour_pairs(run.state.lattice))


def test_the_papers_rule_trains_its_stored_checkpoints_again():
    runs = Session.load(UNFINISHED).runs()
    run = next(each for each in runs if getattr(each.state.settings, "rule", "") == "paper")
    first = run.timeline.segments[0]
    run.go_to(first, first.states[0])
    assert not first.archived and first.states[-1].moment > Moment(2)
    again = run.trainer.run(first.states[0], first.states[-1].moment)
    np.testing.assert_allclose(again.weights, first.states[-1].weights, atol=1e-5)
