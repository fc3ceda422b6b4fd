"""SOM_PAK's codebook format, .cod. Units are listed with x changing fastest: our C order."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridlab.errors import GridlabError
from gridlab.lab.files import replacing
from gridlab.maps.lattice import REGULAR, Lattice, Regular
from gridlab.maps.map import Map

_TOPOLOGIES = {"rect": "rectangular", "hexa": "hexagonal"}
# Comments, which SOM_PAK skips. The first is the SOM Toolbox's.
_NAMES, _SCALE = "#n", "#scale"
_SCALE_NOTE = "# This map finds a row's unit by dividing each feature's differences by its scale:"


class Codebook(NamedTuple):
    map: Map
    names: list[str]  # the features, each as `one_word` gives it; empty if they are not stated
    scaled: bool  # the file states the map's scale, so its weights are in the data's own units


def one_word(name: str) -> str:
    return "_".join(name.split()) or "_"


def obstacle(lattice: Lattice) -> str | None:
    if isinstance(lattice, Regular) and len(lattice.shape) <= 2 and not lattice.wrapped:
        return None
    return (
        "A .cod file holds a full rectangular or hexagonal lattice of one or two sides that does "
        f"not wrap, and this one is a {lattice!r}. Export the units and the links instead."
    )


def write_codebook(map: Map, features: Sequence[str], path: Path) -> None:
    lattice = map.lattice
    if problem := obstacle(lattice):
        raise GridlabError(problem)
    assert isinstance(lattice, Regular)
    rows, columns = (1, *lattice.shape)[-2:]
    topology = next(word for word, kind in _TOPOLOGIES.items() if kind == lattice.kind)
    # The format knows no curves, so it gets the weights that the scale holds for, named as such.
    titles = map.transform.warping.titles(list(features))
    lines = [
        f"{len(features)} {topology} {columns} {rows} gaussian",
        " ".join([_NAMES, *(one_word(name) for name in titles)]),
        _SCALE_NOTE,
        f"{_SCALE} {_numbers(map.scale)}",
        *(_numbers(weight) for weight in map.warped_weights),
    ]
    with replacing(path) as temporary:
        temporary.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def _numbers(values: np.ndarray) -> str:
    return " ".join(repr(value) for value in values.tolist())


def parse_codebook(text: str) -> Codebook:
    """The map in the text of a .cod file. The labels of its units are dropped."""
    comments: dict[str, tuple[int, list[str]]] = {}
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#"):
            mark, *words = line.split()
            comments[mark] = number, words
        elif words := line.split():
            lines.append((number, words))
    features, lattice = _header(lines[0][1] if lines else [])
    if len(lines) - 1 != lattice.units:
        raise GridlabError(
            f"Its header states {lattice.units:,} units, and it lists {len(lines) - 1:,}."
        )
    weights = [_vector(*line, features) for line in lines[1:]]
    scale = np.array(_vector(*comments[_SCALE], features)) if _SCALE in comments else None
    if scale is not None and not (np.isfinite(scale) & (scale > 0)).all():
        raise GridlabError(f"Line {comments[_SCALE][0]}: every scale must be a positive number.")
    names = comments.get(_NAMES, (0, []))[1]
    return Codebook(
        Map(lattice, weights, scale), names if len(names) == features else [], scale is not None
    )


def _header(words: list[str]) -> tuple[int, Regular]:
    try:
        features, columns, rows = (int(words[place]) for place in (0, 2, 3))
        kind = _TOPOLOGIES[words[1].lower()]
    except (ValueError, LookupError):
        features = 0
    if features < 1:
        raise GridlabError("It does not begin with a map's header, such as “4 hexa 12 8 bubble”.")
    chain = rows == 1 and kind == "rectangular"
    return features, REGULAR[kind]((columns,) if chain else (rows, columns))


def _vector(number: int, words: list[str], features: int) -> list[float]:
    try:
        if len(words) >= features:
            return [float(word) for word in words[:features]]
    except ValueError:
        pass
    raise GridlabError(f"Line {number} does not hold {features:,} numbers.")
