"""What it takes to arrive at a run's present state again, and that as a Python script."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.data.draw import Draw
from gridlab.data.examples import load_example
from gridlab.data.options import ReadOptions
from gridlab.data.read import read_data, read_source, read_text
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.lab.edits import Edit
from gridlab.lab.experiment import Experiment
from gridlab.lab.run import Run
from gridlab.maps.lattice import Regular
from gridlab.maps.map import Map
from gridlab.settings import Settings
from gridlab.training.state import Moment, Phase

_MOST_WRITTEN_WEIGHTS = 100_000
SAVE_INSTEAD = "Save the session instead: it holds the whole run."


@dataclass(frozen=True)
class Recipe:
    data: Source | Draw
    experiment: Experiment
    imported: Map | None
    edits: list[tuple[Moment, Edit]]
    until: Moment | None  # None for the end

    @classmethod
    def of(cls, run: Run, shared: bool = False) -> "Recipe":
        """One that is `shared` with others names no folder, and holds no table and no weights."""
        root, *edited = run.segment.path()
        if any(segment.archived for segment in run.segment.path()):
            raise GridlabError(f"An earlier gridlab trained this by another rule. {SAVE_INSTEAD}")
        ended = run.trainer.phase(run.state) is Phase.FINISHED
        origin = _origin(root.prepared.data, root.settings.seed)
        if shared and (run.imported or (isinstance(origin, Source) and origin.text is not None)):
            raise GridlabError(
                f"This run began on a pasted table or an imported map. {SAVE_INSTEAD}"
            )
        if shared and isinstance(origin, Source):
            origin = replace(origin, paths=tuple(Path(path.name) for path in origin.paths))
        return cls(
            origin,
            run.first,
            run.imported,
            [(segment.start, segment.edit) for segment in edited if segment.edit],
            None if ended else run.state.moment,
        )


def _origin(data: Dataset, run_seed: int) -> Source | Draw:
    if data.source:
        data.source.verify()
        return data.source
    # Format 1 did not keep the seed that drew the rows, so the run's is tried too.
    for draw in (data.draw, data.draw.changed(seed=run_seed)) if data.draw else ():
        if np.array_equal(generate(**dict(draw)).values, data.values):
            return draw
    raise GridlabError(
        f"This run began on data ({data.name}) that no file or name can give again. {SAVE_INSTEAD}"
    )


def as_python(run: Run, shared: bool = False) -> str:
    """A script that leaves `session` and `run` where this run is now, with the same weights."""
    recipe = Recipe.of(run, shared)
    data = _data_call(recipe.data)
    training = recipe.experiment.training
    own = _given(recipe.experiment, "training")
    settings = _call(type(training), **_given(training, "kind"))
    lines = [
        "import gridlab\n",
        f"data = {data}",
        f"experiment = {_call(Experiment, training=settings, **own)}",
    ]
    start = "gridlab.Session.start(data, experiment)"
    if recipe.imported:
        lines.append(f"start = {_map_call(recipe.imported)}")
        start = "gridlab.Session(gridlab.imported_run(start, data, experiment))"
    lines += [f"session = {start}", "run = session.run"]
    for moment, edit in recipe.edits:
        lines += [
            f"run.run_to({_call(Moment, *moment)})",
            f"run.edit({_call(type(edit), **_given(edit, 'kind'))})",
        ]
    lines.append(f"run.run_to({_call(Moment, *recipe.until) if recipe.until else ''})")
    lines.append("print(run.measure().topography.verdict)")
    return "\n".join([*lines, ""])


class _Code(str):
    """Text that is Python already. Every other value is written as its repr."""

    def __repr__(self) -> str:
        return str(self)


def _call(function: Any, /, *arguments: Any, **keywords: Any) -> _Code:
    texts = [*map(repr, arguments), *(f"{name}={to!r}" for name, to in keywords.items())]
    return _Code(f"gridlab.{function.__name__}({', '.join(texts)})")


def _given(settings: Settings, without: str) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_defaults=True, exclude={without})


def _data_call(origin: Source | Draw) -> str:
    if isinstance(origin, Draw):
        return _call(generate, origin.name, **_given(origin, "name"))
    options = origin.options.given()
    if origin.example and options:
        source = _call(Source, example=origin.example, options=_call(ReadOptions, **options))
        return _call(read_source, source)
    if origin.example:
        return _call(load_example, origin.example)
    if origin.text is not None:
        return _call(read_text, origin.text, **options)
    paths = [str(path) for path in origin.paths]
    return _call(read_data, paths[0] if len(paths) == 1 else paths, **options)


def _map_call(map: Map) -> str:
    """A run does not keep the file that its map came from, so the weights are written out."""
    if map.weights.size > _MOST_WRITTEN_WEIGHTS:
        raise GridlabError(f"The imported map is too large to write out. {SAVE_INSTEAD}")
    lattice = map.lattice
    assert isinstance(lattice, Regular)
    weights = "".join(f"    {weight},\n" for weight in map.weights.tolist())
    shape = _call(type(lattice), lattice.shape, wrapped=lattice.wrapped)
    return _call(Map, shape, _Code(f"[\n{weights}]"), map.scale.tolist())
