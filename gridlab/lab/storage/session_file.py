"""A session to and from its file."""

import json
import secrets
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, ValidationError

from gridlab.data import storage
from gridlab.data.dataset import Dataset
from gridlab.data.distributions import DISTRIBUTIONS
from gridlab.data.readers.raster import MAX_IMAGE_BYTES
from gridlab.data.scene import Scene
from gridlab.lab.material import Material
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.storage import referred_data
from gridlab.lab.storage.archive import Archive, Refusal, read_archive, write_archive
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
    Description,
    Document,
    StoredData,
    StoredMaterial,
    StoredSnapshot,
)
from gridlab.training.training_set import Space

Model = TypeVar("Model", bound=BaseModel)

_side_files: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


class Contents(NamedTuple):
    run: Run
    rival: Run | None
    snapshots: list[Snapshot]
    view: dict[str, Any]

    def runs(self) -> list[Run]:
        runs = [self.run, self.rival, *(snapshot.run for snapshot in self.snapshots)]
        return list(dict.fromkeys(filter(None, runs)))


def write(path: Path, contents: Contents, data_folder: Path | None) -> None:
    runs = contents.runs()
    materials = list({each.material: None for run in runs for each in run.timeline.segments})
    absent = {material.data: material.absent for material in materials}
    arrays: Arrays = {}
    data = [
        _pack_data(each, absent[each], data_folder, arrays, f"data{number}")
        for number, each in enumerate(absent)
    ]
    for number, material in enumerate(materials):
        arrays[f"material{number}"] = np.array([material.space.centre, material.space.scale])
    packers = {run: RunPacker(run, contents.snapshots) for run in runs}
    document = Document(
        data=data,
        materials=[
            StoredMaterial(data=list(absent).index(each.data), unit=each.space.unit)
            for each in materials
        ],
        runs=[
            packers[run].pack(materials, arrays, f"run{number}") for number, run in enumerate(runs)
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
            )
            for each in contents.snapshots
        ],
        view=contents.view,
    )
    write_archive(path, json.dumps(document.model_dump(), allow_nan=False), arrays)


def _pack_data(
    data: Dataset, absent: bool, folder: Path | None, arrays: Arrays, prefix: str
) -> StoredData:
    if folder and not absent:
        name = _side_files.setdefault(data, f"{secrets.token_hex(8)}.data")
        if not (folder / name).exists():
            description, own = storage.pack(data)
            write_archive(folder / name, json.dumps(description), own)
        return StoredData(description={}, place="beside", file=name)
    referred = absent or referred_data.too_large(data)
    description, own = storage.pack(referred_data.sample_of(data) if referred else data)
    arrays |= {f"{prefix}/{name}": array for name, array in own.items()}
    return StoredData(description=description, place="sample" if referred else "inside")


def read(path: Path) -> Contents:
    with read_archive(path) as archive:
        document = _document(archive, path.name)
        files = [each.file for each in document.data if each.file]
        if len(set(files)) < len(files):
            raise ValueError("it lists a data file twice")
        data = [
            _unpack_data(each, archive.under(f"data{number}"), path.parent)
            for number, each in enumerate(document.data)
        ]
        ends = [extremes(each.values) for each in data]
        materials = []
        for number, stored in enumerate(document.materials):
            space = _unpack_space(archive[f"material{number}"], stored.unit, ends[stored.data])
            absent = document.data[stored.data].place == "sample"
            materials.append(Material(data[stored.data], space, absent))
        runs = [
            unpack_run(each, materials, archive.under(f"run{number}"))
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
            )
            for each in document.snapshots
        ]
        return Contents(
            runs[0], runs[document.rival] if document.rival else None, snapshots, document.view
        )


def _document(archive: Archive, name: str) -> Document:
    raw = archive.document()
    if not isinstance(raw, dict) or raw.get("format") != "gridlab session":
        raise Refusal(f"{name} is not a gridlab session.")
    if type(version := raw.get("version")) is not int or version < 1:
        raise ValueError("it does not state its format's version")
    if version > VERSION:
        raise Refusal(
            f"{name} was saved by a newer gridlab, in format {version}. This one reads "
            f"formats up to {VERSION}: upgrade it."
        )
    return _validated(Document, raw)


def _validated(model: type[Model], raw: Any) -> Model:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"at {'/'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def _unpack_data(stored: StoredData, arrays: Archive, folder: Path) -> Dataset:
    if stored.file is None:
        return _checked_data(stored.description, arrays)
    with read_archive(folder / stored.file) as own:
        return _checked_data(own.document(), own)


def _checked_data(raw: Any, arrays: Archive) -> Dataset:
    description = _validated(Description, raw)
    for number in range(len(description.labels)):
        # Ends that went back and forth would copy the text over and over.
        ends = arrays.get(f"label{number}_ends", np.zeros(1, int))
        if ends.ndim != 1 or ends[0] < 0 or (ends[1:] < ends[:-1]).any():
            raise ValueError("a label's texts overlap")
    data = storage.unpack(description.model_dump(), arrays)
    features = set(data.features)
    if not features or np.count_nonzero(~np.isnan(np.fmax.reduce(data.values, axis=1))) < 2:
        raise ValueError("its data have fewer than two rows")
    encoded = {name for encoding in data.encodings for name in encoding.features}
    if len(features) < len(data.features) or not encoded <= features:
        raise ValueError("its features' names do not fit together")
    if any(label.ndim != 1 for label in data.labels.values()):
        raise ValueError("a label does not match the rows")
    known = DISTRIBUTIONS.get(data.distribution or "")
    if known and len(known.features) != len(features):
        raise ValueError("its data do not fit their distribution")
    if data.image and not _fits(data.image, len(features)):
        raise ValueError("its picture does not fit the data")
    return data


def _fits(image: Scene, bands: int) -> bool:
    shape = tuple(-(-side // image.step) for side in (image.height, image.width))
    return (
        image.pixels <= image.height * image.width <= MAX_IMAGE_BYTES
        and (image.reduced.shape, image.valid.shape) == ((*shape, bands), shape)
        and image.valid.dtype == bool
        and not np.isinf(image.reduced[image.valid]).any()
    )


def _unpack_space(stored: np.ndarray, unit: float, ends: np.ndarray) -> Space:
    if stored.shape == ends.shape and np.isfinite(stored).all():
        centre, scale = stored.astype(float)
        if within_reach(ends, space := Space(centre, scale, unit)):
            return space
    raise ValueError("its scaling does not fit the data")
