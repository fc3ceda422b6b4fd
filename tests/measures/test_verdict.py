"""Each way in which a sample can mislead Φ."""

import numpy as np
import pytest

from gridlab import Map, topography
from gridlab.data.distributions import DISTRIBUTIONS
from gridlab.maps.lattice import Rectangular
from gridlab.measures.topography import settled_topography
from gridlab.training.methods import train
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

SHEET = Rectangular((16, 16))
PERFECT = Map(SHEET, (SHEET.positions + 0.5) / 16)


def square(rows, seed=0):
    return np.random.default_rng(seed).random((rows, 2))


def test_a_perfect_map_is_preserved():
    measured = topography(PERFECT, square(20_000))
    assert measured.enough_data
    assert measured.verdict.startswith("Preserved: ")
    assert measured.details.startswith("Φ is 0 for every k on 20,000 rows")


@pytest.mark.parametrize("rows", [50, 300, 1000, 1100, 2000, 3500])
def test_few_rows_do_not_fake_tears(rows):
    for seed in range(20):
        measured = topography(PERFECT, square(rows, seed))
        if measured.phi(-1):
            assert measured.grade == ("undecided" if rows < SHEET.units else "sound")
            assert f"{rows:,} rows cannot" in measured.verdict
        else:
            assert measured.grade == "preserved"
        assert measured.enough_data == (measured.phi(-1) == 0)


@pytest.mark.parametrize(("gap", "rows"), [((0, 1), 20_000), ((0.5, 0.5625), 400_000)])
def test_a_real_tear_is_called_one(gap, rows):
    """A slit right across the map, or one so short that it tears a single connection."""
    values = square(rows)
    slit = (abs(values[:, 0] - 0.5) < 1 / 32) & (values[:, 1] > gap[0]) & (values[:, 1] < gap[1])
    measured = topography(PERFECT, values[~slit])
    assert measured.enough_data
    assert measured.grade == "sound"
    assert "which sampling does not explain" in measured.details


def test_a_distribution_is_drawn_from_until_the_verdict_is_settled():
    rng = np.random.default_rng(1)
    measured = settled_topography(
        PERFECT, square(500), lambda n: DISTRIBUTIONS["square"].draw(rng, n), None
    )
    assert measured.grade == "preserved"
    assert measured.evidence.rows > 500


def test_repeated_rows_do_not_fake_certainty():
    measured = topography(PERFECT, np.tile(square(300), (10, 1)))
    assert measured.phi(-1) > 1
    assert not measured.enough_data
    assert "300 distinct rows cannot tell" in measured.verdict


@pytest.mark.parametrize("steps", [(10, 10), (32, 32), (40, 40), (8, 1e6), (16, 1e6)])
def test_rounded_rows_do_not_fake_tears(steps):
    measured = topography(PERFECT, np.round(square(20_000) * steps) / steps)
    assert measured.evidence.tears == 0
    assert measured.enough_data == (measured.phi(-1) == 0)


def test_few_rows_that_hide_folds_are_not_enough():
    cube = np.random.default_rng(0).random((60_000, 3))
    chain = train(TrainingSet.of(cube[:1500]), SomSettings(shape=(512,), sigma_end=2))
    few, many = topography(chain, cube[:1500]), topography(chain, cube)
    assert few.phi(1) < many.phi(1) / 3
    assert not few.enough_data
    assert "hidden" in few.details
    assert few.grade in ("undecided", "poor")


def test_no_defect_on_too_few_rows_is_not_called_preserved():
    chain = Map.rectangular((10,), np.arange(10.0)[:, None])
    measured = topography(chain, np.arange(9)[:, None] + 0.4)
    assert measured.phi(0) == 0
    assert measured.grade == "undecided"


def test_stray_folds_come_with_the_rows_behind_them():
    angles = np.linspace(0.15, 2 * np.pi - 0.15, 40)
    chain = Map.rectangular((40,), np.column_stack([np.cos(angles), np.sin(angles)]))
    along = np.random.default_rng(0).uniform(0.15, 2 * np.pi - 0.15, 9950)
    values = np.vstack([np.column_stack([np.cos(along), np.sin(along)]), np.full((50, 2), (1, 0))])
    measured = topography(chain, values)
    assert measured.grade == "sound"
    assert measured.details.startswith("The largest fold spans 39 units")
    assert "50 of the 10,000 rows measured (0.5%)" in measured.details


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
def test_missing_values_do_not_invent_folds(angle):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    rng = np.random.default_rng(0)
    weights = PERFECT.weights + rng.normal(0, 0.001, (256, 2))
    values = square(20_000) @ turn
    values[np.arange(200), rng.integers(2, size=200)] = np.nan
    measured = topography(Map(SHEET, weights @ turn), values)
    assert (measured.phi(0), measured.topographic_error) == (0, 0)
    unplaced = measured.evidence.rows - measured.evidence.linking_rows
    assert unplaced > 170
    assert f"Missing values leave {unplaced} rows without a link" in measured.details


def test_a_mostly_missing_feature_does_not_invent_tears():
    values = square(20_000)
    values[200:, 1] = np.nan
    weights = PERFECT.weights + np.random.default_rng(0).normal(0, 0.001, (256, 2))
    assert topography(Map(SHEET, weights), values).verdict.startswith("Undecided: most rows lack")


def test_a_table_with_no_complete_row_still_gets_a_verdict():
    rng = np.random.default_rng(0)
    embedding = np.linalg.qr(rng.normal(size=(20, 2))).Q.T
    values = square(20_000) @ embedding
    values[np.arange(20_000), rng.integers(20, size=20_000)] = np.nan
    values[rng.random(values.shape) < 0.1] = np.nan
    measured = topography(Map(SHEET, PERFECT.weights @ embedding), values)
    assert measured.grade == "preserved"
    assert measured.evidence.linking_rows > 15_000


def test_a_cut_does_not_make_a_map_preserved():
    measured = topography(Map.grid(SHEET.positions, [], PERFECT.weights), square(20_000))
    assert measured.phi(0) == 0
    assert measured.verdict.startswith("Poor: the map is cut into 256 parts")
    assert "the data make 480 links" in measured.details


def test_a_cut_along_a_gap_is_preserved():
    sides = SHEET.positions[SHEET.connections, 0] < 8
    apart = (SHEET.positions[:, :1] >= 8) * (1, 0)
    values = square(20_000)
    map = Map.grid(
        SHEET.positions, SHEET.connections[sides[:, 0] == sides[:, 1]], PERFECT.weights + apart
    )
    measured = topography(map, values + (values[:, :1] >= 0.5) * (1, 0))
    assert measured.grade == "preserved"
    assert "2 parts" in measured.details


def test_links_lost_to_ageing_are_not_called_tears():
    measured = topography(PERFECT, square(20_000), max_age=3)
    assert measured.phi(-1) > 0
    assert measured.grade == "undecided"
    assert "Ageing dropped" in measured.details


def test_idle_units_are_reported():
    assert "128 units win no row" in topography(PERFECT, square(20_000) * (0.5, 1)).details


def test_a_finite_set_gets_no_sampling_verdict():
    measured = topography(PERFECT, square(32), finite=True)
    assert measured.details.startswith("Φ is exact for this finite set")
    assert "too few" not in measured.details and "cannot" not in measured.verdict
