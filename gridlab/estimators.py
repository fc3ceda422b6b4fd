"""SOM and IGG for scripts, as scikit-learn estimators. They do not scale their input."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gridlab.errors import GridlabError
from gridlab.maps.map import unmasked
from gridlab.measures.clusters import check_coarseness
from gridlab.training.igg_settings import IggSettings
from gridlab.training.methods import train
from gridlab.training.settings import MAX_SEED, TrainingSettings
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet


class _MapEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """An argument left at None takes the default of the setting that it stands for."""

    _settings: type[TrainingSettings]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on the rows of `X`, in which NaN is a missing value."""
        settings = self._settings.asked(**self._arguments())
        values = self._rows(X, reset=True, ensure_min_samples=2)
        rows = TrainingSet.of(values)
        self.map_ = train(rows, settings)
        self.map_.features = list(getattr(self, "feature_names_in_", [])) or None
        self._n_features_out = self.map_.positions.shape[1]
        self._after_fit(values, rows)
        return self

    def _after_fit(self, values: np.ndarray, rows: TrainingSet) -> None:
        pass

    def _arguments(self) -> dict[str, Any]:
        arguments = self.get_params()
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
        # The kernels find an infinity on their own pass, and name its place.
        return validate_data(
            self, unmasked(X), dtype=[np.float64, np.float32], ensure_all_finite=False, **checks
        )

    def units(self, X: Any) -> np.ndarray:
        """Each row's unit, or −1 for a row with no value."""
        check_is_fitted(self)
        return self.map_.nearest(self._rows(X, reset=False)).astype(np.intp)

    def transform(self, X: Any) -> np.ndarray:
        """The lattice position of each row's unit, or NaN for a row with no value."""
        units = self.units(X)
        return np.where(units[:, None] < 0, np.nan, self.map_.positions[units])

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

    After `fit`, `map_` holds the map. docs/python.md describes every argument.
    """

    _settings = SomSettings

    def __init__(
        self,
        shape: tuple[int, ...] | None = None,
        lattice: str = "rectangular",
        method: str = "online",
        epochs: int | None = None,
        sigma: tuple[float, float] | None = None,
        epsilon: tuple[float, float] | None = None,
        start: str = "components",
        wrapped: bool = False,
        guided: bool = False,
        guide_max_age: int | None = None,
        random_state: Any = None,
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

    def predict(self, X: Any) -> np.ndarray:
        """Each row's unit, or −1 for a row with no value."""
        return self.units(X)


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

    def _arguments(self) -> dict[str, Any]:
        check_coarseness(self.coarseness)
        arguments = super()._arguments()
        del arguments["coarseness"]
        return arguments

    def _after_fit(self, values: np.ndarray, rows: TrainingSet) -> None:
        tree = rows.cluster_tree(rows.space.inward(self.map_.weights))
        self.clusters_ = tree.clusters(self.coarseness)
        self.labels_ = self.clusters_.of_rows(self.map_.two_nearest(values))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's cluster, or −1 for a row with no value."""
        check_is_fitted(self)
        return self.clusters_.of_rows(self.map_.two_nearest(self._rows(X, reset=False)))
