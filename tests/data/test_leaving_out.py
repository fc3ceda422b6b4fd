import numpy as np
import pytest

from gridlab import GridlabError, leave_out, read_data, read_source, read_text
from gridlab.data.read import ReadWarning, read_like

TEXT = """age,net income,home town,day
17,10.5,Oslo,2020-01-05
45,,New York,2021-03-01
30,-2.5,oslo,2019-12-31
61,99.5,,2022-07-07
22,0.1,O'Hare,2020-06-30
50,7,Rome,2018-01-01
51,8,Rome,2018-01-02
"""


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("age < 18", [1]),
        ("AGE>=61 or net income<-1", [3, 4]),
        ('"net income" is missing', [2]),
        ("net income != 7 and age < 50", [1, 3, 5]),
        ("home town = Oslo", [1, 3]),
        ("home town in (New York, O'Hare)", [2, 5]),
        ("home town not in ('Oslo', Rome)", [2, 5]),
        ("home town is missing", [4]),
        ("age < 20 or age > 40 and day >= 2021-01-01", [1, 2, 4]),
        ("(age < 20 or age > 40) and day >= 2021-01-01", [2, 4]),
        ("day >= 2021", [2, 4]),
    ],
)
def test_a_condition_leaves_out_its_rows_and_the_rest_keep_their_numbers(condition, rows):
    data, whole = read_text(TEXT, leave_out=condition), read_text(TEXT)
    assert sorted({*range(1, 8)} - {*data.row_numbers}) == rows
    np.testing.assert_array_equal(data.values, whole.values[data.row_numbers - 1])
    assert condition in data.left_out[-1]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("height > 3", 'names "height"'),
        ("age >", "ends where a value"),
        ("age > old", "holds numbers"),
        ("age > 3)", "has “\\)”"),
        ("age > 0", "too few remain"),
        ("(" * 200 + "age > 0", "brackets"),
        ("print('x')", 'names "print"'),
        ("age > 3; SELECT 1", "is not one"),
    ],
)
def test_a_bad_condition_is_refused_with_its_cause(condition, message):
    with pytest.raises(GridlabError, match=message):
        read_text(TEXT, leave_out=condition)


def test_rows_left_out_in_turn_are_given_again_by_the_source():
    data = leave_out(leave_out(read_text(TEXT, leave_out="age < 18"), rows=[4]), "age = 50", [3])
    assert data.row_numbers.tolist() == read_source(data.source).row_numbers.tolist() == [2, 5, 7]


def test_a_second_file_gets_the_condition_but_not_the_numbers(tmp_path):
    (path := tmp_path / "a.csv").write_text(TEXT)
    trained = read_data(path, leave_out="home town = Rome", leave_out_rows=[1])
    with pytest.warns(ReadWarning, match="leaves out 2 of 7"):
        assert read_like(path, trained).row_numbers.tolist() == [1, 2, 3, 4, 5]
    assert len(read_like(path, trained, leave_out="").values) == 7
    (other := tmp_path / "b.csv").write_text("age,net income\n1,2.5\n")
    with pytest.warns(ReadWarning, match="lacks a column"):
        assert len(read_like(other, trained).values) == 1
