import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.impute import KNNImputer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from gridlab import IGG, SOM, MapClassifier
from gridlab.errors import GridlabError
from gridlab.maps.map import Map
from gridlab.measures.prediction import Classifier, impute

WINE, GRAPES = scale(load_wine().data), load_wine().target


@pytest.mark.parametrize("method", [SOM, IGG])
def test_held_out_rows_are_classified_about_as_by_their_neighbours(method):
    ours, theirs = (
        cross_val_score(each, WINE, GRAPES).mean()
        for each in (MapClassifier(method(random_state=0)), KNeighborsClassifier())
    )
    assert ours > theirs - 0.02


def test_confidence_is_the_share_that_is_right():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=12_000)
    values = rng.normal(truth[:, None], 1, (len(truth), 3))
    map = SOM(random_state=0).fit(values[:6000]).map_
    classifier = Classifier.of(map, values[:6000], truth[:6000])
    labels, confidence = classifier.predict(values[6000:])
    np.testing.assert_allclose(confidence, classifier.probabilities(values[6000:]).max(axis=1))
    for rows in (confidence < 0.7, confidence > 0.9):
        right = np.mean(labels[rows] == truth[6000:][rows])
        assert right == pytest.approx(confidence[rows].mean(), abs=0.05)


def test_classes_within_one_unit_are_told_apart_also_with_gaps():
    map = Map.rectangular((2,), [[0, 0], [100, 100]])
    rows = [[-1, -1], [-1, np.nan], [1, 1], [100, 100], [np.nan, np.nan]]
    classifier = Classifier.of(map, rows, np.array(["low", "low", "high", "far", "far"]))
    labels, confidence = classifier.predict([[-2, 0], [np.nan, 2], [90, 90], [np.nan, np.nan]])
    assert labels.tolist() == ["low", "high", "far", "low"]
    assert confidence[-1] == 0.5
    with pytest.raises(GridlabError, match="No row has both"):
        Classifier.of(map, rows[-1:], np.array(["far"]))


def test_gaps_are_filled_about_as_well_as_from_neighbours_and_nothing_else_changes():
    known, new = WINE[::2], WINE[1::2]
    gaps = np.random.default_rng(0).random(new.shape) < 0.2
    blanked = np.where(gaps, np.nan, new)
    ours = SOM(random_state=0).fit(known).impute(blanked)
    theirs = KNNImputer().fit(known).transform(blanked)
    assert np.linalg.norm(ours - new) < 1.2 * np.linalg.norm(theirs - new)
    assert (ours[~gaps] == new[~gaps]).all() and np.isnan(blanked[gaps]).all()


def test_fills_lie_between_units_in_the_files_units():
    x = np.linspace(0, 1, 11)
    map = Map(
        Map.rectangular((11,), x[:, None]).lattice,
        np.column_stack([x, 5000 + 1000 * x]),
        np.array([1, 1000]),
    )
    filled = impute(map, [[0.45, np.nan], [np.nan, 5250], [7, np.nan], [np.nan, np.nan]])
    np.testing.assert_allclose(filled[:2], [[0.45, 5450], [0.25, 5250]], rtol=0.01)
    assert 5900 < filled[2, 1] <= 6000 and np.isnan(filled[3]).all()
