"""Each format, on a file that the test writes, and the same kinds as other people's files."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import duckdb
import flowio
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from gridlab import read_data
from gridlab.data.read import read_like
from gridlab.data.readers import formats
from gridlab.errors import GridlabError

pytestmark = pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
nan = np.nan
VALUES = [[4.1, 2], [4.6, nan], [5.3, 2.9]]
CSV = "a,b,kind\n4.1,2,p\n4.6,?,q\n5.3,2.9,p\n"
TABS = "4.1\t2\t1\n4.6\tNaN\t2\n5.3\t2.9\t1\n"
RECORDS = [{"a": 4.1, "b": 2, "kind": "p"}, {"a": 4.6, "kind": "q"}, {"b": 2.9, "a": 5.3}]
ARFF = "% a, b, c\n@relation r\n@attribute a real\n@attribute 'b' numeric\n@attribute kind {1,2}\n"
FILES = {
    "t.csv.gz": gzip.compress(CSV.encode("utf-16")),
    "t.csv.bz2": bz2.compress(CSV.encode()),
    "t.json.xz": lzma.compress(json.dumps(RECORDS).encode()),
    "t.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "data": RECORDS}),
    "words.json": json.dumps([RECORDS[0], RECORDS[1] | {"b": "NA"}, RECORDS[2]]),
    "t.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "t.arff": ARFF + "@data\n4.1,2,1\n4.6,?,2\n5.3,2.9,1\n%\n",
    "t.tab": "a\tb\tkind\nc\tcontinuous\t1 2\n\t\tclass\n" + TABS,
    "plain.tab": CSV.replace(",", "\t"),
    "t.lrn": "# made up\n% 3\n% 3\n% 1\t1\t3\t\n% a\tb\tkind\t\n" + TABS,
}


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", FILES)
def test_one_table_in_each_format(tmp_path, name):
    data = read_data(written(tmp_path / name, FILES[name]))
    assert (data.name, data.features, list(data.labels)) == (
        name.split(".")[0],
        ["a", "b"],
        ["kind"],
    )
    assert_array_equal(data.values, VALUES)


def test_a_zip_holds_tables_as_a_workbook_does(tmp_path, monkeypatch):
    with ZipFile(path := tmp_path / "t.zip", "w") as archive:
        for name, text in {"README": "Hello", "../d/t.csv": CSV, "u.csv": "x\n1\n7\n3"}.items():
            archive.writestr(name, text)
    assert_array_equal(read_data(path).values, VALUES)
    assert read_data(path, sheet="u.csv").features == ["x"]
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 5000)
    with pytest.raises(GridlabError, match="larger than the limit"):
        read_data(written(tmp_path / "t.gz", gzip.compress(b"1,2\n" * 100_000)))


def test_nested_records_give_a_column_for_each_field(tmp_path):
    records = [{"size": {"it's": a, "b": 1}} for a in (1.5, 2)]
    data = read_data(written(tmp_path / "t.json", json.dumps(records)))
    assert data.features == ["size.it's", "size.b"]


def test_the_index_of_a_data_frame_is_a_label(tmp_path):
    stated = json.dumps({"index_columns": ["patient"]})
    duckdb.execute(
        "COPY (FROM (VALUES (1.5, 8930), (2.5, 7)) t(a, patient)) "
        f"TO '{tmp_path / 't.parquet'}' (KV_METADATA {{pandas: '{stated}'}})"
    )
    assert read_data(tmp_path / "t.parquet").features == ["a"]


def test_matlab_and_sparse_matrices(tmp_path):
    values = np.array([[0, 1.5, 0], [2, 0, 0], [0, 0, 3], [1, 0, 0]])
    sparse = scipy.sparse.csr_array(values)
    scipy.sparse.save_npz(tmp_path / "s.npz", sparse)
    assert_array_equal(read_data(tmp_path / "s.npz").values, values)
    classes = np.array([[1], [2], [1], [2]])
    for variables in ({"y": classes, "X": sparse}, {"set": {"y": classes, "X": values}, "n": 4}):
        scipy.io.savemat(tmp_path / "m.mat", variables)
        data = read_data(tmp_path / "m.mat")
        assert_array_equal(data.values, values)
        assert [label.tolist() for label in data.labels.values()] == [[1, 2, 1, 2]]


def test_libsvm_is_known_by_its_rows_and_a_second_file_may_lack_its_zeros(tmp_path):
    data = read_data(written(tmp_path / "a9a", "+1 1:0.5 3:1.5\n-1 2:2\n"))
    assert_array_equal(data.values, [[0.5, 0, 1.5], [0, 2, 0]])
    assert data.labels["class"].tolist() == [1, -1]
    assert_array_equal(read_like(written(tmp_path / "b.svm", "1 2:7\n"), data).values, [[0, 7, 0]])


def test_sompak_fields_and_gaps(tmp_path):
    data = read_data(written(tmp_path / "t.dat", "2\n#n a b\nNaN 2 A weight=2\n3 4 B fixed=1,2\n"))
    assert (data.features, data.labels["label"].tolist()) == (["a", "b"], ["A", "B"])
    assert_array_equal(data.values, [[nan, 2], [3, 4]])


def fcs(path, values, channels, **keywords):
    with path.open("wb") as file:
        markers = ["", "", "CD3", "CD4"]
        flowio.create_fcs(file, values.ravel().tolist(), channels, markers, keywords)
    return path


def test_fcs_is_compensated_and_suggests_its_asinh(tmp_path):
    true = np.random.default_rng(0).uniform(0, 5000, (50, 4))
    measured = true.copy()
    measured[:, 3] += 0.3 * true[:, 2]  # A spills into B.
    channels, spill = ["Time", "FSC-A", "A", "B"], {"spillover": "2,A,B,1,0.3,0,1"}
    data = read_data(path := fcs(tmp_path / "t.fcs", measured, channels, **spill))
    assert (data.features, list(data.labels)) == (["FSC-A", "CD3", "CD4"], ["Time"])
    assert data.cofactors == {"CD3": 150, "CD4": 150}
    assert_allclose(data.values, true[:, 1:], atol=0.01)
    assert_allclose(read_data(path, keep_spillover=True).values, measured[:, 1:], atol=0.01)
    done = read_data(fcs(path, np.arcsinh(true / 150), channels, **spill))
    assert not done.cofactors and "transformed before" in done.notes[0]
    mass = read_data(fcs(path, true, ["Time", "Event_length", "Nd142Di", "Er170Di"]))
    assert mass.cofactors == {"CD3": 5, "CD4": 5}


def test_a_stray_note_far_below_a_table_is_not_filled_up_to(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "b"], *([index + 0.5, index % 7] for index in range(100))]:
        book.active.append(row)
    book.active["Z1048576"] = "a stray note"
    book.save(path := tmp_path / "book.xlsx")
    script = (
        "import sys, threading, time, psutil, gridlab; read, peak = gridlab.read_data, 0\n"
        "thread = threading.Thread(target=lambda: print(*read(sys.argv[1]).values.shape))\n"
        "thread.start()\n"
        "while thread.is_alive(): peak = max(peak, psutil.Process().memory_info().rss); "
        "time.sleep(0.01)\n"
        "print(peak >> 20)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    rows, columns, megabytes = map(int, output.split())
    assert (rows, columns) == (100, 2) and megabytes < 500


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.rds", b"\x1f\x8b", "R's own format.*write.csv"),
        ("t.h5", b"\x89HDF", "HDF5.*Parquet"),
        ("t.pkl", b"\x80\x04", "pickle"),
        ("t.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM" + bytes(400), "-v7"),
        ("t.json", '{"a": {"0": 1, "1": 2}}', 'orient="records"'),
        ("t.arff", "@relation r\n@attribute a string\n@data\nx\n", "string attributes.*CSV"),
        ("t.tif.gz", gzip.compress(b"II*"), "Unpack it"),
    ],
)
def test_another_known_format_is_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(GridlabError, match=message):
        read_data(written(tmp_path / name, content))


AWKWARD = Path(__file__).parents[3] / "shared" / "data" / "awkward"


@pytest.mark.skipif(not AWKWARD.is_dir(), reason="other people's data files are absent")
@pytest.mark.parametrize(
    ("pattern", "shape", "first_sum"),
    [
        ("numbered_header.csv", (6, 10), 4.94),
        ("two_number_headers.csv", (5, 5), 1.07),
        ("notes_below.csv", (6, 3), 581),
        ("sentinel.csv", (6, 3), 63.6),
        ("detection_limits.csv", (8, 4), 1.655),
        ("class_last.data", (12, 3), None),
        ("thousands.csv", (4, 3), 154_621),
        *((name, (4, 3), 17.8) for name in ("*.tab", "*.lrn", "table.*", "*.json", "*[rd].arff")),
        ("weka_numeric_class.arff", (12, 3), None),
        ("sparse.npz", (5, 4), 3.5),
        ("sparse.svm", (4, 3), 1.5),
        ("pandas_index.parquet", (30, 2), None),
        ("pandas_multi_index.parquet", (40, 3), None),
        ("toolbox_nan.data", (4, 3), 9),
        ("sompak_fields.dat", (4, 3), 10),
        ("float_alpha.tif", (12_000, 6), None),
        ("lerc_nan.tif", (6000, 4), None),
        ("sparse_tiles.tif", (4320, 4), None),
        ("mask_ext.tif", (6000, 6), None),
        ("imagej_palette.tif", (12_000, 3), None),
    ],
)
def test_an_awkward_file(pattern, shape, first_sum):
    found = [read_data(path).values for path in AWKWARD.glob(pattern)]
    assert {values.shape for values in found} == {shape}
    for values in found if first_sum else ():
        assert np.nansum(values[:, 0]) == pytest.approx(first_sum)
