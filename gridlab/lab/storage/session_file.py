"""A session to and from its file."""

import secrets
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlab.data.dataset import Dataset
from gridlab.data.transforms import Transform
from gridlab.errors import GridlabError
from gridlab.lab.painted import PaintedData, lineage
from gridlab.lab.prepared import PreparedData
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.storage import datasets, referred_data
from gridlab.lab.storage.archive import Archive, Refusal, read_archive, write_archive
from gridlab.lab.storage.migrations import migrated
from gridlab.lab.storage.runs import (
    Arrays,
    RunPacker,
    extremes,
    pack_record,
    unpack_record,
    unpack_run,
    within,
    within_reach,
)
from gridlab.lab.storage.schema import (
    VERSION,
    Document,
    StoredData,
    StoredPainting,
    StoredPreparation,
    StoredSnapshot,
    require,
)
from gridlab.lab.storage.segmentations import pack_named, unpack_named
from gridlab.lab.sweep_results import Sweep

_side_files: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


class Contents(NamedTuple):
    run: Run
    rival: Run | None
    snapshots: list[Snapshot]
    view: dict[str, Any]
    sweeps: list[Sweep]

    def runs(self) -> list[Run]:
        runs = [self.run, self.rival, *(snapshot.run for snapshot in self.snapshots)]
        return list(dict.fromkeys(filter(None, runs)))

    def prepared_sets(self) -> list[PreparedData]:
        """Each comes after the one that it was painted on."""
        used = (each.prepared for run in self.runs() for each in run.timeline.segments)
        return list({each: None for prepared in used for each in lineage(prepared)})


def write(path: Path, contents: Contents, data_folder: Path | None) -> None:
    runs, prepared_sets = contents.runs(), contents.prepared_sets()
    absent = {each.data: each.absent for each in prepared_sets if not isinstance(each, PaintedData)}
    painted = {lineage(each)[0].data for each in prepared_sets if isinstance(each, PaintedData)}
    arrays: Arrays = {}
    data = [
        _pack_data(each, absent[each], each in painted, data_folder, arrays, f"data{number}")
        for number, each in enumerate(absent)
    ]
    materials: list[StoredPreparation | StoredPainting] = []
    for number, each in enumerate(prepared_sets):
        if isinstance(each, PaintedData):
            arrays |= {
                f"material{number}/removed": each.removed,
                f"material{number}/added": each.added,
            }
            materials.append(StoredPainting(painted_on=prepared_sets.index(each.before)))
            continue
        transform, place = each.transform, list(absent).index(each.data)
        arrays[f"material{number}"] = np.array([transform.centre, transform.scale])
        materials.append(StoredPreparation(data=place, unit=transform.unit, warp=transform.warping))
    packers = {run: RunPacker(run, contents.snapshots) for run in runs}
    document = Document(
        data=data,
        materials=materials,
        runs=[
            packers[run].pack(prepared_sets, arrays, f"run{number}")
            for number, run in enumerate(runs)
        ],
        rival=runs.index(contents.rival) if contents.rival else None,
        snapshots=[
            StoredSnapshot(
                name=each.name,
                note=each.note,
                run=runs.index(each.run),
                place=packers[each.run].place(each.segment, each.state),
                experiment=each.experiment,
                measures=pack_record(each.record),
                verdict=each.verdict,
                named=pack_named(each.named, arrays, f"snapshot{number}"),
            )
            for number, each in enumerate(contents.snapshots)
        ],
        view=contents.view,
        sweeps=contents.sweeps,
    )
    write_archive(path, document.model_dump(), arrays)


def _pack_data(
    data: Dataset, absent: bool, painted: bool, folder: Path | None, arrays: Arrays, prefix: str
) -> StoredData:
    if folder and not absent:
        name = _side_files.setdefault(data, f"{secrets.token_hex(8)}.data")
        if not (folder / name).exists():
            description, own = datasets.pack(data)
            write_archive(folder / name, description, own)
        return StoredData(description={}, place="beside", file=name)
    referred = absent or (not painted and referred_data.too_large(data))
    description, own = datasets.pack(referred_data.sample_of(data) if referred else data)
    arrays |= {f"{prefix}/{name}": array for name, array in own.items()}
    return StoredData(description=description, place="sample" if referred else "inside")


def read(path: Path) -> Contents:
    with read_archive(path) as archive:
        document = _document(archive, path)
        files = [each.file for each in document.data if each.file]
        if len(set(files)) < len(files):
            raise ValueError("it lists a data file twice")
        data = [
            _unpack_data(each, archive.under(f"data{number}"), path.parent)
            for number, each in enumerate(document.data)
        ]
        ends = [extremes(each.values) for each in data]
        prepared_sets: list[PreparedData] = []
        for number, stored in enumerate(document.materials):
            if isinstance(stored, StoredPainting):
                before = prepared_sets[stored.painted_on]
                prepared_sets.append(_painted(before, archive.under(f"material{number}")))
                continue
            transform = _transform(archive[f"material{number}"], stored, ends[stored.data])
            absent = document.data[stored.data].place == "sample"
            prepared_sets.append(PreparedData(data[stored.data], transform, absent))
        runs = [
            unpack_run(each, prepared_sets, archive.under(f"run{number}"))
            for number, each in enumerate(document.runs)
        ]
        snapshots = [
            Snapshot(
                each.name,
                each.note,
                runs[each.run],
                *within(runs[each.run], each.place),
                each.experiment,
                unpack_record(each.measures),
                each.verdict,
                unpack_named(
                    each.named,
                    archive.under(f"snapshot{number}"),
                    len(runs[each.run].data.features),
                ),
            )
            for number, each in enumerate(document.snapshots)
        ]
        return Contents(
            runs[0],
            runs[document.rival] if document.rival else None,
            snapshots,
            document.view,
            document.sweeps,
        )


def handiwork(path: Path) -> str | None:
    """What a session holds that no command can make again, if anything."""
    try:
        with read_archive(path) as archive:
            document = _document(archive, path)
    except GridlabError:
        return "a session that this gridlab cannot read"
    if document.snapshots:
        return "snapshots"
    if any(run.named for run in document.runs):
        return "named segments"
    return "sweeps" if document.sweeps else None


def _document(archive: Archive, path: Path) -> Document:
    raw, name = archive.document(), path.name
    if not isinstance(raw, dict) or raw.get("format") != "gridlab session":
        raise Refusal(f"{name} is not a gridlab session.")
    if type(version := raw.get("version")) is not int or version < 1:
        raise ValueError("it does not state its format's version")
    if version > VERSION:
        raise Refusal(
            f"{name} was saved by a newer gridlab, in format {version}. This one reads "
            f"formats up to {VERSION}: upgrade it."
        )
    for each in raw["data"]:
        if file := StoredData.checked(each).file:
            with read_archive(path.parent / file) as own:
                each["description"] = own.document()
    return Document.checked(migrated(raw))


def _unpack_data(stored: StoredData, arrays: Archive, folder: Path) -> Dataset:
    if stored.file is None:
        return datasets.unpack(stored.description, arrays)
    with read_archive(folder / stored.file) as own:
        return datasets.unpack(stored.description, own)


def _painted(before: PreparedData, arrays: Archive) -> PaintedData:
    removed, added = arrays["removed"], arrays["added"]
    require(removed.dtype.kind == "i" and removed.ndim == 1 and not before.absent, "strokes")
    painted = PaintedData(before, removed, added)
    values = painted.data.values
    require(
        not np.isinf(values).any() and within_reach(extremes(values), before.transform), "strokes"
    )
    return painted


def _transform(array: np.ndarray, stored: StoredPreparation, ends: np.ndarray) -> Transform:
    if array.shape == ends.shape and np.isfinite(array).all() and stored.warp.fits(ends.shape[1]):
        centre, scale = array.astype(float)
        if within_reach(ends, transform := Transform(centre, scale, stored.unit, stored.warp)):
            return transform
    raise ValueError("its scaling does not fit the data")
