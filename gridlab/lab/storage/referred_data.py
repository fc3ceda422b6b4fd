"""Data too large for a session, which then keeps a sample and refers to their file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from gridlab.data.components import spread_indices
from gridlab.data.dataset import Dataset
from gridlab.data.read import read_source
from gridlab.data.source import Source, checksum
from gridlab.errors import GridlabError
from gridlab.lab.prepared import LIVE_ROWS, PreparedData
from gridlab.lab.storage.runs import extremes, within_reach

MAX_EMBEDDED_BYTES = 256 << 20


def too_large(data: Dataset) -> bool:
    """Whether a session refers to these data. It holds them all the same if their file is gone."""
    if data.values.nbytes <= MAX_EMBEDDED_BYTES or not (data.source and data.source.paths):
        return False
    try:
        data.source.verify()
    except (GridlabError, OSError):
        return False
    return True


def sample_of(data: Dataset) -> Dataset:
    return data.take(spread_indices(len(data.values), LIVE_ROWS))


def find(prepared_sets: Sequence[PreparedData], folder: Path) -> None:
    """Look for absent data where they were, and then beside the session."""
    for prepared in (each for each in prepared_sets if each.absent):
        source = prepared.data.source or Source()
        # Windows' rules split at either slash, so they suit a session from any system.
        beside = [folder / PureWindowsPath(path).name for path in source.paths]
        for guess in (source.paths, beside):
            with suppress(GridlabError, OSError):
                if prepared.absent and _may_hold(guess, source):
                    locate(prepared_sets, guess)


def _may_hold(paths: Sequence[Path], source: Source) -> bool:
    """Whether these are files of the right size. A session cannot have anything else read."""
    sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
    return all(sizes) and source.checksum.startswith(f"{sum(sizes)}:")


def locate(prepared_sets: Sequence[PreparedData], paths: Sequence[Path]) -> None:
    """Give absent data their rows again, from `paths`."""
    try:
        found = checksum(paths)
    except OSError as error:
        raise GridlabError(f"Cannot read {error.filename}: {error.strerror}.") from error
    wanted = [
        (prepared, prepared.data.source)
        for prepared in prepared_sets
        if prepared.absent and prepared.data.source and prepared.data.source.checksum == found
    ]
    if not wanted:
        names = ", ".join(path.name for path in paths)
        raise GridlabError(
            f"The contents of {names} are not those that the session was trained on."
        )
    moved = tuple(path.absolute() for path in paths)
    read: dict[Dataset, Dataset] = {}
    for prepared, source in wanted:
        sample = prepared.data
        if sample not in read:
            read[sample] = read_source(replace(source, paths=moved))
        data = read[sample]
        again = data.values[spread_indices(len(data.values), len(sample.values))]
        same = data.features == sample.features and np.array_equal(again, sample.values, True)
        if not (same and within_reach(extremes(data.values), prepared.transform)):
            raise GridlabError(f"{sample.name} no longer gives the rows that were trained on.")
        prepared.take(data)
