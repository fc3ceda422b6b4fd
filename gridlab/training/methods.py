"""The training methods by name."""

from typing import Annotated, Any

from pydantic import Field

from gridlab.maps.map import Map
from gridlab.training.igg import IggTrainer
from gridlab.training.igg_settings import IggSettings
from gridlab.training.som import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.trainer import Trainer
from gridlab.training.training_set import TrainingSet

MethodSettings = Annotated[SomSettings | IggSettings, Field(discriminator="kind")]
TRAINERS: dict[str, type[Trainer[Any]]] = {"som": SomTrainer, "igg": IggTrainer}


def train(rows: TrainingSet, settings: SomSettings | IggSettings) -> Map:
    """A whole run, with nothing kept or measured on the way."""
    trainer = TRAINERS[settings.kind](rows)
    state = trainer.run(trainer.start(settings))
    return rows.space.map(state.lattice, state.weights)
