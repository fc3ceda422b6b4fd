import numpy as np
import pytest

from gridlab import GridlabError, topography
from gridlab.kernels.order import sample_order
from gridlab.training.methods import train
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Moment
from gridlab.training.training_set import TrainingSet
from tests import lattices, reference


def started(lattice, missing, features=5, **settings):
    rng = np.random.default_rng(lattice.units)
    values = rng.normal(size=(90, features))
    values[:, 1:][rng.random((90, features - 1)) < missing] = np.nan
    trainer = SomTrainer(TrainingSet.of(values))
    shape = {"shape": lattice.shape, "lattice": lattice.kind, "wrapped": lattice.wrapped}
    settings = SomSettings(
        **shape, **settings, epochs=3, sigma_start=2, sigma_end=0.5, start="random", seed=4
    )
    return trainer, trainer.start(settings)


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("lattice", lattices.REGULAR, ids=repr)
def test_online_training_follows_the_equations(lattice, missing):
    trainer, start = started(lattice, missing)
    expected, _ = reference.online(
        trainer.rows.values[sample_order(4, 90, 0, 270)],
        start.weights,
        reference.euclidean(lattice),
        np.geomspace(2, 0.5, 270),
        np.geomspace(0.5, 0.01, 270),
    )
    np.testing.assert_allclose(trainer.run(start).weights, expected, atol=2e-5)


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("features", [5, 803])  # wide data are summed in bands of columns
@pytest.mark.parametrize("lattice", lattices.REGULAR, ids=repr)
def test_batch_training_gives_weighted_means(lattice, features, missing):
    trainer, state = started(lattice, missing, features, method="batch")
    for epoch, sigma in enumerate([2, 1, 0.5]):
        expected = reference.batch_epoch(
            trainer.rows.values, state.weights, reference.euclidean(lattice), sigma
        )
        state = trainer.run(state, Moment(epoch + 1))
        np.testing.assert_allclose(state.weights, expected, atol=1e-6)


def test_a_unit_that_no_neighbourhood_reaches_keeps_its_weight():
    trainer = SomTrainer(TrainingSet.of(np.array([[-1.0], [1.0]])))
    start = trainer.start(SomSettings(shape=(50,), method="batch", sigma_start=0.05, epochs=1))
    assert np.count_nonzero(trainer.run(start).weights == start.weights) == 48


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize("seed", range(5))
def test_a_square_on_a_sheet_is_preserved_by_default(method, seed):
    values = np.random.default_rng(seed).random((20_000, 2))
    map = train(TrainingSet.of(values), SomSettings(shape=(16, 16), method=method, seed=seed))
    assert topography(map, values).phi(0) == 0


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize("seed", range(5))
def test_a_chain_folds_across_a_square_by_default(method, seed):
    values = np.random.default_rng(seed).random((20_000, 2))
    measured = topography(
        train(TrainingSet.of(values), SomSettings(shape=(100,), method=method, seed=seed)), values
    )
    assert measured.k_plus > 70
    assert measured.k_minus == 0


@pytest.mark.parametrize("features", [6, 200])
@pytest.mark.parametrize("shape", [(12, 5), (5, 12)])
def test_the_component_start_lays_the_longest_side_along_the_largest_component(shape, features):
    spread = np.full(features, 0.2)
    spread[[4, 1]] = 9, 3
    trainer = SomTrainer(
        TrainingSet.of(np.random.default_rng(0).normal(0, spread, (3000, features)))
    )
    start = trainer.start(SomSettings(shape=shape))
    for axis, feature in zip(np.argsort(shape), (1, 4), strict=True):
        assert (
            abs(np.corrcoef(start.lattice.positions[:, axis], start.weights[:, feature])[0, 1])
            > 0.99
        )


def test_the_flat_start_lies_along_the_first_features():
    trainer = SomTrainer(TrainingSet.of(np.random.default_rng(0).normal(0, (1, 2, 9), (500, 3))))
    assert np.ptp(trainer.start(SomSettings(shape=(6, 5), start="flat")).weights, axis=0).astype(
        bool
    ).tolist() == [True, True, False]


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e30, 0), (1e-30, 0), (1e200, 0)])
def test_data_of_any_size_train_as_well(method, factor, offset):
    values, settings = (
        np.random.default_rng(0).random((3000, 2)) * (2, 1),
        SomSettings(shape=(8, 4), method=method),
    )
    plain = train(TrainingSet.of(values), settings)
    moved = train(TrainingSet.of(values * factor + offset), settings)
    np.testing.assert_allclose((moved.weights - offset) / factor, plain.weights, atol=0.02)


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize(
    "values",
    [
        np.full((9, 3), 0.1),
        np.arange(7.0)[:, None],
        np.eye(2),
        np.array([(1, np.nan), (2, np.nan), (np.nan, np.nan)]),
    ],
    ids=["identical rows", "one feature", "more units than rows", "an empty column and row"],
)
def test_degenerate_data_give_a_map_that_fits_them(values, method):
    map = train(TrainingSet.of(values), SomSettings(shape=(6, 6), method=method))
    measured = topography(map, values)
    assert measured.quantization_error < 0.25  # the rows are 1 or more apart
    assert not measured.verdict.startswith("Preserved")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([(1.0, 2.0)], "Too few rows"),
        ([(1, 2), (np.nan, np.nan)], "Too few rows"),
        ([(1, 2), (3, np.inf)], "row 1, column 1"),
    ],
)
def test_data_that_cannot_train_are_refused(values, cause):
    with pytest.raises(GridlabError, match=cause):
        TrainingSet.of(np.array(values))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"epochs": 0}, "Epochs"),
        ({"sigma_end": np.nan}, "σ at end"),
        ({"shape": "4x4x4", "lattice": "hexagonal"}, "two sides"),
        ({"method": "quick"}, "'online', 'batch'"),
    ],
)
def test_an_impossible_setting_is_named(settings, cause):
    with pytest.raises(GridlabError, match=cause):
        SomSettings.of(**settings)
