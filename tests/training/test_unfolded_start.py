import numpy as np
import pytest

import gridlab
from gridlab import GridlabError, generate, topography
from gridlab.lab.edits import Retune
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Moment
from gridlab.training.training_set import TrainingSet


@pytest.mark.parametrize("method", ["auto", "batch", "coarse-to-fine"])
@pytest.mark.parametrize("seed", range(2))
def test_a_swiss_roll_gets_a_long_sheet_that_preserves_it(method, seed):
    values = generate("swiss-roll", 20_000, seed=seed).values
    map = gridlab.SOM(method=method, random_state=seed).fit(values).map_
    short, long = map.lattice.shape
    assert 3 < long / short < 6
    assert topography(map, generate("swiss-roll", 100_000, seed=9).values).phi(0) == 0


@pytest.mark.parametrize(
    ("name", "given", "start"),
    [
        ("strip", {}, "unfolded"),
        ("helix", {"shape": 90}, "unfolded"),
        ("swiss-roll", {"shape": (7, 33), "lattice": "hexagonal"}, "unfolded"),
        ("swiss-roll", {"shape": (16, 16)}, "components"),
        ("swiss-roll", {"wrapped": True}, "components"),
        ("swiss-roll", {"epochs": 3}, "components"),
        ("swiss-roll", {"guided": True}, "components"),
        ("swiss-roll", {"start": "random"}, "random"),
        ("square", {}, "components"),
        ("cube-10d", {}, "components"),
    ],
)
def test_the_automatic_start_is_unfolded_only_where_that_helps(name, given, start):
    trainer = SomTrainer(TrainingSet.of(generate(name, 5000).values))
    assert trainer.start(SomSettings(**given)).settings.start == start


@pytest.mark.parametrize("start", ["auto", "unfolded"])
@pytest.mark.parametrize(
    "values",
    [
        np.ones((700, 3)),
        np.arange(700.0)[:, None],
        np.eye(2),
        np.eye(3).repeat(300, axis=0),
        np.where(np.eye(2).repeat(400, axis=0), np.arange(800.0)[:, None], np.nan),
    ],
    ids=["identical rows", "one feature", "two rows", "three points", "half missing"],
)
def test_degenerate_data_are_fitted(values, start):
    som = gridlab.SOM(start=start, random_state=0).fit(values)
    assert -som.score(values) <= 0.1 * np.nanmax(values)


def test_an_unfolded_run_keeps_its_shape_through_an_edit_and_a_file(tmp_path):
    experiment = gridlab.Experiment(training=SomSettings())
    session = gridlab.Session.start(generate("swiss-roll", 5000), experiment)
    shape = session.run.state.settings.shape
    session.run.run_to(Moment(2))
    session.run.edit(Retune(changes={"epochs": 5}))
    session.save(tmp_path / "roll.gridlab")
    run = gridlab.Session.load(tmp_path / "roll.gridlab").run
    run.run_to()
    assert (run.state.settings.start, run.map.lattice.shape) == ("unfolded", shape)
    assert run.state.settings.sigma_start == 1


@pytest.mark.parametrize("given", [{"wrapped": True}, {"shape": (4, 4, 4)}])
def test_a_lattice_that_cannot_be_unfolded_is_refused(given):
    with pytest.raises(GridlabError, match="chain or a sheet"):
        SomSettings.of(start="unfolded", **given)
