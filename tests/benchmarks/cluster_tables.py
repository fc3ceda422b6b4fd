"""The public sets that clusters and predictions are scored on. They are not in the project."""

from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from gridlab import IGG, SOM, MapClassifier
from gridlab.kernels.graphs import connected_parts

DATA = Path(__file__).parents[3] / "shared" / "data"


def groups():
    """Each kind's files, by name. Every third was kept out of all tuning."""
    paths = sorted((DATA / "clusters").glob("*.npz"))
    cytometry = [path for path in paths if path.stem == "real-flowsom"]
    real = [path for path in paths if path.stem.startswith("real-") and path not in cytometry]
    drawn = [path for path in paths if not path.stem.startswith("real-")]
    return {"drawn": drawn, "real": real, "cytometry": cytometry}


def read(path):
    """The rows, and each of their labellings. The label 0 is noise."""
    with np.load(path) as stored:
        X, labellings = stored["X"].astype(float), [stored[k] for k in stored if k[0] == "y"]
    return scale(X[:, X.std(axis=0) > 0]) if path.stem.startswith("real-") else X, labellings


def _index(truth, found):
    return adjusted_rand_score(truth[truth > 0], found[truth > 0])


def cluster_scores(path, seed=0):
    """The best index over the labellings: automatic, and with the true count by IGG and a SOM."""
    X, labellings = read(path)
    automatic = IGG(random_state=seed).fit_predict(X)
    scores = [max(_index(y, automatic) for y in labellings)]
    counts = [len(np.unique(y[y > 0])) for y in labellings]
    for method in (IGG, SOM):
        found = {k: method(n_clusters=k, random_state=seed).fit_predict(X) for k in set(counts)}
        scores.append(max(_index(y, found[k]) for y, k in zip(labellings, counts, strict=True)))
    return scores


def prediction_scores(path, seed=0):
    """Over five folds: accuracy, that of 5 nearest neighbours, and the ratio of the fills' errors.

    15% of the held-out cells are blanked, and the error is their root mean square.
    """
    X, (y, *_) = read(path)
    blanked = np.where(np.random.default_rng(seed).random(X.shape) < 0.15, np.nan, X)
    blanked[np.isnan(blanked).all(axis=1)] = X[np.isnan(blanked).all(axis=1)]
    folds = []
    for known, new in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        ours = MapClassifier(SOM(random_state=seed)).fit(X[known], y[known])
        theirs = KNeighborsClassifier(5).fit(X[known], y[known])
        fills = ours.estimator_.impute, KNNImputer().fit(X[known]).transform
        folds.append(
            [each.score(X[new], y[new]) for each in (ours, theirs)]
            + [np.square(fill(blanked[new]) - X[new]).sum() for fill in fills]
        )
    accuracy, neighbours, error, their_error = np.mean(folds, axis=0)
    return [accuracy, neighbours, (error / their_error) ** 0.5]


def read_customers():
    """The 14 measured columns, standardised."""
    import pandas as pd

    table = pd.read_csv(DATA / "tables" / "marketing_campaign.csv", sep=None, engine="python")
    return scale(table.filter(regex="^(Year_Birth|Income|Recency|Mnt|Num)").to_numpy(float))


def patches(estimator):
    """How many connected patches of units its clusters lie in."""
    owners, connections = estimator.clusters_.of_units, estimator.map_.connections
    within = owners[connections[:, 0]] == owners[connections[:, 1]]
    return int(connected_parts(connections[within], len(owners)).max()) + 1


def explained(X, labels):
    left = sum(np.sum(labels == k) * X[labels == k].var(axis=0).sum() for k in np.unique(labels))
    return 1 - left / (len(X) * X.var(axis=0).sum())


def segment_scores(X, method, seeds, count=6):
    """For each seed, the variance explained against k-means, and the patches; and agreements."""
    whole = np.nan_to_num(X)
    best = explained(whole, KMeans(count, n_init=10, random_state=0).fit_predict(whole))
    fits = [method(n_clusters=count, random_state=seed).fit(X) for seed in seeds]
    return (
        [explained(whole, fit.labels_) / best for fit in fits],
        [patches(fit) for fit in fits],
        [adjusted_rand_score(a.labels_, b.labels_) for a, b in combinations(fits, 2)],
    )
