"""Data too large for a session, which then keeps a sample and refers to their file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.data.monitor import UNWATCHED, Monitor
from gridlab.data.read import read_source
from gridlab.data.source import checksum
from gridlab.errors import GridlabError
from gridlab.lab.material import LIVE_ROWS, Material

MAX_EMBEDDED_BYTES = 256 << 20


def too_large(data: Dataset) -> bool:
    """Whether a session refers to these data. It holds them all the same if their file is gone."""
    if data.values.nbytes <= MAX_EMBEDDED_BYTES or not (data.source and data.source.paths):
        return False
    try:
        data.source.verify()
    except GridlabError:
        return False
    return True


def sample_of(data: Dataset) -> Dataset:
    rows = spread_indices(len(data.values), LIVE_ROWS)
    labels = {name: label[rows] for name, label in data.labels.items()}
    return replace(data, values=data.values[rows], labels=labels)


def find(materials: Sequence[Material], folder: Path) -> None:
    """Look for absent data where they were, and then beside the session."""
    for material in materials:
        paths = material.data.source.paths if material.data.source else ()
        for guess in (paths, [folder / path.name for path in paths]):
            if material.absent and all(path.is_file() for path in guess):
                with suppress(GridlabError, OSError):
                    locate(materials, guess)


def locate(
    materials: Sequence[Material], paths: Sequence[Path], monitor: Monitor = UNWATCHED
) -> None:
    """Give absent data their rows again, from `paths`."""
    found = checksum(paths, monitor)
    wanted = [
        (material, material.data.source)
        for material in materials
        if material.absent and material.data.source and material.data.source.checksum == found
    ]
    if not wanted:
        names = ", ".join(path.name for path in paths)
        raise GridlabError(
            f"The contents of {names} are not those that the session was trained on."
        )
    moved = tuple(path.absolute() for path in paths)
    read: dict[Dataset, Dataset] = {}
    for material, source in wanted:
        sample = material.data
        if sample not in read:
            read[sample] = read_source(replace(source, paths=moved), monitor)
        if read[sample].features != sample.features:
            raise GridlabError(f"{sample.name} no longer gives the features that were trained on.")
        material.take(read[sample])
