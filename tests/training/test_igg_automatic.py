from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from gridlab import IGG
from gridlab.data.distributions import CROSS, generate
from gridlab.lab.edits import Retune, Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.training.igg.trainer import IggTrainer
from gridlab.training.igg_settings import IggSettings
from gridlab.training.state import Moment, Phase
from gridlab.training.training_set import TrainingSet
from tests.benchmarks import clusters as families


def states(values, **settings):
    """The state after each phase."""
    trainer = IggTrainer(TrainingSet.of(values))
    found = [trainer.start(IggSettings(**settings))]
    while trainer.phase(found[-1]) is not Phase.FINISHED:
        found.append(trainer.step(found[-1], 10**9))
    return found


def many_blobs():
    blob = np.arange(1000) % 25
    return np.random.default_rng(0).normal(np.column_stack(np.divmod(blob, 5)) * 10), blob


@pytest.mark.skipif(not families.FCPS.is_dir(), reason="the FCPS files are not at hand")
@pytest.mark.parametrize("scaled", [False, True])
def test_the_fcps_sets_are_solved_with_no_settings(scaled):
    scores = []
    for path in sorted(families.FCPS.glob("*.csv")):
        values, truth = families.read_fcps(path)
        labels = IGG(random_state=0).fit_predict(scale(values) if scaled else values)
        scores.append(adjusted_rand_score(truth, labels))
    assert min(scores) >= 0.75 and np.mean(scores) >= 0.9


@pytest.mark.parametrize("seed", range(4))
def test_the_cross_is_covered_and_the_fourth_arm_cut_off(seed):
    igg = IGG(max_units=100, random_state=seed)
    cross = igg.fit(generate("cross", 2000, seed).values).map_
    # A part has no slit, so it may round an inner corner off, by a part of a cell of 0.06.
    assert families.beyond(families.along_connections(cross), CROSS) < 0.06 / 4
    values, fourth = families.arms(seed, 2000)
    arms = igg.fit(values).map_
    assert arms.lattice.parts.max() == 1
    assert adjusted_rand_score(fourth, arms.lattice.parts[arms.nearest(values)]) == 1


def test_each_of_many_clusters_gets_a_part_of_its_own():
    values, truth = many_blobs()
    igg = IGG(random_state=0).fit(values)
    assert adjusted_rand_score(truth, igg.labels_) == 1
    assert adjusted_rand_score(igg.map_.lattice.parts, igg.clusters_.of_units) == 1


@pytest.mark.parametrize("values", [many_blobs()[0], families.spirals(0, 1000)[0]])
def test_the_grid_stays_drawable_and_the_events_tell_every_change(values):
    run = states(values)
    for before, state in pairwise(run):
        grid, events = state.lattice, state.events
        assert len(np.unique(grid.positions, axis=0)) == grid.units
        assert (np.abs(np.subtract(*grid.positions[grid.connections.T])).sum(axis=1) == 1).all()
        old = before.lattice
        moved = (old.positions != grid.positions[: old.units]).any(axis=1)
        assert events.moved == tuple(np.flatnonzero(moved))
        if events.laid_out:
            assert "laid out anew" in events.why
        elif state.moment.step == 0:
            was, now = ({*map(tuple, each.connections.tolist())} for each in (old, grid))
            assert ({*events.joined}, {*events.cut}) == (now - was, was - now)
        else:
            assert events.grown == tuple(range(old.units, grid.units))
    assert any(state.events.moved for state in run)


@pytest.mark.parametrize("limit", [4, 5, 23, 150])
def test_a_limit_is_reached_and_never_passed(limit):
    run = states(many_blobs()[0][:100], max_units=limit)
    assert max(state.lattice.units for state in run) == run[-1].lattice.units == limit
    assert IggTrainer.remark(run[-1]) == f"Growth stopped at the limit of {limit} units."


def test_growth_stops_when_more_units_no_longer_help():
    small, large = (states(generate("square", rows).values) for rows in (1000, 20_000))
    assert 16 < small[-1].lattice.units < 100 < large[-1].lattice.units < 400
    assert small[-1].memory.need < 1 and "no more error than chance" in IggTrainer.remark(small[-1])
    growing = [state for state in small if state.events.grown]
    assert all(IggTrainer.remark(state) is None for state in growing)
    assert all(state.memory.need is None or state.memory.need >= 1 for state in growing)


def test_growth_that_would_go_on_stops_at_five_times_the_root_of_the_rows():
    last = states(many_blobs()[0])[-1]
    assert last.lattice.units == 158 and last.memory.need > 1
    assert "for this many rows" in IggTrainer.remark(last)


def test_painted_rows_start_growth_again():
    run = Run.start(generate("square", 2000), Experiment())
    run.run_to()
    units = run.state.lattice.units
    run.edit(Stroke(dabs=tuple((2 + k / 10, 2) for k in range(10)), radii=(0.05, 0.05)))
    run.edit(Retune(changes=run.trainer.prolonged(run.state)))
    run.run_to()
    assert run.state.lattice.units > units
    assert run.clusters().count == run.state.lattice.parts.max() + 1 == 2


def test_a_saved_run_ends_as_an_unbroken_one(tmp_path):
    whole, broken = (Run.start(generate("blobs", 600), Experiment()) for _ in range(2))
    whole.run_to()
    broken.run_to(Moment(9))
    for _ in range(4):
        Session(broken).save(tmp_path / "run.gridlab")
        broken = Session.load(tmp_path / "run.gridlab").run
        broken.run_to(broken.after("phase"))
    broken.run_to()
    np.testing.assert_array_equal(broken.state.weights, whole.state.weights)
    np.testing.assert_array_equal(broken.map.positions, whole.map.positions)
    assert (broken.state.memory, broken.state.events) == (whole.state.memory, whole.state.events)
