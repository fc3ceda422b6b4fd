import numpy as np
import pytest

from gridlab.data.distributions import generate
from gridlab.lab.edits import Retune
from gridlab.lab.experiment import Experiment
from gridlab.lab.session import Session
from gridlab.measures.topography import topography
from gridlab.training.methods import train
from gridlab.training.schedule import Schedule
from gridlab.training.som import guidance
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

STRIP = generate("strip", 8000)
CHAIN = SomSettings(shape=(64,), guided=True)
both_methods = pytest.mark.parametrize("method", ["online", "batch"])


def measured(data, settings):
    return topography(train(TrainingSet.of(data.values), settings), data.values)


def sigma(state):
    return state.schedule.at(state.samples)[0]


@both_methods
@pytest.mark.parametrize("seed", range(3))
def test_a_guided_chain_stays_straight_where_the_plain_one_folds(method, seed):
    settings = CHAIN.changed(method=method, seed=seed)
    guided, plain = measured(STRIP, settings), measured(STRIP, settings.changed(guided=False))
    assert plain.phi(1) > 0
    assert guided.phi(0) == 0
    assert guided.quantization_error <= 2 * plain.quantization_error


@both_methods
@pytest.mark.parametrize(
    ("shape", "rows"),
    [((16, 16), 8000), ((16, 16), 500), ((64,), 8000)],
    ids=["preserved", "torn by sampling", "preserved only by collapsing"],
)
def test_on_a_square_guidance_changes_nothing(method, shape, rows):
    data, settings = generate("square", rows), CHAIN.changed(shape=shape, method=method)
    guided, plain = measured(data, settings), measured(data, settings.changed(guided=False))
    np.testing.assert_array_equal(guided.map.weights, plain.map.weights)


def test_ageing_keeps_noise_from_steering():
    data, settings = generate("noisy-curve"), CHAIN.changed(epochs=4)
    misled, aged = (measured(data, settings.changed(guide_max_age=age)) for age in (None, 14))
    assert aged.quantization_error < misled.quantization_error / 1.5


@both_methods
def test_slices_do_not_matter_and_every_rise_is_flagged(method):
    trainer, rng = SomTrainer(TrainingSet.of(STRIP.values)), np.random.default_rng(0)
    state = start = trainer.start(CHAIN.changed(method=method))
    rises = 0
    while not trainer.reached(state):
        before, state = state, trainer.step(state, int(rng.choice([1, 37, 5000])))
        assert state.events.sigma_raised == (sigma(state) > 1.001 * sigma(before))
        rises += state.events.sigma_raised
    assert rises
    np.testing.assert_array_equal(state.weights, trainer.run(start).weights)


def test_folds_that_no_sigma_cures_end_at_the_planned_sigma():
    settings = CHAIN.changed(sigma_start=4, sigma_end=1).resolved(1000)
    schedule, sample, seen = Schedule(0, 6000, (4, 1), (0.5, 0.01)), 0, []
    while not schedule.guide.abandoned:
        sample += 100
        schedule, _ = guidance.steered(schedule, settings, sample, 100, folded=sample > 4000)
        seen.append(schedule.at(sample)[0])
    assert max(seen[40:]) == pytest.approx(4)  # it rose to its start, and no further
    assert schedule.at(max(schedule.end, schedule.guide.until))[0] == pytest.approx(1)


def test_a_saved_run_resumes_with_its_marks(tmp_path):
    session = Session.start(STRIP, Experiment(training=CHAIN))
    while not session.run.state.schedule.guide.folded:
        session.run.advance()
    session.save(tmp_path / "run.gridlab")
    resumed = Session.load(tmp_path / "run.gridlab")
    for each in (session, resumed):
        each.run.run_to()
    np.testing.assert_array_equal(resumed.map.weights, session.map.weights)
    assert resumed.run.segment.marks == session.run.segment.marks
    assert {mark.kind for mark in resumed.run.segment.marks} == {"sigma raised"}


def test_more_epochs_keep_a_raised_sigma_and_switching_off_lets_it_fall():
    run = Session.start(STRIP, Experiment(training=CHAIN)).run
    run.run_to()
    raised = sigma(run.state)
    run.edit(Retune(changes={"epochs": 15}))
    run.run_to()
    assert sigma(run.state) >= raised > 1.5
    run.edit(Retune(changes={"epochs": 20, "guided": False}))
    run.run_to()
    assert sigma(run.state) == pytest.approx(1)
