"""Reading a file, several image files or a pasted table into a `Dataset`."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gridlab.data.dataset import Dataset
from gridlab.data.leaving_out import without, without_like
from gridlab.data.options import ReadOptions
from gridlab.data.readers import arrays, delimited, parquet, sheets
from gridlab.data.readers.assemble import assemble
from gridlab.data.readers.bundled import read_bundled
from gridlab.data.readers.images import assemble_image
from gridlab.data.readers.matching import assemble_like
from gridlab.data.readers.raster import IMAGE_SUFFIXES, Raster, read_raster, scene_prefix
from gridlab.data.readers.roles import Choice, choose_roles
from gridlab.data.readers.table import Table
from gridlab.data.source import Source, checksum
from gridlab.errors import GridlabError
from gridlab.progress import report, stage, watched

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_FILE_BYTES = 8 << 30
# The reader of each suffix. A file with any other suffix is read as text.
_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".data"], delimited.read),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], sheets.read),
    **dict.fromkeys([".parquet", ".pq"], parquet.read),
    **dict.fromkeys([".npy", ".npz"], arrays.read),
}
SUFFIXES = (*_READERS, *IMAGE_SUFFIXES)
# The options that decide how a file is cut into columns; the others apply afterwards.
LAYOUT_OPTIONS = {"separator", "decimal", "header", "sheet"}


class ReadWarning(UserWarning):
    """One of a data set's `notes`."""


def read_data(
    paths: Paths,
    *,
    progress: Callable[[float], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
    **options: Any,
) -> Dataset:
    """Read a table, an image, or several files that are the bands of one image.

    `options` are the fields of `ReadOptions`. `progress` is called with the fraction done, and
    `Interrupted` is raised once `cancelled()` is true. Each of the result's `notes` is also
    issued as a `ReadWarning`.
    """
    source = Source(_absolute(paths), ReadOptions.of(**options))
    with watched(cancelled, progress):
        return _warned(read_source(source))


def read_text(text: str, **options: Any) -> Dataset:
    """Read a table from text, such as the clipboard's."""
    return _warned(read_source(Source(options=ReadOptions.of(**options), text=text)))


def read_source(source: Source) -> Dataset:
    """Read what `source` names, with its options."""
    with stage(0, 0.9):
        loaded = load(source)
    with stage(0.9, 1):
        return loaded.dataset()


def read_like(paths: Paths, trained: Dataset, **options: Any) -> Dataset:
    """Read a file so that it has the features of `trained`, in their order.

    Columns are matched by name and bands by order. Categories and missing codes carry over, and
    so does a given decimal mark unless the file shows its own.
    """
    files = _absolute(paths)
    before = trained.source or Source()
    carried = {"nodata"} | (LAYOUT_OPTIONS if files == before.paths else set())
    kept = {name: value for name, value in before.options.given().items() if name in carried}
    loaded = load(Source(files, ReadOptions.of(**kept | options)))
    mark = None if loaded.source.options.decimal else before.options.decimal
    if mark and isinstance(loaded.content, Table) and not loaded.content.marks:
        loaded = load(Source(files, ReadOptions.of(**kept | options | {"decimal": mark})))
    if isinstance(loaded.content, Table):
        data = assemble_like(loaded.content, trained, loaded.source, loaded.name)
        return _warned(without_like(data, trained))
    count, needed = len(loaded.content.bands), len(trained.features)
    if not loaded.source.options.bands and count != needed:
        bands = before.options.bands if max(before.options.bands, default=0) <= count else []
        loaded = loaded.using(loaded.source.options.model_copy(update={"bands": bands}))
    return _warned(loaded.dataset().like(trained))


@dataclass(frozen=True, eq=False)
class Loaded:
    """A file's contents, from which data sets with any roles or bands are quickly made."""

    content: Table | Raster
    source: Source

    @property
    def name(self) -> str:
        stems = [path.stem for path in self.source.paths]
        if not stems:
            return self.source.example or "pasted table"
        return (len(stems) > 1 and scene_prefix(stems).rstrip("_")) or stems[0]

    def using(self, options: ReadOptions) -> "Loaded":
        """The same contents under options that differ in none of `LAYOUT_OPTIONS`."""
        return replace(self, source=replace(self.source, options=options))

    def choices(self) -> list[Choice]:
        """The role of each of a table's columns."""
        table = self.content
        return choose_roles(table, self.source.options) if isinstance(table, Table) else []

    def dataset(self, choices: list[Choice] | None = None) -> Dataset:
        if isinstance(self.content, Raster):
            data = assemble_image(self.content, self.source, self.name)
        else:
            choices = choices or self.choices()
            # `read_like` looks the codes up by name, so numbers and ranges are spelled out.
            codes = {choice.column.name: choice.codes for choice in choices if choice.codes}
            source = self.using(self.source.options.model_copy(update={"column_missing": codes}))
            data = assemble(self.content, choices, source.source, self.name)
        report(1)
        return without(data, self.source.options.leave_out, self.source.options.leave_out_rows)


def load(source: Source) -> Loaded:
    if source.example is not None:
        return Loaded(read_bundled(source.example), source)
    if source.text is not None:
        return Loaded(delimited.read_pasted(source.text, source.options), source)
    if not source.paths:
        raise GridlabError("No file was given.")
    try:
        content = _read_files(source.paths, source.options)
        return Loaded(content, replace(source, checksum=checksum(source.paths)))
    except OSError as error:
        name = error.filename or source.paths[0]
        raise GridlabError(f"Cannot read {name}: {error.strerror or error}.") from error
    except MemoryError:
        raise GridlabError(f"There is not enough memory to read {source.paths[0].name}.") from None


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def is_text(path: Path) -> bool:
    return not is_image(path) and _READERS.get(path.suffix.lower()) in (None, delimited.read)


def _read_files(paths: tuple[Path, ...], options: ReadOptions) -> Table | Raster:
    for path in paths:
        size = path.stat().st_size
        if not path.is_file():
            raise GridlabError(f"Cannot read {path}: it is not a file.")
        if size == 0:
            raise GridlabError(f"{path.name} is empty.")
        if size > MAX_FILE_BYTES:
            raise GridlabError(f"{path.name} is larger than the limit, {MAX_FILE_BYTES >> 30} GB.")
    if all(is_image(path) for path in paths):
        return read_raster(paths)
    if len(paths) > 1:
        raise GridlabError("Several files can be opened together only as the bands of an image.")
    return _READERS.get(paths[0].suffix.lower(), delimited.read)(paths[0], options)


def _absolute(paths: Paths) -> tuple[Path, ...]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return tuple(Path(path).expanduser().absolute() for path in listed)


def _warned(data: Dataset) -> Dataset:
    for note in data.notes:
        warnings.warn(note, ReadWarning, stacklevel=3)
    return data
