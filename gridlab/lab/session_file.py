"""A session to and from its file."""

import json
import math
import secrets
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import ValidationError

from gridlab.data import storage
from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab import referred_data
from gridlab.lab.archive import Archive, read_archive, write_archive
from gridlab.lab.material import Material
from gridlab.lab.run import Run
from gridlab.lab.run_storage import (
    Arrays,
    RunPacker,
    pack_record,
    unpack_record,
    unpack_run,
    within,
)
from gridlab.lab.session_schema import VERSION, Document, StoredData, StoredMaterial, StoredSnapshot
from gridlab.lab.snapshot import Snapshot
from gridlab.training.training_set import Space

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
        materials = [
            _unpack_material(data[each.data], archive[f"material{number}"], each, document)
            for number, each in enumerate(document.materials)
        ]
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
    try:
        raw = json.loads(archive.document())
    except KeyError:
        raw = None
    if not isinstance(raw, dict) or raw.get("format") != "gridlab session":
        raise GridlabError(f"{name} is not a gridlab session.")
    if raw["version"] > VERSION:
        raise GridlabError(
            f"{name} was saved by a newer gridlab, in format {raw['version']}. This one reads "
            f"formats up to {VERSION}: upgrade it."
        )
    try:
        return Document.model_validate(raw)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"at {'/'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def _unpack_data(stored: StoredData, arrays: Archive, folder: Path) -> Dataset:
    if stored.file is None:
        data = storage.unpack(stored.description, arrays)
    else:
        with read_archive(folder / stored.file) as own:
            data = storage.unpack(json.loads(own.document()), own)
    if not data.values.size or math.isinf(
        np.fmax.reduce(data.values, None) - np.fmin.reduce(data.values, None)
    ):
        raise ValueError("its data are empty or hold an infinity")
    return data


def _unpack_material(
    data: Dataset, space: np.ndarray, stored: StoredMaterial, document: Document
) -> Material:
    if (
        space.shape != (2, len(data.features))
        or not np.isfinite(space).all()
        or space[1].min() <= 0
    ):
        raise ValueError("the scaling does not fit the data")
    centre, scale = space.astype(float)
    return Material(
        data, Space(centre, scale, stored.unit), document.data[stored.data].place == "sample"
    )
