"""Everything that a run can be exported as. The menu and the command line both come from here."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from gridlab.errors import GridlabError
from gridlab.lab.exports import codebook, images, tables
from gridlab.lab.exports.report import write_report
from gridlab.lab.exports.segment_tables import segments_table
from gridlab.lab.exports.table_file import TABLE_SUFFIXES, Columns, write_table
from gridlab.lab.files import check_writable
from gridlab.lab.run import Run


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    help: str
    suffixes: tuple[str, ...]  # the first is the usual one
    write: Callable[..., None]  # (run, path)
    # Why a run cannot be exported so, or None if it can.
    obstacle: Callable[[Run], str | None] = lambda run: None
    by_unit: bool = False  # whether it can be restricted to some units or clusters

    def applies(self, run: Run) -> bool:
        return self.obstacle(run) is None

    def check_path(self, path: Path, inputs: Iterable[Path]) -> None:
        if path.suffix.lower() not in self.suffixes:
            raise GridlabError(
                f"Cannot write {path}: the name must end in {' or '.join(self.suffixes)}."
            )
        check_writable(path, inputs)

    def check_applies(self, run: Run) -> None:
        if obstacle := self.obstacle(run):
            raise GridlabError(obstacle)


def _table(name: str, title: str, help: str, make: Callable[..., Columns], by_unit: bool) -> Kind:
    def write(run: Run, path: Path, **chosen: Collection[int]) -> None:
        write_table(make(run, **chosen), path)

    return Kind(name, title, help, TABLE_SUFFIXES, write, by_unit=by_unit)


def _no_image(run: Run) -> str | None:
    return None if run.data.image else f"{run.data.name} is not an image."


_KINDS = (
    Kind(
        "report",
        "Report",
        "One page to hand over: the segments, the planes, the odd rows and the verdict.",
        (".html", ".htm"),
        write_report,
    ),
    _table(
        "rows",
        "Rows",
        "Every row in the file's order, with its labels, unit, lattice position, cluster, error.",
        tables.rows_table,
        by_unit=True,
    ),
    _table(
        "units",
        "Units",
        "Every unit with its position, cluster, hits, and its weights in the file's own units.",
        tables.units_table,
        by_unit=True,
    ),
    _table(
        "segments",
        "Segments",
        "Every cluster or segment with its name, size, and means in the file's own units.",
        segments_table,
        by_unit=False,
    ),
    _table(
        "odd-rows",
        "Odd rows",
        "The rows that lie far from every unit, each with the features that make it odd.",
        tables.odd_rows_table,
        by_unit=False,
    ),
    _table(
        "links",
        "Links",
        "The Hebbian links and the lattice's connections, as pairs of units.",
        tables.links_table,
        by_unit=False,
    ),
    _table("phi", "Φ(k)", "The topographic function.", tables.phi_table, by_unit=False),
    _table("history", "History", "The measures over the run.", tables.history_table, by_unit=False),
    Kind(
        "cod",
        "SOM_PAK codebook",
        "The weights of a flat rectangular or hexagonal map, in SOM_PAK's format.",
        (".cod",),
        lambda run, path: codebook.write_codebook(run.map, run.data.features, path),
        lambda run: codebook.obstacle(run.state.lattice),
    ),
    Kind(
        "unit-image",
        "Units as GeoTIFF",
        "Each pixel's unit, at full size and with the image's georeferencing.",
        images.GEOTIFF_SUFFIXES,
        partial(images.write_geotiff, clusters=False),
        _no_image,
    ),
    Kind(
        "cluster-image",
        "Clusters as GeoTIFF",
        "Each pixel's cluster, at full size and with the image's georeferencing.",
        images.GEOTIFF_SUFFIXES,
        partial(images.write_geotiff, clusters=True),
        _no_image,
    ),
    Kind(
        "picture",
        "Pseudo-colour picture",
        "The image at full size, with each pixel in the colour of its unit's lattice position.",
        (".png",),
        images.write_picture,
        _no_image,
    ),
)
EXPORTS = {kind.name: kind for kind in _KINDS}


def source_paths(run: Run) -> list[Path]:
    """The files that the run's data came from, even if they have since been painted on."""
    source = run.original_data.source
    return list(source.paths) if source else []


def export(
    run: Run,
    kind: str,
    path: str | PathLike[str],
    *,
    units: Collection[int] | None = None,
    clusters: Collection[int] | None = None,
) -> None:
    """Write the run as it is now. The rows or the units can be those of some units or clusters."""
    if kind not in EXPORTS:
        raise GridlabError(f"“{kind}” is none of the exports: {', '.join(EXPORTS)}.")
    chosen = EXPORTS[kind]
    only = {"units": units, "clusters": clusters}
    if (units is not None or clusters is not None) and not chosen.by_unit:
        raise GridlabError(f"The export “{kind}” cannot be restricted to some units or clusters.")
    chosen.check_applies(run)
    chosen.check_path(Path(path), source_paths(run))
    chosen.write(run, Path(path), **(only if chosen.by_unit else {}))
