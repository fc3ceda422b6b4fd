"""Placing a file on a map whose rows were prepared."""

import numpy as np
import pandas as pd
import pytest

import gridlab


@pytest.mark.parametrize("normalise", ["cosine", "correlation"])
def test_a_gap_in_a_normalised_row_is_filled_at_that_rows_size(tmp_path, normalise):
    rng, names = np.random.default_rng(0), list("abcdefgh")
    shapes = np.array([np.linspace(1, 3, 8), np.linspace(3, 1, 8)])[np.arange(400) % 2]
    spectra = shapes * rng.normal(1, 0.02, (400, 8)) * rng.uniform(1, 100, (400, 1))
    experiment = gridlab.Experiment(preparation=gridlab.Preparation(normalise=normalise))
    run = gridlab.Session.start(gridlab.Dataset(spectra[:300], names), experiment).run
    run.run_to()
    gappy = spectra[300:].copy()
    gappy[:, 0] = np.nan
    gridlab.place(run, gridlab.Dataset(gappy, names), tmp_path / "placed.csv")
    filled = pd.read_csv(tmp_path / "placed.csv").a_filled
    assert np.median(abs(filled / spectra[300:, 0] - 1)) < 0.05
