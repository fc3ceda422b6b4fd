import numpy as np
import pytest

from gridlab.data.distributions import generate
from gridlab.kernels.order import sample_order
from gridlab.maps.lattice import Grid
from gridlab.training.igg import growth
from gridlab.training.igg.trainer import IggTrainer
from gridlab.training.igg_settings import IggSettings
from gridlab.training.state import Moment, Phase
from gridlab.training.training_set import TrainingSet
from tests import reference


def trainer_on(name):
    return IggTrainer(TrainingSet.of(generate(name, 2000).values))


def test_the_neighbourhood_runs_along_connections_and_the_error_restarts():
    trainer = trainer_on("blobs")
    state = trainer.run(
        trainer.start(
            IggSettings(rule="paper", max_units=60, least_samples=300, samples_per_unit=10)
        ),
        Moment(25),
    )
    assert state.lattice.parts.max() > 0
    count = state.epoch_samples
    weights, errors = reference.online(
        trainer.rows.values[sample_order(0, 2000, state.samples, count)],
        state.weights,
        reference.steps(state.lattice.connections, state.lattice.units),
        np.geomspace(1, 0.35, count),
        np.geomspace(0.08, 0.02, count),
    )
    organised = trainer.run(state, Moment(25, count))
    np.testing.assert_allclose(organised.weights, weights, atol=1e-5)
    np.testing.assert_allclose(organised.errors, errors, rtol=1e-3)


def test_growth_follows_equations_2_and_3():
    #  0 1 2      Unit 1 has cells free above and below.
    #      3      The one below also borders unit 3, connected or not.
    grid = Grid(np.array([(0, 0), (0, 1), (0, 2), (1, 2)]), np.array([(0, 1), (2, 3)]))
    weights = np.array([[1.0], [10.0], [100.0], [1000.0]], np.float32)
    grown, new = growth.grow(grid, weights, 1, room=9)
    assert dict(zip(map(tuple, grown.positions[4:].tolist()), new[4:, 0], strict=True)) == {
        (1, 1): (10 + 1000) / 2,
        (-1, 1): 3 * 10 - (1 + 100),
    }
    assert grown.connections.tolist() == [[0, 1], [1, 4], [1, 5], [2, 3]]
    assert growth.grow(grid, weights, 1, room=1)[0].units == 5


def test_only_a_boundary_unit_grows():
    plus = Grid(np.array([(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]), np.empty((0, 2), int))
    assert growth.error_unit(plus, np.array([9.0, 1, 3, 2, 1])) == 2


def test_rewiring_joins_the_near_cuts_the_far_and_lets_new_units_wait():
    line = Grid(np.array([(0, x) for x in range(6)]), np.array([(0, 1), (2, 3), (4, 5)]))
    weights = np.array([[0], [1], [1.5], [9], [12], [99]], np.float32)
    absolute = growth.rewire(line, weights, 5, connect=1, disconnect=5, relative=False)
    assert (absolute.joined.tolist(), absolute.cut.tolist()) == ([[1, 2]], [[2, 3]])
    assert absolute.grid.connections.tolist() == [[0, 1], [1, 2], [4, 5]]
    relative = growth.rewire(line, weights, 5, connect=1, disconnect=2, relative=True)  # of 4.25
    assert (relative.joined.tolist(), relative.cut.tolist()) == ([[1, 2], [3, 4]], [])


@pytest.mark.parametrize("limit", [4, 5, 23])
def test_an_epoch_has_three_phases_until_the_limit_and_then_two(limit):
    trainer = trainer_on("cross")
    state, phases = trainer.start(IggSettings(rule="paper", max_units=limit)), ""
    while (phase := trainer.phase(state)) is not Phase.FINISHED:
        phases += phase.name[0]
        state = trainer.step(state, 10**9)
    assert phases == "OGR" * phases.count("G") + "OR" * 5
    assert state.lattice.units == limit


def test_a_grid_may_lie_anywhere():
    grid = Grid(np.array([(0, -3), (0, -2)]), np.array([(0, 1)]))
    grown, _ = growth.grow(grid, np.eye(2, dtype=np.float32), 1, 9)
    assert grown.positions[2:].tolist() == [[0, -1], [1, -2], [-1, -2]]
