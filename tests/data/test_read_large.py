"""Past its first rows, text goes through duckdb, and must give what the first rows' rules give."""

import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gridlab.data.read import read_data, read_text
from gridlab.data.readers import bulk, lines
from gridlab.data.readers.splitting import split_rows
from gridlab.errors import GridlabError, Interrupted

pytestmark = pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
nan = np.nan


def row_by_row(file, size, grid, head):
    return grid.columns(split_rows(file, grid.separator))


def outcome(text, **options):
    try:
        data = read_text(text, **options)
    except GridlabError as error:
        return str(error)
    labels = {name: str(label.tolist()) for name, label in data.labels.items()}
    rows = str(data.values.tolist()), data.row_numbers.tolist()
    return data.features, rows, labels, data.notes, data.left_out


def assert_as_row_by_row(text, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK", 5000)
        found = outcome(text, **options)
        patch.setattr(bulk, "_WIDE", 0)
        assert found == outcome(text, **options)
        patch.setattr(bulk, "read_columns", row_by_row)
        assert found == outcome(text, **options)


def long_text(last, separator=",", mark="."):
    rows = [f"r{i}|{i % 7}|{i % 13}.25" for i in range(1100)]
    text = "\n".join(["A title", "name|n|x", *rows, last, ""])
    return text.replace("|", separator).replace(".", mark)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_late_letter_in_any_encoding(tmp_path, encoding, end):
    text = long_text("\n".join(["a|1|2.5"] * 40_000 * (end == "\n") + ["Zürich €|3|4"]))
    (path := tmp_path / "it's [long].csv").write_text(text.replace("\n", end), encoding, newline="")
    data = read_data(path)
    assert data.labels["name"][-1] == "Zürich €"
    assert_array_equal(data.values[[0, 1099, -1]], [[0, 0.25], [0, 7.25], [3, 4]])


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", "."), ("§", ".")])
@pytest.mark.parametrize(
    ("last", "name", "expected"),
    [
        ("NA|1.5|2", "NA", [1.5, 2]),
        ("z|?|2", "z", [nan, 2]),
        ("z|oops|2", "z", [nan, 2]),
        ("z|<3|2", "z", [1.5, 2]),
        ("z|3", "z", [3, nan]),
        ("||\n \n\nz|3|4\n||", "z", [3, 4]),
        ("z|3|4\nSource: a survey\n|by post|", "z", [3, 4]),
        ('"two\n\nlines"|"3"|4', "two\n\nlines", [3, 4]),
        ('a 5" pipe|3|4', 'a 5" pipe', [3, 4]),
        ('"Big" Jo|3|4', "Big Jo", [3, 4]),
    ],
)
def test_a_late_odd_row(separator, mark, last, name, expected):
    data = read_text(text := long_text(last, separator, mark), separator=separator)
    assert (len(data.values), data.labels["name"][-1]) == (1101, name)
    assert_array_equal(data.values[-1], expected)
    assert_as_row_by_row(text, separator=separator)


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("a;;1,5", "b;29.453;2,5"),  # thousands points, which only another column explains
        ("a;120;7", "b;1.200;8"),  # or nothing does
        ("a,50123,1.5", "b,01234,2.5"),  # a code, as its first zero shows
        ("a,50123,1.5", "b,1234567890123456789,2.5"),
        ("a,,1.5", "\n".join(["b,word,2", "b,1.10,2"] * 9)),
        ("a,1,1.5,", "b,NAN,2.5,"),
        ("a,1,1.5", "b,1_0,2.5"),
        ("a,1,1.5", "\n".join(["b,,2", "c,n/a,3", "d,oops,4"] * 9)),
        ("a,1,1.5", "b,1,2,\nc,3,4,,\nd,5,"),
        ("a,1,1.5", "Total,1100,1650"),
        ("a,1,1.5", "b,1,2,,,9"),
        ("a,1,1.5", 'b,"2,3\nc,4,5'),
        ("  a   1  1.5 ", '"b c" 2 3\nd 4'),
    ],
)
def test_what_only_late_rows_show(early, late):
    header = "name;x;y" if ";" in early else "name,x,y" if "," in early else "name x y"
    assert_as_row_by_row("\n".join([header, *[early] * 1100, late]))


def test_a_header_with_more_names_than_any_row_has_cells():
    assert_as_row_by_row("a,b,c,d\n" + "x,1.5,2\n" * 1100)


def test_a_cell_of_three_megabytes():
    assert len(read_text(long_text("z" * 3_000_000 + "|3|4")).labels["name"][-1]) == 3_000_000


def test_points_that_a_late_comma_belies_are_not_guessed():
    with pytest.raises(GridlabError, match="Set the decimal mark"):
        read_text("x\ty\n" + "29.453\t1\n" * 1100 + "3\t2,5\n")


CELLS = [
    "",
    " ",
    "1",
    "-2.5",
    " 3 ",
    "007",
    "NA",
    "*",
    "a",
    '"4"',
    '"a,b"',
    '"a\nb"',
    '5"',
    "#",
]
ROWS = st.lists(st.sampled_from(CELLS), min_size=1, max_size=4).map(",".join)


@settings(max_examples=40, deadline=None)
@given(st.lists(ROWS, max_size=5))
def test_any_late_rows_read_as_row_by_row(rows):
    assert_as_row_by_row(long_text("\n".join([*rows, "z,1,2"])))


def test_a_large_file_keeps_its_order_and_reports_its_progress(tmp_path):
    rows = (f'"r\n{i}",{i}.5,' + "0.123456789012," * 14 + "NA\n" for i in range(150_000))
    (path := tmp_path / "large.csv").write_text("".join(rows))
    data = read_data(path, progress=(seen := []).append)
    assert_array_equal(data.values[:, 0], np.arange(150_000) + 0.5)
    assert data.labels["column1"][-1] == "r\n149999"
    assert len(seen) > 20 and seen[-1] == pytest.approx(1)
    with pytest.raises(Interrupted):
        read_data(path, cancelled=lambda: True)


@pytest.mark.parametrize("name", ["plain.csv", "it's [a].csv", "back\\slash.csv"])
@pytest.mark.parametrize("last", ["a|1|2.5", "a|1|", "a|1", "a|1|2||", '"a\nb"|1|2', "\nSource: x"])
def test_a_file_reads_as_its_text_whether_or_not_it_is_copied(tmp_path, monkeypatch, name, last):
    monkeypatch.setattr(lines, "_BLOCK", 5000)
    text = long_text(last)
    (path := tmp_path / name.replace("\\", "\\" * (os.name == "posix"))).write_bytes(text.encode())
    data, pasted = read_data(path), read_text(text)
    assert_array_equal(data.values, pasted.values)
    assert_array_equal(data.labels["name"], pasted.labels["name"])
    assert (data.notes, data.left_out) == (pasted.notes, pasted.left_out)
    assert_as_row_by_row(text)


@pytest.mark.parametrize("header", ["", "a,b,c\n"])
@pytest.mark.parametrize("last", ["1.5,2.5,3.5", "oops,2.5,3.5", "1.5,2.5,oops", "1.5,,3.5"])
def test_full_rows_of_fractions_may_hold_words(header, last):
    # Without padding or a filter, duckdb makes a hard cast of try_cast, and fails on any word.
    text = header + "".join(f"{i % 7}.5,{i % 11}.25,{i % 13}.75\n" for i in range(1100)) + last
    assert read_text(text).values.shape == (1101, 3)
    assert_as_row_by_row(text)
