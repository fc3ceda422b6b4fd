"""Each file format, declared once: how it is known, and its reader."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZipFile

from gridlab.data.options import ReadOptions
from gridlab.data.readers import arrays, delimited, fcs, raster, records, sheets, tools
from gridlab.data.readers.bands import Raster
from gridlab.data.readers.table import Table
from gridlab.errors import GridlabError, Interrupted
from gridlab.progress import check_interrupted

MAX_FILE_BYTES = 8 << 30
_STREAMS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: str
    read: Callable[[Path, ReadOptions], Table | Raster]
    # Whether a file is in this format although its suffix says text, or nothing.
    fits: Callable[[Path, bytes], bool] = lambda path, start: False


def _starts(*marks: bytes) -> Callable[[Path, bytes], bool]:
    return lambda path, start: start.startswith(marks)


def _read_packed(path: Path, options: ReadOptions) -> Table:
    """The table in a compressed file. Of several in a zip file, one is chosen like a sheet."""

    def unpacked(packed: IO[bytes], name: str) -> Table:
        with packed, TemporaryDirectory() as folder:
            with (inner := Path(folder, Path(name).name)).open("wb") as file:
                while file.tell() <= MAX_FILE_BYTES and (block := packed.read(1 << 20)):
                    check_interrupted()
                    file.write(block)
            if format_of(inner, options) in (FORMATS["image"], FORMATS["packed"]):
                raise GridlabError(f"{path.name} holds {name}. Unpack it, and open that.")
            table = read_file(inner, options)
        assert isinstance(table, Table)
        return table

    if stream := _STREAMS.get(path.suffix.lower()):
        return unpacked(stream(path), path.stem)
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not Path(name).name.startswith(".")]
        if len(names) == 1:
            return unpacked(archive.open(names[0]), names[0])
        wanted, options = options.sheet, options.model_copy(update={"sheet": None})
        return sheets.choose_sheet(names, wanted, lambda name: unpacked(archive.open(name), name))


FORMATS = {
    "text": Format("a table of text", ".csv .tsv .txt .dat .data", delimited.read),
    "workbook": Format("a workbook", ".xlsx .xlsm .xlsb .xls .ods", sheets.read, sheets.fits),
    "parquet": Format("Parquet", ".parquet .pq", records.read_parquet, _starts(b"PAR1")),
    "json": Format("JSON", ".json .jsonl .ndjson", records.read_json, _starts(b'{"', b"[{")),
    "numpy": Format("NumPy's arrays", ".npy .npz", arrays.read_numpy, _starts(b"\x93NUMPY")),
    "matlab": Format("MATLAB's arrays", ".mat", arrays.read_matlab, _starts(b"MATLAB 5.0 MAT")),
    "arff": Format("ARFF", ".arff", tools.read_arff),
    "orange": Format("Orange's table", ".tab", partial(delimited.read, stated=tools.orange_layout)),
    "esom": Format("ESOM's table", ".lrn", partial(delimited.read, stated=tools.esom_layout)),
    "libsvm": Format("libsvm's rows", ".svm .libsvm", tools.read_libsvm, tools.is_libsvm),
    "fcs": Format("FCS", ".fcs", fcs.read, _starts(b"FCS2.0 ", b"FCS3.0 ", b"FCS3.1 ")),
    "image": Format("an image", raster.SUFFIXES, raster.read, raster.has_envi_header),
    "packed": Format("a compressed file", ".gz .bz2 .xz .zip", _read_packed),
}
_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes.split()}

# Formats that gridlab knows and does not read: their suffixes, and the way out.
_REFUSED = {
    "HDF5": (".h5 .hdf5 .hdf .h5ad .loom", "Save its table as Parquet, CSV or .npy."),
    "R's own format": (".rds .rda .rdata", "In R, save the table with write.csv."),
    "SPSS's format": (".sav .zsav .por", "Export it as CSV."),
    "Stata's format": (".dta", "Export it as CSV."),
    "SAS's format": (".sas7bdat .xpt", "Export it as CSV."),
    "Arrow's format": (".feather .arrow", "Save it as Parquet."),
    "a pickle, which can run code": (".pkl .pickle .joblib .pt", "Save it as Parquet or .npy."),
    "a database": (".db .sqlite .sqlite3 .duckdb .mdb .accdb .dbf", "Export a table as CSV."),
    "a layer of shapes": (".shp .gpkg .geojson .kml .kmz", "Export its attributes as CSV."),
    "a virtual raster": (".vrt", "Save it as a GeoTIFF, with gdal_translate."),
    "Matrix Market": (".mtx", "Save it with scipy.sparse.save_npz."),
    "JCAMP-DX": (".jdx .dx", "Export the spectra as CSV."),
    "FITS": (".fits", "Save it as CSV, .npy or TIFF."),
    "a kind of picture": (".bmp .gif .webp .heic .avif", "Save it as PNG or TIFF."),
    "an archive": (".tar .tgz .7z .rar .zst", "Unpack it, and open the file inside."),
    "a document": (".pdf .doc .docx .html .htm .xml .numbers", "Copy its table and paste it."),
    "sound": (".wav .mp3 .flac", "Compute features from it, and save those as CSV."),
}


def format_of(path: Path, options: ReadOptions) -> Format:
    """The format that is asked for, else the suffix's, else the one that fits, else text."""
    text, suffix = FORMATS["text"], path.suffix.lower()
    if options.format not in (None, *FORMATS):
        raise GridlabError(f'There is no format "{options.format}": give {", ".join(FORMATS)}.')
    known = _BY_SUFFIX.get(suffix, text)
    if options.format and known is not FORMATS["packed"]:
        return FORMATS[options.format]
    if known is not text or not path.is_file():
        return known
    with path.open("rb") as file:
        start = file.read(1 << 12)
    return next((each for each in FORMATS.values() if each.fits(path, start)), text)


def read_file(path: Path, options: ReadOptions) -> Table | Raster:
    size = path.stat().st_size
    if not path.is_file():
        raise GridlabError(f"Cannot read {path}: it is not a file.")
    if size == 0:
        raise GridlabError(f"{path.name} is empty.")
    if size > MAX_FILE_BYTES:
        raise GridlabError(f"{path.name} is larger than the limit, {MAX_FILE_BYTES >> 30} GB.")
    for name, (suffixes, way_out) in _REFUSED.items():
        if path.suffix.lower() in suffixes.split() and not options.format:
            raise GridlabError(f"{path.name} is {name}, which gridlab does not read. {way_out}")
    format = format_of(path, options)
    try:
        return format.read(path, options)
    except (GridlabError, Interrupted, MemoryError):
        raise
    except Exception as error:  # Each library fails on a damaged file in ways of its own.
        reason = str(error).partition("\n")[0].rstrip(".") or "it is damaged"
        raise GridlabError(f"Cannot read {path.name} as {format.title}: {reason}.") from error
