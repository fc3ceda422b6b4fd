import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gridlab import IGG, SOM, MapClassifier, topography
from gridlab.data.distributions import generate
from gridlab.errors import GridlabError

BLOBS = generate("blobs", 600)


@parametrize_with_checks([SOM(), SOM(n_clusters=2), IGG(), MapClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pipeline_takes_a_data_frame():
    frame = pd.DataFrame(BLOBS.values * (1, 1000), columns=["x", "y"])
    igg = make_pipeline(StandardScaler(), IGG(random_state=0)).set_output(transform="pandas")
    assert adjusted_rand_score(BLOBS.labels["region"], igg.fit_predict(frame)) == 1
    np.testing.assert_array_equal(igg.predict(frame), igg[-1].labels_)
    som = make_pipeline(StandardScaler(), SOM((4, 3))).set_output(transform="pandas")
    assert som.fit_transform(frame).max().to_dict() == {"som0": 3, "som1": 2}


def test_a_row_with_no_value_has_no_cluster():
    values = np.vstack([BLOBS.values, [np.nan, np.nan]])
    igg = IGG(random_state=0).fit(values)
    assert igg.labels_[-1] == igg.predict(values[-1:])[0] == -1
    assert set(igg.labels_[:-1]) == {0, 1, 2, 3}


def test_the_coarseness_changes_the_clusters_and_not_the_map():
    fits = [IGG(coarseness=each, random_state=0).fit(BLOBS.values) for each in (-1, 0, 1)]
    finer, usual, coarser = (len(set(igg.labels_)) for igg in fits)
    assert finer > usual > coarser == 1
    np.testing.assert_array_equal(fits[0].map_.weights, fits[2].map_.weights)
    with pytest.raises(GridlabError, match="coarseness"):
        IGG(coarseness="fine").fit(BLOBS.values)


def test_a_threshold_asks_for_the_papers_rule():
    def weights(**arguments):
        return IGG(20, random_state=0, **arguments).fit(BLOBS.values).map_.weights

    np.testing.assert_array_equal(weights(disconnect=2), weights(disconnect=2, rule="paper"))
    assert not np.array_equal(weights(rule="paper"), weights())
    with pytest.raises(GridlabError, match="no use for connect"):
        weights(connect=1, rule="automatic")


def test_the_guides_arguments_reach_the_settings():
    SOM((4, 4), guided=True, guide_max_age=5).fit(BLOBS.values)
    with pytest.raises(GridlabError, match="guide_max_age"):
        SOM(guided=True, guide_max_age=-1).fit(BLOBS.values)


def test_a_map_takes_a_data_frame_by_its_names_and_with_its_own_missing_value():
    frame = pd.DataFrame(np.random.default_rng(0).random((200, 2)) * (1, 50), columns=["a", "b"])
    frame.iloc[0, 0] = np.nan
    map = SOM((4, 4), random_state=0).fit(frame).map_
    expected = topography(map, frame.to_numpy()).quantization_error
    assert topography(map, frame[["b", "a"]].astype("Float64")).quantization_error == expected


def test_masked_values_are_missing():
    values = np.random.default_rng(0).random((200, 2))
    values[::9, 0] = -9999
    masked = np.ma.masked_equal(values, -9999)
    som, plain = (SOM((4, 4), random_state=0).fit(X) for X in (masked, masked.filled(np.nan)))
    np.testing.assert_array_equal(som.map_.weights, plain.map_.weights)
    assert topography(som.map_, masked).quantization_error < 1


def test_one_huge_cell_takes_no_precision_from_the_other_rows():
    values = np.random.default_rng(0).random((2000, 2))
    values[0, 0] = 1e10
    som = SOM((8, 8), start="random", random_state=0).fit(values)
    assert -som.score(values[1:]) < 0.15
