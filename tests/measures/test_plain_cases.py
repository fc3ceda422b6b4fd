"""Data whose structure anyone can see are described as anyone would."""

import numpy as np
import pytest

import gridlab
from gridlab.training.training_set import TrainingSet


@pytest.mark.parametrize("seed", range(8))
def test_the_turns_of_a_swiss_roll_are_no_blobs(seed):
    assert not TrainingSet.of(gridlab.generate("swiss-roll", seed=seed).values).hierarchy.splits


def test_three_groups_along_the_axes_are_structure():
    X = 12 * np.eye(3, 12)[np.arange(600) % 3] + np.random.default_rng(0).normal(size=(600, 12))
    som = gridlab.SOM(random_state=0).fit(X)
    assert "little structure" not in gridlab.topography(som.map_, X).verdict
