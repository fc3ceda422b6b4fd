"""Reading a file, several image files or a pasted table into a `Dataset`."""

import os
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from gridlab.data.dataset import Dataset
from gridlab.data.leaving_out import without, without_like
from gridlab.data.options import ReadOptions
from gridlab.data.readers import delimited
from gridlab.data.readers.assemble import assemble
from gridlab.data.readers.bands import Raster
from gridlab.data.readers.bundled import read_bundled
from gridlab.data.readers.formats import FORMATS, format_of, read_file
from gridlab.data.readers.images import assemble_image
from gridlab.data.readers.matching import assemble_like
from gridlab.data.readers.raster import ARRAY_SUFFIXES, scene_prefix, stacked
from gridlab.data.readers.roles import ColumnRole, choose_roles
from gridlab.data.readers.table import Table
from gridlab.data.readers.transposing import transposed
from gridlab.data.source import Source, checksum
from gridlab.errors import GridlabError
from gridlab.progress import report, stage, watched

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# The options that decide how a file is cut into columns; the others apply afterwards.
LAYOUT_OPTIONS = {"separator", "decimal", "header", "sheet", "format", "transpose"}
LAYOUT_OPTIONS |= {"keep_footer", "keep_spillover"}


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
    carried = {"nodata", "keep_codes", "drop_limits", "keep_spillover"}
    carried |= LAYOUT_OPTIONS if files == before.paths else set()
    carried |= {"format"} if trained.image and all(map(is_array, files)) else set()
    kept = {name: value for name, value in before.options.given().items() if name in carried}
    loaded = load(Source(files, ReadOptions.of(**kept | options)))
    mark = None if loaded.source.options.decimal else before.options.decimal
    if mark and isinstance(loaded.content, Table) and not loaded.content.marks:
        loaded = load(Source(files, ReadOptions.of(**kept | options | {"decimal": mark})))
    if isinstance(table := loaded.content, Table):
        upright = table.named and trained.features[0] in (each.name for each in table.columns)
        if before.options.transpose and "transpose" not in kept | options and not upright:
            loaded = replace(loaded, content=transposed(table))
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
        packed = FORMATS["packed"].suffixes.split()
        files = [Path(p.stem) if p.suffix.lower() in packed else p for p in self.source.paths]
        stems = [file.stem for file in files]
        if not stems:
            return self.source.example or "pasted table"
        return (len(stems) > 1 and scene_prefix(stems).rstrip("_")) or stems[0]

    def using(self, options: ReadOptions) -> "Loaded":
        """The same contents under options that differ in none of `LAYOUT_OPTIONS`."""
        return replace(self, source=replace(self.source, options=options))

    def choices(self) -> list[ColumnRole]:
        """The role of each of a table's columns."""
        table = self.content
        return choose_roles(table, self.source.options) if isinstance(table, Table) else []

    def dataset(self, choices: list[ColumnRole] | None = None) -> Dataset:
        if isinstance(self.content, Raster):
            data = assemble_image(self.content, self.source, self.name)
        else:
            choices = choices or self.choices()
            # `read_like` looks the codes up by name, so numbers and ranges are spelled out.
            codes = {
                choice.column.name: [*(choice.codes or []), *choice.column.codes]
                for choice in choices
                if choice.codes is not None or choice.column.codes
            }
            source = self.using(self.source.options.model_copy(update={"column_missing": codes}))
            data = assemble(self.content, choices, source.source, self.name)
        report(1)
        return without(data, self.source.options.leave_out, self.source.options.leave_out_rows)


def load(source: Source) -> Loaded:
    content: Table | Raster
    if source.example is not None:
        content = read_bundled(source.example)
    elif source.text is not None:
        content = delimited.read_pasted(source.text, source.options)
    elif not source.paths:
        raise GridlabError("No file was given.")
    else:
        try:
            content = _read_files(source.paths, source.options)
            source = replace(source, checksum=checksum(source.paths))
        except OSError as error:
            name = error.filename or source.paths[0]
            raise GridlabError(f"Cannot read {name}: {error.strerror or error}.") from error
        except MemoryError:
            name = source.paths[0].name
            raise GridlabError(f"There is not enough memory to read {name}.") from None
    if source.options.transpose and isinstance(content, Table):
        content = transposed(content)
    return Loaded(content, source)


def read_raster(source: Source) -> Raster:
    """The chosen bands of an image that has been read before."""
    with stage(0, 0):
        raster = _read_files(source.paths, source.options)
    if not isinstance(raster, Raster):
        raise GridlabError(f"{source.paths[0].name} is not an image.")
    return raster.choose(source.options)


def is_image(path: Path, options: ReadOptions | None = None) -> bool:
    with suppress(OSError, GridlabError):  # Reading will report it.
        return format_of(path, options or ReadOptions()) is FORMATS["image"]
    return False


def is_array(path: Path) -> bool:
    return path.suffix.lower() in ARRAY_SUFFIXES


def is_text(path: Path) -> bool:
    """Whether the file may have a separator and a header row."""
    with suppress(OSError):
        return format_of(path, ReadOptions()) in map(FORMATS.get, ("text", "orange", "packed"))
    return True


def _read_files(paths: tuple[Path, ...], options: ReadOptions) -> Table | Raster:
    if len(paths) == 1:
        return read_file(paths[0], options)
    if not all(is_image(path, options) for path in paths):
        raise GridlabError("Several files can be opened together only as the bands of an image.")
    return stacked(paths, lambda path: cast(Raster, read_file(path, options)))


def _absolute(paths: Paths) -> tuple[Path, ...]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return tuple(Path(path).expanduser().absolute() for path in listed)


def _warned(data: Dataset) -> Dataset:
    for note in data.notes:
        warnings.warn(note, ReadWarning, stacklevel=3)
    return data
