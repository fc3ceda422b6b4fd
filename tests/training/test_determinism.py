import numba
import numpy as np
import pytest

from gridlab.training import methods
from gridlab.training.igg_settings import IggSettings
from gridlab.training.methods import train
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

METHODS = [
    SomSettings(shape=(9, 7), epochs=2),
    SomSettings(shape=(9, 7), method="batch", epochs=4),
    SomSettings(shape=(19, 11), method="coarse-to-fine"),
    IggSettings(max_units=20),
]


def rows(count):
    rng = np.random.default_rng(0)
    values = rng.random((count, 12))
    values[rng.random(values.shape) < 0.01] = np.nan
    return TrainingSet.of(values)


@pytest.mark.parametrize("settings", METHODS)
def test_slices_of_any_length_give_the_same_weights(settings):
    trainer, rng = methods.METHODS[settings.kind](rows(3000)), np.random.default_rng(0)
    state = start = trainer.start(settings)
    while not trainer.reached(state):
        state = trainer.step(state, int(rng.choice([1, 2, 37, 900])))
    np.testing.assert_array_equal(state.weights, trainer.run(start).weights)


@pytest.mark.parametrize("settings", METHODS)
def test_any_number_of_threads_gives_the_same_weights(settings, monkeypatch):
    results = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(train(rows(150_000), settings).weights)
    np.testing.assert_array_equal(results[1:], results[:1] * 2)
