import numpy as np
import pytest

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.errors import GridlabError, Interrupted
from gridlab.lab import lattice_comparison, sweep
from gridlab.lab.experiment import Experiment
from gridlab.lab.lattice_comparison import Candidate, Comparison, default_candidates
from gridlab.lab.lattice_recommendation import recommend
from gridlab.lab.run import Run
from gridlab.measures.topography import topography
from gridlab.progress import watched

KNOWN = [("helix-10d", 1), ("swiss-roll-10d", 2), ("cube-10d", 3)]
SMALL = [Candidate((36,)), Candidate((6, 6))]


def trials(data, candidates=None, seeds=2):
    candidates = candidates or default_candidates(len(data.values))
    return list(Comparison(data, Experiment(), candidates, seeds).trials())


@pytest.mark.parametrize(("name", "dimensions"), KNOWN)
def test_many_rows_find_the_dimension(name, dimensions):
    assert recommend(trials(generate(name))).candidate.dimensions == dimensions


@pytest.mark.parametrize(("name", "dimensions"), KNOWN)
def test_few_rows_are_right_or_undecided(name, dimensions):
    candidate, text = recommend(trials(generate(name, 1500)))
    assert candidate.dimensions == dimensions if candidate else "does not decide" in text


def test_the_lowest_phi_is_not_trusted_where_few_rows_hide_folds():
    tried = trials(generate("swiss-roll-10d", 1500), default_candidates(20_000))
    assert Candidate.of(min(tried, key=lambda trial: trial.figures["phi0"])).dimensions == 1
    assert recommend(tried).candidate is None


def test_noise_in_ten_dimensions_fits_no_lattice():
    data = Dataset(np.random.default_rng(0).normal(size=(20_000, 10)), list("abcdefghij"))
    candidate, text = recommend(trials(data, seeds=1))
    assert candidate is None and "more dimensions" in text


def test_repeated_rows_are_no_evidence():
    data = Dataset(np.tile(generate("square", 100).values, (50, 1)), ["x", "y"])
    assert "distinct rows" in recommend(trials(data, SMALL)).text


def test_a_trial_is_the_run_that_its_experiment_gives():
    data = Dataset(generate("sphere", 2000).values * (1, 50, 3), list("xyz"))
    trial = trials(data, SMALL)[-1]
    run = Run.start(data, trial.experiment)
    run.run_to()
    assert trial.experiment.training.seed == 1
    error = topography(run.map, data.values).quantization_error
    assert error == trial.figures["quantization_error"]


def test_large_data_are_all_measured_on_one_sample(monkeypatch):
    seen = []
    monkeypatch.setattr(lattice_comparison, "MOST_ROWS", 1000)
    monkeypatch.setattr(
        sweep, "topography", lambda *args, **more: seen.append(args[1]) or topography(*args, **more)
    )
    for _ in range(2):
        trials(generate("square", 3000), SMALL)
    assert np.shape(seen) == (8, 1000, 2) and (seen == seen[0]).all()


def test_it_can_be_cancelled():
    with watched(lambda: True), pytest.raises(Interrupted):
        trials(generate("square", 1000), SMALL)


@pytest.mark.parametrize("text", ["chain of 256", "7×6×6", "16×16 hexagonal wrapped"])
def test_a_candidate_is_read_as_it_is_written(text):
    assert str(Candidate.parse(text)) == text


@pytest.mark.parametrize("text", ["hexagonal", "4x4x4 hexagonal", "16x", "1"])
def test_an_impossible_lattice_is_refused(text):
    with pytest.raises(GridlabError):
        Candidate.parse(text)
