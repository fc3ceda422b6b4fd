import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridlab.kernels.order import sample_order


@given(st.integers(0, 2**33), st.integers(1, 700), st.integers(0, 2000))
def test_each_pass_holds_every_row_once_from_any_start(seed, rows, start):
    order = sample_order(seed, rows, 0, 3 * rows + start)
    assert (np.sort(order[: 3 * rows].reshape(3, rows)) == np.arange(rows)).all()
    np.testing.assert_array_equal(
        sample_order(seed, rows, start, rows), order[start : start + rows]
    )


def test_a_sorted_file_comes_in_no_order():
    for seed in range(10):
        order = sample_order(seed, 20_000, 0, 40_000)
        assert abs(np.corrcoef(order[:-1], order[1:])[0, 1]) < 0.05
        assert abs(np.corrcoef(order[:20_000], order[20_000:])[0, 1]) < 0.05
        assert abs(np.corrcoef(order[:20_000], np.arange(20_000))[0, 1]) < 0.05
