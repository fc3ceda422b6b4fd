"""A map that another tool trained, opened with its data."""

from os import PathLike
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.data.dataset import Dataset
from gridlab.data.names import Names
from gridlab.data.scaling import ScalingMethod, fit_scaling
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.exports.codebook import Codebook, one_word, parse_codebook
from gridlab.lab.prepared import PreparedData
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.maps.map import Map
from gridlab.training.som.carrying_on import fine_tuned, on_lattice_of
from gridlab.training.som.trainer import SomTrainer
from gridlab.training.som_settings import SomSettings
from gridlab.training.training_set import TrainingSet

MAP_SUFFIXES = (".cod", ".npy")
LatticeName = Literal["rectangular", "hexagonal"]

_SCALED = {"standardise": "standardised data", "range": "data scaled to 0…1"}
_JUDGING_ROWS = 2000
_CLEARLY_BETTER = 0.75  # of the quantization error


def read_map(path: str | PathLike[str], lattice: LatticeName | None = None) -> Codebook:
    """A SOM_PAK .cod, or MiniSom's weights as .npy. Only the latter needs its `lattice` told."""
    path = Path(path)
    try:
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                weights = np.lib.format.read_array(file, allow_pickle=False)
            return Codebook(_minisom_map(weights, lattice == "hexagonal"), [], scaled=False)
        if path.suffix.lower() != ".cod":
            raise GridlabError("A map from another tool is a .cod or a .npy file.")
        return parse_codebook(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise GridlabError(f"Cannot read {path}: {(error.strerror or '').lower()}.") from error
    except ValueError as error:
        raise GridlabError(f"Cannot read {path.name} as a map. {error}") from error


def _minisom_map(weights: np.ndarray, hexagonal: bool) -> Map:
    if weights.ndim != 3 or weights.dtype.kind not in "iuf":
        raise GridlabError(
            f"It must hold numbers, x × y × features, not {weights.dtype} of shape {weights.shape}."
        )
    if not hexagonal:
        return Map.rectangular(weights.shape[:2], weights)
    # MiniSom's rows run along x, and every other one, counted from the last, shifts left. With an
    # even number of rows those are the odd ones, and only the mirror image is our lattice.
    rows = weights.transpose(1, 0, 2)
    return Map.hexagonal(rows.shape[:2], rows if len(rows) % 2 else rows[:, ::-1])


def imported_map(
    path: str | PathLike[str],
    data: Dataset,
    *,
    lattice: LatticeName | None = None,
    scaling: ScalingMethod | None = None,
) -> Map:
    """The map in `path`, with its weights in the order and the units of `data`.

    `scaling` is what had been done to the data when the map was trained. Without it the weights
    are taken as they are, unless they are evidently in other units.
    """
    name = Path(path).name
    map, names, scaled = read_map(path, lattice)
    own = Names([one_word(feature) for feature in data.features], "feature")
    in_order = bool(data.image) or own.names == names or set(own.names).isdisjoint(names)
    found = own.match(names or [""] * map.weights.shape[1], data.name, in_order)
    if surplus := ", ".join(each for i, each in enumerate(data.features) if i not in found):
        raise GridlabError(f"{name} lacks the features {surplus}. Read them as labels.")
    if len(found) > len(data.features):
        raise GridlabError(f"{name} names two of its features alike.")
    order = np.argsort(found)
    map = Map(map.lattice, map.weights[:, order], map.scale[order])
    if scaled and scaling in _SCALED:
        raise GridlabError(f"{name} states its own scaling, so it takes no other.")
    if not scaled and scaling is None:
        _check_units(name, map, data)
    fit = fit_scaling(data, scaling or "none")
    return map if scaled else Map(map.lattice, fit.outward(map.weights), fit.scale)


def _check_units(file: str, map: Map, data: Dataset) -> None:
    rows = spread_sample(data.values, _JUDGING_ROWS)
    fits = {method: fit_scaling(data, method) for method in get_args(ScalingMethod)}

    def error(weights: np.ndarray) -> float:
        trial = Map(map.lattice, weights, fits["standardise"].scale)
        return float(np.nanmean(trial.distances(rows, trial.nearest(rows))))

    errors = {method: error(fit.outward(map.weights)) for method, fit in fits.items()}
    best = min(_SCALED, key=errors.__getitem__)
    # Training keeps weights among the data, so few can lie outside their range.
    outside = np.abs(fits["range"].scaled(map.weights) - 0.5) > 0.6
    if errors[best] < _CLEARLY_BETTER * errors["none"]:
        raise GridlabError(
            f"The weights of {file} are not in the units of {data.name}: they fit "
            f"{_SCALED[best]} better. Give the scaling as “{best}”, or as “none” to take them "
            "as they are."
        )
    if outside.mean() > 0.5:
        raise GridlabError(
            f"Most weights of {file} lie outside the range of {data.name}. Give the data as the "
            "map was trained on them, or the scaling as “none” to take them as they are."
        )


def fine_tuning(map: Map) -> Experiment:
    """Settings that carry on from a trained map and do not undo its order."""
    training = fine_tuned(on_lattice_of(map, SomSettings(method="online")))
    return Experiment(training=training, scaling="none")


def imported_run(map: Map, data: Dataset, experiment: Experiment) -> Run:
    """A run of `experiment` that starts from `map`, and keeps its scale."""
    transform = TrainingSet.of(data.values, map.scale).transform
    run = Run.start(PreparedData(data, transform), experiment)
    assert isinstance(experiment.training, SomSettings)
    trainer = SomTrainer(run.prepared.rows)
    run.segment.states[0] = trainer.start(experiment.training, transform.inward(map.weights))
    return Run(experiment, run.timeline, imported=map)


def imported_session(
    path: str | PathLike[str],
    data: Dataset,
    *,
    lattice: LatticeName | None = None,
    scaling: ScalingMethod | None = None,
) -> Session:
    """A session that shows the map in `path` on `data`, and fine-tunes it when played."""
    map = imported_map(path, data, lattice=lattice, scaling=scaling)
    return Session(imported_run(map, data, fine_tuning(map)))
