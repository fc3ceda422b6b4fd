import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gridlab.data.read import ReadWarning, read_data, read_like, read_text
from gridlab.data.readers.cells import readings
from gridlab.errors import GridlabError

nan = np.nan
CLEAN = "name,mass,height\nZoë,1200.5,-1.25\nAnn,980,0.5\nBo,15300.25,2\n"
VALUES = [[1200.5, -1.25], [980, 0.5], [15300.25, 2]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("15300", "15.300"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("15300.25", '"15,300.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "title": "People, by mass\n\n" + CLEAN,
    "padded title": "People,,\nRows,3,\n,,\n" + CLEAN,
    "stated separator": "sep=;\n" + EUROPEAN,
    "header as a comment": "# made today\n# " + CLEAN,
    "units row": CLEAN.replace("height\n", "height\n-,kg,m\n"),
    "blank rows": CLEAN.replace("\nAnn", "\n\n,,\nAnn") + "\n\n",
    "footer": CLEAN + "Source: a survey\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-1.25", "(1.25)"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it(form):
    data = read_text(SAVED_AS[form])
    assert data.features == ["mass", "height"]
    assert_array_equal(data.values, VALUES)
    assert data.labels["name"].tolist() == ["Zoë", "Ann", "Bo"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_under_an_awkward_name(tmp_path, encoding):
    (path := tmp_path / "données [1].CSV").write_text(CLEAN, encoding, newline="\r\n")
    data = read_data(path)
    assert_array_equal(data.values, VALUES)
    assert data.labels["name"][0] == "Zoë"
    data.source.verify()
    path.write_text(EUROPEAN, encoding)
    with pytest.raises(GridlabError, match="changed"):
        data.source.verify()


def test_utf8_with_only_signs_outside_ascii(tmp_path):
    (path := tmp_path / "a.csv").write_text("site,a\na,−40.2\nb,−35.8\nc,22.6\nd,−9\n", "utf-8")
    assert_array_equal(read_data(path).values[:, 0], [-40.2, -35.8, 22.6, -9])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\nx,y\nz,w\n", {}, "no numbers"),
        ("a,b\n1,2\n", {}, "too few rows"),
        ("a,b\n1,2\n3,-inf\n", {}, r'infinity in row 2 \(line 3\), column "b"'),
        ("a;b\n1.234;2\n5.678;3\n", {}, '"1.234".*ambiguous'),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", {}, "Line 3 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "2 names, but the rows have 4"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', {}, "Line 3 opens a quote"),
        (CLEAN, {"features": ["age"]}, 'no column "age"'),
        (CLEAN, {"features": ["name"]}, '"name" holds no numbers'),
        (CLEAN, {"labels": "mass", "ignored": "mass"}, "both"),
        (CLEAN, {"ordered": {"name": ["Ann", "Bo"]}}, "lacks Zoë"),
        (CLEAN, {"separator": "ab"}, "one character"),
        (CLEAN, {"colour": 1}, "the options are"),
    ],
)
def test_a_refusal_names_its_cause(text, options, message):
    with pytest.raises(GridlabError, match=message):
        read_text(text, **options)


def test_default_roles():
    rows = [f"{i},{900 - 7 * i},0{i}1,2024-01-1{i},2024011{i},{i % 2},{i / 4},5," for i in range(8)]
    data = read_text("\n".join(["n,PatientID,area,when,stamp,Class,x,constant,empty", *rows]))
    assert data.features == ["x", "constant"]
    assert list(data.labels) == ["n", "PatientID", "area", "when", "stamp", "Class"]
    assert data.labels["area"][0] == "001"


@pytest.mark.parametrize(
    ("header", "features"),
    [
        ("0,1,2", ["0", "1", "2"]),
        ("400,410,420", ["400", "410", "420"]),
        ("Na,K,x", ["Na", "K", "x"]),
        ("a,a,", ["a", "a (2)", "column3"]),
    ],
)
def test_unusual_headers(header, features):
    values = np.random.default_rng(0).random((9, 3)).round(4)
    data = read_text("\n".join([header, *(",".join(map(str, row)) for row in values)]))
    assert data.features == features
    assert_array_equal(data.values, values)


def test_incomplete_rows_keep_their_place():
    with pytest.warns(ReadWarning, match="Line 4: fewer than 3 cells"):
        data = read_text("id,x,y\na,1.5,2\nb,NA,?\nc,3\nd,4,5\ne,6,7\n")
    assert data.labels["id"].tolist() == list("abcde")
    assert_array_equal(data.values[1:4], [[nan, nan], [3, nan], [4, 5]])


def test_a_total_is_left_out_only_if_it_is_one():
    with pytest.warns(ReadWarning, match="Line 5"):
        assert_array_equal(read_text(CLEAN + "Total,17480.75,1.25\n").values, VALUES)
    assert len(read_text(CLEAN + "total,3,4\n").values) == 4


def test_missing_codes_and_ranges():
    text = "a,b,c,d\n-99,-99.0,1.5,0\n2,n.d.,3,1\n4,5,-1,0\n"
    data = read_text(text, features="a..c", missing=["N.D."], column_missing={"2": -99, "a": []})
    assert_array_equal(data.values, [[-99, nan, 1.5], [2, nan, 3], [4, 5, -1]])
    assert list(data.labels) == ["d"]


def test_a_second_file_is_matched_by_name(tmp_path):
    first = "x,kind,size\n1.5,a,S\n-9,B,L\n3,A,NA\n"
    trained = read_text(first, categorical="kind", ordered={"size": ["S", "L"]}, missing={"x": -9})
    assert trained.features == ["x", "kind=a", "kind=B", "size"]
    assert_array_equal(trained.values, [[1.5, 1, 0, 0], [nan, 0, 1, 1], [3, 1, 0, nan]])
    (path := tmp_path / "new.csv").write_text("Size;other;kind;X\nL;7;b;-9\nS;8;c;2,5\n")
    with pytest.warns(ReadWarning, match='"c"'):
        assert_array_equal(read_like(path, trained).values, [[nan, 0, 1, 1], [2.5, nan, nan, 0]])
    path.write_text("size,kind,y\nL,a,1\n")
    with pytest.raises(GridlabError, match='trained on "x"'):
        read_like(path, trained)


def test_sompak():
    data = read_text("# note\n2\n#n p q\n1 x #\n\n3 4.5 two words\n5 6\n")
    assert data.features == ["p", "q"]
    assert_array_equal(data.values, [[1, nan], [3, 4.5], [5, 6]])
    assert data.labels["label"].tolist() == ["#", "two words", ""]


@pytest.mark.parametrize("header", ["gene,0h,6h", "name,25%,50%", "country,2019,2020", ",0,1"])
def test_names_that_look_like_numbers(header):
    data = read_text("\n".join([header, *(f"n{i},{i}.5,{i % 7}.25" for i in range(30))]))
    assert (data.features, len(data.values)) == (header.split(",")[1:], 30)


@pytest.mark.parametrize(("first", "note"), [("unknown,43.5", "line 2"), ("<0.5,<0.1", "limit")])
def test_words_in_the_first_row_do_not_make_it_the_header(first, note):
    rows = [f"n{i},{i}.5,{i % 7}.25" for i in range(30)]
    with pytest.warns(ReadWarning, match=note):
        data = read_text("\n".join(["name,x,y", f"m,{first}", *rows]))
    assert (data.features, len(data.values)) == (["x", "y"], 31)


def test_ids_and_classes_stay_as_written():
    data = read_text("id,class,x\n0.10,1.1,5.5\n1.10,1.10,6.5\n2.10,3E1,7.5")
    assert data.features == ["x"]
    assert data.labels["id"].tolist() == ["0.10", "1.10", "2.10"]
    assert data.labels["class"].tolist() == ["1.1", "1.10", "3E1"]


def test_a_second_file_takes_the_given_decimal_mark_unless_it_shows_its_own(tmp_path):
    (first := tmp_path / "a.tsv").write_text("x\ty\n64.361\t2\n12.500\t3\n")
    trained = read_data(first, decimal=",")
    for cells, expected in (("12.500", 12_500), ("12.5", 12.5)):
        (second := tmp_path / "b.tsv").write_text(f"x\ty\n64.361\t2\n{cells}\t3\n")
        assert read_like(second, trained).values[1, 0] == expected


@pytest.mark.parametrize("header", ["", "n,a,b\n"])
def test_a_row_counter_shifts_no_column_of_a_nameless_table(tmp_path, header):
    rows = [f"{i % 5}.5,{i % 3}.25\n" for i in range(20)]
    (first := tmp_path / "a.csv").write_text("".join(rows))
    (second := tmp_path / "b.csv").write_text(
        header + "".join(f"{i},{row}" for i, row in enumerate(rows))
    )
    trained = read_data(first)
    with pytest.warns(ReadWarning, match="in their order"):
        assert_array_equal(read_like(second, trained).values, trained.values)


@given(st.floats(-1e12, 1e12), st.integers(0, 6))
def test_grouped_numbers_read_back(value, places):
    text, expected = f"{value:,.{places}f}", float(f"{value:.{places}f}")
    assert readings(text)[0] == expected
    assert readings(text.translate(str.maketrans(",.", ".,")))[1] == expected


@given(
    st.lists(
        st.tuples(
            st.text('ab ,;"\né', max_size=8).map(lambda text: f"k{text}k"),
            *[st.floats(allow_nan=False, allow_infinity=False, width=32)] * 2,
        ),
        min_size=2,
        max_size=4,
    ),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_reads_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("name", "x", "y"), *rows])
    data = read_text(file.getvalue(), decimal=".", features=["x", "y"])
    assert_array_equal(data.values, [row[1:] for row in rows])
    assert data.labels["name"].tolist() == [row[0] for row in rows]


@pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
@given(st.text('0123,;.\n\n\t "#a-', max_size=60))
def test_any_text_gives_data_or_a_message(text):
    try:
        data = read_text(text)
    except GridlabError as error:
        assert str(error)
    else:
        assert data.values.shape[1] == len(data.features) and not np.isinf(data.values).any()
