"""An experiment: everything that a run depends on besides its data."""

from pydantic import Field

from gridlab.data.dataset import Dataset
from gridlab.data.preparation import Preparation
from gridlab.data.scaling import ScalingMethod, default_scaling
from gridlab.measures.clusters import MOST_CLUSTERS
from gridlab.settings import Settings, marked, setting
from gridlab.training.igg_settings import IggSettings
from gridlab.training.methods import METHODS, MethodSettings


class Experiment(Settings):
    training: MethodSettings = Field(default_factory=IggSettings)
    scaling: ScalingMethod | None = setting(
        None,
        "Scaling",
        "Standardise gives each feature a variance of 1, and range fits it into 0…1. Automatic: "
        "a table is standardised, and an image or a distribution stays as it is.",
        fresh=True,
    )
    preparation: Preparation = Field(default_factory=Preparation)
    max_age: int | None = setting(
        None,
        "Maximum age",
        "A link ages each time one of its units wins, and is dropped past this age, a_max. "
        "Φ then judges only the dense part of the data. Without it, links never age.",
        unset="none",
        ge=0,
        le=10**9,
    )
    coarseness: float = setting(
        0.0,
        "Coarseness",
        "Above 0 clusters merge, and below 0 they split. The map is not trained again.",
        ge=-1,
        le=1,
    )
    n_clusters: int | None = setting(
        None,
        "Clusters",
        "How many clusters to make, in place of the coarseness. Real gaps are used first, and then "
        "compact cuts. The map is not trained again. Automatic: as many as the rows have.",
        ge=1,
        le=MOST_CLUSTERS,
    )

    def scaling_for(self, data: Dataset) -> ScalingMethod:
        return self.scaling or default_scaling(data, self.preparation)

    def prepares_like(self, other: "Experiment") -> bool:
        return (self.scaling, self.preparation) == (other.scaling, other.preparation)

    def needs_fresh_start(self, other: "Experiment") -> bool:
        """Whether a run of this experiment cannot carry on as `other`."""
        old, new = self.training, other.training
        if type(old) is not type(new) or not self.prepares_like(other):
            return True
        return any(marked(type(old), name, "fresh") for name in old.differences(new))

    def titled(self) -> dict[str, str]:
        """Every setting that has an effect, under the name that the window gives it."""
        titled = {"Method": METHODS[self.training.kind].title}
        for group in (self.training, self):
            for name, field in group.declared().items():
                if group.applies(name):
                    titled[str(field.title)] = group.shown(name)
        return titled | {"Preparation": str(self.preparation)}
