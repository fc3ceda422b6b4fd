"""A data set as JSON and plain arrays, for the session file.

Text is stored as UTF-8 bytes. A text label is its distinct values end to end (`text`), the
character at which each ends (`ends`), and each row's index among them (`codes`).
"""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.data.dataset import Dataset, Encoding
from gridlab.data.options import ReadOptions
from gridlab.data.scene import Scene
from gridlab.data.source import Source
from gridlab.errors import GridlabError

_SCENE_FIELDS = ("height", "width", "step", "pixels", "sampled")


def pack(data: Dataset) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The data set's description, and its arrays under names that are safe as file names."""
    arrays = {"values": data.values}
    for index, label in enumerate(data.labels.values()):
        if label.dtype.kind in "biuf":
            arrays[f"label{index}"] = label
        else:
            arrays |= {f"label{index}_{part}": array for part, array in _pack_text(label).items()}
    image = None
    if data.image:
        image = {name: getattr(data.image, name) for name in _SCENE_FIELDS}
        image["georeference"] = [list(tag) for tag in data.image.georeference]
        image["source"] = pack_source(data.image.source)
        arrays |= {"image_reduced": data.image.reduced, "image_valid": data.image.valid}
    description = {
        "name": data.name,
        "features": list(data.features),
        "labels": list(data.labels),
        "distribution": data.distribution,
        "finite": data.finite,
        "source": pack_source(data.source) if data.source else None,
        "encodings": [
            {"column": each.column, "kind": each.kind, "levels": list(each.levels)}
            for each in data.encodings
        ],
        "image": image,
        "notes": list(data.notes),
        "left_out": list(data.left_out),
    }
    return description, arrays


def unpack(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Dataset:
    """The inverse of `pack`."""
    try:
        data = Dataset(
            values=arrays["values"],
            features=list(description["features"]),
            labels={
                name: _unpack_label(f"label{index}", arrays)
                for index, name in enumerate(description["labels"])
            },
            name=description["name"],
            distribution=description["distribution"],
            finite=description["finite"],
            source=unpack_source(description["source"]) if description["source"] else None,
            encodings=tuple(
                Encoding(each["column"], each["kind"], tuple(each["levels"]))
                for each in description["encodings"]
            ),
            image=_unpack_scene(description["image"], arrays) if description["image"] else None,
            notes=tuple(description["notes"]),
            left_out=tuple(description["left_out"]),
        )
        if data.values.shape[1:] != (len(data.features),):
            raise ValueError("the values do not match the features")
        if any(len(label) != len(data.values) for label in data.labels.values()):
            raise ValueError("a label does not match the rows")
    except (LookupError, TypeError, ValueError) as error:
        raise GridlabError(f"The stored data are damaged: {error}.") from error
    return data


def pack_source(source: Source) -> dict[str, Any]:
    return {
        "paths": [str(path) for path in source.paths],
        "options": source.options.given(),
        "checksum": source.checksum,
        "text": source.text,
        "example": source.example,
    }


def unpack_source(stored: Mapping[str, Any]) -> Source:
    return Source(
        paths=tuple(Path(path) for path in stored["paths"]),
        options=ReadOptions.of(**stored["options"]),
        checksum=stored["checksum"],
        text=stored["text"],
        example=stored["example"],
    )


def _pack_text(label: np.ndarray) -> dict[str, np.ndarray]:
    index: dict[str, int] = {}
    codes = np.fromiter((index.setdefault(str(cell), len(index)) for cell in label), np.int32)
    return {
        "text": np.frombuffer("".join(index).encode(errors="replace"), np.uint8),
        "ends": np.cumsum([len(text) for text in index], dtype=np.int64),
        "codes": codes,
    }


def _unpack_label(key: str, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    if key in arrays:
        return arrays[key]
    text = arrays[f"{key}_text"].tobytes().decode()
    distinct = [text[start:end] for start, end in pairwise([0, *arrays[f"{key}_ends"].tolist()])]
    return np.array(distinct, dtype=object)[arrays[f"{key}_codes"]]


def _unpack_scene(stored: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Scene:
    return Scene(
        reduced=arrays["image_reduced"],
        valid=arrays["image_valid"],
        georeference=tuple(
            (code, kind, count, tuple(value) if isinstance(value, list) else value)
            for code, kind, count, value in stored["georeference"]
        ),
        source=unpack_source(stored["source"]),
        **{name: stored[name] for name in _SCENE_FIELDS},
    )
