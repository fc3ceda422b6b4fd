"""The training methods by name."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from gridlab.maps.map import Map
from gridlab.training.igg.trainer import IggTrainer
from gridlab.training.settings import TrainingSettings
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.trainer import Trainer
from gridlab.training.training_set import TrainingSet

METHODS: dict[str, type[Trainer[Any]]] = {"som": SomTrainer, "igg": IggTrainer}


def _of_its_method(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    if given.get("kind") not in METHODS:
        raise ValueError(f"The method's kind must be one of {', '.join(METHODS)}.")
    return METHODS[given["kind"]].settings.of(**given)


MethodSettings = Annotated[SerializeAsAny[TrainingSettings], BeforeValidator(_of_its_method)]


def train(rows: TrainingSet, settings: TrainingSettings) -> Map:
    """A whole run, with nothing kept or measured on the way."""
    trainer = METHODS[settings.kind](rows)
    state = trainer.run(trainer.start(settings))
    return Map.trained(state.lattice, state.weights, rows.transform)
