"""Cells and columns that mean something else than a measurement."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gridlab import read_data, read_text
from gridlab.data.read import ReadWarning, read_like, read_source
from gridlab.data.readers.codes import evident_codes

pytestmark = pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
nan = np.nan
VALUES = np.random.default_rng(0).normal(50, 10, (30, 6)).round(2)


def text_of(rows, *headers):
    return "\n".join([*headers, *(",".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize("code", [-99, -999, -9999, -999.25, 999.9, 99999, -32768, 1e36, -3.4e38])
def test_an_evident_code_is_missing(code):
    values = VALUES[:, :2].copy()
    values[3, 1] = code
    with pytest.warns(ReadWarning, match='Evident codes.* in "b"'):
        data = read_text(text := text_of(values, "a,b"))
    assert_array_equal(data.values, np.where(values == code, nan, values))
    assert_array_equal(read_source(data.source).values, data.values)
    for old in ({"keep_codes": True}, {"column_missing": {"b": []}}):
        assert_array_equal(read_text(text, **old).values, values)


@pytest.mark.parametrize(
    ("numbers", "codes"),
    [
        ([199, 499, 999], []),  # prices
        ([-999, -500, 800], []),
        ([-99, -60, 20], []),
        ([1e30, 3e30, 2e33], []),
        ([2e29, 1e30, 3e30, 4e30], []),
        ([1, 2, 1e9], []),  # an outlier, but no code
        ([-9999, -999, 0, 5, nan], [-9999, -999]),
        ([nan, nan], []),
    ],
)
def test_only_a_code_that_stands_apart_is_evident(numbers, codes):
    assert evident_codes(np.array(numbers, float)) == codes


def test_a_second_file_has_the_codes_and_limits_of_the_first(tmp_path):
    trained = read_text("a,b\n1.5,<1\n999,2\n2.5,3\n")
    (path := tmp_path / "new.csv").write_text("a,b\n999,<4\n")
    assert_array_equal(read_like(path, trained).values, [[nan, 2]])


def test_detection_limits():
    text = "Au;Cu;age\n<0,02;>500;<30\n<0,02;31,5;>30\n0,4;< 8;<30\n"
    with pytest.warns(ReadWarning, match='2 in "Au", 2 in "Cu"'):
        data = read_text(text)
    assert_array_equal(data.values, [[0.01, 500], [0.01, 31.5], [0.4, 4]])
    assert data.labels["age"].tolist() == ["<30", ">30", "<30"]
    old = read_text(text, features="Cu", drop_limits=True)
    assert_array_equal(old.values, [[nan], [31.5], [nan]])


@pytest.mark.parametrize(
    ("names", "place", "labels"),
    [
        ("x,y", (181_000, 333_000), ["x", "y"]),
        ("Longitude,decimalLatitude", (-70, 41), ["Longitude", "decimalLatitude"]),
        ("UTM_Easting,UTM_Northing", (500, 200), ["UTM_Easting", "UTM_Northing"]),
        ("Xloc,Yloc", (2, 3), ["Xloc", "Yloc"]),
        ("x,y", (2, 3), []),
        ("latitude,height", (47, 300), []),
    ],
)
def test_coordinates_are_labels_beside_other_features(names, place, labels):
    rows = np.hstack([place + VALUES[:, :2] / 100, VALUES[:, 2:4]]).round(3)
    assert list(read_text(text_of(rows, f"{names},zinc,lead")).labels) == labels
    assert not read_text(text_of(rows[:, :3], f"{names},z")).labels


def test_a_day_as_a_spreadsheet_counts_it_is_a_label():
    assert read_text("day,a\n45292,1.5\n45299,2\n45295,3\n").features == ["a"]
    assert read_text("day,a\n2,1.5\n9,2\n5,3\n").features == ["day", "a"]


def test_a_column_of_classes_in_a_table_with_no_header():
    mixed, in_runs = np.arange(30) % 3, np.arange(30) // 10 + 1

    def labels(*columns):
        return list(read_text(text_of(np.column_stack(columns))).labels)

    with pytest.warns(ReadWarning, match="look like classes"):
        assert labels(VALUES, mixed) == ["column7"]
    assert labels(in_runs, VALUES) == ["column1"]
    assert labels(VALUES, np.arange(30) % 4, mixed) == []  # one count among others
    assert labels(VALUES[:, :1], mixed) == []


@pytest.mark.parametrize(
    "headers",
    [
        ["kind,1,2,3,4,5,6"],
        ["nm,400,500,800,1000,1600,2000", "1/cm,25000,20000,12500,10000,6250,5000"],
    ],
)
def test_headers_of_numbers(headers):
    values = (VALUES / 50).round(3)
    data = read_text(text_of([["tea", *row] for row in values], *headers))
    assert data.features == headers[0].split(",")[1:]
    assert_array_equal(data.values, values)


@pytest.mark.parametrize(
    "footer",
    ["Remarks,,\n,in June,\n,,twice", "Notes,,", ",,checked by hand", "Note: a, b, c, and d"],
)
def test_notes_below_a_table(footer):
    table = "plot,a,b\n" + "".join(f"p{i},{i}.5,{i % 3}.25\n" for i in range(9))
    with warnings.catch_warnings(action="error"):
        data = read_text(table + footer)
    assert data.values.shape == (9, 2) and "a note" in data.left_out[0]
    assert len(read_text(table + "p9,,").values) == len(read_text(table + "p9,NA,").values) == 10
    assert len(read_text(table + "Notes,,", keep_footer=True).values) == 10


def test_points_between_commas_decide_a_quoted_comma():
    data = read_text('people,height\n"12,480",47.215\n"8,905",46.981\n')
    assert_array_equal(data.values, [[12_480, 47.215], [8905, 46.981]])


def test_transposing(tmp_path):
    data = read_text("gene,about,s1,s2,s3\nTP53,a b,1.5,2,NA\nMYC,c d,4,5,6\n", transpose=True)
    assert (data.features, data.labels["name"].tolist()) == (["TP53", "MYC"], ["s1", "s2", "s3"])
    assert_array_equal(data.values, [[1.5, 4], [2, 5], [nan, 6]])
    assert data.left_out == ("about: no numbers.",)
    for text in ("gene,s9\nMYC,8\nTP53,7\n", "MYC,TP53\n8,7\n"):  # likewise, or as exported
        (second := tmp_path / "b.csv").write_text(text)
        assert_array_equal(read_like(second, data).values, [[7, 8]])
    spectra = read_text("nm,a,b\n400,.1,.2\n410,.3,.1\n420,.2,.6\n", transpose=True)
    assert spectra.features == ["400", "410", "420"]
    np.save(path := tmp_path / "a.npy", VALUES)
    assert_array_equal(read_data(path, transpose=True).values, VALUES.T)
