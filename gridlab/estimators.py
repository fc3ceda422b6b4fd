"""SOM and IGG for scripts, as scikit-learn estimators. They do not scale their input."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gridlab.data.frames import checked
from gridlab.data.outliers import warn_of_outliers
from gridlab.errors import GridlabError
from gridlab.measures.clusters import check_coarseness, check_n_clusters
from gridlab.measures.prediction import Classifier, impute
from gridlab.training.igg_settings import IggSettings
from gridlab.training.methods import train
from gridlab.training.settings import MAX_SEED, TrainingSettings
from gridlab.training.som.carrying_on import carried_on
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

# The kernels find an infinity on their own pass, and name its place.
_NUMBERS = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}


class _MapEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """An argument left at None takes the default of the setting that it stands for."""

    _settings: type[TrainingSettings]
    n_clusters: int | None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on the rows of `X`, in which NaN is a missing value."""
        arguments = self._arguments()
        start = None if isinstance(arguments.get("start", ""), str) else arguments.pop("start")
        settings = self._settings.asked(**arguments)
        values = self._rows(X, reset=True, ensure_min_samples=2)
        names = list(getattr(self, "feature_names_in_", [])) or None
        if start is not None and isinstance(settings, SomSettings):
            rows, self.map_ = carried_on(start, values, names, settings)
        else:
            rows = TrainingSet.of(values)
            self.map_ = train(rows, settings)
        self.map_.features = names
        warn_of_outliers(rows.transform.warping, values, names)
        self._n_features_out = self.map_.positions.shape[1]
        self._after_fit(values, rows)
        return self

    def _after_fit(self, values: np.ndarray, rows: TrainingSet) -> None:
        if self.n_clusters is not None:
            self._cluster(values, rows, 0.0)
        elif hasattr(self, "labels_"):  # from an earlier fit
            del self.labels_, self.clusters_

    def _cluster(self, values: np.ndarray, rows: TrainingSet, coarseness: float) -> None:
        tree = rows.cluster_tree(rows.transform.inward(self.map_.weights), self.map_.lattice)
        self.clusters_ = tree.clusters(coarseness, self.n_clusters)
        self.labels_ = self.clusters_.of_rows(self.map_.two_nearest(values))
        if self.n_clusters and self.clusters_.count < self.n_clusters:
            warnings.warn(
                f"There are {self.clusters_.count} clusters, not {self.n_clusters}: no more of the "
                "map's units win a row.",
                stacklevel=4,
            )

    def _clusters_of(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.clusters_.of_rows(self.map_.two_nearest(self._rows(X, reset=False)))

    def _arguments(self) -> dict[str, Any]:
        arguments = self.get_params()
        check_n_clusters(arguments.pop("n_clusters"))
        seed = arguments.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(MAX_SEED, dtype=np.int64)
        arguments["seed"] = int(seed)
        for name in ("sigma", "epsilon"):
            if (ends := arguments.pop(name)) is not None:
                if np.shape(ends) not in ((), (2,)):
                    raise GridlabError(f"{name} is a number or a pair (start, end), not {ends!r}.")
                arguments[f"{name}_start"], arguments[f"{name}_end"] = np.broadcast_to(
                    ends, 2
                ).tolist()
        return {name: value for name, value in arguments.items() if value is not None}

    def _rows(self, X: Any, **checks: Any) -> np.ndarray:
        return validate_data(self, checked(X), **_NUMBERS, **checks)

    def units(self, X: Any) -> np.ndarray:
        """Each row's unit, or −1 for a row with no value."""
        check_is_fitted(self)
        return self.map_.nearest(self._rows(X, reset=False)).astype(np.intp)

    def transform(self, X: Any) -> np.ndarray:
        """The lattice position of each row's unit, or NaN for a row with no value."""
        units = self.units(X)
        return np.where(units[:, None] < 0, np.nan, self.map_.positions[units])

    def impute(self, X: Any) -> np.ndarray:
        """A copy of `X` with its gaps filled. A row with no value stays as it is."""
        check_is_fitted(self)
        return impute(self.map_, self._rows(X, reset=False))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the quantization error."""
        units = self.units(X)
        return -float(np.nanmean(self.map_.distances(self._rows(X, reset=False), units)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class SOM(_MapEstimator):
    """A self-organizing map. An epoch is len(X) samples; `sigma` and `epsilon` are (start, end).

    After `fit`, `map_` holds the map and, with `n_clusters`, `labels_` each row's cluster.
    docs/python.md describes every argument.
    """

    _settings = SomSettings

    def __init__(
        self,
        shape: tuple[int, ...] | None = None,
        lattice: str = "rectangular",
        method: str = "auto",
        epochs: int | None = None,
        sigma: tuple[float, float] | None = None,
        epsilon: tuple[float, float] | None = None,
        start: Any = "auto",
        wrapped: bool = False,
        guided: bool = False,
        guide_max_age: int | None = None,
        random_state: Any = None,
        n_clusters: int | None = None,
    ) -> None:
        self.shape = shape
        self.lattice = lattice
        self.method = method
        self.epochs = epochs
        self.sigma = sigma
        self.epsilon = epsilon
        self.start = start
        self.wrapped = wrapped
        self.guided = guided
        self.guide_max_age = guide_max_age
        self.random_state = random_state
        self.n_clusters = n_clusters

    def predict(self, X: Any) -> np.ndarray:
        """Each row's unit, or with `n_clusters` its cluster. A row with no value gets −1."""
        return self._clusters_of(X) if hasattr(self, "clusters_") else self.units(X)

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).predict(X)


class IGG(ClusterMixin, _MapEstimator):
    """Incremental Grid Growing.

    After `fit`, `map_` holds the map and `labels_` each row's cluster. The rule is "automatic"
    unless a threshold is given, which asks for "paper". docs/python.md describes every argument.
    """

    _settings = IggSettings

    def __init__(
        self,
        max_units: int | None = None,
        rule: str | None = None,
        coarseness: float = 0.0,
        connect: float | None = None,
        disconnect: float | None = None,
        thresholds: str | None = None,
        sigma: tuple[float, float] | None = None,
        epsilon: tuple[float, float] | None = None,
        samples_per_unit: int | None = None,
        least_samples: int | None = None,
        settling_epochs: int | None = None,
        random_state: Any = None,
        n_clusters: int | None = None,
    ) -> None:
        self.max_units = max_units
        self.rule = rule
        self.coarseness = coarseness
        self.connect = connect
        self.disconnect = disconnect
        self.thresholds = thresholds
        self.sigma = sigma
        self.epsilon = epsilon
        self.samples_per_unit = samples_per_unit
        self.least_samples = least_samples
        self.settling_epochs = settling_epochs
        self.random_state = random_state
        self.n_clusters = n_clusters

    def _arguments(self) -> dict[str, Any]:
        check_coarseness(self.coarseness)
        arguments = super()._arguments()
        del arguments["coarseness"]
        return arguments

    def _after_fit(self, values: np.ndarray, rows: TrainingSet) -> None:
        self._cluster(values, rows, self.coarseness)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's cluster, or −1 for a row with no value."""
        return self._clusters_of(X)


class MapClassifier(ClassifierMixin, BaseEstimator):
    """Predicts classes from where labelled rows lie on a map. Without an `estimator`, it is a SOM.

    After `fit`, `estimator_` holds the trained copy.
    """

    def __init__(self, estimator: SOM | IGG | None = None) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any) -> Self:
        values, y = validate_data(self, checked(X), y, **_NUMBERS)
        check_classification_targets(y)
        estimator = SOM(random_state=0) if self.estimator is None else clone(self.estimator)
        self.estimator_ = estimator.fit(values)
        self._classifier = Classifier.of(self.estimator_.map_, values, y)
        self.classes_ = self._classifier.classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × `classes_`. A row with no value gets the classes' shares."""
        check_is_fitted(self)
        values = validate_data(self, checked(X), reset=False, **_NUMBERS)
        return self._classifier.probabilities(values)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
