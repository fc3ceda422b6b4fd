import numpy as np
import pytest

from gridlab import GridlabError
from gridlab.data.distributions import generate
from gridlab.lab import history, timeline
from gridlab.lab.colour_scale import limits
from gridlab.lab.edits import Drag, Retune, Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.training.igg_settings import IggSettings
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Moment
from gridlab.workbench.player import PACED_SECONDS, Player

METHODS = {
    "online": SomSettings(shape=(5, 5), epochs=6),
    "batch": SomSettings(shape=(5, 5), epochs=6, method="batch"),
    "paper": IggSettings(rule="paper", max_units=12),
    "automatic": IggSettings(),
}


def started(method, **changes):
    return Run.start(
        generate("cross", 500), Experiment(training=METHODS[method].changed(**changes))
    )


@pytest.mark.parametrize("stride", ["phase", "epoch"])
@pytest.mark.parametrize("method", METHODS)
def test_stepping_back_retraces_the_steps_and_both_equal_running(method, stride):
    run, whole, trail = started(method), started(method), []
    whole.run_to()
    while not run.finished:
        trail.append(run.state)
        run.run_to(run.after(stride))
    np.testing.assert_array_equal(run.state.weights, whole.state.weights)
    for state in reversed(trail):
        run.step_back(stride)
        assert run.state.moment == state.moment
        np.testing.assert_array_equal(run.state.weights, state.weights)


@pytest.mark.parametrize("method", METHODS)
def test_a_replay_makes_the_edits_again(method):
    run = started(method)
    edits = [
        Drag(unit=1, to=(0.9, 0.9)),
        Retune(changes={"sigma_end": 0.3}),
        Stroke(dabs=[(0.1, 0.1)], radii=(0.1, 0.1)),
    ]
    for epoch, edit in enumerate(edits, 1):
        run.run_to(Moment(epoch, 7))
        run.edit(edit)
    run.run_to()
    end = run.state
    run.seek(Moment(0))
    assert len(run.data.values) == 500
    run.run_to()
    np.testing.assert_array_equal(run.state.weights, end.weights)
    assert len(run.timeline.branches(run.leaf)) == 2  # the whole way, and its unedited start
    assert [mark.kind for mark in history.marks(run)].count("edit") == 3


@pytest.mark.parametrize(("cap", "most"), [("MAX_BYTES", 4000), ("MAX_CHECKPOINTS", 8)])
def test_the_timeline_stays_under_its_cap_and_every_epoch_can_be_reached(monkeypatch, cap, most):
    monkeypatch.setattr(timeline, cap, most)
    run, passed = started("online", epochs=300), []
    for epoch in range(301):
        run.run_to(Moment(epoch))
        passed.append(run.state.weights)
        assert len(run.segment.states) <= 11
    for epoch in np.random.default_rng(0).permutation(301).tolist():
        run.seek(Moment(epoch))
        np.testing.assert_array_equal(run.state.weights, passed[epoch])


def test_more_epochs_carry_on_from_the_present_sigma():
    run = started("online")
    run.run_to(Moment(3))
    before = run.state.schedule.at(run.state.samples)
    run.edit(Retune(changes={"epochs": 50}))
    assert run.state.schedule.at(run.state.samples) == before
    run.run_to()
    assert run.state.schedule.at(run.state.samples)[0] == pytest.approx(
        run.state.settings.sigma_end
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Retune(changes={"shape": (3, 3)}), "fresh start"),
        (Drag(unit=2, to=(0, 1e19)), "too far"),
        (Stroke(dabs=[(1e19, 0)], radii=(1, 1)), "too far"),
        (Drag(unit=25, to=(0, 0)), "no unit 25"),
        (Stroke(dabs=[(0.5, 0.5)], radii=(9, 9), erase=True), "Too few rows"),
    ],
)
def test_an_impossible_edit_changes_nothing(edit, cause):
    run = started("online")
    with pytest.raises(GridlabError, match=cause):
        run.edit(edit)
    assert run.untouched


@pytest.mark.parametrize("method", METHODS)
def test_play_paces_a_small_run(method, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("gridlab.workbench.player.time.monotonic", lambda: clock[0])
    player = Player(Session(started(method, **({"epochs": 30} if method == "batch" else {}))))
    player.play(1)
    while player.speed:
        clock[0] += player.tick()
    assert clock[0] == pytest.approx(PACED_SECONDS, abs=5)


def test_one_outlier_does_not_flatten_the_colours():
    assert limits(np.append(np.linspace(0, 1, 50), [1e6, np.nan])) == (0, 1)
    assert limits(np.append(np.zeros(50), 3)) == (0, 3)
