"""A second file, placed on a trained map."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.read import read_like
from gridlab.lab.exports.images import write_geotiff
from gridlab.lab.exports.kinds import EXPORTS, source_paths
from gridlab.lab.exports.recipe import as_python
from gridlab.lab.exports.report import Spell, write_report
from gridlab.lab.exports.table_file import write_table
from gridlab.lab.exports.tables import told_table
from gridlab.lab.run import Run
from gridlab.progress import stage

File = str | PathLike[str]


class Placing(NamedTuple):
    sizes: dict[str, int]  # the placed rows in each segment, by its name
    odd: int | None  # those that fit nowhere, if that was judged


def place(
    run: Run,
    data: Dataset | File | Sequence[File],
    output: File,
    *,
    clusters: bool = False,
    spell: Spell = as_python,
) -> Placing | None:
    """Write where the rows of `data` fall on the run's map. A table's rows are also counted.

    The name of `output` decides between a table of rows, the run's report with these rows in it
    and, for an image, a GeoTIFF of its units or, with `clusters`, of its clusters.
    """
    output = Path(output)
    if not isinstance(data, Dataset):
        with stage(0, 0.4):
            data = read_like(data, run.data)
    data = data.like(run.data)
    kinds = ["rows", "report", "unit-image"] if data.image else ["report", "rows"]
    kind = next(
        (each for each in kinds if output.suffix.lower() in EXPORTS[each].suffixes), kinds[-1]
    )
    inputs = [*source_paths(run), *(data.source.paths if data.source else ())]
    EXPORTS[kind].check_path(output, inputs)
    with stage(0.4, 1):
        if kind == "rows":
            return _write_rows(run, data, output)
        if kind == "report":
            write_report(run, output, placed=data, spell=spell)
        else:
            write_geotiff(run, output, clusters, data.image)
    return None


def _write_rows(run: Run, data: Dataset, output: Path) -> Placing:
    table, names = told_table(run, data), run.segmentation().names
    write_table(table, output)
    own = {column.name: column.cells for column in table if column.own}
    sizes = np.bincount(np.ma.compressed(own["cluster"]), minlength=len(names)).tolist()
    odd = int(own["odd"].sum()) if "odd" in own else None
    return Placing(dict(zip(names, sizes, strict=True)), odd)
