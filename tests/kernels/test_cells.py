import csv
import io

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gridlab.kernels.cells import split_cells


def split(text, plain):
    data = np.frombuffer(bytearray(text.encode()), np.uint8)
    numbers, words = np.zeros((len(plain), text.count("\n"))), np.empty_like(data)
    used = split_cells(data, ord(","), ord("."), np.array(plain), numbers, 0, words)
    return None if used < 0 else (numbers.T, words[:used].tobytes().decode().split("\n")[:-1])


@pytest.mark.parametrize("form", ["{:.3f}", "{!r}", "{:.18e}", "{:+.6E}", "{:.0f}"])
def test_numbers_are_rounded_as_python_rounds_them(form):
    rng = np.random.default_rng(0)
    cells = [
        form.format(x)
        for x in (rng.normal(size=50_000) * 10.0 ** rng.integers(-3, 9, 50_000)).tolist()
    ]
    numbers, left = split("\n".join(cells) + "\n", [True])
    read = ~np.isnan(numbers[:, 0])
    np.testing.assert_array_equal(numbers[read, 0], np.array(list(map(float, cells)))[read])
    assert left == [cell for cell, done in zip(cells, read, strict=True) if not done]
    assert read.mean() > 0.98


@example(str(2**64))
@settings(max_examples=1500)
@given(
    st.text("0123456789.eE+- ", max_size=6)
    | st.from_regex(r"[0-9]{15,22}\.[0-9]{0,4}", fullmatch=True)
)
def test_a_cell_is_read_rightly_or_left_alone(cell):
    ((number,),), left = split(cell + "\n", [True])
    assert left == [cell.lstrip()] if np.isnan(number) else number == float(cell)


@given(
    st.lists(st.lists(st.text('aé,"1', max_size=4), min_size=3, max_size=3), min_size=1, max_size=4)
)
def test_text_cells_equal_those_of_the_csv_module(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    assert split(file.getvalue(), [False] * 3)[1] == [cell for row in rows for cell in row]


@pytest.mark.parametrize("text", ["1\n", "1,2,3\n", '1,"2\n3"\n', "1,2\n\n", '"1"x,2\n'])
def test_an_irregular_line_is_refused(text):
    assert split(text, [True, True]) is None
