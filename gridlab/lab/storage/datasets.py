"""A data set as JSON and plain arrays, for the session file.

Text is stored as UTF-8 bytes. A text label is its distinct values end to end (`text`), the
character at which each ends (`ends`), and each row's index among them (`codes`).
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gridlab.data.dataset import Dataset, Encoding
from gridlab.data.distributions import distribution_of
from gridlab.data.draw import Draw
from gridlab.data.readers.raster import MAX_IMAGE_BYTES
from gridlab.data.scene import Georeference, Scene
from gridlab.data.source import Source
from gridlab.lab.storage.schema import Count, Stored, require


class StoredImage(Stored):
    height: Annotated[Count, Field(gt=0)]
    width: Annotated[Count, Field(gt=0)]
    step: Annotated[Count, Field(gt=0)]
    pixels: Count
    sampled: bool
    georeference: Georeference | None
    source: Source


class Description(Stored):
    """A data set without its arrays."""

    name: str
    features: list[str]
    labels: list[str]
    draw: Draw | None
    finite: bool
    source: Source | None
    encodings: tuple[Encoding, ...]
    image: StoredImage | None
    notes: tuple[str, ...]
    left_out: tuple[str, ...]
    cofactors: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)


def pack(data: Dataset) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The data set's description, and its arrays under names that are safe as file names."""
    arrays = {"values": data.values}
    for index, label in enumerate(data.labels.values()):
        if label.dtype.kind in "biuf":
            arrays[f"label{index}"] = label
        else:
            arrays |= {f"label{index}_{part}": array for part, array in _pack_text(label).items()}
    if data.numbering is not None:
        arrays["numbering"] = data.numbering
    if data.image:
        arrays |= {"image_reduced": data.image.reduced, "image_valid": data.image.valid}
    image = StoredImage.model_validate(data.image, from_attributes=True) if data.image else None
    fields = {name: getattr(data, name) for name in Description.model_fields}
    return Description(
        **fields | {"labels": list(data.labels), "image": image}
    ).model_dump(), arrays


def unpack(raw: Any, arrays: Mapping[str, np.ndarray]) -> Dataset:
    """The inverse of `pack`. It raises ValueError for what does not fit together."""
    stored, image = Description.checked(raw), None
    labels = {name: _unpack_label(f"label{n}", arrays) for n, name in enumerate(stored.labels)}
    if stored.image:
        image = Scene(
            reduced=arrays["image_reduced"], valid=arrays["image_valid"], **dict(stored.image)
        )
    data = replace(Dataset(arrays["values"], **dict(stored)), labels=labels, image=image)
    data = replace(data, numbering=arrays.get("numbering"))
    require(data.row_numbers.shape == data.values.shape[:1], "rows and their numbers")
    if data.draw and data.draw.rows != len(data.values):  # format 1 did not say
        data = replace(data, draw=data.draw.changed(rows=len(data.values)))
    features, known = set(data.features), data.draw and distribution_of(data.draw)
    encoded = {name for encoding in data.encodings for name in encoding.features}
    require(features and data.values.shape[1:] == (len(features),), "values and features")
    require(len(features) == len(data.features) and encoded <= features, "features' names")
    require(
        all(label.shape == data.values.shape[:1] for label in labels.values()), "labels and rows"
    )
    require(not known or len(known.features) == len(features), "data and their distribution")
    require(not image or _fits(image, len(features)), "picture and data")
    if np.count_nonzero(~np.isnan(np.fmax.reduce(data.values, axis=1))) < 2:
        raise ValueError("its data have fewer than two rows")
    return data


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
    ends = [0, *arrays[f"{key}_ends"].tolist()]
    require(ends == sorted(ends), "labels' texts")  # or they would copy the text over and over
    distinct = [text[start:end] for start, end in pairwise(ends)]
    return np.array(distinct, dtype=object)[arrays[f"{key}_codes"]]


def _fits(image: Scene, bands: int) -> bool:
    shape = tuple(-(-side // image.step) for side in (image.height, image.width))
    return (
        image.pixels <= image.height * image.width <= MAX_IMAGE_BYTES
        and (image.reduced.shape, image.valid.shape) == ((*shape, bands), shape)
        and image.valid.dtype == bool
        and not np.isinf(image.reduced[image.valid]).any()
    )
