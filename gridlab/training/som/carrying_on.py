"""Training that starts from a given map, as when new rows have come."""

from typing import Any

import numpy as np

from gridlab.data.warps import Warp
from gridlab.errors import GridlabError
from gridlab.maps.lattice import REGULAR, Regular
from gridlab.maps.map import Map
from gridlab.maps.shapes import format_shape
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import COARSE_TO_FINE, SomSettings
from gridlab.training.training_set import TrainingSet

_FARTHEST = 1e13  # in the training space, where squares must stay within float32


def on_lattice_of(map: Map, settings: SomSettings) -> SomSettings:
    lattice = map.lattice
    if not isinstance(lattice, Regular):
        raise GridlabError("A SOM can start only from a rectangular or hexagonal map.")
    other_kind = settings.lattice == "hexagonal" and lattice.kind != "hexagonal"
    other_shape = settings.shape not in (None, lattice.shape)
    if other_kind or other_shape or (settings.wrapped and not lattice.wrapped):
        raise GridlabError(f"The start is {lattice!r}, and the settings ask for another lattice.")
    return settings.changed(shape=lattice.shape, lattice=lattice.kind, wrapped=lattice.wrapped)


def fine_tuned(settings: SomSettings) -> SomSettings:
    """Settings of a decided shape and method, with a schedule that keeps a map's order."""
    assert settings.shape
    sigma = settings.sigma_start or max(min(1.5, max(settings.shape) / 4), settings.sigma_end or 0)
    if settings.method == COARSE_TO_FINE:
        return settings.changed(sigma_start=sigma, fine_epochs=settings.fine_epochs or 10)
    return settings.changed(sigma_start=sigma, epsilon_start=settings.epsilon_start or 0.05)


def _map_of(weights: Any, settings: SomSettings) -> Map:
    try:
        weights = np.array(weights, float)
    except (TypeError, ValueError):
        raise GridlabError("A start is a name, a Map, or an array of weights.") from None
    shape = settings.shape or weights.shape[:-1]
    if weights.shape[:-1] not in (shape, (np.prod(shape),)) or not shape:
        raise GridlabError(
            f"The start's weights must be {format_shape(shape) or 'units'} × features, "
            f"not {weights.shape}."
        )
    return Map(REGULAR[settings.lattice](shape, settings.wrapped), weights)


def carried_on(
    start: Any, values: np.ndarray, names: list[str] | None, settings: SomSettings
) -> tuple[TrainingSet, Map]:
    """Train on from a map or an array of weights. A map keeps its lattice and its transform."""
    map = start if isinstance(start, Map) else _map_of(start, settings)
    if names and map.features and names != map.features:
        raise GridlabError(
            f"The start needs these columns, in this order: {', '.join(map.features)}."
        )
    if map.transform.warping == Warp():
        rows = TrainingSet.of(map.check_rows(values), map.scale)
    else:
        rows = TrainingSet.centred(map.check_rows(values), map.transform)
    weights = rows.transform.scaled(map.warped_weights)
    if np.abs(weights).max() > _FARTHEST:
        raise GridlabError("The start lies too far from the data.")
    settings = fine_tuned(on_lattice_of(map, settings).sized(*rows.values.shape))
    trainer = SomTrainer(rows)
    state = trainer.run(trainer.start(settings, weights.astype(np.float32)))
    return rows, Map.trained(state.lattice, state.weights, rows.transform)
