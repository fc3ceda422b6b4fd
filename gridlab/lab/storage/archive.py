"""A zip of one JSON document and .npy arrays. Reading it runs no code and unpacks no file."""

import io
import json
import math
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from gridlab.errors import GridlabError
from gridlab.lab.files import replacing
from gridlab.memory import NotEnoughMemory, require_memory
from gridlab.progress import check_interrupted

DOCUMENT = "session.json"
_BLOCK = 1 << 22
_MEMORY_A_JSON_BYTE = 40  # at worst, once it is parsed


class Refusal(GridlabError):
    """A reason not to read a file, with its whole message."""


def contents_of(path: Path) -> dict[str, int] | None:
    """The checksum of each entry, to notice a change by. None where there is no file."""
    if not path.is_file():
        return None
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as file:
        return {entry.filename: entry.CRC for entry in file.infolist()}
    return {}


def write_archive(path: Path, document: Any, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(DOCUMENT, json.dumps(document, allow_nan=False, default=os.fspath))
        for name, array in arrays.items():
            array = np.ascontiguousarray(array)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                npy.write_array_header_1_0(entry, npy.header_data_from_array_1_0(array))
                flat = array.reshape(-1).view(np.uint8)
                for start in range(0, len(flat), _BLOCK):
                    check_interrupted()
                    entry.write(flat[start : start + _BLOCK].data)


class Archive(Mapping[str, np.ndarray]):
    """The arrays whose names start with `prefix`, each read when it is asked for."""

    def __init__(self, file: zipfile.ZipFile, prefix: str = "") -> None:
        self._file, self._prefix = file, prefix

    def under(self, prefix: str) -> "Archive":
        return Archive(self._file, f"{self._prefix}{prefix}/")

    def document(self) -> Any:
        """The JSON document, or None if there is none. Its numbers all fit in 64 bits."""
        if DOCUMENT not in self._file.NameToInfo:
            return None
        text = self._file.read(DOCUMENT)
        require_memory(_MEMORY_A_JSON_BYTE * len(text), "read this session")
        return json.loads(text, parse_int=_integer, parse_float=_finite, parse_constant=_finite)

    def __iter__(self) -> Iterator[str]:
        for name in self._file.namelist():
            if name.startswith(self._prefix) and name.endswith(".npy"):
                yield name[len(self._prefix) : -len(".npy")]

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return f"{self._prefix}{name}.npy" in self._file.NameToInfo

    def __getitem__(self, name: str) -> np.ndarray:
        info = self._file.getinfo(f"{self._prefix}{name}.npy")
        with self._file.open(info) as entry:
            if npy.read_magic(entry) != (1, 0):
                raise ValueError(f"{info.filename} is not in version 1.0 of the .npy format")
            shape, fortran, dtype = npy.read_array_header_1_0(entry)
            if fortran or dtype.kind not in "biuf" or dtype.itemsize > 8:
                raise ValueError(f"{info.filename} is not a plain array of numbers")
            if math.prod(shape) * dtype.itemsize != info.file_size - entry.tell():
                raise ValueError(f"{info.filename} is not of the size that it states")
            array = np.empty(shape, dtype)
            flat = array.reshape(-1).view(np.uint8)
            for start in range(0, len(flat), _BLOCK):
                check_interrupted()
                flat[start : start + _BLOCK] = np.frombuffer(entry.read(_BLOCK), np.uint8)
        if dtype.kind == "b" and flat.max(initial=0) > 1:
            raise ValueError(f"{info.filename} holds more than true and false")
        return array.astype(dtype.newbyteorder("="), copy=False)


def _integer(text: str) -> int:
    if abs(number := int(text)) >= 1 << 63:
        raise ValueError(f"the number {text[:30]} is out of range")
    return number


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"the number {text[:30]} is out of range")
    return number


@contextmanager
def read_archive(path: Path) -> Iterator[Archive]:
    """Whatever is found wrong within this context is reported as damage to the file."""
    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise Refusal(f"Cannot read {path}: it is not a file.")
        file = path.open("rb")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {(error.strerror or '').lower()}.") from error
    with file:
        try:
            with _open_zip(file, path.name) as archive:
                # Nothing is compressed, so no entry can take more memory than the file has bytes.
                entries = archive.infolist()
                if any(entry.compress_type != zipfile.ZIP_STORED for entry in entries):
                    raise ValueError("it has been packed again with compression")
                size = sum(max(entry.file_size, entry.compress_size) for entry in entries)
                if size > os.fstat(file.fileno()).st_size:
                    raise ValueError("its parts are larger than the whole")
                require_memory(size, f"open {path.name}")
                yield Archive(archive)
        except (Refusal, NotEnoughMemory):
            raise
        except _DAMAGE as error:
            cause = str(error).strip("\"'.")[:300] or "it ends too early"
            raise Refusal(f"{path.name} is damaged: {cause}.") from error


# zipfile raises the last two for flags that it does not support, such as encryption.
_DAMAGE = (
    zipfile.BadZipFile,
    EOFError,
    OSError,
    AttributeError,
    LookupError,
    ValueError,
    TypeError,
    ArithmeticError,
    SyntaxError,
    TokenError,
    NotImplementedError,
    RuntimeError,
)


def _open_zip(file: io.BufferedReader, name: str) -> zipfile.ZipFile:
    if file.read(2) != b"PK":
        raise Refusal(f"{name} is not a gridlab session.")
    if not zipfile.is_zipfile(file):
        raise Refusal(f"{name} is cut short: the end of the session is missing.")
    return zipfile.ZipFile(file)
