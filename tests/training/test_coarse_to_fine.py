import numpy as np
import pytest

import gridlab
from gridlab import GridlabError, topography
from gridlab.data.dataset import Dataset
from gridlab.lab.edits import Retune
from gridlab.maps.lattice import Rectangular
from gridlab.training.methods import train
from gridlab.training.som.coarse_to_fine import stretched
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Moment
from gridlab.training.training_set import TrainingSet


def blobs(rows, features=5, seed=0):
    rng, centres = np.random.default_rng(seed), np.random.default_rng(9).normal(0, 3, (6, features))
    return centres[rng.integers(6, size=rows)] + rng.normal(size=(rows, features))


@pytest.mark.parametrize(
    ("given", "rows", "method"),
    [
        ({}, 1_000_000, "coarse-to-fine"),
        ({"shape": (10, 10)}, 5000, "online"),
        ({"method": "online"}, 1_000_000, "online"),
        ({"method": "batch"}, 1_000_000, "batch"),
        ({"epochs": 2}, 1_000_000, "online"),
        ({"sigma_end": 1}, 1_000_000, "online"),
        ({"epsilon_start": 0.5}, 1_000_000, "online"),
        ({"guided": True}, 1_000_000, "online"),
    ],
)
def test_auto_goes_from_coarse_to_fine_only_on_a_large_run_with_no_schedule(given, rows, method):
    resolved = SomSettings(**given).resolved(rows, 6)
    assert resolved.method == method
    assert resolved.resolved(1) == resolved


@pytest.mark.parametrize(
    "lattice",
    [
        {"shape": (23, 19)},
        {"shape": (41, 5)},
        {"shape": (21, 18), "lattice": "hexagonal"},
        {"shape": (22, 17), "lattice": "hexagonal", "wrapped": True},
        {"shape": (21, 19), "wrapped": True},
        {"shape": (300,)},
        {"shape": (150,), "wrapped": True},
        {"shape": (11, 7, 5)},
        {"shape": (1, 37)},
        {"shape": (3, 3, 2, 2)},
    ],
    ids=str,
)
def test_every_lattice_fits_about_as_well_as_online(lattice):
    rows, fresh = TrainingSet.of(blobs(20_000)), blobs(20_000, seed=1)
    online, quick = (
        topography(train(rows, SomSettings(**lattice, method=method)), fresh)
        for method in ("online", "coarse-to-fine")
    )
    assert repr(quick.map) == repr(online.map)
    assert quick.quantization_error < 1.03 * online.quantization_error
    assert quick.topographic_error < online.topographic_error + 0.04


@pytest.mark.parametrize("seed", range(3))
def test_a_square_is_preserved(seed):
    values = np.random.default_rng(seed).random((200_000, 2))
    map = gridlab.SOM((37, 37), random_state=seed).fit(values).map_
    assert topography(map, values).phi(0) == 0


def test_stretching_keeps_a_plane_flat_and_a_ring_closed():
    old, new = Rectangular((4, 3)), Rectangular((8, 9))
    centred = (new.positions + 0.5) / (2, 3) - 0.5
    np.testing.assert_allclose(stretched(old.positions, old, new), centred, atol=1e-6)
    corners = np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)])
    ring = stretched(corners, Rectangular([4], True), Rectangular([8], True))
    np.testing.assert_allclose(np.abs(ring).sum(axis=1), 1)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("features", [3, 16])
def test_rare_groups_get_a_unit_each_and_lone_rows_do_not_crowd_them_out(features, missing):
    rng, values = np.random.default_rng(features), blobs(200_000, features)
    directions = rng.normal(size=(43, features))
    centres = 25 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    values[:60] = centres[:3].repeat(20, axis=0) + 0.5 * rng.normal(size=(60, features))
    values[60:100] = centres[3:] * rng.uniform(2, 9, (40, 1))
    values[:, 1:][rng.random((len(values), features - 1)) < missing] = np.nan
    som = gridlab.SOM((25, 25), method="coarse-to-fine", random_state=0).fit(values)
    distances = som.map_.distances(centres[:3], som.predict(centres[:3]))
    assert distances.max() < 2.5  # the rest of the data lie over 10 away


def session(**settings):
    training = SomSettings(shape=(37, 23), **settings)
    data = Dataset(blobs(200_000), list("abcde"))
    return gridlab.Session.start(data, gridlab.Experiment(training=training))


def test_a_run_is_rewound_saved_and_resumed(tmp_path):
    straight, stopped = session().run, session()
    straight.run_to()
    stopped.run.run_to(Moment(30))
    stopped.run.seek(Moment(18))
    assert "on the way to 37×23" in SomTrainer.remark(stopped.run.state)
    stopped.save(tmp_path / "half.gridlab")
    resumed = gridlab.Session.load(tmp_path / "half.gridlab")
    resumed.run.run_to()
    np.testing.assert_array_equal(resumed.run.state.weights, straight.state.weights)
    resumed.save(tmp_path / "whole.gridlab")
    assert gridlab.Session.load(tmp_path / "whole.gridlab").run.finished


def test_a_finished_run_is_prolonged_and_still_starts_afresh_from_coarse_to_fine():
    run = session().run
    run.run_to()
    end = run.state.moment.epoch
    run.edit(Retune(changes=run.trainer.prolonged(run.state)))
    run.run_to()
    assert run.state.moment.epoch == end + 10
    assert run.trainer.start(run.experiment.training).settings.method == "coarse-to-fine"


def test_a_setting_of_the_online_rule_is_refused_in_mid_run():
    run = session().run
    run.run_to(Moment(3))
    with pytest.raises(GridlabError, match="no use for guided"):
        run.edit(Retune(changes={"guided": True}))


@pytest.mark.parametrize("method", ["auto", "batch", "coarse-to-fine"])
@pytest.mark.parametrize("given", ["map", "table", "list"])
def test_a_given_start_follows_new_rows_and_keeps_its_order(method, given):
    rng = np.random.default_rng(0)
    old, new = rng.random((5000, 2)), rng.uniform((0.1, 0), (1.1, 1), (5000, 2))
    first = gridlab.SOM((12, 10), "hexagonal", random_state=0).fit(old).map_
    weights = first.weights[::-1]  # turned about, which no other start gives
    arguments = {
        "map": {"start": gridlab.Map.hexagonal((12, 10), weights)},
        "table": {"start": weights.reshape(12, 10, 2), "lattice": "hexagonal"},
        "list": {"start": weights, "lattice": "hexagonal", "shape": (12, 10)},
    }[given]
    map = gridlab.SOM(method=method, random_state=1, **arguments).fit(new).map_
    assert repr(map) == repr(first)
    assert np.abs(map.weights - weights - (0.1, 0)).mean() < 0.02


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start": np.zeros((4, 4, 3))}, "3 features"),
        ({"start": np.zeros((15, 2)), "shape": (4, 4)}, "4×4 × features"),
        ({"start": np.full((4, 2), np.nan)}, "finite"),
        ({"start": np.full((4, 2), 1e30)}, "too far"),
        ({"start": 7}, "units × features"),
        ({"start": gridlab.Map.rectangular([4], np.eye(4, 2)), "shape": 5}, "another lattice"),
        ({"start": gridlab.Map.grid(np.eye(2), [(0, 1)], np.eye(2))}, "rectangular or hexagonal"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(arguments, cause):
    with pytest.raises(GridlabError, match=cause):
        gridlab.SOM(**arguments).fit(blobs(50, 2))
