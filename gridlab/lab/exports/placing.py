"""A second file, placed on a trained map."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gridlab.data.dataset import Dataset
from gridlab.data.read import read_like
from gridlab.lab.exports.images import write_geotiff
from gridlab.lab.exports.kinds import EXPORTS, source_paths
from gridlab.lab.exports.table_file import write_table
from gridlab.lab.exports.tables import told_table
from gridlab.lab.run import Run
from gridlab.progress import stage

File = str | PathLike[str]


def place(
    run: Run,
    data: Dataset | File | Sequence[File],
    output: File,
    *,
    clusters: bool = False,
) -> None:
    """Write where the rows of `data` fall on the run's map.

    The name of `output` decides between a table of rows and, for an image, a GeoTIFF of its units
    or, with `clusters`, of its clusters.
    """
    output = Path(output)
    if not isinstance(data, Dataset):
        with stage(0, 0.4):
            data = read_like(data, run.data)
    data = data.like(run.data)
    as_table = not data.image or output.suffix.lower() in EXPORTS["rows"].suffixes
    inputs = [*source_paths(run), *(data.source.paths if data.source else ())]
    EXPORTS["rows" if as_table else "unit-image"].check_path(output, inputs)
    with stage(0.4, 1):
        if as_table:
            write_table(told_table(run, data), output)
        else:
            write_geotiff(run, output, clusters, data.image)
