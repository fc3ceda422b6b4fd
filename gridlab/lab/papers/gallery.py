"""The gallery: ready experiments, each a TOML file in resources/gallery."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field
from scipy.ndimage import zoom

from gridlab.data.dataset import Dataset
from gridlab.lab.experiment import Experiment
from gridlab.lab.importing import imported_run
from gridlab.lab.papers.claims import Claim
from gridlab.lab.papers.sources import Drawn, Listed, UserFiles
from gridlab.lab.run import Run
from gridlab.lab.session import Session
from gridlab.maps.map import Map
from gridlab.settings import Settings
from gridlab.training.som.trainer import som_lattice
from gridlab.training.som_settings import SomSettings

FOLDER = package_files("gridlab.resources") / "gallery"


class Setup(Settings):
    """One of an entry's maps."""

    experiment: Experiment
    # A SOM's first weights, as a coarse lattice that is stretched over the real one.
    anchors: list[Any] | None = None
    # The claims are about those first weights, not about what training makes of them.
    judged_at_start: bool = False

    def run(self, data: Dataset, seed: int) -> Run:
        training = self.experiment.training.changed(seed=seed)
        experiment = self.experiment.changed(training=training)
        if self.anchors is None:
            return Run.start(data, experiment)
        assert isinstance(training, SomSettings)
        anchors, lattice = np.array(self.anchors, float), som_lattice(training)
        factors = np.divide([*lattice.shape, anchors.shape[-1]], anchors.shape)
        weights = zoom(anchors, factors, order=1, mode="nearest")
        return imported_run(Map(lattice, weights), data, experiment)


class Entry(Settings):
    name: str  # of its file
    order: int
    title: str
    source: str
    watch: str
    found: str
    data: Drawn | Listed | UserFiles
    maps: dict[str, Setup]  # the first is in front, and a second plays beside it
    view: dict[str, Any] = Field(default_factory=dict)
    seeds: int = 20  # that the claims are judged on
    claims: list[Claim]

    @property
    def thumbnail(self) -> bytes:
        """A PNG file with a transparent background."""
        return (FOLDER / f"{self.name}.png").read_bytes()

    def dataset(self, files: Sequence[Path] | None = None, seed: int = 0) -> Dataset:
        """An entry that asks for `files` gives its synthetic stand-in without them."""
        if files and isinstance(self.data, UserFiles):
            return self.data.read(files)
        return self.data.generate(seed)

    def session(self, files: Sequence[Path] | None = None, seed: int = 0) -> Session:
        """The entry, ready to play."""
        data = self.dataset(files, seed)
        first, *others = (setup.run(data, seed) for setup in self.maps.values())
        return Session(first, next(iter(others), None), view=dict(self.view))


@cache
def entries() -> tuple[Entry, ...]:
    found = [
        Entry(name=file.name.removesuffix(".toml"), **tomllib.loads(file.read_text("utf-8")))
        for file in FOLDER.iterdir()
        if file.name.endswith(".toml")
    ]
    return tuple(sorted(found, key=lambda entry: entry.order))


def entry_named(name: str) -> Entry:
    return {entry.name: entry for entry in entries()}[name]
